// Removes the punctual lights that no node holds and no clip animates. Their list is the extension's own.
#include "bake/prune/parts.h"
#include "base/buckets.h"
#include "gltf/json.h"
#include "gltf/references.h"

#include <string.h>

#define LIGHTS "KHR_lights_punctual"
#define POINTER_START "/extensions/" LIGHTS "/lights/"

typedef struct Lights {
    uint32_t count;
    uint32_t *table; // KILN_NONE while unused; then the new index
    bool is_numbered;
} Lights;

static uint32_t use_light(const Lights *lights, uint32_t index) {
    if (index < lights->count && !lights->is_numbered) {
        lights->table[index] = index;
    }
    return index < lights->count ? lights->table[index] : index;
}

static uint32_t visit_reference(void *context, const Reference *reference) {
    const bool is_light = reference->kind == KIND_COUNT && strcmp(reference->path->extension, LIGHTS) == 0;
    return is_light ? use_light(context, reference->index) : reference->index;
}

static void visit_pointer(const Lights *lights, const Channel *channel, Arena *scratch) {
    json_t *pointer = json_object_get(kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER), "pointer");
    const char *text = json_string_value(pointer);
    if (!text || !kiln_text_starts(text, POINTER_START) || !kiln_is_digit(text[strlen(POINTER_START)])) {
        return;
    }
    uint64_t index = 0;
    for (text += strlen(POINTER_START); kiln_is_digit(*text); text++) {
        index = KILN_MIN(index * 10 + (uint64_t)(*text - '0'), KILN_NONE);
    }
    const uint32_t moved = use_light(lights, (uint32_t)index);
    if (moved != index) {
        const char *changed = kiln_arena_format(scratch, POINTER_START "%u%s", moved, text);
        scratch->failed |= !changed || json_string_set(pointer, changed) != 0;
    }
}

static void visit_uses(Lights *lights, const Document *document, Arena *scratch) {
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        kiln_visit_object_references(document, KIND_NODE, i, visit_reference, lights);
    }
    for (uint32_t a = 0; a < document->animations.count; a++) {
        const Animation *animation = &document->animations.items[a];
        for (uint32_t c = 0; c < animation->channel_count; c++) {
            visit_pointer(lights, &animation->channels[c], scratch);
        }
    }
}

void kiln_prune_lights(Pruning *pruning) {
    Document *document = pruning->document;
    Arena *scratch = &pruning->scratch;
    json_t *extension = kiln_extension(document->rest, LIGHTS);
    const json_t *list = json_object_get(extension, "lights");
    Lights lights = {.count = (uint32_t)json_array_size(list)};
    lights.table = kiln_unset_indices(scratch, lights.count);
    if (!lights.count || scratch->failed) {
        return;
    }
    visit_uses(&lights, document, scratch);
    json_t *kept = json_array();
    for (uint32_t i = 0; i < lights.count; i++) {
        if (lights.table[i] != KILN_NONE) {
            lights.table[i] = (uint32_t)json_array_size(kept);
            scratch->failed |= json_array_append(kept, json_array_get(list, i)) != 0;
        }
    }
    const uint32_t kept_count = (uint32_t)json_array_size(kept);
    pruning->removed_lights += lights.count - kept_count;
    scratch->failed |= json_object_set_new(extension, "lights", kept) != 0;
    lights.is_numbered = true;
    visit_uses(&lights, document, scratch);
    if (kept_count == 0) {
        kiln_extension_remove(document->rest, LIGHTS);
    }
}
