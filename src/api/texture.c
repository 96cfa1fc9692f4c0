#include "api/call.h"
#include "bake/textures/record.h"
#include "options/settings.h"

#include <math.h>

typedef struct Conversion {
    TextureSettings settings;
    TextureUsage usage;
} Conversion;

static bool resolve_options(const kiln_texture_options *given, Report *report, Conversion *conversion) {
    static const TextureUsage BY_ROLE[] = {[KILN_ROLE_COLOR] = {.kind = TEXEL_COLOR, .alpha = ALPHA_OPACITY},
                                           [KILN_ROLE_NORMAL] = {.kind = TEXEL_NORMAL, .alpha = ALPHA_UNUSED},
                                           [KILN_ROLE_DATA] = {.kind = TEXEL_DATA, .alpha = ALPHA_DATA}};
    kiln_texture_options options;
    if (!kiln_options_take(OPTION_STRUCT(texture), given, &options, report)) {
        return false;
    }
    const kiln_bake_options encoding = {.ktx2 = options.texture_format == KILN_TEXTURE_FORMAT_UNSET,
                                        .codec = options.codec,
                                        .etc1s_quality = options.etc1s_quality,
                                        .uastc_effort = options.uastc_effort,
                                        .uastc_rdo = options.uastc_rdo,
                                        .max_size = options.max_size,
                                        .pot = options.pot,
                                        .texture_format = options.texture_format};
    conversion->settings = kiln_texture_settings(&encoding);
    TextureUsage *usage = &conversion->usage;
    *usage = BY_ROLE[options.role];
    usage->edge_x = usage->edge_y = (EdgeMode)options.wrap;
    usage->cutoff = (uint8_t)ceil(options.alpha_cutoff * 255);
    usage->alpha = usage->alpha == ALPHA_OPACITY && usage->cutoff ? ALPHA_TESTED : usage->alpha;
    return kiln_check_texture_options(&encoding, report);
}

// The result is the image itself if that is already as asked.
static bool convert(const Work *work, Bytes image, const Conversion *conversion, Arena *results, Bytes *file) {
    SourceImage source = {0};
    EncodedTexture encoded;
    // The output's name fixes its format. With no mesh to go by, a palette is taken to be read at its texels' centres.
    const TextureRequest whole = {
        &conversion->settings, conversion->usage, {.only_looks_up = true, .only_hits_centres = true}, FALLBACK_NONE};
    const bool ok = kiln_work_progress(work, "textures", 0, 2) && kiln_source_open(work, image, &source) &&
                    (!*source.failure.cause || kiln_diagnose(work->report, CODE_IMAGE_UNREADABLE, KILN_WHOLE_FILE,
                                                             "the image cannot be read: %s", source.failure.cause)) &&
                    kiln_work_progress(work, "textures", 1, 2) &&
                    kiln_texture_encode(work, &whole, &source, results, &encoded) &&
                    kiln_work_progress(work, "textures", 2, 2);
    kiln_source_close(&source);
    if (ok) {
        kiln_texture_report(work->report, &conversion->settings, KILN_WHOLE_FILE, &source, conversion->usage.kind,
                            &encoded);
    }
    *file = ok && encoded.file.data ? encoded.file : image;
    return ok;
}

static bool convert_file(const Work *work, const char *input, const char *output, const Conversion *conversion) {
    const double start = kiln_machine_seconds();
    const FileInfo existing = kiln_file_info(output);
    InputFiles files = {0};
    Arena arena = {0};
    Failure failure = {0};
    Bytes image = {0};
    Bytes encoded = {0};
    bool ok = false;
    if (!kiln_file_read(&files, input, &image, &failure)) {
        ok = !failure.out_of_memory && kiln_diagnose(work->report, CODE_FILE_UNREADABLE, KILN_WHOLE_FILE,
                                                     "the file cannot be read: %s", failure.cause);
    } else if (existing.kind == FILE_REGULAR && kiln_files_include(&files, existing.id)) {
        kiln_diagnose(work->report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE, "writing %s would overwrite the input",
                      output);
    } else if (convert(work, image, conversion, &arena, &encoded)) {
        ok = kiln_file_write(output, encoded, &failure) ||
             (!failure.out_of_memory && kiln_diagnose(work->report, CODE_FILE_UNWRITABLE, KILN_WHOLE_FILE,
                                                      "%s cannot be written: %s", output, failure.cause));
    }
    if (ok) {
        kiln_report_totals(work->report, image.size, (double)encoded.size, kiln_machine_seconds() - start);
    }
    kiln_arena_free(&arena);
    kiln_files_free(&files);
    return ok;
}

kiln_status kiln_texture_file(kiln_context *context, const char *input, const char *output,
                              const kiln_texture_options *options, kiln_report *report) {
    Call call;
    Conversion conversion;
    const bool usable =
        kiln_call_begin(&call, context, report, input && output) && input && output &&
        resolve_options(options, call.work.report, &conversion) &&
        (kiln_text_ends_folded(output, ".ktx2") == (conversion.settings.format == TEXTURES_KTX2) ||
         kiln_diagnose(call.work.report, CODE_BAD_OPTION, KILN_WHOLE_FILE,
                       "the output must end in .ktx2 unless --texture-format is given, and only then: %s", output));
    kiln_report *file_report = usable ? kiln_report_add_file(call.report, input, output) : NULL;
    if (!file_report) {
        return kiln_call_end(&call, false);
    }
    Call file;
    kiln_call_begin_file(&file, &call, file_report);
    const kiln_status status = kiln_call_end(&file, convert_file(&file.work, input, output, &conversion));
    kiln_call_end(&call, true);
    return status;
}

kiln_status kiln_texture_memory(kiln_context *context, const void *image, size_t image_size,
                                const kiln_texture_options *options, void **bytes, size_t *size, kiln_report *report) {
    Call call;
    kiln_clear_result(bytes, size);
    if (!kiln_call_begin(&call, context, report, image && bytes && size) || !bytes || !size) {
        return kiln_call_end(&call, false);
    }
    Arena arena = {0};
    Conversion conversion;
    Bytes encoded = {0};
    const bool converted = resolve_options(options, call.work.report, &conversion) &&
                           convert(&call.work, (Bytes){image, image_size}, &conversion, &arena, &encoded) &&
                           kiln_give_result(encoded, bytes, size);
    kiln_arena_free(&arena);
    return kiln_call_end_with_bytes(&call, converted, bytes, size);
}
