#include "gltf/texture_sources.h"

#include "bake/textures/plan.h"
#include "gltf/json.h"

#include <string.h>

static const struct {
    const char *extension;
    ImageFormat format;
} SLOTS[] = {[SOURCE_CORE] = {NULL, IMAGE_FORMAT_PNG},
             [SOURCE_WEBP] = {KILN_WEBP, IMAGE_FORMAT_WEBP},
             [SOURCE_KTX2] = {KILN_BASISU, IMAGE_FORMAT_KTX2},
             [SOURCE_AVIF] = {"EXT_texture_avif", IMAGE_FORMAT_AVIF},
             [SOURCE_DDS] = {"MSFT_texture_dds", IMAGE_FORMAT_DDS}};

const char *kiln_source_extension(SourceSlot slot) {
    return SLOTS[slot].extension;
}

ImageFormat kiln_source_format(SourceSlot slot) {
    return SLOTS[slot].format;
}

SourceSlot kiln_source_of_extension(const char *name) {
    SourceSlot slot = SOURCE_COUNT - 1;
    while (slot != SOURCE_CORE && strcmp(SLOTS[slot].extension, name) != 0) {
        slot--;
    }
    return slot;
}

uint32_t kiln_source_image(const Texture *texture, SourceSlot slot) {
    return slot == SOURCE_CORE
               ? texture->source
               : kiln_json_index_or(kiln_extension(texture->object.rest, SLOTS[slot].extension), "source", KILN_NONE);
}

void kiln_source_remove(Texture *texture, SourceSlot slot) {
    if (slot == SOURCE_CORE) {
        texture->source = KILN_NONE;
    } else {
        kiln_extension_remove(texture->object.rest, SLOTS[slot].extension);
    }
}

void kiln_source_set(Document *document, Texture *texture, uint32_t image, ImageFormat format) {
    const char *extension = format == IMAGE_FORMAT_KTX2 ? KILN_BASISU : format == IMAGE_FORMAT_WEBP ? KILN_WEBP : NULL;
    texture->source = extension ? KILN_NONE : image;
    if (extension) {
        kiln_extension_set(document->storage, &texture->object.rest, extension,
                           json_pack("{sI}", "source", (json_int_t)image));
        kiln_declare_extension(document, extension, true);
    }
}

void kiln_source_undeclare_unused(Document *document, SourceSlot slot) {
    bool is_used = false;
    for (uint32_t t = 0; t < document->textures.count; t++) {
        is_used |= kiln_extension(document->textures.items[t].object.rest, SLOTS[slot].extension) != NULL;
    }
    if (!is_used) {
        kiln_undeclare_extension(document, SLOTS[slot].extension);
    }
}

typedef struct UseSurvey {
    const Document *document;
    const Cutoffs *cutoffs;
    ImageUse *uses;
} UseSurvey;

static void add_role(ImageUse *use, Recipe recipe) {
    if (!use->has_role) {
        recipe.is_impostor |= use->recipe.is_impostor;
        use->recipe = recipe;
        use->has_role = true;
        return;
    }
    use->has_several_roles |= use->recipe.kind != recipe.kind || use->recipe.alpha != recipe.alpha;
    use->recipe = kiln_recipes_merge(use->recipe, recipe);
    use->recipe.kind = use->recipe.kind == recipe.kind ? recipe.kind : TEXEL_DATA;
    use->recipe.alpha = use->recipe.alpha == recipe.alpha ? recipe.alpha : ALPHA_DATA;
}

static uint32_t note_role(void *context, const Reference *reference) {
    const UseSurvey *survey = context;
    for (SourceSlot slot = 0; reference->path && reference->path->slot != SLOT_NONE && slot < SOURCE_COUNT; slot++) {
        const uint32_t image = kiln_source_image(&survey->document->textures.items[reference->index], slot);
        if (image != KILN_NONE) {
            add_role(&survey->uses[image], kiln_slot_recipe(survey->document, survey->cutoffs, reference));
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
        use->recipe = (Recipe){TEXEL_DATA, ALPHA_DATA,
                               .is_impostor = use->recipe.is_impostor || kiln_texture_is_impostor(texture)};
        use->has_alternative |= count > 1;
    }
}

ImageUse *kiln_image_uses(const Document *document, Arena *arena) {
    const Surfaces surfaces = kiln_surfaces_find(document, arena);
    UseSurvey survey = {document, kiln_find_cutoffs(&surfaces, arena),
                        KILN_ZEROED(arena, ImageUse, document->images.count)};
    for (uint32_t t = 0; !arena->failed && t < document->textures.count; t++) {
        note_texture(&document->textures.items[t], survey.uses);
    }
    for (uint32_t m = 0; !arena->failed && m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_role, &survey);
    }
    return survey.uses;
}
