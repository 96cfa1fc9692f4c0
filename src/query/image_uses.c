#include "query/image_uses.h"

#include "gltf/json.h"
#include "gltf/texture_sources.h"
#include "query/texture_sampling.h"

static TextureUsage recipe_for(const Document *document, const Cutoffs *cutoffs, Slot slot, uint32_t material) {
    const bool sees_through = kiln_alpha_mode(document, material) != ALPHA_OPAQUE;
    const AlphaUse opacity = kiln_cutoffs_any(cutoffs[material]) ? ALPHA_TESTED : ALPHA_OPACITY;
    switch (slot) {
    case SLOT_BASE_COLOR: return (TextureUsage){.kind = TEXEL_COLOR, .alpha = sees_through ? opacity : ALPHA_UNUSED};
    case SLOT_COLOR: return (TextureUsage){.kind = TEXEL_COLOR};
    case SLOT_COLOR_AND_ALPHA: return (TextureUsage){.kind = TEXEL_COLOR, .alpha = ALPHA_DATA};
    case SLOT_NORMAL: return (TextureUsage){.kind = TEXEL_NORMAL};
    default:
        return (TextureUsage){.kind = TEXEL_DATA, .alpha = slot == SLOT_DATA_AND_ALPHA ? ALPHA_DATA : ALPHA_UNUSED};
    }
}

// A material that glows from its own base colour shows none of the texels that opacity hides, so one encoding serves.
static Slot effective_slot(const Document *document, const Reference *reference) {
    const bool is_base = kiln_core_color_texture(document, reference->holder_index) == reference->index;
    return reference->path->slot == SLOT_COLOR && is_base ? SLOT_BASE_COLOR : reference->path->slot;
}

static FrameGrid frames_of(const Texture *texture) {
    const json_t *layout = kiln_own_extra(texture->object.rest, "impostor");
    return (FrameGrid){kiln_json_index_or(layout, "columns", 0), kiln_json_index_or(layout, "rows", 0)};
}

TextureUsage kiln_usages_merge(TextureUsage first, TextureUsage second) {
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

TextureUsage kiln_slot_usage(const Document *document, const Cutoffs *cutoffs, const Reference *reference) {
    const Texture *texture = &document->textures.items[reference->index];
    const TextureUsage role =
        recipe_for(document, cutoffs, effective_slot(document, reference), reference->holder_index);
    const SamplerView sampler = kiln_sampler_view(document, texture);
    const bool skips_mips = sampler.minifies_nearest && !sampler.uses_mips;
    return (TextureUsage){role.kind,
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

typedef struct UseSurvey {
    const Document *document;
    const Cutoffs *cutoffs;
    ImageUse *uses;
} UseSurvey;

static void add_role(ImageUse *use, TextureUsage usage) {
    if (!use->has_role) {
        usage.is_impostor |= use->usage.is_impostor;
        use->usage = usage;
        use->has_role = true;
        return;
    }
    use->has_several_roles |= use->usage.kind != usage.kind || use->usage.alpha != usage.alpha;
    use->usage = kiln_usages_merge(use->usage, usage);
    use->usage.kind = use->usage.kind == usage.kind ? usage.kind : TEXEL_DATA;
    use->usage.alpha = use->usage.alpha == usage.alpha ? usage.alpha : ALPHA_DATA;
}

static uint32_t note_role(void *context, const Reference *reference) {
    const UseSurvey *measure_stats = context;
    for (SourceSlot slot = 0; reference->path && reference->path->slot != SLOT_NONE && slot < SOURCE_COUNT; slot++) {
        const uint32_t image = kiln_source_image(&measure_stats->document->textures.items[reference->index], slot);
        if (image != KILN_NONE) {
            add_role(&measure_stats->uses[image],
                     kiln_slot_usage(measure_stats->document, measure_stats->cutoffs, reference));
        }
    }
    return reference->index;
}

static void note_texture(const Texture *texture, ImageUse *uses) {
    uint32_t images[SOURCE_COUNT];
    uint32_t count = 0;
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        images[count] = kiln_source_image(texture, slot);
        count += images[count] != KILN_NONE;
    }
    for (uint32_t i = 0; i < count; i++) {
        ImageUse *use = &uses[images[i]];
        use->usage = (TextureUsage){TEXEL_DATA, ALPHA_DATA,
                                    .is_impostor = use->usage.is_impostor || kiln_texture_is_impostor(texture)};
        use->has_alternative |= count > 1;
    }
}

ImageUse *kiln_image_uses(const Document *document, Arena *arena) {
    const TexturedSurfaces surfaces = kiln_surfaces_find(document, arena);
    UseSurvey measure_stats = {document, kiln_find_cutoffs(&surfaces, arena),
                               KILN_ZEROED(arena, ImageUse, document->images.count)};
    for (uint32_t t = 0; !arena->failed && t < document->textures.count; t++) {
        note_texture(&document->textures.items[t], measure_stats.uses);
    }
    for (uint32_t m = 0; !arena->failed && m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_role, &measure_stats);
    }
    return measure_stats.uses;
}
