#include "gltf/primitive.h"

uint32_t kiln_vertex_count(const Document *document, const Primitive *primitive) {
    return primitive->attributes.count ? document->accessors.items[primitive->attributes.items[0].accessor].count : 0;
}

uint32_t kiln_element_count(const Document *document, const Primitive *primitive) {
    if (primitive->attributes.count == 0) {
        return 0;
    }
    return primitive->indices == KILN_NONE ? kiln_vertex_count(document, primitive)
                                           : document->accessors.items[primitive->indices].count;
}

uint32_t kiln_triangle_count(const Document *document, const Primitive *primitive) {
    const uint32_t elements = kiln_element_count(document, primitive);
    if (!kiln_draws_triangles(primitive) || elements < 3) {
        return 0;
    }
    return primitive->mode == MODE_TRIANGLES ? elements / 3 : elements - 2;
}

size_t kiln_mesh_triangle_count(const Document *document, const Mesh *mesh) {
    size_t count = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        count += kiln_triangle_count(document, &mesh->primitives[p]);
    }
    return count;
}

static uint32_t *read_elements(const Document *document, const Primitive *primitive, Arena *arena) {
    if (primitive->indices != KILN_NONE) {
        return kiln_accessor_integers(&document->accessors.items[primitive->indices], arena);
    }
    const uint32_t count = kiln_vertex_count(document, primitive);
    uint32_t *elements = KILN_ALLOC(arena, uint32_t, count);
    for (uint32_t i = 0; elements && i < count; i++) {
        elements[i] = i;
    }
    return elements;
}

Indices kiln_primitive_indices(const Document *document, const Primitive *primitive, Arena *arena) {
    uint32_t *elements = read_elements(document, primitive, arena);
    if (!kiln_draws_triangles(primitive)) {
        return (Indices){elements, elements ? kiln_element_count(document, primitive) : 0};
    }
    const uint32_t triangles = elements ? kiln_triangle_count(document, primitive) : 0;
    if (primitive->mode == MODE_TRIANGLES) {
        return (Indices){elements, triangles * 3};
    }
    uint32_t *indices = KILN_ALLOC(arena, uint32_t, (size_t)triangles * 3);
    for (size_t t = 0; indices && t < triangles; t++) {
        const bool fan = primitive->mode == MODE_TRIANGLE_FAN;
        indices[t * 3] = elements[fan ? t + 1 : t];
        indices[t * 3 + 1] = elements[fan ? t + 2 : t + 1 + t % 2];
        indices[t * 3 + 2] = elements[fan ? 0 : t + 2 - t % 2];
    }
    return (Indices){indices, indices ? triangles * 3 : 0};
}

uint32_t kiln_stream_count(const Primitive *primitive) {
    uint32_t count = primitive->attributes.count;
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        count += primitive->targets[t].count;
    }
    return count;
}

void kiln_list_streams(const Primitive *primitive, uint32_t *accessors) {
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (uint32_t i = 0; i < attributes.count; i++) {
            *accessors++ = attributes.items[i].accessor;
        }
    }
}

void kiln_set_streams(Primitive *primitive, const uint32_t *accessors) {
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (uint32_t i = 0; i < attributes.count; i++) {
            attributes.items[i].accessor = *accessors++;
        }
    }
}

Accessor *kiln_remap_vertices(const Document *document, Indices streams, const uint32_t *table, uint32_t count,
                              Arena *arena) {
    Accessor *remapped = KILN_ALLOC(arena, Accessor, streams.count);
    for (uint32_t i = 0; !arena->failed && i < streams.count; i++) {
        remapped[i] = kiln_accessor_gather(&document->accessors.items[streams.items[i]], table, count, arena);
    }
    return remapped;
}
