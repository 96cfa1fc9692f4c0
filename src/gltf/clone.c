#include "gltf/clone.h"

#include <string.h>

json_t *kiln_clone_json(Storage *storage, const json_t *json) {
    return json ? kiln_storage_keep(storage, json_deep_copy(json)) : NULL;
}

static Indices clone_indices(Storage *storage, Indices indices) {
    uint32_t *items = indices.count ? KILN_COPY(&storage->arena, uint32_t, indices.items, indices.count) : NULL;
    return (Indices){items, items ? indices.count : 0};
}

static Attributes clone_attributes(Storage *storage, Attributes attributes) {
    Attribute *items = KILN_COPY(&storage->arena, Attribute, attributes.items, attributes.count);
    return (Attributes){items, items ? attributes.count : 0};
}

Primitive kiln_clone_primitive(Storage *storage, const Primitive *primitive) {
    Primitive clone = *primitive;
    clone.rest = kiln_clone_json(storage, primitive->rest);
    clone.attributes = clone_attributes(storage, primitive->attributes);
    clone.targets = primitive->target_count ? KILN_ALLOC(&storage->arena, Attributes, primitive->target_count) : NULL;
    clone.target_count = clone.targets ? primitive->target_count : 0;
    for (uint32_t i = 0; i < clone.target_count; i++) {
        clone.targets[i] = clone_attributes(storage, primitive->targets[i]);
    }
    return clone;
}

Mesh kiln_clone_mesh(Storage *storage, const Mesh *mesh) {
    Mesh clone = *mesh;
    clone.object.rest = kiln_clone_json(storage, mesh->object.rest);
    clone.primitives = KILN_ALLOC(&storage->arena, Primitive, mesh->primitive_count);
    clone.primitive_count = clone.primitives ? mesh->primitive_count : 0;
    for (uint32_t i = 0; i < clone.primitive_count; i++) {
        clone.primitives[i] = kiln_clone_primitive(storage, &mesh->primitives[i]);
    }
    return clone;
}

Node kiln_clone_node(Storage *storage, const Node *node) {
    Node clone = *node;
    clone.object.rest = kiln_clone_json(storage, node->object.rest);
    clone.children = clone_indices(storage, node->children);
    return clone;
}

Channel kiln_clone_channel(Storage *storage, const Channel *channel) {
    Channel clone = *channel;
    clone.rest = kiln_clone_json(storage, channel->rest);
    clone.target_rest = kiln_clone_json(storage, channel->target_rest);
    return clone;
}

static void copy_animation_lists(Storage *storage, Animation *animation) {
    animation->tracks = KILN_COPY(&storage->arena, Track, animation->tracks, animation->track_count);
    animation->channels = KILN_COPY(&storage->arena, Channel, animation->channels, animation->channel_count);
    for (uint32_t i = 0; animation->channels && i < animation->channel_count; i++) {
        animation->channels[i] = kiln_clone_channel(storage, &animation->channels[i]);
    }
}

static void copy_mutable_parts(Document *document, Kind kind, uint32_t index) {
    Storage *storage = document->storage;
    if (kind == KIND_NODE) {
        document->nodes.items[index] = kiln_clone_node(storage, &document->nodes.items[index]);
        return;
    }
    if (kind == KIND_MESH) {
        document->meshes.items[index] = kiln_clone_mesh(storage, &document->meshes.items[index]);
        return;
    }
    Object *object = kiln_object(document, kind, index);
    object->rest = kiln_clone_json(storage, object->rest);
    if (kind == KIND_SCENE) {
        document->scenes.items[index].nodes = clone_indices(storage, document->scenes.items[index].nodes);
    } else if (kind == KIND_SKIN) {
        document->skins.items[index].joints = clone_indices(storage, document->skins.items[index].joints);
    } else if (kind == KIND_ANIMATION) {
        copy_animation_lists(storage, &document->animations.items[index]);
    }
}

static bool clone_names(const NameList *original, NameList *clone) {
    for (uint32_t i = 0; i < original->count; i++) {
        if (!KILN_PUSH(*clone, original->items[i])) {
            return false;
        }
    }
    return true;
}

bool kiln_document_clone(const Document *original, Storage *storage, Document *clone) {
    *clone = (Document){.storage = storage,
                        .rest = kiln_clone_json(storage, original->rest),
                        .scene = original->scene,
                        .frozen = original->frozen,
                        .encoder = original->encoder,
                        .image_folder = original->image_folder,
                        .level_files = original->level_files,
                        .whole_buffers = original->whole_buffers};
    memcpy(clone->loaded_counts, original->loaded_counts, sizeof clone->loaded_counts);
    clone->level_files.swaps =
        KILN_COPY(&storage->arena, LevelSwap, original->level_files.swaps, original->level_files.swap_count);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const uint32_t count = kiln_object_count(original, kind);
        if (!kiln_objects_resize(clone, kind, count)) {
            return false;
        }
        for (uint32_t i = 0; i < count; i++) {
            memcpy(kiln_object(clone, kind, i), kiln_object(original, kind, i), kiln_kind_size(kind));
            copy_mutable_parts(clone, kind, i);
        }
    }
    return clone_names(&original->extensions_used, &clone->extensions_used) &&
           clone_names(&original->extensions_required, &clone->extensions_required) &&
           clone_names(&original->compression_required, &clone->compression_required) &&
           !kiln_document_arena(clone)->failed;
}
