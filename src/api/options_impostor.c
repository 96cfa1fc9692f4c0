// The options of impostors.
#include "api/options.h"
#include "passes/impostor/frames.h"

enum {
    LEAST_SIZE = 8,
    MOST_SIZE = 2048,
    MOST_TEXELS = 8192 * 8192,
};

typedef struct KindLimits {
    const char *meaning; // of its frames
    uint32_t least_frames;
    uint32_t most_frames;
    ImpostorSettings defaults;
} KindLimits;

static const KindLimits LIMITS[] = {
    [IMPOSTOR_CARDS] = {"cards, in pairs", 4, KILN_MOST_UPRIGHT_CARDS, {IMPOSTOR_CARDS, 6, 256}},
    [IMPOSTOR_STRIP] = {"views in a strip", 1, 256, {IMPOSTOR_STRIP, 12, 256}},
    [IMPOSTOR_OCTAHEDRAL] = {"views along each side of an octahedral grid", 2, 32, {IMPOSTOR_OCTAHEDRAL, 12, 128}},
};

static bool check_atlas(const ImpostorSettings *settings, Report *report) {
    const bool is_cards = settings->kind == IMPOSTOR_CARDS;
    const uint32_t width = settings->size * (is_cards ? settings->frames / 2 + 1 : settings->frames);
    const uint32_t height = settings->size * (is_cards ? 2 : settings->kind == IMPOSTOR_STRIP ? 1 : settings->frames);
    return (width <= KILN_MAX_IMAGE_SIDE && width * height <= MOST_TEXELS) ||
           REFUSE(report,
                  "an impostor atlas of %ux%u texels is over %d wide or larger than 8192x8192: lower --impostor-frames "
                  "or --impostor-size",
                  width, height, KILN_MAX_IMAGE_SIDE);
}

bool kiln_resolve_impostor(const kiln_bake_options *options, Report *report, BakeSettings *settings) {
    if (options->impostor == KILN_IMPOSTOR_NONE) {
        return (!options->impostor_frames && !options->impostor_size) ||
               REFUSE(report, "%s needs --impostor",
                      options->impostor_frames ? "--impostor-frames" : "--impostor-size");
    }
    if ((unsigned)options->impostor >= KILN_COUNT_OF(LIMITS)) {
        return REFUSE(report, "there is no such --impostor");
    }
    const KindLimits *limits = &LIMITS[options->impostor];
    ImpostorSettings *own = &settings->impostor;
    *own = limits->defaults;
    own->frames = options->impostor_frames ? options->impostor_frames : own->frames;
    own->size = options->impostor_size ? options->impostor_size : own->size;
    settings->lod.whole_asset = true;
    if (own->frames < limits->least_frames || own->frames > limits->most_frames ||
        (own->kind == IMPOSTOR_CARDS && own->frames % 2)) {
        return REFUSE(report, "--impostor-frames takes %u to %u %s", limits->least_frames, limits->most_frames,
                      limits->meaning);
    }
    if (own->size < LEAST_SIZE || own->size > MOST_SIZE) {
        return REFUSE(report, "--impostor-size takes %d to %d texels", LEAST_SIZE, MOST_SIZE);
    }
    return check_atlas(own, report);
}
