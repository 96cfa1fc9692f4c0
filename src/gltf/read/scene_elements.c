#include "gltf/json.h"
#include "gltf/read/elements.h"

#include <string.h>

static void read_node(Fields *fields, json_t *json, Node *node) {
    node->children = kiln_take_indices(fields, json, "children");
    node->mesh = kiln_take_index(fields, json, "mesh", KILN_NONE);
    node->skin = kiln_take_index(fields, json, "skin", KILN_NONE);
    node->camera = kiln_take_index(fields, json, "camera", KILN_NONE);
    node->transform.matrix = kiln_take_numbers(fields, json, "matrix", 16).items;
    node->transform.translation = kiln_take_numbers(fields, json, "translation", 3).items;
    node->transform.rotation = kiln_take_numbers(fields, json, "rotation", 4).items;
    node->transform.scale = kiln_take_numbers(fields, json, "scale", 3).items;
    node->weights = kiln_take_numbers(fields, json, "weights", 0);
}

static Attributes read_attributes(Fields *fields, json_t *json) {
    Attributes attributes = {.items = KILN_ALLOC(fields->arena, Attribute, json_object_size(json))};
    const char *name;
    json_t *value;
    json_object_foreach (attributes.items ? json : NULL, name, value) {
        Attribute *attribute = &attributes.items[attributes.count++];
        attribute->name = kiln_arena_text(fields->arena, name, strlen(name));
        if (!kiln_json_to_index(value, &attribute->accessor)) {
            kiln_field_refuse(fields, name, value, "the index of an accessor");
        }
    }
    return attributes;
}

static void read_targets(Fields *fields, json_t *json, Primitive *primitive) {
    const json_t *targets = kiln_field_array(fields, json, "targets");
    const uint32_t count = (uint32_t)json_array_size(targets);
    primitive->targets = count ? KILN_ALLOC(fields->arena, Attributes, count) : NULL;
    primitive->target_count = primitive->targets ? count : 0;
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        if (!json_is_object(json_array_get(targets, t))) {
            kiln_field_refuse(fields, "targets", targets, "an array of objects");
        }
        primitive->targets[t] = read_attributes(fields, json_array_get(targets, t));
    }
    json_object_del(json, "targets");
}

static void read_primitive(Fields *fields, json_t *json, Primitive *primitive) {
    json_t *attributes = kiln_field_object(fields, json, "attributes", true);
    fields->inner = "attributes";
    primitive->attributes = read_attributes(fields, attributes);
    fields->inner = NULL;
    json_object_del(json, "attributes");
    read_targets(fields, json, primitive);
    primitive->indices = kiln_take_index(fields, json, "indices", KILN_NONE);
    primitive->material = kiln_take_index(fields, json, "material", KILN_NONE);
    if (kiln_json_index_or(json, "mode", 0) > MODE_TRIANGLE_FAN) {
        kiln_field_refuse(fields, "mode", json_object_get(json, "mode"), "0 to 6");
    }
    primitive->mode = kiln_take_index(fields, json, "mode", MODE_TRIANGLES);
    primitive->rest = kiln_take_rest(fields, json);
}

static void read_mesh(Fields *fields, json_t *json, Mesh *mesh) {
    mesh->weights = kiln_take_numbers(fields, json, "weights", 0);
    const json_t *primitives = kiln_field_array(fields, json, "primitives");
    mesh->primitives = KILN_ALLOC(fields->arena, Primitive, json_array_size(primitives));
    mesh->primitive_count = mesh->primitives ? (uint32_t)json_array_size(primitives) : 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        read_primitive(fields, kiln_field_enter(fields, primitives, "primitives", p), &mesh->primitives[p]);
    }
    json_object_del(json, "primitives");
}

static void read_skin(Fields *fields, json_t *json, Skin *skin) {
    skin->joints = kiln_take_indices(fields, json, "joints");
    skin->skeleton = kiln_take_index(fields, json, "skeleton", KILN_NONE);
    skin->inverse_binds = kiln_take_index(fields, json, "inverseBindMatrices", KILN_NONE);
}

static void read_track(Fields *fields, json_t *json, Track *track) {
    const char *name = kiln_json_text_or(json, "interpolation", "LINEAR");
    track->interpolation = strcmp(name, "LINEAR") == 0        ? INTERPOLATION_LINEAR
                           : strcmp(name, "STEP") == 0        ? INTERPOLATION_STEP
                           : strcmp(name, "CUBICSPLINE") == 0 ? INTERPOLATION_CUBIC
                                                              : INTERPOLATION_OTHER;
    const json_t *stated = json_object_get(json, "interpolation");
    if (stated && !json_is_string(stated)) {
        kiln_field_find(fields, CODE_VALUE_INVALID, "interpolation", "is not text, and is read as LINEAR");
    }
    if (track->interpolation != INTERPOLATION_OTHER) {
        json_object_del(json, "interpolation");
    }
    track->times = kiln_take_required(fields, json, "input", 0);
    track->values = kiln_take_required(fields, json, "output", 0);
    track->rest = kiln_take_rest(fields, json);
}

static void read_channel(Fields *fields, json_t *json, Channel *channel) {
    channel->track = kiln_take_required(fields, json, "sampler", 0);
    json_t *target = kiln_field_object(fields, json, "target", true);
    fields->inner = "target";
    channel->node = kiln_take_index(fields, target, "node", KILN_NONE);
    channel->path = kiln_take_text(fields, target, "path");
    if (!channel->path && !fields->arena->failed) {
        kiln_field_refuse(fields, "path", NULL, "the name of a property");
    }
    fields->inner = NULL;
    channel->target_rest = kiln_take_rest(fields, target);
    json_object_del(json, "target");
    channel->rest = kiln_take_rest(fields, json);
}

static void read_animation(Fields *fields, json_t *json, Animation *animation) {
    const json_t *tracks = kiln_field_array(fields, json, "samplers");
    const json_t *channels = kiln_field_array(fields, json, "channels");
    animation->tracks = KILN_ALLOC(fields->arena, Track, json_array_size(tracks));
    animation->channels = KILN_ALLOC(fields->arena, Channel, json_array_size(channels));
    animation->track_count = animation->tracks ? (uint32_t)json_array_size(tracks) : 0;
    animation->channel_count = animation->channels ? (uint32_t)json_array_size(channels) : 0;
    for (uint32_t i = 0; i < animation->track_count; i++) {
        read_track(fields, kiln_field_enter(fields, tracks, "samplers", i), &animation->tracks[i]);
    }
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        read_channel(fields, kiln_field_enter(fields, channels, "channels", i), &animation->channels[i]);
    }
    json_object_del(json, "samplers");
    json_object_del(json, "channels");
}

void kiln_read_scene_element(const Loader *loader, Fields *fields, Kind kind, uint32_t index, json_t *json) {
    const Document *document = loader->document;
    switch (kind) {
    case KIND_SCENE: document->scenes.items[index].nodes = kiln_take_indices(fields, json, "nodes"); break;
    case KIND_NODE: read_node(fields, json, &document->nodes.items[index]); break;
    case KIND_MESH: read_mesh(fields, json, &document->meshes.items[index]); break;
    case KIND_TEXTURE:
        document->textures.items[index].source = kiln_take_index(fields, json, "source", KILN_NONE);
        document->textures.items[index].sampler = kiln_take_index(fields, json, "sampler", KILN_NONE);
        break;
    case KIND_SKIN: read_skin(fields, json, &document->skins.items[index]); break;
    case KIND_ANIMATION: read_animation(fields, json, &document->animations.items[index]); break;
    default: break;
    }
}
