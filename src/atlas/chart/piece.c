// Makes pieces from clusters, and divides them by flood fill.
#include "atlas/chart/piece.h"

#include "base/buckets.h"
#include "base/union_find.h"

#include <assert.h>
#include <string.h>

static bool allocate(Arena *arena, uint32_t count, ChartPiece *piece) {
    *piece =
        (ChartPiece){.triangle_count = count,
                     .triangles = KILN_ALLOC(arena, uint32_t, count),
                     .indices = KILN_ALLOC(arena, uint32_t, (size_t)count * 3),
                     .twins = KILN_ALLOC(arena, uint32_t, (size_t)count * 3),
                     .shapes = KILN_ALLOC(arena, PieceShape, count),
                     .points = KILN_ALLOC(arena, Vec2, (size_t)count + 2)}; // each triangle after the first adds one
    return !arena->failed;
}

static PieceShape measure_shape(const ChartSurface *surface, uint32_t triangle) {
    const Vec3 base = kiln_edge_vector(surface, triangle * 3);
    const double length = kiln_length(base);
    const double along = -kiln_dot(base, kiln_edge_vector(surface, triangle * 3 + 2));
    return (PieceShape){length, kiln_scale2((Vec2){along, 2 * surface->facets[triangle].area}, 1 / length)};
}

bool kiln_piece_from_cluster(const Draft *draft, const uint32_t *triangles, uint32_t count, uint32_t *numbers,
                             Arena *arena, ChartPiece *piece) {
    if (!allocate(arena, count, piece)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        piece->triangles[i] = triangles[i];
        piece->shapes[i] = measure_shape(draft->surface, triangles[i]);
        piece->area += draft->surface->facets[triangles[i]].area;
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t *point = &numbers[kiln_sets_find(draft->corner_sets, triangles[i] * 3 + k)];
            *point = *point == KILN_NONE ? piece->point_count++ : *point;
            piece->indices[i * 3 + k] = *point;
        }
    }
    assert(piece->point_count <= count + 2);
    for (uint32_t corner = 0; corner < count * 3; corner++) {
        numbers[triangles[corner / 3] * 3 + corner % 3] = corner;
    }
    for (uint32_t corner = 0; corner < count * 3; corner++) {
        const uint32_t edge = triangles[corner / 3] * 3 + corner % 3;
        piece->twins[corner] = draft->glued[edge] ? numbers[draft->surface->twins[edge]] : KILN_NONE;
    }
    return true;
}

typedef struct Divider {
    const ChartPiece *whole;
    const uint8_t *labels;
    uint32_t *members;
    uint32_t *triangle_numbers; // in its part
    uint32_t *point_numbers;    // in the part being made
} Divider;

static bool continues_part(const Divider *divider, uint32_t edge) {
    const uint32_t twin = divider->whole->twins[edge];
    return twin != KILN_NONE && divider->labels[twin / 3] == divider->labels[edge / 3];
}

static uint32_t collect_members(const Divider *divider, uint32_t seed) {
    uint32_t count = 1;
    divider->members[0] = seed;
    divider->triangle_numbers[seed] = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t edge = divider->members[i] * 3; edge < divider->members[i] * 3 + 3; edge++) {
            const uint32_t other = divider->whole->twins[edge] / 3;
            if (continues_part(divider, edge) && divider->triangle_numbers[other] == KILN_NONE) {
                divider->triangle_numbers[other] = count;
                divider->members[count++] = other;
            }
        }
    }
    return count;
}

static void fill_part(const Divider *divider, ChartPiece *part) {
    const ChartPiece *whole = divider->whole;
    for (uint32_t i = 0; i < part->triangle_count; i++) {
        const uint32_t member = divider->members[i];
        part->triangles[i] = whole->triangles[member];
        part->shapes[i] = whole->shapes[member];
        part->area += part->shapes[i].base * part->shapes[i].apex.y / 2;
        for (uint32_t k = 0; k < 3; k++) {
            const uint32_t point = whole->indices[member * 3 + k];
            const uint32_t twin = whole->twins[member * 3 + k];
            if (divider->point_numbers[point] == KILN_NONE) {
                part->points[part->point_count] = whole->points[point];
                divider->point_numbers[point] = part->point_count++;
            }
            part->indices[i * 3 + k] = divider->point_numbers[point];
            part->twins[i * 3 + k] = continues_part(divider, member * 3 + k)
                                         ? divider->triangle_numbers[twin / 3] * 3 + twin % 3
                                         : KILN_NONE;
        }
    }
    for (uint32_t corner = 0; corner < part->triangle_count * 3; corner++) {
        divider->point_numbers[whole->indices[divider->members[corner / 3] * 3 + corner % 3]] = KILN_NONE;
    }
}

bool kiln_piece_divide(const ChartPiece *piece, const uint8_t *labels, Arena *arena, PieceParts *parts) {
    const uint32_t count = piece->triangle_count;
    const Divider divider = {piece, labels, KILN_ALLOC(arena, uint32_t, count), kiln_unset_indices(arena, count),
                             kiln_unset_indices(arena, piece->point_count)};
    *parts = (PieceParts){KILN_ALLOC(arena, ChartPiece, count), KILN_ALLOC(arena, uint8_t, count), 0};
    for (uint32_t seed = 0; !arena->failed && seed < count; seed++) {
        if (divider.triangle_numbers[seed] == KILN_NONE &&
            allocate(arena, collect_members(&divider, seed), &parts->pieces[parts->count])) {
            fill_part(&divider, &parts->pieces[parts->count]);
            parts->labels[parts->count++] = labels[seed];
        }
    }
    return !arena->failed;
}

uint32_t kiln_piece_label_nearer(const ChartPiece *piece, uint32_t first, uint32_t second, uint32_t *queue,
                                 uint8_t *labels) {
    memset(labels, 0, piece->triangle_count);
    uint32_t count = first == second ? 1 : 2;
    labels[queue[count - 1] = second] = 2;
    labels[queue[0] = first] = 1;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t edge = queue[i] * 3; edge < queue[i] * 3 + 3; edge++) {
            const uint32_t twin = piece->twins[edge];
            if (twin != KILN_NONE && labels[twin / 3] == 0) {
                labels[twin / 3] = labels[queue[i]];
                queue[count++] = twin / 3;
            }
        }
    }
    return queue[count - 1];
}
