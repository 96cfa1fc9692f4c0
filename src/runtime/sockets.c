// Picks the sockets of a node tree, and lists them.
#include "runtime/socket_tree.h"

#include <stdlib.h>
#include <string.h>

struct kiln_rt_sockets {
    kiln_rt_socket *items;
    size_t count, capacity;
    json_t *by_name; // indices into `items`
};

void kiln_rt_node_init(kiln_rt_node *node) {
    if (node) {
        *node = (kiln_rt_node){.parent = KILN_RT_NO_NODE, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    }
}

void kiln_rt_socket_options_init(kiln_rt_socket_options *options) {
    if (options) {
        *options = (kiln_rt_socket_options){0};
    }
}

static kiln_rt_status read_nodes(NodeTree tree, const kiln_rt_node *nodes, kiln_rt_error *error) {
    for (uint32_t n = 0; n < tree.count; n++) {
        kiln_rt_node *node = &tree.nodes[n].given;
        *node = nodes[n];
        if (node->parent != KILN_RT_NO_NODE && node->parent >= tree.count) {
            return kiln_rt_refuse(error, "the parent of node %u does not exist", n);
        }
        node->name = node->name ? node->name : "";
    }
    return KILN_RT_OK;
}

// With the fewest digits that keep its numbers, as jansson would write 0.1 with 17.
static char *data_text(const json_t *data) {
    for (size_t digits = 15;; digits++) {
        char *text = json_dumps(data, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
        json_t *again = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        const bool is_exact = json_equal(data, again);
        json_decref(again);
        if (is_exact || digits == 17) {
            return text;
        }
        free(text);
    }
}

static void set_direction(kiln_rt_socket *socket, const double *v) {
    const double *m = socket->transform;
    const kiln_rt_vec3 to = {m[0] * v[0] + m[4] * v[1] + m[8] * v[2], m[1] * v[0] + m[5] * v[1] + m[9] * v[2],
                             m[2] * v[0] + m[6] * v[1] + m[10] * v[2]};
    const double length = hypot(hypot(to.x, to.y), to.z);
    socket->local_direction = (kiln_rt_vec3){v[0], v[1], v[2]};
    if (length > 0 && isfinite(length)) {
        socket->direction = (kiln_rt_vec3){to.x / length, to.y / length, to.z / length};
    }
}

static kiln_rt_status read_declaration(kiln_rt_socket *socket, const char *text, kiln_rt_error *error) {
    char what[48];
    snprintf(what, sizeof what, "the socket of node %u", socket->node);
    json_t *json;
    kiln_rt_status status = kiln_rt_parse_model_json(text, strlen(text), what, &json, error);
    double direction[3];
    if (kiln_rt_read_numbers(json_object_get(json, "direction"), direction, 3)) {
        set_direction(socket, direction);
    }
    const char *kind = json_string_value(json_object_get(json, "kind"));
    const json_t *data = json_object_get(json, "data");
    socket->kind = kind ? strdup(kind) : NULL;
    socket->data = data ? data_text(data) : NULL;
    if ((kind && !socket->kind) || (data && !socket->data)) {
        status = KILN_RT_OUT_OF_MEMORY;
    }
    json_decref(json);
    return status;
}

static kiln_rt_status add_socket(kiln_rt_sockets *sockets, SocketTreeNode *node, uint32_t index, kiln_rt_error *error) {
    for (size_t i = 0; i < 16; i++) {
        if (!isfinite(node->transform[i])) {
            return kiln_rt_refuse(error, "the transform of node %u from the model's origin is not finite", index);
        }
    }
    if (!kiln_rt_reserve(&sockets->items, &sockets->capacity, sockets->count + 1, sizeof *sockets->items)) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    const double *local = node->given.matrix;
    kiln_rt_socket *socket = &sockets->items[sockets->count++];
    *socket = (kiln_rt_socket){
        .name = strdup(node->given.name),
        .node = index,
        .offset = local ? (kiln_rt_vec3){local[12], local[13], local[14]} : node->given.translation,
        .position = {node->transform[12], node->transform[13], node->transform[14]},
    };
    memcpy(socket->transform, node->transform, sizeof socket->transform);
    if (!socket->name) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    const kiln_rt_status status = node->given.socket ? read_declaration(socket, node->given.socket, error) : KILN_RT_OK;
    node->is_light_socket = socket->kind && strcmp(socket->kind, "light") == 0;
    return status;
}

static bool is_socket_by_name(NodeTree tree, uint32_t index, const kiln_rt_socket_options *options) {
    const kiln_rt_node *node = &tree.nodes[index].given;
    const SocketTreeNode *parent = node->parent == KILN_RT_NO_NODE ? NULL : &tree.nodes[node->parent];
    // These children stand for their parent.
    if (parent &&
        ((node->is_light && parent->is_light_socket) || kiln_rt_is_level_of(node->name, parent->given.name))) {
        return false;
    }
    return kiln_rt_has_socket_word(node->name) ||
           (options->matcher && options->matcher(options->user, node->name, index));
}

// The declared ones go first, as their kinds tell which children are lamps.
static kiln_rt_status pick(kiln_rt_sockets *sockets, NodeTree tree, const kiln_rt_socket_options *options,
                           kiln_rt_error *error) {
    kiln_rt_status status = KILN_RT_OK;
    for (uint32_t n = 0; status == KILN_RT_OK && n < tree.count; n++) {
        if (!tree.nodes[n].given.excluded && tree.nodes[n].given.socket) {
            status = add_socket(sockets, &tree.nodes[n], n, error);
        }
    }
    for (uint32_t n = 0; status == KILN_RT_OK && n < tree.count; n++) {
        if (!tree.nodes[n].given.excluded && !tree.nodes[n].given.socket && is_socket_by_name(tree, n, options)) {
            status = add_socket(sockets, &tree.nodes[n], n, error);
        }
    }
    return status;
}

// Rounded, so that the noise of a rotation does not decide between sockets at one height.
static int compare_metres(double a, double b) {
    return (rint(a * 1e6) > rint(b * 1e6)) - (rint(a * 1e6) < rint(b * 1e6));
}

static int compare_sockets(const void *first, const void *second) {
    const kiln_rt_socket *a = first;
    const kiln_rt_socket *b = second;
    int order = compare_metres(b->position.y, a->position.y);
    order = order ? order : compare_metres(a->position.x, b->position.x);
    order = order ? order : compare_metres(a->position.z, b->position.z);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

static kiln_rt_status sort_and_index(kiln_rt_sockets *sockets) {
    if (sockets->count) {
        qsort(sockets->items, sockets->count, sizeof *sockets->items, compare_sockets);
    }
    sockets->by_name = json_object();
    for (size_t i = sockets->count; i-- > 0;) {
        if (json_object_set_new_nocheck(sockets->by_name, sockets->items[i].name, json_integer((json_int_t)i)) != 0) {
            return KILN_RT_OUT_OF_MEMORY;
        }
    }
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_sockets_from_nodes(const kiln_rt_node *nodes, size_t count,
                                          const kiln_rt_socket_options *options, kiln_rt_sockets **sockets,
                                          kiln_rt_error *error) {
    const kiln_rt_socket_options settings = options ? *options : (kiln_rt_socket_options){0};
    if (sockets) {
        *sockets = NULL;
    }
    if (!sockets || (count && !nodes) || count >= KILN_RT_NO_NODE) {
        return kiln_rt_socket_failure(KILN_RT_BAD_ARGUMENT, error);
    }
    const NodeTree tree = {calloc(count + 1, sizeof *tree.nodes), (uint32_t)count};
    kiln_rt_sockets *found = calloc(1, sizeof *found);
    kiln_rt_status status = tree.nodes && found ? read_nodes(tree, nodes, error) : KILN_RT_OUT_OF_MEMORY;
    if (status == KILN_RT_OK) {
        status = kiln_rt_exclude_levels_by_name(tree) ? kiln_rt_compute_transforms(tree, error) : KILN_RT_OUT_OF_MEMORY;
    }
    status = status == KILN_RT_OK ? pick(found, tree, &settings, error) : status;
    status = status == KILN_RT_OK ? sort_and_index(found) : status;
    free(tree.nodes);
    if (status == KILN_RT_OK) {
        *sockets = found;
    } else {
        kiln_rt_sockets_destroy(found);
    }
    return status == KILN_RT_OUT_OF_MEMORY ? kiln_rt_socket_failure(status, error) : status;
}

void kiln_rt_sockets_destroy(kiln_rt_sockets *sockets) {
    if (sockets) {
        for (size_t i = 0; i < sockets->count; i++) {
            free((void *)sockets->items[i].name);
            free((void *)sockets->items[i].kind);
            free((void *)sockets->items[i].data);
        }
        json_decref(sockets->by_name);
        free(sockets->items);
        free(sockets);
    }
}

size_t kiln_rt_sockets_count(const kiln_rt_sockets *sockets) {
    return sockets ? sockets->count : 0;
}

const kiln_rt_socket *kiln_rt_sockets_at(const kiln_rt_sockets *sockets, size_t index) {
    return sockets && index < sockets->count ? &sockets->items[index] : NULL;
}

const kiln_rt_socket *kiln_rt_sockets_find(const kiln_rt_sockets *sockets, const char *name) {
    const json_t *index = sockets && name ? json_object_get(sockets->by_name, name) : NULL;
    return index ? &sockets->items[json_integer_value(index)] : NULL;
}
