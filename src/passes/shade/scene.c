// Gathers a scene's level 0, which casts the shade, and then its lower levels, which only receive it.
#include "passes/shade/measure.h"

// Rays are traced in floats, and a hit multiplies three lengths. So that those stay in range, the scene is scaled to
// about a unit's size, by a power of two, which rounds nothing.
static double units_in_metre(Model model) {
    const Box bounds = kiln_model_bounds(model);
    const double side = kiln_box_longest_side(&bounds);
    return side > 0 && isnormal(side) ? ldexp(1, -ilogb(side)) : 1;
}

static Model scaled(Model model, double factor, Arena *arena) {
    Placement *placements = KILN_COPY(arena, Placement, model.placements, model.count);
    for (size_t p = 0; placements && p < model.count; p++) {
        for (size_t e = 0; e < 16; e++) {
            placements[p].transform.m[e] *= e % 4 < 3 ? factor : 1;
        }
    }
    return (Model){placements, placements ? model.count : 0};
}

static Ambience ambience_of(const ShadePlan *plan, Model model, double metre, Arena *arena) {
    static const double BIAS = 0.02;
    static const double MOST_BIAS_SHARE = 0.002;
    const OcclusionSettings *settings = &plan->settings->occlusion;
    const Box bounds = kiln_model_bounds(model);
    const double size = kiln_length(kiln_box_size(&bounds));
    const bool is_plant = plan->settings->foliage.is_plant;
    return (Ambience){.bounds = bounds,
                      .turns = kiln_spiral_turns(KILN_MAX(settings->rays, settings->cavity_rays), arena),
                      .rays = settings->rays,
                      .cavity_rays = settings->cavity_rays,
                      .bias =
                          settings->bias > 0 ? settings->bias * metre : KILN_MIN(BIAS * metre, size * MOST_BIAS_SHARE),
                      .distance = settings->distance > 0 ? settings->distance * metre : size,
                      .cavity_reach = is_plant ? settings->cavity * metre : 0,
                      .from_sky = is_plant};
}

static bool measure_nodes(ShadePlan *plan, const Document *document, const bool *nodes, bool is_level_0,
                          Surroundings *surroundings) {
    Arena scratch = {0};
    Gathered gathered = kiln_model_gather(&(Gathering){document, &plan->paints, plan->world, .shown = nodes}, &scratch);
    surroundings->metre = is_level_0 ? units_in_metre(gathered.model) : surroundings->metre;
    gathered.model = scaled(gathered.model, surroundings->metre, &scratch);
    if (is_level_0) {
        surroundings->ambience = ambience_of(plan, gathered.model, surroundings->metre, &surroundings->arena);
    }
    const bool ok = !scratch.failed && !surroundings->arena.failed &&
                    (gathered.model.count == 0 || !(kiln_box_longest_side(&surroundings->ambience.bounds) > 0) ||
                     kiln_shade_measure(plan, document, gathered, is_level_0, surroundings));
    kiln_arena_free(&scratch);
    return ok;
}

// The meshes of levels that become files of their own are on no node yet.
static bool measure_level_files(ShadePlan *plan, const bool *in_scene, Surroundings *surroundings) {
    const LevelFiles *files = &plan->document->level_files;
    bool ok = true;
    for (uint32_t level = 1; ok && level <= files->count; level++) {
        Arena scratch = {0};
        Document swapped = *plan->document;
        swapped.nodes.items = KILN_COPY(&scratch, Node, swapped.nodes.items, swapped.nodes.count);
        bool *nodes = KILN_ZEROED(&scratch, bool, swapped.nodes.count);
        for (const LevelSwap *swap = files->swaps; !scratch.failed && swap < files->swaps + files->swap_count; swap++) {
            if (swap->level == level && swap->mesh != KILN_NONE) {
                swapped.nodes.items[swap->node].mesh = swap->mesh;
                swapped.nodes.items[swap->node].skin = swap->skin;
                nodes[swap->node] = in_scene[swap->node] && plan->skips[swap->node] == SKIP_NONE;
            }
        }
        ok = !scratch.failed && measure_nodes(plan, &swapped, nodes, false, surroundings);
        kiln_arena_free(&scratch);
    }
    return ok;
}

bool kiln_shade_scene(ShadePlan *plan, uint32_t scene) {
    const Document *document = plan->document;
    Surroundings surroundings = {0};
    Arena *arena = &surroundings.arena;
    const bool *in_scene = kiln_nodes_in_scene(document, &plan->hierarchy, plan->links, scene, arena);
    bool *casting = kiln_nodes_shown(document, &plan->hierarchy, scene, 0, arena);
    bool *others = KILN_ALLOC(arena, bool, document->nodes.count);
    for (uint32_t node = 0; !arena->failed && node < document->nodes.count; node++) {
        casting[node] &= plan->skips[node] == SKIP_NONE;
        others[node] = in_scene[node] && !casting[node] && plan->skips[node] == SKIP_NONE;
    }
    const bool ok = !arena->failed && measure_nodes(plan, document, casting, true, &surroundings) &&
                    measure_nodes(plan, document, others, false, &surroundings) &&
                    measure_level_files(plan, in_scene, &surroundings);
    kiln_occluders_destroy(surroundings.occluders);
    kiln_arena_free(arena);
    return ok;
}
