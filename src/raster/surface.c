// Turns a facet's vertex attributes into linear ramps, which a small direct-mapped cache keeps for its other samples.
#include "raster/surface.h"

#include <assert.h>

// From the first corner to another, in the world.
static Vec3 side_of(const FacetSurface *surface, const Matrix *transform, size_t corner) {
    const float *positions = surface->geometry->positions;
    return kiln_transform_direction(transform,
                                    kiln_sub(kiln_vec3_load(positions + (size_t)surface->vertices[corner] * 3),
                                             kiln_vec3_load(positions + (size_t)surface->vertices[0] * 3)));
}

// A vertex without a normal takes its triangle's.
static Ramp normal_ramp(const FacetSurface *surface, const Matrix *transform) {
    const Geometry *geometry = surface->geometry;
    const Matrix turn = kiln_normal_matrix(transform);
    Float4 corners[3];
    for (size_t c = 0; c < 3; c++) {
        const Vec3 given =
            geometry->normals ? kiln_vec3_load(geometry->normals + (size_t)surface->vertices[c] * 3) : (Vec3){0};
        const Vec3 own =
            kiln_dot(given, given) > 0 ? given : kiln_triangle_normal(geometry->positions, surface->vertices);
        corners[c] = kiln_float4(kiln_normalize(kiln_transform_direction(&turn, own)));
    }
    return kiln_ramp(&surface->slopes, corners);
}

static Ramp authored_tangents(const FacetSurface *surface, const Matrix *transform) {
    const float handedness = kiln_matrix_determinant(transform) < 0 ? -1 : 1;
    Float4 corners[3];
    for (size_t c = 0; c < 3; c++) {
        const float *own = surface->geometry->tangents + (size_t)surface->vertices[c] * 4;
        corners[c] = kiln_float4(kiln_normalize(kiln_transform_direction(transform, kiln_vec3_load(own))));
        corners[c][3] = own[3] * handedness;
    }
    return kiln_ramp(&surface->slopes, corners);
}

// The tangent points the way that u grows, and the bitangent the way that v falls.
static Ramp derived_tangents(const FacetSurface *surface, const Matrix *transform, const float *map_uvs) {
    const float *uvs[3];
    for (size_t c = 0; c < 3; c++) {
        uvs[c] = map_uvs + (size_t)surface->vertices[c] * 2;
    }
    const double du[] = {(double)uvs[1][0] - uvs[0][0], (double)uvs[2][0] - uvs[0][0]};
    const double dv[] = {(double)uvs[1][1] - uvs[0][1], (double)uvs[2][1] - uvs[0][1]};
    const Vec3 sides[] = {side_of(surface, transform, 1), side_of(surface, transform, 2)};
    const double area = du[0] * dv[1] - du[1] * dv[0];
    const Vec3 along_u = kiln_scale(kiln_sub(kiln_scale(sides[0], dv[1]), kiln_scale(sides[1], dv[0])), area);
    const float facing =
        kiln_float4_dot(kiln_float4(kiln_normalize(kiln_cross(sides[0], sides[1]))), surface->normal.base);
    Ramp ramp = {.base = kiln_float4(kiln_normalize(along_u))};
    ramp.base[3] = area * facing < 0 ? 1 : -1;
    return ramp;
}

static Ramp tangent_ramp(const FacetSurface *surface, const float *uvs) {
    return surface->geometry->tangents && surface->geometry->normals
               ? authored_tangents(surface, surface->transform)
               : derived_tangents(surface, surface->transform, uvs);
}

static void prepare(FacetSurface *surface, const Raster *raster, const Facet *facet) {
    const Instance *instance = &raster->model.instances[facet->source.instance];
    const Geometry *geometry = instance->geometry;
    assert(facet->source.instance < raster->model.count && facet->source.triangle < geometry->triangle_count);
    const RenderMaterial *material = geometry->material;
    const uint32_t *vertices = geometry->indices + (size_t)facet->source.triangle * 3;

    const float spacing = (float)raster->shot.supersampling;
    surface->facet = facet;
    surface->geometry = geometry;
    surface->transform = &instance->transform;
    surface->vertices = vertices;
    surface->spacing = spacing;
    surface->slopes = kiln_facet_slopes(facet);
    surface->tint =
        geometry->colors ? kiln_ramp_of(&surface->slopes, geometry->colors, 4, vertices) : (Ramp){.base = {1, 1, 1, 1}};
    surface->normal = normal_ramp(surface, &instance->transform);
    surface->color_map = material->color_map.level_count && geometry->color_uvs ? &material->color_map : NULL;
    if (surface->color_map) {
        surface->color_uv = kiln_ramp_of(&surface->slopes, geometry->color_uvs, 2, vertices);
        surface->color_level = kiln_ramp_level(&surface->color_uv, surface->color_map, spacing);
    }
    surface->normal_map = material->normal_map.level_count && geometry->normal_uvs ? &material->normal_map : NULL;
    if (surface->normal_map) {
        surface->normal_uv = kiln_ramp_of(&surface->slopes, geometry->normal_uvs, 2, vertices);
        surface->normal_level = kiln_ramp_level(&surface->normal_uv, surface->normal_map, spacing);
        surface->tangent = tangent_ramp(surface, geometry->normal_uvs);
    }
}

void kiln_surfaces_init(FacetSurfaces *surfaces, const Raster *raster) {
    surfaces->raster = raster;
    for (size_t i = 0; i < KILN_SURFACE_SLOTS; i++) {
        surfaces->slots[i].facet = NULL;
    }
}

const FacetSurface *kiln_surface_of(FacetSurfaces *surfaces, const Facet *facet) {
    FacetSurface *surface =
        &surfaces->slots[(facet->source.triangle + facet->source.instance * 23) % KILN_SURFACE_SLOTS];
    if (surface->facet != facet) {
        prepare(surface, surfaces->raster, facet);
    }
    return surface;
}

Float4 kiln_surface_albedo(const FacetSurface *surface, const Transfer *transfer, float x, float y) {
    const float *factor = surface->geometry->material->color;
    const Float4 color = (Float4){factor[0], factor[1], factor[2], 1} * kiln_ramp_at(&surface->tint, x, y);
    if (!surface->color_map) {
        return color;
    }
    const Float4 uv = kiln_ramp_at(&surface->color_uv, x, y);
    return color * kiln_sampled_texture_sample(surface->color_map, transfer->light, uv[0], uv[1], surface->color_level);
}

static Float4 cross(Float4 a, Float4 b) {
    return (Float4){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0], 0};
}

static inline Float4 bumped(const FacetSurface *surface, const Ramp *tangents, Float4 texel, float scale, float x,
                            float y) {
    const Float4 normal = kiln_float4_unit(kiln_ramp_at(&surface->normal, x, y));
    const Float4 bump = texel * 2 - 1;
    const Float4 given = kiln_ramp_at(tangents, x, y);
    const Float4 sideways = kiln_float4_unit(cross(normal, given));
    const Float4 lean = cross(sideways, normal) * bump[0] + sideways * (given[3] < 0 ? -bump[1] : bump[1]);
    const Float4 leaning = kiln_float4_unit(lean * scale + normal * bump[2]);
    return surface->facet->shows_back ? -leaning : leaning;
}

Float4 kiln_surface_smooth_normal(const FacetSurface *surface, float x, float y) {
    const Float4 normal = kiln_float4_unit(kiln_ramp_at(&surface->normal, x, y));
    return surface->facet->shows_back ? -normal : normal;
}

Float4 kiln_surface_normal(const FacetSurface *surface, const Transfer *transfer, float x, float y) {
    if (!surface->normal_map) {
        return kiln_surface_smooth_normal(surface, x, y);
    }
    const Float4 uv = kiln_ramp_at(&surface->normal_uv, x, y);
    const Float4 texel =
        kiln_sampled_texture_sample(surface->normal_map, transfer->unit, uv[0], uv[1], surface->normal_level);
    return bumped(surface, &surface->tangent, texel, surface->geometry->material->normal_scale, x, y);
}

Float4 kiln_surface_mapped_normal(const FacetSurface *surface, const float *uvs, Float4 texel, float scale, float x,
                                  float y) {
    const Ramp tangents = tangent_ramp(surface, uvs);
    return bumped(surface, &tangents, texel, scale, x, y);
}
