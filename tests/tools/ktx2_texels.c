// Decodes the KTX2 file on standard input, and writes the RGBA of all its levels, for comparing with a transcoder's.
#include "base/buffer.h"
#include "ktx2/read.h"

#include <stdio.h>

int main(void) {
    ByteBuffer file = {0};
    uint8_t piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, stdin)) > 0;) {
        kiln_buffer_append(&file, piece, size);
    }
    Arena arena = {0};
    Bitmap levels[KTX2_MAX_LEVELS];
    uint32_t count = 0;
    Failure failure = {0};
    bool ok = kiln_ktx2_decode(kiln_buffer_bytes(&file), &arena, levels, KTX2_MAX_LEVELS, &count, &failure);
    for (uint32_t i = 0; i < count; i++) {
        ok &= fwrite(levels[i].rgba, (size_t)levels[i].width * 4, levels[i].height, stdout) == levels[i].height;
    }
    ok &= fputs(failure.cause, stderr) >= 0;
    kiln_arena_free(&arena);
    kiln_buffer_free(&file);
    return !ok;
}
