// Runs the unwrapper, and splits the primitives along its seams.
#include "bake/lightmap/atlas.h"
#include "bake/lightmap/plan.h"
#include "gltf/primitive.h"

#include <float.h>

static float *stretched_positions(const StretchedMesh *shape, Arena *arena) {
    float *positions = KILN_ALLOC(arena, float, (size_t)shape->soup.vertex_count * 3);
    for (size_t v = 0; positions && v < shape->soup.vertex_count; v++) {
        const Vec3 point = kiln_transform_direction(&shape->stretch, kiln_vec3_load(shape->positions + v * 3));
        kiln_vec3_store(positions + v * 3, kiln_length(point) < FLT_MAX ? point : (Vec3){0});
    }
    return positions;
}

static bool read_shape(void *context, size_t index, Arena *results) {
    const LightmapPlan *plan = context;
    StretchedMesh *shape = &plan->shapes[index];
    const Mesh *mesh = &plan->document->meshes.items[shape->mesh];
    shape->soup = kiln_soup_build(plan->document, mesh, results);
    shape->positions = kiln_soup_gather(&shape->soup, "POSITION", 3, results);
    if (!results->failed) {
        plan->sources[index] =
            (ChartSource){shape->is_stretched ? stretched_positions(shape, results) : shape->positions,
                          shape->soup.vertex_count, shape->soup.triangles.indices, shape->soup.triangles.count};
    }
    return true;
}

static size_t weigh_shape(const void *context, size_t index) {
    const LightmapPlan *plan = context;
    return kiln_mesh_triangle_count(plan->document, &plan->document->meshes.items[plan->shapes[index].mesh]);
}

static bool build_page(void *context, size_t index, Arena *results) {
    const LightmapPlan *plan = context;
    AtlasSettings settings = kiln_atlas_settings(plan->settings);
    settings.simd = plan->work->simd;
    return kiln_atlas_get(plan->work, &plan->pages[index].input, &settings, results, &plan->pages[index].atlas);
}

void kiln_store_split_indices(const Soup *soup, uint32_t index, SplitPrimitive *out, Arena *results) {
    const Split *split = &out->split;
    const uint32_t old = soup->mesh->primitives[index].indices;
    out->indices = kiln_accessor_of_indices(split->indices.items, split->indices.count, split->sources.count, results);
    if (old != KILN_NONE) {
        kiln_accessor_inherit(&out->indices, &soup->document->accessors.items[old]);
    }
}

void kiln_split_primitive(const Soup *soup, uint32_t index, const uint32_t *keys, SplitPrimitive *out, Arena *results) {
    const SoupPatch *patch = &soup->patches[index];
    const Primitive *primitive = &soup->mesh->primitives[index];
    const size_t first = (size_t)patch->first_triangle * 3;
    out->split = kiln_split_vertices(soup->triangles.indices + first, keys, patch->triangle_count * 3, results);
    const Indices streams = {KILN_ALLOC(results, uint32_t, kiln_stream_count(primitive)), kiln_stream_count(primitive)};
    const Indices sources = out->split.sources;
    if (results->failed) {
        return;
    }
    for (uint32_t v = 0; v < sources.count; v++) {
        sources.items[v] = patch->sources.items[sources.items[v] - patch->first_vertex];
    }
    kiln_list_streams(primitive, streams.items);
    out->streams = kiln_remap_vertices(soup->document, streams, sources.items, sources.count, results);
    kiln_store_split_indices(soup, index, out, results);
}

void kiln_split_shape(StretchedMesh *shape, const uint32_t *keys, Arena *results) {
    shape->primitives = KILN_ZEROED(results, SplitPrimitive, shape->soup.mesh->primitive_count);
    for (uint32_t p = 0; !results->failed && p < shape->soup.mesh->primitive_count; p++) {
        const SoupPatch *patch = &shape->soup.patches[p];
        if (patch->triangle_count) {
            kiln_split_primitive(&shape->soup, p, keys + (size_t)patch->first_triangle * 3, &shape->primitives[p],
                                 results);
        }
    }
}

static bool split_unwrapped(void *context, size_t index, Arena *results) {
    const LightmapPlan *plan = context;
    StretchedMesh *shape = &plan->shapes[index];
    const Charts *charts = &plan->pages[plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? index : 0]
                                .atlas.charts[shape->surface];
    const uint32_t *points = kiln_points_of_corners(&plan->sources[index], charts, results);
    if (points) {
        kiln_split_shape(shape, points, results);
    }
    return true;
}

static bool read_uvs(void *context, size_t index, Arena *results) {
    const LightmapPlan *plan = context;
    LightmapDraw *draw = &plan->draws[index];
    if (draw->role != DRAW_UNWRAPPED) {
        return true;
    }
    const StretchedMesh *shape = &plan->shapes[draw->shape];
    draw->uvs = KILN_ALLOC(results, const float *, shape->soup.mesh->primitive_count);
    for (uint32_t p = 0; draw->uvs && p < shape->soup.mesh->primitive_count; p++) {
        draw->uvs[p] =
            kiln_split_uvs(&shape->primitives[p].split, plan->pages[draw->page].atlas.uvs[draw->instance], results);
    }
    return true;
}

static size_t weigh_draw(const void *context, size_t index) {
    const LightmapPlan *plan = context;
    return plan->draws[index].role == DRAW_UNWRAPPED ? plan->shapes[plan->draws[index].shape].soup.vertex_count / 16
                                                     : 0;
}

typedef struct PageOfPlan {
    const LightmapPlan *plan;
    const AtlasPage *page;
} PageOfPlan;

static Place mesh_of_instance(const void *context, uint32_t instance) {
    const PageOfPlan *of = context;
    return kiln_place(of->plan->document, KIND_MESH, of->plan->draws[of->page->draws[instance]].mesh);
}

static bool check_pages(const LightmapPlan *plan) {
    bool ok = true;
    for (const AtlasPage *page = plan->pages; page < plan->pages + plan->page_count; page++) {
        const Place place = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH
                                ? kiln_place(plan->document, KIND_MESH, plan->draws[page->draws[0]].mesh)
                                : KILN_WHOLE_FILE;
        const AtlasSettings settings = kiln_atlas_settings(plan->settings);
        if (kiln_check_atlas_fits(plan->work->report, place, &page->atlas, &settings, "--lightmap-size")) {
            kiln_note_reductions(plan->work->report, &page->atlas, mesh_of_instance, &(PageOfPlan){plan, page});
        } else {
            ok = false;
        }
    }
    return ok;
}

bool kiln_lightmap_unwrap(LightmapPlan *plan) {
    const Work *work = plan->work;
    Arena *kept = kiln_document_arena(plan->document);
    return kiln_work_run(work, &(Jobs){plan->shape_count, read_shape, plan, .weight = weigh_shape}, &plan->scratch) &&
           kiln_work_run(work, &(Jobs){plan->page_count, build_page, .context = plan}, &plan->scratch) &&
           check_pages(plan) &&
           kiln_work_run(work, &(Jobs){plan->shape_count, split_unwrapped, plan, .weight = weigh_shape}, kept) &&
           kiln_work_run(work, &(Jobs){plan->draw_count, read_uvs, plan, .weight = weigh_draw}, kept);
}
