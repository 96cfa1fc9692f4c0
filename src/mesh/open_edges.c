// Welding a whole scan to find that it is closed would be slow. Round an inner vertex, each neighbour is entered as
// often as it is left, so sums of hashes tell which vertices are on a border or a seam, and only those are welded.
#include "mesh/open_edges.h"

#include "mesh/weld.h"

#include <float.h>
#include <string.h>

// ---- Finding open edges ----

typedef struct Balance {
    uint32_t edges;     // zero if every edge has a reverse
    uint32_t triangles; // zero if every triangle has a reverse
} Balance;

static uint32_t scramble(uint32_t vertex) {
    const uint64_t product = (vertex + 1ULL) * 0x9E3779B97F4A7C15U;
    return (uint32_t)((product ^ product >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

// Numbers the vertices that may be on an open edge, and returns how many there are.
static uint32_t number_candidates(const uint32_t *indices, size_t index_count, uint32_t vertex_count,
                                  uint32_t *number_of, Arena *scratch) {
    Balance *balances = KILN_ZEROED(scratch, Balance, vertex_count);
    for (size_t i = 0; balances && i < index_count; i += 3) {
        const uint32_t a = scramble(indices[i]);
        const uint32_t b = scramble(indices[i + 1]);
        const uint32_t c = scramble(indices[i + 2]);
        const uint32_t steps[] = {b - c, c - a, a - b};
        // Reversing the triangle negates this. Unlike a polynomial, it does not cancel round a fan.
        const uint32_t size = scramble(a + b + c) | 1;
        const uint32_t signed_size = (a < b) + (b < c) + (c < a) == 2 ? size : -size;
        for (size_t corner = 0; corner < 3; corner++) {
            balances[indices[i + corner]].edges += steps[corner];
            balances[indices[i + corner]].triangles += signed_size;
        }
    }
    uint32_t count = 0;
    for (uint32_t v = 0; balances && v < vertex_count; v++) {
        number_of[v] = balances[v].edges != 0 || balances[v].triangles == 0 ? count++ : KILN_NONE;
    }
    return count;
}

static void weld_candidates(const float *positions, uint32_t vertex_count, const uint32_t *number_of, uint32_t count,
                            uint32_t *end_of, Arena *scratch) {
    float *points = KILN_ALLOC(scratch, float, (size_t)count * 3);
    uint32_t *vertices = KILN_ALLOC(scratch, uint32_t, count);
    for (uint32_t v = 0; !scratch->failed && v < vertex_count; v++) {
        end_of[v] = v;
        if (number_of[v] != KILN_NONE) {
            vertices[number_of[v]] = v;
            memcpy(points + (size_t)number_of[v] * 3, positions + (size_t)v * 3, 3 * sizeof(float));
        }
    }
    const VertexStream stream = kiln_float_stream(points, 3);
    const uint32_t *firsts = scratch->failed ? NULL : kiln_weld(&stream, 1, count, scratch);
    for (uint32_t i = 0; firsts && i < count; i++) {
        end_of[vertices[i]] = vertices[firsts[i]];
    }
}

// A triangle's edge between two candidates, listed under its lower end.
typedef struct HalfEdge {
    uint32_t upper;
    uint32_t apex;
} HalfEdge;

// Without `halves`, counts each vertex's into starts[vertex + 2]. With it, fills it, which moves each start down by
// one.
static void list_halves(const uint32_t *indices, size_t index_count, const uint32_t *number_of, const uint32_t *end_of,
                        uint32_t *starts, HalfEdge *halves) {
    for (const uint32_t *triangle = indices; triangle < indices + index_count; triangle += 3) {
        const bool is_candidate[] = {number_of[triangle[0]] != KILN_NONE, number_of[triangle[1]] != KILN_NONE,
                                     number_of[triangle[2]] != KILN_NONE};
        if (is_candidate[0] + is_candidate[1] + is_candidate[2] < 2) {
            continue;
        }
        const uint32_t ends[] = {end_of[triangle[0]], end_of[triangle[1]], end_of[triangle[2]]};
        for (size_t c = 0; c < 3 && ends[0] != ends[1] && ends[1] != ends[2] && ends[2] != ends[0]; c++) {
            const size_t next = (c + 1) % 3;
            const uint32_t lower = KILN_MIN(ends[c], ends[next]);
            if (is_candidate[c] && is_candidate[next] && halves) {
                halves[starts[lower + 1]++] = (HalfEdge){KILN_MAX(ends[c], ends[next]), ends[(c + 2) % 3]};
            } else if (is_candidate[c] && is_candidate[next]) {
                starts[lower + 2]++;
            }
        }
    }
}

// What is known of the edge from the vertex at hand to another.
typedef struct Spoke {
    uint32_t owner; // one more than the vertex that this holds for
    uint32_t apex;  // KILN_NONE once the edge is closed or listed
} Spoke;

static uint32_t keep_open(const float *positions, uint32_t vertex_count, const uint32_t *starts, const HalfEdge *halves,
                          Spoke *spokes, OpenEdge *edges) {
    uint32_t count = 0;
    for (uint32_t v = 0; v < vertex_count; v++) {
        for (const HalfEdge *half = halves + starts[v]; half < halves + starts[v + 1]; half++) {
            Spoke *spoke = &spokes[half->upper];
            if (spoke->owner != v + 1) {
                *spoke = (Spoke){v + 1, half->apex};
            } else if (spoke->apex != KILN_NONE) {
                // Apexes need not be candidates, and so may not be welded.
                const float *a = positions + (size_t)spoke->apex * 3;
                const float *b = positions + (size_t)half->apex * 3;
                spoke->apex = a[0] == b[0] && a[1] == b[1] && a[2] == b[2] ? spoke->apex : KILN_NONE;
            }
        }
        for (const HalfEdge *half = halves + starts[v]; half < halves + starts[v + 1]; half++) {
            if (spokes[half->upper].apex != KILN_NONE) {
                spokes[half->upper].apex = KILN_NONE;
                edges[count++] = (OpenEdge){{v, half->upper}};
            }
        }
    }
    return count;
}

OpenEdges kiln_open_edges_find(const float *positions, uint32_t vertex_count, const uint32_t *indices,
                               uint32_t triangle_count, Arena *arena) {
    const size_t index_count = (size_t)triangle_count * 3;
    Arena scratch = {0};
    uint32_t *number_of = KILN_ALLOC(&scratch, uint32_t, vertex_count);
    const uint32_t candidates =
        number_of ? number_candidates(indices, index_count, vertex_count, number_of, &scratch) : 0;
    uint32_t *end_of = candidates ? KILN_ALLOC(arena, uint32_t, vertex_count) : NULL;
    uint32_t *starts = end_of ? KILN_ZEROED(&scratch, uint32_t, (size_t)vertex_count + 2) : NULL;
    OpenEdges result = {.end_of = end_of};
    if (starts) {
        weld_candidates(positions, vertex_count, number_of, candidates, end_of, &scratch);
    }
    if (starts && !scratch.failed) {
        list_halves(indices, index_count, number_of, end_of, starts, NULL);
        for (size_t v = 0; v < vertex_count; v++) {
            starts[v + 2] += starts[v + 1];
        }
        HalfEdge *halves = KILN_ALLOC(&scratch, HalfEdge, starts[vertex_count + 1]);
        OpenEdge *edges = KILN_ALLOC(&scratch, OpenEdge, starts[vertex_count + 1]);
        Spoke *spokes = KILN_ZEROED(&scratch, Spoke, vertex_count);
        if (!scratch.failed) {
            list_halves(indices, index_count, number_of, end_of, starts, halves);
            const uint32_t count = keep_open(positions, vertex_count, starts, halves, spokes, edges);
            result.items = KILN_COPY(arena, OpenEdge, edges, count);
            result.count = result.items ? count : 0;
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return result;
}

// ---- The sides of a tile ----

// Fractions of the box. A border that fills a face from side to side is a cut. A shorter one, such as the end of a
// road, counts only if the module goes on through another face too.
static const double FULL_SPAN = 0.9;
static const double PARTIAL_SPAN = 0.1;

// Face 2 * axis is the low one, and 2 * axis + 1 the high one.
typedef struct Faces {
    float planes[6];
    float sizes[3]; // 0 along a flat axis
    float tolerances[3];
} Faces;

static Faces faces_of(const float *positions, uint32_t vertex_count) {
    Faces faces = {.planes = {INFINITY, -INFINITY, INFINITY, -INFINITY, INFINITY, -INFINITY}};
    for (size_t v = 0; v < vertex_count; v++) {
        for (size_t axis = 0; axis < 3; axis++) {
            faces.planes[axis * 2] = KILN_MIN(positions[v * 3 + axis], faces.planes[axis * 2]);
            faces.planes[axis * 2 + 1] = KILN_MAX(positions[v * 3 + axis], faces.planes[axis * 2 + 1]);
        }
    }
    float longest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        faces.sizes[axis] = faces.planes[axis * 2 + 1] - faces.planes[axis * 2];
        longest = KILN_MAX(faces.sizes[axis], longest);
    }
    for (size_t axis = 0; axis < 3; axis++) {
        const float furthest = KILN_MAX(-faces.planes[axis * 2], faces.planes[axis * 2 + 1]);
        faces.tolerances[axis] = 1e-5F * longest + FLT_EPSILON * furthest;
        faces.sizes[axis] = faces.sizes[axis] > 10 * faces.tolerances[axis] ? faces.sizes[axis] : 0;
    }
    return faces;
}

// A bit for each face that the point lies in.
static uint32_t faces_at(const Faces *faces, const float *point) {
    uint32_t bits = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const uint32_t low = point[axis] - faces->planes[axis * 2] <= faces->tolerances[axis];
        const uint32_t high = faces->planes[axis * 2 + 1] - point[axis] <= faces->tolerances[axis];
        bits |= faces->sizes[axis] > 0 ? (low | high << 1) << axis * 2 : 0;
    }
    return bits;
}

// The most of the box that these lengths along the axes cover.
static double span_of(const Faces *faces, Vec3 lengths) {
    const double along[] = {lengths.x, lengths.y, lengths.z};
    double span = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        span = faces->sizes[axis] > 0 ? KILN_MAX(along[axis] / faces->sizes[axis], span) : span;
    }
    return span;
}

// A bit for each face whose border is a side.
static uint32_t sides_among(const double spans[6]) {
    uint32_t partial = 0;
    bool is_cut = false;
    for (uint32_t face = 0; face < 6; face++) {
        partial |= (uint32_t)(spans[face] >= PARTIAL_SPAN) << face;
        is_cut |= spans[face] >= FULL_SPAN;
    }
    return is_cut || (partial & (partial - 1)) ? partial : 0;
}

bool kiln_may_have_tile_sides(const float *positions, uint32_t vertex_count) {
    const Faces faces = faces_of(positions, vertex_count);
    Box touched[6] = {KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX};
    for (size_t v = 0; v < vertex_count; v++) {
        for (uint32_t bits = faces_at(&faces, positions + v * 3); bits; bits &= bits - 1) {
            kiln_box_include(&touched[__builtin_ctz(bits)], kiln_vec3_load(positions + v * 3));
        }
    }
    double spans[6];
    for (size_t face = 0; face < 6; face++) {
        spans[face] = span_of(&faces, kiln_box_size(&touched[face]));
    }
    return sides_among(spans) != 0;
}

static uint32_t faces_of_edge(const Faces *faces, const float *positions, OpenEdge edge) {
    return faces_at(faces, positions + (size_t)edge.ends[0] * 3) &
           faces_at(faces, positions + (size_t)edge.ends[1] * 3);
}

void kiln_mark_tile_sides(const float *positions, uint32_t vertex_count, OpenEdges edges, bool *is_side) {
    const Faces faces = faces_of(positions, vertex_count);
    Box touched[6] = {KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX, KILN_EMPTY_BOX};
    Vec3 travelled[6] = {0};
    uint32_t counts[6] = {0};
    for (const OpenEdge *edge = edges.items; edge < edges.items + edges.count; edge++) {
        const Vec3 a = kiln_vec3_load(positions + (size_t)edge->ends[0] * 3);
        const Vec3 b = kiln_vec3_load(positions + (size_t)edge->ends[1] * 3);
        for (uint32_t bits = faces_of_edge(&faces, positions, *edge); bits; bits &= bits - 1) {
            const int face = __builtin_ctz(bits);
            kiln_box_include(&touched[face], a);
            kiln_box_include(&touched[face], b);
            travelled[face] = kiln_add(travelled[face], (Vec3){fabs(a.x - b.x), fabs(a.y - b.y), fabs(a.z - b.z)});
            counts[face]++;
        }
    }
    double spans[6];
    for (size_t face = 0; face < 6; face++) {
        const double span = KILN_MIN(span_of(&faces, kiln_box_size(&touched[face])), span_of(&faces, travelled[face]));
        // A lone edge of a polygon's outline only happens to touch the box.
        spans[face] = counts[face] > 1 || span >= FULL_SPAN ? span : 0;
    }
    const uint32_t sides = sides_among(spans);
    for (uint32_t i = 0; i < edges.count; i++) {
        is_side[i] = (faces_of_edge(&faces, positions, edges.items[i]) & sides) != 0;
    }
}

// ---- Edges that meet ----

bool kiln_segments_run_along(const Vec3 first[2], const Vec3 second[2], double tolerance) {
    const double lengths[] = {kiln_length(kiln_sub(first[1], first[0])), kiln_length(kiln_sub(second[1], second[0]))};
    const Vec3 *longer = lengths[0] >= lengths[1] ? first : second;
    const Vec3 *shorter = lengths[0] >= lengths[1] ? second : first;
    const Vec3 axis = kiln_normalize(kiln_sub(longer[1], longer[0]));
    const Vec3 start = kiln_sub(shorter[0], longer[0]);
    const Vec3 step = kiln_sub(shorter[1], shorter[0]);
    const double from = kiln_dot(start, axis);
    const double to = from + kiln_dot(step, axis);
    const double shared[] = {KILN_MAX(KILN_MIN(from, to), 0),
                             KILN_MIN(KILN_MAX(from, to), KILN_MAX(lengths[0], lengths[1]))};
    if (!(shared[1] - shared[0] > KILN_MIN(4 * tolerance, 0.75 * KILN_MIN(lengths[0], lengths[1])))) {
        return false;
    }
    for (size_t end = 0; end < 2; end++) {
        const Vec3 point = kiln_add(start, kiln_scale(step, (shared[end] - from) / (to - from)));
        if (!(kiln_length(kiln_sub(point, kiln_scale(axis, shared[end]))) <= tolerance)) {
            return false;
        }
    }
    return true;
}
