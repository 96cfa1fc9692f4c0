// Cuts an image into chunks of blocks, and sorts each chunk's blocks by what they need.
#include "ktx2/uastc/encode.h"

#include "base/float4.h"
#include "ktx2/uastc/search.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

static const uint32_t OPAQUE = 0xFF000000;

typedef enum Route {
    ROUTE_SEARCH,
    ROUTE_SOLID,
    ROUTE_REPEAT, // the same texels as the block before
} Route;

typedef struct Job {
    const UastcEncoder *encoder;
    const Bitmap *bitmap;
    uint8_t *blocks;
    bool alpha_is_opacity;
    BlockError *errors;
    atomic_bool translucent;
    _Atomic uint64_t squared_error;
} Job;

typedef struct Sorting {
    uint8_t routes[UASTC_CHUNK_BLOCKS];
    UastcQueue queues[UASTC_KIND_COUNT];
    bool translucent;
} Sorting;

static inline Uint4 load_row(const Bitmap *bitmap, size_t left, size_t y) {
    const uint8_t *texels = bitmap->rgba + KILN_MIN(y, bitmap->height - 1) * bitmap->width * 4;
    Uint4 row;
    if (left + 4 <= bitmap->width) {
        memcpy(&row, texels + left * 4, sizeof row);
        return row;
    }
    const size_t last = bitmap->width - 1;
    return (Uint4){kiln_load_u32(texels + left * 4), kiln_load_u32(texels + KILN_MIN(left + 1, last) * 4),
                   kiln_load_u32(texels + KILN_MIN(left + 2, last) * 4), kiln_load_u32(texels + last * 4)};
}

static inline bool any_bit(Uint4 row) {
    uint64_t halves[2];
    memcpy(halves, &row, sizeof halves);
    return halves[0] | halves[1];
}

static inline void sort_block(const Uint4 rows[4], const Uint4 previous[4], uint32_t block, Sorting *sorting) {
    Uint4 changed = {0};
    Uint4 varied = {0};
    Uint4 tinted = {0};
    Uint4 clear = {0};
    for (size_t y = 0; y < 4; y++) {
        changed |= rows[y] ^ previous[y];
        varied |= rows[y] ^ rows[0][0];
        tinted |= rows[y] ^ rows[y] >> 8;
        clear |= ~rows[y];
    }
    const bool translucent = any_bit(clear & OPAQUE);
    const Route route = block > 0 && !any_bit(changed) ? ROUTE_REPEAT : any_bit(varied) ? ROUTE_SEARCH : ROUTE_SOLID;
    const size_t kind = (translucent ? UASTC_KIND_ALPHA : 0U) + (any_bit(tinted & 0xFFFF) ? 0U : UASTC_KIND_GREY);
    sorting->translucent |= translucent;
    sorting->routes[block] = (uint8_t)route;
    kiln_uastc_queue_if(&sorting->queues[kind], block, route == ROUTE_SEARCH);
}

static void load_chunk(const Job *job, size_t first, uint32_t count, UastcChunk *chunk, Sorting *sorting) {
    const Bitmap bitmap = *job->bitmap;
    const uint32_t forced = job->encoder->ignore_alpha ? OPAQUE : 0;
    const size_t across = (bitmap.width + 3) / 4;
    size_t left = first % across * 4;
    size_t top = first / across * 4;
    Uint4 previous[4] = {0};
    for (uint32_t block = 0; block < count; block++) {
        Uint4 rows[4];
        for (size_t y = 0; y < 4; y++) {
            rows[y] = load_row(&bitmap, left, top + y) | forced;
        }
        sort_block(rows, previous, block, sorting);
        for (size_t y = 0; y < 4; y++) {
            memcpy(chunk->source[block] + y * sizeof(Uint4), &rows[y], sizeof(Uint4));
            previous[y] = rows[y];
        }
        left += 4;
        if (left >= bitmap.width) {
            left = 0;
            top += 4;
        }
    }
}

static void pack_chunk(const UastcChunk *chunk, const Sorting *sorting, uint32_t count, uint8_t *out) {
    assert(count > 0 && sorting->routes[0] != ROUTE_REPEAT); // the block before is another job's
    for (uint32_t block = 0; block < count; block++, out += UASTC_BLOCK_BYTES) {
        switch ((Route)sorting->routes[block]) {
        case ROUTE_SEARCH: kiln_uastc_pack(chunk->tables, &chunk->best[block], out); break;
        case ROUTE_SOLID: kiln_uastc_pack_solid(chunk->source[block], out); break;
        case ROUTE_REPEAT: memcpy(out, out - UASTC_BLOCK_BYTES, UASTC_BLOCK_BYTES); break;
        }
    }
}

static uint64_t measure_chunk(const Job *job, const UastcChunk *chunk, const Sorting *sorting, size_t first,
                              uint32_t count) {
    uint64_t sum = 0;
    BlockError error = {0};
    for (uint32_t block = 0; block < count; block++) {
        switch ((Route)sorting->routes[block]) {
        case ROUTE_SEARCH:
            error = kiln_block_error(chunk->source[block], chunk->decoded[block], job->alpha_is_opacity);
            break;
        case ROUTE_SOLID: error = (BlockError){0}; break;
        case ROUTE_REPEAT: break;
        }
        sum += error.color;
        if (job->errors) {
            job->errors[first + block] = error;
        }
    }
    return sum;
}

static void encode_chunk(void *context, size_t index) {
    Job *job = context;
    const size_t first = index * UASTC_CHUNK_BLOCKS;
    const uint32_t count = (uint32_t)KILN_MIN(kiln_uastc_block_count(job->bitmap) - first, UASTC_CHUNK_BLOCKS);
    UastcChunk chunk;
    chunk.tables = &job->encoder->tables;
    Sorting sorting = {0};
    load_chunk(job, first, count, &chunk, &sorting);
    for (UastcKind kind = 0; kind < UASTC_KIND_COUNT; kind++) {
        kiln_uastc_search(&chunk, &sorting.queues[kind], &job->encoder->plans[kind], job->encoder->simd);
    }
    pack_chunk(&chunk, &sorting, count, job->blocks + first * UASTC_BLOCK_BYTES);
    atomic_fetch_add(&job->squared_error, measure_chunk(job, &chunk, &sorting, first, count));
    if (sorting.translucent) {
        atomic_store(&job->translucent, true);
    }
}

void kiln_uastc_encoder_init(UastcEncoder *encoder, UastcOptions options) {
    kiln_uastc_tables_init(&encoder->tables);
    for (UastcKind kind = 0; kind < UASTC_KIND_COUNT; kind++) {
        encoder->plans[kind] = kiln_uastc_plan(kind, options.effort, options.rdo_strength);
    }
    encoder->ignore_alpha = options.ignore_alpha;
    encoder->simd = options.simd;
}

UastcSummary kiln_uastc_encode(Pool *pool, const UastcEncoder *encoder, const Bitmap *bitmap, uint8_t *blocks,
                               bool alpha_is_opacity, BlockError *errors) {
    Job job = {.encoder = encoder, .bitmap = bitmap, .alpha_is_opacity = alpha_is_opacity, .errors = errors};
    job.blocks = blocks;
    kiln_pool_for(pool, (kiln_uastc_block_count(bitmap) + UASTC_CHUNK_BLOCKS - 1) / UASTC_CHUNK_BLOCKS, encode_chunk,
                  &job);
    return (UastcSummary){atomic_load(&job.translucent), atomic_load(&job.squared_error)};
}
