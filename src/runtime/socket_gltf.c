// Reads the node tree from a model's JSON.
#include "runtime/socket_tree.h"

#include <stdlib.h>
#include <string.h>

enum {
    GLB_JSON_START = 20 // after the file's header and the first chunk's
};

typedef struct Reader {
    const json_t *list;
    size_t count;
    kiln_rt_node *nodes;
    double (*matrices)[16];
    kiln_rt_error *error;
} Reader;

kiln_rt_status kiln_rt_parse_model_json(const char *text, size_t size, const char *what, json_t **json,
                                        kiln_rt_error *error) {
    json_error_t fault;
    *json = kiln_rt_parse_json(text, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!*json && json_error_code(&fault) == json_error_numeric_overflow) {
        // An integer beyond 64 bits is still JSON.
        *json = kiln_rt_parse_json(text, size, JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &fault);
    }
    return *json ? KILN_RT_OK
                 : kiln_rt_refuse(error, "%s is not JSON: %s, at byte %d", what, fault.text, fault.position);
}

bool kiln_rt_read_numbers(const json_t *json, double *numbers, size_t count) {
    bool ok = json_array_size(json) == count;
    for (size_t i = 0; i < count; i++) {
        ok = ok && json_is_number(json_array_get(json, i));
        numbers[i] = json_number_value(json_array_get(json, i));
    }
    return ok;
}

static uint32_t read_u32(const char *text) {
    const uint8_t *at = (const uint8_t *)text;
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static kiln_rt_status narrow_to_json(const char **text, size_t *size, kiln_rt_error *error) {
    if (*size >= 4 && memcmp(*text, "glTF", 4) == 0) {
        if (*size < GLB_JSON_START) {
            return kiln_rt_refuse(error, "the GLB ends within its header");
        }
        if (read_u32(*text + 4) != 2) {
            return kiln_rt_refuse(error, "the GLB is of version %u, not 2", read_u32(*text + 4));
        }
        if (memcmp(*text + 16, "JSON", 4) != 0) {
            return kiln_rt_refuse(error, "the GLB's first chunk is not JSON");
        }
        const uint32_t length = read_u32(*text + 12);
        if (length > *size - GLB_JSON_START || (uint64_t)length + GLB_JSON_START > read_u32(*text + 8)) {
            return kiln_rt_refuse(error, "the GLB ends within its JSON chunk of %u bytes", length);
        }
        *text += GLB_JSON_START;
        *size = length;
    }
    return KILN_RT_OK;
}

static bool is_index(const json_t *json, size_t count) {
    const double value = json_number_value(json);
    return json_is_number(json) && value >= 0 && value < (double)count && value == floor(value);
}

static size_t index_at(const json_t *list, size_t at) {
    return (size_t)json_number_value(json_array_get(list, at));
}

// A list that is absent is empty.
static bool lists_nodes(const Reader *reader, const json_t *list) {
    bool ok = !list || json_is_array(list);
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        ok = is_index(json_array_get(list, i), reader->count);
    }
    return ok;
}

static kiln_rt_status read_transform(const Reader *reader, size_t n, const json_t *json) {
    kiln_rt_node *node = &reader->nodes[n];
    double move[] = {0, 0, 0};
    double scale[] = {1, 1, 1};
    const struct {
        const char *key;
        double *numbers;
        size_t count;
    } members[] = {{"translation", move, 3},
                   {"rotation", node->rotation, 4},
                   {"scale", scale, 3},
                   {"matrix", reader->matrices[n], 16}};
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        const json_t *member = json_object_get(json, members[i].key);
        if (member && !kiln_rt_read_numbers(member, members[i].numbers, members[i].count)) {
            return kiln_rt_refuse(reader->error, "/nodes/%zu/%s is not %zu numbers", n, members[i].key,
                                  members[i].count);
        }
    }
    node->translation = (kiln_rt_vec3){move[0], move[1], move[2]};
    node->scale = (kiln_rt_vec3){scale[0], scale[1], scale[2]};
    node->matrix = json_object_get(json, "matrix") ? reader->matrices[n] : NULL;
    return KILN_RT_OK;
}

static kiln_rt_status read_node(const Reader *reader, size_t n) {
    const json_t *json = json_array_get(reader->list, n);
    const json_t *children = json_object_get(json, "children");
    if (!json_is_object(json)) {
        return kiln_rt_refuse(reader->error, "/nodes/%zu is not an object", n);
    }
    if (!lists_nodes(reader, children)) {
        return kiln_rt_refuse(reader->error, "/nodes/%zu/children is not a list of nodes that exist", n);
    }
    for (size_t i = 0; i < json_array_size(children); i++) {
        kiln_rt_node *child = &reader->nodes[index_at(children, i)];
        if (child->parent != KILN_RT_NO_NODE && child->parent != n) {
            return kiln_rt_refuse(reader->error, "node %zu has two parents", index_at(children, i));
        }
        child->parent = (uint32_t)n;
    }
    kiln_rt_node *node = &reader->nodes[n];
    const json_t *socket = json_object_get(json_object_get(json_object_get(json, "extras"), "kiln"), "socket");
    node->name = json_string_value(json_object_get(json, "name"));
    node->is_light = json_object_get(json_object_get(json, "extensions"), "KHR_lights_punctual") != NULL;
    if (socket && !json_is_null(socket) && !json_is_false(socket)) {
        node->socket = json_dumps(socket, JSON_COMPACT | JSON_ENCODE_ANY);
        if (!node->socket) {
            return kiln_rt_socket_failure(KILN_RT_OUT_OF_MEMORY, reader->error);
        }
    }
    return read_transform(reader, n, json);
}

static kiln_rt_status exclude_other_scenes(const Reader *reader, const json_t *root) {
    const json_t *scenes = json_object_get(root, "scenes");
    const json_t *chosen = json_object_get(root, "scene");
    if ((scenes && !json_is_array(scenes)) || (chosen && !is_index(chosen, json_array_size(scenes)))) {
        return kiln_rt_refuse(reader->error, "the default scene does not exist");
    }
    const size_t index = (size_t)json_number_value(chosen);
    const json_t *scene = json_array_get(scenes, index);
    const json_t *roots = json_object_get(scene, "nodes");
    if ((scene && !json_is_object(scene)) || !lists_nodes(reader, roots)) {
        return kiln_rt_refuse(reader->error, "/scenes/%zu/nodes is not a list of nodes that exist", index);
    }
    for (size_t n = 0; scene && n < reader->count; n++) {
        reader->nodes[n].excluded = reader->nodes[n].parent == KILN_RT_NO_NODE;
    }
    for (size_t i = 0; i < json_array_size(roots); i++) {
        reader->nodes[index_at(roots, i)].excluded = false;
    }
    return KILN_RT_OK;
}

static kiln_rt_status exclude_lower_levels(const Reader *reader) {
    for (size_t n = 0; n < reader->count; n++) {
        const json_t *extensions = json_object_get(json_array_get(reader->list, n), "extensions");
        const json_t *ids = json_object_get(json_object_get(extensions, "MSFT_lod"), "ids");
        if (!lists_nodes(reader, ids)) {
            return kiln_rt_refuse(reader->error, "/nodes/%zu/extensions/MSFT_lod/ids is not a list of nodes that exist",
                                  n);
        }
        for (size_t i = 0; i < json_array_size(ids); i++) {
            reader->nodes[index_at(ids, i)].excluded |= index_at(ids, i) != n;
        }
    }
    return KILN_RT_OK;
}

static kiln_rt_status read_tree(const Reader *reader, const json_t *root) {
    const char *version = json_string_value(json_object_get(json_object_get(root, "asset"), "version"));
    if (!version || strncmp(version, "2.", 2) != 0) {
        return kiln_rt_refuse(reader->error, "/asset/version does not say that this is glTF 2");
    }
    if (reader->list && !json_is_array(reader->list)) {
        return kiln_rt_refuse(reader->error, "/nodes is not a list");
    }
    for (size_t n = 0; n < reader->count; n++) {
        kiln_rt_node_init(&reader->nodes[n]);
    }
    kiln_rt_status status = KILN_RT_OK;
    for (size_t n = 0; status == KILN_RT_OK && n < reader->count; n++) {
        status = read_node(reader, n);
    }
    status = status == KILN_RT_OK ? exclude_other_scenes(reader, root) : status;
    return status == KILN_RT_OK ? exclude_lower_levels(reader) : status;
}

kiln_rt_status kiln_rt_sockets_from_gltf(const void *bytes, size_t size, const kiln_rt_socket_options *options,
                                         kiln_rt_sockets **sockets, kiln_rt_error *error) {
    if (sockets) {
        *sockets = NULL;
    }
    if (!sockets || !bytes) {
        return kiln_rt_socket_failure(KILN_RT_BAD_ARGUMENT, error);
    }
    const char *text = bytes;
    json_t *root = NULL;
    kiln_rt_status status = narrow_to_json(&text, &size, error);
    status = status == KILN_RT_OK ? kiln_rt_parse_model_json(text, size, "the model", &root, error) : status;
    if (status != KILN_RT_OK) {
        return status;
    }
    Reader reader = {.list = json_object_get(root, "nodes"), .error = error};
    reader.count = json_array_size(reader.list);
    reader.nodes = calloc(reader.count + 1, sizeof *reader.nodes);
    reader.matrices = calloc(reader.count + 1, sizeof *reader.matrices);
    status = reader.nodes && reader.matrices ? read_tree(&reader, root)
                                             : kiln_rt_socket_failure(KILN_RT_OUT_OF_MEMORY, error);
    if (status == KILN_RT_OK) {
        status = kiln_rt_sockets_from_nodes(reader.nodes, reader.count, options, sockets, error);
    }
    for (size_t n = 0; reader.nodes && n < reader.count; n++) {
        free((void *)reader.nodes[n].socket);
    }
    free(reader.nodes);
    free(reader.matrices);
    json_decref(root);
    return status;
}
