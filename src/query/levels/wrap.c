#include "query/levels/wrap.h"

#include "base/buckets.h"
#include "gltf/clone.h"
#include "gltf/json.h"
#include "query/levels/chain.h"

#include <assert.h>

// What is on a node or below it.
typedef enum Content {
    CONTENT_DRAWN = 1 << 0,
    CONTENT_JOINT = 1 << 1, // a skeleton is never taken apart
    CONTENT_UNIQUE = 1 << 2,
} Content;

static uint8_t *find_contents(const Wrapping *wrapping) {
    const Document *document = wrapping->document;
    uint8_t *contents = KILN_ZEROED(wrapping->scratch, uint8_t, wrapping->scene->hierarchy.count);

    for (uint32_t i = contents ? wrapping->scene->hierarchy.count : 0; i-- > 0;) {
        const uint32_t node = wrapping->scene->hierarchy.order[i];
        const uint32_t parent = wrapping->scene->hierarchy.parents[node];
        const Roles roles = wrapping->scene->roles[node];
        contents[node] |= document->nodes.items[node].mesh != KILN_NONE && kiln_is_drawn(roles) ? CONTENT_DRAWN : 0;
        contents[node] |= wrapping->scene->is_joint[node] ? CONTENT_JOINT : 0;
        contents[node] |= kiln_must_exist_once(roles) ? CONTENT_UNIQUE : 0;
        if (parent != KILN_NONE) {
            contents[parent] |= contents[node];
        }
    }
    return contents;
}

Wrapping kiln_wrapping_plan(Document *document, const SceneView *scene, Arena *scratch) {
    const Hierarchy *hierarchy = &scene->hierarchy;
    bool *stays_on = KILN_ALLOC(scratch, bool, hierarchy->count);
    bool *is_obstacle = KILN_ALLOC(scratch, bool, hierarchy->count);
    const Wrapping wrapping = {document,
                               scene,
                               scratch,
                               .stays_on = stays_on,
                               .is_obstacle = is_obstacle,

                               .room = KILN_ALLOC(scratch, uint32_t, hierarchy->count),
                               .places = KILN_ALLOC(scratch, uint32_t, hierarchy->count)};
    const uint8_t *contents = scratch->failed ? NULL : find_contents(&wrapping);
    for (uint32_t i = 0; contents && i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        stays_on[node] = contents[node] == CONTENT_UNIQUE || (parent != KILN_NONE && stays_on[parent]);
        // A socket's mesh is like any other, and its copies are not sockets.
        is_obstacle[node] =
            contents[node] & CONTENT_DRAWN && kiln_must_exist_once(scene->roles[node] & (Roles)~ROLE_SOCKET);
    }
    return wrapping;
}

uint32_t kiln_kept_root(const Wrapping *wrapping, uint32_t scene) {
    const Document *document = wrapping->document;
    const Indices roots = document->scenes.items[scene].nodes;
    const Node *root = roots.count == 1 ? &document->nodes.items[roots.items[0]] : NULL;
    const bool stays =
        root && (kiln_names_include(&document->extensions_used, "GODOT_single_root") ||
                 (wrapping->keeps_asset_root && root->object.name && kiln_own_extra(root->object.rest, "asset")));
    return stays ? roots.items[0] : KILN_NONE;
}

const char *kiln_wrap_obstacle(const Wrapping *wrapping, uint32_t scene) {
    const Document *document = wrapping->document;
    const uint32_t kept = kiln_kept_root(wrapping, scene);
    if (kept != KILN_NONE && document->nodes.items[kept].mesh != KILN_NONE &&
        kiln_is_drawn(wrapping->scene->roles[kept]) && kiln_must_keep_mesh(wrapping->scene->roles[kept])) {
        return "its root must keep its mesh";
    }
    const Indices nodes = kiln_nodes_below(document, document->scenes.items[scene].nodes, wrapping->room);
    for (uint32_t i = 0; i < nodes.count; i++) {
        if (wrapping->is_obstacle[nodes.items[i]] && nodes.items[i] != kept) {
            return "a light, a camera or a collider must stay on at every level, and has a mesh on it or below it";
        }
    }
    return NULL;
}

static Copies *copies_of(Wrapping *wrapping, uint32_t node) {
    if (!wrapping->copies) {
        wrapping->copies = KILN_ZEROED(wrapping->scratch, Copies, wrapping->scene->hierarchy.count);
        kiln_document_arena(wrapping->document)->failed |= !wrapping->copies;
    }
    return wrapping->copies ? &wrapping->copies[node] : NULL;
}

static void follow(Wrapping *wrapping, Indices nodes, CopyMode mode) {
    if (wrapping->copies) {
        kiln_copy_channels(wrapping->document, KIND_NODE, wrapping->copies, wrapping->scene->hierarchy.count, mode);
        for (uint32_t i = 0; i < nodes.count; i++) {
            wrapping->copies[nodes.items[i]] = (Copies){0};
        }
    }
}

// An unnamed node that moves as `node` does, and holds nothing of its own.
static uint32_t add_stand_in(Wrapping *wrapping, uint32_t node) {
    Document *document = wrapping->document;
    Node copy = KILN_NEW_NODE(NULL);
    copy.transform = document->nodes.items[node].transform;
    copy.object.rest = kiln_clone_json(document->storage, document->nodes.items[node].object.rest);
    kiln_drop_mesh(&copy);
    kiln_own_extra_remove(copy.object.rest, "socket");
    kiln_own_extra_remove(copy.object.rest, "emitter");
    const uint32_t added = KILN_ADD(document, nodes, copy);
    Copies *copies = wrapping->scene->is_moved[node] ? copies_of(wrapping, node) : NULL;
    if (copies) {
        *copies = (Copies){{added}, 1, .lacks_mesh = true};
    }
    return added;
}

static bool needs_stand_in(const Wrapping *wrapping, uint32_t node) {
    const Node *own = &wrapping->document->nodes.items[node];
    return wrapping->scene->is_moved[node] || !kiln_is_identity(&own->transform) || json_object_size(own->object.rest);
}

static Indices without_those_on(const Wrapping *wrapping, Indices nodes) {
    Indices rest = {KILN_ALLOC(kiln_document_arena(wrapping->document), uint32_t, nodes.count), 0};
    for (uint32_t i = 0; rest.items && i < nodes.count; i++) {
        if (!wrapping->stays_on[nodes.items[i]]) {
            rest.items[rest.count++] = nodes.items[i];
        }
    }
    return rest;
}

// Sets `places` to the root for each node that has something below it that stays on, and to KILN_NONE for the rest.
static void mark_ancestors(const Wrapping *wrapping, Indices nodes, uint32_t root) {
    for (uint32_t i = 0; i < nodes.count; i++) {
        wrapping->places[nodes.items[i]] = KILN_NONE;
    }
    for (uint32_t i = nodes.count; i-- > 0;) {
        const uint32_t node = nodes.items[i];
        const uint32_t parent = wrapping->scene->hierarchy.parents[node];
        if (parent != KILN_NONE && (wrapping->stays_on[node] || wrapping->places[node] != KILN_NONE)) {
            wrapping->places[parent] = root;
        }
    }
}

// What stays on keeps its place in the world, under stand-ins for those of its ancestors that have an effect on it.
static void hoist(Wrapping *wrapping, Indices nodes, uint32_t root, Arena *scratch) {
    Document *document = wrapping->document;
    const Arena *arena = kiln_document_arena(document);
    const uint32_t first = document->nodes.count;
    uint32_t *children = KILN_ALLOC(scratch, uint32_t, nodes.count);
    uint32_t *parents = KILN_ALLOC(scratch, uint32_t, nodes.count); // 0 is the root, and then come the stand-ins
    uint32_t count = 0;
    mark_ancestors(wrapping, nodes, root);
    for (uint32_t i = 0; !scratch->failed && !arena->failed && i < nodes.count; i++) {
        const uint32_t node = nodes.items[i];
        const uint32_t parent = wrapping->scene->hierarchy.parents[node];
        const bool is_top = parent == KILN_NONE || parent == root;
        if ((!is_top && wrapping->stays_on[parent]) ||
            (!wrapping->stays_on[node] && wrapping->places[node] == KILN_NONE)) {
            continue;
        }
        const uint32_t place = is_top ? root : wrapping->places[parent];
        const bool is_child = wrapping->stays_on[node] || needs_stand_in(wrapping, node);
        wrapping->places[node] = wrapping->stays_on[node] ? node : is_child ? add_stand_in(wrapping, node) : place;
        if (is_child) {
            children[count] = wrapping->places[node];
            parents[count++] = place == root ? 0 : place - first + 1;
        }
        if (!wrapping->stays_on[node]) {
            document->nodes.items[node].children = without_those_on(wrapping, document->nodes.items[node].children);
        }
    }
    const uint32_t parent_count = document->nodes.count - first + 1;
    const Buckets buckets = kiln_buckets_create(scratch, parents, arena->failed ? 0 : count, parent_count);
    uint32_t *sorted = KILN_ALLOC(scratch, uint32_t, count);
    for (uint32_t p = 0; !scratch->failed && p < parent_count; p++) {
        for (uint32_t i = 0; i < kiln_bucket_size(&buckets, p); i++) {
            sorted[i] = children[kiln_bucket(&buckets, p)[i]];
        }
        kiln_append_nodes(document, &document->nodes.items[p ? first + p - 1 : root].children, sorted,
                          kiln_bucket_size(&buckets, p));
    }
    follow(wrapping, nodes, COPY_ALL_CHANNELS);
}

static void hand_mesh_to_head(Wrapping *wrapping, Wrapper wrapper) {
    Node *root = &wrapping->document->nodes.items[wrapper.root];
    Copies *copies = root->mesh != KILN_NONE && kiln_is_drawn(wrapping->scene->roles[wrapper.root])
                         ? copies_of(wrapping, wrapper.root)
                         : NULL;
    if (copies) {
        kiln_draw_like(wrapping->document, root, &wrapping->document->nodes.items[wrapper.head]);
        kiln_drop_mesh(root);
        *copies = (Copies){{wrapper.head}, .count = 1};
        follow(wrapping, (Indices){&wrapper.root, 1}, MOVE_WEIGHT_CHANNELS);
    }
}

Wrapper kiln_wrap_scene(Wrapping *wrapping, uint32_t scene, const char *stem) {
    Document *document = wrapping->document;
    Arena *arena = kiln_document_arena(document);
    const uint32_t kept = kiln_kept_root(wrapping, scene);
    const Indices tops = kept == KILN_NONE ? document->scenes.items[scene].nodes : document->nodes.items[kept].children;
    const Indices nodes = kiln_nodes_below(document, tops, wrapping->room);
    Node head = KILN_NEW_NODE(kiln_arena_format(arena, "%s_LOD0", stem));
    head.children = without_those_on(wrapping, tops);
    Wrapper wrapper = {.root = kept == KILN_NONE ? KILN_ADD(document, nodes, KILN_NEW_NODE(stem)) : kept};
    wrapper.head = KILN_ADD(document, nodes, head);
    if (arena->failed) {
        return wrapper;
    }
    assert(wrapper.root == kept || wrapper.root >= wrapping->scene->hierarchy.count);
    document->nodes.items[wrapper.root].children = (Indices){0};
    kiln_append_nodes(document, &document->nodes.items[wrapper.root].children, &wrapper.head, 1);
    document->scenes.items[scene].nodes = (Indices){KILN_COPY(arena, uint32_t, &wrapper.root, 1), 1};
    if (kept != KILN_NONE) {
        hand_mesh_to_head(wrapping, wrapper);
    }
    Arena scratch = {0};
    hoist(wrapping, nodes, wrapper.root, &scratch);
    arena->failed |= !kiln_arena_finish(&scratch);
    return wrapper;
}
