#include "query/levels/chain.h"

#include "gltf/extensions.h"
#include "gltf/json.h"

#include <string.h>

Indices kiln_nodes_below(const Document *document, Indices roots, uint32_t *items) {
    Indices nodes = {items, 0};
    for (uint32_t next = 0; next <= nodes.count; next++) {
        const Indices added = next ? document->nodes.items[items[next - 1]].children : roots;
        for (uint32_t i = 0; i < added.count; i++) {
            items[nodes.count++] = added.items[i];
        }
    }
    return nodes;
}

const char *kiln_name_without(Arena *arena, const char *name, Roles unwanted) {
    if (!(kiln_roles_of_node_name(name) & unwanted)) {
        return name;
    }
    char *shorter = kiln_arena_text(arena, name, strlen(name));
    for (size_t end = shorter ? strlen(shorter) : 0; end-- > 1;) {
        if (strchr("-_$. :", shorter[end])) {
            shorter[end] = '\0';
            if (!(kiln_roles_of_node_name(shorter) & unwanted)) {
                return shorter;
            }
        }
    }
    return NULL;
}

const char *kiln_level_stem(Arena *arena, const char *name) {
    const char *stem = name && *name ? kiln_name_without(arena, name, ROLES_HINTED | ROLE_SOCKET) : NULL;
    // The suffix would complete one of Unreal's prefixes.
    return stem && strlen(stem) == 3 && kiln_roles_of_node_name(kiln_arena_format(arena, "%s_", stem)) ? NULL : stem;
}

const char *kiln_root_name(const Document *document, const Scene *scene, Indices nodes) {
    const char *name = kiln_level_stem(kiln_document_arena(document), scene->object.name);
    name = name ? name : "Asset";
    for (bool is_taken = true; is_taken && name;) {
        is_taken = false;
        for (uint32_t i = 0; !is_taken && i < nodes.count; i++) {
            const char *other = document->nodes.items[nodes.items[i]].object.name;
            is_taken = other && strcmp(other, name) == 0;
        }
        name = is_taken ? kiln_arena_format(kiln_document_arena(document), "%s_Root", name) : name;
    }
    return name;
}

void kiln_append_nodes(const Document *document, Indices *list, const uint32_t *added, uint32_t count) {
    uint32_t *items = KILN_ALLOC(kiln_document_arena(document), uint32_t, list->count + count);
    for (uint32_t i = 0; items && i < list->count + count; i++) {
        items[i] = i < list->count ? list->items[i] : added[i - list->count];
    }
    *list = items ? (Indices){items, list->count + count} : *list;
}

void kiln_draw_like(const Document *document, const Node *original, Node *node) {
    node->mesh = original->mesh;
    node->skin = original->skin;
    node->weights = original->weights;
    const json_t *instancing = kiln_extension(original->object.rest, KILN_INSTANCING);
    if (instancing) {
        kiln_extension_set(document->storage, &node->object.rest, KILN_INSTANCING, json_deep_copy(instancing));
    }
}

void kiln_drop_mesh(Node *node) {
    node->mesh = node->skin = KILN_NONE;
    node->weights = (Numbers){0};
    kiln_extension_remove(node->object.rest, KILN_INSTANCING);
}

bool kiln_is_identity(const Transform *transform) {
    const Matrix local = kiln_local_matrix(transform);
    bool is = true;
    for (size_t i = 0; i < KILN_COUNT_OF(local.m); i++) {
        is &= local.m[i] == (i % 5 == 0);
    }
    return is;
}
