// Measures occlusion, wind weights and canopy directions at the vertices of each scene. Level 0 comes first and casts
// the shade; the lower levels only receive it.
#include "bake/shade/plan.h"
#include "foliage/facing.h"
#include "query/render_materials.h"
#include "ray/continuity.h"

#include <assert.h>
#include <string.h>

// What level 0 of a scene gives to all its levels.
typedef struct Surroundings {
    double metre; // in the units of all that follows
    Ambience ambience;
    Occluders *occluders;
    bool has_crown;
    Plants plants;
    Arena arena;
} Surroundings;

// An instance group of level 0.
typedef struct CrownPart {
    uint32_t material;
    CardStats cards;     // zero unless its material is that of leaves
    double upright_area; // as seen from the side, so that the ground has none
    Vec3 facing[3];      // the sum of the outer product of each normal with itself, by area
} CrownPart;

// Adds the triangles of one instance, `weight` times.
static void add_faces(CrownPart *part, const Geometry *geometry, const Matrix *transform, double weight) {
    const Matrix turn = kiln_normal_matrix(transform);
    const double scale = kiln_matrix_largest_scale(transform);
    for (size_t t = 0; t < geometry->triangle_count; t++) {
        const Vec3 face = kiln_triangle_normal(geometry->positions, geometry->indices + t * 3);
        const Vec3 normal = kiln_normalize(kiln_transform_direction(&turn, face));
        const double area = kiln_length(face) / 2 * scale * scale * weight;
        part->upright_area += area * kiln_length((Vec3){normal.x, 0, normal.z});
        part->facing[0] = kiln_add(part->facing[0], kiln_scale(normal, normal.x * area));
        part->facing[1] = kiln_add(part->facing[1], kiln_scale(normal, normal.y * area));
        part->facing[2] = kiln_add(part->facing[2], kiln_scale(normal, normal.z * area));
    }
}

static bool is_named(const ShadePlan *plan, uint32_t material) {
    const char *name = plan->document->materials.items[material].object.name;
    return name && kiln_globs_match(plan->settings->options.leaves, name);
}

// Check the arena before use.
static CrownPart crown_part(const InstanceGroup *group, uint32_t material, bool is_leaf, Arena *arena) {
    enum {
        MAX_MEASURED = 8 // instances, which stand for all
    };
    CrownPart part = {material, .cards = is_leaf ? kiln_card_stats(group, arena) : (CardStats){0}};
    const uint32_t measured = KILN_MIN(group->count, MAX_MEASURED);
    for (uint32_t m = 0; m < measured; m++) {
        add_faces(&part, group->geometry,
                  kiln_instance_group_transform(group, (uint32_t)((size_t)m * group->count / measured)),
                  (double)group->count / measured);
    }
    return part;
}

static bool is_mostly_cards(const CardStats *stats) {
    return stats->card_area > stats->area / 2;
}

// The mean squared cosine between two normals is 1 for a fence or decals, 1/2 for grass and 1/3 for a round crown.
static bool are_parallel(const Vec3 facing[3]) {
    static const double MIN_SQUARED_COSINE = 0.95;
    const double area = facing[0].x + facing[1].y + facing[2].z;
    return kiln_dot(facing[0], facing[0]) + kiln_dot(facing[1], facing[1]) + kiln_dot(facing[2], facing[2]) >
           MIN_SQUARED_COSINE * area * area;
}

// Whether the parts have a crown. If so, it sets the plan's `leaf_kinds` for their materials.
static bool find_crown(ShadePlan *plan, const CrownPart *parts, uint32_t count) {
    enum {
        MIN_CARDS = 4
    };
    static const double MIN_CARD_FRACTION = 0.2; // of all else that stands in the scene
    CardStats *by_material = plan->card_stats;
    for (const CrownPart *part = parts; part < parts + count; part++) {
        if (part->cards.area > 0) {
            by_material[part->material].area += part->cards.area;
            by_material[part->material].card_area += part->cards.card_area;
        }
    }
    CardStats cards = {0};
    Vec3 facing[3] = {0};
    double other_area = 0;
    for (const CrownPart *part = parts; part < parts + count; part++) {
        if (part->cards.area > 0 && is_mostly_cards(&by_material[part->material])) {
            cards.card_area += part->cards.card_area;
            cards.card_count += part->cards.card_count;
            for (size_t row = 0; row < 3; row++) {
                facing[row] = kiln_add(facing[row], part->facing[row]);
            }
        } else {
            other_area += part->upright_area;
        }
    }
    bool has_crown =
        cards.card_count >= MIN_CARDS && cards.card_area >= MIN_CARD_FRACTION * other_area && !are_parallel(facing);
    for (const CrownPart *part = parts; part < parts + count; part++) {
        has_crown |= part->cards.area > 0 && is_named(plan, part->material);
    }
    for (const CrownPart *part = parts; has_crown && part < parts + count; part++) {
        if (part->cards.area > 0) {
            plan->leaf_kinds[part->material] = is_mostly_cards(&by_material[part->material]) ? LEAF_CARDS
                                               : is_named(plan, part->material)              ? LEAF_MASSES
                                                                                             : LEAF_NONE;
        }
    }
    return has_crown;
}

typedef struct Receiver {
    Target *target;
    uint32_t material;
    Exposed exposed;
    LightProbes probes;
    AmbientReading *readings; // for each probe
    size_t back_rays;         // cast from the backs of its pieces
    const PlantVertex *plant_vertices;
} Receiver;

// Consecutive probes of a receiver.
typedef struct ProbeBatch {
    const Receiver *receiver;
    uint32_t first;
    uint32_t count;
} ProbeBatch;

typedef struct MeasureRound {
    ShadePlan *plan;
    Surroundings *surroundings;
    bool is_level_0;
    InstanceGroups groups;
    Receiver *receivers;      // one for each instance group
    PlantPart *parts;         // the same
    const Glazing **glazings; // the same; NULL where everything is solid
    CrownPart *crown_parts;   // the same; NULL but for level 0 of a plant
    ProbeBatch *batches;
    size_t batch_count;
} MeasureRound;

static bool is_black(AmbientReading reading) {
    return reading.exposure.sky < 0.01F;
}

static bool needs_plants(const ShadePlan *plan) {
    return plan->settings->options.ao_layout == KILN_AO_LAYOUT_FOLIAGE || plan->settings->options.canopy > 0;
}

static double longest_side(const Geometry *geometry) {
    const Box bounds = kiln_model_bounds((Model){&(Instance){geometry, KILN_IDENTITY}, 1});
    return kiln_box_longest_side(&bounds);
}

static bool build_occluders(const MeasureRound *round, InstanceGroups groups) {
    Surroundings *surroundings = round->surroundings;
    kiln_occluders_destroy(surroundings->occluders);
    surroundings->occluders = kiln_occluders_build(round->plan->tracer, groups, round->glazings,
                                                   kiln_box_centre(&surroundings->ambience.bounds));
    surroundings->ambience.occluders = surroundings->occluders;
    return surroundings->occluders;
}

// Job 0 builds the occluders, which takes the longest, while the others prepare a receiver each.
static bool prepare(void *context, size_t index, Arena *results) {
    static const double MAX_SINKING = 0.03; // of a simplified mesh's size
    const MeasureRound *round = context;
    if (index == 0) {
        return !round->is_level_0 || !round->plan->tracer || build_occluders(round, round->groups);
    }
    Receiver *receiver = &round->receivers[index - 1];
    const VertexSet *set = receiver->target->set;
    const InstanceGroup *group = receiver->exposed.group;
    if (needs_plants(round->plan) && (set || round->is_level_0)) {
        round->parts[index - 1] = kiln_plant_part_build(group, receiver->exposed.is_leaf, results);
    }
    if (round->crown_parts) {
        round->crown_parts[index - 1] = crown_part(group, receiver->material, receiver->exposed.is_leaf, results);
    }
    if (set) {
        receiver->probes = kiln_probes_build(group->geometry, round->is_level_0 ? NULL : set->instances, results);
        receiver->readings = set->gets_occlusion ? KILN_ALLOC(results, AmbientReading, receiver->probes.count) : NULL;
        receiver->exposed.max_depth = round->is_level_0 ? 0 : MAX_SINKING * longest_side(group->geometry);
    }
    return true;
}

static size_t weigh_preparation(const void *context, size_t index) {
    const MeasureRound *round = context;
    return index ? round->groups.items[index - 1].geometry->vertex_count : SIZE_MAX / 2;
}

// Only a crown is lit from the sky alone: anything else would be black underneath. The foliage layout is always so.
static void choose_lighting(const MeasureRound *round) {
    ShadePlan *plan = round->plan;
    Ambience *ambience = &round->surroundings->ambience;
    const kiln_bake_options *settings = &plan->settings->options;
    if (round->crown_parts) {
        round->surroundings->has_crown = find_crown(plan, round->crown_parts, round->groups.count);
        ambience->from_sky = round->surroundings->has_crown || settings->ao_layout == KILN_AO_LAYOUT_FOLIAGE;
        ambience->cavity_reach = ambience->from_sky ? settings->cavity * round->surroundings->metre : 0;
    }
    for (Receiver *receiver = round->receivers; receiver < round->receivers + round->groups.count; receiver++) {
        Exposed *exposed = &receiver->exposed;
        exposed->is_leaf = exposed->is_leaf && (settings->ao_layout == KILN_AO_LAYOUT_FOLIAGE ||
                                                plan->leaf_kinds[receiver->material] != LEAF_NONE);
        exposed->max_depth = exposed->is_leaf ? 0 : exposed->max_depth;
    }
}

static bool find_plant_vertices(void *context, size_t index, Arena *results) {
    const MeasureRound *round = context;
    if (round->receivers[index].probes.count) {
        round->receivers[index].plant_vertices =
            kiln_plant_vertices(&round->surroundings->plants, &round->parts[index], results);
    }
    return true;
}

static size_t weigh_vertices(const void *context, size_t index) {
    const InstanceGroup *group = &((const MeasureRound *)context)->groups.items[index];
    return (size_t)group->geometry->vertex_count * group->count;
}

static bool place_on_plants(MeasureRound *round, Arena *scratch) {
    Surroundings *surroundings = round->surroundings;
    if (round->is_level_0) {
        surroundings->plants = kiln_plants_find(round->parts, round->groups.count, &surroundings->arena);
        for (uint32_t p = 0; p < surroundings->plants.count; p++) {
            round->plan->plants += surroundings->has_crown && surroundings->plants.items[p].crown.low.x < INFINITY;
        }
    }
    return !surroundings->arena.failed &&
           kiln_work_run(round->plan->work,
                         &(Jobs){round->groups.count, find_plant_vertices, round, .weight = weigh_vertices}, scratch);
}

// Estimated from a few probes from all over the scene.
static bool is_mostly_black(const MeasureRound *round) {
    enum {
        TRIALS = 64,
        MIN_STEP = 3
    };
    const Receiver *const end = round->receivers + round->groups.count;
    size_t total = 0;
    for (const Receiver *receiver = round->receivers; receiver < end; receiver++) {
        total += receiver->readings ? receiver->probes.count : 0;
    }
    const size_t step = KILN_MAX(total / TRIALS, MIN_STEP);
    size_t next = 0;
    size_t tried = 0;
    size_t black = 0;
    for (const Receiver *receiver = round->receivers; receiver < end; receiver++) {
        const uint32_t count = receiver->readings ? receiver->probes.count : 0;
        for (; next < count; next += step, tried++) {
            kiln_ambient_measure(&round->surroundings->ambience, &receiver->exposed, &receiver->probes, (uint32_t)next,
                                 1, receiver->readings);
            black += is_black(receiver->readings[next]);
        }
        next -= count;
    }
    return black > tried / 2;
}

// A player sees through an outline mesh, and takes a sky dome for the sky. Where such shells shut the light out, they
// are removed from the occluders.
static bool remove_enclosing_shells(const MeasureRound *round, Arena *scratch) {
    if (!round->is_level_0 || !is_mostly_black(round)) {
        return true;
    }
    InstanceGroup *groups = KILN_COPY(scratch, InstanceGroup, round->groups.items, round->groups.count);
    uint32_t shells = 0;
    for (uint32_t c = 0; !scratch->failed && c < round->groups.count; c++) {
        groups[c].geometry = kiln_without_shells(groups[c].geometry, scratch);
        shells += groups[c].geometry != round->groups.items[c].geometry;
    }
    round->plan->shells += shells;
    return !scratch->failed && (shells == 0 || build_occluders(round, (InstanceGroups){groups, round->groups.count}));
}

// Fills `batches` if it is given, and returns their number.
static size_t split_into_batches(const MeasureRound *round, ProbeBatch *batches) {
    enum {
        RAYS_IN_BATCH = 8192
    };
    size_t count = 0;
    for (const Receiver *receiver = round->receivers; receiver < round->receivers + round->groups.count; receiver++) {
        const uint32_t step =
            (uint32_t)(RAYS_IN_BATCH / kiln_ambient_ray_count(&round->surroundings->ambience, &receiver->exposed) + 1);
        for (uint32_t first = 0; receiver->readings && first < receiver->probes.count; first += step, count++) {
            if (batches) {
                batches[count] = (ProbeBatch){receiver, first, KILN_MIN(step, receiver->probes.count - first)};
            }
        }
    }
    return count;
}

static size_t weigh_batch(const void *context, size_t index) {
    const MeasureRound *round = context;
    const ProbeBatch *batch = &round->batches[index];
    return batch->count * kiln_ambient_ray_count(&round->surroundings->ambience, &batch->receiver->exposed);
}

static bool trace_batch(void *context, size_t index, Arena *results) {
    (void)results;
    const MeasureRound *round = context;
    const ProbeBatch *batch = &round->batches[index];
    const Receiver *receiver = batch->receiver;
    kiln_ambient_measure(&round->surroundings->ambience, &receiver->exposed, &receiver->probes, batch->first,
                         batch->count, receiver->readings);
    return true;
}

static bool face_light(void *context, size_t index, Arena *results) {
    (void)results;
    const MeasureRound *round = context;
    const Ambience *ambience = &round->surroundings->ambience;
    Receiver *receiver = &round->receivers[index];
    if (!receiver->readings || !receiver->probes.count || receiver->exposed.is_leaf ||
        !receiver->probes.geometry->material->is_two_sided) {
        return true;
    }
    Arena scratch = {0};
    receiver->back_rays =
        kiln_probes_face_light(ambience, &receiver->exposed, &receiver->probes, receiver->readings, &scratch);
    return kiln_arena_finish(&scratch);
}

static bool trace(MeasureRound *round, Arena *scratch) {
    round->batch_count = split_into_batches(round, NULL);
    round->batches = KILN_ALLOC(scratch, ProbeBatch, round->batch_count);
    if (!round->batches) {
        return false;
    }
    split_into_batches(round, round->batches);
    for (size_t s = 0; s < round->batch_count; s++) {
        round->plan->rays += weigh_batch(round, s);
    }
    const Work *work = round->plan->work;
    const bool ok =
        kiln_work_run(work, &(Jobs){round->batch_count, trace_batch, round, .weight = weigh_batch}, scratch) &&
        kiln_work_run(work, &(Jobs){round->groups.count, face_light, round, .weight = weigh_vertices}, scratch);
    for (uint32_t c = 0; c < round->groups.count; c++) {
        round->plan->rays += round->receivers[c].back_rays;
    }
    return ok;
}

static bool make_continuous(const MeasureRound *round, Arena *scratch) {
    ProbedSurface *surfaces = KILN_ALLOC(scratch, ProbedSurface, round->groups.count);
    uint32_t count = 0;
    for (uint32_t c = 0; surfaces && c < round->groups.count; c++) {
        const Receiver *receiver = &round->receivers[c];
        if (receiver->readings && receiver->probes.count) {
            surfaces[count++] = (ProbedSurface){receiver->exposed.group, &receiver->probes, receiver->readings};
        }
    }
    if (count > 1) {
        kiln_readings_join(surfaces, count, &round->surroundings->ambience.bounds, scratch);
    }
    for (uint32_t s = 0; s < count; s++) {
        kiln_readings_fill(&surfaces[s], scratch);
    }
    return !scratch->failed;
}

static void add_to_sums(ShadePlan *plan, const Receiver *receiver) {
    assert(receiver->target->set);
    VertexSet *set = receiver->target->set;
    if (!set->sums) {
        set->sums = KILN_ZEROED(&plan->scratch, ShadeSum, set->vertex_count);
        set->instances = KILN_ZEROED(&plan->scratch, float, set->vertex_count);
        set->face_normals = set->gets_canopy && set->normals == KILN_NONE
                                ? KILN_ZEROED(&plan->scratch, float, (size_t)set->vertex_count * 3)
                                : NULL;
    }
    receiver->target->is_placed = true;
    const float weight = (float)receiver->exposed.group->count;
    for (size_t v = 0; !plan->scratch.failed && v < set->vertex_count; v++) {
        const uint32_t probe = receiver->probes.of_vertex[v];
        if (probe == KILN_NONE) {
            continue;
        }
        ShadeSum *sum = &set->sums[v];
        plan->vertices += set->instances[v] == 0;
        if (receiver->readings) {
            const AmbientReading reading = receiver->readings[probe];
            const float visible = weight * kiln_reading_weight(reading);
            plan->buried += set->instances[v] == 0 && is_black(reading);
            sum->exposure.sky += reading.exposure.sky * visible;
            sum->exposure.cavity += reading.exposure.cavity * visible;
            sum->exposure_weight += visible;
        }
        set->instances[v] += weight;
        if (set->face_normals) {
            memcpy(set->face_normals + v * 3, receiver->probes.items[probe].normal, 3 * sizeof(float));
        }
        if (receiver->plant_vertices) {
            sum->plant.sway += receiver->plant_vertices[v].sway * weight;
            sum->plant.radius += receiver->plant_vertices[v].radius * weight;
            for (size_t c = 0; c < 3; c++) {
                sum->plant.outward[c] += receiver->plant_vertices[v].outward[c] * weight;
                sum->plant.up[c] += receiver->plant_vertices[v].up[c] * weight;
            }
        }
    }
}

static void list_receivers(const MeasureRound *round, const Document *document, const Provenance *sources) {
    ShadePlan *plan = round->plan;
    for (uint32_t c = 0; c < round->groups.count; c++) {
        const InstanceGroup *group = &round->groups.items[c];
        const Provenance source = sources[group->members[0]];
        const uint32_t mesh = document->nodes.items[source.node].mesh;
        const Primitive *primitive = &document->meshes.items[mesh].primitives[source.primitive];
        const uint32_t material = primitive->material;
        const bool is_leaf = kiln_is_leaf(document, &plan->settings->options, material, group->geometry->material);
        round->receivers[c] = (Receiver){&plan->targets[mesh][source.primitive], material,
                                         .exposed = {.group = group, .is_leaf = is_leaf}};
        if (round->glazings) {
            round->glazings[c] =
                kiln_glazing_of(&plan->glass, document, primitive, group->geometry, &round->surroundings->arena);
        }
    }
}

// Level 0 comes first, and fills `surroundings`. Lower levels add only the vertices that are not yet measured.
// `document` is the one that was gathered.
static bool measure_round(ShadePlan *plan, const Document *document, Gathered gathered, bool is_level_0,
                          Surroundings *surroundings) {
    Arena scratch = {0};
    MeasureRound round = {plan, surroundings, is_level_0,
                          .groups = kiln_model_instance_groups(gathered.model, &scratch)};
    round.receivers = KILN_ALLOC(&scratch, Receiver, round.groups.count);
    round.parts = KILN_ALLOC(&scratch, PlantPart, round.groups.count);
    if (is_level_0 && plan->glass.materials) {
        round.glazings = KILN_ALLOC(&scratch, const Glazing *, round.groups.count);
    }
    if (is_level_0 && plan->settings->options.foliage) {
        round.crown_parts = KILN_ALLOC(&scratch, CrownPart, round.groups.count);
    }
    if (!scratch.failed) {
        list_receivers(&round, document, gathered.sources);
    }
    bool ok = !scratch.failed && !surroundings->arena.failed &&
              kiln_work_run(plan->work, &(Jobs){round.groups.count + 1, prepare, &round, .weight = weigh_preparation},
                            &scratch);
    if (ok) {
        choose_lighting(&round);
    }
    ok = ok && (!needs_plants(plan) || place_on_plants(&round, &scratch)) &&
         remove_enclosing_shells(&round, &scratch) && trace(&round, &scratch) && make_continuous(&round, &scratch);
    for (uint32_t c = 0; ok && c < round.groups.count; c++) {
        if (round.receivers[c].target->set) {
            add_to_sums(plan, &round.receivers[c]);
        }
    }
    kiln_arena_free(&scratch);
    return ok && !plan->scratch.failed;
}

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
    static const double MAX_BIAS_FRACTION = 0.002;
    const kiln_bake_options *settings = &plan->settings->options;
    const Box bounds = kiln_model_bounds(model);
    const double size = kiln_length(kiln_box_size(&bounds));
    return (Ambience){.bounds = bounds,
                      .turns = kiln_spiral_turns(KILN_MAX(settings->ao_rays, settings->cavity_rays), arena),
                      .rays = settings->ao_rays,
                      .cavity_rays = settings->cavity_rays,
                      .bias = settings->ao_bias > 0 ? settings->ao_bias * metre
                                                    : KILN_MIN(BIAS * metre, size * MAX_BIAS_FRACTION),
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
                     measure_round(plan, gathering->scene.document, gathered, is_level_0, surroundings));
    kiln_arena_free(&scratch);
    return ok;
}

// The meshes of levels that become files of their own are on no node yet.
static Gathering level_file(const ShadePlan *plan, uint32_t level, Arena *arena) {
    const LevelFiles *files = &plan->document->level_files;
    bool *nodes = KILN_ZEROED(arena, bool, plan->scene.hierarchy.count);
    for (const LevelSwap *swap = files->swaps; nodes && swap < files->swaps + files->swap_count; swap++) {
        nodes[swap->node] |= swap->level == level && kiln_may_change_geometry(plan->scene.roles[swap->node]);
    }
    return (Gathering){kiln_level_file_view(&plan->scene, level, arena), &plan->materials, .shown = nodes};
}

// Level 0, the file's other nodes, and then each level that becomes a file.
static Gathering *plan_rounds(const ShadePlan *plan, uint32_t count, Arena *arena) {
    const Document *document = plan->document;
    Gathering *rounds = KILN_ALLOC(arena, Gathering, count);
    bool *casting = kiln_nodes_at_level(&plan->scene, 0, arena);
    bool *others = KILN_ALLOC(arena, bool, document->nodes.count);
    for (uint32_t node = 0; !arena->failed && node < document->nodes.count; node++) {
        others[node] = !casting[node] && kiln_may_change_geometry(plan->scene.roles[node]);
        casting[node] &= kiln_may_change_geometry(plan->scene.roles[node]);
    }
    for (uint32_t r = 0; !arena->failed && r < count; r++) {
        rounds[r] = r < 2 ? (Gathering){plan->scene, &plan->materials, .shown = r ? others : casting}
                          : level_file(plan, r - 1, arena);
    }
    return rounds;
}

bool kiln_shade_scenes(ShadePlan *plan) {
    const Document *document = plan->document;
    Arena scratch = {0};
    const uint32_t round_count = 2 + document->level_files.count;
    Gathering *rounds = plan_rounds(plan, round_count, &scratch);
    SceneLister lister = kiln_scene_lister(&plan->scene, &scratch);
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
