#include "query/sampler.h"

#include "query/streams.h"

SampledTexture kiln_sampled_texture(const SamplerView *sampler, const Bitmap *levels, uint32_t level_count,
                                    bool has_alpha) {
    return (SampledTexture){.levels = levels,
                            .level_count = level_count,
                            .edge_x = sampler->wrap_s,
                            .edge_y = sampler->wrap_t,
                            .has_alpha = has_alpha,
                            .is_pixelated = sampler->magnifies_nearest};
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
