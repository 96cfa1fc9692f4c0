// A triangle reads one chart, so part of a triangle that spans a seam strays. The triangle with the most stray area is
// cut, where one of its edges crosses the seam, until the level meets its goal. Where no such cut helps, the longest
// edge is halved (Rivara, "Algorithms for Refining Triangular Grids", 1984), which ends because a triangle smaller than
// the tolerance can read a single texel.
//
// A cut divides every triangle at its edge, so it leaves no T-junction. An open edge is never cut, since another mesh
// may meet it.
#include "atlas/refine.h"

#include "base/array.h"
#include "base/buckets.h"
#include "mesh/closest.h"
#include "mesh/weld.h"

#include <assert.h>

enum {
    TRIANGLES_PER_JOB = 512,
    SAMPLES_PER_LEVEL = 1 << 14,
    SEAM_HALVINGS = 4,
    MAX_RING = 64, // an edge with more triangles is not cut
};

// A triangle of the level, or a part of one. Half-edge 3 * p + c runs from corner c of piece p to the next corner.
typedef struct Piece {
    uint32_t origin;
    uint32_t points[3]; // equal where corners are joined
    uint32_t next[3];   // the half-edges of one edge form a ring
    uint32_t previous[3];
    Vec3 weights[3];
    Projection projection;
    bool is_queued;
} Piece;

typedef struct Candidate {
    double stray_area; // the piece's when it was queued
    uint32_t piece;
} Candidate;

typedef struct Refiner {
    const LevelSurface *level;
    LevelView view;
    Projection *projections; // of the level's own triangles
    KILN_ARRAY(Piece) pieces;
    KILN_ARRAY(Candidate) queue; // a binary heap, with the worst first
    uint32_t point_count;
    double stray_area; // of the queued pieces
} Refiner;

static void load_triangle(const LevelSurface *level, size_t triangle, Vec3 corners[3]) {
    for (size_t c = 0; c < 3; c++) {
        corners[c] = kiln_vec3_load(level->corners + triangle * 9 + c * 3);
    }
}

static void place_piece(const Refiner *refiner, const Piece *piece, Vec3 corners[3]) {
    Vec3 whole[3];
    load_triangle(refiner->level, piece->origin, whole);
    for (size_t c = 0; c < 3; c++) {
        corners[c] = kiln_blend(whole, piece->weights[c]);
    }
}

// ---- The queue ----

// There must be room.
static void enqueue(Refiner *refiner, uint32_t piece) {
    const Candidate added = {refiner->pieces.items[piece].projection.stray_area, piece};
    if (added.stray_area == 0) {
        return;
    }
    Candidate *heap = refiner->queue.items;
    size_t at = refiner->queue.count++;
    for (; at > 0 && heap[(at - 1) / 2].stray_area < added.stray_area; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = added;
    refiner->pieces.items[piece].is_queued = true;
    refiner->stray_area += added.stray_area;
}

// Its candidate stays in the heap, and is passed over when it comes up.
static Piece withdraw(Refiner *refiner, uint32_t index) {
    Piece *piece = &refiner->pieces.items[index];
    refiner->stray_area -= piece->is_queued ? piece->projection.stray_area : 0;
    piece->is_queued = false;
    return *piece;
}

static Candidate dequeue(Refiner *refiner) {
    Candidate *heap = refiner->queue.items;
    const size_t count = --refiner->queue.count;
    const Candidate worst = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1].stray_area > heap[child].stray_area;
        if (heap[child].stray_area <= heap[count].stray_area) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return worst;
}

// ---- The rings of half-edges ----

static uint32_t *next_of(const Refiner *refiner, uint32_t half) {
    return &refiner->pieces.items[half / 3].next[half % 3];
}

static uint32_t *previous_of(const Refiner *refiner, uint32_t half) {
    return &refiner->pieces.items[half / 3].previous[half % 3];
}

// Puts a half-edge that is in no ring into that of `member`, or into a ring of its own if the two are the same.
static void join_ring(const Refiner *refiner, uint32_t half, uint32_t member) {
    const uint32_t after = half == member ? half : *next_of(refiner, member);
    *next_of(refiner, half) = after;
    *previous_of(refiner, half) = member;
    *next_of(refiner, member) = *previous_of(refiner, after) = half;
}

static void leave_ring(const Refiner *refiner, uint32_t half) {
    *next_of(refiner, *previous_of(refiner, half)) = *next_of(refiner, half);
    *previous_of(refiner, *next_of(refiner, half)) = *previous_of(refiner, half);
}

static void replace_in_ring(const Refiner *refiner, uint32_t old, uint32_t half) {
    join_ring(refiner, half, old);
    leave_ring(refiner, old);
}

static void pair_up(const Refiner *refiner, uint32_t a, uint32_t b) {
    join_ring(refiner, a, a);
    join_ring(refiner, b, a);
}

// Counts no further than one past MAX_RING.
static uint32_t ring_size(const Refiner *refiner, uint32_t half) {
    uint32_t size = 1;
    for (uint32_t other = *next_of(refiner, half); other != half && size <= MAX_RING;
         other = *next_of(refiner, other)) {
        size++;
    }
    return size;
}

static bool add_whole_triangles(Refiner *refiner) {
    const LevelSurface *level = refiner->level;
    Arena scratch = {0};
    const VertexStream positions = kiln_float_stream(level->positions, 3);
    const uint32_t *point_of = kiln_weld(&positions, 1, level->vertex_count, &scratch);
    const uint32_t *firsts =
        point_of ? kiln_weld_edges(level->indices, level->triangle_count * 3, point_of, &scratch) : NULL;
    uint32_t *members = kiln_unset_indices(&scratch, (size_t)level->triangle_count * 3);
    const bool ok = firsts && members && KILN_RESERVE(refiner->pieces, level->triangle_count) &&
                    KILN_RESERVE(refiner->queue, level->triangle_count);
    for (uint32_t t = 0; ok && t < level->triangle_count; t++) {
        const uint32_t *indices = level->indices + (size_t)t * 3;
        const uint32_t a = point_of[indices[0]], b = point_of[indices[1]], c = point_of[indices[2]];
        KILN_APPEND(
            refiner->pieces,
            (Piece){t, {a, b, c}, .weights = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .projection = refiner->projections[t]});
        // A degenerate triangle has one edge twice, and covers nothing that could crack.
        for (uint32_t half = t * 3; a != b && b != c && c != a && half < t * 3 + 3; half++) {
            members[firsts[half]] = KILN_MIN(members[firsts[half]], half);
            join_ring(refiner, half, members[firsts[half]]);
        }
        enqueue(refiner, t);
    }
    refiner->point_count = level->vertex_count;
    kiln_arena_free(&scratch);
    return ok;
}

// ---- Cutting ----

// A piece with one corner moved to a point of it, and with the UVs that it had there.
static Piece part_of(const Piece *piece, uint32_t corner, Vec3 weights, uint32_t point) {
    Piece part = *piece;
    part.points[corner] = point;
    part.weights[corner] = kiln_blend(piece->weights, weights);
    part.projection.uvs[corner] = kiln_blend(piece->projection.uvs, weights);
    return part;
}

static Projection project_piece(const Refiner *refiner, const Piece *piece) {
    Vec3 corners[3];
    place_piece(refiner, piece, corners);
    return kiln_project_triangle(&refiner->view, corners, piece->projection.uvs);
}

// The parts of a piece that did not stray keep its UVs, and so go on sharing vertices with their neighbours.
static void settle_part(Refiner *refiner, uint32_t index) {
    Piece *part = &refiner->pieces.items[index];
    if (part->projection.stray_area > 0) {
        part->projection = project_piece(refiner, part);
        enqueue(refiner, index);
    }
}

typedef struct Cut {
    uint32_t edge;
    double along;         // has few bits, so that 1 - along is exact
    Projection halves[2]; // at the edge's start, and at its end
} Cut;

static Cut try_cut(const Refiner *refiner, const Piece *piece, uint32_t edge, double along) {
    const Vec3 weights = kiln_weights_on_edge(edge, along);
    const Piece first = part_of(piece, (edge + 1) % 3, weights, KILN_NONE);
    const Piece second = part_of(piece, edge, weights, KILN_NONE);
    return (Cut){edge, along, {project_piece(refiner, &first), project_piece(refiner, &second)}};
}

static double strays_after(const Cut *cut) {
    return cut->halves[0].stray_area + cut->halves[1].stray_area;
}

// There must be room for a piece and two candidates for each half-edge of the ring.
static void cut_edge(Refiner *refiner, uint32_t index, const Cut *cut) {
    const uint32_t chosen = index * 3 + cut->edge;
    const uint32_t start = refiner->pieces.items[index].points[cut->edge];
    const uint32_t point = refiner->point_count++;
    uint32_t rings[2] = {0}; // of the half at `start`, and of the other half
    uint32_t half = chosen;
    do {
        const uint32_t kept = half / 3, c = half % 3, following = *next_of(refiner, half);
        const Piece whole = withdraw(refiner, kept);
        const bool runs_back = whole.points[c] != start;
        const Vec3 weights = kiln_weights_on_edge(c, runs_back ? 1 - cut->along : cut->along);
        refiner->pieces.items[kept] = part_of(&whole, (c + 1) % 3, weights, point);
        const uint32_t added = KILN_APPEND(refiner->pieces, part_of(&whole, c, weights, point));
        replace_in_ring(refiner, kiln_next_corner(half), added * 3 + (c + 1) % 3);
        pair_up(refiner, kiln_next_corner(half), added * 3 + (c + 2) % 3);
        if (half == chosen) {
            rings[0] = half;
            rings[1] = added * 3 + c;
            refiner->pieces.items[kept].projection = cut->halves[0];
            refiner->pieces.items[added].projection = cut->halves[1];
            enqueue(refiner, kept);
            enqueue(refiner, added);
        } else {
            settle_part(refiner, kept);
            settle_part(refiner, added);
        }
        join_ring(refiner, half, rings[runs_back]);
        join_ring(refiner, added * 3 + c, rings[!runs_back]);
        half = following;
    } while (half != chosen);
}

// Cuts a piece whose edges are all open into three. There must be room for two pieces and three candidates.
static void cut_face(Refiner *refiner, uint32_t index) {
    const Piece whole = refiner->pieces.items[index];
    const uint32_t parts[] = {index, refiner->pieces.count, refiner->pieces.count + 1};
    const uint32_t point = refiner->point_count++;
    refiner->pieces.count += 2;
    for (uint32_t c = 0; c < 3; c++) {
        refiner->pieces.items[parts[c]] = part_of(&whole, c, (Vec3){1.0 / 3, 1.0 / 3, 1.0 / 3}, point);
    }
    for (uint32_t c = 0; c < 3; c++) {
        const uint32_t after = (c + 1) % 3;
        join_ring(refiner, parts[c] * 3 + after, parts[c] * 3 + after);
        pair_up(refiner, parts[c] * 3 + (c + 2) % 3, parts[after] * 3 + after);
        settle_part(refiner, parts[c]);
    }
}

// Where along an edge the closest chart changes, or its middle if both ends have the same.
static double find_seam(const Refiner *refiner, const Vec3 corners[3], uint32_t edge) {
    double low = 1.0 / 16, high = 1 - low;
    const uint32_t first = kiln_closest_chart(&refiner->view, corners, kiln_weights_on_edge(edge, low));
    const uint32_t last = kiln_closest_chart(&refiner->view, corners, kiln_weights_on_edge(edge, high));
    for (uint32_t i = 0; first != last && i < SEAM_HALVINGS; i++) {
        const double middle = (low + high) / 2;
        const uint32_t chart = kiln_closest_chart(&refiner->view, corners, kiln_weights_on_edge(edge, middle));
        if (chart != first && chart != last) {
            break;
        }
        *(chart == first ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

// `lengths` is 0 for an edge that may not be cut.
static Cut choose_cut(const Refiner *refiner, const Piece *piece, const Vec3 corners[3], const double lengths[3]) {
    uint32_t order[] = {0, 1, 2};
    for (size_t i = 0; i < 3; i++) {
        const uint32_t a = order[i % 2], b = order[i % 2 + 1];
        order[i % 2] = lengths[b] > lengths[a] ? b : a;
        order[i % 2 + 1] = lengths[b] > lengths[a] ? a : b;
    }
    const double before = piece->projection.stray_area;
    const Cut longest = try_cut(refiner, piece, order[0], find_seam(refiner, corners, order[0]));
    Cut best = longest;
    for (size_t i = 1; i < 3 && lengths[order[i]] > 0 && strays_after(&best) > before / 4; i++) {
        const Cut cut = try_cut(refiner, piece, order[i], find_seam(refiner, corners, order[i]));
        best = strays_after(&cut) < strays_after(&best) ? cut : best;
    }
    if (strays_after(&best) <= 0.75 * before) {
        return best;
    }
    return longest.along == 0.5 ? longest : try_cut(refiner, piece, order[0], 0.5);
}

// False when memory runs out.
static bool cut_piece(Refiner *refiner, uint32_t index) {
    const Piece piece = withdraw(refiner, index);
    const uint32_t room = refiner->level->max_triangles - refiner->pieces.count;
    Vec3 corners[3];
    place_piece(refiner, &piece, corners);
    double lengths[3];
    double longest = 0;
    uint32_t most_added = 1; // the size of the largest ring
    for (uint32_t c = 0; c < 3; c++) {
        const uint32_t added = ring_size(refiner, index * 3 + c);
        const double length = kiln_length(kiln_sub(corners[c], corners[(c + 1) % 3]));
        lengths[c] = added > 1 && added <= KILN_MIN(room, MAX_RING) ? length : 0;
        longest = KILN_MAX(longest, length);
        most_added = KILN_MAX(most_added, added);
    }
    if (!KILN_RESERVE(refiner->pieces, most_added + 1) || !KILN_RESERVE(refiner->queue, (size_t)most_added * 2 + 1)) {
        return false;
    }
    if (longest < kiln_projector_tolerance(refiner->view.projector) / 2) {
        // Its size is not why this piece strays, and the others are not cut to make up for it.
        return true;
    }
    if (lengths[0] + lengths[1] + lengths[2] > 0) {
        const Cut cut = choose_cut(refiner, &piece, corners, lengths);
        cut_edge(refiner, index, &cut);
    } else if (most_added == 1) {
        cut_face(refiner, index);
    }
    return true;
}

static bool cut_worst_pieces(Refiner *refiner, double goal) {
    bool ok = add_whole_triangles(refiner);
    while (ok && refiner->stray_area > goal && refiner->queue.count &&
           refiner->pieces.count + 2 <= refiner->level->max_triangles) {
        const Candidate worst = dequeue(refiner);
        const Piece *piece = &refiner->pieces.items[worst.piece];
        if (piece->is_queued && piece->projection.stray_area == worst.stray_area) {
            ok = cut_piece(refiner, worst.piece);
        }
    }
    assert(refiner->pieces.count <= refiner->level->max_triangles);
    return ok;
}

// ---- The whole level ----

static void project_run(void *context, size_t job) {
    const Refiner *refiner = context;
    const size_t end = KILN_MIN((job + 1) * TRIANGLES_PER_JOB, refiner->level->triangle_count);
    for (size_t t = job * TRIANGLES_PER_JOB; t < end; t++) {
        Vec3 corners[3];
        load_triangle(refiner->level, t, corners);
        refiner->projections[t] = kiln_project_triangle(&refiner->view, corners, NULL);
    }
}

static double area_of(const LevelSurface *level) {
    double area = 0;
    for (size_t t = 0; t < level->triangle_count; t++) {
        area += kiln_length(kiln_triangle_normal(level->corners + t * 9, (const uint32_t[]){0, 1, 2})) / 2;
    }
    return area;
}

static void store_uvs(const Projection *projection, float *uvs) {
    for (size_t c = 0; c < 3; c++) {
        uvs[c * 2] = (float)projection->uvs[c].x;
        uvs[c * 2 + 1] = (float)projection->uvs[c].y;
    }
}

static RefinedLevel list_triangles(const Refiner *refiner, double area, Arena *arena) {
    const uint32_t count = refiner->level->triangle_count;
    float *uvs = KILN_ALLOC(arena, float, (size_t)count * 6);
    RefinedLevel refined = {count, .uvs = uvs};
    for (size_t t = 0; uvs && area > 0 && t < count; t++) {
        refined.stray_fraction += refiner->projections[t].stray_area / area;
    }
    for (size_t t = 0; uvs && t < count; t++) {
        store_uvs(&refiner->projections[t], uvs + t * 6);
    }
    return refined;
}

static RefinedLevel list_pieces(const Refiner *refiner, double area, Arena *arena) {
    const uint32_t count = refiner->pieces.count;
    float *uvs = KILN_ALLOC(arena, float, (size_t)count * 6);
    float *weights = KILN_ALLOC(arena, float, (size_t)count * 9);
    uint32_t *origins = KILN_ALLOC(arena, uint32_t, count);
    RefinedLevel refined = {count, uvs, origins, .weights = weights};
    if (arena->failed) {
        return refined;
    }
    for (uint32_t i = 0; i < count; i++) {
        origins[i] = refiner->pieces.items[i].origin;
    }
    const Buckets by_origin = kiln_buckets_create(arena, origins, count, refiner->level->triangle_count);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const Piece *piece = &refiner->pieces.items[by_origin.members[i]];
        origins[i] = piece->origin;
        store_uvs(&piece->projection, uvs + i * 6);
        for (size_t c = 0; c < 3; c++) {
            kiln_vec3_store(weights + i * 9 + c * 3, piece->weights[c]);
        }
        refined.stray_fraction += piece->projection.stray_area / area;
    }
    return refined;
}

RefinedLevel kiln_refine_level(Pool *pool, const Projector *projector, const LevelSurface *level, Arena *arena) {
    const double area = area_of(level);
    Refiner refiner = {level,
                       {projector, level->group, level->is_reversed, area / SAMPLES_PER_LEVEL},
                       .projections = KILN_ALLOC(arena, Projection, level->triangle_count)};
    if (!refiner.projections) {
        return (RefinedLevel){0};
    }
    kiln_pool_for(pool, (level->triangle_count + TRIANGLES_PER_JOB - 1) / TRIANGLES_PER_JOB, project_run, &refiner);
    RefinedLevel refined = list_triangles(&refiner, area, arena);
    if (refined.stray_fraction > KILN_STRAY_GOAL && level->triangle_count < level->max_triangles) {
        arena->failed |= !cut_worst_pieces(&refiner, KILN_STRAY_GOAL * area);
    }
    if (refiner.pieces.count > level->triangle_count) {
        refined = list_pieces(&refiner, area, arena);
    }
    kiln_heap_free(refiner.pieces.items);
    kiln_heap_free(refiner.queue.items);
    return refined;
}
