// Surfaces of revolution. A band is what one edge of the profile sweeps, and a run is bands with smooth joints.
//
// U is the distance round each ring, which shears a tapering surface more the further it goes. So a run is cut into as
// many gores as keep the shear small, each unrolled about its own middle; a cylinder has one.
#include "author/shapes/making.h"
#include "base/arena.h"

#define MAX_SHEAR 0.4

typedef struct Lathe {
    kiln_shape *shape;
    const Vec3 *points; // (radius, 0, z), no two in a row equal
    size_t band_count;
    uint32_t sides;
    double smooth_cosine;
    kiln_vec2 half_side; // the cosine and sine of half a side's angle
    double distance;     // along the profile so far
    uint32_t gores;      // of the present run
    double widest;
} Lathe;

static Vec3 band_normal(const Lathe *lathe, size_t band) {
    const Vec3 step = kiln_sub(lathe->points[band + 1], lathe->points[band]);
    return kiln_normalize((Vec3){step.z, 0, -step.x});
}

// At the band's start (0) or end (1).
static Vec3 end_normal(const Lathe *lathe, size_t band, size_t end) {
    const Vec3 own = band_normal(lathe, band);
    const size_t count = lathe->band_count;
    const bool is_last = end ? band + 1 == count : band == 0;
    const bool is_ring = kiln_length(kiln_sub(lathe->points[0], lathe->points[count])) == 0;
    Vec3 other = own;
    if (lathe->points[band + end].x == 0) {
        other = (Vec3){-own.x, 0, own.z};
    } else if (!is_last || is_ring) {
        other = band_normal(lathe, (end ? band + 1 : band + count - 1) % count);
    }
    return kiln_bends_less(own, other, lathe->smooth_cosine) ? kiln_normalize(kiln_add(own, other)) : own;
}

static Vec3 turned(const Lathe *lathe, Vec3 v, double sides) {
    const kiln_vec2 turn = kiln_turn(sides * 360 / lathe->sides);
    return (Vec3){v.x * turn.x, v.x * turn.y, v.z};
}

// How far round a ring of this radius one edge of a side is.
static double distance_round(const Lathe *lathe, uint32_t side, uint32_t edge, double radius) {
    const uint32_t gore = ((side + 1) * lathe->gores - 1) / lathe->sides;
    const uint32_t ends = gore * lathe->sides / lathe->gores + (gore + 1) * lathe->sides / lathe->gores;
    const double middle = ends / 2.0;
    return 2 * lathe->half_side.y * (middle * lathe->widest + (edge - middle) * radius);
}

static void add_band(Lathe *lathe, size_t band) {
    const Vec3 *ends = lathe->points + band;
    const Vec3 step = kiln_sub(ends[1], ends[0]);
    const Vec3 normals[] = {end_normal(lathe, band, 0), end_normal(lathe, band, 1)};
    const double slant = step.z == 0 ? 0 : kiln_length((Vec3){step.x * lathe->half_side.x, 0, step.z});
    const double distances[] = {lathe->distance, lathe->distance + slant};
    const double rising = step.z < 0 ? -1 : 1;
    for (uint32_t side = 0; side < lathe->sides; side++) {
        ShapeVertex corners[4];
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t end = i / 2;
            const uint32_t edge = side + (i == 1 || i == 2);
            const Vec3 position = turned(lathe, ends[end], edge);
            const kiln_vec2 wrapped = {rising * distance_round(lathe, side, edge, ends[end].x),
                                       rising * distances[end]};
            corners[i] = (ShapeVertex){position, turned(lathe, normals[end], ends[end].x == 0 ? side + 0.5 : edge),
                                       step.z == 0 ? kiln_plane_uv(band_normal(lathe, band), position) : wrapped};
        }
        kiln_shape_add_face(lathe->shape, corners, 4);
    }
    lathe->distance = distances[1];
}

// Returns the band after the run.
static size_t start_run(Lathe *lathe, size_t band) {
    double taper = 0;
    lathe->widest = lathe->points[band].x;
    do {
        taper = fmax(taper, fabs(band_normal(lathe, band).z));
        lathe->widest = fmax(lathe->widest, lathe->points[++band].x);
    } while (band < lathe->band_count &&
             kiln_bends_less(band_normal(lathe, band - 1), band_normal(lathe, band), lathe->smooth_cosine));
    lathe->gores = (uint32_t)fmin(fmax(ceil(M_PI * taper / MAX_SHEAR), 1), lathe->sides);
    return band;
}

static bool is_sensible(kiln_shape *shape, const kiln_vec2 *profile, size_t count, uint32_t sides) {
    if (sides < 3) {
        return kiln_shape_refuse(shape, "a round shape needs at least 3 sides");
    }
    if (!profile || count < 2) {
        return kiln_shape_refuse(shape, "a lathe's profile needs at least 2 points");
    }
    if (!kiln_shape_admit(shape, 2.0 * (double)(count - 1) * sides)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        // A sine that should be 0 may come out just below.
        if (!kiln_is_measure(profile[i].x) || !kiln_is_measure(profile[i].y) || profile[i].x < -1e-9) {
            return kiln_shape_refuse(shape, "point %zu of a lathe's profile is not finite, or has a negative radius",
                                     i + 1);
        }
    }
    return true;
}

static kiln_shape *revolve(kiln_shape *shape, const kiln_vec2 *profile, size_t count, uint32_t sides, double crease) {
    if (!is_sensible(shape, profile, count, sides)) {
        return shape;
    }
    Arena scratch = {0};
    Vec3 *points = KILN_ALLOC(&scratch, Vec3, count);
    size_t kept = 0;
    for (size_t i = 0; points && i < count; i++) {
        points[kept] = (Vec3){profile[i].x < 1e-9 ? 0 : profile[i].x, 0, profile[i].y};
        kept += kept == 0 || kiln_length(kiln_sub(points[kept], points[kept - 1])) > 1e-9;
    }
    if (!points) {
        kiln_shape_refuse_memory(shape);
    } else if (kept > 2 && kiln_length(kiln_sub(points[0], points[kept - 1])) <= 1e-9) {
        points[kept - 1] = points[0];
    }
    Lathe lathe = {
        shape, points, kept ? kept - 1 : 0, sides, kiln_turn(crease).x, .half_side = kiln_turn(180.0 / sides)};
    for (size_t band = 0; band < lathe.band_count;) {
        for (const size_t end = start_run(&lathe, band); band < end; band++) {
            add_band(&lathe, band);
        }
    }
    kiln_arena_free(&scratch);
    return kiln_shape_finish(shape);
}

kiln_shape *kiln_shape_lathe(const kiln_vec2 *profile, size_t count, uint32_t sides) {
    return revolve(kiln_shape_empty(), profile, count, sides, KILN_DEFAULT_CREASE);
}

kiln_shape *kiln_shape_cylinder(double bottom_radius, double top_radius, double height, uint32_t sides, bool capped) {
    kiln_shape *shape = kiln_shape_empty();
    if (!(bottom_radius >= 0 && top_radius >= 0) || !kiln_is_length(bottom_radius + top_radius)) {
        kiln_shape_refuse(shape, "a cylinder's radii must be finite, not negative, and not both 0");
    } else if (!kiln_is_length(height)) {
        kiln_shape_refuse(shape, "a cylinder's height must be finite and above 0");
    }
    const kiln_vec2 profile[] = {{0, 0}, {bottom_radius, 0}, {top_radius, height}, {0, height}};
    return revolve(shape, capped ? profile : profile + 1, capped ? 4 : 2, sides, 0);
}

kiln_shape *kiln_shape_sphere(double radius, uint32_t sides, uint32_t rings) {
    kiln_shape *shape = kiln_shape_empty();
    if (!kiln_is_length(radius)) {
        kiln_shape_refuse(shape, "a sphere's radius must be finite and above 0");
    } else if (sides < 3 || rings < 2) {
        kiln_shape_refuse(shape, "a sphere needs at least 3 sides and 2 rings");
    }
    if (!kiln_shape_admit(shape, 2.0 * sides * rings)) {
        return shape;
    }
    Arena scratch = {0};
    kiln_vec2 *profile = KILN_ALLOC(&scratch, kiln_vec2, rings + 1);
    if (!profile) {
        kiln_shape_refuse_memory(shape);
    }
    for (uint32_t i = 0; profile && i <= rings; i++) {
        const kiln_vec2 turn = kiln_turn(180.0 * i / rings - 90);
        profile[i] = (kiln_vec2){radius * turn.x, radius * turn.y};
    }
    revolve(shape, profile, rings + 1, sides, 180);
    kiln_arena_free(&scratch);
    return shape;
}
