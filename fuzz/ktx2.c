// The KTX2 reader and decoder.
#include "fuzz.h"

#include "ktx2/read.h"

enum {
    MAX_TEXELS = 512 * 512 // a few bytes may rightly decode to a gigabyte, which would only slow the search
};

static bool lies_within(Bytes part, Bytes file) {
    return part.size == 0 || (part.data >= file.data && part.size <= file.size &&
                              (size_t)(part.data - file.data) <= file.size - part.size);
}

static void decode(Bytes file, const Ktx2File *parsed) {
    Arena arena = {0};
    Bitmap levels[KTX2_MAX_LEVELS];
    uint32_t count = 0;
    Failure failure = {0};
    if (kiln_ktx2_decode(file, &arena, levels, KTX2_MAX_LEVELS, &count, &failure)) {
        PROMISE(count == KILN_MAX(parsed->level_count, 1));
        for (uint32_t i = 0; i < count; i++) {
            PROMISE(levels[i].width == KILN_MAX(parsed->width >> i, 1));
            PROMISE(levels[i].height == KILN_MAX(parsed->height >> i, 1));
        }
    } else {
        PROMISE(count == 0 && failure.cause[0]);
    }
    kiln_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Bytes file = {data, size};
    Ktx2File parsed;
    Failure failure = {0};
    if (!kiln_ktx2_parse(file, &parsed, &failure)) {
        PROMISE(failure.cause[0]);
        return 0;
    }
    const Bytes parts[] = {parsed.swizzle, parsed.orientation, parsed.writer, parsed.animation, parsed.global_data};
    for (size_t i = 0; i < KILN_COUNT_OF(parts); i++) {
        PROMISE(lies_within(parts[i], file));
    }
    for (uint32_t i = 0; i < KILN_MAX(parsed.level_count, 1); i++) {
        PROMISE(lies_within(parsed.levels[i].stored, file));
    }
    if ((uint64_t)parsed.width * parsed.height <= MAX_TEXELS ||
        KILN_MAX(parsed.width, parsed.height) > KILN_MAX_IMAGE_SIDE) {
        decode(file, &parsed);
    }
    return 0;
}
