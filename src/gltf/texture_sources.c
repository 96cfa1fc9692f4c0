#include "gltf/texture_sources.h"

#include "gltf/extensions.h"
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

bool kiln_texture_is_impostor(const Texture *texture) {
    const json_t *other =
        json_object_get(json_object_get(json_object_get(texture->object.rest, "extras"), "lecodes"), "impostor");
    const json_t *own = kiln_own_extra(texture->object.rest, "impostor");
    const json_t *mark = own ? own : other;
    return mark && !json_is_false(mark) && !json_is_null(mark);
}
