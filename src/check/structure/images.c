// Images by their headers alone: whether they are whole, where textures refer to them, and what KTX2 files say.
#include "check/structure/parts.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "gltf/texture_sources.h"
#include "image/ending.h"
#include "ktx2/read.h"

#include <string.h>

enum {
    ROLE_COLOR = 1,
    ROLE_DATA = 2
};

// NULL for the formats that need none.
static const char *extension_of(ImageFormat format) {
    SourceSlot slot = SOURCE_COUNT - 1;
    while (slot > SOURCE_CORE && kiln_source_format(slot) != format) {
        slot--;
    }
    return kiln_source_extension(slot);
}

static uint32_t source_in(const Texture *texture, const char *extension) {
    return kiln_json_index_or(kiln_extension(texture->object.rest, extension), "source", KILN_NONE);
}

// Unless the texture has an image of that format already.
static void give_image(Document *document, Texture *texture, uint32_t image) {
    const char *extension = extension_of(kiln_image_format(document->images.items[image].bytes));
    document->images.items[image].stays_untyped = false;
    if (!extension) {
        texture->source = texture->source == KILN_NONE ? image : texture->source;
        return;
    }
    if (source_in(texture, extension) == KILN_NONE) {
        kiln_extension_set(document->storage, &texture->object.rest, extension,
                           json_pack("{sI}", "source", (json_int_t)image));
    }
    kiln_declare_extension(document, extension, texture->source == KILN_NONE);
}

// `slot` is the extension that refers to the image, or NULL for the core source.
static void examine_source(const Checker *checker, uint32_t index, const char *slot) {
    Texture *texture = &checker->document->textures.items[index];
    const uint32_t source = slot ? source_in(texture, slot) : texture->source;
    if (source == KILN_NONE) {
        return;
    }
    const Image *image = &checker->document->images.items[source];
    const ImageFormat format = kiln_image_format(image->bytes);
    const char *home = extension_of(format);
    const Place place = kiln_place(checker->document, KIND_TEXTURE, index);
    if (format == IMAGE_FORMAT_UNKNOWN) {
        if (!slot && image->mime_type && strcmp(image->mime_type, "image/png") != 0 &&
            strcmp(image->mime_type, "image/jpeg") != 0) {
            kiln_find_blocking(checker->report, CODE_IMAGE_MISPLACED, place,
                               "image %u is declared as %s, but a core source must be PNG or JPEG", source,
                               image->mime_type);
        } else if (!slot && !image->mime_type && image->view != KILN_NONE) {
            kiln_find_blocking(checker->report, CODE_IMAGE_MISPLACED, place,
                               "image %u is of no known type, but a core source must be PNG or JPEG", source);
        }
    } else if ((slot && home ? strcmp(slot, home) != 0 : slot != home) &&
               kiln_find(checker->report, CODE_IMAGE_MISPLACED, place, "image %u is %s, and belongs in %s, not in %s",
                         source, image->mime_type, home ? home : "the core source", slot ? slot : "the core source")) {
        if (slot) {
            kiln_extension_remove(texture->object.rest, slot);
        } else {
            texture->source = KILN_NONE;
        }
        give_image(checker->document, texture, source);
    }
}

static bool says(Bytes value, const char *text) {
    return !value.data || (value.size == strlen(text) && memcmp(value.data, text, value.size) == 0);
}

static const char *basisu_fault(const Ktx2File *file) {
    const Ktx2Descriptor *format = &file->descriptor;
    const bool is_etc1s = format->color_model == KTX2_MODEL_ETC1S;
    const bool has_scheme = is_etc1s ? file->scheme == KTX2_SCHEME_BASIS_LZ
                                     : file->scheme == KTX2_SCHEME_NONE || file->scheme == KTX2_SCHEME_ZSTANDARD;
    return file->vk_format || (!is_etc1s && format->color_model != KTX2_MODEL_UASTC) ? "is neither ETC1S nor UASTC"
           : !has_scheme ? "has the wrong supercompression for its format"
           : !file->height || file->depth || file->layer_count || file->face_count != 1
               ? "is not a single two-dimensional picture"
           : file->width % 4 || file->height % 4     ? "has a side that is not a multiple of 4"
           : !says(file->swizzle, "rgba")            ? "has a swizzle other than rgba"
           : !says(file->orientation, "rd")          ? "has an orientation other than rd"
           : format->flags & KTX2_FLAG_PREMULTIPLIED ? "has premultiplied alpha"
                                                     : NULL;
}

// glTF takes a texel's meaning from its slot, so the label changes and the texels stay.
static void relabel(Document *document, Image *image, uint8_t primaries, uint8_t transfer) {
    enum {
        DESCRIPTOR_OFFSET_AT = 48,
        PRIMARIES_AT = 13,
        TRANSFER_AT = 14
    };
    uint8_t *bytes = KILN_COPY(kiln_document_arena(document), uint8_t, image->bytes.data, image->bytes.size);
    if (bytes) {
        uint8_t *descriptor = bytes + kiln_load_u32(bytes + DESCRIPTOR_OFFSET_AT);
        descriptor[PRIMARIES_AT] = primaries;
        descriptor[TRANSFER_AT] = transfer;
        image->bytes.data = bytes;
    }
}

static void examine_ktx2(const Checker *checker, uint32_t index, const Ktx2File *file, uint8_t roles) {
    const Place place = kiln_place(checker->document, KIND_IMAGE, index);
    const char *fault = basisu_fault(file);
    if (fault) {
        kiln_find_blocking(checker->report, CODE_IMAGE_INVALID, place,
                           "the KTX2 image of %ux%u %s, which " KILN_BASISU " forbids", file->width, file->height,
                           fault);
    }
    const bool is_color = roles & ROLE_COLOR;
    const uint8_t primaries = is_color ? KTX2_PRIMARIES_BT709 : KTX2_PRIMARIES_UNSPECIFIED;
    const uint8_t transfer = is_color ? KTX2_TRANSFER_SRGB : KTX2_TRANSFER_LINEAR;
    // An image with both roles may keep its data in alpha, which is always linear; no label suits it otherwise.
    if (roles != (ROLE_COLOR | ROLE_DATA) &&
        (file->descriptor.transfer != transfer || file->descriptor.primaries != primaries) &&
        kiln_find(checker->report, CODE_KTX2_COLOR_SPACE_WRONG, place, "the image holds %s, but its %s not %s",
                  is_color ? "colour" : "data",
                  file->descriptor.transfer != transfer ? "transfer function is" : "primaries are",
                  file->descriptor.transfer != transfer ? (is_color ? "sRGB" : "linear")
                                                        : (is_color ? "BT.709" : "unspecified"))) {
        relabel(checker->document, &checker->document->images.items[index], primaries, transfer);
    }
}

static void examine_image(const Checker *checker, uint32_t index, uint8_t roles, Arena *scratch) {
    const Image *image = &checker->document->images.items[index];
    const ImageFormat format = kiln_image_format(image->bytes);
    const Place place = kiln_place(checker->document, KIND_IMAGE, index);
    Failure failure = {0};
    Ktx2File file;
    uint32_t width = 0;
    uint32_t height = 0;
    if (format == IMAGE_FORMAT_KTX2 && kiln_ktx2_parse(image->bytes, &file, &failure)) {
        if (roles) {
            examine_ktx2(checker, index, &file, roles);
        }
    } else if (format == IMAGE_FORMAT_KTX2 ||
               (format >= IMAGE_FORMAT_PNG && format <= IMAGE_FORMAT_WEBP &&
                !kiln_image_measure(image->bytes, &width, &height, &failure) && !(width && height)) ||
               kiln_image_is_cut(image->bytes, &failure)) {
        scratch->failed |= failure.out_of_memory;
        if (!failure.out_of_memory) {
            kiln_find_blocking(checker->report, CODE_IMAGE_INVALID, place, "the image is damaged: %s", failure.cause);
        }
    }
    if (format == IMAGE_FORMAT_WEBP && !kiln_names_include(&checker->document->extensions_used, KILN_WEBP) &&
        kiln_find(checker->report, CODE_DECLARATION_WRONG, place,
                  "the image is WebP, but " KILN_WEBP " is not in extensionsUsed")) {
        kiln_declare_extension(checker->document, KILN_WEBP, false);
    }
}

typedef struct ImageRoles {
    const Document *document;
    uint8_t *of_image;
} ImageRoles;

static uint32_t note_role(void *context, const Reference *reference) {
    const ImageRoles *roles = context;
    const Slot slot = reference->kind == KIND_TEXTURE && reference->path ? reference->path->slot : SLOT_NONE;
    const Texture *texture = slot == SLOT_NONE ? NULL : &roles->document->textures.items[reference->index];
    const uint32_t images[] = {texture ? texture->source : KILN_NONE,
                               texture ? source_in(texture, KILN_BASISU) : KILN_NONE};
    for (size_t i = 0; i < KILN_COUNT_OF(images); i++) {
        if (images[i] != KILN_NONE) {
            roles->of_image[images[i]] |= slot <= SLOT_COLOR_AND_ALPHA ? ROLE_COLOR : ROLE_DATA;
        }
    }
    return reference->index;
}

void kiln_examine_images(const Checker *checker, Arena *scratch) {
    const Document *document = checker->document;
    for (uint32_t i = 0; i < document->textures.count; i++) {
        examine_source(checker, i, KILN_BASISU);
        examine_source(checker, i, KILN_WEBP);
        examine_source(checker, i, NULL);
    }
    ImageRoles roles = {document, KILN_ZEROED(scratch, uint8_t, document->images.count)};
    for (uint32_t i = 0; roles.of_image && i < document->materials.count; i++) {
        kiln_visit_object_references(document, KIND_MATERIAL, i, note_role, &roles);
    }
    for (uint32_t i = 0; roles.of_image && i < document->images.count; i++) {
        examine_image(checker, i, roles.of_image[i], scratch);
    }
}
