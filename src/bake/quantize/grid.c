// Welds a group's vertices by position, and finds what each of its meshes draws and which points hang together. Then
// chooses the group's grid: the fewest bits, from those asked for, that keep the error and the detail.
#include "bake/quantize/lanes.h"
#include "base/union_find.h"
#include "gltf/primitive.h"
#include "mesh/weld.h"

#include <string.h>

uint32_t kiln_quantize_positions_of(const Document *document, const Primitive *primitive) {
    const uint32_t index = kiln_attribute(primitive->attributes, "POSITION");
    return index != KILN_NONE && document->accessors.items[index].format.shape == SHAPE_VEC3 ? index : KILN_NONE;
}

static void number_vertices(const QuantizePlan *plan, const Mesh *mesh, size_t *count) {
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const uint32_t accessor = kiln_quantize_positions_of(plan->document, &mesh->primitives[p]);
        if (accessor != KILN_NONE && plan->vertices.first_of_accessor[accessor] == KILN_NONE) {
            plan->vertices.first_of_accessor[accessor] = (uint32_t)*count;
            *count += plan->document->accessors.items[accessor].count;
        }
    }
}

bool kiln_quantize_list_vertices(QuantizePlan *plan) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    Vertices *all = &plan->vertices;
    all->first_of_accessor = kiln_unset_indices(scratch, document->accessors.count);
    size_t count = 0;
    for (uint32_t f = 0; all->first_of_accessor && f < document->meshes.count; f++) {
        GridGroup *group = &plan->groups[f];
        group->first_vertex = (uint32_t)count;
        for (uint32_t i = 0; i < kiln_bucket_size(&plan->members, f); i++) {
            number_vertices(plan, &document->meshes.items[kiln_bucket(&plan->members, f)[i]], &count);
        }
        group->vertex_count = (uint32_t)count - group->first_vertex;
    }
    if (count >= KILN_NONE) {
        return false;
    }
    all->count = (uint32_t)count;
    all->positions = KILN_ALLOC(scratch, float, count * 4);
    all->point_of = KILN_ALLOC(scratch, uint32_t, count);
    all->island_of = kiln_sets_create(scratch, count);
    all->extra_bits = KILN_ZEROED(scratch, uint8_t, count);
    plan->shapes = KILN_ZEROED(scratch, MeshShape, document->meshes.count);
    return !scratch->failed;
}

// `next` is the first vertex that has not been read. Accessors come in the order in which they were numbered.
static bool read_positions(const QuantizePlan *plan, const Mesh *mesh, uint32_t *next, Arena *scratch) {
    bool is_finite = true;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const uint32_t index = kiln_quantize_positions_of(plan->document, &mesh->primitives[p]);
        if (index == KILN_NONE || plan->vertices.first_of_accessor[index] != *next) {
            continue;
        }
        const Accessor *accessor = &plan->document->accessors.items[index];
        const float *from = kiln_accessor_floats(accessor, scratch);
        float *to = plan->vertices.positions + (size_t)*next * 4;
        Float4 zeros = {0}; // NaN once a value is not finite
        for (size_t v = 0; from && v < accessor->count; v++) {
            const Float4 position = (Float4){from[v * 3], from[v * 3 + 1], from[v * 3 + 2], 0} + 0.0F; // -0 becomes 0
            memcpy(to + v * 4, &position, sizeof position);
            zeros += position * 0;
        }
        is_finite &= !kiln_any_lane(zeros != 0);
        *next += accessor->count;
    }
    return is_finite;
}

static void weld(const QuantizePlan *plan, const GridGroup *group, Arena *scratch) {
    const VertexStream positions = {kiln_point_position(plan, group->first_vertex), 3 * sizeof(float), sizeof(Float4),
                                    false};
    uint32_t *point_of = plan->vertices.point_of + group->first_vertex;
    kiln_weld_into(&positions, 1, group->vertex_count, point_of, scratch);
    for (uint32_t v = 0; !scratch->failed && v < group->vertex_count; v++) {
        point_of[v] += group->first_vertex;
    }
}

static SurfacePatch patch_of(const QuantizePlan *plan, const Primitive *primitive, Arena *results) {
    const Vertices *all = &plan->vertices;
    const uint32_t accessor = kiln_quantize_positions_of(plan->document, primitive);
    const Indices indices =
        accessor == KILN_NONE ? (Indices){0} : kiln_primitive_indices(plan->document, primitive, results);
    if (!indices.items) {
        return (SurfacePatch){0};
    }
    const uint32_t *point_of = all->point_of + all->first_of_accessor[accessor];
    for (uint32_t i = 0; i < indices.count; i++) {
        indices.items[i] = point_of[indices.items[i]];
    }
    const uint32_t triangle_count = kiln_draws_triangles(primitive) ? indices.count / 3 : 0;
    for (const uint32_t *own = indices.items; own < indices.items + (size_t)triangle_count * 3; own += 3) {
        uint32_t *sets = all->island_of;
        const uint32_t a = sets[sets[own[0]]], b = sets[sets[own[1]]], c = sets[sets[own[2]]];
        const uint32_t lowest = KILN_MIN(KILN_MIN(a, b), c);
        // Two steps nearly always reach the roots, which can then be joined without a branch on which of them differ.
        if ((sets[a] == a) & (sets[b] == b) & (sets[c] == c)) {
            sets[a] = sets[b] = sets[c] = sets[own[0]] = sets[own[1]] = sets[own[2]] = lowest;
        } else {
            kiln_sets_join(sets, kiln_sets_join(sets, own[0], own[1]), own[2]);
        }
    }
    return (SurfacePatch){indices, triangle_count, primitive->material, KILN_EMPTY_BOX};
}

typedef struct PointList {
    uint32_t *last_mesh; // for each of the group's vertices, one more than the last mesh that drew it
    uint32_t *items;     // with room for one to spare
} PointList;

// The accessor's points are the shorter list, unless many primitives share it.
static Indices points_of(const QuantizePlan *plan, const Primitive *primitive, Indices indices) {
    const uint32_t count = kiln_vertex_count(plan->document, primitive);
    if (indices.count <= count) {
        return indices;
    }
    const uint32_t first = plan->vertices.first_of_accessor[kiln_quantize_positions_of(plan->document, primitive)];
    return (Indices){plan->vertices.point_of + first, count};
}

static void find_shape(const QuantizePlan *plan, uint32_t index, const PointList *list, Arena *results) {
    const Mesh *mesh = &plan->document->meshes.items[index];
    const uint32_t first_vertex = kiln_mesh_group(plan, index)->first_vertex;
    MeshShape *shape = &plan->shapes[index];
    *shape = (MeshShape){KILN_ALLOC(results, SurfacePatch, mesh->primitive_count), .bounds = KILN_EMPTY_BOX};
    for (uint32_t p = 0; shape->patches && p < mesh->primitive_count; p++) {
        SurfacePatch patch = patch_of(plan, &mesh->primitives[p], results);
        Extent extent = {(Float4){0} + INFINITY, (Float4){0} - INFINITY};
        uint32_t count = shape->points.count;
        const Indices drawn = points_of(plan, &mesh->primitives[p], patch.indices);
        for (uint32_t i = 0; i < drawn.count; i++) {
            const uint32_t point = drawn.items[i];
            const Float4 position = kiln_point_float4(plan, point);
            extent = kiln_extents_join(extent, (Extent){position, position});
            list->items[count] = point;
            count += list->last_mesh[point - first_vertex] != index + 1;
            list->last_mesh[point - first_vertex] = index + 1;
        }
        shape->points.count = count;
        patch.bounds =
            (Box){{extent.low[0], extent.low[1], extent.low[2]}, {extent.high[0], extent.high[1], extent.high[2]}};
        if (patch.indices.count) {
            kiln_box_join(&shape->bounds, &patch.bounds);
            shape->patches[shape->patch_count++] = patch;
        }
    }
    shape->points.items = KILN_COPY(results, uint32_t, list->items, shape->points.count);
}

void kiln_quantize_find_shapes(const QuantizePlan *plan, uint32_t index, Arena *scratch, Arena *results) {
    GridGroup *group = &plan->groups[index];
    const uint32_t *meshes = kiln_bucket(&plan->members, index);
    const uint32_t mesh_count = kiln_bucket_size(&plan->members, index);
    uint32_t end = group->first_vertex;
    group->is_sound = true;
    for (uint32_t i = 0; i < mesh_count; i++) {
        group->is_sound &= read_positions(plan, &plan->document->meshes.items[meshes[i]], &end, scratch);
    }
    if (!group->is_sound || scratch->failed) {
        group->fault = "some are not finite";
        return;
    }
    weld(plan, group, scratch);
    PointList list = {KILN_ZEROED(scratch, uint32_t, group->vertex_count),
                      KILN_ALLOC(scratch, uint32_t, (size_t)group->vertex_count + 1)};
    for (uint32_t i = 0; !scratch->failed && i < mesh_count; i++) {
        find_shape(plan, meshes[i], &list, results);
    }
    // A set's root is its lowest member, so each parent has been resolved already.
    for (uint32_t v = group->first_vertex; v < end; v++) {
        plan->vertices.island_of[v] = plan->vertices.island_of[plan->vertices.island_of[v]];
    }
}

enum {
    MAX_BITS = 22, // beyond these, rounding saves nothing over floats
    MIN_STEPS_IN_PRIMITIVE = 8,
    TRIANGLES_FOR_EACH_LOST = 100, // real meshes have a few specks, which no grid would keep
};

typedef struct GridSearch {
    double side;
    double steps[MAX_BITS + 1]; // by bits
    uint32_t bits;
} GridSearch;

// Raises the bits until the primitive spans several steps, and nearly all its triangles span one.
static void keep_detail(const QuantizePlan *plan, const SurfacePatch *patch, GridSearch *search) {
    const double side = kiln_box_longest_side(&patch->bounds);
    uint32_t bits = search->bits;
    while (bits <= MAX_BITS && side > 0 && side < MIN_STEPS_IN_PRIMITIVE * search->steps[bits] &&
           side < search->side / 2) {
        bits++;
    }
    uint32_t lost[MAX_BITS + 1] = {0};
    for (size_t t = 0; t < patch->triangle_count; t++) {
        const float size = kiln_extent_size(kiln_triangle_extent(plan, patch->indices.items + t * 3));
        for (uint32_t b = bits; b <= MAX_BITS && size < search->steps[b] && size > 0; b++) {
            lost[b]++;
        }
    }
    while (bits <= MAX_BITS && lost[bits] > patch->triangle_count / TRIANGLES_FOR_EACH_LOST) {
        bits++;
    }
    search->bits = bits;
}

void kiln_quantize_choose_grid(const QuantizePlan *plan, uint32_t index) {
    GridGroup *group = &plan->groups[index];
    const uint32_t *meshes = kiln_bucket(&plan->members, index);
    const uint32_t mesh_count = kiln_bucket_size(&plan->members, index);
    if (group->is_skipped) {
        return;
    }
    Box bounds = KILN_EMPTY_BOX;
    bool has_morphs = false;
    for (uint32_t i = 0; i < mesh_count; i++) {
        const Mesh *mesh = &plan->document->meshes.items[meshes[i]];
        kiln_box_join(&bounds, &plan->shapes[meshes[i]].bounds);
        has_morphs |= mesh->primitive_count && mesh->primitives[0].target_count;
    }
    GridSearch search = {kiln_box_longest_side(&bounds), .bits = plan->settings->position_bits};
    if (search.side < 1e-12 || search.side > 1e12) {
        group->fault = "their extent is too small or too large for a grid";
        return;
    }
    for (uint32_t bits = 1; bits <= MAX_BITS; bits++) {
        // The nearest power of two: up to half a bit coarser or finer than the bits say.
        search.steps[bits] = ldexp(1, ilogb(search.side * sqrt(2)) - (int)bits);
    }
    for (uint32_t i = 0; i < mesh_count; i++) {
        const MeshShape *shape = &plan->shapes[meshes[i]];
        for (uint32_t p = 0; p < shape->patch_count; p++) {
            keep_detail(plan, &shape->patches[p], &search);
        }
    }
    // Half a cell's diagonal, and as much again for a morph target.
    const double reach = sqrt(3) / 2 * (has_morphs ? 2 : 1) * group->scale;
    uint32_t bits = search.bits;
    while (bits <= MAX_BITS && !(search.steps[bits] * reach <= plan->settings->quantize_error)) {
        bits++;
    }
    if (bits > MAX_BITS) {
        group->fault = search.bits > MAX_BITS ? "fine detail would collapse on any grid"
                                              : "any grid would move them by more than --quantize-error";
        return;
    }
    group->bits = bits;
    group->step = search.steps[bits];
}
