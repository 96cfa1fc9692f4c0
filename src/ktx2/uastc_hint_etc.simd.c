// Chooses the hints from which a transcoder makes ETC1 without a search of its own.
//
// The transcoder takes each half's base colour from the mean of its decoded texels, moved by the bias, and picks each
// texel's step by luma. Without clamping, the error splits into a chroma part, which the flip and the bias decide, and
// a grey part, which the tables decide. Halves that can clamp get a second, exact look.
#include "ktx2/etc.h"
#include "ktx2/uastc_lanes.h"

#include <float.h>
#include <string.h>

enum {
    HALF_TEXELS = 8,
};

// A base colour that is too light or too dark matters little, since the steps make up for it. A third would be all.
static const float GREY_ABSORBED = 0.28F;

// Keeping the neutral bias where others gain little helps compression.
static const float NEUTRAL_BONUS = 1;

// By flip and half.
static const uint8_t HALVES[2][2][HALF_TEXELS] = {{{0, 1, 4, 5, 8, 9, 12, 13}, {2, 3, 6, 7, 10, 11, 14, 15}},
                                                  {{0, 1, 2, 3, 4, 5, 6, 7}, {8, 9, 10, 11, 12, 13, 14, 15}}};

// A bias moves each channel of each half one code down (0), not at all (1) or one up (2).
typedef struct Bias {
    uint8_t code;
    uint8_t moves[2][3];
} Bias;

// All but bias 10, which moves by two. The neutral one is first, so that it wins ties.
static const Bias BIASES[] = {
    {13, {{1, 1, 1}, {1, 1, 1}}}, {0, {{0, 0, 0}, {0, 0, 0}}},  {1, {{1, 0, 0}, {1, 0, 0}}},
    {2, {{0, 1, 1}, {1, 1, 1}}},  {3, {{0, 1, 0}, {0, 1, 0}}},  {4, {{1, 1, 0}, {1, 1, 0}}},
    {5, {{1, 0, 1}, {1, 1, 1}}},  {6, {{1, 1, 0}, {1, 1, 1}}},  {7, {{2, 1, 1}, {1, 1, 1}}},
    {8, {{1, 1, 1}, {1, 1, 2}}},  {9, {{0, 0, 1}, {0, 0, 1}}},  {11, {{1, 2, 1}, {1, 1, 1}}},
    {12, {{0, 1, 1}, {0, 1, 1}}}, {14, {{2, 1, 1}, {2, 1, 1}}}, {15, {{1, 1, 2}, {1, 1, 1}}},
    {16, {{1, 2, 1}, {1, 2, 1}}}, {17, {{2, 2, 1}, {2, 2, 1}}}, {18, {{1, 1, 1}, {0, 1, 1}}},
    {19, {{1, 1, 1}, {1, 0, 1}}}, {20, {{1, 1, 1}, {1, 1, 0}}}, {21, {{1, 1, 1}, {2, 1, 1}}},
    {22, {{1, 1, 2}, {1, 1, 2}}}, {23, {{2, 1, 2}, {2, 1, 2}}}, {24, {{1, 1, 1}, {1, 2, 1}}},
    {25, {{1, 2, 2}, {1, 2, 2}}}, {26, {{2, 2, 2}, {2, 2, 2}}}, {27, {{0, 0, 0}, {1, 1, 1}}},
    {28, {{2, 2, 2}, {0, 0, 0}}}, {29, {{1, 1, 1}, {2, 2, 2}}}, {30, {{1, 1, 1}, {0, 0, 0}}},
    {31, {{2, 2, 2}, {1, 1, 1}}},
};

typedef struct Texels {
    VecI rgba[UASTC_TEXELS];
    VecF luma[UASTC_TEXELS];
    VecF grey[UASTC_TEXELS]; // the sum of the channels
    VecF quarter_sums[4][3];
    VecI has_bias;
} Texels;

// The block under one flip.
typedef struct Halves {
    VecF means[2][3];
    VecI differential;
    VecF top_code;
    VecF codes[2][3];
} Halves;

typedef struct Choice {
    VecI hints;
    VecF error;
} Choice;

KILN_INLINE VecF luma_of(const VecF rgb[3]) {
    return rgb[0] * (54.0F / 256) + rgb[1] * (183.0F / 256) + rgb[2] * (19.0F / 256);
}

static void load_texels(const UastcChunk *chunk, const Batch *batch, Texels *texels) {
    batch_load(batch, chunk->decoded, texels->rgba);
    for (size_t quarter = 0; quarter < 4; quarter++) {
        VecF sums[3] = {0};
        for (size_t corner = 0; corner < 4; corner++) {
            const size_t i = quarter / 2 * 8 + quarter % 2 * 2 + corner / 2 * 4 + corner % 2;
            VecF rgb[3];
            for (uint32_t c = 0; c < 3; c++) {
                rgb[c] = texel_channel(texels->rgba[i], c);
                sums[c] += rgb[c];
            }
            texels->luma[i] = luma_of(rgb);
            texels->grey[i] = rgb[0] + rgb[1] + rgb[2];
        }
        for (size_t c = 0; c < 3; c++) {
            texels->quarter_sums[quarter][c] = sums[c];
        }
    }
    VecI has_bias = {0};
    for (size_t lane = 0; lane < KILN_LANES; lane++) {
        has_bias[lane] = -(int32_t)kiln_uastc_has_bias(chunk->best[batch->blocks[lane]].mode);
    }
    texels->has_bias = has_bias;
}

// The transcoder's rounding. The small addition keeps an exact quotient from falling short.
KILN_INLINE VecF code_of(VecF mean, VecF top_code) {
    return vec_floor((mean * top_code + (127.5F + 1.0F / 16)) * (1.0F / 255));
}

KILN_INLINE VecF color_of(const Halves *halves, VecF code) {
    return vec_floor(code * vec_select(halves->differential, vec_splat(8.25F), vec_splat(17)));
}

// A code at either end of its range first steps inwards.
KILN_INLINE VecF moved_code(const Halves *halves, VecF code, VecF move) {
    return vec_min(vec_max(code, vec_splat(1)), halves->top_code - 1) + (move - 1);
}

KILN_INLINE void split(const Texels *texels, size_t flip, Halves *halves) {
    halves->differential = (VecI){0} - 1;
    for (size_t c = 0; c < 3; c++) {
        halves->means[0][c] = (texels->quarter_sums[0][c] + texels->quarter_sums[flip ? 1 : 2][c]) * 0.125F;
        halves->means[1][c] = (texels->quarter_sums[3][c] + texels->quarter_sums[flip ? 2 : 1][c]) * 0.125F;
        const VecF difference =
            code_of(halves->means[1][c], vec_splat(31)) - code_of(halves->means[0][c], vec_splat(31));
        halves->differential &= vec_abs(difference + 0.5F) < 5; // one code too far apart still beats four-bit colours
    }
    halves->top_code = vec_select(halves->differential, vec_splat(31), vec_splat(15));
    for (size_t half = 0; half < 2; half++) {
        for (size_t c = 0; c < 3; c++) {
            halves->codes[half][c] = code_of(halves->means[half][c], halves->top_code);
        }
    }
}

// Returns the bias's code, and above it two bits for each of its moves.
KILN_INLINE VecI choose_bias(const Halves *halves) {
    VecF misses[2][3][3];
    VecF squares[2][3][3];
    for (size_t half = 0; half < 2; half++) {
        for (size_t c = 0; c < 3; c++) {
            for (size_t move = 0; move < 3; move++) {
                const VecF code = moved_code(halves, halves->codes[half][c], vec_splat((float)move));
                misses[half][c][move] = color_of(halves, code) - halves->means[half][c];
                squares[half][c][move] = misses[half][c][move] * misses[half][c][move];
            }
        }
    }
    VecF least = vec_splat(FLT_MAX);
    VecI best = {0};
#pragma GCC unroll 32
    for (size_t b = 0; b < KILN_COUNT_OF(BIASES); b++) {
        VecF errors[2];
        int32_t packed = BIASES[b].code;
        for (size_t half = 0; half < 2; half++) {
            const uint8_t *moves = BIASES[b].moves[half];
            const VecF grey = misses[half][0][moves[0]] + misses[half][1][moves[1]] + misses[half][2][moves[2]];
            errors[half] = squares[half][0][moves[0]] + squares[half][1][moves[1]] + squares[half][2][moves[2]] -
                           grey * grey * GREY_ABSORBED;
            packed |= (moves[0] | moves[1] << 2 | moves[2] << 4) << (8 + 8 * half);
        }
        const VecF error = errors[0] + errors[1] - (b == 0 ? NEUTRAL_BONUS : 0);
        best = vec_select_int(error < least, (VecI){0} + packed, best);
        least = vec_min(error, least);
    }
    return best;
}

KILN_INLINE void find_bases(const Halves *halves, VecI bias, VecI has_bias, VecF bases[2][3]) {
    for (size_t c = 0; c < 3; c++) {
        VecF codes[2];
        for (size_t half = 0; half < 2; half++) {
            const VecF move = vec_to_float(bias >> (int)(8 + 8 * half + 2 * c) & 3);
            codes[half] =
                vec_select(has_bias, moved_code(halves, halves->codes[half][c], move), halves->codes[half][c]);
        }
        codes[1] = vec_select(halves->differential, codes[0] + vec_clamp(codes[1] - codes[0], -4, 3), codes[1]);
        bases[0][c] = color_of(halves, codes[0]);
        bases[1][c] = color_of(halves, codes[1]);
    }
}

// The error is what the steps add to that of the base colour alone, so it is negative where they help.
KILN_INLINE Choice choose_table(const Texels *texels, const uint8_t *members, const VecF base[3]) {
    const VecF base_luma = luma_of(base);
    const VecF base_grey = base[0] + base[1] + base[2];
    VecF distances[HALF_TEXELS];
    VecI pulls[HALF_TEXELS]; // a count of one in the low bits, under how far the texel lies the way that its step goes
    VecI all = {0};
    for (size_t i = 0; i < HALF_TEXELS; i++) {
        const VecF luma = texels->luma[members[i]] - base_luma;
        const VecF grey = texels->grey[members[i]] - base_grey;
        distances[i] = vec_abs(luma);
        pulls[i] = vec_to_int((VecF)((VecI)grey ^ ((VecI)luma & INT32_MIN)) * 16 + 1);
        all += pulls[i];
    }
    const VecF all_pull = vec_to_float(all >> 4);
    Choice best = {.error = vec_splat(FLT_MAX)};
#pragma GCC unroll 8
    for (int32_t table = 0; table < ETC_TABLE_COUNT; table++) {
        const float small = ETC_STEPS[table][0];
        const float large = ETC_STEPS[table][1];
        VecI far = {0};
        for (size_t i = 0; i < HALF_TEXELS; i++) {
            far += pulls[i] & (distances[i] > (small + large) / 2);
        }
        const VecF error = 3 * HALF_TEXELS * small * small - 2 * small * all_pull +
                           3 * (large * large - small * small) * vec_to_float(far & 15) -
                           2 * (large - small) * vec_to_float(far >> 4);
        best.hints = vec_select_int(error < best.error, (VecI){0} + table, best.hints);
        best.error = vec_min(error, best.error);
    }
    return best;
}

// The error leaves out the texels' own squares, which are the same for both flips.
static Choice try_flip(const Texels *texels, size_t flip, VecF bases[2][3]) {
    Halves halves;
    split(texels, flip, &halves);
    const VecI bias = choose_bias(&halves);
    find_bases(&halves, bias, texels->has_bias, bases);
    Choice choice = {.hints = (int32_t)flip | (halves.differential & 2) | (bias & 31) << 8};
    for (size_t half = 0; half < 2; half++) {
        const Choice table = choose_table(texels, HALVES[flip][half], bases[half]);
        choice.hints |= table.hints << (int)(2 + 3 * half);
        choice.error += table.error;
        for (size_t c = 0; c < 3; c++) {
            choice.error += bases[half][c] * (bases[half][c] - 2 * halves.means[half][c]) * (float)HALF_TEXELS;
        }
    }
    return choice;
}

// One half under the chosen flip, with two sums to a word: red and blue; green and a count.
typedef struct Half {
    VecF base[3];
    VecF luma[HALF_TEXELS];
    VecI red_blue[HALF_TEXELS];
    VecI green_count[HALF_TEXELS];
} Half;

KILN_INLINE void load_half(const Texels *texels, VecI flipped, size_t index, Half *half) {
    for (size_t i = 0; i < HALF_TEXELS; i++) {
        const size_t across = HALVES[0][index][i];
        const size_t down = HALVES[1][index][i];
        const VecI rgba = vec_select_int(flipped, texels->rgba[down], texels->rgba[across]);
        half->luma[i] = vec_select(flipped, texels->luma[down], texels->luma[across]);
        half->red_blue[i] = rgba & 0x00FF00FF;
        half->green_count[i] = (rgba >> 8 & 255) | 1 << 16;
    }
}

// The small step in the low byte.
KILN_INLINE VecI steps_of(VecI table) {
    uint16_t steps[ETC_TABLE_COUNT];
    memcpy(steps, ETC_STEPS, sizeof steps);
    return vec_look_up(steps, table);
}

// Exact but for a term that is the same for every table. Texels start at the darkest colour of the palette, and
// those above each threshold move up to the next.
static VecF clamped_error(const Half *half, VecI table) {
    const VecI steps = steps_of(table);
    const VecF small = vec_to_float(steps & 255);
    const VecF large = vec_to_float(steps >> 8);
    const VecF offsets[4] = {-large, -small, small, large};
    VecF below[3] = {0};
    VecF error = {0};
#pragma GCC unroll 4
    for (size_t rank = 0; rank < 4; rank++) {
        VecF color[3];
        for (size_t c = 0; c < 3; c++) {
            color[c] = vec_clamp(half->base[c] + offsets[rank], 0, 255);
        }
        const VecF threshold = (luma_of(below) + luma_of(color)) * 0.5F;
        VecI red_blue = {0};
        VecI green_count = {0};
        for (size_t i = 0; i < HALF_TEXELS; i++) {
            const VecI moves = rank == 0 ? (VecI){0} - 1 : half->luma[i] >= threshold;
            red_blue += half->red_blue[i] & moves;
            green_count += half->green_count[i] & moves;
        }
        const VecI sums[3] = {red_blue & 0xFFFF, green_count & 0xFFFF, red_blue >> 16};
        const VecF count = vec_to_float(green_count >> 16);
        for (size_t c = 0; c < 3; c++) {
            error += (color[c] - below[c]) * ((color[c] + below[c]) * count - vec_to_float(sums[c] + sums[c]));
            below[c] = color[c];
        }
    }
    return error;
}

// Near black and white a wider table can be better, because its large step stops at the limit.
KILN_INLINE VecI widen_table(const Texels *texels, VecI flipped, size_t index, Half *half, VecI table) {
    const VecF darkest = vec_min(vec_min(half->base[0], half->base[1]), half->base[2]);
    const VecF brightest = vec_max(vec_max(half->base[0], half->base[1]), half->base[2]);
    const VecI wider = table - (table < ETC_TABLE_COUNT - 1);
    const VecI clamps = vec_to_float(steps_of(wider) >> 8) > vec_min(darkest, 255 - brightest);
    if (!vec_mask_bits(clamps)) {
        return table;
    }
    load_half(texels, flipped, index, half);
    return vec_select_int(clamps & (clamped_error(half, wider) < clamped_error(half, table)), wider, table);
}

static VecI choose_hints(const Texels *texels) {
    VecF bases[2][2][3];
    const Choice across = try_flip(texels, 0, bases[0]);
    const Choice down = try_flip(texels, 1, bases[1]);
    const VecI flipped = down.error < across.error;
    VecI hints = vec_select_int(flipped, down.hints, across.hints);
    for (size_t index = 0; index < 2; index++) {
        Half half;
        for (size_t c = 0; c < 3; c++) {
            half.base[c] = vec_select(flipped, bases[1][index][c], bases[0][index][c]);
        }
        const int shift = (int)(2 + 3 * index);
        const VecI table = hints >> shift & 7;
        hints ^= (table ^ widen_table(texels, flipped, index, &half, table)) << shift;
    }
    return hints;
}

void KILN_SIMD_NAME(kiln_uastc_hint_etc)(UastcChunk *chunk, const UastcQueue *queue) {
    for (uint32_t first = 0; first < queue->count; first += KILN_LANES) {
        const Batch batch = batch_at(queue, first);
        Texels texels;
        load_texels(chunk, &batch, &texels);
        const VecI hints = choose_hints(&texels);
        for (size_t lane = 0; lane < KILN_LANES; lane++) {
            chunk->best[batch.blocks[lane]].etc_hints = (uint16_t)hints[lane];
        }
    }
}
