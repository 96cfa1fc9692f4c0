#include "bake/lod/plants.h"

#include "base/hash.h"

// Crowns are drawn at a quarter of the size at which their levels are seen.
enum {
    MIP_BIAS = 2
};

// Without its place or size, so that distances stay in the mesh's units.
static Matrix upright_of(const Matrix *world) {
    const double scale = kiln_matrix_largest_scale(world);
    Matrix upright = KILN_IDENTITY;
    for (size_t i = 0; scale > 0 && isfinite(scale) && i < 12; i++) {
        upright.m[i] = world->m[i] / scale;
    }
    return upright;
}

// Plain mips thicken or thin a small card, and less so a grown one. Repeating the largest level biases the choice.
static bool add_mips(LodPlan *plan, SampledTexture *map) {
    const MipSettings settings = {map->levels->width, map->levels->height, TEXEL_DATA,
                                  map->edge_x,        map->edge_y,         .simd = plan->work->simd};
    MipChain chain;
    Bitmap *levels = KILN_ALLOC(&plan->scratch, Bitmap, KILN_MAX_MIP_LEVELS + MIP_BIAS);
    if (!levels || !kiln_mips_build(plan->work->pool, &plan->scratch, map->levels, &settings, &chain)) {
        return false;
    }
    map->level_count = chain.count + MIP_BIAS;
    for (uint32_t i = 0; i < map->level_count; i++) {
        levels[i] = chain.levels[KILN_MAX(i, MIP_BIAS) - MIP_BIAS];
    }
    map->levels = levels;
    return true;
}

static bool is_same_map(const void *context, uint32_t a, uint32_t b) {
    const SampledTexture *maps = context;
    return maps[a].levels->rgba == maps[b].levels->rgba && maps[a].edge_x == maps[b].edge_x &&
           maps[a].edge_y == maps[b].edge_y;
}

static bool add_all_mips(LodPlan *plan, const RenderMaterials *materials) {
    SampledTexture *plain = KILN_ALLOC(&plan->scratch, SampledTexture, materials->material_count);
    IndexSet seen = kiln_index_set_create(&plan->scratch, materials->material_count);
    bool ok = !plan->scratch.failed;
    for (uint32_t m = 0; ok && m < materials->material_count; m++) {
        SampledTexture *map = &materials->items[m].color_map;
        plain[m] = *map;
        if (map->level_count && map->has_alpha) {
            const uintptr_t address = (uintptr_t)map->levels->rgba;
            const uint32_t first =
                kiln_index_set_intern(&seen, m, kiln_hash(&address, sizeof address, 0), is_same_map, plain);
            ok = first != m || add_mips(plan, map);
            map->levels = materials->items[first].color_map.levels;
            map->level_count = materials->items[first].color_map.level_count;
        }
    }
    return ok;
}

static bool is_posed(const LodPlan *plan, uint32_t node) {
    const uint32_t skin = plan->document->nodes.items[node].skin;
    return skin != KILN_NONE && plan->skins[skin].is_needed;
}

static void list_instances(LodPlan *plan, PlantPlan *plants) {
    KILN_ARRAY(MeshInstance) list = {0};
    for (uint32_t index = 0; !plan->scratch.failed && index < plan->scene.hierarchy.count; index++) {
        Arena scratch = {0};
        const Node *node = &plan->document->nodes.items[index];
        const MeshJob *job = plan->job_of_node[index];
        const Instances own = job ? kiln_node_instances(plan->document, node, &scratch) : (Instances){0};
        plan->scratch.failed |= scratch.failed || (own.count && !KILN_RESERVE(list, own.count));
        for (uint32_t i = 0; !plan->scratch.failed && i < own.count; i++) {
            const Matrix world = kiln_matrix_multiply(is_posed(plan, index) ? &plan->skins[node->skin].largest
                                                                            : &plan->scales.shown_world[index],
                                                      &own.matrices[i]);
            KILN_APPEND(list, (MeshInstance){index, (uint32_t)(job - plan->jobs), world});
        }
        plants->first_of_node[index + 1] = list.count;
        kiln_arena_free(&scratch);
    }
    plants->instances = KILN_COPY(&plan->scratch, MeshInstance, list.items, list.count);
    plants->instance_count = list.count;
    plants->lifetimes = KILN_ALLOC(&plan->scratch, uint8_t, list.count);
    uint32_t *jobs = KILN_ALLOC(&plan->scratch, uint32_t, list.count);
    for (uint32_t i = 0; !plan->scratch.failed && i < list.count; i++) {
        jobs[i] = list.items[i].job;
        plants->lifetimes[i] = KILN_MAX_LEVELS;
    }
    plants->instances_of_job =
        kiln_buckets_create(&plan->scratch, jobs, plan->scratch.failed ? 0 : list.count, plan->job_count);
    kiln_heap_free(list.items);
}

// A node that several scenes have counts as the last one's.
static void find_scenes(const LodPlan *plan, uint32_t *scene_of_node) {
    const Hierarchy *hierarchy = &plan->scene.hierarchy;
    for (uint32_t scene = 0; scene < plan->document->scenes.count; scene++) {
        const Indices roots = plan->document->scenes.items[scene].nodes;
        for (uint32_t i = 0; i < roots.count; i++) {
            scene_of_node[roots.items[i]] = scene;
        }
    }
    for (const uint32_t *node = hierarchy->order; node < hierarchy->order + hierarchy->count; node++) {
        if (hierarchy->parents[*node] != KILN_NONE) {
            scene_of_node[*node] = scene_of_node[hierarchy->parents[*node]];
        }
    }
}

bool kiln_plants_prepare(LodPlan *plan, const BakeSettings *settings) {
    if (!settings->options.foliage) {
        return true;
    }
    Arena *scratch = &plan->scratch;
    RenderMaterials *materials = KILN_ALLOC(scratch, RenderMaterials, 1);
    PlantPlan plants = {materials, KILN_ALLOC(scratch, PlantJob, plan->job_count),
                        .first_of_node = KILN_ZEROED(scratch, uint32_t, plan->scene.hierarchy.count + 1),
                        .scene_of_node = kiln_unset_indices(scratch, plan->scene.hierarchy.count)};
    list_instances(plan, &plants);
    plan->plants = KILN_COPY(scratch, PlantPlan, &plants, 1);
    if (scratch->failed) {
        return false;
    }
    find_scenes(plan, plants.scene_of_node);
    for (uint32_t job = 0; job < plan->job_count; job++) {
        // A mesh is looked at as it is first placed.
        const MeshInstance *first = &plants.instances[*kiln_bucket(&plants.instances_of_job, job)];
        plants.jobs[job] = (PlantJob){job, .crown = KILN_EMPTY_BOX};
        plan->jobs[job].levels.plant =
            (PlantContext){&settings->options, materials, upright_of(&first->world), .crown = &plants.jobs[job].crown};
    }
    // The mips of a KTX2 keep their coverage.
    return kiln_render_materials_load(plan->work, plan->document, MATERIAL_CUTOUTS, 0, scratch, materials) &&
           (settings->options.ktx2 || add_all_mips(plan, materials)) && kiln_plants_thin_shared(plan);
}

static const PlantJob *leader_of(const LodPlan *plan, uint32_t node) {
    const PlantJob *jobs = plan->plants && plan->job_of_node[node] ? plan->plants->jobs : NULL;
    return jobs ? &jobs[jobs[plan->job_of_node[node] - plan->jobs].leader] : NULL;
}

bool kiln_instance_is_kept(const LodPlan *plan, uint32_t instance, const MeshLevel *level) {
    const MeshJob *job = &plan->jobs[plan->plants->instances[instance].job];
    return !level || level - job->levels.levels < plan->plants->lifetimes[instance];
}

uint32_t kiln_copies_drawn(const LodPlan *plan, uint32_t node, const MeshLevel *level) {
    const PlantJob *plant = leader_of(plan, node);
    if (!plant || !plant->is_shared) {
        return 1;
    }
    uint32_t count = 0;
    for (uint32_t i = plan->plants->first_of_node[node]; i < plan->plants->first_of_node[node + 1]; i++) {
        count += kiln_instance_is_kept(plan, i, level);
    }
    return count;
}

double kiln_fraction_kept(const LodPlan *plan, const MeshJob *job, const MeshLevel *level) {
    if (!plan->plants) {
        return 1;
    }
    const Buckets *instances = &plan->plants->instances_of_job;
    const uint32_t index = (uint32_t)(job - plan->jobs);
    double kept = 0;
    for (uint32_t i = 0; i < kiln_bucket_size(instances, index); i++) {
        kept += kiln_instance_is_kept(plan, kiln_bucket(instances, index)[i], level);
    }
    return kept / kiln_bucket_size(instances, index);
}

Indices kiln_instances_kept(const LodPlan *plan, uint32_t node, const MeshLevel *level) {
    const uint32_t count = kiln_copies_drawn(plan, node, level);
    if (count == 0 || count == kiln_copies_drawn(plan, node, NULL)) {
        return (Indices){0};
    }
    const uint32_t first = plan->plants->first_of_node[node];
    Indices kept = {.items = KILN_ALLOC(kiln_document_arena(plan->document), uint32_t, count)};
    for (uint32_t i = 0; kept.items && kept.count < count; i++) {
        if (kiln_instance_is_kept(plan, first + i, level)) {
            kept.items[kept.count++] = i;
        }
    }
    return kept;
}

// What is measured on one instance holds for the others in proportion. Those of one crown were all drawn, and differ
// from their picture only where a clip enlarges them.
static double relative_scale(const LodPlan *plan, uint32_t node, const PlantJob *plant, double scale) {
    if (!plant->is_shared) {
        return scale / plant->scale;
    }
    return is_posed(plan, node) ? 1
                                : kiln_matrix_largest_scale(&plan->scales.largest_world[node]) /
                                      kiln_matrix_largest_scale(&plan->scales.shown_world[node]);
}

double kiln_visible_error(const LodPlan *plan, uint32_t node, uint32_t asked, double scale) {
    const PlantJob *plant = leader_of(plan, node);
    return plant && plant->scale > 0 && asked
               ? plant->visible_errors[asked - 1] * relative_scale(plan, node, plant, scale)
               : 0;
}

double kiln_plant_size(const LodPlan *plan, uint32_t node, double scale) {
    const PlantJob *plant = leader_of(plan, node);
    return plant && plant->scale > 0 ? plant->plant_size * relative_scale(plan, node, plant, scale) : 0;
}
