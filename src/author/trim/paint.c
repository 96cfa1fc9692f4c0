// Runs a pattern's painter over a tile, and turns the relief into normals.
#include "author/trim/pattern.h"

#include "base/hash.h"
#include "image/dilate.h"

#include <string.h>

typedef struct Canvas {
    const Pattern *pattern;
    uint32_t seed;
    uint32_t width;
    uint32_t height;
    float texel; // in metres
    float *relief;
    float *broad; // these three hold one row
    float *fine;
    float *knots;
} Canvas;

static uint32_t cells_in(float length, float feature, uint32_t texels) {
    const uint32_t cells = (uint32_t)(length / feature + 0.5F);
    return KILN_MIN(KILN_MAX(cells, 1), texels);
}

// Value noise on a lattice that wraps both ways. Blending two lattice rows first leaves one blend for each texel.
static void add_octave(const Canvas *canvas, uint32_t row, uint32_t seed, Feature size, float weight, float *sums) {
    const uint32_t across = cells_in(canvas->pattern->width, size.width, canvas->width);
    const uint32_t down = cells_in(canvas->pattern->height, size.height, canvas->height);
    const float y = ((float)row + 0.5F) * (float)down / (float)canvas->height + chance(seed, 0);
    const uint32_t line = (uint32_t)y;
    const uint32_t upper = scramble(seed, line % down);
    const uint32_t lower = scramble(seed, (line + 1) % down);
    const float share = ramp(0, 1, y - (float)line);
    float *knots = canvas->knots;
    for (uint32_t i = 0; i < across; i++) {
        knots[i] = (swing(upper, i) * (1 - share) + swing(lower, i) * share) * weight;
    }
    knots[across] = knots[0];
    const float step = (float)across / (float)canvas->width;
    for (int32_t column = 0; column < (int32_t)canvas->width; column++) {
        const float x = ((float)column + 0.5F) * step;
        const int32_t i = (int32_t)x;
        const float t = x - (float)i;
        sums[column] += knots[i] + (knots[i + 1] - knots[i]) * (t * t * (3 - 2 * t));
    }
}

static void fill_noise(const Canvas *canvas, uint32_t row, uint32_t seed, Feature size, float *noise) {
    memset(noise, 0, canvas->width * sizeof *noise);
    add_octave(canvas, row, scramble(seed, 1), size, 0.62F, noise);
    // Not a half, so that the two lattices do not line up.
    add_octave(canvas, row, scramble(seed, 2), (Feature){size.width * 0.41F, size.height * 0.41F}, 0.38F, noise);
}

static void paint_row(const Canvas *canvas, uint32_t row, const Tile *tile) {
    fill_noise(canvas, row, canvas->seed + 1, canvas->pattern->broad, canvas->broad);
    fill_noise(canvas, row, canvas->seed + 2, canvas->pattern->fine, canvas->fine);
    Spot spot = {canvas->seed, .y = ((float)(canvas->height - row) - 0.5F) * canvas->texel};
    for (uint32_t column = 0; column < canvas->width; column++) {
        const uint32_t index = row * canvas->width + column;
        spot.x = ((float)column + 0.5F) * canvas->texel;
        spot.broad = canvas->broad[column];
        spot.fine = canvas->fine[column];
        spot.grain = swing(canvas->seed, index);
        Paint paint = canvas->pattern->surface(&spot);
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

static bool paint_surface(Canvas *canvas, const Tile *tile) {
    Arena scratch = {0};
    canvas->relief = KILN_ALLOC(&scratch, float, (size_t)canvas->width * canvas->height);
    canvas->broad = KILN_ALLOC(&scratch, float, canvas->width);
    canvas->fine = KILN_ALLOC(&scratch, float, canvas->width);
    canvas->knots = KILN_ALLOC(&scratch, float, canvas->width + 1);
    const bool ok = !scratch.failed;
    if (ok) {
        for (uint32_t row = 0; row < canvas->height; row++) {
            paint_row(canvas, row, tile);
        }
        derive_normals(canvas, &tile->layers[LAYER_NORMAL]);
    }
    kiln_arena_free(&scratch);
    return ok;
}

static bool paint_cards(const Canvas *canvas, const Tile *tile) {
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

bool kiln_pattern_paint(const Pattern *pattern, uint32_t texels_per_metre, uint64_t seed, Arena *arena, Tile *tile) {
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
