#include "query/levels/extract.h"

#include "gltf/channels.h"
#include "base/buckets.h"
#include "gltf/compact.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "query/levels/chain.h"

#include <string.h>

static void trim_clip(Animation *clip, ChannelTest *keeps, const void *context, Arena *scratch) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        if (keeps(context, &clip->channels[i])) {
            clip->channels[count++] = clip->channels[i];
        }
    }
    if (count == clip->channel_count) {
        return;
    }
    uint32_t *new_track = kiln_unset_indices(scratch, clip->track_count);
    const Track *tracks = KILN_COPY(scratch, Track, clip->tracks, clip->track_count);
    clip->channel_count = count;
    clip->track_count = 0;
    for (Channel *channel = clip->channels; !scratch->failed && channel < clip->channels + count; channel++) {
        if (new_track[channel->track] == KILN_NONE) {
            new_track[channel->track] = clip->track_count;
            clip->tracks[clip->track_count++] = tracks[channel->track];
        }
        channel->track = new_track[channel->track];
    }
}

void kiln_keep_channels(Document *document, ChannelTest *keeps, const void *context, Arena *scratch) {
    uint32_t clips = 0;
    for (uint32_t i = 0; i < document->animations.count; i++) {
        trim_clip(&document->animations.items[i], keeps, context, scratch);
        document->animations.items[clips] = document->animations.items[i];
        clips += document->animations.items[i].channel_count > 0;
    }
    document->animations.count = clips;
}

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

bool kiln_drop_components(const Document *whole, Document *level) {
    Arena scratch = {0};
    const Hierarchy hierarchy = kiln_hierarchy_build(whole, &scratch);
    const Roles *roles =
        scratch.failed ? NULL : kiln_find_node_roles(whole, &hierarchy, (kiln_strings){0}, (kiln_strings){0}, &scratch);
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
