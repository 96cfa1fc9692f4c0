// Thins the cards of several meshes or instances as one crown: joins them in the world's space, thins them there, and
// hands each mesh its part of every level.
#include "bake/lod/shared_crowns.h"

#include <assert.h>

enum {
    FEWEST_AUTOMATIC_TRIANGLES = 64
};

// One instance of a member. Its cards and vertices are consecutive among the joined ones.
typedef struct Span {
    CrownMember *member;
    uint32_t instance;
    Matrix transform; // to the joined space, whose origin is near the crown so that floats are precise
    uint32_t first_card;
    uint32_t first_vertex;
} Span;

typedef struct Joining {
    const LodPlan *plan;
    SharedCrown *crown;
    Span *spans;
    uint32_t span_count;
    Vec3 origin;
    uint32_t vertex_count;
    Leaves leaves;
    Arena *scratch;
    Arena *results;
} Joining;

static MeshLevels *mesh_of(const Joining *joining, const CrownMember *member) {
    return &joining->plan->jobs[member->job].levels;
}

static bool has_bark(const CrownMember *member) {
    return member->leaves.full_triangles < member->surface.triangles.count;
}

static void list_spans(Joining *joining) {
    const MeshInstance *instances = joining->plan->plants->instances;
    const SharedCrown *crown = joining->crown;
    size_t count = 0;
    for (uint32_t m = 0; m < crown->member_count; m++) {
        count += crown->members[m]->instances.count;
    }
    joining->origin = kiln_matrix_column(&instances[crown->members[0]->instances.items[0]].world, 3);
    joining->spans = KILN_ALLOC(joining->scratch, Span, count);
    for (uint32_t m = 0; joining->spans && m < crown->member_count; m++) {
        CrownMember *member = crown->members[m];
        for (uint32_t i = 0; i < member->instances.count; i++) {
            const uint32_t instance = member->instances.items[i];
            joining->spans[joining->span_count++] =
                (Span){member, instance, kiln_matrix_from(&instances[instance].world, joining->origin),
                       joining->leaves.cards.count, joining->vertex_count};
            joining->leaves.cards.count += member->leaves.cards.count;
            joining->leaves.full_triangles += member->leaves.full_triangles;
            joining->vertex_count += member->surface.vertex_count;
        }
    }
}

static void join_span(Leaves *leaves, const Span *span, float *positions, SprigInstance *instances) {
    CrownMember *member = span->member;
    const LeafCards *own = &member->leaves.cards;
    for (size_t v = 0, at = span->first_vertex; v < member->surface.vertex_count; v++, at++) {
        const Vec3 point = kiln_vec3_load(member->leaves.positions + v * 3);
        kiln_vec3_store(positions + at * 3, kiln_transform_point(&span->transform, point));
        kiln_leaves_copy_vertex(leaves, at, &member->leaves, v);
        leaves->cards.card_of[at] = own->card_of[v] == KILN_NONE ? KILN_NONE : span->first_card + own->card_of[v];
    }
    for (uint32_t c = 0; c < own->count; c++) {
        leaves->cards.centres[span->first_card + c] = kiln_transform_point(&span->transform, own->centres[c]);
        instances[span->first_card + c] =
            (SprigInstance){member->instances.count > 1 ? &member->sprig : NULL, &span->transform};
    }
    leaves->cards.typical_size +=
        own->typical_size * kiln_matrix_largest_scale(&span->transform) * own->count / leaves->cards.count;
}

static bool is_left(const Deck *deck, uint32_t card) {
    return kiln_deck_card(deck, card).count > 0;
}

// The cards that are left, with the triangles that their meshes now have for them.
static void join_decks(Joining *joining) {
    Leaves *leaves = &joining->leaves;
    uint32_t *starts = KILN_ZEROED(joining->scratch, uint32_t, leaves->cards.count + 1);
    uint32_t *indices = KILN_ALLOC(joining->scratch, uint32_t, (size_t)leaves->full_triangles * 3);
    for (const Span *span = joining->spans; starts && indices && span < joining->spans + joining->span_count; span++) {
        const Leaves *own = &span->member->leaves;
        // A transform that mirrors turns the winding round.
        const bool mirrors = kiln_matrix_determinant(&span->transform) < 0;
        for (uint32_t c = 0, card = span->first_card; c < own->cards.count; c++, card++) {
            const Triangles triangles =
                !leaves->deck.starts || is_left(&leaves->deck, card) ? kiln_deck_card(&own->deck, c) : (Triangles){0};
            for (size_t i = 0; i < (size_t)triangles.count * 3; i++) {
                indices[(size_t)starts[card] * 3 + i] =
                    span->first_vertex + triangles.indices[mirrors ? i + 2 - i % 3 * 2 : i];
            }
            starts[card + 1] = starts[card] + triangles.count;
        }
    }
    leaves->deck = (Deck){indices, starts};
}

static void join(Joining *joining) {
    Arena *scratch = joining->scratch;
    Leaves *leaves = &joining->leaves;
    list_spans(joining);
    bool has_colors = false;
    for (uint32_t m = 0; m < joining->crown->member_count; m++) {
        has_colors |= joining->crown->members[m]->leaves.colors != NULL;
    }
    const size_t count = joining->vertex_count;
    float *positions = KILN_ALLOC(scratch, float, count * 3);
    SprigInstance *instances = KILN_ALLOC(scratch, SprigInstance, leaves->cards.count);
    leaves->positions = positions;
    leaves->instances = instances;
    leaves->material_of = KILN_ALLOC(scratch, uint32_t, count);
    leaves->uvs = KILN_ALLOC(scratch, float, count * 2);
    leaves->colors = has_colors ? KILN_ALLOC(scratch, float, count * 4) : NULL;
    leaves->cards.card_of = KILN_ALLOC(scratch, uint32_t, count);
    leaves->cards.centres = KILN_ALLOC(scratch, Vec3, leaves->cards.count);
    for (uint32_t s = 0; !scratch->failed && s < joining->span_count; s++) {
        join_span(leaves, &joining->spans[s], positions, instances);
    }
    if (!scratch->failed) {
        join_decks(joining);
    }
}

// Returns the error in the joined space.
static double trim_members(Joining *joining, double fraction) {
    double error = 0;
    for (uint32_t m = 0; !joining->scratch->failed && m < joining->crown->member_count; m++) {
        CrownMember *member = joining->crown->members[m];
        Leaves *own = &member->leaves;
        const size_t target = (size_t)(own->deck.starts[own->cards.count] * fraction);
        const double trimmed = kiln_leaves_trim(own, target, joining->scratch);
        error = KILN_MAX(error, trimmed * member->sprig.scale);
        member->sprig.is_settled = false;
    }
    if (!joining->scratch->failed) {
        join_decks(joining);
    }
    return error;
}

// What a level has of the member whose spans start here, in its mesh's space.
static LeafLevel part_of_member(const Joining *joining, const Span *first, const LeafLevel *joined) {
    const CrownMember *member = first->member;
    const Leaves *own = &member->leaves;
    LeafLevel level = {
        {.indices = KILN_ALLOC(joining->results, uint32_t, (size_t)own->deck.starts[own->cards.count] * 3)},
        KILN_ALLOC(joining->results, Growth, own->cards.count),
        joined->error / member->sprig.scale};
    const Matrix back = kiln_matrix_invert(&first->transform);
    for (uint32_t c = 0; !joining->results->failed && c < own->cards.count; c++) {
        // A sprig settles when one of its instances is kept.
        const bool is_sprig = member->instances.count > 1;
        if (is_sprig ? member->sprig.is_settled : is_left(&joining->leaves.deck, first->first_card + c)) {
            kiln_triangles_append(&level.triangles, kiln_deck_card(&own->deck, c));
            level.growths[c] =
                is_sprig ? member->sprig.growth : kiln_growth_transform(&joined->growths[first->first_card + c], &back);
        }
    }
    return level;
}

static void end_lifetimes(const Joining *joining, uint32_t level) {
    for (const Span *span = joining->spans; span < joining->spans + joining->span_count; span++) {
        const uint32_t *starts = joining->leaves.deck.starts + span->first_card;
        uint8_t *lifetime = &joining->plan->plants->lifetimes[span->instance];
        if (starts[0] == starts[span->member->leaves.cards.count] && !has_bark(span->member)) {
            *lifetime = (uint8_t)KILN_MIN(*lifetime, level);
        }
    }
}

// `leaf_levels` has KILN_MAX_LEVELS for each member.
static void hand_out(const Joining *joining, const LeafLevel *joined, uint32_t index, LeafLevel *leaf_levels) {
    const SharedCrown *crown = joining->crown;
    const Span *span = joining->spans;
    for (size_t m = 0; !joining->results->failed && m < crown->member_count; m++) {
        const CrownMember *member = crown->members[m];
        MeshLevels *mesh = mesh_of(joining, member);
        const LeafLevel level = leaf_levels[m * KILN_MAX_LEVELS + index] = part_of_member(joining, span, joined);
        span += member->instances.count;
        if (has_bark(member)) {
            mesh->plant.shared_levels = &leaf_levels[m * KILN_MAX_LEVELS];
            mesh->plant.shared_level_count = index + 1;
        } else if (!joining->results->failed) {
            const Simplified cards = {level.triangles, .anchors = level.triangles.indices};
            mesh->levels[mesh->level_count++] =
                (MeshLevel){crown->levels[index].asked_ratio, level.triangles.count, level.error,
                            .parts = crown->is_dropped[index] ? NULL
                                                              : kiln_parts_build(&member->surface, &member->metric,
                                                                                 &cards, member->leaves.cards.card_of,
                                                                                 level.growths, joining->results)};
        }
    }
    end_lifetimes(joining, index);
}

// The ratio of a level, or 0 past the last.
static double ratio_of(const Joining *joining, uint32_t level) {
    const kiln_bake_options *settings = joining->plan->settings;
    if (level >= joining->plan->max_count) {
        return 0;
    }
    if (!settings->lod_auto) {
        return level < settings->lod.count ? settings->lod.items[level] : 0;
    }
    const double ratio = 1.0 / (2U << level);
    const bool has_switch_point = settings->lod_coverage.count == 0 || level + 1 < settings->lod_coverage.count;
    return has_switch_point && ratio * joining->leaves.full_triangles >= FEWEST_AUTOMATIC_TRIANGLES ? ratio : 0;
}

static void make_levels(Joining *joining) {
    SharedCrown *crown = joining->crown;
    Leaves *leaves = &joining->leaves;
    LeafLevel *leaf_levels = KILN_ALLOC(joining->results, LeafLevel, (size_t)crown->member_count * KILN_MAX_LEVELS);
    size_t kept = crown->triangles = leaves->full_triangles;
    double error = 0;
    for (uint32_t index = 0; !joining->results->failed && ratio_of(joining, index) > 0; index++) {
        assert(index < KILN_MAX_LEVELS);
        const size_t asked = KILN_MAX((size_t)(ratio_of(joining, index) * leaves->full_triangles), 1);
        const double trim_error = trim_members(joining, (double)asked / leaves->deck.starts[leaves->cards.count]);
        LeafLevel level = kiln_leaves_thin(leaves, asked, joining->scratch, joining->scratch);
        if (joining->scratch->failed) {
            return;
        }
        level.error = error = KILN_MAX(error, KILN_MAX(level.error, trim_error));
        const bool stalls = level.triangles.count > asked + asked / 10 + 2;
        crown->levels[crown->level_count++] = (MeshLevel){ratio_of(joining, index), level.triangles.count, error,
                                                          .stall = stalls ? STALL_LEAVES : STALL_NONE};
        crown->is_dropped[index] = level.triangles.count > (double)kept * KILN_MAX_KEPT;
        kept = crown->is_dropped[index] ? kept : level.triangles.count;
        hand_out(joining, &level, index, leaf_levels);
        if (stalls && joining->plan->settings->lod_auto) {
            return;
        }
    }
}

bool kiln_shared_crown_thin(const LodPlan *plan, SharedCrown *crown, Arena *results) {
    Arena scratch = {0};
    const PlantContext context = {plan->settings, plan->plants->materials, .upright = KILN_IDENTITY};
    Joining joining = {plan, crown, .leaves = {plan->work->pool, .plant = &context}, .scratch = &scratch,
                       .results = results};
    join(&joining);
    if (!scratch.failed) {
        kiln_crowns_form(&joining.leaves, &scratch, &scratch);
    }
    if (!scratch.failed) {
        const Box bounds = kiln_coarsest_crown(&joining.leaves);
        const uint32_t leader = crown->members[0]->job;
        plan->plants->jobs[leader].crown =
            (Box){kiln_add(bounds.low, joining.origin), kiln_add(bounds.high, joining.origin)};
        for (uint32_t m = 0; m < crown->member_count; m++) {
            const CrownMember *member = crown->members[m];
            plan->plants->jobs[member->job].leader = leader;
            plan->plants->jobs[member->job].is_shared = true;
            mesh_of(&joining, member)->bounds = member->surface.bounds;
            mesh_of(&joining, member)->plant.has_levels = !has_bark(member);
        }
        make_levels(&joining);
    }
    return kiln_arena_finish(&scratch) && !results->failed;
}
