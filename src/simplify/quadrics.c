// Builds the quadrics: planes (Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997), planes
// that stand on borders and seams (the same, 1998), attributes (Hoppe, 1999), and the planes of several shapes (Mohr and
// Gleicher, "Deformation Sensitive Decimation", 2003).
#include "simplify/quadrics.h"

#include <string.h>

// A plane on an edge counts as a square of that edge, times these.
#define BORDER_WEIGHT TUNE(BORDER, 1)
#define SEAM_WEIGHT TUNE(SEAM, 0.1)
// Faces whose normals have a cosine below this meet in a rim, which their own planes hardly hold.
static const float RIM_COSINE = -0.7F;

static void add_plane(Quadric *quadric, Float4 normal, float weight) {
    const Float4 weighted = normal * weight;
    for (size_t row = 0; row < 3; row++) {
        quadric->rows[row] += weighted * normal[row];
    }
}

static void add_shape_planes(ShapeQuadric *quadric, Lanes normal, Float4 weight) {
    const Lanes weighted = lanes_scale(normal, weight);
    quadric->diagonal =
        lanes_add(quadric->diagonal, (Lanes){weighted.x * normal.x, weighted.y * normal.y, weighted.z * normal.z});
    quadric->mixed =
        lanes_add(quadric->mixed, (Lanes){weighted.y * normal.z, weighted.z * normal.x, weighted.x * normal.y});
}

static Lanes shape_offset(const CollapseMesh *mesh, uint32_t from, uint32_t to, size_t group) {
    return lanes_sub(mesh->shape_positions[(size_t)to * SHAPE_GROUPS + group],
                     mesh->shape_positions[(size_t)from * SHAPE_GROUPS + group]);
}

static Float4 attribute_weights(const CollapseMesh *mesh, uint32_t wedge, uint32_t group) {
    const SimplifyMesh *source = mesh->source;
    Float4 weights = {0};
    for (uint32_t k = group * 4; k < KILN_MIN(group * 4 + 4, source->attribute_count); k++) {
        const SimplifyAttribute *attribute = &source->attributes[k];
        weights[k % 4] = attribute->weight * (attribute->factors ? attribute->factors[mesh->wedges[wedge].vertex] : 1);
    }
    weights *= (float)mesh->scale;
    return weights * weights;
}

typedef struct PointSums {
    uint32_t point;
    float factor; // its importance, squared
    Quadric quadric;
    Lanes gradient_rows[3]; // the attributes' part of the rows, still by lane
    uint32_t wedge;         // the one that `weights` are for
    Float4 weights[KILN_MAX_SIMPLIFY_ATTRIBUTES / 4];
} PointSums;

static void add_attributes(const CollapseMesh *mesh, PointSums *sums, Blade blade, Float4 ahead, Float4 behind,
                           Float4 normal, float area) {
    const size_t groups = mesh->attribute_groups;
    // A sliver's gradients are steep, and say little about the surface beside it.
    const float reach = kiln_float4_dot(ahead, ahead) + kiln_float4_dot(behind, behind);
    const float inverse = 1 / (kiln_float4_dot(normal, normal) + TUNE(SLIVER, 1e-3) * reach * reach + TINY);
    const Lanes toward_ahead = lanes_splat(float4_cross(behind, normal) * inverse);
    const Lanes toward_behind = lanes_splat(float4_cross(normal, ahead) * inverse);
    for (uint32_t group = 0; group < groups; group++) {
        if (sums->wedge != blade.wedge) {
            sums->weights[group] = attribute_weights(mesh, blade.wedge, group);
        }
        const Float4 own = mesh->values[blade.wedge * groups + group];
        const Lanes gradient =
            lanes_add(lanes_scale(toward_ahead, mesh->values[blade.ahead_wedge * groups + group] - own),
                      lanes_scale(toward_behind, mesh->values[blade.behind_wedge * groups + group] - own));
        const Float4 weight = sums->weights[group] * area;
        const Lanes weighted = lanes_scale(gradient, weight);
        WedgeQuadric *quadric = &mesh->wedge_quadrics[blade.wedge * groups + group];
        quadric->gradient = lanes_add(quadric->gradient, weighted);
        quadric->weight += weight;
        sums->gradient_rows[0] = lanes_add(sums->gradient_rows[0], lanes_scale(weighted, gradient.x));
        sums->gradient_rows[1] = lanes_add(sums->gradient_rows[1], lanes_scale(weighted, gradient.y));
        sums->gradient_rows[2] = lanes_add(sums->gradient_rows[2], lanes_scale(weighted, gradient.z));
    }
    sums->wedge = blade.wedge;
}

// Returns the face's unit normal.
static Float4 add_face(const CollapseMesh *mesh, PointSums *sums, Blade blade) {
    const Float4 ahead = mesh->positions[blade.ahead] - mesh->positions[sums->point];
    const Float4 behind = mesh->positions[blade.behind] - mesh->positions[sums->point];
    const Float4 normal = float4_cross(ahead, behind);
    const float length = sqrtf(kiln_float4_dot(normal, normal));
    const Float4 unit = normal * (1 / (length + TINY));
    const float area = length * (sums->factor / 6);
    add_plane(&sums->quadric, unit, area);
    sums->quadric.rows[0][3] += area;
    if (mesh->attribute_groups) {
        add_attributes(mesh, sums, blade, ahead, behind, normal, area);
    }
    for (size_t group = 0; mesh->shape_positions && group < SHAPE_GROUPS; group++) {
        const Lanes normals = lanes_cross(shape_offset(mesh, sums->point, blade.ahead, group),
                                          shape_offset(mesh, sums->point, blade.behind, group));
        add_shape_planes(&mesh->shape_quadrics[(size_t)sums->point * SHAPE_GROUPS + group], normals,
                         (sums->factor / 6) / float4_sqrt(lanes_dot(normals, normals) + TINY));
    }
    return unit;
}

// The plane through the edge to `end` that stands on the face whose other corner is `third`.
static void add_edge(const CollapseMesh *mesh, PointSums *sums, uint32_t end, uint32_t third, Float4 unit_normal,
                     float weight) {
    add_plane(&sums->quadric, float4_cross(mesh->positions[end] - mesh->positions[sums->point], unit_normal),
              weight * sums->factor);
    for (size_t group = 0; mesh->shape_positions && group < SHAPE_GROUPS; group++) {
        const Lanes edges = shape_offset(mesh, sums->point, end, group);
        const Lanes normals = lanes_cross(edges, shape_offset(mesh, sums->point, third, group));
        const Lanes units = lanes_scale(normals, 1 / float4_sqrt(lanes_dot(normals, normals) + TINY));
        add_shape_planes(&mesh->shape_quadrics[(size_t)sums->point * SHAPE_GROUPS + group], lanes_cross(edges, units),
                         float4_splat(weight * sums->factor));
    }
}

// Of the edge from the point to the one ahead in a blade, or to the one behind.
static float edge_weight(const Fan *fan, const Float4 *normals, uint32_t index, bool is_ahead) {
    const Blade *own = &fan->blades[index];
    float weight = BORDER_WEIGHT;
    for (uint32_t i = 0; i < fan->count; i++) {
        const Blade *other = &fan->blades[i];
        if ((is_ahead ? other->behind == own->ahead : other->ahead == own->behind) &&
            kiln_float4_dot(normals[i], normals[index]) > RIM_COSINE) {
            const bool is_same = is_ahead ? other->behind_wedge == own->ahead_wedge : other->ahead_wedge == own->behind_wedge;
            weight = KILN_MIN(is_same && other->wedge == own->wedge ? 0 : SEAM_WEIGHT, weight);
        }
    }
    return weight;
}

static void add_fan(const CollapseMesh *mesh, PointSums *sums) {
    Fan fan;
    gather_fan(mesh, sums->point, &fan);
    Float4 normals[MAX_VALENCE];
    bool has_fold = false;
    for (uint32_t i = 0; i < fan.count; i++) {
        normals[i] = add_face(mesh, sums, fan.blades[i]);
        has_fold |= kiln_float4_dot(normals[i], normals[0]) < 0;
    }
    for (uint32_t i = 0; (has_fold || !fan.is_closed || fan.has_seam) && i < fan.count; i++) {
        const Blade *blade = &fan.blades[i];
        const float weights[] = {edge_weight(&fan, normals, i, true), edge_weight(&fan, normals, i, false)};
        if (weights[0] > 0) {
            add_edge(mesh, sums, blade->ahead, blade->behind, normals[i], weights[0]);
        }
        if (weights[1] > 0) {
            add_edge(mesh, sums, blade->behind, blade->ahead, normals[i], weights[1]);
        }
    }
}

static void build_point(const CollapseMesh *mesh, uint32_t point) {
    const float importance = importance_of(mesh, point);
    PointSums sums = {point, importance * importance, .wedge = KILN_NONE};
    if (mesh->shape_positions) {
        memset(&mesh->shape_quadrics[(size_t)point * SHAPE_GROUPS], 0, SHAPE_GROUPS * sizeof(ShapeQuadric));
    }
    if (mesh->points[point].valence <= MAX_VALENCE) {
        add_fan(mesh, &sums);
    } else {
        for (const uint32_t *link = first_corner(mesh, point); link; link = next_corner(mesh, link)) {
            add_face(mesh, &sums, blade_at(mesh, *link));
        }
    }
    for (size_t row = 0; mesh->attribute_groups && row < 3; row++) {
        const Lanes *lanes = &sums.gradient_rows[row];
        sums.quadric.rows[row] += (Float4){float4_sum(lanes->x), float4_sum(lanes->y), float4_sum(lanes->z), 0};
    }
    mesh->quadrics[point] = sums.quadric;
}

static void clear_chunk(void *context, size_t chunk) {
    const CollapseMesh *mesh = context;
    const size_t first = mesh->first_wedges[chunk * CHUNK_POINTS];
    const size_t end = mesh->first_wedges[KILN_MIN((chunk + 1) * CHUNK_POINTS, mesh->point_count)];
    memset(mesh->wedge_quadrics + first * mesh->attribute_groups, 0,
           (end - first) * mesh->attribute_groups * sizeof(WedgeQuadric));
}

static void build_chunk(void *context, size_t chunk) {
    const CollapseMesh *mesh = context;
    for (size_t p = chunk * CHUNK_POINTS; p < KILN_MIN((chunk + 1) * CHUNK_POINTS, mesh->point_count); p++) {
        if (mesh->points[p].valence) {
            build_point(mesh, (uint32_t)p);
        }
        kiln_rank_point(mesh, (uint32_t)p);
    }
}

void kiln_quadrics_build(CollapseMesh *mesh) {
    if (mesh->attribute_groups) {
        kiln_pool_for(mesh->pool, chunk_count(mesh), clear_chunk, mesh);
    }
    kiln_pool_for(mesh->pool, chunk_count(mesh), build_chunk, mesh);
}
