// Finds the LOD chain that an impostor can end, or starts one, and adds the impostor to it.
#include "bake/impostor/place.h"

#include "bake/impostor/objects.h"
#include "base/decimal.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/levels/chain.h"
#include "query/levels/extract.h"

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
    slot->transform = kiln_matrix_invert(&placing->scene.world[parent]);
    return undoes(&slot->transform, &placing->scene.world[parent])
               ? NULL
               : "its levels are under a transform that shears or flattens";
}

static const char *chain_stem(const Document *document, const char *name) {
    Arena *arena = kiln_document_arena(document);
    const char *total = name ? kiln_arena_text(arena, name, kiln_stem_length(name)) : NULL;
    const char *stem = total && *total ? kiln_level_stem(arena, total) : NULL;
    return stem ? stem : "Asset";
}

static const char *join_chain(const Placing *placing, ImpostorSlot *slot) {
    const Document *document = placing->document;
    for (uint32_t node = 0; node < placing->scene.hierarchy.count; node++) {
        const ChainLink link = placing->scene.chains[node];
        slot->level = link.head == slot->head ? KILN_MAX(slot->level, link.level + 1) : slot->level;
    }
    const Object *head = &document->nodes.items[slot->head].object;
    const bool is_listed = kiln_extension(head->rest, KILN_MSFT_LOD);
    if (is_listed && !json_is_array(kiln_lod_ids(head->rest))) {
        return "its MSFT_lod lists no levels";
    }
    slot->stem = chain_stem(document, head->name);
    const uint32_t parent = placing->scene.hierarchy.parents[slot->head];
    if (parent == KILN_NONE) {
        return !is_listed && placing->scene.listings[slot->head] > 1 ? "it shares nodes with another scene" : NULL;
    }
    return undo_parent(placing, parent, slot);
}

static const char *start_chain(const Placing *placing, ImpostorSlot *slot) {
    const Scene *scene = &placing->document->scenes.items[slot->scene];
    // Before the walk, which has room for each node only once.
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        if (placing->scene.listings[scene->nodes.items[i]] > 1) {
            return "it shares nodes with another scene, or lists one twice";
        }
    }
    const Indices nodes = kiln_nodes_below(placing->document, scene->nodes, placing->room);
    for (uint32_t i = 0; i < nodes.count; i++) {
        const uint32_t node = nodes.items[i];
        if (placing->scene.listings[node] > (i < scene->nodes.count)) {
            return "it shares nodes with another scene";
        }
        if (placing->scene.chains[node].head != KILN_NONE) {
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
        slot->stem = chain_stem(document, scene->object.name);
        return NULL;
    }
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        if (placing->scene.hierarchy.parents[scene->nodes.items[i]] != KILN_NONE) {
            return "one of its roots is another node's child";
        }
    }
    bool is_first = true;
    for (uint32_t node = 0; node < placing->scene.hierarchy.count; node++) {
        if (drawn[node] && !is_first && placing->scene.chains[node].head != slot->head) {
            return "its nodes have separate chains of levels, which one impostor cannot end";
        }
        slot->head = drawn[node] ? placing->scene.chains[node].head : slot->head;
        is_first &= !drawn[node];
    }
    return slot->head == KILN_NONE ? start_chain(placing, slot) : join_chain(placing, slot);
}

static json_t *note_of(const ImpostorSlot *slot, uint32_t level) {
    const LodChain chain = {
        {{.triangles = slot->full_triangles}, {1, slot->triangles, slot->error, slot->visible_error}},
        2,
        .size = slot->size};
    json_t *note = kiln_lod_chain_note(&chain, level > 0);
    if (json_object_set_new(note, "level", json_integer(level)) != 0) {
        json_decref(note);
        return NULL;
    }
    return note;
}

// Errors must rise along a chain, as readers take their distances from them.
static void exceed_error(ImpostorSlot *slot, const json_t *note) {
    const double error = kiln_json_number_or(note, "error", 0);
    slot->error = KILN_MAX(slot->error, KILN_MIN(2 * error, 1e30));
    if (slot->visible_error > 0) {
        slot->visible_error =
            KILN_MAX(slot->visible_error, KILN_MIN(1.25 * kiln_json_number_or(note, "visibleError", error), 1e30));
    }
}

// The switch points with one for the impostor. `earlier` are those of the levels before it, if they have any.
static json_t *extended_coverage(const kiln_bake_options *settings, const ImpostorSlot *slot, const json_t *earlier) {
    const bool is_known = json_array_size(earlier) == slot->level;
    json_t *values = json_array();
    bool ok = values;
    double before = 1;
    for (uint32_t level = 0; level + 1 < slot->level; level++) {
        before = is_known ? json_number_value(json_array_get(earlier, level)) : before / 2;
        ok &= json_array_append_new(values, json_real(before)) == 0;
    }
    const kiln_numbers given = settings->lod_coverage;
    double cull = given.count ? given.items[given.count - 1]
                  : is_known  ? json_number_value(json_array_get(earlier, slot->level - 1))
                              : kiln_default_cull(slot->size);
    const double error = slot->visible_error > 0 ? slot->visible_error : slot->error;
    double from = given.count ? given.items[given.count - 2]
                              : kiln_decimal_shorten((float)KILN_MAX(slot->size / (error * 1080), cull * 2));
    from = from < before || slot->level == 1 ? KILN_MIN(from, 1) : kiln_decimal_shorten((float)(before * 0.9));
    cull = cull < from ? cull : from / 2;
    ok = ok && json_array_append_new(values, json_real(from)) == 0 &&
         json_array_append_new(values, json_real(cull)) == 0;
    if (!ok) {
        json_decref(values);
    }
    return ok ? values : NULL;
}

static Wrapper wrap_scene(Placing *placing, const ImpostorSlot *slot) {
    Document *document = placing->document;
    const Wrapper wrapper = kiln_wrap_scene(&placing->wrapping, slot->scene, slot->stem);
    if (!kiln_document_arena(document)->failed) {
        kiln_own_extra_set(document->storage, &document->nodes.items[wrapper.head].object.rest, "lod",
                           note_of(slot, 0));
    }
    return wrapper;
}

// The level holds the mesh itself. In Babylon.js a child would arrive after the finer levels, and fail the load.
static uint32_t add_level(Document *document, const ImpostorSlot *slot) {
    Storage *storage = document->storage;
    const Object mesh = document->meshes.items[slot->mesh].object;
    Node level = KILN_NEW_NODE(kiln_arena_format(&storage->arena, "%s_LOD%u", slot->stem, slot->level));
    level.mesh = slot->mesh;
    if (!kiln_is_identity(&(Transform){.matrix = slot->transform.m})) {
        level.transform.matrix = KILN_COPY(&storage->arena, double, slot->transform.m, 16);
    }
    kiln_own_extra_set(storage, &level.object.rest, "lod", note_of(slot, slot->level));
    kiln_own_extra_set(storage, &level.object.rest, "impostor", json_deep_copy(kiln_own_extra(mesh.rest, "impostor")));
    return KILN_ADD(document, nodes, level);
}

static void list_level(Document *document, uint32_t head, uint32_t level) {
    json_t **rest = &document->nodes.items[head].object.rest;
    if (!kiln_extension(*rest, KILN_MSFT_LOD)) {
        kiln_extension_set(document->storage, rest, KILN_MSFT_LOD, json_pack("{s[]}", "ids"));
        kiln_declare_extension(document, KILN_MSFT_LOD, false);
    }
    json_t *ids = kiln_lod_ids(*rest);
    kiln_document_arena(document)->failed |= json_array_append_new(ids, json_integer(level)) != 0;
}

void kiln_place_in_chain(Placing *placing, ImpostorSlot *slot) {
    Document *document = placing->document;
    const bool is_new = slot->head == KILN_NONE;
    for (uint32_t node = 0; !is_new && node < placing->scene.hierarchy.count; node++) {
        if (placing->scene.chains[node].head == slot->head) {
            exceed_error(slot, kiln_own_extra(document->nodes.items[node].object.rest, "lod"));
        }
    }
    const Wrapper chain = is_new ? wrap_scene(placing, slot)
                                 : (Wrapper){.root = placing->scene.hierarchy.parents[slot->head], .head = slot->head};
    const uint32_t level = add_level(document, slot);
    if (kiln_document_arena(document)->failed) {
        return;
    }
    json_t **rest = &document->nodes.items[chain.head].object.rest;
    // A chain keeps the style that it has.
    if (is_new ? placing->settings->lod_style == KILN_LOD_STYLE_MSFT : kiln_extension(*rest, KILN_MSFT_LOD) != NULL) {
        list_level(document, chain.head, level);
        kiln_impostor_add_placeholder(document, slot->mesh);
    } else {
        kiln_append_nodes(document,
                          chain.root == KILN_NONE ? &document->scenes.items[slot->scene].nodes
                                                  : &document->nodes.items[chain.root].children,
                          &level, 1);
    }
    const json_t *earlier = json_object_get(json_object_get(*rest, "extras"), "MSFT_screencoverage");
    kiln_extra_set(document->storage, rest, "MSFT_screencoverage", extended_coverage(placing->settings, slot, earlier));
}

// A file has one record for all its scenes, as it has for the other levels.
void kiln_place_in_file(const Placing *placing, ImpostorSlot *slots, uint32_t count) {
    Storage *storage = placing->document->storage;
    LevelFiles *files = &placing->document->level_files;
    json_t *notes = kiln_storage_keep(storage, files->notes ? json_deep_copy(files->notes) : json_array());
    const json_t *last = files->count ? json_array_get(notes, files->count - 1) : NULL;
    ImpostorSlot total = {.level = slots[0].level};
    for (ImpostorSlot *slot = slots; slot < slots + count; slot++) {
        exceed_error(slot, last);
        total.triangles += slot->triangles;
        total.full_triangles += slot->full_triangles;
        total.size = KILN_MAX(total.size, slot->size);
        total.error = KILN_MAX(total.error, slot->error);
        total.visible_error = KILN_MAX(total.visible_error, slot->visible_error);
    }
    const json_t *coverage =
        kiln_storage_keep(storage, extended_coverage(placing->settings, &total, json_object_get(last, "coverage")));
    json_t *note = kiln_storage_keep(storage, note_of(&total, total.level));
    json_t *scenes = kiln_storage_keep(storage, json_array());
    bool failed = json_array_append(notes, note) != 0 || json_object_set(note, KILN_IMPOSTOR_SCENES, scenes) != 0;
    for (uint32_t i = 0; i < count; i++) {
        failed |= json_array_append_new(scenes, json_pack("[is]", (int)slots[i].scene, slots[i].stem)) != 0;
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        failed |= json_object_set_new(json_array_get(notes, i), "coverage", json_deep_copy(coverage)) != 0;
    }
    storage->arena.failed |= failed;
    files->notes = notes;
    files->count++;
}
