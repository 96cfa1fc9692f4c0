// Builds mip chains (Williams, "Pyramidal Parametrics", 1983). Each level is filtered from the one before it.
#include "image/mips.h"

#include "image/resample.h"

#include <assert.h>

// Levels up to this size also keep their unrounded texels for the next, so that rounding and clamping do not add up
// along the chain. Larger ones would take four times their own memory to do so.
enum {
    MAX_LINEAR_TEXELS = 512 * 512
};

typedef struct Builder {
    Pool *pool;
    const MipSettings *settings;
    Arena scratch;
    Transfer transfer;
    ResampleLevel current;
    bool is_box;
} Builder;

static PoolJob *strip_kernel(SimdLevel simd) {
#ifdef __x86_64__
    if (simd == SIMD_AVX2) {
        return kiln_resample_strip_avx2;
    }
#endif
    (void)simd;
    return kiln_resample_strip_baseline;
}

static bool plan_axis(Builder *builder, uint32_t from, uint32_t to, EdgeMode edge, AxisFilter *filter) {
    return builder->is_box ? kiln_filter_plan_box(&builder->scratch, from, to, filter)
                           : kiln_filter_plan(&builder->scratch, from, to, edge, filter);
}

// Replaces the current level with one of the given size, whose bytes live in `arena`.
static bool step_to(Builder *builder, Arena *arena, uint32_t width, uint32_t height) {
    const MipSettings *settings = builder->settings;
    const size_t texels = (size_t)width * height;
    ImageResampling step = {
        .from = builder->current,
        .to.bitmap = {width, height, kiln_arena_alloc(arena, texels, 4)},
        .to.linear = texels <= MAX_LINEAR_TEXELS ? KILN_ALLOC(&builder->scratch, LinearTexel, texels) : NULL,
        .kind = settings->kind,
        .alpha_is_opacity = settings->alpha_is_opacity,
        .transfer = &builder->transfer,
    };
    if (!step.to.bitmap.rgba || builder->scratch.failed ||
        !plan_axis(builder, step.from.bitmap.width, width, settings->edge_x, &step.across) ||
        !plan_axis(builder, step.from.bitmap.height, height, settings->edge_y, &step.down)) {
        return false;
    }
    const size_t strips = (height + KILN_RESAMPLE_STRIP_ROWS - 1) / KILN_RESAMPLE_STRIP_ROWS;
    kiln_pool_for(builder->pool, strips, strip_kernel(settings->simd), &step);
    builder->current = step.to;
    return true;
}

// A side too long for one filter is halved first.
static uint32_t intermediate_side(uint32_t from, uint32_t to) {
    return from > to * KILN_FILTER_MAX_SHRINK ? (from + 1) / 2 : from;
}

static bool resample_top_level(Builder *builder, Arena *arena) {
    const uint32_t width = builder->settings->width;
    const uint32_t height = builder->settings->height;
    const Bitmap *current = &builder->current.bitmap;
    while (current->width > width * KILN_FILTER_MAX_SHRINK || current->height > height * KILN_FILTER_MAX_SHRINK) {
        if (!step_to(builder, &builder->scratch, intermediate_side(current->width, width),
                     intermediate_side(current->height, height))) {
            return false;
        }
    }
    return (current->width == width && current->height == height) || step_to(builder, arena, width, height);
}

static bool build(Pool *pool, Arena *arena, const Bitmap *source, const MipSettings *settings, bool is_box,
                  MipChain *chain) {
    assert(settings->width >= 1 && settings->width <= KILN_MAX_IMAGE_SIDE);
    assert(settings->height >= 1 && settings->height <= KILN_MAX_IMAGE_SIDE);
    Builder builder = {.pool = pool, .settings = settings, .current.bitmap = *source};
    kiln_transfer_init(&builder.transfer);
    chain->count = 0;
    bool ok = resample_top_level(&builder, arena);
    builder.is_box = is_box;
    while (ok) {
        const Bitmap level = builder.current.bitmap;
        assert(chain->count < KILN_MAX_MIP_LEVELS);
        chain->levels[chain->count++] = level;
        if (settings->top_only || (level.width == 1 && level.height == 1)) {
            break;
        }
        ok = step_to(&builder, arena, KILN_MAX(level.width / 2, 1), KILN_MAX(level.height / 2, 1));
    }
    kiln_arena_free(&builder.scratch);
    return ok;
}

bool kiln_mips_build(Pool *pool, Arena *arena, const Bitmap *source, const MipSettings *settings, MipChain *chain) {
    return build(pool, arena, source, settings, false, chain);
}

bool kiln_box_mips_build(Pool *pool, Arena *arena, const Bitmap *source, const MipSettings *settings, MipChain *chain) {
    return build(pool, arena, source, settings, true, chain);
}
