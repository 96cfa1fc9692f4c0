// The glTF reader, then every pass that the input's last bytes choose, then writing and reading back.
#include "fuzz.h"
#include "gltf_options.h"

#include "api/call.h"
#include "image/image.h"

#include <jansson.h>
#include <string.h>

// A few bytes may rightly stand for a huge model, which would only slow the search.
enum {
    MAX_ELEMENTS = 4096,
    MAX_TEXELS = 256 * 256,
};

static bool is_small(const Document *document) {
    for (size_t i = 0; i < document->accessors.count; i++) {
        if (document->accessors.items[i].count > MAX_ELEMENTS) {
            return false;
        }
    }
    for (size_t i = 0; i < document->images.count; i++) {
        uint32_t width = 0, height = 0;
        Failure failure;
        if (kiln_image_measure(document->images.items[i].bytes, &width, &height, &failure) &&
            (uint64_t)width * height > MAX_TEXELS) {
            return false;
        }
    }
    return true;
}

typedef struct Run {
    kiln_context *context;
    kiln_report *report; // of the call in hand
} Run;

static void print_report(const kiln_report *report) {
    for (size_t i = 0; i < kiln_report_diagnostic_count(report); i++) {
        const kiln_diagnostic *found = kiln_report_diagnostic(report, i);
        if (kiln_diagnostic_severity(found) == KILN_SEVERITY_ERROR) {
            (void)fprintf(stderr, "error %s %s: %s\n", kiln_diagnostic_code(found), kiln_diagnostic_pointer(found),
                          kiln_diagnostic_message(found));
        }
    }
}

#define PROMISE_OF(run, condition)                                                                                     \
    ((condition) ? (void)0 : (print_report((run)->report), broken_promise(#condition, __FILE__, __LINE__)))

// A call either works or says why not, in a report that is JSON. Starts the next call's report.
static bool succeeded(Run *run, kiln_status status) {
    PROMISE_OF(run, status == KILN_OK || (status == KILN_FAILED && !kiln_report_ok(run->report)));
    char *text = kiln_report_json(run->report);
    json_t *json = json_loads(text, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    PROMISE(json);
    json_decref(json);
    kiln_free(text);
    kiln_report_destroy(run->report);
    run->report = kiln_report_create();
    return status == KILN_OK;
}

static bool breaks_format(const kiln_report *report) {
    for (size_t i = 0; i < kiln_report_diagnostic_count(report); i++) {
        const kiln_diagnostic *found = kiln_report_diagnostic(report, i);
        if (kiln_diagnostic_area(found) == KILN_AREA_FORMAT && kiln_diagnostic_severity(found) == KILN_SEVERITY_ERROR) {
            return true;
        }
    }
    return false;
}

static bool is_valid(Run *run, const kiln_document *document, bool must_be) {
    const kiln_status status = kiln_check(run->context, document, NULL, run->report);
    const bool valid = !breaks_format(run->report);
    PROMISE_OF(run, valid || !must_be);
    succeeded(run, status);
    return valid;
}

static void write_and_read_back(Run *run, const kiln_document *document, size_t level, bool was_valid) {
    void *bytes = NULL;
    size_t size = 0;
    if (succeeded(run, kiln_write_level_memory(run->context, document, level, &bytes, &size, run->report))) {
        kiln_document *again = NULL;
        const kiln_status read_back = kiln_read_memory(run->context, bytes, size, NULL, &again, run->report);
        PROMISE_OF(run, read_back == KILN_OK);
        if (was_valid) {
            is_valid(run, again, true);
        }
        kiln_document_destroy(again);
    }
    kiln_free(bytes);
}

static void run_passes(Run *run, kiln_document *document, const Choices *choices) {
    const bool was_valid = is_valid(run, document, false);
    succeeded(run, kiln_info(run->context, document, run->report));
    const kiln_status baked = kiln_bake(run->context, document, &choices->bake, run->report);
    const bool profile_forbids = baked == KILN_BAD_USAGE && choices->bake.profile;
    succeeded(run, profile_forbids ? KILN_FAILED : baked);
    for (size_t level = 0; level < kiln_document_file_count(document); level++) {
        write_and_read_back(run, document, level, was_valid);
    }
    if (choices->renders) {
        void *png = NULL;
        size_t size = 0;
        succeeded(run, kiln_render_memory(run->context, document, &choices->render, &png, &size, run->report));
        kiln_free(png);
    }
}

// One thread, so that an input always takes the same path. It is kept, as it holds the ray tracer once loaded.
static kiln_context *shared_context(void) {
    static kiln_context *context;
    if (!context) {
        kiln_context_options options;
        kiln_context_options_init(&options);
        options.threads = 1;
        context = kiln_context_create(&options);
    }
    return context;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < CHOICE_BYTES) {
        return 0;
    }
    size -= CHOICE_BYTES;
    uint64_t bits;
    memcpy(&bits, data + size, sizeof bits);
    const Choices choices = choices_from(bits);
    Run run = {shared_context(), kiln_report_create()};
    PROMISE(run.context && run.report);
    kiln_document *document = NULL;
    if (succeeded(&run, kiln_read_memory(run.context, data, size, NULL, &document, run.report)) &&
        is_small(&document->document)) {
        run_passes(&run, document, &choices);
    }
    kiln_document_destroy(document);
    kiln_report_destroy(run.report);
    return 0;
}
