// The node tree in which sockets are sought.
#pragma once

#include "runtime/support.h"

#include <kiln/runtime/sockets.h>

typedef struct SocketTreeNode {
    kiln_rt_node given;   // its name is never NULL
    double transform[16]; // to the model's space
    uint32_t below;       // the child from which a climb reached it
    bool is_climbed, has_transform;
    bool is_light_socket;
} SocketTreeNode;

typedef struct NodeTree {
    SocketTreeNode *nodes;
    uint32_t count;
} NodeTree;

// Gives each node its transform, and excludes those below an excluded one. Refuses a cycle.
kiln_rt_status kiln_rt_compute_transforms(NodeTree tree, kiln_rt_error *error);

// Excludes each node whose name makes it a lower level of a sibling. False when memory runs out.
bool kiln_rt_exclude_levels_by_name(NodeTree tree);
// Whether `name` is that of the child to which a node named `owner` hands its mesh when it gets levels.
bool kiln_rt_is_level_of(const char *name, const char *owner);
bool kiln_rt_has_socket_word(const char *name);

// `what` names the text in the cause.
kiln_rt_status kiln_rt_parse_model_json(const char *text, size_t size, const char *what, json_t **json,
                                        kiln_rt_error *error);
// False unless `json` is a list of just `count` numbers.
bool kiln_rt_read_numbers(const json_t *json, double *numbers, size_t count);

// For a failure that has no more cause than its status, which it returns.
static inline kiln_rt_status kiln_rt_socket_failure(kiln_rt_status status, kiln_rt_error *error) {
    kiln_rt_refuse(error, "%s", kiln_rt_status_text(status));
    return status;
}
