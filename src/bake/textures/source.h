// An image file on its way to being encoded, and what is known of it without its texels.
#pragma once

#include "base/work.h"
#include "image/image.h"
#include "image/mips.h"

// The levels that were filtered last, which the next codec to be tried usually wants too.
typedef struct SourceMips {
    Digest key;
    MipChain chain; // empty until they are whole
    uint32_t unmixed_count;
    Arena arena;
} SourceMips;

// The image is decoded only if its texels turn out to be needed. One thread uses it at a time.
typedef struct SourceImage {
    Bytes file;
    Digest digest;
    uint32_t width;
    uint32_t height;
    bool is_opaque;
    bool is_flat_art;
    Failure failure; // has a cause when the file cannot be read
    Arena arena;
    Bitmap bitmap;
    SourceMips mips;
} SourceImage;

// Both return false when memory runs out. Close the source whatever the result.
bool kiln_source_open(const Work *work, Bytes file, SourceImage *source);
// Fills the bitmap of a source that has no failure.
bool kiln_source_decode(SourceImage *source);
void kiln_source_close(SourceImage *source);
