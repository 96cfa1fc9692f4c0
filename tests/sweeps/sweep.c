#include "sweep.h"

#include "refusal.h"

#include "api/call.h"
#include "base/report.h"
#include "support/test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Results are held as hashes, with 0 for none.
typedef struct Outcome {
    kiln_status status;
    size_t allocations;
    uint64_t document_before;
    uint64_t document;
    uint64_t bytes;
    uint64_t report;
} Outcome;

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3 + 1;
    }
    return hash;
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    return text ? mix(hash, text, strlen(text) + 1) : hash;
}

static uint64_t hash_document(const Trial *trial) {
    uint64_t hash = 0;
    for (size_t level = 0; trial->document && level < kiln_document_file_count(trial->document); level++) {
        void *bytes;
        size_t size;
        const kiln_status status = kiln_write_level_memory(trial->context, trial->document, level, &bytes, &size, NULL);
        hash = mix(hash + status, bytes, size);
        kiln_free(bytes);
    }
    return hash;
}

// Everything but the times.
static uint64_t mix_report(uint64_t hash, const Report *report) {
    for (uint32_t i = 0; i < report->diagnostics.count; i++) {
        const Diagnostic *each = &report->diagnostics.items[i];
        hash = mix_text(mix_text(mix_text(hash + each->code, each->pointer), each->name), each->message);
    }
    for (uint32_t i = 0; i < report->tables.count; i++) {
        const Table *table = &report->tables.items[i];
        for (uint32_t c = 0; c < table->cells.count; c++) {
            const Cell cell = table->cells.items[c];
            if (!strstr(table->shape->columns[c % table->width], "seconds")) {
                hash = mix(mix_text(hash, cell.text), &cell.number, sizeof cell.number);
            }
        }
    }
    return hash;
}

static Outcome attempt(const Operation *operation, kiln_context *context, Refusal refused) {
    Trial trial = {.context = context, .report = kiln_report_create(), .options = operation->options};
    if (operation->prepare) {
        operation->prepare(&trial);
    }
    Outcome outcome = {.document_before = refused.first == SIZE_MAX ? hash_document(&trial) : 0};
    refusal_begin(refused);
    outcome.status = operation->run(&trial);
    outcome.allocations = refusal_end();
    if (operation->collect) {
        operation->collect(&trial);
    }
    outcome.document = hash_document(&trial);
    outcome.bytes = mix(0, trial.bytes, trial.size);
    outcome.report = mix_report(0, &trial.report->own);
    for (size_t i = 0; i < kiln_report_file_count(trial.report); i++) {
        outcome.report = mix_report(outcome.report, &kiln_report_file(trial.report, i)->own);
    }
    kiln_free(trial.bytes);
    kiln_document_destroy(trial.document);
    kiln_report_destroy(trial.report);
    return outcome;
}

static const char *fault_of(const Operation *operation, Outcome outcome, const Outcome *expected) {
    // Files that are in place stay there when it is the report that memory runs out for.
    const bool has_whole_files = operation->collect && outcome.bytes == expected->bytes;
    if (outcome.status == KILN_OUT_OF_MEMORY) {
        return outcome.document != expected->document_before ? "a failure changed the document"
               : outcome.bytes && !has_whole_files           ? "a failure left output"
                                                             : NULL;
    }
    return outcome.status != expected->status                                           ? "the status is wrong"
           : outcome.document != expected->document || outcome.bytes != expected->bytes ? "the output differs"
           : outcome.report != expected->report                                         ? "the report differs"
                                                                                        : NULL;
}

static bool survives(const Operation *operation, kiln_context *context, Refusal refused, const Outcome *expected) {
    const char *fault = fault_of(operation, attempt(operation, context, refused), expected);
    if (fault) {
        refusal_print_stack();
        fprintf(stderr, "allocation %zu%s: %s\n", refused.first, refused.is_lasting ? " on" : "", fault);
    }
    return !fault;
}

static void print_stack_and_die(int number) {
    refusal_print_stack(); // NOLINT(bugprone-signal-handler): it writes to a descriptor, and does not allocate
    signal(number, SIG_DFL);
    raise(number);
}

static bool survives_apart(const Operation *operation, kiln_context *context, Refusal refused,
                           const Outcome *expected) {
    const pid_t child = fork();
    if (child == 0) {
        static const int FATAL[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGALRM};
        for (size_t i = 0; i < KILN_COUNT_OF(FATAL); i++) {
            signal(FATAL[i], print_stack_and_die);
        }
        alarm(10);
        _exit(!survives(operation, context, refused, expected));
    }
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status)) {
        fprintf(stderr, "allocation %zu%s: %s\n", refused.first, refused.is_lasting ? " on" : "",
                strsignal(WTERMSIG(status)));
    }
    return status == 0;
}

void sweep(Operation operation) {
    kiln_context_options options;
    kiln_context_options_init(&options);
    options.threads = 1;
    kiln_context *context = kiln_context_create(&options);
    const Outcome expected = attempt(&operation, context, (Refusal){.first = SIZE_MAX});
    REQUIRE(expected.status == KILN_OK || (expected.status == KILN_FAILED && expected.report));
    REQUIRE(expected.allocations > 0);

    const char *mode = getenv("KILN_FULL_SWEEP");
    const bool is_full = mode;
    const size_t stride = is_full ? 1 : expected.allocations / operation.samples + 1;
    Random random = {11};
    size_t faults = 0;
    for (size_t first = 0; first < expected.allocations; first += stride) {
        if (is_full) {
            faults += !survives_apart(&operation, context, (Refusal){first, strcmp(mode, "lasting") == 0}, &expected);
        } else {
            const Refusal refused = {first + random_below(&random, (uint32_t)stride), random_below(&random, 4) == 0};
            faults += !survives(&operation, context, refused, &expected);
        }
    }
    if (is_full) {
        fprintf(stderr, "%zu faults in %zu allocations\n", faults, expected.allocations);
    }
    kiln_context_destroy(context);
    assert_int_equal(faults, 0);
}
