// Stores occlusion: as a tint of the vertices' colours, or as data for a foliage shader.
#include "bake/shade/plan.h"
#include "gltf/accessor.h"
#include "gltf/json.h"

#include <string.h>

static float tint_of(const ShadePlan *plan, const VertexSet *set, size_t vertex) {
    const Exposure exposure = kiln_shade_of(set, vertex).exposure;
    return 1 - (float)plan->settings->options.ao_strength * (1 - exposure.sky * exposure.cavity);
}

static void store_component(Component component, void *elements, size_t index, float value) {
    const float unit = KILN_MIN(KILN_MAX(value, 0), 1);
    if (component == COMPONENT_U8) {
        ((uint8_t *)elements)[index] = (uint8_t)(unit * UINT8_MAX + 0.5F);
    } else if (component == COMPONENT_U16) {
        ((uint16_t *)elements)[index] = (uint16_t)(unit * UINT16_MAX + 0.5F);
    } else {
        ((float *)elements)[index] = value;
    }
}

// Without colours, white is tinted. A morph target's offsets may be negative, and so become floats.
static uint32_t add_tinted(const ShadePlan *plan, const VertexSet *set, uint32_t colors, bool are_offsets) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    Format format =
        colors == KILN_NONE ? (Format){COMPONENT_U8, SHAPE_VEC4, true} : document->accessors.items[colors].format;
    if (are_offsets || !format.normalized || (format.component != COMPONENT_U8 && format.component != COMPONENT_U16)) {
        format = KILN_FLOATS(format.shape);
    }
    const size_t width = kiln_shape_width(format.shape);
    Arena scratch = {0};
    const float *old = kiln_stream_read(document, colors, width, &scratch);
    void *elements = kiln_arena_alloc(arena, set->vertex_count, kiln_element_size(format));
    arena->failed |= scratch.failed;
    for (size_t v = 0; !arena->failed && v < set->vertex_count; v++) {
        const float tint = tint_of(plan, set, v);
        for (size_t c = 0; c < width; c++) {
            store_component(format.component, elements, v * width + c,
                            (old ? old[v * width + c] : 1) * (c < 3 ? tint : 1));
        }
    }
    kiln_arena_free(&scratch);
    return kiln_shade_add_stream(document, colors, format, set->vertex_count, elements);
}

static uint32_t add_data(const ShadePlan *plan, const VertexSet *set) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const bool has_alpha =
        set->colors != KILN_NONE && document->accessors.items[set->colors].format.shape == SHAPE_VEC4;
    Arena scratch = {0};
    const float *authored =
        set->has_own_wind && has_alpha ? kiln_stream_read(document, set->colors, 4, &scratch) : NULL;
    uint16_t *elements = KILN_ALLOC(arena, uint16_t, (size_t)set->vertex_count * 4);
    arena->failed |= scratch.failed;
    for (size_t v = 0; !arena->failed && v < set->vertex_count; v++) {
        const VertexShade shade = kiln_shade_of(set, v);
        const float values[4] = {shade.exposure.sky, shade.exposure.cavity, 1,
                                 authored ? authored[v * 4 + 3] : shade.plant.sway};
        for (size_t c = 0; c < 4; c++) {
            store_component(COMPONENT_U16, elements, v * 4 + c, values[c]);
        }
    }
    kiln_arena_free(&scratch);
    return kiln_shade_add_stream(document, KILN_NONE, (Format){COMPONENT_U16, SHAPE_VEC4, true}, set->vertex_count,
                                 elements);
}

// Set numbers may have no gaps, so the sets below COLOR_n are filled with white.
static void fill_color_sets(Document *document, Primitive *primitive, uint32_t below, uint32_t vertex_count) {
    Arena *arena = kiln_document_arena(document);
    for (uint32_t number = 0; number < below; number++) {
        const bool is_missing = kiln_attribute_of_set(primitive->attributes, "COLOR", number) == KILN_NONE;
        uint8_t *white = is_missing ? KILN_ALLOC(arena, uint8_t, (size_t)vertex_count * 4) : NULL;
        if (white) {
            memset(white, UINT8_MAX, (size_t)vertex_count * 4);
            kiln_attribute_set(&primitive->attributes, kiln_arena_format(arena, "COLOR_%u", number),
                               kiln_shade_add_stream(document, KILN_NONE, (Format){COMPONENT_U8, SHAPE_VEC4, true},
                                                     vertex_count, white),
                               arena);
        }
    }
}

static void update_targets(const ShadePlan *plan, const VertexSet *set, const Primitive *primitive) {
    const kiln_bake_options *settings = &plan->settings->options;
    Arena *arena = kiln_document_arena(plan->document);
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        const uint32_t offsets = kiln_attribute(primitive->targets[t], settings->ao_attribute);
        if (offsets != KILN_NONE) {
            // Offsets to what data has replaced become zeros, as a target may not be left empty.
            const uint32_t replacement =
                settings->ao_layout == KILN_AO_LAYOUT_FOLIAGE
                    ? kiln_shade_add_stream(plan->document, KILN_NONE, KILN_FLOATS(SHAPE_VEC4), set->vertex_count, NULL)
                    : add_tinted(plan, set, offsets, true);
            kiln_attribute_set(&primitive->targets[t], settings->ao_attribute, replacement, arena);
        }
    }
}

void kiln_shade_store_occlusion(const ShadePlan *plan, VertexSet *set, Primitive *primitive) {
    const kiln_bake_options *settings = &plan->settings->options;
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    if (!set->has_new_colors) {
        set->has_new_colors = true;
        set->new_colors = settings->ao_layout == KILN_AO_LAYOUT_FOLIAGE ? add_data(plan, set)
                                                                        : add_tinted(plan, set, set->colors, false);
    }
    if (kiln_text_starts(settings->ao_attribute, "COLOR_")) {
        fill_color_sets(document, primitive, (uint32_t)(settings->ao_attribute[6] - '0'), set->vertex_count);
    }
    kiln_attribute_set(&primitive->attributes,
                       kiln_arena_text(arena, settings->ao_attribute, strlen(settings->ao_attribute)), set->new_colors,
                       arena);
    update_targets(plan, set, primitive);
    json_t *mark = settings->ao_layout == KILN_AO_LAYOUT_FOLIAGE
                       ? json_pack("{s:s,s:s}", "layout", "foliage", "attribute", settings->ao_attribute)
                       : json_pack("{s:s,s:s,s:f}", "layout", "tint", "attribute", settings->ao_attribute, "strength",
                                   settings->ao_strength);
    kiln_own_extra_set(document->storage, &primitive->rest, "ao", mark);
}
