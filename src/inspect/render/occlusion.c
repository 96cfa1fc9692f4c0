#include "inspect/render/occlusion.h"

#include "gltf/json.h"
#include "query/model/geometry.h"

#include <string.h>

// KILN_NONE for a primitive in another layout, or none.
static uint32_t foliage_data(const Primitive *primitive) {
    const json_t *mark = kiln_own_extra(primitive->rest, "ao");
    return strcmp(kiln_json_text_or(mark, "layout", ""), "foliage") == 0
               ? kiln_attribute(primitive->attributes, kiln_json_text_or(mark, "attribute", "COLOR_0"))
               : KILN_NONE;
}

static const float *greys_of(const Document *document, uint32_t accessor, const Geometry *geometry, Arena *arena) {
    const float *data = kiln_stream_read(document, accessor, 4, arena);
    float *greys = data ? KILN_ALLOC(arena, float, (size_t)geometry->vertex_count * 4) : NULL;
    for (size_t at = 0; greys && at < (size_t)geometry->vertex_count * 4; at += 4) {
        greys[at] = greys[at + 1] = greys[at + 2] = data[at] * data[at + 1];
        greys[at + 3] = geometry->colors ? geometry->colors[at + 3] : 1;
    }
    return greys;
}

Model kiln_model_showing_occlusion(const Document *document, const Gathered *gathered, Arena *arena) {
    const uint32_t count = gathered->model.count;
    Instance *instances = KILN_COPY(arena, Instance, gathered->model.instances, count);
    Geometry *geometries = KILN_ALLOC(arena, Geometry, count);
    const float **greys = KILN_ZEROED(arena, const float *, document->accessors.count);
    for (uint32_t p = 0; !arena->failed && p < count; p++) {
        const Provenance source = gathered->sources[p];
        const Mesh *mesh = &document->meshes.items[document->nodes.items[source.node].mesh];
        const uint32_t accessor = foliage_data(&mesh->primitives[source.primitive]);
        if (accessor != KILN_NONE) {
            geometries[p] = *instances[p].geometry;
            greys[accessor] = greys[accessor] ? greys[accessor] : greys_of(document, accessor, &geometries[p], arena);
            geometries[p].colors = greys[accessor];
            instances[p].geometry = &geometries[p];
        }
    }
    return (Model){instances, count};
}
