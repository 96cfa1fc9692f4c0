// Turns a material's texture slots into textures to sample: decodes each image once, and finds the UVs.
#pragma once

#include "base/work.h"
#include "query/materials.h"
#include "raster/sampled_texture.h"

// The decoded images of a document. One thread uses it at a time.
typedef struct TextureCache {
    const Work *work;
    const Document *document;
    Arena *arena;
    bool wants_mips;
    uint32_t max_side;          // an image is halved until no side exceeds this, unless it is 0
    struct Decoding **by_image; // for each image, one of each TexelKind
    struct Decoding *decodings;
    uint32_t count;
} TextureCache;

// Check the arena before use.
TextureCache kiln_texture_cache(const Work *work, const Document *document, Arena *arena);
void kiln_texture_request(TextureCache *cache, const TextureSlot *slot, TexelKind kind, bool alpha_is_opacity);
// Decodes the requested images in parallel; call it once. False when memory runs out or the work is cancelled.
bool kiln_textures_decode(TextureCache *cache, bool warns);
// Decodes the image if it was not requested. The texture has no levels if the slot is empty or its image is unreadable.
// Check the cache's arena afterwards.
SampledTexture kiln_slot_texture(TextureCache *cache, const TextureSlot *slot, TexelKind kind);

// Where the slot samples its image at each of the primitive's vertices: two finite floats, from the slot's UV set and
// through its transform. NULL if the primitive lacks that set, or memory runs out, which marks the arena.
const float *kiln_slot_uvs(const Document *document, const Primitive *primitive, const TextureSlot *slot, Arena *arena);
// The same for one pair of stored coordinates.
void kiln_slot_transform(const TextureSlot *slot, const float stored[2], float uv[2]);
