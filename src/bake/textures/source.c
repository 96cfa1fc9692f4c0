#include "bake/textures/source.h"

#include "base/memo.h"
#include "image/palette.h"
#include "query/images.h"

typedef struct ImageStats {
    uint32_t width;
    uint32_t height;
    bool is_opaque;
    bool is_flat_art;
    Failure failure;
} ImageStats;

typedef struct StatsJob {
    Cache *cache;
    Digest key;
    SourceImage *source;
} StatsJob;

// This is cached too, so that an image whose encoding is cached is never decoded.
static bool measure_stats(void *context, Arena *arena, Bytes *result) {
    const StatsJob *job = context;
    if (kiln_cache_get(job->cache, job->key, arena, result)) {
        return true;
    }
    SourceImage *source = job->source;
    ImageStats *found = KILN_ZEROED(arena, ImageStats, 1);
    *result = (Bytes){(const uint8_t *)found, sizeof *found};
    if (found && kiln_decode_texels(source->file, &source->arena, &source->bitmap, &found->failure)) {
        found->width = source->bitmap.width;
        found->height = source->bitmap.height;
        found->is_opaque = kiln_bitmap_is_opaque(&source->bitmap);
        found->is_flat_art = kiln_is_flat_art(&source->bitmap);
        kiln_cache_put(job->cache, job->key, result, 1);
    }
    return found && !found->failure.out_of_memory;
}

bool kiln_source_open(const Work *work, Bytes file, SourceImage *source) {
    *source = (SourceImage){file, .digest = kiln_digest(file.data, file.size)};
    const uint64_t parts[] = {kiln_hash("survey", sizeof "survey", 0), source->digest.low, source->digest.high};
    StatsJob job = {work->cache, kiln_digest(parts, sizeof parts), source};
    Bytes result;
    if (!kiln_memo_get(work->memo, work->pool, &(MemoRequest){job.key, measure_stats, &job}, &source->arena, &result)) {
        return false;
    }
    const ImageStats *found = (const ImageStats *)result.data;
    source->width = found->width;
    source->height = found->height;
    source->is_opaque = found->is_opaque;
    source->is_flat_art = found->is_flat_art;
    source->failure = found->failure;
    return true;
}

bool kiln_source_decode(SourceImage *source) {
    return source->bitmap.rgba || kiln_decode_texels(source->file, &source->arena, &source->bitmap, &(Failure){0});
}

void kiln_source_close(SourceImage *source) {
    kiln_arena_free(&source->arena);
    kiln_arena_free(&source->mips.arena);
    source->bitmap = (Bitmap){0};
    source->mips = (SourceMips){0};
}
