#include "query/image_facts.h"

#include "ktx2/read.h"

// The unit in which the GPU holds texels.
typedef struct Block {
    uint32_t width;
    uint32_t height;
    uint32_t bytes;
} Block;

// ETC1S without alpha is transcoded to half a byte a texel, and other Basis data to a byte.
static Block describe_ktx2(const Ktx2File *file, ImageFacts *facts) {
    const Ktx2Descriptor *descriptor = &file->descriptor;
    facts->mip_levels = file->level_count ? file->level_count : facts->mip_levels;
    switch (descriptor->color_model) {
    case KTX2_MODEL_ETC1S: facts->format = "etc1s"; return (Block){4, 4, descriptor->sample_count > 1 ? 16 : 8};
    case KTX2_MODEL_UASTC: facts->format = "uastc"; return (Block){4, 4, 16};
    default:
        return descriptor->plane_bytes[0]
                   ? (Block){descriptor->block_sides[0], descriptor->block_sides[1], descriptor->plane_bytes[0]}
                   : (Block){1, 1, 4};
    }
}

ImageFacts kiln_image_facts(Bytes file) {
    static const char *const FORMATS[] = {
        [IMAGE_FORMAT_PNG] = "png",   [IMAGE_FORMAT_JPEG] = "jpeg", [IMAGE_FORMAT_WEBP] = "webp",
        [IMAGE_FORMAT_KTX2] = "ktx2", [IMAGE_FORMAT_AVIF] = "avif", [IMAGE_FORMAT_DDS] = "dds"};
    const ImageFormat format = kiln_image_format(file);
    ImageFacts facts = {.format = FORMATS[format]};
    Failure failure = {0};
    if (!kiln_image_measure(file, &facts.width, &facts.height, &failure) || !facts.width || !facts.height) {
        return (ImageFacts){.format = facts.format};
    }
    facts.mip_levels = 32 - (uint32_t)__builtin_clz(facts.width | facts.height);
    Ktx2File ktx2;
    const bool is_ktx2 = format == IMAGE_FORMAT_KTX2 && kiln_ktx2_parse(file, &ktx2, &failure);
    const Block block = is_ktx2 ? describe_ktx2(&ktx2, &facts) : (Block){1, 1, 4};
    for (uint32_t level = 0; level < facts.mip_levels; level++) {
        const uint64_t columns = (KILN_MAX(facts.width >> level, 1) + block.width - 1) / block.width;
        const uint64_t rows = (KILN_MAX(facts.height >> level, 1) + block.height - 1) / block.height;
        facts.gpu_bytes += columns * rows * block.bytes;
    }
    return facts;
}
