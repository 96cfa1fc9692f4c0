// A model's attachment points, and turning a model towards a target.
#ifndef KILN_RUNTIME_SOCKETS_H
#define KILN_RUNTIME_SOCKETS_H

#include <kiln/runtime/common.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_RT_NO_NODE UINT32_MAX

// A node of the caller's tree. By default it is an unnamed root that moves nothing.
typedef struct kiln_rt_node {
    const char *name;
    uint32_t parent; // its index, before or after this node's, or KILN_RT_NO_NODE
    bool excluded;   // with all below it: for lower levels of detail, and other scenes
    bool is_light;   // under a socket of the kind "light", it is that socket's lamp
    kiln_rt_vec3 translation;
    double rotation[4]; // a quaternion: x, y, z, w
    kiln_rt_vec3 scale;
    const double *matrix; // if not NULL, 16 numbers by columns, in place of the three above
    const char *socket;   // the JSON of its extras.kiln.socket, or NULL
} kiln_rt_node;

KILN_RT_API void kiln_rt_node_init(kiln_rt_node *node);

// Whether a node is a socket although neither its extras nor its name say so. `name` is "" if it has none.
typedef bool kiln_rt_socket_matcher(void *user, const char *name, uint32_t node);

// Every default is zero.
typedef struct kiln_rt_socket_options {
    kiln_rt_socket_matcher *matcher;
    void *user;
} kiln_rt_socket_options;

KILN_RT_API void kiln_rt_socket_options_init(kiln_rt_socket_options *options);

// The list's own record, to be read only. It describes the model at rest.
typedef struct kiln_rt_socket {
    const char *name; // "" if the node has none
    uint32_t node;
    const char *kind;             // these two may be NULL
    const char *data;             // JSON
    kiln_rt_vec3 offset;          // from its parent, in the parent's space
    kiln_rt_vec3 local_direction; // in its own space, as declared; zero if it has none
    kiln_rt_vec3 position;        // in the model's space
    kiln_rt_vec3 direction;       // in the model's space, of unit length; zero if it has none
    double transform[16];         // from its own space to the model's, by columns
} kiln_rt_socket;

// Ordered by position to the micrometre (descending Y, then ascending X, then Z), then by name.
typedef struct kiln_rt_sockets kiln_rt_sockets;

// These two allocate, and keep no pointer to their input. `*sockets` is NULL on failure. `error` may be NULL.
KILN_RT_API kiln_rt_status kiln_rt_sockets_from_nodes(const kiln_rt_node *nodes, size_t count,
                                                      const kiln_rt_socket_options *options, kiln_rt_sockets **sockets,
                                                      kiln_rt_error *error);
// `bytes` is a .gltf, or a GLB at least to the end of its first chunk.
KILN_RT_API kiln_rt_status kiln_rt_sockets_from_gltf(const void *bytes, size_t size,
                                                     const kiln_rt_socket_options *options, kiln_rt_sockets **sockets,
                                                     kiln_rt_error *error);
KILN_RT_API void kiln_rt_sockets_destroy(kiln_rt_sockets *sockets);

KILN_RT_API size_t kiln_rt_sockets_count(const kiln_rt_sockets *sockets);
// NULL past the end.
KILN_RT_API const kiln_rt_socket *kiln_rt_sockets_at(const kiln_rt_sockets *sockets, size_t index);
// The first with exactly this name, or NULL.
KILN_RT_API const kiln_rt_socket *kiln_rt_sockets_find(const kiln_rt_sockets *sockets, const char *name);

// A socket in the world's space.
typedef struct kiln_rt_socket_placement {
    kiln_rt_vec3 position;
    kiln_rt_vec3 direction;
    double transform[16];
} kiln_rt_socket_placement;

// Where the socket is when its model stands at `position`, turned by `yaw`. NULL stands for the model's origin.
KILN_RT_API kiln_rt_socket_placement kiln_rt_socket_place(const kiln_rt_socket *socket, kiln_rt_vec3 position,
                                                          double yaw);

// The yaw in (-pi, pi] that turns a model's `forward` axis from `origin` towards `target`, on the XZ plane. It is 0
// when the two coincide there, or a number is not finite. A `forward` that is zero on that plane stands for +Z.
KILN_RT_API double kiln_rt_facing_yaw(kiln_rt_vec3 origin, kiln_rt_vec3 target, kiln_rt_vec3 forward);

#ifdef __cplusplus
}
#endif

#endif
