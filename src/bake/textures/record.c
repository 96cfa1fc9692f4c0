#include "bake/textures/record.h"

#include "query/image_facts.h"

#include <math.h>

static const TableShape TEXTURES = {"textures",
                                    false,
                                    {"image", "name", "role", "codec", "width", "height", "bytesBefore", "bytesAfter",
                                     "widthBefore", "heightBefore", "gpuBytesBefore", "gpuBytesAfter", "psnr", "reused",
                                     "sampledPsnr", "worstPsnr"}};

static double hundredths(double value) {
    return rint(value * 100) / 100;
}

static void add_row(Report *report, Place place, const SourceImage *source, TexelKind kind,
                    const EncodedTexture *encoded) {
    static const char *const ROLES[] = {[TEXEL_COLOR] = "color", [TEXEL_NORMAL] = "normal", [TEXEL_DATA] = "data"};
    static const char *const CODECS[] = {"uastc", "etc1s", "png", "jpeg", "webp"};
    const Bytes file = encoded->file.data ? encoded->file : source->file;
    const Cell cells[] = {place.list ? KILN_NUMBER(place.index) : KILN_TEXT(NULL),
                          KILN_TEXT(place.name),
                          KILN_TEXT(ROLES[kind]),
                          KILN_TEXT(CODECS[encoded->codec]),
                          KILN_NUMBER(encoded->width),
                          KILN_NUMBER(encoded->height),
                          KILN_NUMBER(source->file.size),
                          KILN_NUMBER(file.size),
                          KILN_NUMBER(source->width),
                          KILN_NUMBER(source->height),
                          KILN_NUMBER(kiln_image_facts(source->file).gpu_bytes),
                          KILN_NUMBER(kiln_image_facts(file).gpu_bytes),
                          KILN_NUMBER(hundredths(encoded->psnr)),
                          KILN_NUMBER(encoded->is_reused),
                          KILN_NUMBER(hundredths(encoded->verdict.fidelity.psnr)),
                          KILN_NUMBER(hundredths(encoded->verdict.fidelity.worst_psnr))};
    kiln_report_add_row(report, &TEXTURES, cells);
}

static void explain_size(Report *report, const TextureSettings *settings, Place place, const SourceImage *source,
                         const EncodedTexture *encoded) {
    if (encoded->width == source->width && encoded->height == source->height) {
        return;
    }
    if (encoded->sizing == SIZING_NEAREST && encoded->width % source->width == 0 &&
        encoded->height % source->height == 0) {
        kiln_diagnose(report, CODE_TEXTURE_RESIZED, place,
                      "enlarged from %ux%u to %ux%u by repeating texels, so that each keeps its colour", source->width,
                      source->height, encoded->width, encoded->height);
        return;
    }
    const char *reason = KILN_MAX(source->width, source->height) > settings->max_size ? "to keep within --max-size"
                         : settings->power_of_two                                     ? "for --pot"
                                                  : "to a size that the format allows";
    kiln_diagnose(report, CODE_TEXTURE_RESIZED, place, "resampled from %ux%u to %ux%u, %s", source->width,
                  source->height, encoded->width, encoded->height, reason);
}

static void warn_below_floor(Report *report, Place place, const EncodedTexture *encoded) {
    const FloorVerdict *verdict = &encoded->verdict;
    const char *codec = encoded->codec == CODEC_ETC1S ? "ETC1S" : "UASTC";
    if (verdict->color_error) {
        kiln_diagnose(report, CODE_TEXTURE_BELOW_FLOOR, place,
                      "the image is a palette, and as %s its colours are up to %u levels off", codec,
                      verdict->color_error);
    } else if (verdict->shortfall > 0) {
        kiln_diagnose(report, CODE_TEXTURE_BELOW_FLOOR, place,
                      "as %s the image is below the quality floor: %.1f dB, and %.1f dB in its worst regions", codec,
                      verdict->fidelity.psnr, verdict->fidelity.worst_psnr);
    } else {
        kiln_diagnose(report, CODE_TEXTURE_BELOW_FLOOR, place,
                      "as %s the image does not keep the fraction of texels that pass its alpha test", codec);
    }
}

static void explain_format(Report *report, const TextureSettings *settings, Place place,
                           const EncodedTexture *encoded) {
    const char *format = kiln_image_format_name(kiln_codec_format(encoded->codec));
    switch (encoded->outcome) {
    case OUTCOME_BELOW_FLOOR: warn_below_floor(report, place, encoded); break;
    case OUTCOME_TOO_LOSSY:
        kiln_diagnose(report, CODE_TEXTURE_KEPT, place, "the image is %s, as %s would fall below the quality floor",
                      format, settings->format == TEXTURES_KTX2 ? "KTX2" : "JPEG");
        break;
    case OUTCOME_TOO_LARGE:
        kiln_diagnose(report, CODE_TEXTURE_KEPT, place,
                      "the image is %s, as KTX2 that meets the quality floor would be a larger download", format);
        break;
    case OUTCOME_AS_ASKED:
        if (settings->format == TEXTURES_JPEG && encoded->codec == CODEC_PNG) {
            kiln_diagnose(report, CODE_TEXTURE_KEPT, place,
                          "the image is PNG, not JPEG, so as to keep its alpha or its frames");
        }
        break;
    }
}

void kiln_texture_report(Report *report, const TextureSettings *settings, Place place, const SourceImage *source,
                         TexelKind kind, const EncodedTexture *encoded) {
    if (encoded->file.data || kiln_fell_back(encoded)) {
        add_row(report, place, source, kind, encoded);
        explain_size(report, settings, place, source, encoded);
    }
    explain_format(report, settings, place, encoded);
}
