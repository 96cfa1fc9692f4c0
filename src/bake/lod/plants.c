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

bool kiln_plants_prepare(LodPlan *plan, const BakeSettings *settings) {
    if (!settings->options.foliage) {
        return true;
    }
    RenderMaterials *materials = KILN_ALLOC(&plan->scratch, RenderMaterials, 1);
    // A mesh is looked at as its first node places it.
    for (uint32_t node = plan->scene.hierarchy.count; node-- > 0;) {
        MeshJob *job = plan->job_of_node[node];
        if (job) {
            const bool is_skinned = plan->document->nodes.items[node].skin != KILN_NONE;
            job->levels.plant =
                (PlantContext){&settings->options, materials,
                               is_skinned ? KILN_IDENTITY : upright_of(&plan->scales.shown_world[node])};
        }
    }
    // The mips of a KTX2 keep their coverage.
    return materials &&
           kiln_render_materials_load(plan->work, plan->document, MATERIAL_CUTOUTS, 0, &plan->scratch, materials) &&
           (settings->options.ktx2 || add_all_mips(plan, materials));
}
