#include "query/node_roles.h"

bool kiln_is_collision_name(const char *name) {
    // Blender numbers a copy after its suffix, as in wall-colonly.001.
    static const char *const PATTERNS[] = {"UCX_*", "*-colonly", "*-convcolonly", "*-colonly.[0-9]*",
                                           "*-convcolonly.[0-9]*"};
    return name && kiln_globs_match((TextList){PATTERNS, KILN_COUNT_OF(PATTERNS)}, name);
}

Skip *kiln_find_skipped(const Document *document, const Hierarchy *hierarchy, TextList patterns, Arena *arena) {
    const bool *named = kiln_nodes_matching(document, hierarchy, patterns, arena);
    Skip *skips = named ? KILN_ALLOC(arena, Skip, hierarchy->count) : NULL;
    for (uint32_t i = 0; skips && i < hierarchy->count; i++) {
        const Node *node = &document->nodes.items[i];
        const bool collides =
            node->mesh != KILN_NONE && (kiln_is_collision_name(node->object.name) ||
                                        kiln_is_collision_name(document->meshes.items[node->mesh].object.name));
        skips[i] = named[i] ? SKIP_NAMED : collides ? SKIP_COLLISION : SKIP_NONE;
    }
    return skips;
}
