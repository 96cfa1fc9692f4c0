#include "gltf/references.h"

#include "base/text.h"
#include "gltf/json.h"

#include <string.h>

typedef struct Walk {
    const Document *document;
    ReferenceVisitor *visit;
    void *context;
    Kind holder;
    uint32_t holder_index;
} Walk;

static uint32_t offer(const Walk *walk, Reference reference) {
    reference.holder = walk->holder;
    reference.holder_index = walk->holder_index;
    return walk->visit(walk->context, &reference);
}

static void visit_used(const Walk *walk, Kind kind, uint32_t *slot, const char *property, Usage usage) {
    if (*slot != KILN_NONE) {
        const uint32_t index =
            offer(walk, (Reference){.kind = kind, .index = *slot, .property = property, .usage = usage});
        if (index != *slot) {
            *slot = index;
        }
    }
}

static void visit_typed(const Walk *walk, Kind kind, uint32_t *slot, const char *property) {
    visit_used(walk, kind, slot, property, USAGE_NONE);
}

static void visit_nodes(const Walk *walk, Indices nodes, const char *property) {
    for (uint32_t i = 0; i < nodes.count; i++) {
        visit_typed(walk, KIND_NODE, &nodes.items[i], property);
    }
}

static void visit_leaf(const Walk *walk, const ReferencePath *path, json_t *parent, json_t *value) {
    // OMI's shapes spell out "no mesh" as -1.
    if (path->is_shape && json_number_value(value) == -1) {
        return;
    }
    Reference reference = {
        .kind = path->kind, .property = path->path, .usage = path->usage, .path = path, .parent = parent};
    if (!kiln_json_to_index(value, &reference.index)) {
        reference.index = KILN_MALFORMED_INDEX;
    }
    const uint32_t index = offer(walk, reference);
    if (index != reference.index && json_integer_set(value, index) != 0) {
        json_real_set(value, index);
    }
}

static void follow(const Walk *walk, const ReferencePath *path, json_t *parent, json_t *value, const char *steps) {
    if (!value || json_is_null(value)) {
        return;
    }
    if (!*steps) {
        visit_leaf(walk, path, parent, value);
        return;
    }
    const size_t length = strcspn(steps, "/");
    const char *next = steps + length + (steps[length] == '/');
    if (*steps != '*') {
        follow(walk, path, value, json_object_getn(value, steps, length), next);
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        follow(walk, path, value, json_array_get(value, i), next);
    }
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        follow(walk, path, value, json_object_iter_value(member), next);
    }
}

static void visit_json(const Walk *walk, Holder holder, json_t *rest) {
    if (!rest) {
        return;
    }
    const ReferencePaths paths = kiln_reference_paths(holder);
    const json_t *extensions = json_object_get(rest, "extensions");
    for (size_t i = 0; i < paths.count; i++) {
        const ReferencePath *path = &paths.items[i];
        follow(walk, path, NULL, path->extension ? json_object_get(extensions, path->extension) : rest, path->path);
    }
}

static void visit_attributes(const Walk *walk, Attributes attributes) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        visit_used(walk, KIND_ACCESSOR, &attributes.items[i].accessor, attributes.items[i].name, USAGE_VERTICES);
    }
}

static void visit_mesh(const Walk *walk, const Mesh *mesh) {
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        Primitive *primitive = &mesh->primitives[p];
        visit_attributes(walk, primitive->attributes);
        for (uint32_t t = 0; t < primitive->target_count; t++) {
            visit_attributes(walk, primitive->targets[t]);
        }
        visit_used(walk, KIND_ACCESSOR, &primitive->indices, "indices", USAGE_INDICES);
        visit_typed(walk, KIND_MATERIAL, &primitive->material, "material");
        visit_json(walk, HOLDER_PRIMITIVE, primitive->rest);
    }
    visit_json(walk, HOLDER_MESH, mesh->object.rest);
}

static void visit_node(const Walk *walk, Node *node) {
    visit_nodes(walk, node->children, "children");
    visit_typed(walk, KIND_MESH, &node->mesh, "mesh");
    visit_typed(walk, KIND_SKIN, &node->skin, "skin");
    visit_typed(walk, KIND_CAMERA, &node->camera, "camera");
    visit_json(walk, HOLDER_NODE, node->object.rest);
}

static void visit_skin(const Walk *walk, Skin *skin) {
    visit_nodes(walk, skin->joints, "joints");
    visit_typed(walk, KIND_NODE, &skin->skeleton, "skeleton");
    visit_used(walk, KIND_ACCESSOR, &skin->inverse_binds, "inverseBindMatrices", USAGE_INVERSE_BINDS);
}

static void visit_texture(const Walk *walk, Texture *texture) {
    visit_typed(walk, KIND_IMAGE, &texture->source, "source");
    visit_typed(walk, KIND_SAMPLER, &texture->sampler, "sampler");
    visit_json(walk, HOLDER_TEXTURE, texture->object.rest);
}

static json_t *pointer_of(const Channel *channel) {
    return json_object_get(kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER), "pointer");
}

static bool parse_pointer(const char *pointer, PointerTarget *target) {
    for (Kind kind = 0; pointer && *pointer == '/' && kind < KIND_COUNT; kind++) {
        const size_t length = strlen(kiln_kind_key(kind));
        const char *digit = kiln_text_starts(pointer + 1, kiln_kind_key(kind)) ? pointer + 1 + length : "";
        if (*digit == '/' && kiln_is_digit(digit[1])) {
            uint64_t index = 0;
            for (digit++; kiln_is_digit(*digit); digit++) {
                index = KILN_MIN(index * 10 + (uint64_t)(*digit - '0'), KILN_MALFORMED_INDEX);
            }
            *target = (PointerTarget){kind, (uint32_t)index, digit};
            return true;
        }
    }
    return false;
}

bool kiln_channel_pointer(const Channel *channel, PointerTarget *target) {
    if (channel->node != KILN_NONE) {
        *target = (PointerTarget){KIND_NODE, channel->node, NULL};
        return true;
    }
    return parse_pointer(json_string_value(pointer_of(channel)), target);
}

void kiln_channel_retarget(const Document *document, Channel *channel, uint32_t index) {
    PointerTarget target;
    if (channel->node != KILN_NONE) {
        channel->node = index;
    } else if (kiln_channel_pointer(channel, &target)) {
        Arena *arena = kiln_document_arena(document);
        const char *pointer = kiln_arena_format(arena, "/%s/%u%s", kiln_kind_key(target.kind), index, target.property);
        arena->failed |= !pointer || json_string_set(pointer_of(channel), pointer) != 0;
    }
}

static void visit_animation(const Walk *walk, const Animation *animation) {
    for (uint32_t i = 0; i < animation->track_count; i++) {
        Track *track = &animation->tracks[i];
        visit_used(walk, KIND_ACCESSOR, &track->times, "input", USAGE_KEY_TIMES);
        visit_used(walk, KIND_ACCESSOR, &track->values, "output",
                   track->interpolation == INTERPOLATION_CUBIC ? USAGE_CUBIC_VALUES : USAGE_KEY_VALUES);
    }
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        PointerTarget target;
        if (kiln_channel_pointer(&animation->channels[i], &target)) {
            const uint32_t index =
                offer(walk, (Reference){.kind = target.kind, .index = target.index, .property = "target"});
            if (index != target.index) {
                kiln_channel_retarget(walk->document, &animation->channels[i], index);
            }
        }
    }
}

void kiln_visit_object_references(const Document *document, Kind kind, uint32_t index, ReferenceVisitor *visit,
                                  void *context) {
    const Walk walk = {document, visit, context, kind, index};
    switch (kind) {
    case KIND_SCENE:
        visit_nodes(&walk, document->scenes.items[index].nodes, "nodes");
        visit_json(&walk, HOLDER_SCENE, document->scenes.items[index].object.rest);
        break;
    case KIND_NODE: visit_node(&walk, &document->nodes.items[index]); break;
    case KIND_MESH: visit_mesh(&walk, &document->meshes.items[index]); break;
    case KIND_MATERIAL: visit_json(&walk, HOLDER_MATERIAL, document->materials.items[index].object.rest); break;
    case KIND_TEXTURE: visit_texture(&walk, &document->textures.items[index]); break;
    case KIND_SKIN: visit_skin(&walk, &document->skins.items[index]); break;
    case KIND_ANIMATION: visit_animation(&walk, &document->animations.items[index]); break;
    default: break;
    }
}

void kiln_visit_root_references(const Document *document, ReferenceVisitor *visit, void *context) {
    const Walk walk = {document, visit, context, KIND_COUNT, 0};
    visit_typed(&walk, KIND_SCENE, (uint32_t *)&document->scene, "scene");
    visit_json(&walk, HOLDER_ROOT, document->rest);
    for (uint32_t i = 0; i < document->level_files.swap_count; i++) {
        LevelSwap *swap = &document->level_files.swaps[i];
        visit_typed(&walk, KIND_NODE, &swap->node, "node");
        visit_typed(&walk, KIND_MESH, &swap->mesh, "mesh");
        visit_typed(&walk, KIND_SKIN, &swap->skin, "skin");
    }
}

void kiln_visit_references(const Document *document, ReferenceVisitor *visit, void *context) {
    kiln_visit_root_references(document, visit, context);
    // The lists from the cameras on refer to nothing, apart from storage, which the reader resolves.
    for (Kind kind = 0; kind < KIND_CAMERA; kind++) {
        const uint32_t count = kiln_object_count(document, kind);
        for (uint32_t i = 0; i < count; i++) {
            kiln_visit_object_references(document, kind, i, visit, context);
        }
    }
}

typedef struct Renumbering {
    Kind kind;
    const uint32_t *table;
} Renumbering;

static uint32_t renumber(void *context, const Reference *reference) {
    const Renumbering *renumbering = context;
    return reference->kind == renumbering->kind ? renumbering->table[reference->index] : reference->index;
}

void kiln_renumber(Document *document, Kind kind, const uint32_t *table) {
    kiln_visit_references(document, renumber, &(Renumbering){kind, table});
}

typedef struct Marking {
    Kind kind;
    bool *marks;
} Marking;

static uint32_t mark(void *context, const Reference *reference) {
    const Marking *marking = context;
    if (reference->kind == marking->kind) {
        marking->marks[reference->index] = true;
    }
    return reference->index;
}

bool *kiln_mark_referenced(const Document *document, Kind kind, Arena *arena) {
    Marking marking = {kind, KILN_ZEROED(arena, bool, kiln_object_count(document, kind))};
    if (marking.marks && kiln_object_count(document, kind)) {
        kiln_visit_references(document, mark, &marking);
    }
    return marking.marks;
}

static uint32_t note_usage(void *context, const Reference *reference) {
    Usage *usages = context;
    if (reference->kind == KIND_ACCESSOR &&
        (usages[reference->index] == USAGE_NONE || reference->usage == USAGE_VERTICES)) {
        usages[reference->index] = reference->usage == USAGE_NONE ? USAGE_OTHER : reference->usage;
    }
    return reference->index;
}

Usage *kiln_accessor_usages(const Document *document, Arena *arena) {
    Usage *usages = KILN_ZEROED(arena, Usage, document->accessors.count);
    if (usages) {
        kiln_visit_references(document, note_usage, usages);
    }
    return usages;
}
