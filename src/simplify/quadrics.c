// Builds the quadrics: planes (Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997),
// planes that stand on borders and seams (the same, 1998), attributes (Hoppe, 1999), and the planes of several shapes
// (Mohr and Gleicher, "Deformation Sensitive Decimation", 2003).
#include "simplify/quadrics.h"

#include <string.h>

// A plane on an edge counts as a square of that edge, times these.
static const float BORDER_WEIGHT = 0.5F;
static const float SEAM_WEIGHT = 0.03F;
// Faces whose normals have a cosine below this meet in a rim, which their own planes hardly hold.
static const float RIM_COSINE = -0.7F;

static void add_lane_planes(ShapeQuadric *quadric, Lanes normal, Float4 weight) {
    const Lanes weighted = lanes_scale(normal, weight);
    quadric->diagonal =
        lanes_add(quadric->diagonal, (Lanes){weighted.x * normal.x, weighted.y * normal.y, weighted.z * normal.z});
    quadric->mixed =
        lanes_add(quadric->mixed, (Lanes){weighted.y * normal.z, weighted.z * normal.x, weighted.x * normal.y});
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
    float factor;        // its importance, squared
    ShapeQuadric planes; // the lanes are yet to be added up, and `constant` has the area
    uint32_t wedge;      // the one that `weights` are for
    Float4 weights[KILN_MAX_SIMPLIFY_ATTRIBUTES / 4];
} PointSums;

static void add_attributes(const CollapseMesh *mesh, PointSums *sums, const Blade *blade, Float4 ahead, Float4 behind,
                           Float4 normal, float area) {
    const size_t groups = mesh->attribute_groups;
    // A sliver's gradients are steep, and say little about the surface beside it.
    const float reach = kiln_float4_dot(ahead, ahead) + kiln_float4_dot(behind, behind);
    const float inverse = 1 / (kiln_float4_dot(normal, normal) + 1e-6F * reach * reach + TINY);
    const Lanes toward_ahead = lanes_splat(float4_cross(behind, normal) * inverse);
    const Lanes toward_behind = lanes_splat(float4_cross(normal, ahead) * inverse);
    for (uint32_t group = 0; group < groups; group++) {
        if (sums->wedge != blade->wedge) {
            sums->weights[group] = attribute_weights(mesh, blade->wedge, group);
        }
        const Float4 own = mesh->values[blade->wedge * groups + group];
        const Lanes gradient =
            lanes_add(lanes_scale(toward_ahead, mesh->values[blade->ahead_wedge * groups + group] - own),
                      lanes_scale(toward_behind, mesh->values[blade->behind_wedge * groups + group] - own));
        const Float4 weight = sums->weights[group] * area;
        const Lanes weighted = lanes_scale(gradient, weight);
        WedgeQuadric *quadric = &mesh->wedge_quadrics[blade->wedge * groups + group];
        quadric->gradient = lanes_add(quadric->gradient, weighted);
        quadric->weight += weight;
        add_lane_planes(&sums->planes, gradient, weight);
    }
    sums->wedge = blade->wedge;
}

static void add_to_shapes(const CollapseMesh *mesh, const PointSums *sums, const Blade *blade) {
    for (size_t group = 0; group < SHAPE_GROUPS; group++) {
        const Lanes normals = lanes_cross(shape_offset(mesh, sums->point, blade->ahead, group),
                                          shape_offset(mesh, sums->point, blade->behind, group));
        add_lane_planes(&mesh->shape_quadrics[(size_t)sums->point * SHAPE_GROUPS + group], normals,
                        (sums->factor / 6) / float4_sqrt(lanes_dot(normals, normals) + TINY));
    }
}

// Adds up to four faces, and returns their unit normals.
static Lanes add_faces(const CollapseMesh *mesh, PointSums *sums, const Blade *blades, uint32_t count) {
    Float4 ahead[4];
    Float4 behind[4];
    for (uint32_t i = 0; i < 4; i++) {
        ahead[i] = mesh->positions[blades[KILN_MIN(i, count - 1)].ahead] - mesh->positions[sums->point];
        behind[i] = mesh->positions[blades[KILN_MIN(i, count - 1)].behind] - mesh->positions[sums->point];
    }
    const Lanes normals = lanes_cross(lanes_of(ahead[0], ahead[1], ahead[2], ahead[3]),
                                      lanes_of(behind[0], behind[1], behind[2], behind[3]));
    const Float4 lengths = float4_sqrt(lanes_dot(normals, normals));
    const Lanes units = lanes_scale(normals, 1 / (lengths + TINY));
    const Float4 areas =
        kiln_float4_select((Int4){0, 1, 2, 3} < (int32_t)count, lengths * (sums->factor / 6), (Float4){0});
    add_lane_planes(&sums->planes, units, areas);
    sums->planes.constant += areas;
    for (uint32_t i = 0; mesh->attribute_groups && i < count; i++) {
        add_attributes(mesh, sums, &blades[i], ahead[i], behind[i], lane_of(normals, i), areas[i]);
    }
    for (uint32_t i = 0; mesh->shape_positions && i < count; i++) {
        add_to_shapes(mesh, sums, &blades[i]);
    }
    return units;
}

// The plane through the edge to `end` that stands on the face whose other corner is `third`.
static void add_edge(const CollapseMesh *mesh, PointSums *sums, uint32_t end, uint32_t third, Float4 unit_normal,
                     float weight) {
    add_lane_planes(&sums->planes,
                    lanes_splat(float4_cross(mesh->positions[end] - mesh->positions[sums->point], unit_normal)),
                    (Float4){weight * sums->factor});
    for (size_t group = 0; mesh->shape_positions && group < SHAPE_GROUPS; group++) {
        const Lanes edges = shape_offset(mesh, sums->point, end, group);
        const Lanes normals = lanes_cross(edges, shape_offset(mesh, sums->point, third, group));
        const Lanes units = lanes_scale(normals, 1 / float4_sqrt(lanes_dot(normals, normals) + TINY));
        add_lane_planes(&mesh->shape_quadrics[(size_t)sums->point * SHAPE_GROUPS + group], lanes_cross(edges, units),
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
            const bool is_same =
                is_ahead ? other->behind_wedge == own->ahead_wedge : other->ahead_wedge == own->behind_wedge;
            weight = KILN_MIN(is_same && other->wedge == own->wedge ? 0 : SEAM_WEIGHT, weight);
        }
    }
    return weight;
}

static void add_fan(const CollapseMesh *mesh, PointSums *sums, const Fan *fan) {
    Lanes units[MAX_VALENCE / 4];
    bool has_fold = false;
    for (uint32_t i = 0; i < fan->count; i += 4) {
        units[i / 4] = add_faces(mesh, sums, fan->blades + i, KILN_MIN(fan->count - i, 4));
        has_fold |= kiln_any_lane(lanes_dot(units[i / 4], lanes_splat(lane_of(units[0], 0))) < 0);
    }
    if (fan->is_closed && !fan->has_seam && !has_fold) {
        return;
    }
    Float4 normals[MAX_VALENCE];
    for (uint32_t i = 0; i < fan->count; i++) {
        normals[i] = lane_of(units[i / 4], i % 4);
    }
    for (uint32_t i = 0; i < fan->count; i++) {
        const Blade *blade = &fan->blades[i];
        const float weights[] = {edge_weight(fan, normals, i, true), edge_weight(fan, normals, i, false)};
        if (weights[0] > 0) {
            add_edge(mesh, sums, blade->ahead, blade->behind, normals[i], weights[0]);
        }
        if (weights[1] > 0) {
            add_edge(mesh, sums, blade->behind, blade->ahead, normals[i], weights[1]);
        }
    }
}

static Quadric add_lanes(const ShapeQuadric *planes) {
    const float yz = float4_sum(planes->mixed.x);
    const float zx = float4_sum(planes->mixed.y);
    const float xy = float4_sum(planes->mixed.z);
    return (Quadric){.rows = {{float4_sum(planes->diagonal.x), xy, zx, float4_sum(planes->constant)},
                              {xy, float4_sum(planes->diagonal.y), yz, 0},
                              {zx, yz, float4_sum(planes->diagonal.z), 0}}};
}

static void build_point(const CollapseMesh *mesh, uint32_t index) {
    Point *point = &mesh->points[index];
    const float importance = importance_of(mesh, index);
    PointSums sums;
    sums.point = index;
    sums.factor = importance * importance;
    sums.planes = (ShapeQuadric){0};
    sums.wedge = KILN_NONE;
    if (mesh->shape_positions) {
        memset(&mesh->shape_quadrics[(size_t)index * SHAPE_GROUPS], 0, SHAPE_GROUPS * sizeof(ShapeQuadric));
    }
    Fan fan;
    if (point->valence <= MAX_VALENCE) {
        gather_fan(mesh, index, &fan);
        point->is_on_border |= !fan.is_closed;
        add_fan(mesh, &sums, &fan);
    } else {
        for (const uint32_t *link = first_corner(mesh, index); link; link = next_corner(mesh, link)) {
            fan.blades[0] = blade_at(mesh, *link);
            add_faces(mesh, &sums, fan.blades, 1);
        }
    }
    mesh->quadrics[index] = add_lanes(&sums.planes);
    if (point->valence <= MAX_VALENCE && !point->is_locked && !point->is_frozen) {
        point->is_held = false;
        kiln_rank_fan(mesh, &fan);
    } else {
        kiln_rank_point(mesh, index);
    }
}

static void clear_chunk(void *context, size_t chunk) {
    const CollapseMesh *mesh = context;
    const size_t first = mesh->first_wedges[chunk_start(mesh, chunk)];
    const size_t end = mesh->first_wedges[chunk_start(mesh, chunk + 1)];
    memset(mesh->wedge_quadrics + first * mesh->attribute_groups, 0,
           (end - first) * mesh->attribute_groups * sizeof(WedgeQuadric));
}

static void build_chunk(void *context, size_t chunk) {
    const CollapseMesh *mesh = context;
    for (size_t p = chunk_start(mesh, chunk); p < chunk_start(mesh, chunk + 1); p++) {
        mesh->keys[p] = NO_KEY;
        if (mesh->points[p].valence) {
            build_point(mesh, (uint32_t)p);
        }
    }
}

void kiln_quadrics_build(CollapseMesh *mesh) {
    mesh->lacked_area = mesh->met_limit = false;
    if (mesh->attribute_groups) {
        kiln_pool_for(mesh->pool, chunk_count(mesh), clear_chunk, mesh);
    }
    kiln_pool_for(mesh->pool, chunk_count(mesh), build_chunk, mesh);
}
