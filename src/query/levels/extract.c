#include "query/levels/extract.h"

#include "base/buckets.h"
#include "gltf/channels.h"
#include "gltf/compact.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "query/levels/chain.h"
#include "query/scene.h"

#include <string.h>

typedef struct Dropping {
    Document *document;
    json_t *extensions; // those that go, as keys
} Dropping;

static void note_extension(const Dropping *dropping, const char *name) {
    kiln_document_arena(dropping->document)->failed |=
        json_object_set_new_nocheck(dropping->extensions, name, json_null()) != 0;
}

static uint32_t note_shape_list(void *context, const Reference *reference) {
    if (reference->path && reference->path->is_shape) {
        note_extension(context, reference->path->extension);
    }
    return reference->index;
}

// An opaque extension stays, as nothing tells what it means.
static void note_attachments(const Dropping *dropping, const Node *node) {
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(node->object.rest, "extensions"), name, value) {
        if (kiln_node_attachment(name) != ATTACHMENT_NONE && kiln_extension_class(name) != EXTENSION_OPAQUE) {
            note_extension(dropping, name);
        }
    }
}

static void drop_extension(Document *document, const char *name) {
    for (Kind kind = KIND_SCENE; kind <= KIND_NODE; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(document, kind); i++) {
            kiln_extension_remove(kiln_object(document, kind, i)->rest, name);
        }
    }
    kiln_extension_remove(document->rest, name);
    kiln_undeclare_extension(document, name);
}

static bool has_target(const void *context, const Channel *channel) {
    const Dropping *dropping = context;
    PointerTarget target;
    if (kiln_channel_pointer(channel, &target) &&
        (target.kind == KIND_CAMERA || (target.kind == KIND_NODE && kiln_channel_morphs(channel, &target) &&
                                        dropping->document->nodes.items[target.index].mesh == KILN_NONE))) {
        return false;
    }
    const char *pointer =
        kiln_json_text_or(kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER), "pointer", "");
    const char *name = strstr(pointer, "/extensions/");
    name = name ? name + strlen("/extensions/") : "";
    return !json_object_getn(dropping->extensions, name, strcspn(name, "/"));
}

static void empty_node(const Dropping *dropping, Node *node, Roles roles) {
    Document *document = dropping->document;
    Arena *arena = kiln_document_arena(document);
    note_attachments(dropping, node);
    node->camera = KILN_NONE;
    if (!kiln_is_drawn(roles)) {
        kiln_drop_mesh(node);
    }
    const bool is_only_a_hint = kiln_roles_of_node_name(node->object.name) & (ROLES_HIDDEN | ROLE_ENGINE_SOCKET);
    node->object.name = is_only_a_hint ? NULL : kiln_name_without(arena, node->object.name, ROLES_HINTED);
    Object *mesh = node->mesh == KILN_NONE ? NULL : &document->meshes.items[node->mesh].object;
    if (mesh && kiln_roles_of_mesh_name(mesh->name)) {
        mesh->name = kiln_name_without(arena, mesh->name, ROLES_HINTED);
    }
}

bool kiln_drop_components(const Document *source, Document *level) {
    Arena scratch = {0};
    const Roles *roles = kiln_scene_view(source, (SceneRequest){.parts = SCENE_ROLES}, &scratch).roles;
    Dropping dropping = {level, kiln_storage_keep(level->storage, json_object())};
    for (uint32_t i = 0; roles && i < level->nodes.count; i++) {
        if (kiln_must_exist_once(roles[i])) {
            empty_node(&dropping, &level->nodes.items[i], roles[i]);
        }
    }
    kiln_visit_root_references(level, note_shape_list, &dropping);
    const char *name;
    json_t *value;
    json_object_foreach (dropping.extensions, name, value) {
        drop_extension(level, name);
    }
    kiln_keep_channels(level, has_target, &dropping, &scratch);
    const bool ok = !scratch.failed && !kiln_document_arena(level)->failed && kiln_compact(level, KIND_CAMERA);
    kiln_arena_free(&scratch);
    return ok;
}

#define PUNCTUAL "KHR_lights_punctual"

static void raise_level(Document *document, uint32_t level) {
    Node *root = &document->nodes.items[document->scenes.items[0].nodes.items[0]];
    const Node *top = &document->nodes.items[root->children.items[0]];
    if (level) {
        const json_t *ids = kiln_lod_ids(top->object.rest);
        top = &document->nodes.items[json_integer_value(json_array_get(ids, level - 1))];
    }
    root->children = top->children;
    root->mesh = top->mesh;
    if (root->mesh != KILN_NONE) {
        document->meshes.items[root->mesh].object.name = root->object.name;
    }
    kiln_undeclare_extension(document, KILN_MSFT_LOD);
}

static bool moves_kept_node(const void *is_kept, const Channel *channel) {
    return ((const bool *)is_kept)[channel->node];
}

static void drop_other_nodes(Document *document, Arena *scratch) {
    bool *is_kept = KILN_ZEROED(scratch, bool, document->nodes.count);
    uint32_t *room = KILN_ALLOC(scratch, uint32_t, document->nodes.count);
    if (!is_kept || !room) {
        return;
    }
    const Indices kept = kiln_nodes_below(document, document->scenes.items[0].nodes, room);
    for (uint32_t i = 0; i < kept.count; i++) {
        is_kept[kept.items[i]] = true;
    }
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        document->nodes.items[node] = is_kept[node] ? document->nodes.items[node] : KILN_NEW_NODE(NULL);
    }
    kiln_keep_channels(document, moves_kept_node, is_kept, scratch);
}

static void drop_other_lights(Document *document, Arena *scratch) {
    json_t *holder = kiln_extension(document->rest, PUNCTUAL);
    const json_t *all = json_object_get(holder, "lights");
    uint32_t *table = kiln_unset_indices(scratch, json_array_size(all));
    json_t *kept = kiln_storage_keep(document->storage, json_array());
    for (uint32_t node = 0; table && node < document->nodes.count; node++) {
        json_t *use = kiln_extension(document->nodes.items[node].object.rest, PUNCTUAL);
        const uint32_t light = kiln_json_index_or(use, "light", KILN_NONE);
        if (light < json_array_size(all)) {
            if (table[light] == KILN_NONE) {
                table[light] = (uint32_t)json_array_size(kept);
                scratch->failed |= json_array_append(kept, json_array_get(all, light)) != 0;
            }
            kiln_json_set(document->storage, &use, "light", json_integer(table[light]));
        }
    }
    if (json_array_size(kept)) {
        kiln_json_set(document->storage, &holder, "lights", json_incref(kept));
    } else {
        kiln_extension_remove(document->rest, PUNCTUAL);
    }
}

static bool is_used_by(const Document *document, Kind kind, const char *extension) {
    bool is_used = false;
    for (uint32_t i = 0; !is_used && i < kiln_object_count(document, kind); i++) {
        is_used = kiln_extension(kiln_object(document, kind, i)->rest, extension);
    }
    return is_used;
}

static bool is_in_use(const Document *document, const char *extension) {
    // No object names these two: they tell how the accessors are stored.
    bool is_used = strcmp(extension, KILN_QUANTIZATION) == 0 || strcmp(extension, KILN_MESHOPT) == 0 ||
                   kiln_extension(document->rest, extension);
    for (Kind kind = 0; !is_used && kind < KIND_ACCESSOR; kind++) {
        is_used = is_used_by(document, kind, extension);
    }
    return is_used;
}

bool kiln_keep_one_level(Document *document, uint32_t level) {
    // Each refers only to those after it.
    static const Kind KINDS[] = {KIND_NODE, KIND_MESH, KIND_MATERIAL, KIND_TEXTURE, KIND_SAMPLER, KIND_IMAGE};
    Arena scratch = {0};
    raise_level(document, level);
    drop_other_nodes(document, &scratch);
    drop_other_lights(document, &scratch);
    bool ok = !scratch.failed;
    kiln_arena_free(&scratch);
    for (size_t i = 0; ok && i < KILN_COUNT_OF(KINDS); i++) {
        ok = kiln_compact(document, KINDS[i]);
    }
    for (uint32_t i = document->extensions_used.count; i-- > 0;) {
        if (!is_in_use(document, document->extensions_used.items[i])) {
            kiln_undeclare_extension(document, document->extensions_used.items[i]);
        }
    }
    return ok;
}

// Each refers only to those after it.
static const Kind PARTS[] = {KIND_MESH, KIND_MATERIAL, KIND_TEXTURE, KIND_SAMPLER, KIND_IMAGE, KIND_ACCESSOR};

static bool compact_parts(Document *document) {
    bool ok = !kiln_document_arena(document)->failed;
    for (size_t i = 0; ok && i < KILN_COUNT_OF(PARTS); i++) {
        ok = kiln_compact(document, PARTS[i]);
    }
    return ok;
}

// Leaves empty scenes, and nothing that holds on to a mesh, a material or their data.
static void clear_out(Document *document) {
    static const Kind GONE[] = {KIND_NODE, KIND_SKIN, KIND_ANIMATION, KIND_CAMERA};
    for (size_t i = 0; i < KILN_COUNT_OF(GONE); i++) {
        kiln_objects_resize(document, GONE[i], 0);
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(document, kind); i++) {
            kiln_object(document, kind, i)->pinned = false;
        }
    }
    for (uint32_t s = 0; s < document->scenes.count; s++) {
        document->scenes.items[s].nodes = (Indices){0};
        json_object_del(document->scenes.items[s].object.rest, "extensions");
    }
    json_object_del(document->rest, "extensions");
    json_object_del(json_object_get(document->rest, "asset"), "extensions");
    kiln_own_extra_remove(document->rest, "lightmap");
    document->frozen = document->whole_buffers = false;
    document->level_files = (LevelFiles){0};
}

static void show_impostor(Document *document, uint32_t mesh, const json_t *slot) {
    Storage *storage = document->storage;
    const json_t *name = json_array_get(slot, 1);
    const json_t *layout = kiln_own_extra(document->meshes.items[mesh].object.rest, "impostor");
    Node node = KILN_NEW_NODE(kiln_arena_text(&storage->arena, json_string_value(name), json_string_length(name)));
    node.mesh = mesh;
    kiln_own_extra_set(storage, &node.object.rest, "impostor", json_deep_copy(layout));
    const uint32_t root = KILN_ADD(document, nodes, node);
    document->scenes.items[json_integer_value(json_array_get(slot, 0))].nodes =
        (Indices){KILN_COPY(&storage->arena, uint32_t, &root, 1), 1};
}

static void undeclare_unused(Document *document, const char *extension) {
    if (!is_used_by(document, KIND_TEXTURE, extension) && !is_used_by(document, KIND_MATERIAL, extension)) {
        kiln_undeclare_extension(document, extension);
    }
}

bool kiln_keep_only_impostors(Document *document, const json_t *note) {
    clear_out(document);
    size_t shown = 0;
    for (uint32_t mesh = 0; mesh < document->meshes.count; mesh++) {
        if (kiln_is_impostor(document, mesh)) {
            show_impostor(document, mesh, json_array_get(json_object_get(note, KILN_IMPOSTOR_SCENES), shown++));
        }
    }
    for (uint32_t s = 0; s < document->scenes.count; s++) {
        json_t *record = json_deep_copy(note);
        json_object_del(record, KILN_IMPOSTOR_SCENES);
        kiln_own_extra_set(document->storage, &document->scenes.items[s].object.rest, "lod", record);
    }
    const bool ok = compact_parts(document);
    for (uint32_t i = document->extensions_used.count; i-- > 0;) {
        // The impostor is not quantised, but its file is compressed like the others.
        if (strcmp(document->extensions_used.items[i], KILN_MESHOPT) != 0) {
            undeclare_unused(document, document->extensions_used.items[i]);
        }
    }
    return ok;
}

bool kiln_drop_impostors(Document *document) {
    Arena scratch = {0};
    // What nothing refers to now is the author's, and stays.
    for (const Kind *kind = PARTS; *kind != KIND_ACCESSOR; kind++) {
        const bool *referenced = kiln_mark_referenced(document, *kind, &scratch);
        for (uint32_t i = 0; referenced && i < kiln_object_count(document, *kind); i++) {
            kiln_object(document, *kind, i)->pinned |= !referenced[i];
        }
    }
    for (uint32_t mesh = 0; mesh < document->meshes.count; mesh++) {
        document->meshes.items[mesh].object.pinned &= !kiln_is_impostor(document, mesh);
    }
    const bool ok = !scratch.failed && compact_parts(document);
    undeclare_unused(document, KILN_BASISU);
    undeclare_unused(document, KILN_WEBP);
    kiln_arena_free(&scratch);
    return ok;
}
