// Tells each mesh's job what it needs to know of the asset around it: its poses, its size, its limit, and what is seen.
#include "bake/lod/borders.h"
#include "bake/lod/plan.h"
#include "gltf/primitive.h"
#include "query/streams.h"

// A primitive that draws a few vertices of a large buffer is only as large as those.
static Box bounds_of_primitive(const Document *document, const Primitive *primitive, Arena *scratch) {
    const uint32_t positions = kiln_attribute(primitive->attributes, "POSITION");
    if (positions == KILN_NONE || kiln_element_count(document, primitive) >= kiln_vertex_count(document, primitive) ||
        document->accessors.items[positions].format.shape != SHAPE_VEC3) {
        return kiln_position_bounds(document, primitive->attributes, scratch);
    }
    const Indices used = kiln_primitive_indices(document, primitive, scratch);
    const float *points =
        scratch->failed ? NULL : kiln_accessor_pick(&document->accessors.items[positions], used, scratch);
    Box bounds = KILN_EMPTY_BOX;
    for (size_t i = 0; points && i < used.count; i++) {
        kiln_box_include(&bounds, kiln_vec3_load(points + i * 3));
    }
    return bounds;
}

static Box bounds_of_mesh(LodPlan *plan, uint32_t index) {
    if (!plan->mesh_bounds[index]) {
        const Mesh *mesh = &plan->document->meshes.items[index];
        Box bounds = KILN_EMPTY_BOX;
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            Arena scratch = {0};
            const Box own = bounds_of_primitive(plan->document, &mesh->primitives[p], &scratch);
            kiln_box_join(&bounds, &own);
            plan->scratch.failed |= !kiln_arena_finish(&scratch);
        }
        plan->mesh_bounds[index] = KILN_COPY(&plan->scratch, Box, &bounds, 1);
    }
    return plan->mesh_bounds[index] ? *plan->mesh_bounds[index] : KILN_EMPTY_BOX;
}

void kiln_lod_include_node(LodPlan *plan, uint32_t index, Box *bounds) {
    Arena scratch = {0};
    const Node *node = &plan->document->nodes.items[index];
    const MeshJob *job = plan->job_of_node[index];
    const Box own = job && job->levels.level_count ? job->levels.bounds : bounds_of_mesh(plan, node->mesh);
    const Instances instances = kiln_node_instances(plan->document, node, &scratch);
    const bool is_posed = node->skin != KILN_NONE && plan->skins[node->skin].is_needed;
    for (uint32_t i = 0; own.low.x <= own.high.x && i < instances.count; i++) {
        const Matrix placed = kiln_matrix_multiply(
            is_posed ? &plan->skins[node->skin].largest : &plan->scales.largest_world[index], &instances.matrices[i]);
        for (uint32_t corner = 0; corner < 8; corner++) {
            kiln_box_include(bounds, kiln_transform_point(&placed, kiln_box_corner(&own, corner)));
        }
    }
    plan->scratch.failed |= !kiln_arena_finish(&scratch);
}

static Indices meshes_of_skin(const LodPlan *plan, uint32_t skin, Arena *arena) {
    const uint32_t *nodes = kiln_bucket(&plan->rig.nodes_of_skin, skin);
    Indices meshes = {.items = KILN_ALLOC(arena, uint32_t, kiln_bucket_size(&plan->rig.nodes_of_skin, skin))};
    for (uint32_t i = 0; meshes.items && i < kiln_bucket_size(&plan->rig.nodes_of_skin, skin); i++) {
        meshes.items[meshes.count++] = plan->document->nodes.items[nodes[i]].mesh;
    }
    return meshes;
}

static bool pose_skin(void *context, size_t index, Arena *results) {
    const LodPlan *plan = context;
    SkinPlan *skin = &plan->skins[index];
    skin->folded_skin = KILN_NONE;
    if (skin->is_needed) {
        skin->poses = kiln_poses_sample(&plan->rig, (uint32_t)index, results);
        skin->poses.scale = skin->poses.scale > 0 && isfinite(skin->poses.scale) ? skin->poses.scale : 1;
    }
    if (skin->is_needed && plan->settings->lod_bones && !plan->reduces && !results->failed) {
        skin->folding =
            kiln_folding_plan(plan->document, (uint32_t)index, &skin->poses,
                              meshes_of_skin(plan, (uint32_t)index, results), plan->settings->lod_bones_keep, results);
    }
    return true;
}

static bool pose_skins(LodPlan *plan) {
    const Document *document = plan->document;
    if (document->skins.count == 0) {
        return true;
    }
    return !plan->scratch.failed &&
           kiln_work_run(plan->work, &(Jobs){document->skins.count, pose_skin, .context = plan}, &plan->scratch);
}

// In metres. 0 if one node draws it all, as the box round a mesh that is turned would only overstate that mesh.
static double asset_size(LodPlan *plan) {
    uint32_t drawn = 0;
    for (uint32_t node = 0; node < plan->scene.hierarchy.count; node++) {
        drawn += kiln_lod_is_drawn(plan, node);
    }
    Box bounds = KILN_EMPTY_BOX;
    for (uint32_t node = 0; drawn > 1 && node < plan->scene.hierarchy.count; node++) {
        if (kiln_lod_is_drawn(plan, node)) {
            kiln_lod_include_node(plan, node, &bounds);
        }
    }
    return kiln_box_longest_side(&bounds);
}

static void place_jobs(LodPlan *plan) {
    for (uint32_t node = 0; node < plan->scene.hierarchy.count; node++) {
        MeshJob *job = plan->job_of_node[node];
        if (job) {
            const double scale = kiln_lod_scale(plan, node);
            job->scale = KILN_MAX(job->scale, scale);
        }
    }
    const double size = asset_size(plan);
    for (MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        MeshContext *context = &job->levels.context;
        context->asset_size = size / job->scale;
        context->deformation.poses =
            job->skin == KILN_NONE || !plan->settings->lod_poses ? NULL : &plan->skins[job->skin].poses;
    }
}

bool kiln_lod_prepare_jobs(LodPlan *plan) {
    if (!pose_skins(plan)) {
        return false;
    }
    place_jobs(plan);
    return !plan->scratch.failed && kiln_lod_lock_borders(plan) && kiln_lod_importance_prepare(plan) &&
           kiln_lod_texture_detail_prepare(plan);
}

static size_t weigh(const void *context, size_t index) {
    const MeshJob *job = &((const LodPlan *)context)->jobs[index];
    return job->is_done ? 0 : job->levels.triangles * 4;
}

bool kiln_lod_run_jobs(LodPlan *plan, WorkJob *job, Arena *results) {
    return kiln_work_run(plan->work, &(Jobs){plan->job_count, job, plan, .weight = weigh}, results);
}
