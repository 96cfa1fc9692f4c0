// The places where a texture names an image, and what each image is used for.
#pragma once

#include "bake/textures/encode.h"
#include "gltf/document.h"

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

typedef struct ImageUse {
    Recipe recipe; // one that harms none of its roles
    bool has_role;
    bool has_several_roles;
    bool has_alternative; // a texture has another source beside it
} ImageUse;

// One for each image. Check the arena before use.
ImageUse *kiln_image_uses(const Document *document, Arena *arena);
