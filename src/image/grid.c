// Filters each cell of the grid alone, so that no picture bleeds into the next, until the cells run out of texels.
#include "image/grid.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

typedef struct Region {
    uint8_t *rgba;
    uint32_t width;
    uint32_t height;
} Region;

static uint32_t border(uint32_t side, uint32_t index, uint32_t count) {
    return (side * index + count / 2) / count;
}

static Region region_of(const Bitmap *image, FrameGrid grid, uint32_t cell) {
    const uint32_t column = cell % grid.columns;
    const uint32_t row = cell / grid.columns;
    const uint32_t x = border(image->width, column, grid.columns);
    const uint32_t y = border(image->height, row, grid.rows);
    return (Region){image->rgba + ((size_t)y * image->width + x) * 4,
                    border(image->width, column + 1, grid.columns) - x, border(image->height, row + 1, grid.rows) - y};
}

void kiln_grid_put(const Bitmap *image, FrameGrid grid, uint32_t cell, const Bitmap *picture) {
    assert(cell < grid.columns * grid.rows);
    const Region region = region_of(image, grid, cell);
    for (size_t y = 0; y < region.height; y++) {
        memcpy(region.rgba + y * image->width * 4, picture->rgba + y * picture->width * 4, (size_t)region.width * 4);
    }
}

typedef struct Filtering {
    const Bitmap *source;
    FrameGrid grid;
    MipSettings settings;
    const MipChain *chain;
    atomic_bool failed;
} Filtering;

static void filter_cell(void *context, size_t cell) {
    Filtering *job = context;
    Arena scratch = {0};
    const Region from = region_of(job->source, job->grid, (uint32_t)cell);
    Bitmap picture = {from.width, from.height, kiln_arena_alloc(&scratch, (size_t)from.width * from.height, 4)};
    bool ok = picture.rgba;
    for (size_t y = 0; ok && y < from.height; y++) {
        memcpy(picture.rgba + y * from.width * 4, from.rgba + y * job->source->width * 4, (size_t)from.width * 4);
    }
    for (const Bitmap *level = job->chain->levels; ok && level < job->chain->levels + job->chain->count; level++) {
        const Region to = region_of(level, job->grid, (uint32_t)cell);
        MipSettings settings = job->settings;
        settings.width = to.width;
        settings.height = to.height;
        MipChain resized;
        if ((ok = kiln_mips_build(NULL, &scratch, &picture, &settings, &resized))) {
            picture = resized.levels[0];
            kiln_grid_put(level, job->grid, (uint32_t)cell, &picture);
        }
    }
    if (!ok) {
        atomic_store(&job->failed, true);
    }
    kiln_arena_free(&scratch);
}

static bool has_cells(const Bitmap *image, FrameGrid grid) {
    return image->width >= grid.columns && image->height >= grid.rows;
}

bool kiln_grid_mips_build(Pool *pool, Arena *arena, const Bitmap *source, FrameGrid grid, const MipSettings *settings,
                          MipChain *chain) {
    Bitmap level = {settings->width, settings->height, NULL};
    if (!grid.columns || !grid.rows || settings->top_only || !has_cells(source, grid) || !has_cells(&level, grid)) {
        return kiln_mips_build(pool, arena, source, settings, chain);
    }
    for (chain->count = 0; has_cells(&level, grid); level.width /= 2, level.height /= 2) {
        level.rgba = kiln_arena_alloc(arena, (size_t)level.width * level.height, 4);
        chain->levels[chain->count++] = level;
    }
    Filtering job = {source, grid, *settings, chain, arena->failed};
    job.settings.edge_x = job.settings.edge_y = EDGE_CLAMP;
    job.settings.top_only = true;
    kiln_pool_for(pool, arena->failed ? 0 : (size_t)grid.columns * grid.rows, filter_cell, &job);

    const Bitmap last = chain->levels[chain->count - 1];
    MipSettings rest = *settings;
    rest.width = last.width;
    rest.height = last.height;
    MipChain tail = {0};
    const bool ok = !atomic_load(&job.failed) && kiln_mips_build(pool, arena, &last, &rest, &tail);
    for (uint32_t i = 1; ok && i < tail.count; i++) {
        chain->levels[chain->count++] = tail.levels[i];
    }
    return ok;
}
