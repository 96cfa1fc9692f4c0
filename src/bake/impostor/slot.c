// Finds the chain that an impostor can end.
#include "bake/impostor/place.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/levels/chain.h"

// Whether a node can have this transform: it must not shear, and must undo `world`.
static bool undoes(const Matrix *inverse, const Matrix *world) {
    const Matrix product = kiln_matrix_multiply(inverse, world);
    bool fits = true;
    for (size_t i = 0; i < 3; i++) {
        const Vec3 axis = kiln_normalize(kiln_matrix_column(inverse, i));
        fits &= fabs(kiln_dot(axis, kiln_normalize(kiln_matrix_column(inverse, (i + 1) % 3)))) < 1e-5 &&
                fabs(product.m[i * 5] - 1) < 1e-5;
    }
    return fits;
}

// The impostor is made in the scene's space, and goes under `parent`, which may be KILN_NONE.
static const char *undo_parent(const Placing *placing, uint32_t parent, ImpostorSlot *slot) {
    if (parent == KILN_NONE) {
        return NULL;
    }
    slot->transform = kiln_matrix_invert(&placing->world[parent]);
    return undoes(&slot->transform, &placing->world[parent])
               ? NULL
               : "its levels are under a transform that shears or flattens";
}

static const char *stem_of(const Document *document, const char *name) {
    Arena *arena = kiln_document_arena(document);
    const char *whole = name ? kiln_arena_text(arena, name, kiln_stem_length(name)) : NULL;
    const char *stem = whole && *whole ? kiln_level_stem(arena, whole) : NULL;
    return stem ? stem : "Asset";
}

static const char *join_chain(const Placing *placing, ImpostorSlot *slot) {
    const Document *document = placing->document;
    for (uint32_t node = 0; node < placing->hierarchy.count; node++) {
        const ChainLink link = placing->chains[node];
        slot->level = link.head == slot->head ? KILN_MAX(slot->level, link.level + 1) : slot->level;
    }
    const Object *head = &document->nodes.items[slot->head].object;
    const bool is_listed = kiln_extension(head->rest, KILN_MSFT_LOD);
    if (is_listed && !json_is_array(json_object_get(kiln_extension(head->rest, KILN_MSFT_LOD), "ids"))) {
        return "its MSFT_lod lists no levels";
    }
    slot->stem = stem_of(document, head->name);
    const uint32_t parent = placing->hierarchy.parents[slot->head];
    if (parent == KILN_NONE) {
        return !is_listed && placing->listings[slot->head] > 1 ? "it shares nodes with another scene" : NULL;
    }
    return undo_parent(placing, parent, slot);
}

static const char *start_chain(const Placing *placing, ImpostorSlot *slot) {
    const Scene *scene = &placing->document->scenes.items[slot->scene];
    // Before the walk, which has room for each node only once.
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        if (placing->listings[scene->nodes.items[i]] > 1) {
            return "it shares nodes with another scene, or lists one twice";
        }
    }
    const Indices nodes = kiln_nodes_below(placing->document, scene->nodes, placing->room);
    for (uint32_t i = 0; i < nodes.count; i++) {
        const uint32_t node = nodes.items[i];
        if (placing->listings[node] > (i < scene->nodes.count)) {
            return "it shares nodes with another scene";
        }
        if (placing->chains[node].head != KILN_NONE) {
            return "nodes that are skipped have levels of their own, and chains cannot nest";
        }
    }
    const Document *document = placing->document;
    const uint32_t root = kiln_kept_root(&placing->wrapping, slot->scene);
    const char *root_name = root == KILN_NONE ? NULL : document->nodes.items[root].object.name;
    const char *stem = kiln_level_stem(kiln_document_arena(document), root_name);
    slot->stem = stem ? stem : kiln_root_name(document, scene, nodes);
    const char *obstacle = kiln_wrap_obstacle(&placing->wrapping, slot->scene);
    return obstacle ? obstacle : undo_parent(placing, root, slot);
}

const char *kiln_impostor_slot_find(const Placing *placing, const bool *drawn, ImpostorSlot *slot) {
    const Document *document = placing->document;
    const Scene *scene = &document->scenes.items[slot->scene];
    slot->head = KILN_NONE;
    slot->level = 1;
    slot->transform = KILN_IDENTITY;
    if (placing->settings->lod_style == KILN_LOD_STYLE_FILES) {
        slot->level += document->level_files.count;
        slot->stem = stem_of(document, scene->object.name);
        return NULL;
    }
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        if (placing->hierarchy.parents[scene->nodes.items[i]] != KILN_NONE) {
            return "one of its roots is another node's child";
        }
    }
    bool is_first = true;
    for (uint32_t node = 0; node < placing->hierarchy.count; node++) {
        if (drawn[node] && !is_first && placing->chains[node].head != slot->head) {
            return "its nodes have separate chains of levels, which one impostor cannot end";
        }
        slot->head = drawn[node] ? placing->chains[node].head : slot->head;
        is_first &= !drawn[node];
    }
    return slot->head == KILN_NONE ? start_chain(placing, slot) : join_chain(placing, slot);
}
