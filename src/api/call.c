#include "api/call.h"

#include <stdlib.h>
#include <string.h>

const char *kiln_version(void) {
    return KILN_BUILD_VERSION;
}

const char *kiln_instruction_set(void) {
    return kiln_simd_name(kiln_machine_simd());
}

void kiln_free(void *memory) {
    kiln_heap_free(memory);
}

kiln_context *kiln_context_create(const kiln_context_options *given) {
    enum {
        MAX_THREADS = 1024
    };
    const kiln_context_options options = given ? *given : (kiln_context_options){0};
    kiln_context *context = kiln_heap_zeroed(1, sizeof *context);
    if (!context) {
        return NULL;
    }
    const Capacity capacity = kiln_machine_capacity();
    const uint32_t threads = options.threads ? options.threads : capacity.threads;
    // Unless told otherwise, half is left for other programs.
    const size_t memory = options.memory_limit ? (size_t)KILN_MIN(options.memory_limit, SIZE_MAX) : capacity.memory / 2;
    // The costs of jobs are estimates, so the rest is a margin.
    context->memo_budget = memory / 8;
    context->pool = kiln_pool_create(KILN_MIN(threads, MAX_THREADS), memory / 2);
    context->cache = kiln_cache_create(&(CacheSettings){options.cache_dir, options.cache_limit, options.cache});
    if (!context->pool || !context->cache) {
        kiln_cache_destroy(context->cache);
        if (context->pool) {
            kiln_pool_destroy(context->pool);
        }
        kiln_heap_free(context);
        return NULL;
    }
    context->simd = kiln_machine_simd();
    context->progress = options.progress;
    context->user = options.user;
    kiln_mutex_init(&context->progress_lock);
    return context;
}

void kiln_context_destroy(kiln_context *context) {
    if (context) {
        kiln_pool_destroy(context->pool);
        kiln_cache_destroy(context->cache);
        kiln_mutex_destroy(&context->progress_lock);
        kiln_heap_free(context);
    }
}

void kiln_document_destroy(kiln_document *document) {
    if (document) {
        kiln_document_free(&document->document);
        kiln_storage_free(&document->storage);
        kiln_heap_free(document);
    }
}

static bool tell_progress(void *argument, const char *stage, size_t done, size_t total) {
    const Call *call = argument;
    kiln_context *context = call->context;
    kiln_mutex_lock(&context->progress_lock);
    const bool proceed =
        !atomic_load(call->work.cancelled) && context->progress(context->user, call->file, stage, done, total);
    if (!proceed) {
        atomic_store(call->work.cancelled, true);
    }
    kiln_mutex_unlock(&context->progress_lock);
    return proceed;
}

void kiln_call_begin_alone(Call *call, kiln_report *report) {
    *call = (Call){.report = report ? report : &call->unwanted};
    call->errors_before = call->report->own.error_count;
    call->diagnostics_before = call->report->own.diagnostics.count;
    call->work = (Work){.report = &call->report->own, .listener_context = call, .cancelled = &call->cancelled};
}

bool kiln_call_lacks_argument(Call *call) {
    return kiln_diagnose(call->work.report, CODE_BAD_OPTION, KILN_WHOLE_FILE, "a required argument is NULL");
}

bool kiln_call_begin(Call *call, kiln_context *context, kiln_report *report, bool arguments_present) {
    kiln_call_begin_alone(call, report);
    call->context = context;
    if (!context || !arguments_present) {
        return kiln_call_lacks_argument(call);
    }
    call->work.pool = context->pool;
    call->work.simd = context->simd;
    call->work.cache = kiln_cache_is_on(context->cache) ? context->cache : NULL;
    call->work.listener = context->progress ? tell_progress : NULL;
    return true;
}

void kiln_call_begin_file(Call *call, Call *outer, kiln_report *report) {
    kiln_call_begin(call, outer->context, report, true);
    call->file = report->input;
    call->is_for_file = true;
    call->work.memo = outer->work.memo;
    call->work.cancelled = outer->work.cancelled;
}

static kiln_status status_of(Code error) {
    switch (error) {
    case CODE_BAD_OPTION:
    case CODE_OUTPUT_CLASH: return KILN_BAD_USAGE;
    case CODE_CANCELLED: return KILN_CANCELLED;
    case CODE_OUT_OF_MEMORY: return KILN_OUT_OF_MEMORY;
    default: return KILN_FAILED;
    }
}

kiln_status kiln_call_end(Call *call, bool ok) {
    Report *report = call->work.report;
    ok = ok && !report->arena.failed;
    if (!ok && (report->arena.failed || report->error_count == call->errors_before)) {
        const bool cancelled = atomic_load(call->work.cancelled);
        kiln_diagnose(report, cancelled ? CODE_CANCELLED : CODE_OUT_OF_MEMORY, KILN_WHOLE_FILE,
                      cancelled ? "the work was cancelled" : "memory ran out");
    }
    const kiln_status status = ok ? KILN_OK : status_of(report->last_error);
    report->finding_mode = FINDINGS_SILENT;
    if (!call->is_for_file) {
        kiln_cache_settle(call->work.cache, report);
    }
    if (!call->report->names_flags) {
        kiln_rename_flags(report, call->diagnostics_before, call->naming);
    }
    report->arena.failed = false;
    kiln_report_release(&call->unwanted);
    return status;
}

kiln_status kiln_call_end_with_bytes(Call *call, bool ok, void **bytes, size_t *size) {
    const kiln_status status = kiln_call_end(call, ok);
    if (status != KILN_OK) {
        kiln_heap_free(*bytes);
        kiln_clear_result(bytes, size);
    }
    return status;
}

kiln_status kiln_call_end_with_document(Call *call, bool ok, kiln_document **document) {
    const kiln_status status = kiln_call_end(call, ok);
    if (status != KILN_OK) {
        kiln_document_destroy(*document);
        *document = NULL;
    }
    return status;
}

bool kiln_give_result(Bytes result, void **bytes, size_t *size) {
    *bytes = result.data ? kiln_heap_alloc(result.size) : NULL;
    *size = *bytes ? result.size : 0;
    if (*bytes) {
        memcpy(*bytes, result.data, result.size);
    }
    return *bytes;
}
