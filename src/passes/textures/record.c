#include "passes/textures/record.h"

#include "passes/info/image_facts.h"

#include <math.h>

static const TableShape TEXTURES = {"textures",
                                    false,
                                    {"image", "name", "role", "codec", "width", "height", "bytesBefore", "bytesAfter",
                                     "widthBefore", "heightBefore", "gpuBytesBefore", "gpuBytesAfter", "psnr",
                                     "reused"}};

void kiln_texture_report(Report *report, const TextureSettings *settings, Place place, const Source *source,
                         TexelKind kind, const Encoded *encoded) {
    static const char *const ROLES[] = {[TEXEL_COLOR] = "color", [TEXEL_NORMAL] = "normal", [TEXEL_DATA] = "data"};
    static const char *const CODECS[] = {"uastc", "etc1s", "png", "jpeg", "webp"};
    const Cell cells[] = {place.list ? KILN_NUMBER(place.index) : KILN_TEXT(NULL),
                          KILN_TEXT(place.name),
                          KILN_TEXT(ROLES[kind]),
                          KILN_TEXT(CODECS[encoded->codec]),
                          KILN_NUMBER(encoded->width),
                          KILN_NUMBER(encoded->height),
                          KILN_NUMBER(source->file.size),
                          KILN_NUMBER(encoded->file.size),
                          KILN_NUMBER(source->width),
                          KILN_NUMBER(source->height),
                          KILN_NUMBER(kiln_image_facts(source->file).gpu_bytes),
                          KILN_NUMBER(kiln_image_facts(encoded->file).gpu_bytes),
                          KILN_NUMBER(rint(encoded->psnr * 100) / 100),
                          KILN_NUMBER(encoded->is_reused)};
    kiln_report_add_row(report, &TEXTURES, cells);
    if (encoded->width != source->width || encoded->height != source->height) {
        const char *reason = KILN_MAX(source->width, source->height) > settings->max_size ? "to keep within --max-size"
                             : settings->power_of_two                                     ? "for --pot"
                                                      : "to a size that the format allows";
        kiln_diagnose(report, CODE_TEXTURE_RESIZED, place, "resampled from %ux%u to %ux%u, %s", source->width,
                      source->height, encoded->width, encoded->height, reason);
    }
    kiln_texture_explain_format(report, settings, place, encoded);
}

void kiln_texture_explain_format(Report *report, const TextureSettings *settings, Place place, const Encoded *encoded) {
    if (settings->format == TEXTURES_JPEG && encoded->codec == CODEC_PNG) {
        kiln_diagnose(report, CODE_TEXTURE_KEPT, place,
                      "the image is PNG, not JPEG, so as to keep its alpha or its frames");
    }
}
