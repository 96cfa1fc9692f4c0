// Names for the nodes that no author named.
#include "author/parts/compiler.h"

#include <string.h>

static void take_name(Compiler *compiler, const char *name) {
    if (!json_object_get(compiler->names, name)) {
        compiler->scratch.failed |= json_object_set_new_nocheck(compiler->names, name, json_integer(1)) != 0;
    }
}

// The root's levels need names too, and readers take those in any letter case.
static bool has_level_named(const Compiler *compiler, const char *root) {
    const char *name;
    const json_t *unused;
    json_object_foreach (compiler->names, name, unused) {
        if (kiln_text_starts_folded(name, root) && kiln_text_starts_folded(name + strlen(root), "_LOD")) {
            return true;
        }
    }
    return false;
}

const char *kiln_parts_reserve_names(Compiler *compiler) {
    Arena *arena = kiln_document_arena(compiler->document);
    for (uint32_t level = 0; level < compiler->level_count; level++) {
        const kiln_asset *asset = compiler->levels[level].asset;
        for (uint32_t i = 0; i < asset->parts.count; i++) {
            take_name(compiler, asset->parts.items[i]->name);
        }
    }
    const char *root = kiln_arena_format(arena, "%s", compiler->levels[0].asset->name);
    while (root && (json_object_get(compiler->names, root) || has_level_named(compiler, root))) {
        root = kiln_arena_format(arena, "%s_Root", root);
    }
    if (root) {
        take_name(compiler, root);
    }
    return root;
}

const char *kiln_parts_fresh_name(Compiler *compiler, const char *stem, const char *suffix) {
    Arena *arena = kiln_document_arena(compiler->document);
    const char *name = kiln_arena_format(arena, "%s%s", stem, suffix);
    json_t *tried = name ? json_object_get(compiler->names, name) : NULL;
    while (name && json_object_get(compiler->names, name)) {
        json_integer_set(tried, json_integer_value(tried) + 1);
        name = kiln_arena_format(arena, "%s_%lld%s", stem, (long long)json_integer_value(tried), suffix);
    }
    if (name) {
        take_name(compiler, name);
    }
    return name;
}
