#include "query/skinning/influences.h"

#include "base/text.h"
#include "gltf/primitive.h"

#include <math.h>

static uint32_t count_sets(const Primitive *primitive) {
    uint32_t count = 0;
    while (kiln_attribute_of_set(primitive->attributes, "JOINTS", count) != KILN_NONE &&
           kiln_attribute_of_set(primitive->attributes, "WEIGHTS", count) != KILN_NONE) {
        count++;
    }
    return count;
}

Influences kiln_influences_read(const Document *document, const Primitive *primitive, Indices vertices,
                                uint32_t joint_count, Arena *arena) {
    const size_t width = (size_t)count_sets(primitive) * 4;
    Influence *items = KILN_ZEROED(arena, Influence, vertices.count * width);
    for (uint32_t set = 0; items && set < width / 4; set++) {
        Arena scratch = {0};
        const Accessor *accessors = document->accessors.items;
        const float *joints = kiln_accessor_pick(
            &accessors[kiln_attribute_of_set(primitive->attributes, "JOINTS", set)], vertices, &scratch);
        const float *weights = kiln_accessor_pick(
            &accessors[kiln_attribute_of_set(primitive->attributes, "WEIGHTS", set)], vertices, &scratch);
        for (size_t i = 0; joints && weights && i < (size_t)vertices.count * 4; i++) {
            if (weights[i] > 0 && isfinite(weights[i]) && joints[i] >= 0 && joints[i] < (float)joint_count) {
                items[i / 4 * width + (size_t)set * 4 + i % 4] = (Influence){(uint32_t)joints[i], weights[i]};
            }
        }
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    return (Influences){items, (uint32_t)width, vertices.count};
}

Influences kiln_influences_read_all(const Document *document, const Primitive *primitive, uint32_t joint_count,
                                    Arena *arena) {
    const uint32_t count = kiln_vertex_count(document, primitive);
    const Indices all = {KILN_ALLOC(arena, uint32_t, count), count};
    for (uint32_t v = 0; all.items && v < count; v++) {
        all.items[v] = v;
    }
    return all.items ? kiln_influences_read(document, primitive, all, joint_count, arena) : (Influences){0};
}

static void fold_vertex(Influence *slots, uint32_t width, const uint32_t *table) {
    uint32_t count = 0;
    double sum = 0;
    for (uint32_t i = 0; i < width; i++) {
        const Influence moved = {slots[i].weight > 0 ? table[slots[i].joint] : KILN_NONE, slots[i].weight};
        slots[i] = (Influence){0};
        if (moved.joint == KILN_NONE) {
            continue;
        }
        uint32_t at = 0;
        while (at < count && slots[at].joint != moved.joint) {
            at++;
        }
        count += at == count;
        const Influence merged = {moved.joint, slots[at].weight + moved.weight};
        for (; at > 0 && slots[at - 1].weight < merged.weight; at--) {
            slots[at] = slots[at - 1];
        }
        slots[at] = merged;
        sum += moved.weight;
    }
    for (uint32_t i = 0; i < count; i++) {
        slots[i].weight = (float)(slots[i].weight / sum);
    }
    // A vertex without any weight would not be valid.
    slots[0].weight = count ? slots[0].weight : 1;
}

void kiln_influences_fold(const Influences *influences, const uint32_t *table) {
    for (size_t v = 0; influences->width && v < influences->vertex_count; v++) {
        fold_vertex(influences->items + v * influences->width, influences->width, table);
    }
}

// Rounds down, and gives what is missing to the largest weights, which keeps them sorted and their sum exact. Floats
// are put on a grid too, on which every partial sum is exact.
static void quantise(const Influence *slots, uint32_t count, uint32_t full, uint32_t *steps) {
    uint32_t left = full;
    uint32_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        steps[i] = KILN_MIN((uint32_t)((double)slots[i].weight * full), left);
        left -= steps[i];
        used += slots[i].weight > 0;
    }
    for (uint32_t i = 0; used && left; i = (i + 1) % used, left--) {
        steps[i]++;
    }
}

static void put(void *data, size_t index, Component component, uint32_t value, uint32_t full) {
    if (component == COMPONENT_U8) {
        ((uint8_t *)data)[index] = (uint8_t)value;
    } else if (component == COMPONENT_U16) {
        ((uint16_t *)data)[index] = (uint16_t)value;
    } else {
        ((float *)data)[index] = (float)value / (float)full;
    }
}

static uint32_t sets_needed(const Influences *influences) {
    size_t deepest = 0;
    for (size_t i = 0; i < (size_t)influences->vertex_count * influences->width; i++) {
        deepest = influences->items[i].weight > 0 ? KILN_MAX(deepest, i % influences->width) : deepest;
    }
    return (uint32_t)(deepest / 4 + 1);
}

static Component component_of(const Document *document, const Primitive *primitive, const char *name) {
    return document->accessors.items[kiln_attribute(primitive->attributes, name)].format.component;
}

static void remove_sets(Attributes *attributes) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < attributes->count; i++) {
        const char *name = attributes->items[i].name;
        if (!kiln_text_starts(name, "JOINTS_") && !kiln_text_starts(name, "WEIGHTS_")) {
            attributes->items[kept++] = attributes->items[i];
        }
    }
    attributes->count = kept;
}

static void add_set(Document *document, Primitive *primitive, const char *name, uint32_t set, Accessor accessor) {
    primitive->attributes.items[primitive->attributes.count++] = (Attribute){
        kiln_arena_format(kiln_document_arena(document), "%s_%u", name, set), KILN_ADD(document, accessors, accessor)};
}

void kiln_influences_store(Document *document, const Influences *influences, Primitive *primitive) {
    Arena *arena = kiln_document_arena(document);
    const Component stated = component_of(document, primitive, "WEIGHTS_0");
    const bool is_quantised = stated == COMPONENT_U8 || stated == COMPONENT_U16;
    const Format weight_format = {is_quantised ? stated : COMPONENT_F32, SHAPE_VEC4, is_quantised};
    // A later set may have held joints above 255 that the first now takes.
    bool is_narrow = component_of(document, primitive, "JOINTS_0") == COMPONENT_U8;
    for (size_t i = 0; i < (size_t)influences->vertex_count * influences->width; i++) {
        is_narrow &= influences->items[i].joint <= UINT8_MAX;
    }
    const Format joint_format = {is_narrow ? COMPONENT_U8 : COMPONENT_U16, .shape = SHAPE_VEC4};
    const uint32_t full = stated == COMPONENT_U8 ? UINT8_MAX : stated == COMPONENT_U16 ? UINT16_MAX : 1 << 24;
    const uint32_t sets = sets_needed(influences);
    const size_t per_set = (size_t)influences->vertex_count * 4;
    uint8_t *joints = kiln_arena_alloc(arena, per_set * sets, kiln_component_size(joint_format.component));
    uint8_t *weights = kiln_arena_alloc(arena, per_set * sets, kiln_component_size(weight_format.component));
    uint32_t *steps = KILN_ALLOC(arena, uint32_t, (size_t)sets * 4);
    if (!joints || !weights || !steps) {
        return;
    }
    for (size_t v = 0; v < influences->vertex_count; v++) {
        const Influence *slots = influences->items + v * influences->width;
        quantise(slots, sets * 4, full, steps);
        for (size_t i = 0; i < (size_t)sets * 4; i++) {
            put(joints, i / 4 * per_set + v * 4 + i % 4, joint_format.component, steps[i] ? slots[i].joint : 0, 1);
            put(weights, i / 4 * per_set + v * 4 + i % 4, weight_format.component, steps[i], full);
        }
    }
    remove_sets(&primitive->attributes);
    for (uint32_t set = 0; set < sets; set++) {
        const size_t first = (size_t)set * influences->vertex_count;
        add_set(document, primitive, "JOINTS", set,
                kiln_accessor_over(joint_format, influences->vertex_count,
                                   joints + first * kiln_element_size(joint_format)));
        add_set(document, primitive, "WEIGHTS", set,
                kiln_accessor_over(weight_format, influences->vertex_count,
                                   weights + first * kiln_element_size(weight_format)));
    }
}
