// Locks the open edges that are the sides of a tile, whose neighbour may be in another file, and those that meet
// another instance in this one.
#include "bake/lod/borders.h"

#include "gltf/primitive.h"
#include "mesh/meeting.h"
#include "mesh/open_edges.h"
#include "query/scene_stats.h"
#include "query/skinning/influences.h"
#include "query/streams.h"

#include <assert.h>
#include <string.h>

typedef struct MeshBorders {
    MeshJob *job;  // NULL if the mesh gets no levels
    uint32_t skin; // that of its first drawn node, in whose rest pose its Border lies
    bool is_drawn;
    uint32_t vertex_count;
    OpenEdges edges;
} MeshBorders;

typedef struct Locking {
    const LodPlan *plan;
    MeshBorders *meshes;
    Border *borders;           // for each mesh
    const Matrix **rest_poses; // for each skin that is drawn, from its meshes to the world by each joint
    bool may_meet;
} Locking;

// ---- The borders of one mesh ----

// Appends the positions that the primitive draws. Its indices are read in place, as copying a scan's is slow.
static void append_used(const Document *document, const Primitive *primitive, float *used, size_t *count,
                        Arena *scratch) {
    const uint32_t vertex_count = kiln_vertex_count(document, primitive);
    const Accessor *accessor = &document->accessors.items[kiln_attribute(primitive->attributes, "POSITION")];
    const Accessor *indices = primitive->indices == KILN_NONE ? NULL : &document->accessors.items[primitive->indices];
    const float *positions = accessor->format.shape == SHAPE_VEC3 ? kiln_accessor_floats(accessor, scratch) : NULL;
    const Strided elements = indices ? kiln_accessor_elements(indices, scratch) : (Strided){0};
    bool *is_used = KILN_ZEROED(scratch, bool, vertex_count);
    if (!positions || scratch->failed) {
        return;
    }
    const uint32_t size = indices ? kiln_component_size(indices->format.component) : 0;
    for (size_t i = 0, end = indices ? indices->count : 0; i < end; i++) {
        const uint8_t *element = elements.data + i * elements.stride;
        const uint32_t vertex = size == 4   ? kiln_load_u32(element)
                                : size == 2 ? element[0] + 256U * element[1]
                                            : *element;
        assert(vertex < vertex_count);
        is_used[vertex] = true;
    }
    for (size_t v = 0; v < vertex_count; v++) {
        memcpy(used + *count * 3, positions + v * 3, 3 * sizeof(float));
        *count += is_used[v] || !indices;
    }
}

// Looks at the positions alone, to spare a lone scan everything else.
static bool may_be_tile(const Document *document, const Mesh *mesh, Arena *arena) {
    size_t total = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        total += kiln_vertex_count(document, &mesh->primitives[p]);
    }
    if (total > KILN_MIN(kiln_mesh_triangle_count(document, mesh) * 3, UINT32_MAX)) {
        return true;
    }
    Arena scratch = {0};
    float *used = KILN_ALLOC(&scratch, float, total * 3);
    size_t count = 0;
    for (uint32_t p = 0; !scratch.failed && p < mesh->primitive_count; p++) {
        if (kiln_is_workable(document, mesh, &mesh->primitives[p])) {
            append_used(document, &mesh->primitives[p], used, &count, &scratch);
        }
    }
    const bool may = !scratch.failed && kiln_may_have_tile_sides(used, (uint32_t)count);
    arena->failed |= !kiln_arena_finish(&scratch);
    return may;
}

// Any blended material counts, as no image is decoded here.
static bool is_leaf_patch(const LodPlan *plan, const Primitive *primitive) {
    const RenderMaterial look = {.alpha_mode = kiln_alpha_mode(plan->document, primitive->material),
                                 .color_map.has_alpha = true};
    return kiln_is_leaf(plan->document, plan->settings, primitive->material, &look);
}

// Every leaf card is all border, and is thinned as a whole.
static Triangles without_leaves(const LodPlan *plan, const Soup *soup) {
    Triangles kept = {soup->triangles.indices, 0};
    for (uint32_t p = 0; p < soup->mesh->primitive_count; p++) {
        const SoupPatch *patch = &soup->patches[p];
        if (!is_leaf_patch(plan, &soup->mesh->primitives[p])) {
            memmove(kept.indices + (size_t)kept.count * 3, kept.indices + (size_t)patch->first_triangle * 3,
                    (size_t)patch->triangle_count * 3 * sizeof *kept.indices);
            kept.count += patch->triangle_count;
        }
    }
    return kept;
}

static void skin_at_rest(const Soup *soup, const Matrix *joints, uint32_t joint_count, float *positions,
                         Arena *scratch) {
    for (uint32_t p = 0; p < soup->mesh->primitive_count; p++) {
        const SoupPatch *patch = &soup->patches[p];
        const Influences influences =
            kiln_influences_read(soup->document, &soup->mesh->primitives[p], patch->sources, joint_count, scratch);
        for (size_t i = 0; !scratch->failed && i < patch->sources.count; i++) {
            float *position = positions + (patch->first_vertex + i) * 3;
            Vec3 sum = {0};
            double total = 0;
            for (size_t s = 0; s < influences.width; s++) {
                const Influence slot = influences.items[i * influences.width + s];
                if (slot.weight > 0) {
                    const Vec3 moved = kiln_transform_point(&joints[slot.joint], kiln_vec3_load(position));
                    sum = kiln_add(sum, kiln_scale(moved, slot.weight));
                    total += slot.weight;
                }
            }
            kiln_vec3_store(position, total > 0 ? kiln_scale(sum, 1 / total)
                                                : kiln_transform_point(joints, kiln_vec3_load(position)));
        }
    }
}

static void describe_border(const float *positions, const MeshBorders *own, Border *border, Arena *results) {
    Vec3 *ends = KILN_ALLOC(results, Vec3, (size_t)own->edges.count * 2);
    for (size_t i = 0; ends && i < (size_t)own->edges.count * 2; i++) {
        ends[i] = kiln_vec3_load(positions + (size_t)own->edges.items[i / 2].ends[i % 2] * 3);
    }
    Box bounds = KILN_EMPTY_BOX;
    for (size_t v = 0; v < own->vertex_count; v++) {
        kiln_box_include(&bounds, kiln_vec3_load(positions + v * 3));
    }
    border->ends = ends;
    border->count = own->edges.count;
    border->size = kiln_box_longest_side(&bounds);
}

// Starts the flags of the edges off with those that stay whatever the mesh meets.
static atomic_bool *lock_own_edges(const LodPlan *plan, const float *positions, const MeshBorders *own, Arena *scratch,
                                   Arena *results) {
    bool *is_side = KILN_ALLOC(scratch, bool, own->edges.count);
    atomic_bool *flags = KILN_ALLOC(results, atomic_bool, own->edges.count);
    if (is_side && flags) {
        kiln_mark_tile_sides(positions, own->vertex_count, own->edges, is_side);
        for (uint32_t i = 0; i < own->edges.count; i++) {
            atomic_init(&flags[i], is_side[i] || plan->settings->lod_lock_borders);
        }
    }
    return flags;
}

static bool find_borders(void *context, size_t index, Arena *results) {
    const Locking *locking = context;
    const LodPlan *plan = locking->plan;
    const Mesh *mesh = &plan->document->meshes.items[index];
    MeshBorders *own = &locking->meshes[index];
    const bool locks_all = plan->settings->lod_lock_borders;
    if (!(locking->may_meet ? own->is_drawn : own->job && (locks_all || may_be_tile(plan->document, mesh, results)))) {
        return true;
    }
    Arena scratch = {0};
    const Soup soup = kiln_soup_build(plan->document, mesh, &scratch);
    float *positions = kiln_soup_gather(&soup, "POSITION", 3, &scratch);
    if (!scratch.failed) {
        const Triangles triangles =
            plan->settings->foliage && !locks_all ? without_leaves(plan, &soup) : soup.triangles;
        own->vertex_count = soup.vertex_count;
        own->edges = kiln_open_edges_find(positions, soup.vertex_count, triangles.indices, triangles.count, results);
    }
    if (own->edges.count && own->job) {
        locking->borders[index].meets = lock_own_edges(plan, positions, own, &scratch, results);
    }
    if (own->edges.count && locking->may_meet) {
        if (own->skin != KILN_NONE) {
            skin_at_rest(&soup, locking->rest_poses[own->skin], plan->document->skins.items[own->skin].joints.count,
                         positions, &scratch);
        }
        describe_border(positions, own, &locking->borders[index], results);
    }
    return kiln_arena_finish(&scratch);
}

static size_t weigh(const void *context, size_t index) {
    const Document *document = ((const Locking *)context)->plan->document;
    return kiln_mesh_triangle_count(document, &document->meshes.items[index]);
}

static const bool *lock_vertices(const MeshBorders *own, const atomic_bool *flags, Arena *arena) {
    bool *is_locked = NULL;
    for (uint32_t i = 0; !arena->failed && i < own->edges.count; i++) {
        if (flags[i] && (is_locked || (is_locked = KILN_ZEROED(arena, bool, own->vertex_count)))) {
            is_locked[own->edges.items[i].ends[0]] = is_locked[own->edges.items[i].ends[1]] = true;
        }
    }
    for (uint32_t v = 0; is_locked && v < own->vertex_count; v++) {
        is_locked[v] = is_locked[own->edges.end_of[v]];
    }
    return is_locked;
}

// ---- Where the meshes are drawn ----

static uint32_t skin_of(const Document *document, const Node *node) {
    return node->skin != KILN_NONE && document->skins.items[node->skin].joints.count ? node->skin : KILN_NONE;
}

static const Matrix *rest_pose_of(const LodPlan *plan, const Skin *skin, Arena *arena) {
    const Matrix *binds = kiln_inverse_binds(plan->document, skin, arena);
    Matrix *joints = KILN_ALLOC(arena, Matrix, skin->joints.count);
    for (uint32_t j = 0; !arena->failed && j < skin->joints.count; j++) {
        joints[j] = kiln_matrix_multiply(&plan->scales.shown_world[skin->joints.items[j]], &binds[j]);
    }
    return joints;
}

// Returns the number of instances that are drawn.
static size_t survey_nodes(const Locking *locking, Arena *scratch) {
    const LodPlan *plan = locking->plan;
    const Document *document = plan->document;
    size_t count = 0;
    for (uint32_t i = 0; i < plan->scene.hierarchy.count; i++) {
        const Node *node = &document->nodes.items[i];
        if (kiln_lod_is_drawn(plan, i) && !kiln_is_impostor(document, node->mesh)) {
            const uint32_t skin = skin_of(document, node);
            MeshBorders *own = &locking->meshes[node->mesh];
            own->skin = own->is_drawn ? own->skin : skin;
            own->is_drawn = true;
            count += kiln_instance_count(document, node);
            if (skin != KILN_NONE && !locking->rest_poses[skin]) {
                locking->rest_poses[skin] = rest_pose_of(plan, &document->skins.items[skin], scratch);
            }
        }
    }
    for (MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        locking->meshes[job->levels.mesh].job = job;
    }
    return count;
}

// From the space of its mesh's Border to the world. A mesh on several skins follows the first joint of each.
static Matrix placement_of(const Locking *locking, uint32_t index) {
    const Node *node = &locking->plan->document->nodes.items[index];
    const uint32_t skin = skin_of(locking->plan->document, node);
    const uint32_t posed_by = locking->meshes[node->mesh].skin;
    if (skin != KILN_NONE && skin == posed_by) {
        return KILN_IDENTITY;
    }
    const Matrix *world = skin == KILN_NONE ? &locking->plan->scales.shown_world[index] : locking->rest_poses[skin];
    const Matrix unposed = posed_by == KILN_NONE ? KILN_IDENTITY : kiln_matrix_invert(locking->rest_poses[posed_by]);
    return kiln_matrix_multiply(world, &unposed);
}

static bool mark_meetings(const Locking *locking, size_t max_instances, Arena *scratch) {
    const LodPlan *plan = locking->plan;
    const Document *document = plan->document;
    scratch->failed |= max_instances >= KILN_NONE;
    BorderInstance *instances = KILN_ALLOC(scratch, BorderInstance, max_instances);
    uint32_t count = 0;
    for (uint32_t i = 0; !scratch->failed && i < plan->scene.hierarchy.count; i++) {
        const Node *node = &document->nodes.items[i];
        if (kiln_lod_is_drawn(plan, i) && locking->borders[node->mesh].count) {
            const Matrix world = placement_of(locking, i);
            const Instances own = kiln_node_instances(document, node, scratch);
            for (uint32_t k = 0; !scratch->failed && k < own.count && count < max_instances; k++) {
                instances[count++] = (BorderInstance){kiln_matrix_multiply(&world, &own.matrices[k]), node->mesh, 0};
            }
        }
    }
    return !scratch->failed &&
           kiln_mark_meeting_edges(plan->work->pool, locking->borders, document->meshes.count, instances, count);
}

bool kiln_lod_lock_borders(LodPlan *plan) {
    const Document *document = plan->document;
    Arena scratch = {0};
    Locking locking = {plan, KILN_ZEROED(&scratch, MeshBorders, document->meshes.count),
                       KILN_ZEROED(&scratch, Border, document->meshes.count),
                       .rest_poses = KILN_ZEROED(&scratch, const Matrix *, document->skins.count)};
    const size_t instance_count = scratch.failed ? 0 : survey_nodes(&locking, &scratch);
    locking.may_meet = instance_count > 1 && !plan->settings->lod_lock_borders;
    const bool ok =
        !scratch.failed &&
        kiln_work_run(plan->work,
                      &(Jobs){document->meshes.count, find_borders, &locking, .weight = weigh, .stage = "borders"},
                      &scratch) &&
        (!locking.may_meet || mark_meetings(&locking, instance_count, &scratch));
    for (MeshJob *job = plan->jobs; ok && job < plan->jobs + plan->job_count; job++) {
        job->levels.context.is_locked =
            lock_vertices(&locking.meshes[job->levels.mesh], locking.borders[job->levels.mesh].meets, &plan->scratch);
    }
    return kiln_arena_finish(&scratch) && ok && !plan->scratch.failed;
}
