#include "query/levels/chain.h"

#include "base/decimal.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/primitive.h"

#include <assert.h>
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

static void keep_instances(Document *document, Node *node, Indices kept) {
    Arena *arena = kiln_document_arena(document);
    json_t *attributes = json_object_get(kiln_extension(node->object.rest, KILN_INSTANCING), "attributes");
    for (void *at = kept.count ? json_object_iter(attributes) : NULL; at; at = json_object_iter_next(attributes, at)) {
        uint32_t source = (uint32_t)json_integer_value(json_object_iter_value(at));
        Accessor *subset = kiln_remap_vertices(document, (Indices){&source, 1}, kept.items, kept.count, arena);
        if (!arena->failed) {
            subset->object.origin = KILN_NONE;
            const uint32_t added = KILN_ADD(document, accessors, *subset);
            arena->failed |= json_object_iter_set_new(attributes, at, json_integer(added)) != 0;
        }
    }
}

void kiln_drop_mesh(Node *node) {
    node->mesh = node->skin = KILN_NONE;
    node->weights = (Numbers){0};
    kiln_extension_remove(node->object.rest, KILN_INSTANCING);
}

void kiln_draw(Document *document, Node *node, Drawn drawn) {
    node->mesh = drawn.mesh;
    node->skin = drawn.skin;
    if (drawn.mesh == KILN_NONE) {
        kiln_drop_mesh(node);
    }
    keep_instances(document, node, drawn.instances);
}

bool kiln_is_identity(const Transform *transform) {
    const Matrix local = kiln_local_matrix(transform);
    bool is = true;
    for (size_t i = 0; i < KILN_COUNT_OF(local.m); i++) {
        is &= local.m[i] == (i % 5 == 0);
    }
    return is;
}

static json_t *short_real(double value) {
    return json_real(isfinite((float)value) ? kiln_decimal_shorten((float)value) : 0);
}

// A level switches where the next one's error, or what can be seen of it, would cover one pixel of 1080.
static double derived_switch(const LodChain *chain, uint32_t lod_level, double before) {
    const double most = lod_level ? before * 0.9 : 1;
    const LodLevel *next = &chain->lod_levels[lod_level + 1];
    const double error = next->visible_error > 0 ? next->visible_error : next->error;
    return error > 0 ? KILN_MIN(chain->size / (error * 1080), most) : most;
}

static double derived_cull(const LodChain *chain) {
    return chain->plant_size > chain->size
               ? kiln_decimal_shorten((float)(kiln_default_cull(chain->plant_size) * chain->size / chain->plant_size))
               : kiln_default_cull(chain->size);
}

json_t *kiln_lod_chain_coverage(const LodChain *chain, const kiln_bake_options *settings) {
    const kiln_numbers given = settings->lod_coverage;
    json_t *values = json_array();
    double value = 1;
    for (uint32_t lod_level = 0; values && lod_level < chain->count; lod_level++) {
        const bool culls = lod_level + 1 == chain->count;
        if (given.count) {
            value = given.items[culls ? given.count - 1 : chain->lod_levels[lod_level].asked];
        } else {
            value = culls ? KILN_MIN(derived_cull(chain), value / 2)
                          : kiln_decimal_shorten((float)derived_switch(chain, lod_level, value));
        }
        if (json_array_append_new(values, json_real(value)) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

json_t *kiln_lod_chain_note(const LodChain *chain, uint32_t lod_level) {
    assert(lod_level < chain->count);
    const LodLevel *level = &chain->lod_levels[lod_level];
    json_t *note = json_pack("{sIsosIso}", "level", (json_int_t)lod_level, "ratio",
                             short_real((double)level->triangles / (double)chain->lod_levels[0].triangles), "triangles",
                             (json_int_t)level->triangles, "error", short_real(level->error));
    if (level->visible_error > 0 && level->visible_error != level->error &&
        json_object_set_new(note, "visibleError", short_real(level->visible_error)) != 0) {
        json_decref(note);
        return NULL;
    }
    return note;
}

bool kiln_lod_note_add_triangles(json_t *note, uint32_t added) {
    const uint32_t before = kiln_json_index_or(note, "triangles", 0);
    const double ratio = kiln_json_number_or(note, "ratio", 0);
    const json_int_t after = (json_int_t)before + added;
    return before == 0 || ratio <= 0 ||
           (json_object_set_new(note, "triangles", json_integer(after)) == 0 &&
            json_object_set_new(note, "ratio", short_real((double)after / rint(before / ratio))) == 0);
}

void kiln_lod_chain_link(Document *document, const kiln_bake_options *settings, uint32_t parent, const uint32_t *levels,
                         const LodChain *chain) {
    assert(chain->count >= 1 && chain->count <= KILN_MAX_LEVELS + 1);
    Storage *storage = document->storage;
    if (storage->arena.failed) {
        return;
    }
    json_t **top = &document->nodes.items[levels[0]].object.rest;
    if (parent != KILN_NONE) {
        // A wrapped scene has its level 0 in place already.
        Indices *children = &document->nodes.items[parent].children;
        const uint32_t placed = children->count && children->items[0] == levels[0];
        kiln_append_nodes(document, children, levels + placed,
                          (settings->lod_style == KILN_LOD_STYLE_NAMES ? chain->count : 1) - placed);
    }
    if (settings->lod_style == KILN_LOD_STYLE_MSFT) {
        json_t *ids = json_array();
        for (uint32_t lod_level = 1; lod_level < chain->count; lod_level++) {
            storage->arena.failed |= json_array_append_new(ids, json_integer(levels[lod_level])) != 0;
        }
        kiln_extension_set(storage, top, KILN_MSFT_LOD, json_pack("{so}", "ids", ids));
        kiln_declare_extension(document, KILN_MSFT_LOD, false);
    }
    kiln_extra_set(storage, top, "MSFT_screencoverage", kiln_lod_chain_coverage(chain, settings));
    for (uint32_t lod_level = 0; lod_level < chain->count; lod_level++) {
        kiln_own_extra_set(storage, &document->nodes.items[levels[lod_level]].object.rest, "lod",
                           kiln_lod_chain_note(chain, lod_level));
    }
}
