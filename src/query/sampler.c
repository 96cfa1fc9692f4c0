#include "query/sampler.h"

#include "query/streams.h"

Swatch kiln_sampled_texture(const SamplerView *sampler, const Bitmap *levels, uint32_t level_count, bool has_alpha) {
    return (Swatch){.levels = levels,
                    .level_count = level_count,
                    .edge_x = sampler->wrap_s,
                    .edge_y = sampler->wrap_t,
                    .has_alpha = has_alpha,
                    .is_pixelated = sampler->magnifies_nearest};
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
    for (size_t i = 0; moved && i < count; i++) {
        const float *row = slot->transform[i % 2];
        const float value = row[0] * uvs[i - i % 2] + row[1] * uvs[i - i % 2 + 1] + row[2];
        moved[i] = isfinite(value) ? value : 0;
    }
    return moved;
}
