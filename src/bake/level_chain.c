#include "bake/level_chain.h"

#include "query/levels/extract.h"
#include "base/buckets.h"
#include "gltf/compact.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/levels/chain.h"

#include <string.h>

#define PUNCTUAL "KHR_lights_punctual"

static void raise_level(Document *document, uint32_t level) {
    Node *root = &document->nodes.items[document->scenes.items[0].nodes.items[0]];
    const Node *top = &document->nodes.items[root->children.items[0]];
    if (level) {
        const json_t *ids = json_object_get(kiln_extension(top->object.rest, KILN_MSFT_LOD), "ids");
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

static bool is_in_use(const Document *document, const char *extension) {
    // No object names these two: they tell how the accessors are stored.
    bool is_used = strcmp(extension, KILN_QUANTIZATION) == 0 || strcmp(extension, KILN_MESHOPT) == 0 ||
                   kiln_extension(document->rest, extension);
    for (Kind kind = 0; kind < KIND_ACCESSOR; kind++) {
        for (uint32_t i = 0; !is_used && i < kiln_object_count(document, kind); i++) {
            is_used = kiln_extension(kiln_object(document, kind, i)->rest, extension);
        }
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
