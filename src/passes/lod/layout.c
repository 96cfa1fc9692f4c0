#include "passes/lod/layout.h"

#include "base/text.h"
#include "gltf/clone.h"
#include "gltf/json.h"
#include "gltf/references.h"

#include <string.h>

// Consecutive new nodes that stand for the levels of one.
typedef struct NodeRun {
    uint32_t first;
    uint32_t count;
} NodeRun;

static const char *stem_of(const Document *document, uint32_t index) {
    const Node *node = &document->nodes.items[index];
    const char *name =
        node->object.name && *node->object.name ? node->object.name : document->meshes.items[node->mesh].object.name;
    return name && *name ? name : kiln_arena_format(kiln_document_arena(document), "node%u", index);
}

static void add_level_node(Document *document, const Node *owner, const char *stem, uint32_t mesh, uint32_t level) {
    Node node = KILN_NEW_NODE(kiln_arena_format(kiln_document_arena(document), "%s_LOD%u", stem, level));
    node.mesh = mesh;
    node.skin = owner->skin;
    node.weights = owner->weights;
    const json_t *instancing = kiln_extension(owner->object.rest, KILN_INSTANCING);
    if (instancing) {
        kiln_extension_set(document->storage, &node.object.rest, KILN_INSTANCING, json_deep_copy(instancing));
    }
    KILN_ADD(document, nodes, node);
}

// Each level gives way where the next one's error covers about a pixel at 1080p.
static json_t *screen_coverage(const MeshLevels *mesh) {
    json_t *values = json_array();
    double before = 1;
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        if (mesh->levels[i].parts) {
            before = KILN_MIN(mesh->size / (mesh->levels[i].error * 1080), before * 0.9);
            json_array_append_new(values, json_real(before));
        }
    }
    json_array_append_new(values, json_real(KILN_MIN(0.01, before / 2)));
    return values;
}

static NodeRun give_levels(Document *document, uint32_t index, const MeshLevels *mesh) {
    Arena *arena = kiln_document_arena(document);
    Node owner = document->nodes.items[index];
    const char *stem = stem_of(document, index);
    uint32_t *children = KILN_ALLOC(arena, uint32_t, owner.children.count + 1);
    if (!stem || !children) {
        return (NodeRun){0};
    }
    NodeRun run = {document->nodes.count, 1};
    json_t *ids = json_array();
    add_level_node(document, &owner, stem, owner.mesh, 0);
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        if (mesh->levels[i].parts) {
            arena->failed |= json_array_append_new(ids, json_integer(run.first + run.count)) != 0;
            add_level_node(document, &owner, stem, mesh->levels[i].mesh, run.count++);
        }
    }
    if (arena->failed) {
        json_decref(ids);
        return run;
    }
    json_t **rest = &document->nodes.items[run.first].object.rest;
    kiln_extension_set(document->storage, rest, KILN_MSFT_LOD, json_pack("{so}", "ids", ids));
    kiln_extra_set(document->storage, rest, "MSFT_screencoverage", screen_coverage(mesh));
    for (uint32_t i = 0; i < owner.children.count; i++) {
        children[i] = owner.children.items[i];
    }
    children[owner.children.count] = run.first;
    owner.children = (Indices){children, owner.children.count + 1};
    owner.mesh = owner.skin = KILN_NONE;
    owner.weights = (Numbers){0};
    kiln_extension_remove(owner.object.rest, KILN_INSTANCING);
    document->nodes.items[index] = owner;
    return run;
}

// The nodes that take over a channel, since it animates the morph weights of one that handed its mesh on.
static NodeRun heirs_of(const Channel *channel, const NodeRun *runs) {
    PointerTarget target;
    const bool morphs =
        kiln_channel_pointer(channel, &target) && target.kind == KIND_NODE &&
        (target.property ? kiln_text_starts(target.property, "/weights") : !strcmp(channel->path, "weights"));
    return morphs ? runs[target.index] : (NodeRun){0};
}

static void hand_on_channels(Document *document, Animation *animation, const NodeRun *runs) {
    size_t count = 0;
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        count += KILN_MAX(heirs_of(&animation->channels[c], runs).count, 1);
    }
    Channel *channels = KILN_ALLOC(kiln_document_arena(document), Channel, count);
    if (!channels) {
        return;
    }
    uint32_t added = animation->channel_count;
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        const NodeRun heirs = heirs_of(&animation->channels[c], runs);
        channels[c] = animation->channels[c];
        for (uint32_t level = heirs.count; level-- > 0;) {
            Channel *channel = level ? &channels[added + level - 1] : &channels[c];
            *channel = level ? kiln_clone_channel(document->storage, &channels[c]) : channels[c];
            kiln_channel_retarget(document, channel, heirs.first + level);
        }
        added += heirs.count ? heirs.count - 1 : 0;
    }
    animation->channels = channels;
    animation->channel_count = added;
}

bool kiln_lay_out_levels(Document *document, const MeshLevels *const *levels_of_node) {
    Arena scratch = {0};
    Arena *arena = kiln_document_arena(document);
    const uint32_t count = document->nodes.count;
    NodeRun *runs = KILN_ZEROED(&scratch, NodeRun, count);
    for (uint32_t node = 0; runs && !arena->failed && node < count; node++) {
        if (levels_of_node[node]) {
            runs[node] = give_levels(document, node, levels_of_node[node]);
            kiln_declare_extension(document, KILN_MSFT_LOD, false);
        }
    }
    for (uint32_t a = 0; runs && !arena->failed && a < document->animations.count; a++) {
        hand_on_channels(document, &document->animations.items[a], runs);
    }
    kiln_arena_free(&scratch);
    return runs && !arena->failed;
}
