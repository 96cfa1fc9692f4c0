// BMP, TGA, GIF and PSD: formats that artists' tools leave in glTF files, and that glTF does not allow.
#pragma once

#include "image/image.h"

// The name of the file's format, or NULL if it has none of these.
const char *kiln_foreign_image_name(Bytes file);
