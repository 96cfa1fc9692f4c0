// The sockets, as the runtime library finds them.
#include "gltf/json.h"
#include "inspect/info/info.h"

#include <kiln/runtime/sockets.h>
#include <stdlib.h>
#include <string.h>

static kiln_rt_vec3 vector_or(const double *given, kiln_rt_vec3 otherwise) {
    return given ? (kiln_rt_vec3){given[0], given[1], given[2]} : otherwise;
}

static void convert(const Node *from, kiln_rt_node *node, Arena *arena) {
    kiln_rt_node_init(node);
    node->name = from->object.name;
    node->is_light = kiln_extension(from->object.rest, "KHR_lights_punctual") != NULL;
    node->matrix = from->transform.matrix;
    node->translation = vector_or(from->transform.translation, node->translation);
    node->scale = vector_or(from->transform.scale, node->scale);
    if (from->transform.rotation) {
        memcpy(node->rotation, from->transform.rotation, sizeof node->rotation);
    }
    const json_t *socket = kiln_own_extra(from->object.rest, "socket");
    if (socket && !json_is_null(socket) && !json_is_false(socket)) {
        node->socket = kiln_json_dump(arena, socket, JSON_COMPACT | JSON_ENCODE_ANY);
    }
}

static void link_nodes(const Document *document, kiln_rt_node *nodes) {
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const Indices children = document->nodes.items[n].children;
        for (uint32_t i = 0; i < children.count; i++) {
            nodes[children.items[i]].parent = n;
        }
    }
}

static void exclude_unshown(const Document *document, kiln_rt_node *nodes) {
    if (document->scenes.count) {
        for (uint32_t n = 0; n < document->nodes.count; n++) {
            nodes[n].excluded = nodes[n].parent == KILN_RT_NO_NODE;
        }
        const Indices roots = document->scenes.items[document->scene == KILN_NONE ? 0 : document->scene].nodes;
        for (uint32_t i = 0; i < roots.count; i++) {
            nodes[roots.items[i]].excluded = false;
        }
    }
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const json_t *ids = kiln_lod_ids(document->nodes.items[n].object.rest);
        for (size_t i = 0; i < json_array_size(ids); i++) {
            uint32_t level;
            if (kiln_json_to_index(json_array_get(ids, i), &level) && level != n && level < document->nodes.count) {
                nodes[level].excluded = true;
            }
        }
    }
}

// To nine places, which hides the noise of rotations.
static Cell real_cell(double value) {
    return KILN_NUMBER(fabs(value) < 1e6 ? rint(value * 1e9) / 1e9 + 0 : value);
}

static void add_row(Report *report, const kiln_rt_socket *socket) {
    static const TableShape SOCKETS = {"sockets",
                                       false,
                                       {"node", "name", "kind", "x", "y", "z", "offsetX", "offsetY", "offsetZ",
                                        "directionX", "directionY", "directionZ", "data"}};
    const kiln_rt_vec3 at = socket->position;
    const kiln_rt_vec3 offset = socket->offset;
    const bool is_aimed = socket->direction.x != 0 || socket->direction.y != 0 || socket->direction.z != 0;
    const kiln_rt_vec3 aim = is_aimed ? socket->direction : (kiln_rt_vec3){NAN, NAN, NAN};
    kiln_report_add_row(report, &SOCKETS,
                        (const Cell[]){KILN_NUMBER(socket->node), KILN_TEXT(*socket->name ? socket->name : NULL),
                                       KILN_TEXT(socket->kind), real_cell(at.x), real_cell(at.y), real_cell(at.z),
                                       real_cell(offset.x), real_cell(offset.y), real_cell(offset.z), real_cell(aim.x),
                                       real_cell(aim.y), real_cell(aim.z), KILN_TEXT(socket->data)});
}

void kiln_describe_sockets(const InfoSubject *subject) {
    const Document *document = subject->document;
    kiln_rt_node *nodes = KILN_ALLOC(subject->arena, kiln_rt_node, document->nodes.count);
    if (!nodes) {
        return;
    }
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        convert(&document->nodes.items[n], &nodes[n], subject->arena);
    }
    link_nodes(document, nodes);
    exclude_unshown(document, nodes);
    kiln_rt_sockets *sockets;
    kiln_rt_error error;
    const kiln_rt_status status = kiln_rt_sockets_from_nodes(nodes, document->nodes.count, NULL, &sockets, &error);
    if (status == KILN_RT_OUT_OF_MEMORY) {
        subject->arena->failed = true;
    } else if (status != KILN_RT_OK) {
        kiln_diagnose(subject->report, CODE_SOCKETS_UNLISTED, KILN_WHOLE_FILE, "no sockets are listed, as %s",
                      error.cause);
    }
    for (size_t i = 0; i < kiln_rt_sockets_count(sockets); i++) {
        add_row(subject->report, kiln_rt_sockets_at(sockets, i));
    }
    kiln_rt_sockets_destroy(sockets);
}
