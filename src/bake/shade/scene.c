// Gathers a scene's level 0, which casts the shade, and then its lower levels, which only receive it.
#include "bake/shade/measure.h"

static Model scaled(Model model, double factor, Arena *arena) {
    Instance *instances = KILN_COPY(arena, Instance, model.instances, model.count);
    for (size_t p = 0; instances && p < model.count; p++) {
        for (size_t e = 0; e < 16; e++) {
            instances[p].transform.m[e] *= e % 4 < 3 ? factor : 1;
        }
    }
    return (Model){instances, instances ? model.count : 0};
}

static Ambience ambience_of(const ShadePlan *plan, Model model, double metre, Arena *arena) {
    static const double BIAS = 0.02;
    static const double MAX_BIAS_SHARE = 0.002;
    const kiln_bake_options *settings = &plan->settings->options;
    const Box bounds = kiln_model_bounds(model);
    const double size = kiln_length(kiln_box_size(&bounds));
    return (Ambience){.bounds = bounds,
                      .turns = kiln_spiral_turns(KILN_MAX(settings->ao_rays, settings->cavity_rays), arena),
                      .rays = settings->ao_rays,
                      .cavity_rays = settings->cavity_rays,
                      .bias = settings->ao_bias > 0 ? settings->ao_bias * metre
                                                    : KILN_MIN(BIAS * metre, size * MAX_BIAS_SHARE),
                      .distance = settings->ao_distance > 0 ? settings->ao_distance * metre : size};
}

static bool measure_nodes(ShadePlan *plan, const Gathering *gathering, bool is_level_0, Surroundings *surroundings) {
    Arena scratch = {0};
    // The occluders go on reading the geometry and transforms of level 0.
    Arena *arena = is_level_0 ? &surroundings->arena : &scratch;
    Gathered gathered = kiln_model_gather(gathering, arena);
    surroundings->metre = is_level_0 ? 1 / kiln_model_unit(gathered.model) : surroundings->metre;
    gathered.model = scaled(gathered.model, surroundings->metre, arena);
    if (is_level_0) {
        surroundings->ambience = ambience_of(plan, gathered.model, surroundings->metre, &surroundings->arena);
    }
    const bool ok = !scratch.failed && !surroundings->arena.failed &&
                    (gathered.model.count == 0 || !(kiln_box_longest_side(&surroundings->ambience.bounds) > 0) ||
                     kiln_shade_measure(plan, gathering->document, gathered, is_level_0, surroundings));
    kiln_arena_free(&scratch);
    return ok;
}

// The meshes of levels that become files of their own are on no node yet.
static Gathering level_file(const ShadePlan *plan, uint32_t level, Arena *arena) {
    const LevelFiles *files = &plan->document->level_files;
    Document swapped = *plan->document;
    swapped.nodes.items = KILN_COPY(arena, Node, swapped.nodes.items, swapped.nodes.count);
    bool *nodes = KILN_ZEROED(arena, bool, swapped.nodes.count);
    for (const LevelSwap *swap = files->swaps; !arena->failed && swap < files->swaps + files->swap_count; swap++) {
        if (swap->level == level && swap->mesh != KILN_NONE) {
            swapped.nodes.items[swap->node].mesh = swap->mesh;
            swapped.nodes.items[swap->node].skin = swap->skin;
            nodes[swap->node] = kiln_may_change_geometry(plan->roles[swap->node]);
        }
    }
    return (Gathering){KILN_COPY(arena, Document, &swapped, 1), &plan->materials, plan->world, .shown = nodes};
}

// Level 0, the file's other nodes, and then each level that becomes a file.
static Gathering *plan_rounds(const ShadePlan *plan, uint32_t count, Arena *arena) {
    const Document *document = plan->document;
    Gathering *rounds = KILN_ALLOC(arena, Gathering, count);
    bool *casting = kiln_nodes_at_level(document, &plan->hierarchy, plan->links, 0, arena);
    bool *others = KILN_ALLOC(arena, bool, document->nodes.count);
    for (uint32_t node = 0; !arena->failed && node < document->nodes.count; node++) {
        others[node] = !casting[node] && kiln_may_change_geometry(plan->roles[node]);
        casting[node] &= kiln_may_change_geometry(plan->roles[node]);
    }
    for (uint32_t r = 0; !arena->failed && r < count; r++) {
        rounds[r] = r < 2 ? (Gathering){document, &plan->materials, plan->world, .shown = r ? others : casting}
                          : level_file(plan, r - 1, arena);
    }
    return rounds;
}

bool kiln_shade_scenes(ShadePlan *plan) {
    const Document *document = plan->document;
    Arena scratch = {0};
    const uint32_t round_count = 2 + document->level_files.count;
    Gathering *rounds = plan_rounds(plan, round_count, &scratch);
    SceneLister lister = kiln_scene_lister(document, &plan->hierarchy, plan->links, &scratch);
    bool ok = !scratch.failed;
    for (uint32_t scene = 0; ok && scene < KILN_MAX(document->scenes.count, 1); scene++) {
        Surroundings surroundings = {0};
        kiln_scene_list(&lister, scene);
        for (uint32_t r = 0; ok && r < round_count; r++) {
            rounds[r].among = &lister.nodes;
            ok = measure_nodes(plan, &rounds[r], r == 0, &surroundings);
        }
        kiln_occluders_destroy(surroundings.occluders);
        kiln_arena_free(&surroundings.arena);
    }
    kiln_arena_free(&scratch);
    return ok;
}
