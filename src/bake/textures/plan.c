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

ImageJob *kiln_texture_job_for(const TexturePlan *plan, const Reference *reference, uint32_t *variant) {
    if (!reference->path || reference->path->slot == SLOT_NONE ||
        plan->image_of_texture[reference->index] == KILN_NONE) {
        return NULL;
    }
    const TextureUsage usage = kiln_slot_usage(plan->document, plan->cutoffs, reference);
    *variant = usage.kind * ALPHA_USE_COUNT + usage.alpha;
    return &plan->jobs[plan->job_of_image[plan->image_of_texture[reference->index]]];
}

typedef struct Planning {
    const TexturePlan *plan;
    Arena *arena;
} Planning;

static uint32_t note_slot(void *context, const Reference *reference) {
    const Planning *planning = context;
    const TexturePlan *plan = planning->plan;
    uint32_t number;
    ImageJob *job = kiln_texture_job_for(plan, reference, &number);
    if (job) {
        Variant *variant = &job->variants[number];
        const TextureUsage usage = kiln_slot_usage(plan->document, plan->cutoffs, reference);
        const SlotUse use = {reference->holder_index, reference->parent, variant->uses};
        *variant = (Variant){true, variant->wanted ? kiln_usages_merge(variant->usage, usage) : usage,
                             KILN_COPY(planning->arena, SlotUse, &use, 1), .encoded_as = number};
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
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_slot, &(Planning){plan, arena});
    }
    return !arena->failed;
}
