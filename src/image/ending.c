// Looks for the format's last bytes or stated length, and decodes only a file that fails that test.
#include "image/ending.h"

#include <string.h>

static bool ends_with(Bytes file, const char *ending) {
    const size_t length = strlen(ending);
    return file.size >= length && memcmp(file.data + file.size - length, ending, length) == 0;
}

static bool has_ending(Bytes file) {
    switch (kiln_image_format(file)) {
    case IMAGE_FORMAT_PNG: return ends_with(file, "IEND\xae\x42\x60\x82");
    case IMAGE_FORMAT_JPEG: return ends_with(file, "\xff\xd9");
    case IMAGE_FORMAT_WEBP: return kiln_load_u32(file.data + 4) <= file.size - 8;
    default: return true;
    }
}

bool kiln_image_is_cut(Bytes file, Failure *failure) {
    // Exporters often count a view's padding as part of its image.
    Bytes unpadded = file;
    while (unpadded.size && file.size - unpadded.size < 3 && !file.data[unpadded.size - 1]) {
        unpadded.size--;
    }
    uint32_t width = 0;
    uint32_t height = 0;
    if (has_ending(file) || (kiln_image_format(file) != IMAGE_FORMAT_WEBP && has_ending(unpadded))) {
        return false;
    }
    if (!kiln_image_measure(file, &width, &height, failure)) {
        return !(width && height); // one that is too large to decode is not known to be cut
    }
    Arena scratch = {0};
    Bitmap bitmap;
    const bool decodes = kiln_image_decode(file, &scratch, &bitmap, failure);
    kiln_arena_free(&scratch);
    return !decodes;
}
