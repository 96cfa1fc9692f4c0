// Rays against the boxes of placed objects.
#ifndef KILN_RUNTIME_RAYCAST_H
#define KILN_RUNTIME_RAYCAST_H

#include <kiln/runtime/common.h>

#ifdef __cplusplus
extern "C" {
#endif

// Boxes by id. It knows of no world, so the ids may be those of entities or any others but KILN_RT_NO_ID.
typedef struct kiln_rt_space kiln_rt_space;

// Solid, its surface included. Coordinates and half extents, here and in a ray's origin, are at most 1e100 in size.
typedef struct kiln_rt_box {
    kiln_rt_vec3 center;
    kiln_rt_vec3 half_extents; // along its own axes; 0 makes it flat
    double yaw;
} kiln_rt_box;

// NULL when memory runs out.
KILN_RT_API kiln_rt_space *kiln_rt_space_create(void);
KILN_RT_API void kiln_rt_space_destroy(kiln_rt_space *space);

// Fails if the id is in use. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_space_place(kiln_rt_space *space, kiln_rt_id id, const kiln_rt_box *box);
KILN_RT_API kiln_rt_status kiln_rt_space_move(kiln_rt_space *space, kiln_rt_id id, kiln_rt_vec3 center, double yaw);
KILN_RT_API kiln_rt_status kiln_rt_space_resize(kiln_rt_space *space, kiln_rt_id id, kiln_rt_vec3 half_extents);
KILN_RT_API kiln_rt_status kiln_rt_space_remove(kiln_rt_space *space, kiln_rt_id id);
// NULL if there is none. Valid until the space changes.
KILN_RT_API const kiln_rt_box *kiln_rt_space_get(const kiln_rt_space *space, kiln_rt_id id);
KILN_RT_API size_t kiln_rt_space_count(const kiln_rt_space *space);

// Where a ray enters a box. One that starts inside hits at its origin, with a normal against its direction.
typedef struct kiln_rt_hit {
    kiln_rt_id id;
    double distance;
    kiln_rt_vec3 point;
    kiln_rt_vec3 normal; // of length 1, out of the face
} kiln_rt_hit;

// Whether the object counts. Asked only of objects on the ray, once each, in no order. Must not change the space.
typedef bool kiln_rt_ray_filter(void *user, kiln_rt_id id);

typedef struct kiln_rt_ray_options {
    double max_distance;        // inclusive; infinite by default
    kiln_rt_ray_filter *filter; // NULL accepts all
    void *user;
} kiln_rt_ray_options;

KILN_RT_API void kiln_rt_ray_options_init(kiln_rt_ray_options *options);

// The nearest hit, and of equals the lowest id. After a miss or a failure, its id is KILN_RT_NO_ID.
// The direction's length does not matter, but one that is zero or not finite is a bad argument.
KILN_RT_API kiln_rt_status kiln_rt_raycast(const kiln_rt_space *space, kiln_rt_vec3 origin, kiln_rt_vec3 direction,
                                           const kiln_rt_ray_options *options, kiln_rt_hit *hit);
// Writes the nearest hits that fit, by distance and then id. `total` counts those that did not fit too, and is 0 after
// a failure. `hits` may be NULL if `capacity` is 0.
KILN_RT_API kiln_rt_status kiln_rt_raycast_all(const kiln_rt_space *space, kiln_rt_vec3 origin, kiln_rt_vec3 direction,
                                               const kiln_rt_ray_options *options, kiln_rt_hit *hits, size_t capacity,
                                               size_t *total);

#ifdef __cplusplus
}
#endif

#endif
