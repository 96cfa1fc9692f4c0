#include "query/node_roles.h"

#include "base/hash.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "runtime/socket_tree.h"

#include <string.h>

typedef struct Hint {
    const char *word;
    uint32_t meaning;
} Hint;

// As Godot 4's scene importer has them.
static const Hint NODE_HINTS[] = {
    {"noimp", ROLE_UNIMPORTED}, {"colonly", ROLE_PROXY}, {"convcolonly", ROLE_PROXY},
    {"navmesh", ROLE_PROXY},    {"occonly", ROLE_PROXY}, {"rigid", ROLE_SHAPE | ROLE_BODY},
    {"col", ROLE_SHAPE},        {"convcol", ROLE_SHAPE}, {"occ", ROLE_SHAPE},
    {"vehicle", ROLE_BODY},     {"wheel", ROLE_BODY},
};
static const Hint MATERIAL_HINTS[] = {{"alpha", MATERIAL_HINT_ALPHA}, {"vcol", MATERIAL_HINT_VERTEX_COLOR}};

// Godot turns the characters that a node path cannot hold into underscores before it looks for hints.
static bool reads_as_underscore(char letter) {
    return letter == '_' || letter == '.' || letter == ':' || letter == '@' || letter == '/' || letter == '"' ||
           letter == '%';
}

// A hint follows any `$`, or ends the name after `-` or `_`. The number that editors give a copy does not count.
static uint32_t find_hints(const char *name, const Hint *hints, size_t count) {
    size_t end = strlen(name);
    while (end &&
           (kiln_is_digit(name[end - 1]) || (uint8_t)name[end - 1] <= ' ' || reads_as_underscore(name[end - 1]))) {
        end--;
    }
    size_t start = end;
    while (start && name[start - 1] != '-' && !reads_as_underscore(name[start - 1])) {
        start--;
    }
    uint32_t found = 0;
    for (size_t i = 0; start && i < count; i++) {
        if (kiln_lower(name[start]) == hints[i].word[0] && strlen(hints[i].word) == end - start &&
            kiln_text_starts_folded(name + start, hints[i].word)) {
            found |= hints[i].meaning;
        }
    }
    for (const char *sign = strchr(name, '$'); sign; sign = strchr(sign + 1, '$')) {
        for (size_t i = 0; i < count; i++) {
            found |= kiln_text_starts_folded(sign + 1, hints[i].word) ? hints[i].meaning : 0;
        }
    }
    return found;
}

// Unreal's convex hulls, boxes, spheres and capsules.
static bool has_proxy_prefix(const char *name) {
    return name && kiln_lower(*name) == 'u' &&
           (kiln_text_starts_folded(name, "UCX_") || kiln_text_starts_folded(name, "UBX_") ||
            kiln_text_starts_folded(name, "USP_") || kiln_text_starts_folded(name, "UCP_"));
}

static bool has_socket_prefix(const char *name) {
    return name && kiln_text_starts_folded(name, "SOCKET_");
}

static Roles hints_of(const char *name) {
    return (Roles)(find_hints(name, NODE_HINTS, KILN_COUNT_OF(NODE_HINTS)) | (has_proxy_prefix(name) ? ROLE_PROXY : 0));
}

Roles kiln_roles_of_node_name(const char *name) {
    if (!name) {
        return 0;
    }
    const Roles engine_socket = has_socket_prefix(name) ? ROLE_ENGINE_SOCKET : 0;
    return (Roles)(hints_of(name) | (kiln_rt_has_socket_word(name) ? ROLE_SOCKET | engine_socket : 0));
}

// Only a node can be a body or be left out.
Roles kiln_roles_of_mesh_name(const char *name) {
    const Roles hints = name ? hints_of(name) : 0;
    return hints & (hints & ROLE_BODY ? ROLE_PROXY : ROLE_PROXY | ROLE_SHAPE);
}

uint32_t kiln_material_hints(const char *name) {
    return name ? find_hints(name, MATERIAL_HINTS, KILN_COUNT_OF(MATERIAL_HINTS)) : 0;
}

static Roles roles_of_json(const json_t *rest) {
    Roles roles = kiln_own_extra(rest, "socket") ? ROLE_SOCKET : 0;
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(rest, "extensions"), name, value) {
        const Attachment attachment = kiln_node_attachment(name);
        roles |= attachment == ATTACHMENT_LIGHT ? ROLE_LIGHT : attachment == ATTACHMENT_OTHER ? ROLE_COMPONENT : 0;
    }
    return roles;
}

typedef struct Marking {
    Kind kind;
    Roles *roles;
} Marking;

static uint32_t mark_named(void *context, const Reference *reference) {
    const Marking *marking = context;
    if (reference->kind == marking->kind && reference->path && strcmp(reference->path->extension, KILN_MSFT_LOD) != 0) {
        marking->roles[reference->index] |= reference->path->is_shape ? ROLE_REFERENCED | ROLE_SHAPE : ROLE_REFERENCED;
    }
    return reference->index;
}

// Only the root's extensions and the nodes' name nodes or meshes.
static Roles *find_named_by_extensions(const Document *document, Kind kind, Arena *arena) {
    Marking marking = {kind, KILN_ZEROED(arena, Roles, kiln_object_count(document, kind))};
    if (marking.roles) {
        kiln_visit_root_references(document, mark_named, &marking);
    }
    for (uint32_t i = 0; marking.roles && i < document->nodes.count; i++) {
        if (json_object_get(document->nodes.items[i].object.rest, "extensions")) {
            kiln_visit_object_references(document, KIND_NODE, i, mark_named, &marking);
        }
    }
    return marking.roles;
}

static const char *mesh_name_of(const Document *document, const Node *node) {
    return node->mesh == KILN_NONE ? NULL : document->meshes.items[node->mesh].object.name;
}

// Names, and parts of names, that compare without regard to case.
typedef struct Names {
    struct Name {
        const char *text;
        size_t length;
        bool has_proxy;
    } * items;
    uint32_t count;
    IndexSet set;
} Names;

static bool same_name(const void *context, uint32_t first, uint32_t second) {
    const struct Name *a = (const struct Name *)context + first;
    const struct Name *b = (const struct Name *)context + second;
    bool same = a->length == b->length;
    for (size_t i = 0; same && i < a->length; i++) {
        same = kiln_lower(a->text[i]) == kiln_lower(b->text[i]);
    }
    return same;
}

static struct Name *intern_name(Names *names, const char *text, size_t length) {
    uint64_t hash = 0;
    for (size_t at = 0; at < length;) {
        char folded[64];
        size_t size = 0;
        while (size < sizeof folded && at < length) {
            folded[size++] = kiln_lower(text[at++]);
        }
        hash = kiln_hash(folded, size, hash);
    }
    names->items[names->count] = (struct Name){text, length, false};
    const uint32_t first = kiln_index_set_intern(&names->set, names->count, hash, same_name, names->items);
    names->count += first == names->count;
    return &names->items[first];
}

// UCX_Wall_01 belongs to Wall_01 or to Wall, and Blender's UCX_Wall.001 to Wall.
static void note_owners(Names *names, const char *proxy) {
    if (!has_proxy_prefix(proxy) && !has_socket_prefix(proxy)) {
        return;
    }
    const char *name = strchr(proxy, '_') + 1;
    const char *ends[] = {name + strlen(name), strrchr(name, '_'), strrchr(name, '.')};
    for (size_t i = 0; i < KILN_COUNT_OF(ends); i++) {
        if (ends[i]) {
            intern_name(names, name, (size_t)(ends[i] - name))->has_proxy = true;
        }
    }
}

static bool has_proxy(Names *names, const char *name) {
    return name && intern_name(names, name, strlen(name))->has_proxy;
}

static bool may_own(const Node *node, Roles roles) {
    return node->mesh != KILN_NONE && !(roles & ROLE_PROXY);
}

static void mark_proxy_owners(const Document *document, Roles *roles, Arena *arena) {
    size_t proxies = 0;
    size_t candidates = 0;
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        proxies += (roles[i] & (ROLE_PROXY | ROLE_ENGINE_SOCKET)) != 0;
        candidates += may_own(&document->nodes.items[i], roles[i]);
    }
    if (!proxies || !candidates) {
        return;
    }
    // A node and its mesh each have a name, and a proxy's gives up to three.
    const size_t capacity = 2 * (3 * proxies + candidates);
    Arena scratch = {0};
    Names names = {KILN_ALLOC(&scratch, struct Name, capacity), 0, kiln_index_set_create(&scratch, capacity)};
    for (uint32_t i = 0; !scratch.failed && i < document->nodes.count; i++) {
        if (roles[i] & (ROLE_PROXY | ROLE_ENGINE_SOCKET)) {
            note_owners(&names, document->nodes.items[i].object.name);
            note_owners(&names, mesh_name_of(document, &document->nodes.items[i]));
        }
    }
    for (uint32_t i = 0; !scratch.failed && i < document->nodes.count; i++) {
        const Node *node = &document->nodes.items[i];
        if (may_own(node, roles[i]) &&
            (has_proxy(&names, node->object.name) || has_proxy(&names, mesh_name_of(document, node)))) {
            roles[i] |= ROLE_HAS_PROXY;
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static bool matches(kiln_strings patterns, const char *name) {
    return patterns.count && name && kiln_globs_match(patterns, name);
}

static Roles own_roles(const Node *node, kiln_strings skip, kiln_strings keep) {
    return (
        Roles)(kiln_roles_of_node_name(node->object.name) | (node->object.rest ? roles_of_json(node->object.rest) : 0) |
               (node->camera != KILN_NONE ? ROLE_CAMERA : 0) | (matches(skip, node->object.name) ? ROLE_SKIPPED : 0) |
               (matches(keep, node->object.name) ? ROLE_KEPT : 0));
}

static Roles inherited_from(Roles parent) {
    // A node that an extension names as a shape stands for the meshes below it too.
    const Roles named_shape = ROLE_REFERENCED | ROLE_SHAPE;
    return (Roles)((parent & (ROLE_SKIPPED | ROLE_UNIMPORTED)) |
                   ((parent & named_shape) == named_shape ? named_shape : 0));
}

Roles *kiln_find_node_roles(const Document *document, const Hierarchy *hierarchy, kiln_strings skip, kiln_strings keep,
                            Arena *arena) {
    Roles *roles = find_named_by_extensions(document, KIND_NODE, arena);
    Roles *of_meshes = find_named_by_extensions(document, KIND_MESH, arena);
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        const char *name = document->meshes.items[i].object.name;
        of_meshes[i] = (Roles)((of_meshes[i] & ROLE_SHAPE) | kiln_roles_of_mesh_name(name) |
                               (matches(keep, name) ? ROLE_KEPT : 0));
    }
    for (uint32_t place = 0; place < hierarchy->count; place++) {
        const uint32_t i = hierarchy->order[place];
        const uint32_t parent = hierarchy->parents[i];
        const Node *node = &document->nodes.items[i];
        roles[i] |= own_roles(node, skip, keep);
        roles[i] |= node->mesh == KILN_NONE ? 0 : of_meshes[node->mesh];
        roles[i] |= parent == KILN_NONE ? 0 : inherited_from(roles[parent]);
        roles[i] |= document->frozen && i < document->loaded_counts[KIND_NODE] ? ROLE_OPAQUE : 0;
        // Unreal gives a socket to the mesh above it.
        if ((roles[i] & ROLE_ENGINE_SOCKET) && parent != KILN_NONE && document->nodes.items[parent].mesh != KILN_NONE) {
            roles[parent] |= ROLE_HAS_PROXY;
        }
    }
    mark_proxy_owners(document, roles, arena);
    return arena->failed ? NULL : roles;
}

Roles *kiln_find_mesh_roles(const Document *document, const Roles *node_roles, Arena *arena) {
    Roles *roles = node_roles ? find_named_by_extensions(document, KIND_MESH, arena) : NULL;
    for (uint32_t i = 0; roles && i < document->nodes.count; i++) {
        if (document->nodes.items[i].mesh != KILN_NONE) {
            roles[document->nodes.items[i].mesh] |= node_roles[i];
        }
    }
    return roles;
}
