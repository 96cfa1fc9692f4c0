// Casts rays through the tree of a space, with the slab test against bounds and against each object's rotated box.
#include "runtime/space.h"

#include <float.h>

// Bounds are met a little early, so that rounding loses no hit at the limit and no tie.
static const double EARLY = 1 - 0x1p-40;
static const kiln_rt_ray_options DEFAULTS = {.max_distance = INFINITY};

enum {
    BATCH = 16,
    NEAREST_BATCH = 6
};

typedef struct Cast {
    double origin[3], direction[3], inverse[3];
    size_t near_side[3]; // of bounds: 0 for the low, 1 for the high
    kiln_rt_ray_options options;
    bool nearest_only;
    kiln_rt_hit *hits; // a heap with the farthest first, as qsort may allocate
    size_t capacity, total;
} Cast;

static bool set_up_cast(Cast *cast, kiln_rt_vec3 origin, kiln_rt_vec3 direction, const kiln_rt_ray_options *options) {
    // Dividing by this first keeps the squares in range.
    const double largest = fmax(fabs(direction.x), fmax(fabs(direction.y), fabs(direction.z)));
    cast->options = options ? *options : DEFAULTS;
    if (!kiln_rt_fits_space(origin) || !kiln_rt_is_finite(direction) || largest == 0 ||
        !(cast->options.max_distance >= 0)) {
        return false;
    }
    // Bounds beside a parallel ray are met at infinity, which must be out of reach.
    cast->options.max_distance = fmin(cast->options.max_distance, DBL_MAX);
    const double from[3] = {origin.x, origin.y, origin.z};
    const double along[3] = {direction.x / largest, direction.y / largest, direction.z / largest};
    const double length = sqrt(along[0] * along[0] + along[1] * along[1] + along[2] * along[2]);
    for (int axis = 0; axis < 3; axis++) {
        cast->origin[axis] = from[axis];
        cast->direction[axis] = along[axis] / length;
        cast->inverse[axis] = along[axis] == 0 ? INFINITY : length / along[axis];
        cast->near_side[axis] = along[axis] < 0;
    }
    return true;
}

// A ray in the plane of a face gives NaN, which these comparisons pass over.
static inline bool meets_bounds(const Cast *cast, const TreeBounds *bounds, double *distance) {
    double enter = 0;
    double leave = cast->options.max_distance;
    for (int axis = 0; axis < 3; axis++) {
        const size_t side = cast->near_side[axis];
        const double in = (bounds->sides[side][axis] - cast->origin[axis]) * cast->inverse[axis];
        const double out = (bounds->sides[side ^ 1][axis] - cast->origin[axis]) * cast->inverse[axis];
        enter = in > enter ? in : enter;
        leave = out < leave ? out : leave;
    }
    *distance = enter * EARLY;
    return *distance <= leave;
}

static kiln_rt_vec3 face_normal(const SpaceObject *object, int axis, double sign) {
    switch (axis) {
    case 0: return (kiln_rt_vec3){sign * object->cosine, 0, -sign * object->sine};
    case 1: return (kiln_rt_vec3){0, sign, 0};
    default: return (kiln_rt_vec3){sign * object->sine, 0, sign * object->cosine};
    }
}

static bool meets_object(const Cast *cast, const SpaceObject *object, kiln_rt_hit *hit) {
    const kiln_rt_box *box = &object->box;
    const double *o = cast->origin;
    const double *d = cast->direction;
    const double x = o[0] - box->center.x;
    const double z = o[2] - box->center.z;
    const double sine = object->sine;
    const double cosine = object->cosine;
    const double from[3] = {cosine * x - sine * z, o[1] - box->center.y, sine * x + cosine * z};
    const double along[3] = {cosine * d[0] - sine * d[2], d[1], sine * d[0] + cosine * d[2]};
    const double half[3] = {box->half_extents.x, box->half_extents.y, box->half_extents.z};
    double enter = -INFINITY;
    double leave = cast->options.max_distance;
    int face = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (along[axis] == 0) {
            if (fabs(from[axis]) > half[axis]) {
                return false;
            }
            continue;
        }
        const double far_side = copysign(half[axis], along[axis]);
        const double in = (-far_side - from[axis]) / along[axis];
        const double out = (far_side - from[axis]) / along[axis];
        face = in > enter ? axis : face;
        enter = in > enter ? in : enter;
        leave = out < leave ? out : leave;
    }
    const double t = enter > 0 ? enter : 0;
    if (t > leave) {
        return false;
    }
    *hit = (kiln_rt_hit){object->id, t, {o[0] + t * d[0], o[1] + t * d[1], o[2] + t * d[2]}, {-d[0], -d[1], -d[2]}};
    if (enter >= 0) {
        hit->normal = face_normal(object, face, along[face] > 0 ? -1 : 1);
    }
    return true;
}

static bool precedes(const kiln_rt_hit *a, const kiln_rt_hit *b) {
    return a->distance != b->distance ? a->distance < b->distance : a->id < b->id;
}

static void replace_farthest(kiln_rt_hit *heap, size_t count, kiln_rt_hit hit) {
    size_t at = 0;
    for (size_t child = 1; child < count; child = at * 2 + 1) {
        child += child + 1 < count && precedes(&heap[child], &heap[child + 1]);
        if (!precedes(&hit, &heap[child])) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = hit;
}

static void keep(Cast *cast, const kiln_rt_hit *hit) {
    kiln_rt_hit *heap = cast->hits;
    size_t at = cast->total++;
    if (at < cast->capacity) {
        for (; at && precedes(&heap[(at - 1) / 2], hit); at = (at - 1) / 2) {
            heap[at] = heap[(at - 1) / 2];
        }
        heap[at] = *hit;
    } else if (cast->capacity && precedes(hit, heap)) {
        replace_farthest(heap, cast->capacity, *hit);
    }
    if (cast->nearest_only) {
        cast->options.max_distance = hit->distance;
    }
}

static void sort_heap(kiln_rt_hit *heap, size_t count) {
    while (count-- > 1) {
        const kiln_rt_hit last = heap[count];
        heap[count] = heap[0];
        replace_farthest(heap, count, last);
    }
}

// A node whose bounds the ray meets.
typedef struct Pending {
    const TreeNode *node;
    double distance;
} Pending;

static void visit_object(Cast *cast, const SpaceObject *object) {
    kiln_rt_hit hit;
    if (meets_object(cast, object, &hit) &&
        (!cast->options.filter || cast->options.filter(cast->options.user, hit.id))) {
        keep(cast, &hit);
    }
}

// Writes the children that the ray meets, the nearer last, and counts them. A branch here could not be predicted.
static inline size_t open_node(const Cast *cast, const TreeNode *nodes, const TreeNode *node, Pending *restrict top) {
    const TreeNode *a = &nodes[node->children[0]];
    const TreeNode *b = &nodes[node->children[1]];
    double to_a;
    double to_b;
    const size_t meets_a = meets_bounds(cast, &a->bounds, &to_a);
    const size_t meets_b = meets_bounds(cast, &b->bounds, &to_b);
    const size_t place_of_a = (meets_a ^ 1) | (meets_b & (to_a < to_b));
    top[place_of_a] = (Pending){a, to_a};
    top[place_of_a ^ 1] = (Pending){b, to_b};
    // Of a leaf, these are its item and 0: a wasted fetch, but within the tree.
    __builtin_prefetch(&nodes[top->node->children[0]]);
    __builtin_prefetch(&nodes[top->node->children[1]]);
    return meets_a + meets_b;
}

// Depth first, so that an early hit rules out the rest, but several nodes at a time, so that their reads from memory
// overlap. The stack stays sorted by level, with the children of one batch at most on each.
static void traverse(const kiln_rt_space *space, Cast *cast) {
    const TreeNode *nodes = space->tree.nodes;
    const size_t width = cast->nearest_only ? NEAREST_BATCH : BATCH;
    Pending stack[TREE_MAX_HEIGHT * BATCH * 2];
    size_t depth = 0;
    if (space->count) {
        stack[depth++] = (Pending){&nodes[space->tree.root], 0};
    }
    while (depth) {
        const TreeNode *batch[BATCH];
        const SpaceObject *objects[BATCH];
        size_t node_count = 0;
        size_t object_count = 0;
        for (size_t i = 0; depth && i < width; i++) {
            const Pending next = stack[--depth];
            if (next.distance > cast->options.max_distance) {
                continue;
            }
            if (next.node->height) {
                __builtin_prefetch(&nodes[next.node->children[0]]);
                __builtin_prefetch(&nodes[next.node->children[1]]);
                batch[node_count++] = next.node;
            } else {
                const SpaceObject *object = &space->objects[next.node->item];
                __builtin_prefetch(&object->id);
                __builtin_prefetch(&object->cosine);
                objects[object_count++] = object;
            }
        }
        while (node_count) {
            depth += open_node(cast, nodes, batch[--node_count], &stack[depth]);
        }
        for (size_t i = 0; i < object_count; i++) {
            visit_object(cast, objects[i]);
        }
    }
}

void kiln_rt_ray_options_init(kiln_rt_ray_options *options) {
    if (options) {
        *options = DEFAULTS;
    }
}

kiln_rt_status kiln_rt_raycast(const kiln_rt_space *space, kiln_rt_vec3 origin, kiln_rt_vec3 direction,
                               const kiln_rt_ray_options *options, kiln_rt_hit *hit) {
    Cast cast = {.nearest_only = true, .hits = hit, .capacity = 1};
    if (hit) {
        *hit = (kiln_rt_hit){.id = KILN_RT_NO_ID};
    }
    if (!space || !hit || !set_up_cast(&cast, origin, direction, options)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    traverse(space, &cast);
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_raycast_all(const kiln_rt_space *space, kiln_rt_vec3 origin, kiln_rt_vec3 direction,
                                   const kiln_rt_ray_options *options, kiln_rt_hit *hits, size_t capacity,
                                   size_t *total) {
    Cast cast = {.hits = hits, .capacity = capacity};
    if (total) {
        *total = 0;
    }
    if (!space || !total || (capacity && !hits) || !set_up_cast(&cast, origin, direction, options)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    traverse(space, &cast);
    sort_heap(hits, cast.total < capacity ? cast.total : capacity);
    *total = cast.total;
    return KILN_RT_OK;
}
