// Triangle meshes for parts: in metres, with Z up and +X front, and UVs in metres too. Angles are in degrees.
//
// A maker returns NULL only when memory runs out. Given a senseless value, a maker or an operation leaves the shape
// empty and faulty for good; kiln_shape_fault says why, and so does compiling a part that has it. Every function
// accepts a faulty or NULL shape.
#ifndef KILN_SHAPES_H
#define KILN_SHAPES_H

#include <kiln/kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_vec2 {
    double x, y;
} kiln_vec2;

typedef struct kiln_vec3 {
    double x, y, z;
} kiln_vec3;

// Linear, with straight alpha.
typedef struct kiln_color {
    double r, g, b, a;
} kiln_color;

// From sRGB as #rgb, #rrggbb or #rrggbbaa; the # may be left out.
KILN_API bool kiln_color_parse(const char *hex, kiln_color *color);

typedef struct kiln_shape kiln_shape;

KILN_API kiln_shape *kiln_shape_empty(void);
// About the origin. `bevel` is cut from each edge.
KILN_API kiln_shape *kiln_shape_box(kiln_vec3 size, double bevel);
KILN_API kiln_shape *kiln_shape_sphere(double radius, uint32_t sides, uint32_t rings);
// These stand on the origin and rise along Z. A radius of 0 makes a cone.
KILN_API kiln_shape *kiln_shape_cylinder(double bottom_radius, double top_radius, double height, uint32_t sides,
                                         bool capped);
// Each point is (radius, z), from the bottom up on the outside.
KILN_API kiln_shape *kiln_shape_lathe(const kiln_vec2 *profile, size_t count, uint32_t sides);
// `points` holds the rings one after another, in either winding: the outline, which may be concave, then its holes.
KILN_API kiln_shape *kiln_shape_extrude(const kiln_vec2 *points, const size_t *ring_sizes, size_t ring_count,
                                        double height);
// Faces +X. Its UVs span a unit square, which covers one cell of a strip of cards.
KILN_API kiln_shape *kiln_shape_card(double width, double height);
// A closed section, carried along the path without twisting. `scales` has one for each point of the path, or is NULL.
// A path that is not closed gets caps.
KILN_API kiln_shape *kiln_shape_sweep(const kiln_vec2 *section, size_t section_count, const kiln_vec3 *path,
                                      const double *scales, size_t path_count, bool closed);
// Counter-clockwise triangles. Normals and UVs are made if NULL; without `indices` the vertices are taken in order.
KILN_API kiln_shape *kiln_shape_mesh(const kiln_vec3 *positions, const kiln_vec3 *normals, const kiln_vec2 *uvs,
                                     size_t vertex_count, const uint32_t *indices, size_t index_count);
KILN_API kiln_shape *kiln_shape_copy(const kiln_shape *shape);
KILN_API void kiln_shape_destroy(kiln_shape *shape);

// NULL for a sound shape.
KILN_API const char *kiln_shape_fault(const kiln_shape *shape);

// These change the shape in place. A transform keeps faces outward, and UVs at true scale.
KILN_API void kiln_shape_transform(kiln_shape *shape, const double column_major[16]);
KILN_API void kiln_shape_move(kiln_shape *shape, kiln_vec3 offset);
KILN_API void kiln_shape_rotate(kiln_shape *shape, kiln_vec3 axis, double degrees);
KILN_API void kiln_shape_scale(kiln_shape *shape, kiln_vec3 factors);
// Reflects it in the plane through the origin that has this normal.
KILN_API void kiln_shape_mirror(kiln_shape *shape, kiln_vec3 normal);
KILN_API void kiln_shape_merge(kiln_shape *shape, const kiln_shape *other);
// New normals: smooth across edges that bend by less than the angle, and hard across the others.
KILN_API void kiln_shape_crease(kiln_shape *shape, double degrees);
// Multiplies the vertices' colours, which start white.
KILN_API void kiln_shape_tint(kiln_shape *shape, kiln_color color);
// Turns the UVs, scales them, then shifts them.
KILN_API void kiln_shape_move_uvs(kiln_shape *shape, double degrees, kiln_vec2 scale, kiln_vec2 offset);

// The arrays are valid until the shape is changed, and have 3, 3, 2 and 4 floats for each vertex.
KILN_API size_t kiln_shape_vertex_count(const kiln_shape *shape);
KILN_API size_t kiln_shape_triangle_count(const kiln_shape *shape);
KILN_API const float *kiln_shape_positions(const kiln_shape *shape);
KILN_API const float *kiln_shape_normals(const kiln_shape *shape);
KILN_API const float *kiln_shape_uvs(const kiln_shape *shape);
KILN_API const float *kiln_shape_colors(const kiln_shape *shape);
KILN_API const uint32_t *kiln_shape_indices(const kiln_shape *shape);
// False for an empty shape.
KILN_API bool kiln_shape_bounds(const kiln_shape *shape, kiln_vec3 *low, kiln_vec3 *high);

#ifdef __cplusplus
}
#endif

#endif
