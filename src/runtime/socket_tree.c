// Computes each node's transform to the model's space, without recursion.
#include "runtime/socket_tree.h"

#include <string.h>

static void local_transform(const kiln_rt_node *node, double *out) {
    if (node->matrix) {
        memcpy(out, node->matrix, 16 * sizeof *out);
        return;
    }
    const double x = node->rotation[0];
    const double y = node->rotation[1];
    const double z = node->rotation[2];
    const double w = node->rotation[3];
    // Rotations stored as floats are not quite of unit length.
    const double norm = x * x + y * y + z * z + w * w;
    const double k = norm > 0 ? 2 / norm : 0;
    const double axes[3][3] = {{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
                               {k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)},
                               {k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}};
    const double scale[] = {node->scale.x, node->scale.y, node->scale.z};
    const double translation[] = {node->translation.x, node->translation.y, node->translation.z};
    for (size_t column = 0; column < 3; column++) {
        for (size_t row = 0; row < 3; row++) {
            out[4 * column + row] = axes[column][row] * scale[column];
        }
        out[4 * column + 3] = 0;
        out[12 + column] = translation[column];
    }
    out[15] = 1;
}

static void compute_transform(SocketTreeNode *node, const SocketTreeNode *parent) {
    double local[16];
    local_transform(&node->given, parent ? local : node->transform);
    for (size_t i = 0; parent && i < 16; i++) {
        const double *row = &parent->transform[i % 4];
        const double *column = &local[i - i % 4];
        node->transform[i] = row[0] * column[0] + row[4] * column[1] + row[8] * column[2] + row[12] * column[3];
    }
    node->given.excluded |= parent && parent->given.excluded;
    node->has_transform = true;
}

kiln_rt_status kiln_rt_compute_transforms(NodeTree tree, kiln_rt_error *error) {
    for (uint32_t start = 0; start < tree.count; start++) {
        // Climb to the first node that has its transform, and come back down, so that each is computed once.
        uint32_t top = KILN_RT_NO_NODE;
        uint32_t at = start;
        for (; at != KILN_RT_NO_NODE && !tree.nodes[at].has_transform; at = tree.nodes[at].given.parent) {
            if (tree.nodes[at].is_climbed) {
                return kiln_rt_refuse(error, "node %u is its own ancestor", at);
            }
            tree.nodes[at].is_climbed = true;
            tree.nodes[at].below = top;
            top = at;
        }
        for (; top != KILN_RT_NO_NODE; at = top, top = tree.nodes[top].below) {
            compute_transform(&tree.nodes[top], at == KILN_RT_NO_NODE ? NULL : &tree.nodes[at]);
        }
    }
    return KILN_RT_OK;
}
