// The places where a texture names an image.
#pragma once

#include "gltf/document.h"
#include "image/image.h"

typedef enum SourceSlot {
    SOURCE_CORE,
    SOURCE_WEBP,
    SOURCE_KTX2,
    SOURCE_AVIF,
    SOURCE_DDS,
    SOURCE_COUNT,
} SourceSlot;

// NULL and PNG for the core source.
const char *kiln_source_extension(SourceSlot slot);
ImageFormat kiln_source_format(SourceSlot slot);
// SOURCE_CORE for any extension but those of image formats.
SourceSlot kiln_source_of_extension(const char *name);

// KILN_NONE when there is none.
uint32_t kiln_source_image(const Texture *texture, SourceSlot slot);
void kiln_source_remove(Texture *texture, SourceSlot slot);
// Puts an image where its format belongs. Check the document's arena.
void kiln_source_set(Document *document, Texture *texture, uint32_t image, ImageFormat format);
void kiln_source_undeclare_unused(Document *document, SourceSlot slot);

bool kiln_texture_is_impostor(const Texture *texture);
