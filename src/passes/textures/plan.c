#include "passes/textures/plan.h"

#include "base/buckets.h"
#include "base/hash.h"
#include "gltf/json.h"
#include "query/materials.h"

#include <math.h>
#include <string.h>

static uint32_t source_to_convert(const Document *document, const Texture *texture) {
    // Where there is a WebP, it is what readers show, and the core source is only a fallback.
    const uint32_t image =
        kiln_json_index_or(kiln_extension(texture->object.rest, KILN_WEBP), "source", texture->source);
    const bool is_done =
        kiln_extension(texture->object.rest, KILN_BASISU) ||
        (image != KILN_NONE && kiln_image_format(document->images.items[image].bytes) == IMAGE_FORMAT_KTX2);
    return is_done ? KILN_NONE : image;
}

// The least alpha in the image that passes the material's test, or 0 if it has none that some texels could fail.
static uint8_t cutoff_of(const Document *document, uint32_t index) {
    const json_t *material = document->materials.items[index].object.rest;
    const json_t *glossy = kiln_extension(material, "KHR_materials_pbrSpecularGlossiness");
    const json_t *factor = glossy
                               ? json_object_get(glossy, "diffuseFactor")
                               : json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorFactor");
    const double cutoff = kiln_json_number_or(material, "alphaCutoff", 0.5) /
                          (json_array_size(factor) == 4 ? json_number_value(json_array_get(factor, 3)) : 1);
    return kiln_alpha_mode(document, index) == ALPHA_MASK && cutoff > 0 && cutoff <= 1 ? (uint8_t)ceil(cutoff * 255)
                                                                                       : 0;
}

static Recipe recipe_for(const Document *document, Slot slot, uint32_t material) {
    const bool sees_through = kiln_alpha_mode(document, material) != ALPHA_OPAQUE;
    const AlphaUse opacity = cutoff_of(document, material) ? ALPHA_TESTED : ALPHA_OPACITY;
    switch (slot) {
    case SLOT_BASE_COLOR: return (Recipe){.kind = TEXEL_COLOR, .alpha = sees_through ? opacity : ALPHA_UNUSED};
    case SLOT_COLOR: return (Recipe){.kind = TEXEL_COLOR};
    case SLOT_COLOR_AND_ALPHA: return (Recipe){.kind = TEXEL_COLOR, .alpha = ALPHA_DATA};
    case SLOT_NORMAL: return (Recipe){.kind = TEXEL_NORMAL};
    default: return (Recipe){.kind = TEXEL_DATA, .alpha = slot == SLOT_DATA_AND_ALPHA ? ALPHA_DATA : ALPHA_UNUSED};
    }
}

// A material that glows from its own base colour shows none of the texels that opacity hides, so one encoding serves.
static Slot effective_slot(const Document *document, const Reference *reference) {
    const json_t *material = document->materials.items[reference->holder_index].object.rest;
    const json_t *base = json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    const bool is_base = kiln_json_index_or(base, "index", KILN_NONE) == reference->index;
    return reference->path->slot == SLOT_COLOR && is_base ? SLOT_BASE_COLOR : reference->path->slot;
}

ImageJob *kiln_texture_demand(const TexturePlan *plan, const Reference *reference, uint32_t *variant) {
    if (!reference->path || reference->path->slot == SLOT_NONE ||
        plan->image_of_texture[reference->index] == KILN_NONE) {
        return NULL;
    }
    const Recipe recipe =
        recipe_for(plan->document, effective_slot(plan->document, reference), reference->holder_index);
    *variant = recipe.kind * ALPHA_USE_COUNT + recipe.alpha;
    return &plan->jobs[plan->job_of_image[plan->image_of_texture[reference->index]]];
}

static EdgeMode edge_mode(const Document *document, uint32_t texture, const char *key) {
    enum {
        CLAMP_TO_EDGE = 33071,
        MIRRORED_REPEAT = 33648
    };
    const uint32_t sampler = document->textures.items[texture].sampler;
    const uint32_t wrap =
        kiln_json_index_or(sampler == KILN_NONE ? NULL : document->samplers.items[sampler].object.rest, key, 0);
    return wrap == CLAMP_TO_EDGE ? EDGE_CLAMP : wrap == MIRRORED_REPEAT ? EDGE_MIRROR : EDGE_REPEAT;
}

bool kiln_texture_is_impostor(const Texture *texture) {
    const json_t *other =
        json_object_get(json_object_get(json_object_get(texture->object.rest, "extras"), "lecodes"), "impostor");
    const json_t *own = kiln_own_extra(texture->object.rest, "impostor");
    const json_t *mark = own ? own : other;
    return mark && !json_is_false(mark) && !json_is_null(mark);
}

static Grid frames_of(const Texture *texture) {
    const json_t *layout = kiln_own_extra(texture->object.rest, "impostor");
    return (Grid){kiln_json_index_or(layout, "columns", 0), kiln_json_index_or(layout, "rows", 0)};
}

Recipe kiln_recipes_merge(Recipe first, Recipe second) {
    // Where samplers disagree, clamping mixes in nothing foreign for any of them. Of two cutoffs, the first is held.
    first.edge_x = first.edge_x == second.edge_x ? first.edge_x : EDGE_CLAMP;
    first.edge_y = first.edge_y == second.edge_y ? first.edge_y : EDGE_CLAMP;
    first.cutoff = first.cutoff ? first.cutoff : second.cutoff;
    first.is_impostor |= second.is_impostor;
    first.frames = first.frames.columns ? first.frames : second.frames;
    return first;
}

Recipe kiln_slot_recipe(const Document *document, const Reference *reference) {
    const Texture *texture = &document->textures.items[reference->index];
    const Recipe role = recipe_for(document, effective_slot(document, reference), reference->holder_index);
    return (Recipe){role.kind,
                    role.alpha,
                    edge_mode(document, reference->index, "wrapS"),
                    edge_mode(document, reference->index, "wrapT"),
                    cutoff_of(document, reference->holder_index),
                    kiln_texture_is_impostor(texture),
                    frames_of(texture)};
}

static uint32_t note_demand(void *context, const Reference *reference) {
    const TexturePlan *plan = context;
    uint32_t number;
    ImageJob *job = kiln_texture_demand(plan, reference, &number);
    if (job) {
        Variant *variant = &job->variants[number];
        const Recipe recipe = kiln_slot_recipe(plan->document, reference);
        *variant = (Variant){true, variant->wanted ? kiln_recipes_merge(variant->recipe, recipe) : recipe,
                             .served_by = number};
        plan->texture_has_role[reference->index] = true;
    }
    return reference->index;
}

static bool same_bytes(const void *context, uint32_t a, uint32_t b) {
    const Image *images = context;
    return images[a].bytes.size == images[b].bytes.size &&
           memcmp(images[a].bytes.data, images[b].bytes.data, images[a].bytes.size) == 0;
}

static void assign_jobs(TexturePlan *plan, IndexSet *distinct) {
    const Image *images = plan->document->images.items;
    for (uint32_t t = 0; t < plan->document->textures.count; t++) {
        const uint32_t image = source_to_convert(plan->document, &plan->document->textures.items[t]);
        plan->image_of_texture[t] = image;
        if (image == KILN_NONE || plan->job_of_image[image] != KILN_NONE) {
            continue;
        }
        const Bytes bytes = images[image].bytes;
        const uint32_t twin =
            kiln_index_set_intern(distinct, image, kiln_hash(bytes.data, bytes.size, 0), same_bytes, images);
        plan->job_of_image[image] = twin == image ? plan->job_count++ : plan->job_of_image[twin];
        if (twin == image) {
            ImageJob *job = &plan->jobs[plan->job_of_image[image]];
            job->source.file = bytes;
            // The decoder reports a header that cannot be read.
            if (!kiln_image_measure(bytes, &job->source.width, &job->source.height, &(Failure){0})) {
                job->source.width = job->source.height = 0;
            }
        }
    }
}

bool kiln_texture_plan(const Document *document, Arena *arena, TexturePlan *plan) {
    *plan = (TexturePlan){.document = document,
                          .image_of_texture = KILN_ALLOC(arena, uint32_t, document->textures.count),
                          .texture_has_role = KILN_ZEROED(arena, bool, document->textures.count),
                          .job_of_image = kiln_unset_indices(arena, document->images.count),
                          .jobs = KILN_ZEROED(arena, ImageJob, document->images.count)};
    IndexSet distinct = kiln_index_set_create(arena, document->images.count);
    if (arena->failed) {
        return false;
    }
    assign_jobs(plan, &distinct);
    for (uint32_t m = 0; m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_demand, plan);
    }
    return true;
}
