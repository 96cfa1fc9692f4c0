// Joins the UASTC encoder, Zstandard and the container.
#include "ktx2/ktx2.h"

#include "ktx2/container.h"
#include "ktx2/uastc/encode.h"

#include <assert.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    MAX_LEVELS = 15,
};

_Static_assert(KILN_MAX_IMAGE_SIDE < 1 << MAX_LEVELS, "the largest image's mips must fit");

typedef struct LevelWork {
    uint8_t *blocks;
    uint8_t *compressed;
    UastcSummary summary;
} LevelWork;

typedef struct Work {
    Pool *pool;
    const Ktx2Settings *settings;
    UastcEncoder encoder;
    const Bitmap *bitmaps;
    LevelWork levels[MAX_LEVELS];
    Ktx2Level results[MAX_LEVELS];
} Work;

static void encode_level(Work *work, size_t index) {
    LevelWork *level = &work->levels[index];
    work->results[index].inflated_size = kiln_uastc_block_count(&work->bitmaps[index]) * UASTC_BLOCK_BYTES;
    level->blocks = kiln_heap_alloc(work->results[index].inflated_size);
    if (level->blocks) {
        level->summary =
            kiln_uastc_encode(work->pool, &work->encoder, &work->bitmaps[index], level->blocks,
                              work->settings->alpha_is_opacity, index == 0 ? work->settings->block_errors : NULL);
    }
}

// Blocks repeat in runs of a few bytes, far apart. Short matches and a large table for them gain most of what the slow
// levels do. A library that refuses a value keeps its own, which only costs bytes.
static void tune_for_blocks(ZSTD_CCtx *context, const Ktx2Settings *settings) {
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, 4);
    if (settings->uastc_rdo > 0) { // the repeats that it paid for must be found
        (void)ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 7);
        return;
    }
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 3);
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_strategy, settings->uastc_effort == 0 ? ZSTD_fast : ZSTD_dfast);
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, 17);
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, 18);
}

static void compress_level(const Ktx2Settings *settings, LevelWork *level, Ktx2Level *result) {
    const size_t capacity = ZSTD_compressBound(result->inflated_size);
    uint8_t *compressed = kiln_heap_alloc(capacity);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (level->blocks && compressed && context) {
        tune_for_blocks(context, settings);
        const size_t size = ZSTD_compress2(context, compressed, capacity, level->blocks, result->inflated_size);
        if (!ZSTD_isError(size)) {
            result->stored = (Bytes){compressed, size};
        }
    }
    level->compressed = compressed;
    ZSTD_freeCCtx(context);
    kiln_heap_free(level->blocks);
}

// Each level is one Zstandard frame, because some readers stop after the first. So that the largest one's does not
// leave threads idle, that level is encoded beforehand, and compressed while the others are encoded.
static void finish_level(void *context, size_t index) {
    Work *work = context;
    if (index > 0) {
        encode_level(work, index);
    }
    compress_level(work->settings, &work->levels[index], &work->results[index]);
}

bool kiln_ktx2_encode_uastc(Pool *pool, Arena *arena, const Bitmap *levels, uint32_t level_count,
                            const Ktx2Settings *settings, Ktx2Result *result) {
    assert(level_count >= 1 && level_count <= MAX_LEVELS);
    Work work = {.pool = pool, .settings = settings, .bitmaps = levels};
    kiln_uastc_encoder_init(&work.encoder, (UastcOptions){settings->uastc_effort, (float)settings->uastc_rdo,
                                                          settings->ignore_alpha, settings->simd});
    encode_level(&work, 0);
    kiln_pool_for(pool, level_count, finish_level, &work);

    bool ok = true;
    bool translucent = false;
    for (uint32_t i = 0; i < level_count; i++) {
        ok &= work.results[i].stored.data != NULL;
        translucent |= work.levels[i].summary.translucent;
    }
    const Ktx2Contents contents = {
        .width = levels[0].width,
        .height = levels[0].height,
        .format =
            {KTX2_MODEL_UASTC, settings->srgb, 1, UASTC_BLOCK_BYTES, {translucent ? KTX2_UASTC_RGBA : KTX2_UASTC_RGB}},
        .scheme = KTX2_SCHEME_ZSTANDARD,
        .writer = settings->writer,
        .levels = work.results,
        .level_count = level_count,
    };
    const double samples = (double)kiln_uastc_block_count(&levels[0]) * UASTC_TEXELS * 3;
    *result = (Ktx2Result){.mean_squared_error = (double)work.levels[0].summary.squared_error / samples};
    ok = ok && kiln_ktx2_write(arena, &contents, &result->file);
    for (uint32_t i = 0; i < level_count; i++) {
        kiln_heap_free(work.levels[i].compressed);
    }
    return ok;
}
