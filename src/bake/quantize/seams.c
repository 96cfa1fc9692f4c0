// Points that coincide must still coincide after rounding. Those of one group round alike. Those that different grids
// would part are pinned: they stay where they are.
#include "bake/quantize/lanes.h"
#include "base/union_find.h"
#include "mesh/cells.h"

#include <stdlib.h>

enum {
    MAX_COMPARISONS = 64, // for one point in one cell; in a denser instance group it is pinned unseen
    CELL_BITS = 8,        // a cell's side is 2^8 times the typical noise
};

// Two bits for each axis: whether the point lies below the inner box, and above it. A flat axis has neither.
static uint8_t faces_at(Float4 position, Extent inner) {
    const Int4 is_low = position <= inner.low, is_high = position >= inner.high;
    const uint32_t low = kiln_lane_bits(is_low & ~is_high), high = kiln_lane_bits(is_high & ~is_low);
    return (uint8_t)((low & 7) | (high & 7) << 3);
}

// Each edge in a face of the box adds to a sum at both its ends, and the same edge the other way takes that off again.
static void sum_edges(const SurfacePatch *patch, uint32_t first, const uint8_t *faces, uint32_t *sums) {
    for (size_t t = 0; t < patch->triangle_count; t++) {
        const uint32_t *own = patch->indices.items + t * 3;
        const uint32_t a = faces[own[0] - first], b = faces[own[1] - first], c = faces[own[2] - first];
        for (size_t k = 0; ((a & b) | (b & c) | (c & a)) && k < 3; k++) {
            const uint32_t from = own[k] - first;
            const uint32_t to = own[(k + 1) % 3] - first;
            if (faces[from] & faces[to]) {
                sums[from] += to + 1;
                sums[to] -= from + 1;
            }
        }
    }
}

// A tile meets its neighbours, which may be in other files, at open edges in the faces of its box.
void kiln_quantize_pin_tile_borders(const QuantizePlan *plan, uint32_t index, Arena *scratch) {
    const GridGroup *group = &plan->groups[index];
    const uint32_t first = group->first_vertex;
    uint8_t *faces = KILN_ALLOC(scratch, uint8_t, group->vertex_count);
    uint32_t *sums = KILN_ALLOC(scratch, uint32_t, group->vertex_count);
    for (uint32_t i = 0; !scratch->failed && group->step > 0 && i < kiln_bucket_size(&plan->members, index); i++) {
        const MeshShape *shape = &plan->shapes[kiln_bucket(&plan->members, index)[i]];
        const Indices points = shape->points;
        const float noise = (float)(kiln_box_longest_side(&shape->bounds) * 0x1p-20);
        const Extent inner = {kiln_float4(shape->bounds.low) + noise, kiln_float4(shape->bounds.high) - noise};
        for (uint32_t k = 0; k < points.count; k++) {
            faces[points.items[k] - first] = faces_at(kiln_point_float4(plan, points.items[k]), inner);
            sums[points.items[k] - first] = 0;
        }
        for (uint32_t p = 0; p < shape->patch_count; p++) {
            sum_edges(&shape->patches[p], first, faces, sums);
        }
        for (uint32_t k = 0; k < points.count; k++) {
            if (sums[points.items[k] - first]) {
                plan->vertices.extra_bits[points.items[k]] = EXACT_BITS;
            }
        }
    }
}

// A point of an instance, in each cell that its noise reaches.
typedef struct Entry {
    uint32_t point;
    uint32_t instance;
    uint32_t key; // more bits of the cell's hash
    uint32_t next;
} Entry;

typedef struct Seams {
    const QuantizePlan *plan;
    double per_cell;
    uint32_t shift;
    uint32_t *heads;
    uint8_t *filters; // for each bucket, a bit from the key of each entry: most points meet nothing
    KILN_ARRAY(Entry) entries;
    uint32_t *sets; // of points that coincide anywhere
    bool *is_pinned;
} Seams;

static bool round_alike(const QuantizePlan *plan, const GridInstance *a, uint32_t point_a, const GridInstance *b,
                        uint32_t point_b) {
    const float *first = kiln_point_position(plan, point_a);
    const float *second = kiln_point_position(plan, point_b);
    bool alike = a->step > 0 && ldexp(a->step, -plan->vertices.extra_bits[point_a]) ==
                                    ldexp(b->step, -plan->vertices.extra_bits[point_b]);
    for (size_t i = 0; alike && i < 16; i++) {
        alike = a->matrix.m[i] == b->matrix.m[i];
    }
    return alike && first[0] == second[0] && first[1] == second[1] && first[2] == second[2];
}

static uint32_t key_of(uint64_t hash) {
    return (uint32_t)(hash >> 8);
}

// Whether the point met one of another instance, which then stands for it.
static bool meet(const Seams *seams, uint32_t index, uint32_t point, Vec3 place, uint64_t hash) {
    const QuantizePlan *plan = seams->plan;
    const GridInstance *own = &plan->instances[index];
    bool met = false;
    uint32_t comparisons = 0;
    for (uint32_t e = seams->heads[hash >> seams->shift]; e != KILN_NONE; e = seams->entries.items[e].next) {
        const Entry *entry = &seams->entries.items[e];
        if (++comparisons > MAX_COMPARISONS) {
            seams->is_pinned[point] = true;
            break;
        }
        if (entry->key != key_of(hash)) {
            continue;
        }
        const GridInstance *other = &plan->instances[entry->instance];
        const Vec3 gap = kiln_sub(place, kiln_point_in_world(plan, other, entry->point));
        if (kiln_dot(gap, gap) <= (own->noise + other->noise) * (own->noise + other->noise)) {
            kiln_sets_join(seams->sets, point, entry->point);
            seams->is_pinned[point] |= !round_alike(plan, own, point, other, entry->point);
            met = true;
        }
    }
    return met;
}

// Made positive, and offset by a fraction that keeps round coordinates off the cells' borders.
static double clamped(double coordinate) {
    const double above = KILN_MAX(coordinate, -0x1p40);
    return KILN_MIN(above, 0x1p40) + (0x1p41 + 0.382);
}

static uint8_t filter_bit(uint32_t key) {
    return (uint8_t)(1U << (key >> 29));
}

static bool visit_point(Seams *seams, uint32_t index, uint32_t point, bool is_last) {
    const GridInstance *instance = &seams->plan->instances[index];
    const Vec3 place = kiln_point_in_world(seams->plan, instance, point);
    const Vec3 scaled = kiln_scale(place, seams->per_cell);
    const Vec3 at = {clamped(scaled.x), clamped(scaled.y), clamped(scaled.z)};
    const double reach = KILN_MIN(instance->noise * seams->per_cell, 0.5);
    const Cell3 low = {(int64_t)(at.x - reach), (int64_t)(at.y - reach), (int64_t)(at.z - reach)};
    const Cell3 high = {(int64_t)(at.x + reach), (int64_t)(at.y + reach), (int64_t)(at.z + reach)};
    for (int64_t x = low.x; x <= high.x; x++) {
        for (int64_t y = low.y; y <= high.y; y++) {
            for (int64_t z = low.z; z <= high.z; z++) {
                const uint64_t hash =
                    (((uint64_t)x * KILN_GOLDEN_RATIO + (uint64_t)y) * KILN_GOLDEN_RATIO + (uint64_t)z) *
                    KILN_GOLDEN_RATIO;
                const Entry entry = {point, index, key_of(hash), (uint32_t)(hash >> seams->shift)};
                const bool met =
                    (seams->filters[entry.next] & filter_bit(entry.key)) && meet(seams, index, point, place, hash);
                if (!met && !is_last && !KILN_PUSH(seams->entries, entry)) {
                    return false;
                }
            }
        }
    }
    return true;
}

// An instance's points are linked into their cells only afterwards, as they need not meet each other.
static bool visit_instance(Seams *seams, uint32_t index, bool is_last) {
    const Indices points = seams->plan->shapes[seams->plan->instances[index].mesh].points;
    const uint32_t first = seams->entries.count;
    for (uint32_t i = 0; i < points.count; i++) {
        if (!visit_point(seams, index, points.items[i], is_last)) {
            return false;
        }
    }
    for (uint32_t e = first; e < seams->entries.count; e++) {
        seams->filters[seams->entries.items[e].next] |= filter_bit(seams->entries.items[e].key);
        uint32_t *head = &seams->heads[seams->entries.items[e].next];
        seams->entries.items[e].next = *head;
        *head = e;
    }
    return true;
}

static void pin_sets(const Seams *seams) {
    const Vertices *all = &seams->plan->vertices;
    for (uint32_t v = 0; v < all->count; v++) {
        seams->sets[v] = seams->sets[seams->sets[v]];
        seams->is_pinned[seams->sets[v]] |= seams->is_pinned[v];
    }
    for (uint32_t v = 0; v < all->count; v++) {
        all->extra_bits[v] = seams->is_pinned[seams->sets[v]] ? EXACT_BITS : all->extra_bits[v];
    }
}

bool kiln_quantize_close_seams(QuantizePlan *plan) {
    uint64_t point_count = 0;
    uint32_t largest = 0, largest_count = 0;
    int64_t exponents = 0;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        const uint32_t count = plan->shapes[plan->instances[i].mesh].points.count;
        point_count += count;
        exponents += (int64_t)count * ilogb(KILN_MIN(KILN_MAX(plan->instances[i].noise, 0x1p-100), 0x1p100));
        largest = count > largest_count ? i : largest;
        largest_count = KILN_MAX(count, largest_count);
    }
    if (point_count == 0 || point_count == largest_count) {
        return true; // a seam takes the points of two instances
    }
    Arena scratch = {0};
    const uint32_t shift = (uint32_t)__builtin_clzll(point_count - largest_count);
    Seams seams = {plan,
                   ldexp(1, -(int)(exponents / (int64_t)point_count) - CELL_BITS),
                   shift,
                   kiln_unset_indices(&scratch, (UINT64_MAX >> shift) + 1),
                   KILN_ZEROED(&scratch, uint8_t, (UINT64_MAX >> shift) + 1),
                   .sets = kiln_sets_create(&scratch, plan->vertices.count),
                   .is_pinned = KILN_ZEROED(&scratch, bool, plan->vertices.count)};
    bool ok = !scratch.failed && seams.sets && KILN_RESERVE(seams.entries, (point_count - largest_count) * 9 / 8) &&
              seams.entries.items;
    for (uint32_t i = 0; ok && i < plan->instance_count; i++) {
        ok = i == largest || visit_instance(&seams, i, false);
    }
    ok = ok && visit_instance(&seams, largest, true);
    if (ok) {
        pin_sets(&seams);
    }
    kiln_heap_free(seams.entries.items);
    kiln_arena_free(&scratch);
    return ok;
}
