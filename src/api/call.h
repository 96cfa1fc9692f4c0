// What every public function that does work shares: its context, its report, and how it ends.
#pragma once

#include "api/option_names.h"
#include "base/work.h"
#include "gltf/document.h"
#include "os/thread.h"

#include <kiln/kiln.h>

struct kiln_context {
    Pool *pool;
    size_t memo_budget; // in bytes
    SimdLevel simd;
    Cache *cache;
    kiln_progress_callback *progress;
    void *user;
    Mutex progress_lock;
};

struct kiln_document {
    Storage storage;
    Document document;
};

struct kiln_report {
    Report own;
    const char *input;
    const char *output;
    bool is_cached;
    bool names_flags; // as opposed to members
    KILN_ARRAY(kiln_report *) files;
};

// NULL when memory runs out.
kiln_report *kiln_report_add_file(kiln_report *report, const char *input, const char *output);
void kiln_report_release(kiln_report *report);
void kiln_report_totals(Report *report, uint64_t bytes_before, double bytes_after, double seconds);

// Must stay where it is from begin to end.
typedef struct Call {
    kiln_context *context;
    kiln_report *report;
    const char *file;
    Work work;
    uint32_t errors_before;
    uint32_t diagnostics_before;
    bool is_for_file;    // of an outer call, which speaks for the cache
    OptionNaming naming; // unless the report names flags
    atomic_bool cancelled;
    kiln_report unwanted; // stands in when the caller passes none
} Call;

// `arguments_present` is whether every pointer that may not be NULL is set. False after adding an error.
bool kiln_call_begin(Call *call, kiln_context *context, kiln_report *report, bool arguments_present);
// Adds the error for a pointer that may not be NULL. Returns false.
bool kiln_call_lacks_argument(Call *call);
// For a function that needs no context.
void kiln_call_begin_alone(Call *call, kiln_report *report);
// A call for one of the outer call's files. Cancelling either cancels both.
void kiln_call_begin_file(Call *call, Call *outer, kiln_report *report);
// A call whose report has lost something for want of memory fails, as a warning may be what was lost.
kiln_status kiln_call_end(Call *call, bool ok);
// The same for a call with a result, which is freed and cleared if the call fails.
kiln_status kiln_call_end_with_bytes(Call *call, bool ok, void **bytes, size_t *size);
kiln_status kiln_call_end_with_document(Call *call, bool ok, kiln_document **document);

static inline void kiln_clear_result(void **bytes, size_t *size) {
    if (bytes && size) {
        *bytes = NULL;
        *size = 0;
    }
}

// Hands the caller a copy, for kiln_free. False when memory runs out.
bool kiln_give_result(Bytes result, void **bytes, size_t *size);
