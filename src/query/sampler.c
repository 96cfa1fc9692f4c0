#include "query/sampler.h"

#include "query/images.h"
#include "query/streams.h"

#include <assert.h>

enum {
    TEXEL_KINDS = TEXEL_DATA + 1
};

// An image as colour, as normals or as data: their mips differ.
typedef struct Decoding {
    uint32_t image;
    MipSettings mips;
    MipChain chain;
    bool has_alpha;
    Failure failure;
} Decoding;

TextureCache kiln_texture_cache(const Work *work, const Document *document, Arena *arena) {
    return (TextureCache){work, document, arena,
                          .by_image = KILN_ZEROED(arena, Decoding *, (size_t)document->images.count * TEXEL_KINDS),
                          .decodings = KILN_ALLOC(arena, Decoding, (size_t)document->images.count * TEXEL_KINDS)};
}

static Decoding **decoding_of(const TextureCache *cache, const TextureSlot *slot, TexelKind kind) {
    assert(slot->image < cache->document->images.count);
    return &cache->by_image[(size_t)slot->image * TEXEL_KINDS + kind];
}

void kiln_texture_request(TextureCache *cache, const TextureSlot *slot, TexelKind kind, bool alpha_is_opacity) {
    Decoding **decoding = slot->image == KILN_NONE ? NULL : decoding_of(cache, slot, kind);
    if (decoding && *decoding) {
        (*decoding)->mips.alpha_is_opacity &= alpha_is_opacity;
    } else if (decoding) {
        *decoding = &cache->decodings[cache->count++];
        **decoding = (Decoding){slot->image, .mips = {.kind = kind,
                                                      .edge_x = slot->sampler.wrap_s,
                                                      .edge_y = slot->sampler.wrap_t,
                                                      .alpha_is_opacity = alpha_is_opacity,
                                                      .simd = cache->work->simd}};
    }
}

static uint32_t halvings_needed(const TextureCache *cache, Bytes file) {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t halvings = 0;
    if (cache->max_side && kiln_image_measure(file, &width, &height, &(Failure){0})) {
        while (KILN_MAX(width, height) >> halvings > cache->max_side) {
            halvings++;
        }
    }
    return halvings;
}

// A halved image gets mips of its own, and shares no texels with `source`.
static bool decode_through(const TextureCache *cache, Decoding *decoding, uint32_t halvings, Arena *source,
                           Arena *results) {
    MipChain *chain = &decoding->chain;
    const Bytes file = cache->document->images.items[decoding->image].bytes;
    const bool wants_mips = cache->wants_mips;
    const uint32_t max_levels = wants_mips && !halvings ? KILN_MAX_MIP_LEVELS : 1;
    if (!kiln_decode_levels(file, max_levels, source, chain, &decoding->failure)) {
        return !decoding->failure.out_of_memory;
    }
    const Bitmap top = chain->levels[0];
    decoding->has_alpha = !kiln_bitmap_is_opaque(&top);
    decoding->mips.width = KILN_MAX(top.width >> halvings, 1);
    decoding->mips.height = KILN_MAX(top.height >> halvings, 1);
    decoding->mips.alpha_is_opacity &= decoding->has_alpha;
    decoding->mips.top_only = !wants_mips;
    const bool is_complete = !halvings && (!wants_mips || chain->count > 1);
    return is_complete || kiln_mips_build(cache->work->pool, results, &top, &decoding->mips, chain);
}

static bool decode(void *context, size_t index, Arena *results) {
    const TextureCache *cache = context;
    Decoding *decoding = &cache->decodings[index];
    const uint32_t halvings = halvings_needed(cache, cache->document->images.items[decoding->image].bytes);
    Arena scratch = {0};
    const bool ok = decode_through(cache, decoding, halvings, halvings ? &scratch : results, results);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_textures_decode(TextureCache *cache, bool warns) {
    if (!kiln_work_run(cache->work, &(Jobs){cache->count, decode, .context = cache, .stage = "images"}, cache->arena)) {
        return false;
    }
    for (const Decoding *decoding = cache->decodings; warns && decoding < cache->decodings + cache->count; decoding++) {
        if (decoding->chain.count == 0) {
            kiln_diagnose(cache->work->report, CODE_TEXTURE_UNDECODED,
                          kiln_place(cache->document, KIND_IMAGE, decoding->image),
                          "the image is taken for blank, as it cannot be read: %s", decoding->failure.cause);
        }
    }
    return true;
}

SampledTexture kiln_slot_texture(TextureCache *cache, const TextureSlot *slot, TexelKind kind) {
    if (slot->image == KILN_NONE) {
        return (SampledTexture){0};
    }
    if (!*decoding_of(cache, slot, kind)) {
        kiln_texture_request(cache, slot, kind, false);
        const bool ok = decode(cache, cache->count - 1, cache->arena);
        cache->arena->failed |= !ok;
    }
    const Decoding *decoding = *decoding_of(cache, slot, kind);
    return (SampledTexture){.levels = decoding->chain.levels,
                            .level_count = decoding->chain.count,
                            .edge_x = slot->sampler.wrap_s,
                            .edge_y = slot->sampler.wrap_t,
                            .has_alpha = decoding->has_alpha,
                            .is_pixelated = slot->sampler.magnifies_nearest};
}

void kiln_slot_transform(const TextureSlot *slot, const float stored[2], float uv[2]) {
    for (size_t axis = 0; axis < 2; axis++) {
        const float *row = slot->transform[axis];
        const float value = row[0] * stored[0] + row[1] * stored[1] + row[2];
        uv[axis] = isfinite(value) ? value : 0;
    }
}

const float *kiln_slot_uvs(const Document *document, const Primitive *primitive, const TextureSlot *slot,
                           Arena *arena) {
    const uint32_t index = kiln_attribute_of_set(primitive->attributes, "TEXCOORD", slot->uv_set);
    const float *uvs = kiln_stream_read(document, index, 2, arena);
    if (!uvs || !slot->is_transformed) {
        return uvs;
    }
    const size_t count = (size_t)document->accessors.items[index].count * 2;
    float *moved = KILN_ALLOC(arena, float, count);
    for (size_t i = 0; moved && i < count; i += 2) {
        kiln_slot_transform(slot, uvs + i, moved + i);
    }
    return moved;
}
