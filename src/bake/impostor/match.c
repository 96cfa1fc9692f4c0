// A card is a picture from one direction, but is seen from many, beside and in front of the others. Left as they are,
// the cards are each lit as the model is from their own side, and show as patches. So every line of sight of the probes
// is followed to the texel that it meets, and a coarse grid over each card corrects the mean difference from what the
// model shows along the same lines. The card's own detail stays.
#include "bake/impostor/cards.h"
#include "base/array.h"

#include <stdlib.h>

enum {
    LINES = 64 * 64, // for each probe
    GRID = 6,        // nodes along each side of a card
    NODES = GRID * GRID,
    ROUNDS = 2, // of each correction, as normalising and the display's curve make none of them linear
};

// Every grid node also counts this many lines that ask for no change, which keeps one that is barely seen as it is.
static const float PRIOR_LINES = 4;
static const float MAX_GAIN = 2;
// Probes pull a node in different directions, so plain steps converge slowly. Any factor below 2 is stable.
static const float OVERRELAXATION = 1.75F;

// A texel that a line of sight meets.
typedef struct Sample {
    Float4 normal; // the card's, in the world
    Reflection reflection;
    const uint8_t *albedo;
    uint32_t pixel; // of the probe, or KILN_NONE where the model is not seen
    uint32_t line;
    float weight; // its part in the line's colour
    uint16_t x, y;
    uint8_t card;
} Sample;

typedef struct Samples {
    KILN_ARRAY(Sample) list; // by line, and within one by card
    double line_area;
} Samples;

typedef struct Correction {
    float left, top, x_scale, y_scale; // from texels to the grid, which spans what is seen of the card
    Float4 nodes[NODES];               // what is added to the normal; in the last lane, to a gain of 1
    float gains[3];
} Correction;

typedef struct Matching {
    const ViewProbes *probes;
    const ImpostorCards *cards;
    Samples seen[KILN_PROBE_COUNT];
    Correction corrections[2 * KILN_MAX_PLANES];
    Float4 normal_errors[KILN_PROBE_COUNT];
    uint8_t alphas[256]; // what each alpha becomes
} Matching;

// Through a cut-out only the nearest texel shows.
static uint32_t keep_visible(const Frames *frames, Crossing *crossings, uint32_t count) {
    for (uint32_t i = 1; !frames->is_blended && i < count; i++) {
        crossings[0] = crossings[i].depth < crossings[0].depth ? crossings[i] : crossings[0];
    }
    return frames->is_blended ? count : KILN_MIN(count, 1);
}

static bool collect(void *context, size_t probe, Arena *results) {
    (void)results;
    Matching *matching = context;
    const Frames *frames = matching->cards->frames;
    const CardView view = kiln_cards_view(matching->cards, (uint32_t)probe, LINES);
    Samples *seen = &matching->seen[probe];
    seen->line_area = view.line_area;
    for (uint32_t line = 0; line < LINES; line++) {
        Crossing crossings[KILN_MAX_PLANES];
        const uint32_t count = keep_visible(frames, crossings, kiln_cards_cross(&view, line, crossings));
        if (!KILN_RESERVE(seen->list, count)) {
            return false;
        }
        const uint32_t pixel =
            count ? kiln_probe_pixel(&matching->probes->items[probe], kiln_cards_line(&view, line)) : KILN_NONE;
        for (const Crossing *met = crossings; met < crossings + count; met++) {
            const ImpostorFrame *frame = &frames->items[met->card];
            KILN_APPEND(seen->list, (Sample){.normal = kiln_frame_normal(frame, met->texel),
                                             .albedo = frame->albedo.rgba + (size_t)met->texel * 4,
                                             .pixel = pixel,
                                             .line = line,
                                             .weight = 1,
                                             .x = (uint16_t)(met->texel % frames->size),
                                             .y = (uint16_t)(met->texel / frames->size),
                                             .card = (uint8_t)met->card});
        }
    }
    return true;
}

// Multiplies the odds of each alpha, which keeps what is clear or opaque. Blends the samples as an engine does, which
// draws the last card first, and returns the area that they then cover in all.
static double blend(Matching *matching, double odds) {
    for (uint32_t alpha = 0; alpha < 256; alpha++) {
        matching->alphas[alpha] = (uint8_t)(255 * alpha * odds / (255 + alpha * (odds - 1)) + 0.5);
    }
    double area = 0;
    for (const Samples *seen = matching->seen; seen < matching->seen + KILN_PROBE_COUNT; seen++) {
        float passed = 1;
        for (uint32_t i = 0; i < seen->list.count; i++) {
            Sample *sample = &seen->list.items[i];
            passed = i > 0 && sample[-1].line == sample->line ? passed - sample[-1].weight : 1;
            sample->weight = passed * matching->probes->transfer.unit[matching->alphas[sample->albedo[3]]];
            area += sample->weight * seen->line_area;
        }
    }
    return area;
}

// Blended cards lie two or three deep, so each must be fainter than the model.
static void match_opacity(Matching *matching) {
    double wanted = 0;
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        wanted += matching->probes->items[probe].opaque_area;
    }
    double low = 1.0 / 8;
    double high = 8;
    for (int step = 0; step < 8; step++) {
        const double odds = sqrt(low * high);
        *(blend(matching, odds) < wanted ? &low : &high) = odds;
    }
}

static void span_grids(Matching *matching) {
    Box spans[2 * KILN_MAX_PLANES];
    for (size_t card = 0; card < KILN_COUNT_OF(spans); card++) {
        spans[card] = KILN_EMPTY_BOX;
    }
    for (const Samples *seen = matching->seen; seen < matching->seen + KILN_PROBE_COUNT; seen++) {
        for (uint32_t i = 0; i < seen->list.count; i++) {
            const Sample *sample = &seen->list.items[i];
            kiln_box_include(&spans[sample->card], (Vec3){sample->x, sample->y, 0});
        }
    }
    for (size_t card = 0; card < KILN_COUNT_OF(spans); card++) {
        const Box span = spans[card].low.x <= spans[card].high.x ? spans[card] : (Box){0};
        const Vec3 size = kiln_box_size(&span);
        matching->corrections[card] =
            (Correction){(float)span.low.x, (float)span.low.y, (float)((GRID - 1) / (size.x + 1)),
                         (float)((GRID - 1) / (size.y + 1)), .gains = {1, 1, 1}};
    }
}

// The four nodes around a texel, and their bilinear weights.
typedef struct GridCell {
    uint32_t first;
    Float4 weights;
} GridCell;

static const uint32_t CELL_NODES[4] = {0, 1, GRID, GRID + 1};

static inline GridCell cell_at(const Correction *correction, uint32_t x, uint32_t y) {
    const float last = GRID - 1 - 1e-3F;
    const float u = KILN_MIN(KILN_MAX(((float)x - correction->left) * correction->x_scale, 0), last);
    const float v = KILN_MIN(KILN_MAX(((float)y - correction->top) * correction->y_scale, 0), last);
    const float across = u - (float)(int32_t)u;
    const float down = v - (float)(int32_t)v;
    return (GridCell){(uint32_t)((int32_t)v * GRID + (int32_t)u),
                      (Float4){1 - across, across, 1 - across, across} * (Float4){1 - down, 1 - down, down, down}};
}

static inline Float4 change_in(const Correction *correction, GridCell cell) {
    const Float4 *nodes = correction->nodes + cell.first;
    return nodes[0] * cell.weights[0] + nodes[1] * cell.weights[1] + nodes[GRID] * cell.weights[2] +
           nodes[GRID + 1] * cell.weights[3];
}

static inline Float4 change_of(const Matching *matching, const Sample *sample) {
    const Correction *correction = &matching->corrections[sample->card];
    return change_in(correction, cell_at(correction, sample->x, sample->y));
}

static inline float gain_of(Float4 change) {
    return KILN_MIN(KILN_MAX(1 + change[3], 1 / MAX_GAIN), MAX_GAIN);
}

// As the atlas will hold it.
static inline Float4 corrected_normal(const Matching *matching, const Sample *sample) {
    const Float4 back = -kiln_float4(matching->cards->frames->items[sample->card].camera.forward);
    const Float4 normal = (sample->normal + change_of(matching, sample)) * (Float4){1, 1, 1, 0};
    return kiln_float4_unit(normal + back * KILN_MAX(KILN_MIN_NORMAL_Z - kiln_float4_dot(normal, back), 0));
}

// What a node should change by, were it the only one, times how much it matters.
typedef struct Residual {
    Float4 error;
    float weight;
} Residual;

typedef Residual ResidualFunction(const Matching *matching, const ViewProbe *probe, const Sample *sample);

static inline void relax(Matching *matching, ResidualFunction *residual_of) {
    Residual sums[2 * KILN_MAX_PLANES][NODES] = {0};
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        for (uint32_t i = 0; i < matching->seen[probe].list.count; i++) {
            const Sample *sample = &matching->seen[probe].list.items[i];
            if (sample->pixel == KILN_NONE) {
                continue;
            }
            const Residual residual = residual_of(matching, &matching->probes->items[probe], sample);
            const GridCell cell = cell_at(&matching->corrections[sample->card], sample->x, sample->y);
            for (size_t corner = 0; corner < 4; corner++) {
                Residual *sum = &sums[sample->card][cell.first + CELL_NODES[corner]];
                sum->error += residual.error * (cell.weights[corner] * sample->weight);
                sum->weight += residual.weight * cell.weights[corner] * sample->weight;
            }
        }
    }
    for (uint32_t card = 0; card < matching->cards->frames->count; card++) {
        for (size_t node = 0; node < NODES; node++) {
            matching->corrections[card].nodes[node] += sums[card][node].error / (sums[card][node].weight + PRIOR_LINES);
        }
    }
}

static Residual normal_residual(const Matching *matching, const ViewProbe *probe, const Sample *sample) {
    return (Residual){kiln_probe_normal(probe, sample->pixel) - corrected_normal(matching, sample), 1};
}

static float mean_albedo(const Transfer *transfer, const uint8_t *srgb) {
    return (transfer->light[srgb[0]] + transfer->light[srgb[1]] + transfer->light[srgb[2]]) / 3;
}

// Only brightness is matched from place to place, as a hue would spread from one part of a prop to its neighbour.
static Residual brightness_residual(const Matching *matching, const ViewProbe *probe, const Sample *sample) {
    static const float USUAL_SLOPE = 0.2F; // that of a mid grey, so that such a line counts as one
    const ViewProbes *probes = matching->probes;
    const Reflection own = kiln_reflect(&probes->lighting, sample->line, kiln_probe_normal(probe, sample->pixel),
                                        kiln_probe_to_eye(probe));
    const Shown wanted =
        kiln_shown(own, mean_albedo(&probes->transfer, probe->layers.albedo + (size_t)sample->pixel * 4));
    const Shown shown = kiln_shown(sample->reflection, mean_albedo(&probes->transfer, sample->albedo));
    return (Residual){{0, 0, 0, (wanted.value - shown.value) / USUAL_SLOPE}, shown.slope / USUAL_SLOPE};
}

static Residual probe_residual(const Matching *matching, const ViewProbe *probe, const Sample *sample) {
    (void)sample;
    return (Residual){matching->normal_errors[probe - matching->probes->items] * OVERRELAXATION, 1};
}

// A leaf's normal turns to whoever looks, and a texel's cannot. Matched line by line, the cards' normals face the eye
// less than the model's, so they would be too bright against the sun. This step matches each probe's mean normal.
static void match_mean_normals(Matching *matching) {
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        const Samples *seen = &matching->seen[probe];
        Float4 sum = {0};
        float weight = 0;
        for (uint32_t i = 0; i < seen->list.count; i++) {
            sum += corrected_normal(matching, &seen->list.items[i]) * seen->list.items[i].weight;
            weight += seen->list.items[i].weight;
        }
        matching->normal_errors[probe] = weight > 0 ? matching->probes->items[probe].mean_normal - sum / weight : sum;
    }
    relax(matching, probe_residual);
}

static void light_samples(const Matching *matching) {
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        const Float4 to_eye = kiln_probe_to_eye(&matching->probes->items[probe]);
        for (uint32_t i = 0; i < matching->seen[probe].list.count; i++) {
            Sample *sample = &matching->seen[probe].list.items[i];
            sample->reflection =
                kiln_reflect(&matching->probes->lighting, sample->line, corrected_normal(matching, sample), to_eye);
        }
    }
}

// Sums over the samples of one probe.
typedef struct Totals {
    double weight;
    double of_card[2 * KILN_MAX_PLANES];
    double values[3];
    double slopes[3];
} Totals;

static Totals total_up(const Matching *matching, const Samples *seen) {
    Totals totals = {0};
    for (uint32_t i = 0; i < seen->list.count; i++) {
        const Sample *sample = &seen->list.items[i];
        const float gain = gain_of(change_of(matching, sample));
        totals.weight += sample->weight;
        totals.of_card[sample->card] += sample->weight;
        for (size_t c = 0; c < 3; c++) {
            const float albedo = matching->probes->transfer.light[sample->albedo[c]] * gain *
                                 matching->corrections[sample->card].gains[c];
            const Shown shown = kiln_shown(sample->reflection, KILN_MIN(albedo, 1));
            totals.values[c] += shown.value * sample->weight;
            totals.slopes[c] += shown.slope * sample->weight;
        }
    }
    return totals;
}

// One Newton step towards the model's mean colour in every probe, which also counts the lines that meet only one of
// the two. A card takes a probe's error in proportion to how much of the probe it fills.
static void match_means(Matching *matching) {
    double errors[2 * KILN_MAX_PLANES][3] = {0};
    double slopes[2 * KILN_MAX_PLANES][3] = {0};
    const uint32_t count = matching->cards->frames->count;
    for (uint32_t p = 0; p < KILN_PROBE_COUNT; p++) {
        const ViewProbe *probe = &matching->probes->items[p];
        const Totals totals = total_up(matching, &matching->seen[p]);
        for (uint32_t i = 0; totals.weight > 0 && probe->area > 0 && i < count * 3; i++) {
            const double fraction = totals.of_card[i / 3] / totals.weight;
            errors[i / 3][i % 3] += fraction * (probe->shown[i % 3] * totals.weight - totals.values[i % 3]);
            slopes[i / 3][i % 3] += fraction * totals.slopes[i % 3];
        }
    }
    for (uint32_t i = 0; i < count * 3; i++) {
        float *gain = &matching->corrections[i / 3].gains[i % 3];
        const float step = slopes[i / 3][i % 3] > 0 ? (float)(errors[i / 3][i % 3] / slopes[i / 3][i % 3]) : 0;
        *gain = KILN_MIN(KILN_MAX(*gain * (1 + step), 1 / MAX_GAIN), MAX_GAIN);
    }
}

static bool correct_card(void *context, size_t card, Arena *results) {
    (void)results;
    const Matching *matching = context;
    const Transfer *transfer = &matching->probes->transfer;
    const Frames *frames = matching->cards->frames;
    const ImpostorFrame *frame = &frames->items[card];
    // The grid turns to the card's own axes, as the texels hold their normals in those.
    Correction correction = matching->corrections[card];
    for (Float4 *node = correction.nodes; node < correction.nodes + NODES; node++) {
        *node = kiln_frame_axes(frame, *node) + (Float4){0, 0, 0, (*node)[3]};
    }
    for (uint32_t y = 0; y < frames->size; y++) {
        for (uint32_t x = 0; x < frames->size; x++) {
            const size_t at = ((size_t)y * frames->size + x) * 4;
            const Float4 change = change_in(&correction, cell_at(&correction, x, y));
            kiln_normal_store(kiln_normal_load(frame->normals.rgba + at) + change, frame->normals.rgba + at);
            uint8_t *texel = frame->albedo.rgba + at;
            for (size_t c = 0; c < 3; c++) {
                const float albedo = transfer->light[texel[c]] * gain_of(change) * correction.gains[c];
                texel[c] = kiln_transfer_to_srgb(transfer, KILN_MIN(albedo, 1));
            }
            texel[3] = frames->is_blended ? matching->alphas[texel[3]] : texel[3];
        }
    }
    return true;
}

static void solve(Matching *matching) {
    if (matching->cards->frames->is_blended) {
        match_opacity(matching);
    }
    span_grids(matching);
    for (int round = 0; round < ROUNDS; round++) {
        relax(matching, normal_residual);
    }
    for (int round = 0; round < 2 * ROUNDS; round++) {
        match_mean_normals(matching);
    }
    light_samples(matching);
    relax(matching, brightness_residual);
    for (int round = 0; round < ROUNDS; round++) {
        match_means(matching);
    }
}

bool kiln_cards_match(const Work *work, const ViewProbes *probes, const ImpostorCards *cards) {
    Matching matching = {.probes = probes, .cards = cards};
    Arena unused = {0};
    bool ok = kiln_work_run(work, &(Jobs){KILN_PROBE_COUNT, collect, .context = &matching}, &unused);
    if (ok) {
        solve(&matching);
        ok = kiln_work_run(work, &(Jobs){cards->frames->count, correct_card, .context = &matching}, &unused);
    }
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        kiln_heap_free(matching.seen[probe].list.items);
    }
    kiln_arena_free(&unused);
    return ok;
}
