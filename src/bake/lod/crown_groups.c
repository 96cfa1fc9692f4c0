// Finds the meshes whose cards make one crown, by how near those cards are to each other in the world.
#include "bake/lod/shared_crowns.h"
#include "base/union_find.h"
#include "mesh/cells.h"

enum {
    // A mesh with more cards has enough to be thinned within itself, alike for all its instances.
    MAX_SPRIG_CARDS = 24,
    MAX_JOINED_VERTICES = 1 << 23,
    FEWEST_SPRIGS = 4,
    FEWEST_DIRECTIONS = 4,
};

// The side of the cells that link cards, in card sizes: for any cards, and for those of meshes that have few.
static const double CARD_REACH = 0.5;
static const double SPRIG_REACH = 3;

typedef struct Grouping {
    LodPlan *plan;
    CrownMember *members; // for each job
    bool *is_sprig;       // the same: it is a small part of a crown, and no plant by itself
    uint32_t *sets;       // of jobs
    Arena scratch;
} Grouping;

static const MeshInstance *instance_of(const Grouping *grouping, const CrownMember *member, uint32_t index) {
    return &grouping->plan->plants->instances[member->instances.items[index]];
}

static uint32_t scene_of(const Grouping *grouping, const CrownMember *member, uint32_t index) {
    return grouping->plan->plants->scene_of_node[instance_of(grouping, member, index)->node];
}

// A level may leave a member's node without a mesh, and so without morph weights for a clip to animate. Points and
// lines would go with the mesh too.
static bool may_join(const Grouping *grouping, const CrownMember *member) {
    const LodPlan *plan = grouping->plan;
    const Mesh *mesh = &plan->document->meshes.items[plan->jobs[member->job].levels.mesh];
    bool may = true;
    bool has_leaves = false;
    for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
         primitive++) {
        may &= primitive->target_count == 0 && kiln_is_workable(plan->document, mesh, primitive);
        has_leaves |= kiln_is_leaf(plan->document, plan->settings, primitive->material,
                                   kiln_render_material_of(plan->plants->materials, primitive->material));
    }
    for (uint32_t i = 0; may && has_leaves && i < member->instances.count; i++) {
        const Matrix *world = &instance_of(grouping, member, i)->world;
        const double scale = kiln_matrix_largest_scale(world);
        may = scene_of(grouping, member, i) == scene_of(grouping, member, 0) && scale > 1e-9 && scale < 1e9 &&
              fabs(kiln_matrix_determinant(world)) > 1e-6 * scale * scale * scale &&
              kiln_length(kiln_matrix_column(world, 3)) < 1e15;
    }
    return may && has_leaves;
}

static bool read_member(void *context, size_t index, Arena *results) {
    const Grouping *grouping = context;
    const LodPlan *plan = grouping->plan;
    const MeshLevels *mesh = &plan->jobs[index].levels;
    CrownMember *member = &grouping->members[index];
    if (member->instances.count && kiln_surface_build(plan->document, &plan->document->meshes.items[mesh->mesh],
                                                      VERTICES_SHARED, results, &member->surface)) {
        member->leaves = kiln_leaves_read(plan->work->pool, &member->surface, &mesh->plant, results);
        member->sprig.scale = kiln_matrix_largest_scale(&instance_of(grouping, member, 0)->world);
        grouping->is_sprig[index] = member->leaves.cards.count && member->leaves.cards.count <= MAX_SPRIG_CARDS;
    }
    return true;
}

static size_t weigh_member(const void *context, size_t index) {
    return ((const Grouping *)context)->plan->jobs[index].levels.triangles * 4;
}

static size_t joined_vertices(const CrownMember *member) {
    return (size_t)member->surface.vertex_count * member->instances.count;
}

// The instances of a mesh are thinned whole or not at all.
static bool takes_part(const Grouping *grouping, const CrownMember *member, bool only_sprigs) {
    return member->leaves.cards.count && joined_vertices(member) <= MAX_JOINED_VERTICES &&
           (grouping->is_sprig[member->job] || (!only_sprigs && member->instances.count == 1));
}

// The cards of some members in the world, and which of them are near each other.
typedef struct Clusters {
    uint32_t count; // of cards
    uint32_t *jobs;
    Vec3 *centres;
    uint32_t *firsts; // the first card of each one's cluster
} Clusters;

static Clusters find_clusters(const Grouping *grouping, Indices jobs, bool only_sprigs, Arena *arena) {
    size_t count = 0;
    for (uint32_t j = 0; j < jobs.count; j++) {
        const CrownMember *member = &grouping->members[jobs.items[j]];
        count += takes_part(grouping, member, only_sprigs)
                     ? (size_t)member->leaves.cards.count * member->instances.count
                     : 0;
    }
    Clusters clusters = {0, KILN_ALLOC(arena, uint32_t, count), .centres = KILN_ALLOC(arena, Vec3, count)};
    double size = 0;
    for (uint32_t j = 0; !arena->failed && j < jobs.count; j++) {
        const CrownMember *member = &grouping->members[jobs.items[j]];
        const LeafCards *cards = &member->leaves.cards;
        for (uint32_t i = 0; takes_part(grouping, member, only_sprigs) && i < member->instances.count; i++) {
            for (uint32_t c = 0; c < cards->count; c++) {
                clusters.jobs[clusters.count] = member->job;
                clusters.centres[clusters.count++] =
                    kiln_transform_point(&instance_of(grouping, member, i)->world, cards->centres[c]);
                size += cards->typical_size * member->sprig.scale / (double)count;
            }
        }
    }
    if (clusters.count) {
        clusters.firsts = kiln_cluster_points(clusters.centres, clusters.count,
                                              size * (only_sprigs ? SPRIG_REACH : CARD_REACH), arena);
    }
    return arena->failed ? (Clusters){0} : clusters;
}

static double height_of(const Grouping *grouping, const CrownMember *member) {
    Box bounds = KILN_EMPTY_BOX;
    for (uint32_t corner = 0; corner < 8; corner++) {
        kiln_box_include(&bounds, kiln_transform_point(&instance_of(grouping, member, 0)->world,
                                                       kiln_box_corner(&member->surface.bounds, corner)));
    }
    return kiln_box_size(&bounds).y;
}

// A mesh that stands apart, or is about as tall as all those near it, is a whole plant, and must not vanish from a
// level.
static void rule_out_bushes(const Grouping *grouping, Indices jobs, Arena *arena) {
    const Clusters near = find_clusters(grouping, jobs, true, arena);
    Box *bounds = KILN_ALLOC(arena, Box, near.count);
    uint32_t *sizes = KILN_ZEROED(arena, uint32_t, near.count);
    for (uint32_t c = 0; !arena->failed && c < near.count; c++) {
        bounds[c] = KILN_EMPTY_BOX;
        sizes[near.firsts[c]]++;
        kiln_box_include(&bounds[near.firsts[c]], near.centres[c]);
    }
    for (uint32_t first = 0, end = 0; !arena->failed && first < near.count; first = end) {
        const CrownMember *member = &grouping->members[near.jobs[first]];
        const uint32_t cards = member->leaves.cards.count;
        const double least_height = cards < KILN_FEWEST_CARDS ? 0 : 2 * height_of(grouping, member);
        uint32_t in_crowns = 0;
        for (; end < near.count && near.jobs[end] == member->job; end++) {
            const uint32_t cluster = near.firsts[end];
            in_crowns += sizes[cluster] >= FEWEST_SPRIGS * cards && kiln_box_size(&bounds[cluster]).y >= least_height;
        }
        grouping->is_sprig[member->job] = 2 * in_crowns > end - first;
    }
}

static void link_scene(Grouping *grouping, Indices jobs) {
    Arena scratch = {0};
    rule_out_bushes(grouping, jobs, &scratch);
    for (int only_sprigs = 0; only_sprigs < 2; only_sprigs++) {
        const Clusters clusters = find_clusters(grouping, jobs, only_sprigs, &scratch);
        for (uint32_t c = 0; c < clusters.count; c++) {
            kiln_sets_join(grouping->sets, clusters.jobs[c], clusters.jobs[clusters.firsts[c]]);
        }
    }
    grouping->scratch.failed |= !kiln_arena_finish(&scratch);
}

static void link_members(Grouping *grouping) {
    const LodPlan *plan = grouping->plan;
    const uint32_t scene_count = plan->document->scenes.count;
    uint32_t *keys = KILN_ALLOC(&grouping->scratch, uint32_t, plan->job_count);
    for (uint32_t job = 0; keys && job < plan->job_count; job++) {
        const CrownMember *member = &grouping->members[job];
        keys[job] = member->leaves.cards.count ? KILN_MIN(scene_of(grouping, member, 0), scene_count) : KILN_NONE;
    }
    const Buckets scenes = kiln_buckets_create(&grouping->scratch, keys, keys ? plan->job_count : 0, scene_count + 1);
    for (uint32_t s = 0; !grouping->scratch.failed && s <= scene_count; s++) {
        link_scene(grouping, (Indices){(uint32_t *)kiln_bucket(&scenes, s), kiln_bucket_size(&scenes, s)});
    }
}

// Leaves face all ways, and the panels of a fence or the windows of a house only a few.
static bool faces_many_ways(const Grouping *grouping, const SharedCrown *crown) {
    static const double SAME_DIRECTION = 0.95;
    Vec3 directions[FEWEST_DIRECTIONS];
    uint32_t count = 0;
    for (uint32_t m = 0; m < crown->member_count; m++) {
        const CrownMember *member = crown->members[m];
        const Leaves *leaves = &member->leaves;
        for (size_t i = 0; count < FEWEST_DIRECTIONS && i < (size_t)member->instances.count * leaves->cards.count;
             i++) {
            const Matrix turn =
                kiln_normal_matrix(&instance_of(grouping, member, (uint32_t)(i / leaves->cards.count))->world);
            const Triangles card = kiln_deck_card(&leaves->deck, (uint32_t)(i % leaves->cards.count));
            directions[count] =
                kiln_normalize(kiln_transform_direction(&turn, kiln_triangle_normal(leaves->positions, card.indices)));
            bool is_new = true;
            for (uint32_t d = 0; d < count; d++) {
                is_new &= fabs(kiln_dot(directions[d], directions[count])) < SAME_DIRECTION;
            }
            count += is_new;
        }
    }
    return count == FEWEST_DIRECTIONS;
}

static bool is_shared_crown(const Grouping *grouping, const SharedCrown *crown) {
    size_t instances = 0;
    size_t vertices = 0;
    for (uint32_t m = 0; m < crown->member_count; m++) {
        instances += crown->members[m]->instances.count;
        vertices += joined_vertices(crown->members[m]);
    }
    return instances > 1 && vertices <= MAX_JOINED_VERTICES && faces_many_ways(grouping, crown);
}

// Makes all the mesh one card, twig included.
static void make_one_card(CrownMember *member, Arena *arena) {
    Leaves *leaves = &member->leaves;
    const Vec3 centre = kiln_box_centre(&member->surface.bounds);
    leaves->cards =
        (LeafCards){1, KILN_ZEROED(arena, uint32_t, member->surface.vertex_count), KILN_COPY(arena, Vec3, &centre, 1),
                    kiln_length(kiln_box_size(&member->surface.bounds))};
    leaves->full_triangles = member->surface.triangles.count;
    if (!arena->failed) {
        leaves->deck = kiln_deck_sort(&leaves->cards, member->surface.triangles, arena);
    }
}

// A twig is too plain to simplify, and goes with its leaves. A trunk with a few leaves does not.
static bool is_twig(const CrownMember *member) {
    const Leaves *leaves = &member->leaves;
    return leaves->full_triangles < member->surface.triangles.count &&
           kiln_box_longest_side(&member->surface.bounds) < 4 * leaves->cards.typical_size;
}

static void prepare_member(const Grouping *grouping, CrownMember *member, Arena *arena) {
    const LodPlan *plan = grouping->plan;
    const MeshJob *job = &plan->jobs[member->job];
    Leaves *leaves = &member->leaves;
    if (member->instances.count > 1 || (grouping->is_sprig[member->job] && is_twig(member))) {
        make_one_card(member, arena);
    }
    arena->failed |=
        arena->failed || !kiln_metric_build(&member->surface, &job->levels.context, arena, &member->metric);
    leaves->metric = &member->metric;
    member->sprig.shape = leaves->shapes = KILN_ALLOC(arena, CardShape, leaves->cards.count);
    for (uint32_t c = 0; !arena->failed && c < leaves->cards.count; c++) {
        // A sprig grows about its middle, as it then reaches least far out of the crown.
        leaves->shapes[c] =
            kiln_card_shape(leaves->positions, kiln_deck_card(&leaves->deck, c), leaves->cards.centres[c]);
    }
}

typedef struct CrownJobs {
    const Grouping *grouping;
    SharedCrown *crowns;
    uint32_t count;
} CrownJobs;

static CrownJobs list_crowns(Grouping *grouping) {
    const uint32_t job_count = grouping->plan->job_count;
    Arena *scratch = &grouping->scratch;
    for (uint32_t job = 0; job < job_count; job++) {
        grouping->sets[job] = kiln_sets_find(grouping->sets, job);
    }
    const Buckets groups = kiln_buckets_create(scratch, grouping->sets, job_count, job_count);
    CrownMember **members = KILN_ALLOC(scratch, CrownMember *, job_count);
    CrownJobs jobs = {grouping, .crowns = KILN_ALLOC(scratch, SharedCrown, job_count)};
    for (uint32_t i = 0; !scratch->failed && i < job_count; i++) {
        members[i] = &grouping->members[groups.members[i]];
    }
    for (uint32_t g = 0; !scratch->failed && g < job_count; g++) {
        const SharedCrown crown = {members + groups.starts[g], .member_count = kiln_bucket_size(&groups, g)};
        if (crown.member_count && takes_part(grouping, crown.members[0], false) && is_shared_crown(grouping, &crown)) {
            jobs.crowns[jobs.count++] = crown;
        }
    }
    return jobs;
}

static bool thin_crown(void *context, size_t index, Arena *results) {
    const CrownJobs *jobs = context;
    SharedCrown *crown = &jobs->crowns[index];
    Arena scratch = {0};
    for (uint32_t m = 0; !scratch.failed && m < crown->member_count; m++) {
        prepare_member(jobs->grouping, crown->members[m], &scratch);
    }
    const bool ok = !scratch.failed && kiln_shared_crown_thin(jobs->grouping->plan, crown, results);
    kiln_arena_free(&scratch);
    return ok;
}

static void report_stalls(const LodPlan *plan, const SharedCrown *crown) {
    const Place place = kiln_place(plan->document, KIND_MESH, plan->jobs[crown->members[0]->job].levels.mesh);
    for (uint32_t i = 0; i < crown->level_count; i++) {
        const MeshLevel *level = &crown->levels[i];
        if ((level->stall != STALL_NONE || crown->is_dropped[i]) && !(plan->settings->lod_auto && i > 0)) {
            kiln_diagnose(
                plan->work->report, CODE_LOD_STALLED, place,
                "the level for %.0f%% of the triangles has %.0f%% of those of the crown that the mesh is part of%s: %s",
                level->asked_ratio * 100, (double)level->triangles * 100 / (double)crown->triangles,
                crown->is_dropped[i] ? ", and is dropped for keeping over 85% of the one before" : "",
                level->stall != STALL_NONE ? "any fewer leaves could not cover that crown"
                                           : "its ratio is too close to the one before");
        }
    }
}

static bool thin_crowns(Grouping *grouping) {
    LodPlan *plan = grouping->plan;
    if (!kiln_work_run(plan->work, &(Jobs){plan->job_count, read_member, grouping, .weight = weigh_member},
                       &grouping->scratch)) {
        return false;
    }
    link_members(grouping);
    CrownJobs jobs = list_crowns(grouping);
    const bool ok =
        !grouping->scratch.failed && kiln_work_run(plan->work, &(Jobs){jobs.count, thin_crown, .context = &jobs},
                                                   kiln_document_arena(plan->document));
    for (uint32_t i = 0; ok && i < jobs.count; i++) {
        report_stalls(plan, &jobs.crowns[i]);
    }
    return ok;
}

bool kiln_plants_thin_shared(LodPlan *plan) {
    Grouping grouping = {.plan = plan};
    grouping.members = KILN_ZEROED(&grouping.scratch, CrownMember, plan->job_count);
    grouping.is_sprig = KILN_ZEROED(&grouping.scratch, bool, plan->job_count);
    grouping.sets = kiln_sets_create(&grouping.scratch, plan->job_count);
    size_t count = 0;
    for (uint32_t job = 0; !grouping.scratch.failed && job < plan->job_count; job++) {
        const Buckets *instances = &plan->plants->instances_of_job;
        CrownMember *member = &grouping.members[job];
        member->job = job;
        member->instances = (Indices){(uint32_t *)kiln_bucket(instances, job), kiln_bucket_size(instances, job)};
        member->instances.count = may_join(&grouping, member) ? member->instances.count : 0;
        count += member->instances.count;
    }
    const bool ok = !grouping.scratch.failed && (count < 2 || thin_crowns(&grouping));
    kiln_arena_free(&grouping.scratch);
    return ok;
}
