// Groups the primitives of different nodes by anchor and by place into clusters, and those of one layout in a cluster
// into batches.
#include "bake/merge/plan.h"

#include "base/buckets.h"
#include "query/materials.h"
#include "query/node_roles.h"

#include <string.h>

enum {
    // Up to this size, a copy of a repeated shape packs into about as many bytes as the node that draws it.
    MAX_COPIED_VERTICES = 64,
    // The side of a cluster is at most this many times that of its smallest piece, and this many metres. A float is
    // then exact to about a two-thousandth of each piece, and a quarter of a millimetre.
    MAX_SIZES_ACROSS = 8192,
    MAX_METRES_ACROSS = 4096,
};

static bool list_draws(MergePlan *plan, Arena *arena) {
    const Document *document = plan->parts.document;
    size_t count = 0;
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const uint32_t mesh = document->nodes.items[n].mesh;
        count += mesh == KILN_NONE ? 0 : document->meshes.items[mesh].primitive_count;
    }
    plan->draws = count < KILN_NONE ? KILN_ALLOC(arena, MergeDraw, count) : NULL;
    for (uint32_t n = 0; plan->draws && n < document->nodes.count; n++) {
        const uint32_t mesh = document->nodes.items[n].mesh;
        for (uint32_t p = 0; mesh != KILN_NONE && p < document->meshes.items[mesh].primitive_count; p++) {
            plan->draws[plan->draw_count++] =
                (MergeDraw){.node = n, .part = plan->parts.firsts[mesh] + p, .reason = plan->eligibilities[n].reason};
        }
    }
    return plan->draws;
}

static bool keeps_lengths(const Matrix *matrix) {
    bool keeps = true;
    for (size_t c = 0; c < 3; c++) {
        keeps &= fabs(kiln_length(kiln_matrix_column(matrix, c)) - 1) < 1e-4;
    }
    return keeps;
}

// An attribute of the author's own with three components may be a point or a direction, or neither.
static bool has_unknown_vectors(const Document *document, Attributes attributes) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        const Shape shape = document->accessors.items[attributes.items[i].accessor].format.shape;
        if (attributes.items[i].name[0] == '_' && (shape == SHAPE_VEC3 || shape > SHAPE_VEC4)) {
            return true;
        }
    }
    return false;
}

static bool is_blended(const Document *document, uint32_t material) {
    return material != KILN_NONE &&
           (kiln_alpha_mode(document, material) == ALPHA_BLEND ||
            (kiln_material_hints(document->materials.items[material].object.name) & MATERIAL_HINT_ALPHA));
}

static UnmergedReason reason_of_draw(const Document *document, const Primitive *primitive, const Matrix *matrix) {
    return json_object_size(primitive->rest) || has_unknown_vectors(document, primitive->attributes) ? UNMERGED_DATA
           : is_blended(document, primitive->material)                                               ? UNMERGED_BLENDED
           : kiln_has_volume(document, primitive->material) && !keeps_lengths(matrix)                ? UNMERGED_VOLUME
           : !isnormal(kiln_matrix_determinant(matrix)) ? UNMERGED_TRANSFORM
                                                        : UNMERGED_NONE;
}

static bool is_free(const MergePlan *plan, const MergeDraw *draw) {
    return draw->reason == UNMERGED_NONE && plan->parts.items[draw->part].is_wanted;
}

// Only parts whose layout has two free draws are read, so a file with nothing to merge costs next to nothing.
static void choose_parts(MergePlan *plan, Arena *arena) {
    uint32_t *free_draws = KILN_ZEROED(arena, uint32_t, plan->parts.count);
    for (MergeDraw *draw = plan->draws; free_draws && draw < plan->draws + plan->draw_count; draw++) {
        const MergePart *part = &plan->parts.items[draw->part];
        if (draw->reason == UNMERGED_NONE) {
            draw->reason =
                reason_of_draw(plan->parts.document, part->primitive, &plan->eligibilities[draw->node].matrix);
        }
        if (draw->reason == UNMERGED_NONE && part->layout != KILN_NONE) {
            free_draws[part->layout]++;
        }
    }
    for (uint32_t d = 0; free_draws && d < plan->draw_count; d++) {
        MergePart *part = &plan->parts.items[plan->draws[d].part];
        part->is_wanted = part->layout != KILN_NONE && free_draws[part->layout] > 1;
    }
}

// By content, as equal data is stored once whichever meshes hold it.
static void exclude_repeated(MergePlan *plan, Arena *arena) {
    Digest *digests = KILN_ALLOC(arena, Digest, plan->draw_count);
    IndexSet shapes = kiln_index_set_create(arena, plan->draw_count);
    for (uint32_t d = 0; !arena->failed && d < plan->draw_count; d++) {
        const MergePart *part = &plan->parts.items[plan->draws[d].part];
        digests[d] = part->digest;
        const uint32_t first =
            part->vertex_count > MAX_COPIED_VERTICES ? kiln_intern_item(&shapes, digests, sizeof *digests, d) : d;
        MergeDraw *both[] = {&plan->draws[first], &plan->draws[d]};
        for (size_t i = 0; first != d && i < 2; i++) {
            both[i]->reason = both[i]->reason == UNMERGED_NONE ? UNMERGED_REPEATED : both[i]->reason;
        }
    }
}

// Fails for what floats cannot hold.
static bool transform_box(const Box *box, const Matrix *matrix, Box *result) {
    bool fits = true;
    *result = KILN_EMPTY_BOX;
    for (uint32_t i = 0; i < 8; i++) {
        const Vec3 point = kiln_transform_point(matrix, kiln_box_corner(box, i));
        fits &= kiln_length(point) < 1e30;
        kiln_box_include(result, point);
    }
    return fits;
}

typedef struct ClusterKey {
    double anchor;
    double side; // 0 for the cluster that spans its anchor's draws
    Vec3 cell;
} ClusterKey;

static ClusterKey cluster_key(const MergeDraw *draw, const MergeEligibility *eligibility, const Box *all) {
    const double size = kiln_box_longest_side(&draw->box);
    const double reach =
        fmax(size * 2, fmin(size > 0 ? size * MAX_SIZES_ACROSS : INFINITY,
                            eligibility->metres > 0 ? MAX_METRES_ACROSS / eligibility->metres : INFINITY));
    if (kiln_box_longest_side(all) <= reach) {
        return (ClusterKey){.anchor = eligibility->anchor};
    }
    // Sides are powers of 16, so that pieces of about one size share a grid. Adding zero drops the sign of -0.
    int exponent;
    frexp(reach, &exponent);
    const double side = ldexp(1, 4 * (int)floor((exponent - 1) / 4.0));
    const Vec3 at = kiln_scale(kiln_box_centre(&draw->box), 1 / side);
    return (ClusterKey){eligibility->anchor, side, {rint(at.x) + 0.0, rint(at.y) + 0.0, rint(at.z) + 0.0}};
}

static void choose_clusters(MergePlan *plan, Arena *arena) {
    const size_t anchor_count = (size_t)plan->parts.document->nodes.count + plan->parts.document->scenes.count;
    Box *spans = KILN_ALLOC(arena, Box, anchor_count);
    ClusterKey *keys = KILN_ALLOC(arena, ClusterKey, plan->draw_count);
    IndexSet clusters = kiln_index_set_create(arena, plan->draw_count);
    if (arena->failed) {
        return;
    }
    for (size_t a = 0; a < anchor_count; a++) {
        spans[a] = KILN_EMPTY_BOX;
    }
    for (MergeDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        const MergeEligibility *eligibility = &plan->eligibilities[draw->node];
        if (!is_free(plan, draw)) {
            continue;
        }
        if (transform_box(&plan->parts.items[draw->part].box, &eligibility->matrix, &draw->box)) {
            kiln_box_join(&spans[eligibility->anchor], &draw->box);
        } else {
            draw->reason = UNMERGED_TRANSFORM;
        }
    }
    for (uint32_t d = 0; d < plan->draw_count; d++) {
        MergeDraw *draw = &plan->draws[d];
        const MergeEligibility *eligibility = &plan->eligibilities[draw->node];
        draw->cluster = KILN_NONE;
        if (is_free(plan, draw)) {
            keys[d] = cluster_key(draw, eligibility, &spans[eligibility->anchor]);
            draw->cluster = kiln_intern_item(&clusters, keys, sizeof *keys, d);
            draw->is_remote = keys[d].side > 0;
        }
    }
}

// For each draw, the first of its cluster and layout, or KILN_NONE.
static uint32_t *find_leaders(const MergePlan *plan, Arena *arena) {
    uint64_t *keys = KILN_ALLOC(arena, uint64_t, plan->draw_count);
    uint32_t *leaders = KILN_ALLOC(arena, uint32_t, plan->draw_count);
    IndexSet seen = kiln_index_set_create(arena, plan->draw_count);
    for (uint32_t d = 0; !arena->failed && d < plan->draw_count; d++) {
        const MergeDraw *draw = &plan->draws[d];
        keys[d] = (uint64_t)draw->cluster << 32 | plan->parts.items[draw->part].layout;
        leaders[d] = draw->cluster == KILN_NONE ? KILN_NONE : kiln_intern_item(&seen, keys, sizeof *keys, d);
    }
    return leaders;
}

static void add_batch(MergePlan *plan, const uint32_t *members, uint32_t count, Box *span, Arena *arena) {
    MergePiece *pieces = KILN_ALLOC(arena, MergePiece, count);
    for (uint32_t i = 0; pieces && i < count; i++) {
        const MergeDraw *draw = &plan->draws[members[i]];
        pieces[i] = (MergePiece){draw->part, &plan->eligibilities[draw->node].matrix};
    }
    const MergeBatch batch = {.pieces = pieces, .count = count};
    if (!pieces || !kiln_batch_fits(&plan->parts, &batch)) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        plan->draws[members[i]].is_joined = true;
        kiln_box_join(span, &plan->draws[members[i]].box);
    }
    plan->batch_clusters[plan->batch_count] = plan->draws[members[0]].cluster;
    plan->batches[plan->batch_count++] = batch;
}

// The anchor's own origin if that is near. Otherwise one that engines, whose nodes hold floats, read exactly.
static Vec3 choose_origin(const Box *span) {
    const Vec3 centre = kiln_box_centre(span);
    float rounded[3];
    kiln_vec3_store(rounded, centre);
    return kiln_length(centre) <= kiln_box_longest_side(span) ? (Vec3){0} : kiln_vec3_load(rounded);
}

static void form_batches(MergePlan *plan, Arena *arena) {
    const uint32_t count = plan->draw_count;
    const uint32_t *leaders = find_leaders(plan, arena);
    uint32_t *clusters = KILN_ALLOC(arena, uint32_t, count);
    plan->batches = KILN_ALLOC(arena, MergeBatch, count / 2);
    plan->batch_clusters = KILN_ALLOC(arena, uint32_t, count / 2);
    if (arena->failed) {
        return;
    }
    const Buckets by_leader = kiln_buckets_create(arena, leaders, count, count);
    for (uint32_t d = 0; !arena->failed && d < count; d++) {
        clusters[d] = kiln_bucket_size(&by_leader, d) > 1 ? plan->draws[d].cluster : KILN_NONE;
    }
    const Buckets by_cluster = arena->failed ? (Buckets){0} : kiln_buckets_create(arena, clusters, count, count);
    for (uint32_t cluster = 0; !arena->failed && cluster < count; cluster++) {
        const uint32_t first = plan->batch_count;
        Box span = KILN_EMPTY_BOX;
        for (uint32_t i = 0; i < kiln_bucket_size(&by_cluster, cluster); i++) {
            const uint32_t leader = kiln_bucket(&by_cluster, cluster)[i];
            add_batch(plan, kiln_bucket(&by_leader, leader), kiln_bucket_size(&by_leader, leader), &span, arena);
        }
        for (uint32_t b = first; b < plan->batch_count; b++) {
            plan->batches[b].origin = choose_origin(&span);
        }
    }
}

bool kiln_plan_merge(const Work *work, const BakeSettings *settings, const Document *document, MergePlan *plan,
                     Arena *arena) {
    *plan = (MergePlan){.parts = kiln_list_parts(document, arena),
                        .eligibilities = kiln_find_merge_eligibilities(document, settings, arena)};
    if (arena->failed || !list_draws(plan, arena)) {
        return false;
    }
    choose_parts(plan, arena);
    if (arena->failed || !kiln_read_parts(work, &plan->parts, arena)) {
        return false;
    }
    exclude_repeated(plan, arena);
    choose_clusters(plan, arena);
    form_batches(plan, arena);
    return !arena->failed;
}
