// Converts BMP, TGA, GIF and PSD images to PNG, an image to each job, so that no pass or engine meets them.
#include "gltf/read/loader.h"
#include "image/encode.h"
#include "image/foreign.h"

typedef struct Conversion {
    uint32_t image;
    const char *format_name;
    size_t decoded_size;
    Bytes png;
    Failure failure;
} Conversion;

typedef struct Conversions {
    const Document *document;
    Conversion *items;
    uint32_t count;
} Conversions;

static bool convert(void *context, size_t index, Arena *results) {
    const Conversions *conversions = context;
    Conversion *conversion = &conversions->items[index];
    Arena scratch = {0};
    Bitmap bitmap;
    const bool ok =
        kiln_image_decode(conversions->document->images.items[conversion->image].bytes, &scratch, &bitmap,
                          &conversion->failure)
            ? kiln_image_encode(
                  &bitmap, (ImageEncoding){.format = IMAGE_FORMAT_PNG, .has_alpha = !kiln_bitmap_is_opaque(&bitmap)},
                  results, &conversion->png)
            : !conversion->failure.out_of_memory;
    kiln_arena_free(&scratch);
    return ok;
}

// The decoder's texels, the bitmap, and the encoder's rows.
static size_t memory_needed(void *context, size_t index) {
    return 3 * ((const Conversions *)context)->items[index].decoded_size;
}

static bool plan(Loader *loader, Conversions *conversions) {
    const Document *document = loader->document;
    conversions->items = KILN_ALLOC(&loader->scratch, Conversion, document->images.count);
    for (uint32_t i = 0; conversions->items && i < document->images.count; i++) {
        const Bytes file = document->images.items[i].bytes;
        Conversion conversion = {i, .format_name = kiln_foreign_image_name(file)};
        uint32_t width;
        uint32_t height;
        if (!conversion.format_name) {
            continue;
        }
        if (kiln_image_measure(file, &width, &height, &conversion.failure)) {
            conversion.decoded_size = (size_t)width * height * 4;
        }
        if (!kiln_charge_decoded(loader, conversion.decoded_size, kiln_place(document, KIND_IMAGE, i))) {
            return false;
        }
        conversions->items[conversions->count++] = conversion;
    }
    return conversions->items;
}

static void commit(const Loader *loader, const Conversion *conversion) {
    Image *image = &loader->document->images.items[conversion->image];
    const Place place = kiln_place(loader->document, KIND_IMAGE, conversion->image);
    if (!conversion->png.data) {
        kiln_diagnose(loader->report, CODE_IMAGE_INVALID, place, "the image cannot be converted to PNG: %s",
                      conversion->failure.cause);
        return;
    }
    if (loader->report->finding_mode == FINDINGS_SILENT) {
        kiln_diagnose(loader->report, CODE_IMAGE_CONVERTED, place,
                      "the image is %s, which glTF does not allow, and is converted to PNG", conversion->format_name);
    } else {
        kiln_find(loader->report, CODE_IMAGE_FOREIGN, place, "the image is %s, which glTF does not allow",
                  conversion->format_name);
    }
    image->bytes = conversion->png;
    image->mime_type = kiln_image_mime_type(IMAGE_FORMAT_PNG);
    // A pinned view goes out with the bytes that it came with.
    if (image->view != KILN_NONE && loader->document->views.items[image->view].object.pinned) {
        image->view = KILN_NONE;
    }
}

bool kiln_convert_images(Loader *loader) {
    Conversions conversions = {.document = loader->document};
    if (!plan(loader, &conversions)) {
        return false;
    }
    const Jobs jobs = {conversions.count, convert, &conversions, .memory = memory_needed, .stage = "convert"};
    if (jobs.count && !kiln_work_run(loader->work, &jobs, kiln_document_arena(loader->document))) {
        return false;
    }
    for (uint32_t i = 0; i < conversions.count; i++) {
        commit(loader, &conversions.items[i]);
    }
    return true;
}
