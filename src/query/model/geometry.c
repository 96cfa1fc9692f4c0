#include "query/model/geometry.h"

#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/sampler.h"

#include <string.h>

static bool colors_are_data(const Primitive *primitive) {
    const json_t *mark = kiln_own_extra(primitive->rest, "ao");
    return strcmp(kiln_json_text_or(mark, "layout", ""), "foliage") == 0 &&
           strcmp(kiln_json_text_or(mark, "attribute", ""), "COLOR_0") == 0;
}

Geometry kiln_geometry_read(const Document *document, const Primitive *primitive, const RenderMaterials *materials,
                            Arena *arena) {
    const Attributes attributes = primitive->attributes;
    const RenderMaterial *material = kiln_render_material_of(materials, primitive->material);
    const MaterialView *view = &materials->views[material - materials->items];
    if (!kiln_draws_triangles(primitive) || kiln_attribute(attributes, "POSITION") == KILN_NONE) {
        return (Geometry){.material = material};
    }
    const Indices indices = kiln_primitive_indices(document, primitive, arena);
    const bool is_bumpy = material->normal_map.level_count;
    return (Geometry){.material = material,
                      .vertex_count = kiln_vertex_count(document, primitive),
                      .triangle_count = indices.count / 3,
                      .indices = indices.items,
                      .positions = kiln_stream_read(document, kiln_attribute(attributes, "POSITION"), 3, arena),
                      .normals = kiln_stream_read(document, kiln_attribute(attributes, "NORMAL"), 3, arena),
                      .tangents =
                          is_bumpy ? kiln_stream_read(document, kiln_attribute(attributes, "TANGENT"), 4, arena) : NULL,
                      .colors = colors_are_data(primitive)
                                    ? NULL
                                    : kiln_stream_read(document, kiln_attribute(attributes, "COLOR_0"), 4, arena),
                      .color_uvs = kiln_slot_uvs(document, primitive, &view->base_color_texture, arena),
                      .normal_uvs = is_bumpy ? kiln_slot_uvs(document, primitive, &view->normal_texture, arena) : NULL,
                      .lightmap_uvs = kiln_stream_read(document, kiln_attribute(attributes, "TEXCOORD_1"), 2, arena)};
}
