// A section carried along a path. Joints are mitred, so the section keeps its size round a bend. Frames are
// rotation-minimising: each leg's is the last one's, turned by the least rotation.
#include "author/shapes/polygon.h"

// A six-sided branch is smooth, and a square beam is not.
#define SWEEP_CREASE 65.0

typedef struct Joint {
    Vec3 position;
    double scale;
    Vec3 in, out;    // the directions of the legs that meet here, which are equal at an open end
    Vec3 up;         // the section's Y, across `in`
    double distance; // along the path
} Joint;

typedef struct Path {
    Joint *joints; // a closed path ends with its first again
    size_t count;
    bool is_closed;
} Path;

static bool is_near(Vec3 a, Vec3 b) {
    return kiln_length(kiln_sub(a, b)) <= 1e-9;
}

static bool read_path(kiln_shape *shape, Path *path, const kiln_vec3 *points, const double *scales, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Joint joint = {kiln_vec3_of(points[i]), .scale = scales ? scales[i] : 1};
        if (!kiln_is_point(joint.position) || !kiln_is_measure(joint.scale) || joint.scale < 0) {
            return kiln_shape_refuse(shape, "point %zu of a sweep's path is not finite, or has a negative scale",
                                     i + 1);
        }
        const Joint *last = path->count ? &path->joints[path->count - 1] : NULL;
        if (!last || !is_near(joint.position, last->position)) {
            path->joints[path->count++] = joint;
        } else if (joint.scale != last->scale) {
            return kiln_shape_refuse(shape, "point %zu of a sweep's path repeats the last with another scale", i + 1);
        }
    }
    if (path->is_closed && path->count > 1) {
        path->count -= is_near(path->joints[0].position, path->joints[path->count - 1].position);
        path->joints[path->count++] = path->joints[0];
    }
    return path->count >= 2 || kiln_shape_refuse(shape, "a sweep's path needs at least 2 different points");
}

static bool find_directions(kiln_shape *shape, const Path *path) {
    Joint *joints = path->joints;
    Joint *last = &joints[path->count - 1];
    for (size_t i = 1; i < path->count; i++) {
        const Vec3 leg = kiln_sub(joints[i].position, joints[i - 1].position);
        joints[i - 1].out = joints[i].in = kiln_normalize(leg);
        joints[i].distance = joints[i - 1].distance + kiln_length(leg);
    }
    joints[0].in = path->is_closed ? last->in : joints[0].out;
    last->out = path->is_closed ? joints[0].out : last->in;
    for (size_t i = 0; i < path->count; i++) {
        if (kiln_dot(joints[i].in, joints[i].out) < -0.9999) {
            return kiln_shape_refuse(shape, "a sweep's path doubles back at point %zu", i + 1);
        }
    }
    return true;
}

// Takes what lies across one leg to the other leg, either way: a reflection in the mitre.
static Vec3 across_joint(const Joint *joint, Vec3 v) {
    const Vec3 mitre = kiln_normalize(kiln_add(joint->in, joint->out));
    return kiln_sub(v, kiln_scale(mitre, 2 * kiln_dot(v, mitre)));
}

// The angle in degrees, by bisection, as atan2() differs between C libraries.
static double angle_of(double x, double y) {
    double angle = y < 0 ? -90 : 90;
    for (int i = 0; i < 48; i++) {
        const kiln_vec2 turn = kiln_turn(angle);
        angle += ldexp(turn.x * y - turn.y * x < 0 ? -45 : 45, -i);
    }
    return angle;
}

// A loop that is not flat comes back turned. The turn is undone evenly along it.
static void close_frames(const Path *path) {
    Joint *last = &path->joints[path->count - 1];
    const Vec3 wanted = path->joints[0].up;
    const double twist = angle_of(kiln_dot(last->up, wanted), kiln_dot(kiln_cross(last->in, last->up), wanted));
    for (Joint *joint = path->joints + 1; fabs(twist) > 1e-9 && joint < last; joint++) {
        const kiln_vec2 turn = kiln_turn(twist * joint->distance / last->distance);
        joint->up = kiln_add(kiln_scale(joint->up, turn.x), kiln_scale(kiln_cross(joint->in, joint->up), turn.y));
    }
    last->up = wanted;
}

static void find_frames(const Path *path) {
    const Vec3 first = path->joints[0].out;
    const Vec3 upward = first.x * first.x + first.y * first.y < 1e-10 ? (Vec3){0, 1, 0} : (Vec3){0, 0, 1};
    Vec3 up = kiln_normalize(kiln_sub(upward, kiln_scale(first, kiln_dot(upward, first))));
    path->joints[0].up = across_joint(&path->joints[0], up);
    for (size_t i = 1; i < path->count; i++) {
        path->joints[i].up = up;
        up = across_joint(&path->joints[i], up);
    }
    if (path->is_closed) {
        close_frames(path);
    }
}

static void place_ring(const Polygon *section, const Joint *joint, Vec3 *ring) {
    const Vec3 right = kiln_cross(joint->up, joint->in);
    const Vec3 mitre = kiln_add(joint->in, joint->out);
    for (uint32_t i = 0; i < section->count; i++) {
        const Vec3 flat =
            kiln_add(kiln_scale(right, section->points[i].x), kiln_scale(joint->up, section->points[i].y));
        const Vec3 mitred = kiln_sub(flat, kiln_scale(joint->in, kiln_dot(flat, mitre) / kiln_dot(joint->in, mitre)));
        ring[i] = kiln_add(joint->position, kiln_scale(mitred, joint->scale));
    }
}

// U runs round the section, from its middle so that tapering shears least, and V along the path from `start`. Returns
// where V ends.
static double add_leg(kiln_shape *shape, const Polygon *section, const Joint ends[2], Vec3 *const rings[2],
                      double start) {
    double perimeter = 0;
    double slant = 0;
    for (uint32_t i = 0; i < section->count; i++) {
        const double edge = kiln_polygon_edge_length(section, i);
        const double reach =
            kiln_left_turn((kiln_vec2){0, 0}, section->points[i], section->points[section->next[i]]) / edge;
        perimeter += edge;
        slant +=
            edge * kiln_length((Vec3){ends[1].distance - ends[0].distance, reach * (ends[1].scale - ends[0].scale), 0});
    }
    const double heights[] = {start, start + slant / perimeter};
    const double smooth_cosine = kiln_turn(SWEEP_CREASE).x;
    double round = -perimeter / 2;
    for (uint32_t i = 0; i < section->count; i++) {
        const double further = round + kiln_polygon_edge_length(section, i);
        ShapeVertex corners[4];
        for (uint32_t c = 0; c < 4; c++) {
            const Joint *joint = &ends[c / 2];
            const bool is_further = c == 1 || c == 2;
            const Vec3 position = rings[c / 2][is_further ? section->next[i] : i];
            // A hard joint is a seam anyway, so its mitre need not stretch the texture.
            const bool is_smooth = kiln_bends_less(joint->in, joint->out, smooth_cosine);
            const double overhang = is_smooth ? 0 : kiln_dot(kiln_sub(position, joint->position), ends[0].out);
            corners[c] = (ShapeVertex){
                position, .uv = {(is_further ? further : round) * joint->scale, heights[c / 2] + overhang}};
        }
        kiln_shape_add_face(shape, corners, 4);
        round = further;
    }
    return heights[1];
}

static void add_surface(kiln_shape *shape, const Polygon *section, const Path *path, Vec3 *const rings[2]) {
    double height = 0;
    for (size_t i = 1; i < path->count; i++) {
        place_ring(section, &path->joints[i - 1], rings[0]);
        place_ring(section, &path->joints[i], rings[1]);
        height = add_leg(shape, section, &path->joints[i - 1], rings, height);
    }
    kiln_shape_crease(shape, SWEEP_CREASE);
    if (!path->is_closed) {
        place_ring(section, &path->joints[0], rings[0]);
        kiln_polygon_add_cap(shape, section, rings[0], kiln_scale(path->joints[0].out, -1), true);
        kiln_polygon_add_cap(shape, section, rings[1], path->joints[path->count - 1].in, false);
    }
}

kiln_shape *kiln_shape_sweep(const kiln_vec2 *section, size_t section_count, const kiln_vec3 *path,
                             const double *scales, size_t path_count, bool closed) {
    kiln_shape *shape = kiln_shape_empty();
    Arena scratch = {0};
    Polygon polygon;
    if (kiln_shape_admit(shape, 2.0 * (double)section_count * (double)path_count) &&
        kiln_polygon_create(shape, section, &section_count, 1, &scratch, &polygon)) {
        Path route = {KILN_ALLOC(&scratch, Joint, path_count + 1), 0, closed};
        Vec3 *const rings[] = {KILN_ALLOC(&scratch, Vec3, polygon.count), KILN_ALLOC(&scratch, Vec3, polygon.count)};
        if (scratch.failed) {
            kiln_shape_refuse_memory(shape);
        } else if (read_path(shape, &route, path, scales, path ? path_count : 0) && find_directions(shape, &route)) {
            find_frames(&route);
            add_surface(shape, &polygon, &route, rings);
        }
    }
    kiln_arena_free(&scratch);
    return kiln_shape_finish(shape);
}
