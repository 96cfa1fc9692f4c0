#include "bake/textures/plan.h"

#include "bake/textures/kept.h"
#include "base/buckets.h"
#include "base/hash.h"
#include "gltf/json.h"

#include <string.h>

// Where there is a KTX2 or a WebP, it is what readers show, and the core source is only a fallback.
static uint32_t source_to_convert(const TexturePlan *plan, const Texture *texture) {
    const uint32_t image = kiln_texture_image(texture);
    if (image == KILN_NONE || kiln_texture_was_kept(plan->document, texture, plan->settings)) {
        return KILN_NONE;
    }
    const Bytes file = plan->document->images.items[image].bytes;
    uint32_t width = 0;
    uint32_t height = 0;
    if (kiln_image_format(file) == IMAGE_FORMAT_KTX2 || kiln_extension(texture->object.rest, KILN_BASISU)) {
        kiln_image_measure(file, &width, &height, &(Failure){0});
        return kiln_texture_may_change(plan->settings, IMAGE_FORMAT_KTX2, width, height) ? image : KILN_NONE;
    }
    return image;
}

static Recipe recipe_for(const Document *document, const Cutoffs *cutoffs, Slot slot, uint32_t material) {
    const bool sees_through = kiln_alpha_mode(document, material) != ALPHA_OPAQUE;
    const AlphaUse opacity = kiln_cutoffs_any(cutoffs[material]) ? ALPHA_TESTED : ALPHA_OPACITY;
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
        recipe_for(plan->document, plan->cutoffs, effective_slot(plan->document, reference), reference->holder_index);
    *variant = recipe.kind * ALPHA_USE_COUNT + recipe.alpha;
    return &plan->jobs[plan->job_of_image[plan->image_of_texture[reference->index]]];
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
    // Where samplers disagree, clamping mixes in nothing foreign for any of them.
    first.edge_x = first.edge_x == second.edge_x ? first.edge_x : EDGE_CLAMP;
    first.edge_y = first.edge_y == second.edge_y ? first.edge_y : EDGE_CLAMP;
    for (size_t i = 0; i < KILN_COUNT_OF(first.cutoffs.bits); i++) {
        first.cutoffs.bits[i] |= second.cutoffs.bits[i];
    }
    first.is_nearest |= second.is_nearest;
    first.is_blended |= second.is_blended;
    first.skips_mips &= second.skips_mips;
    first.is_impostor |= second.is_impostor;
    first.frames = first.frames.columns ? first.frames : second.frames;
    return first;
}

Recipe kiln_slot_recipe(const Document *document, const Cutoffs *cutoffs, const Reference *reference) {
    const Texture *texture = &document->textures.items[reference->index];
    const Recipe role = recipe_for(document, cutoffs, effective_slot(document, reference), reference->holder_index);
    const SamplerView sampler = kiln_sampler_view(document, texture);
    const bool skips_mips = sampler.minifies_nearest && !sampler.uses_mips;
    return (Recipe){role.kind,
                    role.alpha,
                    sampler.wrap_s,
                    sampler.wrap_t,
                    .cutoffs = role.alpha == ALPHA_TESTED ? cutoffs[reference->holder_index] : (Cutoffs){{0}},
                    .is_nearest = sampler.magnifies_nearest || skips_mips,
                    .is_blended = !sampler.magnifies_nearest,
                    .skips_mips = skips_mips,
                    .is_impostor = kiln_texture_is_impostor(texture),
                    .frames = frames_of(texture)};
}

typedef struct Planning {
    const TexturePlan *plan;
    Arena *arena;
} Planning;

static uint32_t note_demand(void *context, const Reference *reference) {
    const Planning *planning = context;
    const TexturePlan *plan = planning->plan;
    uint32_t number;
    ImageJob *job = kiln_texture_demand(plan, reference, &number);
    if (job) {
        Variant *variant = &job->variants[number];
        const Recipe recipe = kiln_slot_recipe(plan->document, plan->cutoffs, reference);
        const SlotUse use = {reference->holder_index, reference->parent, variant->uses};
        *variant = (Variant){true, variant->wanted ? kiln_recipes_merge(variant->recipe, recipe) : recipe,
                             KILN_COPY(planning->arena, SlotUse, &use, 1), .served_by = number};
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
        const uint32_t image = source_to_convert(plan, &plan->document->textures.items[t]);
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

bool kiln_texture_plan(const Document *document, const TextureSettings *settings, Arena *arena, TexturePlan *plan) {
    *plan = (TexturePlan){.document = document,
                          .settings = settings,
                          .surfaces = kiln_surfaces_find(document, arena),
                          .image_of_texture = KILN_ALLOC(arena, uint32_t, document->textures.count),
                          .texture_has_role = KILN_ZEROED(arena, bool, document->textures.count),
                          .job_of_image = kiln_unset_indices(arena, document->images.count),
                          .jobs = KILN_ZEROED(arena, ImageJob, document->images.count)};
    plan->cutoffs = kiln_find_cutoffs(&plan->surfaces, arena);
    IndexSet distinct = kiln_index_set_create(arena, document->images.count);
    if (arena->failed) {
        return false;
    }
    assign_jobs(plan, &distinct);
    for (uint32_t m = 0; m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_demand, &(Planning){plan, arena});
    }
    return !arena->failed;
}
