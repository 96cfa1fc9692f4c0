// Moves a shape's UVs onto a strip, cutting its triangles wherever the strip starts again.
#include "author/trim/layout.h"

#include "author/shapes/shape.h"
#include "base/hash.h"

#include <math.h>
#include <string.h>

enum {
    MAX_NEW_PIECES = 1 << 20,
    MAX_PIECE_CORNERS = 5
};

// A vertex within this fraction of a repeat from its border is put on it, which spares slivers.
#define SNAP 1e-4

typedef struct Vertex {
    float position[3];
    float normal[3];
    float color[4];
    float uv[2];
} Vertex;

typedef struct Corner {
    Vertex vertex;
    double u; // in metres, or cells
    double v; // in repeats of the strip
} Corner;

typedef struct Mapping {
    const kiln_sheet *sheet;
    const TrimStrip *strip;
    const kiln_shape *shape;
    IndexSet distinct;
    Vertex *vertices;
    uint32_t *indices;
    uint32_t vertex_count;
    size_t index_count;
} Mapping;

typedef struct Triangle {
    Corner corners[3];
    double first; // the lowest repeat that it touches
    double repeats;
} Triangle;

static Corner corner_of(const Mapping *mapping, size_t vertex) {
    const kiln_shape *shape = mapping->shape;
    Corner corner = {.u = shape->uvs[vertex * 2], .v = shape->uvs[vertex * 2 + 1]};
    memcpy(corner.vertex.position, shape->positions + vertex * 3, sizeof corner.vertex.position);
    memcpy(corner.vertex.normal, shape->normals + vertex * 3, sizeof corner.vertex.normal);
    memcpy(corner.vertex.color, shape->colors + vertex * 4, sizeof corner.vertex.color);
    if (!mapping->strip->is_card) {
        corner.v /= mapping->strip->height;
        const double border = floor(corner.v + 0.5);
        corner.v = fabs(corner.v - border) < SNAP ? border : corner.v;
    }
    return corner;
}

static Triangle triangle_of(const Mapping *mapping, size_t index) {
    Triangle triangle;
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < 3; i++) {
        triangle.corners[i] = corner_of(mapping, mapping->shape->indices[index * 3 + i]);
        low = KILN_MIN(low, triangle.corners[i].v);
        high = KILN_MAX(high, triangle.corners[i].v);
    }
    triangle.first = floor(low);
    triangle.repeats = mapping->strip->is_card ? 1 : KILN_MAX(ceil(high) - triangle.first, 1);
    return triangle;
}

static void interpolate(const float *from, const float *to, double fraction, size_t count, float *out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (float)(from[i] + ((double)to[i] - from[i]) * fraction);
    }
}

// Always worked out from the lower end, so that both triangles of an edge get the same point.
static Corner crossing(const Corner *a, const Corner *b, double v) {
    const Corner *low = a->v < b->v ? a : b;
    const Corner *high = a->v < b->v ? b : a;
    const double fraction = (v - low->v) / (high->v - low->v);
    Corner cut = {.u = low->u + (high->u - low->u) * fraction, .v = v};
    float *normal = cut.vertex.normal;
    interpolate(low->vertex.position, high->vertex.position, fraction, 3, cut.vertex.position);
    interpolate(low->vertex.color, high->vertex.color, fraction, 4, cut.vertex.color);
    interpolate(low->vertex.normal, high->vertex.normal, fraction, 3, normal);
    const float length = sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (size_t i = 0; i < 3; i++) {
        normal[i] = length > 1e-6F ? normal[i] / length : low->vertex.normal[i];
    }
    return cut;
}

static bool are_equal(const void *context, uint32_t a, uint32_t b) {
    const uint8_t *vertices = context;
    return memcmp(vertices + a * sizeof(Vertex), vertices + b * sizeof(Vertex), sizeof(Vertex)) == 0;
}

// `up` runs from 0 to 1 over the strip's body.
static uint32_t add_vertex(Mapping *mapping, Vertex vertex, double s, double up) {
    const TrimStrip *strip = mapping->strip;
    const double row = strip->top + mapping->sheet->gutter + (1 - up) * strip->body_rows;
    vertex.uv[0] = (float)s;
    vertex.uv[1] = (float)(row / kiln_sheet_height(mapping->sheet));
    mapping->vertices[mapping->vertex_count] = vertex;
    const uint32_t index = kiln_index_set_intern(&mapping->distinct, mapping->vertex_count,
                                                 kiln_hash(&vertex, sizeof vertex, 0), are_equal, mapping->vertices);
    mapping->vertex_count += index == mapping->vertex_count;
    return index;
}

// The part of the triangle that lies in one repeat.
static void add_piece(Mapping *mapping, const Triangle *triangle, double bottom) {
    uint32_t outline[MAX_PIECE_CORNERS];
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        const Corner *from = &triangle->corners[i];
        const Corner *to = &triangle->corners[(i + 1) % 3];
        if (from->v >= bottom && from->v <= bottom + 1) {
            outline[count++] = add_vertex(mapping, from->vertex, from->u / mapping->strip->span, from->v - bottom);
        }
        for (int side = 0; side < 2; side++) {
            const double up = from->v < to->v ? side : 1 - side;
            if (bottom + up > KILN_MIN(from->v, to->v) && bottom + up < KILN_MAX(from->v, to->v)) {
                const Corner cut = crossing(from, to, bottom + up);
                outline[count++] = add_vertex(mapping, cut.vertex, cut.u / mapping->strip->span, up);
            }
        }
    }
    for (size_t i = 2; i < count; i++) {
        memcpy(mapping->indices + mapping->index_count, (uint32_t[]){outline[0], outline[i - 1], outline[i]},
               3 * sizeof *outline);
        mapping->index_count += 3;
    }
}

static double within_unit(double value) {
    return KILN_MIN(KILN_MAX(value, 0), 1);
}

// The unit square that the triangle's middle lies in picks the cell.
static void add_card(Mapping *mapping, const Triangle *triangle) {
    const TrimStrip *strip = mapping->strip;
    const Corner *corners = triangle->corners;
    const double left = floor((corners[0].u + corners[1].u + corners[2].u) / 3);
    const double bottom = floor((corners[0].v + corners[1].v + corners[2].v) / 3);
    const double cell = left - floor(left / strip->cell_count) * strip->cell_count;
    const double pitch = (double)strip->columns / strip->cell_count;
    for (size_t i = 0; i < 3; i++) {
        const double column = strip->left + cell * pitch + strip->cell_margin +
                              within_unit(corners[i].u - left) * (pitch - 2 * strip->cell_margin);
        mapping->indices[mapping->index_count++] =
            add_vertex(mapping, corners[i].vertex, column / mapping->sheet->width, within_unit(corners[i].v - bottom));
    }
}

static void store(const Mapping *mapping, kiln_shape *shape) {
    shape->vertex_count = shape->triangle_count = 0;
    if (!kiln_shape_reserve(shape, mapping->vertex_count, mapping->index_count / 3)) {
        return;
    }
    for (size_t i = 0; i < mapping->vertex_count; i++) {
        const Vertex *vertex = &mapping->vertices[i];
        memcpy(shape->positions + i * 3, vertex->position, sizeof vertex->position);
        memcpy(shape->normals + i * 3, vertex->normal, sizeof vertex->normal);
        memcpy(shape->colors + i * 4, vertex->color, sizeof vertex->color);
        memcpy(shape->uvs + i * 2, vertex->uv, sizeof vertex->uv);
    }
    memcpy(shape->indices, mapping->indices, mapping->index_count * sizeof *shape->indices);
    shape->vertex_count = mapping->vertex_count;
    shape->triangle_count = (uint32_t)(mapping->index_count / 3);
}

static bool count_pieces(const Mapping *mapping, size_t *count, Failure *failure) {
    const kiln_shape *shape = mapping->shape;
    for (size_t i = 0; i < (size_t)shape->vertex_count * 2; i++) {
        if (!(fabsf(shape->uvs[i]) <= 1e6F)) {
            return kiln_fail(failure, "a UV is not finite, or is beyond a million metres");
        }
    }
    double pieces = 0;
    for (size_t i = 0; i < shape->triangle_count; i++) {
        pieces += triangle_of(mapping, i).repeats;
    }
    if (pieces - shape->triangle_count > MAX_NEW_PIECES) {
        return kiln_fail(failure, "its strip would cut it into over a million pieces; scale its UVs down");
    }
    *count = (size_t)pieces;
    return true;
}

static bool map_pieces(Mapping *mapping, Arena *arena, Failure *failure) {
    size_t pieces = 0;
    if (!count_pieces(mapping, &pieces, failure)) {
        return false;
    }
    // A cut adds at most four corners and two triangles.
    const size_t whole = mapping->shape->triangle_count;
    const size_t max_vertices = whole * 3 + (pieces - whole) * 4;
    mapping->vertices = KILN_ALLOC(arena, Vertex, max_vertices);
    mapping->indices = KILN_ALLOC(arena, uint32_t, (whole + (pieces - whole) * 2) * 3);
    mapping->distinct = kiln_index_set_create(arena, max_vertices);
    if (arena->failed) {
        return kiln_fail_memory(failure);
    }
    for (size_t i = 0; i < whole; i++) {
        const Triangle triangle = triangle_of(mapping, i);
        if (mapping->strip->is_card) {
            add_card(mapping, &triangle);
            continue;
        }
        for (uint32_t repeat = 0; repeat < (uint32_t)triangle.repeats; repeat++) {
            add_piece(mapping, &triangle, triangle.first + repeat);
        }
    }
    return true;
}

// Shrinks the UVs into a small patch: nothing is cut, distant parts stay white, and tangents still have a direction.
static void map_plain(const kiln_sheet *sheet, kiln_shape *shape) {
    double reach = 1e-9;
    for (size_t i = 0; i < (size_t)shape->vertex_count * 2; i++) {
        reach = KILN_MAX(reach, fabs((double)shape->uvs[i]));
    }
    const double radius = sheet->gutter;
    for (size_t i = 0; i < shape->vertex_count; i++) {
        float *uv = shape->uvs + i * 2;
        uv[0] = (float)((2 + uv[0] / reach) * radius / sheet->width);
        uv[1] = (float)((2 - uv[1] / reach) * radius / kiln_sheet_height(sheet));
    }
}

static void map_strip(const kiln_sheet *sheet, const TrimStrip *strip, kiln_shape *shape) {
    Arena arena = {0};
    Failure failure = {0};
    Mapping mapping = {sheet, strip, .shape = shape};
    if (map_pieces(&mapping, &arena, &failure)) {
        store(&mapping, shape);
    } else if (failure.out_of_memory) {
        kiln_shape_refuse_memory(shape);
    } else {
        kiln_shape_refuse(shape, "%s", failure.cause);
    }
    kiln_arena_free(&arena);
}

void kiln_sheet_map(const kiln_sheet *sheet, uint32_t strip, kiln_shape *shape) {
    if (!kiln_shape_is_sound(shape) || !shape->triangle_count) {
        return;
    }
    if (strip == KILN_PLAIN_STRIP) {
        map_plain(sheet, shape);
    } else {
        map_strip(sheet, &sheet->strips.items[strip], shape);
    }
    // The UVs are no longer in metres, so a later transform must leave them alone.
    for (size_t i = 0; i < shape->vertex_count; i++) {
        shape->is_card[i] = true;
    }
}
