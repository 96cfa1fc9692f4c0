// Runs a pattern's painter over a tile, and turns the relief into normals.
#include "author/trim/pattern.h"

#include "base/hash.h"
#include "image/dilate.h"

#include <string.h>

enum {
    OCTAVES = 2
};

// Value noise on a lattice that wraps both ways. Its lines are spread to the tile's width first, which leaves one
// blend for each texel.
typedef struct Octave {
    uint32_t line_count;
    float phase;
    float *lines;
} Octave;

typedef struct Noise {
    Octave octaves[OCTAVES];
    float *row;
} Noise;

typedef struct Canvas {
    const Pattern *pattern;
    uint32_t seed;
    uint32_t width;
    uint32_t height;
    float texel; // in metres
    float *relief;
    Noise broad;
    Noise fine;
} Canvas;

static uint32_t cells_in(float length, float feature, uint32_t texels) {
    const uint32_t cells = (uint32_t)lrintf(length / feature);
    return KILN_MAX(KILN_MIN(cells, texels), 1);
}

static void spread_line(uint32_t seed, uint32_t cells, uint32_t width, float weight, float *line) {
    const float step = (float)cells / (float)width;
    float to = swing(seed, 0) * weight;
    uint32_t column = 0;
    for (uint32_t cell = 1; cell <= cells; cell++) {
        const float from = to;
        to = swing(seed, cell < cells ? cell : 0) * weight;
        for (; column * cells < cell * width; column++) {
            const float t = (float)column * step - (float)(cell - 1);
            line[column] = from + (to - from) * (t * t * (3 - 2 * t));
        }
    }
}

static bool make_noise(const Canvas *canvas, uint32_t seed, Feature size, Arena *arena, Noise *noise) {
    // The second is not half the first, so that the two lattices do not line up.
    static const float SCALES[OCTAVES] = {1, 0.41F};
    static const float WEIGHTS[OCTAVES] = {0.62F, 0.38F};
    noise->row = KILN_ALLOC(arena, float, canvas->width);
    for (uint32_t i = 0; i < OCTAVES; i++) {
        const uint32_t across = cells_in(canvas->pattern->width, size.width * SCALES[i], canvas->width);
        const uint32_t down = cells_in(canvas->pattern->height, size.height * SCALES[i], canvas->height);
        float *lines = kiln_arena_alloc(arena, down, canvas->width * sizeof(float));
        if (!lines) {
            return false;
        }
        for (uint32_t line = 0; line < down; line++) {
            spread_line(scramble(scramble(seed, i), line), across, canvas->width, WEIGHTS[i],
                        lines + (size_t)line * canvas->width);
        }
        noise->octaves[i] = (Octave){down, chance(~seed, i), lines};
    }
    return noise->row != NULL;
}

static void fill_noise(const Canvas *canvas, uint32_t row, const Noise *noise) {
    const size_t width = canvas->width;
    memset(noise->row, 0, width * sizeof *noise->row);
    for (size_t i = 0; i < OCTAVES; i++) {
        const Octave *octave = &noise->octaves[i];
        const float y = (float)(row * octave->line_count) / (float)canvas->height + octave->phase;
        const uint32_t line = (uint32_t)y;
        const float *upper = octave->lines + line % octave->line_count * width;
        const float *lower = octave->lines + (line + 1) % octave->line_count * width;
        const float fraction = ramp(0, 1, y - (float)line);
        for (size_t x = 0; x < width; x++) {
            noise->row[x] += upper[x] + (lower[x] - upper[x]) * fraction;
        }
    }
}

static void paint_row(const Canvas *canvas, uint32_t row, const PatternTile *tile) {
    fill_noise(canvas, row, &canvas->broad);
    fill_noise(canvas, row, &canvas->fine);
    PatternSpot spot = {canvas->seed, .y = ((float)(canvas->height - row) - 0.5F) * canvas->texel};
    for (uint32_t column = 0; column < canvas->width; column++) {
        const uint32_t index = row * canvas->width + column;
        spot.x = ((float)column + 0.5F) * canvas->texel;
        spot.broad = canvas->broad.row[column];
        spot.fine = canvas->fine.row[column];
        spot.grain = swing(canvas->seed, index);
        PatternTexel paint = canvas->pattern->surface(&spot);
        paint.color[3] = 1;
        store_texel(&tile->layers[LAYER_COLOR], index, paint.color);
        store_texel(&tile->layers[LAYER_ORM], index, (Rgba){paint.occlusion, paint.roughness, paint.metalness, 1});
        canvas->relief[index] = paint.relief;
    }
}

static void derive_normals(const Canvas *canvas, const Bitmap *normals) {
    const size_t width = canvas->width;
    const float scale = 0.5F / canvas->texel;
    for (size_t row = 0; row < canvas->height; row++) {
        const float *here = canvas->relief + row * width;
        const float *above = canvas->relief + (row + canvas->height - 1) % canvas->height * width;
        const float *below = canvas->relief + (row + 1) % canvas->height * width;
        for (size_t x = 0; x < width; x++) {
            const float right = here[x + 1 < width ? x + 1 : 0] - here[x ? x - 1 : width - 1];
            store_texel(normals, row * width + x, normal_of_slopes(right * scale, (above[x] - below[x]) * scale));
        }
    }
}

static bool paint_surface(Canvas *canvas, const PatternTile *tile) {
    Arena scratch = {0};
    canvas->relief = KILN_ALLOC(&scratch, float, (size_t)canvas->width * canvas->height);
    const bool ok = canvas->relief &&
                    make_noise(canvas, canvas->seed + 1, canvas->pattern->broad, &scratch, &canvas->broad) &&
                    make_noise(canvas, canvas->seed + 2, canvas->pattern->fine, &scratch, &canvas->fine);
    if (ok) {
        for (uint32_t row = 0; row < canvas->height; row++) {
            paint_row(canvas, row, tile);
        }
        derive_normals(canvas, &tile->layers[LAYER_NORMAL]);
    }
    kiln_arena_free(&scratch);
    return ok;
}

static bool paint_cards(const Canvas *canvas, const PatternTile *tile) {
    for (size_t i = 0; i < (size_t)canvas->width * canvas->height; i++) {
        store_texel(&tile->layers[LAYER_COLOR], i, (Rgba){0});
        store_texel(&tile->layers[LAYER_NORMAL], i, normal_of_slopes(0, 0));
        store_texel(&tile->layers[LAYER_ORM], i, (Rgba){1, 0.7F, 0, 1});
    }
    for (uint32_t cell = 0; cell < canvas->width / canvas->height; cell++) {
        canvas->pattern->card(tile, cell * canvas->height, scramble(canvas->seed, cell));
    }
    return kiln_dilate(&tile->layers[LAYER_COLOR]);
}

bool kiln_pattern_paint(const Pattern *pattern, uint32_t texels_per_metre, uint64_t seed, Arena *arena,
                        PatternTile *tile) {
    Canvas canvas = {
        .pattern = pattern,
        .seed = (uint32_t)kiln_hash(pattern->name, strlen(pattern->name), seed),
        .width = (uint32_t)(pattern->width * (float)texels_per_metre),
        .height = (uint32_t)(pattern->height * (float)texels_per_metre),
        .texel = 1 / (float)texels_per_metre,
    };
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        uint8_t *texels = kiln_arena_alloc(arena, (size_t)canvas.width * canvas.height, 4);
        tile->layers[layer] = (Bitmap){canvas.width, canvas.height, texels};
    }
    return !arena->failed && (pattern->card ? paint_cards(&canvas, tile) : paint_surface(&canvas, tile));
}
