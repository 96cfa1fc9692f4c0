// Lists the candidate encodings of a texture from the smallest to the most faithful, and takes the first that meets the
// quality floor. If none does, the texture falls back to a plain image format.
#include "bake/textures/encode.h"

#include "image/encode.h"
#include "ktx2/ktx2.h"
#include "ktx2/read.h"

#include <assert.h>

enum {
    BLOCK_SIDE = 4,
    MAX_ETC1S_QUALITY = 100,
    MAX_CANDIDATES = 6,
    // A larger palette is kept as it is: enlarged, it takes four times the GPU memory of its source.
    MAX_ENLARGED_TEXELS = 512 * 512,
    // Without meshes to judge by, an image of up to this size that no codec can hold is taken for a palette.
    MAX_BYTE_PALETTE_TEXELS = 256,
    // ETC1S has five bits a channel, so it is worth trying on a palette only where trying costs nothing.
    MAX_ETC1S_PALETTE_TEXELS = 64 * 64,
    // A file's header and tables, which no download notices.
    SPARE_BYTES = 1024,
    // UASTC takes at least this many times the bytes of ETC1S.
    MIN_UASTC_GROWTH = 2,
};

// The most that the largest codebooks gain over the default ones, in decibels.
static const double MAX_CODEBOOK_GAIN = 2;
static const double COMPACT_RDO = 2;
// KTX2 takes a quarter of the GPU memory or less, which is worth this much more to download.
static const double MAX_COMPACT_GROWTH = 1.25;

size_t kiln_texture_memory_needed(uint32_t width, uint32_t height) {
    enum {
        BYTES_PER_TEXEL = 13 // the source, its mips, the blocks, their errors, and the blocks compressed
    };
    return (size_t)width * height * BYTES_PER_TEXEL;
}

bool kiln_texture_may_change(const TextureSettings *settings, ImageFormat format, uint32_t width, uint32_t height) {
    const bool is_done = format == IMAGE_FORMAT_KTX2 && settings->format == TEXTURES_KTX2;
    return (settings->format != TEXTURES_AS_THEY_ARE && !is_done) ||
           (KILN_MAX(width, height) > settings->max_size && !settings->has_default_cap) ||
           (settings->power_of_two && ((width & (width - 1)) || (height & (height - 1))));
}

typedef struct Search {
    const Work *work;
    const TextureRequest *request;
    SourceImage *source;
    ImageFormat format; // the source's
    QualityFloor floor;
    Arena *results;
} Search;

// The candidates in the order to try them: from the fewest bytes to the least loss.
typedef struct Candidates {
    Candidate items[MAX_CANDIDATES];
    uint32_t count;
} Candidates;

static uint32_t size_cap(const Search *search, bool is_webp) {
    const TextureSettings *settings = search->request->settings;
    const uint32_t limit = is_webp ? KILN_MAX_WEBP_SIDE : KILN_MAX_IMAGE_SIDE;
    const bool is_exempt =
        settings->has_default_cap &&
        (search->format == IMAGE_FORMAT_KTX2 || kiln_needs_every_texel(search->source, &search->request->usage));
    return search->request->usage.is_impostor || is_exempt ? limit : KILN_MIN(settings->max_size, limit);
}

// Without a filter, only rounding up keeps every texel.
static uint32_t power_of_two_near(uint32_t side, bool rounds_up) {
    uint32_t power = 1;
    while (rounds_up ? power < side : (uint64_t)power * power * 2 < (uint64_t)side * side) {
        power *= 2;
    }
    return power;
}

static uint32_t fit_side(const Search *search, uint32_t side, uint32_t cap) {
    const TextureUsage *usage = &search->request->usage;
    const uint32_t longest = KILN_MAX(search->source->width, search->source->height);
    side = longest > cap ? KILN_MAX((uint32_t)(((uint64_t)side * cap + longest / 2) / longest), 1) : side;
    if (search->request->settings->power_of_two && !usage->is_impostor) {
        side = power_of_two_near(side, usage->is_nearest);
        side /= side > cap ? 2 : 1;
    }
    return side;
}

// A candidate with only its size, which is what the settings ask for.
static Candidate asked_size(const Search *search, uint32_t cap) {
    return (Candidate){.width = fit_side(search, search->source->width, cap),
                       .height = fit_side(search, search->source->height, cap),
                       .sizing = search->request->usage.is_nearest ? SIZING_NEAREST : SIZING_AS_ASKED};
}

static bool has_source_size(const Search *search, const Candidate *candidate) {
    return candidate->width == search->source->width && candidate->height == search->source->height;
}

static uint32_t round_to_blocks(uint32_t side, uint32_t cap) {
    return KILN_MAX(KILN_MIN(side + BLOCK_SIDE / 2, cap) / BLOCK_SIDE * BLOCK_SIDE, BLOCK_SIDE);
}

static uint32_t repeat_to_blocks(uint32_t side) {
    return side * (side % BLOCK_SIDE == 0 ? 1 : side % 2 == 0 ? 2 : BLOCK_SIDE);
}

static Candidate size_in_blocks(const Search *search, Candidate size, uint32_t cap) {
    const uint32_t width = repeat_to_blocks(size.width);
    const uint32_t height = repeat_to_blocks(size.height);
    if (size.sizing == SIZING_NEAREST && KILN_MAX(width, height) <= cap) {
        return (Candidate){.width = width, .height = height, .sizing = SIZING_NEAREST};
    }
    Candidate rounded = {
        .width = round_to_blocks(size.width, cap), .height = round_to_blocks(size.height, cap), .sizing = size.sizing};
    if (size.sizing == SIZING_AS_ASKED && has_source_size(search, &size) && !has_source_size(search, &rounded)) {
        rounded.sizing = SIZING_ROUNDED;
    }
    return rounded;
}

// Repeating texels changes nothing only where no sampler blends them.
static bool may_enlarge(const Search *search, uint32_t width, uint32_t height) {
    return (!search->request->usage.is_blended || search->floor.sampling.only_hits_centres) &&
           (size_t)width * height <= MAX_ENLARGED_TEXELS;
}

static void add_etc1s(Candidates *candidates, Candidate size, uint32_t quality) {
    assert(candidates->count < MAX_CANDIDATES);
    size.codec = CODEC_ETC1S;
    size.etc1s_quality = quality;
    candidates->items[candidates->count++] = size;
}

static void add_uastc(Candidates *candidates, Candidate size, uint32_t effort, double rdo) {
    assert(candidates->count < MAX_CANDIDATES);
    size.codec = CODEC_UASTC;
    size.uastc_effort = effort;
    size.uastc_rdo = rdo;
    candidates->items[candidates->count++] = size;
}

// An image that is KTX2 already starts from its own codec.
static bool starts_with_etc1s(const Search *search) {
    const kiln_codec choice = search->request->settings->codec;
    Ktx2File file;
    if (search->format == IMAGE_FORMAT_KTX2 && kiln_ktx2_parse(search->source->file, &file, &(Failure){0})) {
        return file.descriptor.color_model == KTX2_MODEL_ETC1S;
    }
    return choice == KILN_CODEC_COMPACT || (choice == KILN_CODEC_AUTO && search->request->usage.kind == TEXEL_COLOR);
}

// A quality below the default asks for loss as plainly as --codec does, though not for wrong colours in a palette.
static bool is_etc1s_forced(const Search *search) {
    const TextureSettings *settings = search->request->settings;
    return settings->codec == KILN_CODEC_ETC1S || (settings->etc1s_quality < KILN_DEFAULT_ETC1S_QUALITY &&
                                                   starts_with_etc1s(search) && !search->floor.is_palette);
}

static bool is_uastc_forced(const Search *search) {
    return search->request->settings->codec == KILN_CODEC_UASTC || search->request->usage.is_impostor;
}

static Candidates list_ktx2(const Search *search, Candidate asked, uint32_t cap, bool can_fall_back) {
    const TextureSettings *settings = search->request->settings;
    const bool is_palette = search->floor.is_palette;
    const Candidate size = size_in_blocks(search, asked, cap);
    Candidates list = {0};
    if (is_uastc_forced(search)) {
        add_uastc(&list, size, settings->uastc_effort, settings->uastc_rdo);
        return list;
    }
    if (is_etc1s_forced(search)) {
        add_etc1s(&list, size, settings->etc1s_quality);
        return list;
    }
    const bool is_repeated =
        size.sizing == SIZING_NEAREST && has_source_size(search, &asked) && !has_source_size(search, &size);
    if (can_fall_back && is_repeated &&
        (size.width % asked.width || size.height % asked.height || !may_enlarge(search, size.width, size.height))) {
        return list;
    }
    if (starts_with_etc1s(search) && (!is_palette || (size_t)size.width * size.height <= MAX_ETC1S_PALETTE_TEXELS)) {
        add_etc1s(&list, size, settings->etc1s_quality);
        if (!is_palette && settings->etc1s_quality < MAX_ETC1S_QUALITY) {
            add_etc1s(&list, size, MAX_ETC1S_QUALITY);
        }
    }
    if (settings->uastc_rdo > 0 || (settings->codec == KILN_CODEC_COMPACT && !is_palette)) {
        add_uastc(&list, size, settings->uastc_effort, settings->uastc_rdo > 0 ? settings->uastc_rdo : COMPACT_RDO);
    }
    add_uastc(&list, size, settings->uastc_effort, 0);
    const Candidate enlarged = {
        .width = asked.width * BLOCK_SIDE, .height = asked.height * BLOCK_SIDE, .sizing = SIZING_NEAREST};
    const bool is_small = (size_t)asked.width * asked.height <= MAX_BYTE_PALETTE_TEXELS;
    if ((is_palette || is_small) && has_source_size(search, &asked) &&
        KILN_MAX(enlarged.width, enlarged.height) <= cap && may_enlarge(search, enlarged.width, enlarged.height)) {
        add_uastc(&list, enlarged, settings->uastc_effort, 0);
    }
    return list;
}

static EncodedTexture unchanged(const Search *search, TextureCodec codec) {
    const double exact = kiln_psnr(0);
    return (EncodedTexture){.codec = codec,
                            .width = search->source->width,
                            .height = search->source->height,
                            .psnr = exact,
                            .verdict.fidelity = {exact, exact, 0}};
}

static bool try_candidate(const Search *search, const Candidate *candidate, EncodedTexture *encoded) {
    EncodedCandidate result;
    if (!kiln_candidate_try(search->work, search->source, &search->request->usage, candidate, search->results,
                            &result)) {
        return false;
    }
    *encoded = (EncodedTexture){result.file,        candidate->codec,
                                candidate->width,   candidate->height,
                                candidate->sizing,  result.is_reused,
                                result.losses.psnr, kiln_floor_judge(&search->floor, candidate->codec, &result),
                                OUTCOME_AS_ASKED};
    return true;
}

static TextureCodec plain_codec(const Search *search, TextureFormat format) {
    const TextureUsage *usage = &search->request->usage;
    const bool may_be_jpeg = usage->alpha == ALPHA_UNUSED && !usage->is_impostor;
    switch (format) {
    case TEXTURES_PNG: return CODEC_PNG;
    case TEXTURES_JPEG: return may_be_jpeg ? CODEC_JPEG : CODEC_PNG;
    case TEXTURES_WEBP: return CODEC_WEBP;
    case TEXTURES_AUTO: return may_be_jpeg && usage->kind == TEXEL_COLOR ? CODEC_JPEG : CODEC_PNG;
    default:
        return search->format == IMAGE_FORMAT_JPEG   ? CODEC_JPEG
               : search->format == IMAGE_FORMAT_WEBP ? CODEC_WEBP
                                                     : CODEC_PNG;
    }
}

static bool try_plain(const Search *search, const Candidate *candidate, EncodedTexture *encoded) {
    if (has_source_size(search, candidate) && kiln_codec_format(candidate->codec) == search->format) {
        *encoded = unchanged(search, candidate->codec);
        return true;
    }
    return try_candidate(search, candidate, encoded);
}

// Below the floor, JPEG switches to PNG, and lossy WebP to lossless.
static bool encode_plain(const Search *search, TextureFormat format, EncodedTexture *encoded) {
    const TextureUsage *usage = &search->request->usage;
    const TextureCodec codec = plain_codec(search, format);
    Candidate candidate = asked_size(search, size_cap(search, codec == CODEC_WEBP));
    if (format == TEXTURES_AS_THEY_ARE && has_source_size(search, &candidate)) {
        *encoded = unchanged(search, codec);
        return true;
    }
    // A normal map that has to be resized is not put through JPEG a second time.
    candidate.codec =
        format == TEXTURES_AS_THEY_ARE && codec == CODEC_JPEG && usage->kind == TEXEL_NORMAL ? CODEC_PNG : codec;
    candidate.is_picture = candidate.codec != CODEC_PNG && usage->kind == TEXEL_COLOR && !usage->is_impostor;
    if (!try_plain(search, &candidate, encoded)) {
        return false;
    }
    if (kiln_meets_floor(&encoded->verdict)) {
        return true;
    }
    candidate.codec = codec == CODEC_WEBP ? CODEC_WEBP : CODEC_PNG;
    candidate.is_picture = false;
    const bool ok = try_plain(search, &candidate, encoded);
    encoded->outcome = codec == CODEC_JPEG ? OUTCOME_TOO_LOSSY : OUTCOME_AS_ASKED;
    return ok;
}

// Whether what the last candidate measured shows that this one would miss the floor too.
static bool would_miss_floor(const Candidate *next, const EncodedTexture *last) {
    return last->file.data && next->codec == CODEC_ETC1S && last->verdict.shortfall > MAX_CODEBOOK_GAIN;
}

// Leaves the last candidate that it tried, with an outcome that says whether that will do.
static bool try_ktx2(const Search *search, const Candidates *candidates, size_t max_bytes, EncodedTexture *encoded) {
    bool is_too_large = false;
    *encoded = (EncodedTexture){0};
    for (const Candidate *next = candidates->items; !is_too_large && next < candidates->items + candidates->count;
         next++) {
        is_too_large = encoded->codec == CODEC_ETC1S && next->codec == CODEC_UASTC &&
                       encoded->file.size * MIN_UASTC_GROWTH > max_bytes;
        if (is_too_large || would_miss_floor(next, encoded)) {
            continue;
        }
        if (!try_candidate(search, next, encoded)) {
            return false;
        }
        is_too_large = encoded->file.size > max_bytes;
        if (!is_too_large && (kiln_meets_floor(&encoded->verdict) || search->request->usage.is_impostor)) {
            return true;
        }
    }
    encoded->outcome = is_too_large ? OUTCOME_TOO_LARGE : OUTCOME_TOO_LOSSY;
    return true;
}

static size_t max_compact_bytes(Bytes alternative) {
    return (size_t)((double)alternative.size * MAX_COMPACT_GROWTH) + SPARE_BYTES;
}

static bool encode_ktx2(const Search *search, EncodedTexture *encoded) {
    const TextureRequest *request = search->request;
    const uint32_t cap = size_cap(search, false);
    const Candidate asked = asked_size(search, cap);
    if (search->format == IMAGE_FORMAT_KTX2 && has_source_size(search, &asked)) {
        *encoded = unchanged(search, CODEC_UASTC);
        return true;
    }
    const bool can_fall_back = request->fallback != FALLBACK_NONE && search->format != IMAGE_FORMAT_KTX2 &&
                               !is_etc1s_forced(search) && !is_uastc_forced(search);
    const bool limits_bytes =
        can_fall_back && request->fallback == FALLBACK_SOURCE && request->settings->codec == KILN_CODEC_COMPACT;
    const Candidates candidates = list_ktx2(search, asked, cap, can_fall_back);
    if (!try_ktx2(search, &candidates, limits_bytes ? max_compact_bytes(search->source->file) : SIZE_MAX, encoded)) {
        return false;
    }
    if (!kiln_fell_back(encoded)) {
        return true;
    }
    if (!can_fall_back) {
        encoded->outcome = OUTCOME_BELOW_FLOOR;
        return true;
    }
    EncodedTexture plain;
    if (!encode_plain(search, request->fallback == FALLBACK_PNG ? TEXTURES_PNG : TEXTURES_AS_THEY_ARE, &plain)) {
        return false;
    }
    // A source that has to be resized can grow, as when a JPEG becomes PNG, and then KTX2 competes with that.
    if (encoded->outcome == OUTCOME_TOO_LARGE && plain.file.size > search->source->file.size &&
        !try_ktx2(search, &candidates, max_compact_bytes(plain.file), encoded)) {
        return false;
    }
    if (kiln_fell_back(encoded)) {
        plain.outcome = encoded->outcome;
        *encoded = plain;
    }
    return true;
}

bool kiln_texture_encode(const Work *work, const TextureRequest *request, SourceImage *source, Arena *results,
                         EncodedTexture *encoded) {
    const ImageFormat format = kiln_image_format(source->file);
    const TextureSettings *settings = request->settings;
    const bool stays_ktx2 = settings->format == TEXTURES_AS_THEY_ARE && format == IMAGE_FORMAT_KTX2;
    const bool is_ktx2 = settings->format == TEXTURES_KTX2 || (stays_ktx2 && settings->max_size >= BLOCK_SIDE);
    TextureRequest own = *request;
    TextureUsage *usage = &own.usage;
    kiln_cutoffs_add(&usage->cutoffs, usage->cutoff);
    // Only KTX2 leaves out alpha that the material does not use.
    usage->alpha = usage->alpha == ALPHA_UNUSED && !is_ktx2 ? ALPHA_DATA : usage->alpha;
    usage->alpha = source->is_opaque ? ALPHA_UNUSED : usage->alpha;
    usage->cutoffs = usage->alpha == ALPHA_TESTED ? usage->cutoffs : (Cutoffs){0};
    const Search search = {work, &own, source, format, kiln_floor_for(source, usage, request->sampling), results};
    return is_ktx2 ? encode_ktx2(&search, encoded) : encode_plain(&search, settings->format, encoded);
}
