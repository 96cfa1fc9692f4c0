// The diagnostics of encoding textures.
#pragma once

// clang-format off
#define KILN_TEXTURES_CODES(CODE) \
    CODE(IMAGE_UNREADABLE, ERROR, "Save the image again as PNG, JPEG or WebP.") \
    CODE(TEXTURE_UNDECODED, WARNING, "Save the image again as PNG, JPEG or WebP.") \
    CODE(TEXTURE_BELOW_FLOOR, WARNING, "Leave --codec out, or keep the image as PNG.") \
    CODE(TEXTURE_KEPT, NOTE, "Nothing.") \
    CODE(FALLBACK_DROPPED, NOTE, "Nothing.") \
    CODE(TEXTURE_RESIZED, NOTE, "Nothing.")
// clang-format on
