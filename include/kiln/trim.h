// A trim sheet: one texture set (colour, normal and ORM) for all assets, of strips that tile horizontally at true
// scale.
#ifndef KILN_TRIM_H
#define KILN_TRIM_H

#include <kiln/kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_sheet kiln_sheet;

typedef struct kiln_sheet_options {
    uint64_t seed;  // 0
    uint32_t width; // 1024 texels
} kiln_sheet_options;

KILN_API void kiln_sheet_options_init(kiln_sheet_options *options);

// Starts with the built-in strips, which are painted when an asset first needs them.
KILN_API kiln_status kiln_sheet_create(const kiln_sheet_options *options, kiln_sheet **sheet, kiln_report *report);
KILN_API void kiln_sheet_destroy(kiln_sheet *sheet);

// The bytes of a PNG, JPEG or WebP file.
typedef struct kiln_image_file {
    const void *bytes;
    size_t size;
} kiln_image_file;

// A strip from the user's own images. Everything is copied.
typedef struct kiln_strip {
    const char *name;
    const char *credit; // none; goes into the provenance of the assets that use it
    kiln_image_file color;
    kiln_image_file normal; // none, which is flat
    kiln_image_file orm;    // none, which takes the two values below
    double roughness;       // 0.8
    double metalness;       // 0
    double width;           // 1; the metres that the image spans
    bool is_card;           // false; a cut-out for kiln_shape_card, which does not tile
} kiln_strip;

KILN_API void kiln_strip_init(kiln_strip *strip);

KILN_API kiln_status kiln_sheet_add_strip(kiln_sheet *sheet, const kiln_strip *strip, kiln_report *report);

KILN_API size_t kiln_sheet_strip_count(const kiln_sheet *sheet);
KILN_API const char *kiln_sheet_strip_name(const kiln_sheet *sheet, size_t index);

#ifdef __cplusplus
}
#endif

#endif
