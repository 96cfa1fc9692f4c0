// The diagnostics of encoding textures.
#pragma once

// clang-format off
#define KILN_TEXTURES_CODES(CODE) \
    CODE(IMAGE_UNREADABLE, ERROR, "Save the image again as PNG, JPEG or WebP.") \
    CODE(TEXTURE_UNDECODED, WARNING, "Save the image again as PNG, JPEG or WebP.") \
    CODE(TEXTURE_BELOW_FLOOR, WARNING, "Leave --codec out, or keep the image as PNG.") \
    CODE(TEXTURE_KEPT, NOTE, "No action is needed.") \
    CODE(FALLBACK_DROPPED, NOTE, "No action is needed.") \
    CODE(TEXTURE_RESIZED, NOTE, "No action is needed.")
// clang-format on
