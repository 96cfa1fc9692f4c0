#include "api/call.h"
#include "api/level_files.h"
#include "api/options_render.h"
#include "gltf/read.h"
#include "image/png_quick.h"
#include "options/settings.h"

static bool draw_png(const Work *work, const Document *documents, uint32_t count, const RenderSettings *settings,
                     Arena *arena, Bytes *png) {

    Bitmap picture;
    return kiln_documents_draw(work, documents, count, settings, arena, &picture) &&
           kiln_png_write_quickly(&picture, settings->background[3] < 255, arena, png);
}

// The input, and the files of its levels if they are needed.
typedef struct Inputs {
    Storage storages[KILN_MAX_PANELS];
    Document documents[KILN_MAX_PANELS];
    uint32_t count;
} Inputs;

static bool read_next(const Work *work, const char *path, const kiln_read_options *settings, Inputs *inputs) {
    Document *document = &inputs->documents[inputs->count];
    document->storage = &inputs->storages[inputs->count++];
    return kiln_gltf_read_file(work, path, settings, document);
}

static bool read_level_files(const Work *work, const char *input, const kiln_read_options *settings, uint32_t last,
                             Inputs *inputs) {
    const uint32_t in_file = kiln_document_level_count(inputs->documents);
    while (in_file == 1 && inputs->count <= KILN_MIN(last, KILN_MAX_PANELS - 1)) {
        const char *path = kiln_level_path(&inputs->storages[0].arena, input, inputs->count);
        if (!path || kiln_file_info(path).kind != FILE_REGULAR) {
            return path;
        }
        const uint32_t errors = work->report->error_count;
        if (!read_next(work, path, settings, inputs)) {
            return work->report->error_count > errors &&
                   kiln_diagnose(work->report, CODE_FILE_UNREADABLE, KILN_WHOLE_FILE, "that fault is in its level %s",
                                 path);
        }
    }
    return in_file;
}

static bool check_output(const Inputs *inputs, const char *output, Report *report) {
    const FileInfo existing = kiln_file_info(output);
    for (uint32_t i = 0; existing.kind == FILE_REGULAR && i < inputs->count; i++) {
        if (kiln_files_include(&inputs->storages[i].files, existing.id)) {
            return kiln_diagnose(report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE,
                                 "writing %s would overwrite a file of the model", output);
        }
    }
    return true;
}

// Frees them, and gives the size of their files.
static uint64_t release(Inputs *inputs) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        for (uint32_t f = 0; f < inputs->storages[i].files.count; f++) {
            size += inputs->storages[i].files.items[f].bytes.size;
        }
        kiln_document_free(&inputs->documents[i]);
        kiln_storage_free(&inputs->storages[i]);
    }
    return size;
}

static bool render_file(const Work *work, const char *input, const char *output, const kiln_read_options *reading,
                        const RenderSettings *settings) {
    const double start = kiln_machine_seconds();
    const uint32_t last = settings->shows_all_levels ? KILN_NONE : settings->level;
    Arena arena = {0};
    Inputs *inputs = KILN_ZEROED(&arena, Inputs, 1);
    Failure failure = {0};
    Bytes png = {0};
    const bool ok = inputs && read_next(work, input, reading, inputs) &&
                    (last == 0 || read_level_files(work, input, reading, last, inputs)) &&
                    check_output(inputs, output, work->report) &&
                    draw_png(work, inputs->documents, inputs->count, settings, &arena, &png) &&
                    (kiln_file_write(output, png, &failure) ||
                     (!failure.out_of_memory && kiln_diagnose(work->report, CODE_FILE_UNWRITABLE, KILN_WHOLE_FILE,
                                                              "%s cannot be written: %s", output, failure.cause)));
    const uint64_t size = inputs ? release(inputs) : 0;
    if (ok) {
        kiln_report_totals(work->report, size, (double)png.size, kiln_machine_seconds() - start);
    }
    kiln_arena_free(&arena);
    return ok;
}

kiln_status kiln_render_file(kiln_context *context, const char *input, const char *output,
                             const kiln_read_options *read_options, const kiln_render_options *render_options,
                             kiln_report *report) {
    Call call;
    kiln_read_options reading;
    RenderSettings settings;
    const bool usable =
        kiln_call_begin(&call, context, report, input && output) && input && output &&
        kiln_resolve_read_options(read_options, call.work.report, &reading) &&
        kiln_resolve_render_options(render_options, call.work.report, &settings) &&
        (kiln_text_ends_folded(output, ".png") || REFUSE(call.work.report, "the output must end in .png: %s", output));
    kiln_report *file_report = usable ? kiln_report_add_file(call.report, input, output) : NULL;
    if (!file_report) {
        return kiln_call_end(&call, false);
    }
    Call file;
    kiln_call_begin_file(&file, &call, file_report);
    const kiln_status status = kiln_call_end(&file, render_file(&file.work, input, output, &reading, &settings));
    kiln_call_end(&call, true);
    return status;
}

kiln_status kiln_render_memory(kiln_context *context, const kiln_document *document, const kiln_render_options *options,
                               void **bytes, size_t *size, kiln_report *report) {
    Call call;
    kiln_clear_result(bytes, size);
    if (!kiln_call_begin(&call, context, report, document && bytes && size) || !document || !bytes || !size) {
        return kiln_call_end(&call, false);
    }
    Arena arena = {0};
    RenderSettings settings;
    Bytes png;
    const bool ok = kiln_resolve_render_options(options, call.work.report, &settings) &&
                    draw_png(&call.work, &document->document, 1, &settings, &arena, &png) &&
                    kiln_give_result(png, bytes, size);
    kiln_arena_free(&arena);
    return kiln_call_end_with_bytes(&call, ok, bytes, size);
}
