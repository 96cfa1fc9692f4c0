// Draws each plant at each level, bark and leaves together, to measure the error that can be seen. A twig that moves
// far among the leaves then counts for nothing, and a gap in the crown for much.
#include "bake/lod/plants.h"
#include "query/model.h"
#include "raster/visible_error.h"

#include <string.h>

// A plant reaches this fraction of its crown's size beyond the crown, and down to its foot.
static const double PLANT_MARGIN = 0.25;
// With less of the picture in leaves, it is no plant, and its silhouette tells too little.
static const double MIN_LEAF_FRACTION = 0.25;

typedef struct Subject {
    uint32_t leader;
    Box region;        // in the world; what lies outside is not drawn
    Indices instances; // those that reach into it
    double size;
    double visible_errors[KILN_MAX_LEVELS]; // 0 when it is no plant
} Subject;

typedef struct Measuring {
    const LodPlan *plan;
    Box *bounds; // for each instance, in the world
    Subject *subjects;
    uint32_t subject_count;
} Measuring;

static Box placed_box(const Box *box, const Matrix *world) {
    Box placed = KILN_EMPTY_BOX;
    for (uint32_t corner = 0; box->low.x <= box->high.x && corner < 8; corner++) {
        kiln_box_include(&placed, kiln_transform_point(world, kiln_box_corner(box, corner)));
    }
    return placed;
}

static bool contains(const Box *box, Vec3 point) {
    return kiln_boxes_meet(box, &(Box){point, point});
}

// Of the mesh's first instance. Where its instances are stacked, they are boughs, and those around it count too.
static Box crown_of_mesh(const Measuring *measuring, uint32_t job) {
    const PlantPlan *plants = measuring->plan->plants;
    const uint32_t *instances = kiln_bucket(&plants->instances_of_job, job);
    const uint32_t count = kiln_bucket_size(&plants->instances_of_job, job);
    Box crown = placed_box(&plants->jobs[job].crown, &plants->instances[instances[0]].world);
    const Box first = measuring->bounds[instances[0]];
    const double reach = 3 * kiln_box_longest_side(&first);
    const Box around = kiln_box_widened(first, (Vec3){reach, reach, reach});
    Box all = KILN_EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        if (kiln_boxes_meet(&around, &measuring->bounds[instances[i]])) {
            kiln_box_join(&all, &measuring->bounds[instances[i]]);
        }
    }
    return kiln_box_size(&all).y > 2 * kiln_box_size(&first).y ? all : crown;
}

static void find_instances(const Measuring *measuring, Subject *subject, Arena *arena) {
    const PlantPlan *plants = measuring->plan->plants;
    const PlantJob *leader = &plants->jobs[subject->leader];
    const Box crown = leader->is_shared ? leader->crown : crown_of_mesh(measuring, subject->leader);
    const double margin = PLANT_MARGIN * kiln_box_longest_side(&crown);
    const uint32_t scene =
        plants->scene_of_node[plants->instances[*kiln_bucket(&plants->instances_of_job, subject->leader)].node];
    subject->region = kiln_box_widened(crown, (Vec3){margin, margin, margin});
    KILN_ARRAY(uint32_t) found = {0};
    for (uint32_t i = 0; i < plants->instance_count; i++) {
        if (kiln_boxes_meet(&crown, &measuring->bounds[i]) &&
            plants->scene_of_node[plants->instances[i].node] == scene) {
            arena->failed |= !KILN_PUSH(found, i);
            subject->region.low.y = KILN_MIN(subject->region.low.y, measuring->bounds[i].low.y);
        }
    }
    subject->instances = (Indices){KILN_COPY(arena, uint32_t, found.items, found.count), found.count};
    kiln_heap_free(found.items);
}

// The values of the first `shared` vertices, and then those of the part's own.
static float *pick(const float *values, size_t width, size_t shared, Indices own, Arena *arena) {
    float *picked = values ? KILN_ALLOC(arena, float, (shared + own.count) * width) : NULL;
    for (size_t v = 0; picked && v < shared + own.count; v++) {
        memcpy(picked + v * width, values + (v < shared ? v : own.items[v - shared]) * width, width * sizeof(float));
    }
    return picked;
}

// With only what coverage needs. `primitives` are all those of level 0.
static Geometry geometry_of_part(const Geometry *primitives, uint32_t index, const LevelPart *part, Arena *arena) {
    const Geometry *full = &primitives[index];
    Geometry geometry = {full->material,  full->vertex_count,     part->indices.count / 3,     part->indices.items,
                         full->positions, .colors = full->colors, .color_uvs = full->color_uvs};
    if (part->vertices.count) {
        const uint32_t shared = part->extends_level_0 ? full->vertex_count : 0;
        float *positions = pick(full->positions, 3, shared, part->vertices, arena);
        for (size_t v = 0; positions && (part->positions || part->anchors) && v < part->vertices.count; v++) {
            const float *place = part->positions ? part->positions + v * 3
                                                 : primitives[part->anchors[v].primitive].positions +
                                                       (size_t)part->anchors[v].vertex * 3;
            memcpy(positions + (shared + v) * 3, place, 3 * sizeof(float));
        }
        if (positions && part->card_of) {
            kiln_part_grow_positions(part, positions);
        }
        geometry.vertex_count = shared + part->vertices.count;
        geometry.positions = positions;
        geometry.colors = pick(full->colors, 4, shared, part->vertices, arena);
        geometry.color_uvs = pick(full->color_uvs, 2, shared, part->vertices, arena);
    }
    return geometry;
}

// Keeps the triangles whose boxes reach into the region.
static Geometry clipped(Geometry geometry, const Matrix *world, const Box *region, Arena *arena) {
    uint32_t *indices = KILN_ALLOC(arena, uint32_t, (size_t)geometry.triangle_count * 3);
    size_t kept = 0;
    for (size_t t = 0; !arena->failed && t < geometry.triangle_count; t++) {
        Box bounds = KILN_EMPTY_BOX;
        for (size_t c = 0; c < 3; c++) {
            indices[kept * 3 + c] = geometry.indices[t * 3 + c];
            kiln_box_include(&bounds, kiln_transform_point(world, kiln_vec3_load(geometry.positions +
                                                                                 (size_t)indices[kept * 3 + c] * 3)));
        }
        kept += kiln_boxes_meet(&bounds, region);
    }
    geometry.indices = indices;
    geometry.triangle_count = (uint32_t)kept;
    return geometry;
}

// Ground, or a wall, is not part of the plant that stands by it.
static bool belongs(const Measuring *measuring, const Subject *subject, uint32_t instance) {
    const PlantPlan *plants = measuring->plan->plants;
    const Box *bounds = &measuring->bounds[instance];
    const Box roomy = kiln_box_widened(subject->region, kiln_scale(kiln_box_size(&subject->region), 0.5));
    return plants->jobs[plants->instances[instance].job].leader == subject->leader ||
           (contains(&roomy, bounds->low) && contains(&roomy, bounds->high));
}

// A job's primitives at one level.
static const Geometry *read_level(const LodPlan *plan, const MeshJob *job, uint32_t asked, Arena *arena) {
    const Mesh *mesh = &plan->document->meshes.items[job->levels.mesh];
    const MeshLevel *level = kiln_deepest_level(job, asked);
    Geometry *full = KILN_ALLOC(arena, Geometry, mesh->primitive_count);
    Geometry *geometries = KILN_ALLOC(arena, Geometry, mesh->primitive_count);
    for (uint32_t p = 0; !arena->failed && p < mesh->primitive_count; p++) {
        full[p] = kiln_geometry_read(plan->document, &mesh->primitives[p], plan->plants->materials, arena);
    }
    for (uint32_t p = 0; !arena->failed && p < mesh->primitive_count; p++) {
        const bool is_changed = level && kiln_is_workable(plan->document, mesh, &mesh->primitives[p]);
        geometries[p] = is_changed ? geometry_of_part(full, p, &level->parts[p], arena) : full[p];
    }
    return geometries;
}

static Model model_of(const Measuring *measuring, const Subject *subject, uint32_t asked, Arena *arena) {
    const LodPlan *plan = measuring->plan;
    KILN_ARRAY(Instance) drawn = {0};
    const MeshJob *read_job = NULL;
    const Geometry *geometries = NULL;
    for (const uint32_t *i = subject->instances.items;
         !arena->failed && i < subject->instances.items + subject->instances.count; i++) {
        const MeshInstance *instance = &plan->plants->instances[*i];
        const MeshJob *job = &plan->jobs[instance->job];
        if (!belongs(measuring, subject, *i) || !kiln_instance_is_kept(plan, *i, kiln_deepest_level(job, asked))) {
            continue;
        }
        geometries = geometries && job == read_job ? geometries : read_level(plan, job, asked, arena);
        read_job = job;
        const Box *bounds = &measuring->bounds[*i];
        const bool is_inside = contains(&subject->region, bounds->low) && contains(&subject->region, bounds->high);
        for (uint32_t p = 0;
             geometries && !arena->failed && p < plan->document->meshes.items[job->levels.mesh].primitive_count; p++) {
            const Geometry *geometry = &geometries[p];
            if (!is_inside) {
                const Geometry part = clipped(*geometry, &instance->world, &subject->region, arena);
                geometry = KILN_COPY(arena, Geometry, &part, 1);
            }
            arena->failed |= !KILN_PUSH(drawn, ((Instance){geometry, instance->world}));
        }
    }
    const Model model = {KILN_COPY(arena, Instance, drawn.items, drawn.count), drawn.count};
    kiln_heap_free(drawn.items);
    return arena->failed ? (Model){0} : model;
}

static bool is_leafy(const LodPlan *plan, Model model, const Outlines *outlines, Arena *arena) {
    const RenderMaterials *materials = plan->plants->materials;
    bool *is_leaf = KILN_ALLOC(arena, bool, model.count);
    for (uint32_t i = 0; is_leaf && i < model.count; i++) {
        const RenderMaterial *look = model.instances[i].geometry->material;
        const uint32_t material = (uint32_t)(look - materials->items);
        is_leaf[i] =
            material < materials->material_count && kiln_is_leaf(plan->document, plan->settings, material, look);
    }
    double covered = 0;
    double leaves = 0;
    for (const Silhouette *view = outlines->views; is_leaf && view < outlines->views + KILN_FEW_OUTLINE_VIEWS; view++) {
        for (size_t i = 0; i < (size_t)view->shot.width * view->shot.height; i++) {
            covered += view->samples[i].instance != KILN_NONE;
            leaves += view->samples[i].instance != KILN_NONE && is_leaf[view->samples[i].instance];
        }
    }
    return leaves > MIN_LEAF_FRACTION * covered;
}

static bool measure_subject(void *context, size_t index, Arena *results) {
    const Measuring *measuring = context;
    const LodPlan *plan = measuring->plan;
    Subject *subject = &measuring->subjects[index];
    find_instances(measuring, subject, results);
    Arena scratch = {.failed = results->failed};
    const Model full = model_of(measuring, subject, 0, &scratch);
    const Box bounds = kiln_model_bounds(full);
    subject->size = kiln_box_longest_side(&bounds);
    const Outlines reference = kiln_visible_error_reference(plan->work->pool, full, &scratch, &scratch);
    if (!scratch.failed && is_leafy(plan, full, &reference, &scratch)) {
        uint32_t level_count = 0;
        for (uint32_t i = 0; i < subject->instances.count; i++) {
            level_count = KILN_MAX(
                level_count, plan->jobs[plan->plants->instances[subject->instances.items[i]].job].levels.level_count);
        }
        double error = 0;
        for (uint32_t level = 0; level < KILN_MAX_LEVELS; level++) {
            Arena own = {0};
            const Model model = level < level_count ? model_of(measuring, subject, level + 1, &own) : (Model){0};
            const double measured =
                level < level_count ? kiln_visible_error_measure(plan->work->pool, &reference, model, &own) : 0;
            subject->visible_errors[level] = error = KILN_MAX(error, measured);
            scratch.failed |= !kiln_arena_finish(&own);
        }
    }
    return kiln_arena_finish(&scratch);
}

static void give_errors(const PlantPlan *plants, const MeshInstance *instance, const Subject *subject) {
    PlantJob *job = &plants->jobs[instance->job];
    const double scale = kiln_matrix_largest_scale(&instance->world);
    if (scale > 0) {
        job->scale = job->scale > 0 ? job->scale : scale;
        job->plant_size = KILN_MAX(job->plant_size, subject->size * job->scale / scale);
        for (uint32_t level = 0; level < KILN_MAX_LEVELS; level++) {
            job->visible_errors[level] =
                KILN_MAX(job->visible_errors[level], subject->visible_errors[level] * job->scale / scale);
        }
    }
}

// A mesh with leaves takes the errors of its own plant, and a mesh of bark the largest of the plants that it is in.
static void hand_out(const Measuring *measuring) {
    const PlantPlan *plants = measuring->plan->plants;
    for (const Subject *subject = measuring->subjects; subject < measuring->subjects + measuring->subject_count;
         subject++) {
        if (!(subject->visible_errors[0] > 0)) {
            continue;
        }
        give_errors(plants, &plants->instances[*kiln_bucket(&plants->instances_of_job, subject->leader)], subject);
        for (const uint32_t *i = subject->instances.items; i < subject->instances.items + subject->instances.count;
             i++) {
            const PlantJob *job = &plants->jobs[plants->instances[*i].job];
            if (!job->is_shared && !kiln_has_crown(job) && belongs(measuring, subject, *i)) {
                give_errors(plants, &plants->instances[*i], subject);
            }
        }
    }
}

bool kiln_plants_measure(LodPlan *plan) {
    const PlantPlan *plants = plan->plants;
    if (!plants) {
        return true;
    }
    Arena scratch = {0};
    Measuring measuring = {plan, KILN_ALLOC(&scratch, Box, plants->instance_count),
                           .subjects = KILN_ALLOC(&scratch, Subject, plan->job_count)};
    for (uint32_t i = 0; !scratch.failed && i < plants->instance_count; i++) {
        measuring.bounds[i] =
            placed_box(&plan->jobs[plants->instances[i].job].levels.bounds, &plants->instances[i].world);
    }
    for (uint32_t job = 0; !scratch.failed && job < plan->job_count; job++) {
        if (kiln_has_crown(&plants->jobs[job])) {
            measuring.subjects[measuring.subject_count++] = (Subject){.leader = job};
        }
    }
    const bool ok =
        !scratch.failed &&
        kiln_work_run(plan->work, &(Jobs){measuring.subject_count, measure_subject, .context = &measuring}, &scratch);
    if (ok) {
        hand_out(&measuring);
    }
    kiln_arena_free(&scratch);
    return ok;
}
