// The texels of a KTX2 file.
#include "ktx2/etc1s/decode.h"
#include "ktx2/channels.h"
#include "ktx2/read.h"
#include "ktx2/uastc/decode.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    ZSTANDARD_BEST_RATIO = 32768, // a block holds at most 128 KiB, and takes at least four bytes
};

// Zero for any other Vulkan format. Each pair is the UNORM format and the SRGB one.
static uint32_t plain_channels(uint32_t vk_format) {
    static const uint32_t FORMATS[4][2] = {{9, 15}, {16, 22}, {23, 29}, {37, 43}};
    for (uint32_t i = 0; i < KILN_COUNT_OF(FORMATS); i++) {
        if (vk_format == FORMATS[i][0] || vk_format == FORMATS[i][1]) {
            return i + 1;
        }
    }
    return 0;
}

static bool is_etc1s(const Ktx2File *file) {
    return file->vk_format == 0 && file->descriptor.color_model == KTX2_MODEL_ETC1S;
}

static bool check_shape(const Ktx2File *file, Failure *failure) {
    const char *kind = file->animation.data    ? "a video"
                       : file->face_count != 1 ? "a cubemap"
                       : file->layer_count     ? "an array texture"
                       : file->depth           ? "a 3D texture"
                       : file->height == 0     ? "a 1D texture"
                                               : NULL;
    if (kind) {
        return kiln_fail(failure, "it is %s, and only single 2D textures are supported", kind);
    }
    if (file->width > KILN_MAX_IMAGE_SIDE || file->height > KILN_MAX_IMAGE_SIDE) {
        return kiln_fail(failure, "it is %ux%u, and the limit is %d a side", file->width, file->height,
                         KILN_MAX_IMAGE_SIDE);
    }
    return true;
}

static bool check_format(const Ktx2File *file, Failure *failure) {
    static const char *const SCHEMES[] = {"none", "BasisLZ", "Zstandard", "ZLIB"};
    if (file->vk_format && !plain_channels(file->vk_format)) {
        return kiln_fail(failure, "its Vulkan format %u is not 8-bit R, RG, RGB or RGBA", file->vk_format);
    }
    if (!file->vk_format && !is_etc1s(file) && file->descriptor.color_model != KTX2_MODEL_UASTC) {
        return kiln_fail(failure, "its colour model %u is neither ETC1S nor UASTC", file->descriptor.color_model);
    }
    if (is_etc1s(file) ? file->scheme != KTX2_SCHEME_BASIS_LZ
                       : file->scheme != KTX2_SCHEME_NONE && file->scheme != KTX2_SCHEME_ZSTANDARD) {
        return kiln_fail(failure, "its supercompression scheme %u (%s) is not supported for its format", file->scheme,
                         file->scheme < KILN_COUNT_OF(SCHEMES) ? SCHEMES[file->scheme] : "unknown");
    }
    return true;
}

static size_t texel_count(const Bitmap *bitmap) {
    return (size_t)bitmap->width * bitmap->height;
}

static bool check_level_size(const Ktx2File *file, uint32_t index, const Bitmap *bitmap, Failure *failure) {
    const size_t blocks = (size_t)((bitmap->width + 3) / 4) * ((bitmap->height + 3) / 4);
    const size_t needed =
        file->vk_format ? texel_count(bitmap) * plain_channels(file->vk_format) : blocks * UASTC_BLOCK_BYTES;
    const Ktx2Level *level = &file->levels[index];
    const bool packed = file->scheme == KTX2_SCHEME_ZSTANDARD;
    const size_t stated = packed ? level->inflated_size : level->stored.size;
    if (stated != needed) {
        return kiln_fail(failure, "level %u states %zu bytes, and its size needs %zu", index, stated, needed);
    }
    if (packed && (needed / ZSTANDARD_BEST_RATIO > level->stored.size ||
                   ZSTD_getFrameContentSize(level->stored.data, level->stored.size) == ZSTD_CONTENTSIZE_ERROR)) {
        return kiln_fail(failure, "the Zstandard data of level %u is damaged", index);
    }
    return true;
}

static void expand_plain(const uint8_t *texels, uint32_t channels, const Bitmap *bitmap) {
    const size_t count = texel_count(bitmap);
    uint8_t *rgba = bitmap->rgba;
    if (channels == 4) {
        memcpy(rgba, texels, count * 4);
        return;
    }
    for (size_t i = 0; i < count; i++, texels += channels) {
        const uint8_t texel[4] = {texels[0], channels > 1 ? texels[1] : 0, channels > 2 ? texels[2] : 0, 255};
        memcpy(rgba + i * 4, texel, 4);
    }
}

static bool unpack(const Ktx2File *file, uint32_t index, const uint8_t *data, const Bitmap *bitmap, Failure *failure) {
    if (file->vk_format) {
        expand_plain(data, plain_channels(file->vk_format), bitmap);
        return true;
    }
    return kiln_uastc_decode(data, bitmap) || kiln_fail(failure, "level %u has an invalid UASTC block", index);
}

static bool inflate_and_unpack(const Ktx2File *file, uint32_t index, const Bitmap *bitmap, Failure *failure) {
    const Ktx2Level *level = &file->levels[index];
    uint8_t *data = kiln_heap_alloc(level->inflated_size);
    if (!data) {
        return kiln_fail_memory(failure);
    }
    const size_t size = ZSTD_decompress(data, level->inflated_size, level->stored.data, level->stored.size);
    const bool ok = size == level->inflated_size ? unpack(file, index, data, bitmap, failure)
                    : ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation
                        ? kiln_fail_memory(failure)
                        : kiln_fail(failure, "the Zstandard data of level %u is damaged", index);
    kiln_heap_free(data);
    return ok;
}

// `codebooks` is NULL unless the file is ETC1S.
static bool decode_level(const Ktx2File *file, const Codebooks *codebooks, uint32_t index, Arena *arena, Bitmap *bitmap,
                         Failure *failure) {
    *bitmap = (Bitmap){KILN_MAX(file->width >> index, 1), KILN_MAX(file->height >> index, 1), NULL};
    if (!codebooks && !check_level_size(file, index, bitmap, failure)) {
        return false;
    }
    bitmap->rgba = kiln_arena_alloc(arena, texel_count(bitmap), 4);
    if (!bitmap->rgba) {
        return kiln_fail_memory(failure);
    }
    if (codebooks) {
        return kiln_etc1s_decode_level(file, codebooks, index, bitmap, failure);
    }
    return file->scheme == KTX2_SCHEME_ZSTANDARD
               ? inflate_and_unpack(file, index, bitmap, failure)
               : unpack(file, index, file->levels[index].stored.data, bitmap, failure);
}

bool kiln_ktx2_decode(Bytes file, Arena *arena, Bitmap *levels, uint32_t max_levels, uint32_t *level_count,
                      Failure *failure) {
    *level_count = 0;
    Ktx2File parsed;
    Swizzle swizzle;
    if (!kiln_ktx2_parse(file, &parsed, failure) || !check_shape(&parsed, failure) || !check_format(&parsed, failure) ||
        !kiln_ktx2_swizzle(&parsed, &swizzle, failure)) {
        return false;
    }
    Arena scratch = {0};
    const Codebooks *codebooks = is_etc1s(&parsed) ? kiln_etc1s_read_codebooks(&parsed, &scratch, failure) : NULL;
    bool ok = codebooks || !is_etc1s(&parsed);
    const uint32_t count = KILN_MIN(KILN_MAX(parsed.level_count, 1), max_levels);
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = decode_level(&parsed, codebooks, i, arena, &levels[i], failure);
        if (ok) {
            kiln_swizzle_apply(swizzle, &levels[i]);
        }
    }
    kiln_arena_free(&scratch);
    *level_count = ok ? count : 0;
    return ok;
}
