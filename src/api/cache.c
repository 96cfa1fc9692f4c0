// Measures and empties the cache.
#include "api/call.h"

#include <kiln/cache.h>

typedef bool CacheAction(Cache *cache, CacheUsage *usage, Failure *failure);

static kiln_status act(kiln_context *context, CacheAction *action, const char *participle, kiln_report *report) {
    static const TableShape SHAPE = {"cache", true, {"folder", "limit", "entries", "bytes"}};
    Call call;
    if (!kiln_call_begin(&call, context, report, true)) {
        return kiln_call_end(&call, false);
    }
    CacheUsage usage;
    Failure failure = {0};
    const bool ok = action(context->cache, &usage, &failure);
    if (ok) {
        kiln_report_add_row(call.work.report, &SHAPE,
                            (const Cell[]){KILN_TEXT(usage.folder), KILN_NUMBER(usage.limit),
                                           KILN_NUMBER(usage.entries), KILN_NUMBER(usage.bytes)});
    } else if (!failure.out_of_memory) {
        kiln_diagnose(call.work.report, CODE_CACHE_INACCESSIBLE, KILN_WHOLE_FILE, "the cache in %s cannot be %s: %s",
                      usage.folder, participle, failure.cause);
    }
    return kiln_call_end(&call, ok && !call.work.report->arena.failed);
}

kiln_status kiln_cache_info(kiln_context *context, kiln_report *report) {
    return act(context, kiln_cache_measure, "read", report);
}

kiln_status kiln_cache_clear(kiln_context *context, kiln_report *report) {
    return act(context, kiln_cache_empty, "cleared", report);
}
