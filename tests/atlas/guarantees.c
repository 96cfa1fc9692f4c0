#include "guarantees.h"

#include "base/array.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

// In texels.
typedef struct Face {
    double corners[3][2];
    double low[2];
    double high[2];
    uint32_t chart;
} Face;

typedef KILN_ARRAY(Face) Faces;

static double cross(const double a[2], const double b[2], const double c[2]) {
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static double area_of(const Face *face) {
    return cross(face->corners[0], face->corners[1], face->corners[2]) / 2;
}

static bool contains(const Face *face, const double point[2]) {
    bool inside = area_of(face) > 0;
    for (size_t k = 0; k < 3; k++) {
        inside &= cross(face->corners[k], face->corners[(k + 1) % 3], point) >= 0;
    }
    return inside;
}

static double distance_to_segment(const double p[2], const double a[2], const double b[2]) {
    const double dx = b[0] - a[0], dy = b[1] - a[1];
    const double t = fmin(1, fmax(0, ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / (dx * dx + dy * dy)));
    return hypot(p[0] - a[0] - t * dx, p[1] - a[1] - t * dy);
}

// From the corners of `a` to `b`; 0 also when their edges cross.
static double distance_from(const Face *a, const Face *b) {
    double least = contains(b, a->corners[0]) ? 0 : INFINITY;
    for (size_t i = 0; i < 9; i++) {
        const double *p = a->corners[i / 3], *q = a->corners[(i / 3 + 1) % 3];
        const double *r = b->corners[i % 3], *s = b->corners[(i + 1) % 3];
        const bool crossing = cross(p, q, r) * cross(p, q, s) < 0 && cross(r, s, p) * cross(r, s, q) < 0;
        least = fmin(least, crossing ? 0 : distance_to_segment(p, r, s));
    }
    return least;
}

static bool covers_a_centre(const Face *face) {
    for (int y = (int)face->low[1]; y < face->high[1]; y++) {
        for (int x = (int)face->low[0]; x < face->high[0]; x++) {
            if (contains(face, (double[]){x + 0.5, y + 0.5})) {
                return true;
            }
        }
    }
    return false;
}

static Face face_of(const float *points, const uint32_t indices[3], double scale, uint32_t chart) {
    Face face = {.chart = chart};
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < 3; i++) {
            face.corners[i][k] = points[2 * (size_t)indices[i] + k] * scale;
        }
        face.low[k] = fmin(face.corners[0][k], fmin(face.corners[1][k], face.corners[2][k]));
        face.high[k] = fmax(face.corners[0][k], fmax(face.corners[1][k], face.corners[2][k]));
    }
    return face;
}

// In texels a metre: that of the atlas, unless the atlas reports the chart as reduced.
static double density_of(const Atlas *atlas, uint32_t instance, uint32_t chart) {
    for (uint32_t i = 0; i < atlas->reductions.count; i++) {
        const Reduction reduction = atlas->reductions.items[i];
        if (reduction.instance == instance && reduction.chart == chart) {
            REQUIRE(reduction.fraction > 0 && reduction.fraction < 1);
            return reduction.fraction * atlas->texels_per_metre;
        }
    }
    return atlas->texels_per_metre;
}

// Adds the chart's faces. It is lit, and its faces keep their winding and the reported density unless they are
// hairlines.
static void check_chart(const AtlasInput *input, const Atlas *atlas, uint32_t index, uint32_t chart, Faces *faces) {
    const AtlasInstance instance = input->instances[index];
    const double density = density_of(atlas, index, chart);
    const Charts *charts = &atlas->charts[instance.surface];
    const uint32_t number = faces->count;
    bool lit = false;
    for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++) {
        const uint32_t *indices = charts->corner_points + 3 * (size_t)charts->triangles[i];
        const Face face = face_of(atlas->uvs[index], indices, atlas->size, number);
        const Face ideal = face_of(charts->points, indices, instance.scale * density, number);
        const double span = hypot(ideal.high[0] - ideal.low[0], ideal.high[1] - ideal.low[1]);
        if (area_of(&ideal) > 0.1 * span) {
            REQUIRE(fabs(area_of(&face) / area_of(&ideal) - 1) < 0.02);
        }
        lit = lit || covers_a_centre(&face);
        REQUIRE(KILN_PUSH(*faces, face));
    }
    REQUIRE(lit);
}

static void check_gutters(const Faces *faces, double padding) {
    for (const Face *a = faces->items; a < faces->items + faces->count; a++) {
        for (const Face *b = faces->items; b->chart != a->chart; b++) {
            if (a->low[0] - b->high[0] <= padding && b->low[0] - a->high[0] <= padding &&
                a->low[1] - b->high[1] <= padding && b->low[1] - a->high[1] <= padding) {
                const double distance = fmin(distance_from(a, b), distance_from(b, a));
                REQUIRE(distance > 0 && distance >= padding);
            }
        }
    }
}

static bool touches_block(const Face *face, double x, double y) {
    const Face halves[2] = {{.corners = {{x, y}, {x + 4, y}, {x + 4, y + 4}}},
                            {.corners = {{x, y}, {x + 4, y + 4}, {x, y + 4}}}};
    return distance_from(face, &halves[0]) == 0 || distance_from(face, &halves[1]) == 0 ||
           distance_from(&halves[0], face) == 0;
}

static void check_blocks(const Faces *faces, uint32_t size) {
    const size_t across = size / 4 + 1;
    uint32_t *owners = calloc(across * across, sizeof *owners);
    REQUIRE(owners);
    for (const Face *face = faces->items; face < faces->items + faces->count; face++) {
        for (size_t y = (size_t)face->low[1] / 4; y <= (size_t)face->high[1] / 4; y++) {
            for (size_t x = (size_t)face->low[0] / 4; x <= (size_t)face->high[0] / 4; x++) {
                if (touches_block(face, 4 * (double)x, 4 * (double)y)) {
                    REQUIRE(!owners[y * across + x] || owners[y * across + x] == face->chart + 1);
                    owners[y * across + x] = face->chart + 1;
                }
            }
        }
    }
    free(owners);
}

void check_guarantees(const AtlasInput *input, const AtlasSettings *settings, const Atlas *atlas) {
    REQUIRE(atlas->size_needed == 0);
    Faces faces = {0};
    uint32_t chart_count = 0;
    for (uint32_t p = 0; p < input->instance_count; p++) {
        for (uint32_t c = 0; c < atlas->charts[input->instances[p].surface].count; c++, chart_count++) {
            check_chart(input, atlas, p, c, &faces);
        }
    }
    assert_int_equal(atlas->chart_count, chart_count);
    // Some chart has the atlas's own density, and all do when a density was asked for.
    REQUIRE(atlas->reductions.count == 0 || (settings->density == 0 && atlas->reductions.count < chart_count));
    double area = 0;
    for (uint32_t i = 0; i < faces.count; i++) {
        for (size_t k = 0; k < 2; k++) {
            REQUIRE(faces.items[i].low[k] >= settings->padding / 2.0);
            REQUIRE(faces.items[i].high[k] <= atlas->size - settings->padding / 2.0);
        }
        area += area_of(&faces.items[i]);
    }
    REQUIRE(fabs(area / atlas->size / atlas->size - atlas->coverage) < 1e-4);
    if (faces.count) {
        check_gutters(&faces, settings->padding);
    }
    if (faces.count && settings->block_align) {
        check_blocks(&faces, atlas->size);
    }
    free(faces.items);
}
