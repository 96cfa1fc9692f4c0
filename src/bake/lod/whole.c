// The levels of many nodes together, and their layout as a file for each level.
#include "bake/lod/plan.h"
#include "gltf/json.h"
#include "gltf/primitive.h"

static Box bounds_of_mesh(const Document *document, const Mesh *mesh, Arena *scratch) {
    Box bounds = KILN_EMPTY_BOX;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const uint32_t index = kiln_attribute(mesh->primitives[p].attributes, "POSITION");
        const float *positions =
            index == KILN_NONE ? NULL : kiln_accessor_floats(&document->accessors.items[index], scratch);
        for (size_t v = 0; positions && v < document->accessors.items[index].count; v++) {
            kiln_box_include(&bounds, kiln_vec3_load(positions + v * 3));
        }
    }
    return bounds;
}

static void include_node(LodPlan *plan, uint32_t index, Box *whole) {
    Arena scratch = {0};
    const Node *node = &plan->document->nodes.items[index];
    const MeshJob *job = plan->job_of_node[index];
    const Box own =
        job ? job->levels.bounds : bounds_of_mesh(plan->document, &plan->document->meshes.items[node->mesh], &scratch);
    const Instances instances = kiln_node_instances(plan->document, node, &scratch);
    const bool is_posed = node->skin != KILN_NONE && plan->skins[node->skin].is_needed;
    for (uint32_t i = 0; own.low.x <= own.high.x && i < instances.count; i++) {
        const Matrix placed = kiln_matrix_multiply(
            is_posed ? plan->skins[node->skin].poses.matrices : &plan->world[index], &instances.matrices[i]);
        for (int corner = 0; corner < 8; corner++) {
            const Vec3 point = {corner & 1 ? own.high.x : own.low.x, corner & 2 ? own.high.y : own.low.y,
                                corner & 4 ? own.high.z : own.low.z};
            kiln_box_include(whole, kiln_transform_point(&placed, point));
        }
    }
    plan->scratch.failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

// Sums the nodes for each ratio that was tried, and returns how many were.
static uint32_t sum_lod_levels(LodPlan *plan, Indices nodes, LodLevel *lod_levels, Box *bounds) {
    uint32_t tried = 0;
    for (uint32_t i = 0; i < nodes.count; i++) {
        const uint32_t mesh = plan->document->nodes.items[nodes.items[i]].mesh;
        if (mesh == KILN_NONE || !kiln_is_drawn(plan->roles[nodes.items[i]])) {
            continue;
        }
        const MeshJob *job = plan->job_of_node[nodes.items[i]];
        const size_t all = kiln_mesh_triangle_count(plan->document, &plan->document->meshes.items[mesh]);
        const double scale = job ? kiln_lod_scale(plan, nodes.items[i]) : 0;
        tried = job ? KILN_MAX(tried, job->levels.level_count) : tried;
        include_node(plan, nodes.items[i], bounds);
        for (uint32_t asked = 0; asked <= KILN_MAX_LEVELS; asked++) {
            const MeshLevel *level = kiln_deepest_level(job, asked);
            lod_levels[asked].asked = asked;
            lod_levels[asked].triangles += job && level ? all - job->levels.triangles + level->triangles : all;
            lod_levels[asked].error =
                level ? KILN_MAX(lod_levels[asked].error, level->error * scale) : lod_levels[asked].error;
        }
    }
    return tried;
}

LodChain kiln_joint_lod_chain(LodPlan *plan, Indices nodes) {
    LodLevel lod_levels[KILN_MAX_LEVELS + 1] = {0};
    Box bounds = KILN_EMPTY_BOX;
    const uint32_t tried = sum_lod_levels(plan, nodes, lod_levels, &bounds);
    LodChain chain = {{lod_levels[0]}, 1, kiln_box_longest_side(&bounds)};
    for (uint32_t asked = 1; asked <= tried; asked++) {
        const double kept = (double)lod_levels[asked].triangles / (double)chain.lod_levels[chain.count - 1].triangles;
        if (kept <= KILN_MAX_KEPT) {
            chain.lod_levels[chain.count++] = lod_levels[asked];
        } else if (!plan->settings->lod_auto) {
            kiln_diagnose(plan->work->report, CODE_LOD_STALLED, KILN_WHOLE_FILE,
                          "level %u of the whole asset is dropped: it keeps %d%% of the triangles of the one before, "
                          "counting meshes that stalled or get no levels",
                          asked, (int)(kept * 100));
        }
    }
    return chain;
}

bool kiln_lay_out_by_file(LodPlan *plan) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const LodChain chain =
        kiln_joint_lod_chain(plan, (Indices){(uint32_t *)plan->hierarchy.order, plan->hierarchy.count});
    json_t *notes = kiln_storage_keep(document->storage, json_array());
    LevelFiles files = {chain.count - 1, notes,
                        .swaps = KILN_ALLOC(arena, LevelSwap, (size_t)plan->hierarchy.count * (chain.count - 1))};
    for (uint32_t lod_level = 1; !arena->failed && lod_level < chain.count; lod_level++) {
        json_t *note = kiln_lod_chain_note(&chain, lod_level);
        arena->failed |= json_object_set_new(note, "coverage", kiln_lod_chain_coverage(&chain, plan->settings)) != 0;
        arena->failed |= json_array_append_new(notes, note) != 0;
        for (uint32_t node = 0; !arena->failed && node < plan->hierarchy.count; node++) {
            if (plan->job_of_node[node]) {
                const Drawn drawn = kiln_lod_drawn(plan, node, &chain, lod_level);
                files.swaps[files.swap_count++] = (LevelSwap){lod_level, node, drawn.mesh, drawn.skin};
            }
        }
    }
    document->level_files = files;
    return !arena->failed;
}
