// Which nodes and meshes mean something to an engine, a game or the user. Every pass asks here.
#pragma once

#include "gltf/hierarchy.h"

typedef enum NodeRole {
    ROLE_SKIPPED = 1 << 0,    // --skip matches it or an ancestor
    ROLE_KEPT = 1 << 1,       // --keep matches it or its mesh
    ROLE_PROXY = 1 << 2,      // its mesh is a shape and is not drawn: -colonly, -navmesh, UCX_ and the like
    ROLE_UNIMPORTED = 1 << 3, // it or an ancestor is -noimp
    ROLE_SHAPE = 1 << 4,      // its mesh is drawn and is also a shape: -col, -occ, or one that an extension names
    ROLE_BODY = 1 << 5,       // physics moves it: -rigid, -vehicle, -wheel
    ROLE_HAS_PROXY = 1 << 6,  // a node such as UCX_Wall_01 or SOCKET_Wall_Hook belongs to its mesh
    ROLE_SOCKET = 1 << 7,     // by a word in its name or by its extras; its name and place count, and its mesh does not
    ROLE_ENGINE_SOCKET = 1 << 8, // SOCKET_
    ROLE_LIGHT = 1 << 9,
    ROLE_CAMERA = 1 << 10,
    ROLE_COMPONENT = 1 << 11,  // an extension attaches something else to it, such as a collider or a sound
    ROLE_REFERENCED = 1 << 12, // a known extension names it, other than as a level
    ROLE_OPAQUE = 1 << 13,     // it was loaded with an opaque extension, which may name it
} NodeRole;

// A set of NodeRole.
typedef uint16_t Roles;

enum {
    ROLES_HIDDEN = ROLE_PROXY | ROLE_UNIMPORTED,
    ROLES_HINTED = ROLES_HIDDEN | ROLE_SHAPE | ROLE_BODY | ROLE_HAS_PROXY | ROLE_ENGINE_SOCKET,
};

// Whether players see its mesh. One that they do not see casts no shadow, and is in no level, lightmap or impostor.
static inline bool kiln_is_drawn(Roles roles) {
    return !(roles & ROLES_HIDDEN);
}

// Whether a pass may simplify, unwrap, shade or quantise its mesh.
static inline bool kiln_may_change_geometry(Roles roles) {
    return !(roles & (ROLE_SKIPPED | ROLES_HIDDEN));
}

// Whether an engine builds a collider, an occluder or a navigation mesh from its triangles. Those then stay at full
// detail and in the node's own space, with no scale moved into the node.
static inline bool kiln_is_shape(Roles roles) {
    return (roles & (ROLE_PROXY | ROLE_SHAPE)) != 0;
}

// Whether its mesh must stay on this very node, under this name: neither merged nor handed to a child.
static inline bool kiln_must_keep_mesh(Roles roles) {
    return (roles & (ROLE_SKIPPED | ROLES_HINTED | ROLE_REFERENCED | ROLE_OPAQUE)) != 0;
}

// Whether a copy of it in another level would be a second light, camera, collider or socket. It also stays on at every
// level. What it draws may still be copied, to a node and a mesh whose names hold no hint.
static inline bool kiln_must_exist_once(Roles roles) {
    return (roles & ((ROLES_HINTED & ~ROLE_HAS_PROXY) | ROLE_SOCKET | ROLE_LIGHT | ROLE_CAMERA | ROLE_COMPONENT |
                     ROLE_REFERENCED)) != 0;
}

// What a name alone says. NULL says nothing.
Roles kiln_roles_of_node_name(const char *name);
Roles kiln_roles_of_mesh_name(const char *name);

// Godot's -alpha and -vcol.
typedef enum MaterialHint {
    MATERIAL_HINT_ALPHA = 1 << 0,
    MATERIAL_HINT_VERTEX_COLOR = 1 << 1,
} MaterialHint;

// A set of MaterialHint.
uint32_t kiln_material_hints(const char *name);

// One for each node, with what its mesh's name says. Either list may be empty. Check the arena before use.
Roles *kiln_find_node_roles(const Document *document, const Hierarchy *hierarchy, kiln_strings skip, kiln_strings keep,
                            Arena *arena);
// One for each mesh: the roles of all the nodes that hold it, and ROLE_SHAPE and ROLE_REFERENCED if an extension names
// it. Such a mesh may be on no node, and nothing undoes a change of its space. Check the arena before use.
Roles *kiln_find_mesh_roles(const Document *document, const Roles *node_roles, Arena *arena);
