// Chooses the hints from which a transcoder makes ETC1 without a search of its own.
//
// The transcoder takes each half's base colour from the mean of its decoded texels, moved by the bias. The error splits
// into a chroma part, which the flip and the bias decide, and a grey part, which the tables decide.
#include "ktx2/etc_table.h"
#include "ktx2/uastc/lanes.h"
#include "ktx2/unroll.h"

// A base colour that is too light or too dark matters little, since the steps make up for it. A third would be all.
static const float GREY_ABSORBED = 0.28F;

// Keeping the neutral bias where others gain little helps compression.
static const float NEUTRAL_BONUS = 1;
static const float SHIFT_CHARGE = 16;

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

// The block under one flip.
typedef struct Split {
    Half halves[2];
    VecI differential;
    VecF top_code;
    VecF codes[2][3]; // before the bias
} Split;

typedef struct Solution {
    VecI bias;
    VecI tables[2];
    VecF bases[2][3];
    VecF error;
} Solution;

KILN_INLINE void load_half(const VecI texels[UASTC_TEXELS], const uint8_t *members, Half *half) {
    VecF sums[3] = {0};
    for (size_t i = 0; i < HALF_TEXELS; i++) {
        VecF rgb[3];
        for (uint32_t c = 0; c < 3; c++) {
            rgb[c] = texel_channel(texels[members[i]], c);
            sums[c] += rgb[c];
        }
        half->rgba[i] = texels[members[i]];
        half->luma[i] = luma_of(rgb);
        half->grey[i] = rgb[0] + rgb[1] + rgb[2];
    }
    for (size_t c = 0; c < 3; c++) {
        half->mean[c] = sums[c] * (1.0F / HALF_TEXELS);
    }
}

// The transcoder's rounding. The small addition keeps an exact quotient from falling short.
KILN_INLINE VecF code_of(VecF mean, VecF top_code) {
    return vec_floor((mean * top_code + (127.5F + 1.0F / 16)) * (1.0F / 255));
}

KILN_INLINE VecF color_of(const Split *split, VecF code) {
    return vec_floor(code * vec_select(split->differential, vec_splat(8.25F), vec_splat(17)));
}

// A code at either end of its range first steps inwards.
KILN_INLINE VecF moved_code(const Split *split, VecF code, VecF move) {
    return vec_min(vec_max(code, vec_splat(1)), split->top_code - 1) + (move - 1);
}

static void split_block(const VecI texels[UASTC_TEXELS], size_t flip, Split *split) {
    const Half *halves = split->halves;
    load_half(texels, HALVES[flip][0], &split->halves[0]);
    load_half(texels, HALVES[flip][1], &split->halves[1]);
    split->differential = (VecI){0} - 1;
    for (size_t c = 0; c < 3; c++) {
        const VecF difference = code_of(halves[1].mean[c], vec_splat(31)) - code_of(halves[0].mean[c], vec_splat(31));
        split->differential &= vec_abs(difference + 0.5F) < 5; // one code too far apart still beats four-bit colours
    }
    split->top_code = vec_select(split->differential, vec_splat(31), vec_splat(15));
    for (size_t half = 0; half < 2; half++) {
        for (size_t c = 0; c < 3; c++) {
            split->codes[half][c] = code_of(halves[half].mean[c], split->top_code);
        }
    }
}

// Returns the bias's code, and above it two bits for each of its moves.
KILN_INLINE VecI choose_bias(const Split *split) {
    VecF misses[2][3][3];
    VecF squares[2][3][3];
    for (size_t half = 0; half < 2; half++) {
        for (size_t c = 0; c < 3; c++) {
            for (size_t move = 0; move < 3; move++) {
                const VecF code = moved_code(split, split->codes[half][c], vec_splat((float)move));
                misses[half][c][move] = color_of(split, code) - split->halves[half].mean[c];
                squares[half][c][move] = misses[half][c][move] * misses[half][c][move];
            }
        }
    }
    VecF least = vec_splat(FLT_MAX);
    VecI best = {0};
    KILN_UNROLL(32)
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

KILN_INLINE void find_bases(const Split *split, VecI bias, VecI has_bias, VecF bases[2][3]) {
    for (size_t c = 0; c < 3; c++) {
        VecF codes[2];
        for (size_t half = 0; half < 2; half++) {
            const VecF move = vec_to_float(bias >> (int)(8 + 8 * half + 2 * c) & 3);
            codes[half] = vec_select(has_bias, moved_code(split, split->codes[half][c], move), split->codes[half][c]);
        }
        codes[1] = vec_select(split->differential, codes[0] + vec_clamp(codes[1] - codes[0], -4, 3), codes[1]);
        bases[0][c] = color_of(split, codes[0]);
        bases[1][c] = color_of(split, codes[1]);
    }
}

static void solve(const Split *split, VecI has_bias, Solution *solution) {
    const VecI bias = choose_bias(split);
    find_bases(split, bias, has_bias, solution->bases);
    solution->bias = bias & 31;
    solution->error = vec_splat(0);
    for (size_t half = 0; half < 2; half++) {
        const TableChoice table = choose_table(&split->halves[half], solution->bases[half]);
        solution->tables[half] = table.hints;
        solution->error += table.error;
    }
}

KILN_INLINE void select_floats(VecI mask, const VecF *yes, VecF *no, size_t count) {
    for (size_t i = 0; i < count; i++) {
        no[i] = vec_select(mask, yes[i], no[i]);
    }
}

KILN_INLINE void take_solution(VecI mask, const Solution *from, Solution *to) {
    to->bias = vec_select_int(mask, from->bias, to->bias);
    to->error = vec_select(mask, from->error, to->error);
    for (size_t half = 0; half < 2; half++) {
        to->tables[half] = vec_select_int(mask, from->tables[half], to->tables[half]);
        select_floats(mask, from->bases[half], to->bases[half], 3);
    }
}

KILN_INLINE void take_split(VecI mask, const Split *from, Split *to) {
    to->differential = vec_select_int(mask, from->differential, to->differential);
    to->top_code = vec_select(mask, from->top_code, to->top_code);
    for (size_t index = 0; index < 2; index++) {
        const Half *source = &from->halves[index];
        Half *half = &to->halves[index];
        for (size_t i = 0; i < HALF_TEXELS; i++) {
            half->rgba[i] = vec_select_int(mask, source->rgba[i], half->rgba[i]);
        }
        select_floats(mask, source->luma, half->luma, HALF_TEXELS);
        select_floats(mask, source->grey, half->grey, HALF_TEXELS);
        select_floats(mask, source->mean, half->mean, 3);
        select_floats(mask, from->codes[index], to->codes[index], 3);
    }
}

KILN_INLINE bool is_shift(const uint8_t moves[3]) {
    return moves[0] == moves[1] && moves[1] == moves[2];
}

// Texels that lie unevenly about their mean fit the steps better around a lighter or darker base, which only trying
// the tables can show. Tries the biases that move all channels of a half together.
static void try_shifts(const Split *split, VecI has_bias, Solution *solution) {
    VecF codes[2][3][3];
    VecF bases[2][3][3];
    TableChoice tables[2][3];
    for (size_t half = 0; half < 2; half++) {
        for (size_t move = 0; move < 3; move++) {
            for (size_t c = 0; c < 3; c++) {
                codes[half][move][c] = moved_code(split, split->codes[half][c], vec_splat((float)move));
                bases[half][move][c] = color_of(split, codes[half][move][c]);
            }
            tables[half][move] = choose_table(&split->halves[half], bases[half][move]);
        }
    }
    KILN_UNROLL(32)
    for (size_t b = 0; b < KILN_COUNT_OF(BIASES); b++) {
        if (!is_shift(BIASES[b].moves[0]) || !is_shift(BIASES[b].moves[1])) {
            continue;
        }
        const size_t first = BIASES[b].moves[0][0];
        const size_t second = BIASES[b].moves[1][0];
        Solution shifted = {
            .bias = (VecI){0} + BIASES[b].code,
            .tables = {tables[0][first].hints, tables[1][second].hints},
            .error = tables[0][first].error + tables[1][second].error + (b == 0 ? 0 : SHIFT_CHARGE),
        };
        VecI better = has_bias & (shifted.error < solution->error);
        for (size_t c = 0; c < 3; c++) {
            better &= ~split->differential | (vec_abs(codes[1][second][c] - codes[0][first][c] + 0.5F) < 4);
            shifted.bases[0][c] = bases[0][first][c];
            shifted.bases[1][c] = bases[1][second][c];
        }
        take_solution(better, &shifted, solution);
    }
}

static VecI choose_hints(const VecI texels[UASTC_TEXELS], VecI has_bias, bool quick) {
    Split splits[2];
    Solution solutions[2];
    for (size_t flip = 0; flip < 2; flip++) {
        split_block(texels, flip, &splits[flip]);
        solve(&splits[flip], has_bias, &solutions[flip]);
    }
    const VecI flipped = solutions[1].error < solutions[0].error;
    Split *split = &splits[0];
    Solution *solution = &solutions[0];
    take_split(flipped, &splits[1], split);
    take_solution(flipped, &solutions[1], solution);
    if (!quick) {
        try_shifts(split, has_bias, solution);
    }
    VecI hints = (flipped & 1) | (split->differential & 2) | solution->bias << 8;
    for (size_t half = 0; half < 2; half++) {
        hints |= widen_table(&split->halves[half], solution->bases[half], solution->tables[half])
                 << (int)(2 + 3 * half);
    }
    return hints;
}

void KILN_SIMD_NAME(kiln_uastc_hint_etc)(UastcChunk *chunk, const UastcQueue *queue, bool quick) {
    for (uint32_t first = 0; first < queue->count; first += KILN_LANES) {
        const BlockBatch batch = batch_at(queue, first);
        VecI texels[UASTC_TEXELS];
        batch_load(&batch, chunk->decoded, texels);
        VecI has_bias = {0};
        for (size_t lane = 0; lane < KILN_LANES; lane++) {
            has_bias[lane] = -(int32_t)kiln_uastc_has_bias(chunk->best[batch.blocks[lane]].mode);
        }
        const VecI hints = choose_hints(texels, has_bias, quick);
        for (size_t lane = 0; lane < KILN_LANES; lane++) {
            chunk->best[batch.blocks[lane]].etc_hints = (uint16_t)hints[lane];
        }
    }
}
