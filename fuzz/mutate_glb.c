// The gltf target's mutator. It changes one of the JSON, the binary chunk and the choices, and keeps the lengths right.
#include "fuzz.h"
#include "mutate_json.h"

#include "base/common.h"

#include <math.h>
#include <string.h>

enum {
    TOTAL_LENGTH = 8,
    JSON_LENGTH = 12,
    JSON_START = 20,
    CHUNK_HEADER = 8,
};

static void store_word(uint8_t *at, size_t value) {
    const uint32_t word = (uint32_t)value;
    memcpy(at, &word, sizeof word);
}

// Returns the new size, or 0 if the text does not fit.
static size_t replace_json(uint8_t *data, size_t size, size_t capacity, const void *text, size_t length) {
    const size_t old = kiln_load_u32(data + JSON_LENGTH);
    const size_t padded = (length + 3) & ~(size_t)3;
    const size_t total = size - old + padded;
    if (total > capacity) {
        return 0;
    }
    memmove(data + JSON_START + padded, data + JSON_START + old, size - JSON_START - old);
    memset(data + JSON_START, ' ', padded);
    memcpy(data + JSON_START, text, length);
    store_word(data + JSON_LENGTH, padded);
    store_word(data + TOTAL_LENGTH, total - CHOICE_BYTES);
    return total;
}

static size_t change_structure(uint8_t *data, size_t size, size_t capacity, uint64_t *dice) {
    char *text = mutate_json(data + JSON_START, kiln_load_u32(data + JSON_LENGTH), dice);
    const size_t total = text ? replace_json(data, size, capacity, text, strlen(text)) : 0;
    free(text);
    return total;
}

static size_t change_text(uint8_t *data, size_t size, size_t capacity) {
    const size_t length = kiln_load_u32(data + JSON_LENGTH);
    uint8_t *text = malloc(capacity);
    PROMISE(text);
    memcpy(text, data + JSON_START, length);
    const size_t total = replace_json(data, size, capacity, text, LLVMFuzzerMutate(text, length, capacity));
    free(text);
    return total;
}

static void scale_floats(uint8_t *bytes, size_t size, float factor) {
    for (size_t at = 0; at + sizeof(float) <= size; at += sizeof(float)) {
        float value;
        memcpy(&value, bytes + at, sizeof value);
        value *= factor;
        memcpy(bytes + at, &value, sizeof value);
    }
}

// Nothing moves, as the views would no longer fit.
static void change_binary(uint8_t *bytes, size_t size, uint64_t *dice) {
    static const float ODD[] = {0,    -0.0f, 1,     -1,    0.5f,    1e-45f,   1e-38f,   1e-20f, 1e-7f,
                                1e4f, 1e9f,  1e19f, 1e30f, 3.4e38f, -3.4e38f, INFINITY, NAN};
    const size_t at = (size_t)roll(dice, size / 4) * 4;
    const size_t from = (size_t)roll(dice, size / 4) * 4;
    const size_t run = (size_t)4 << roll(dice, 6);
    const size_t length = KILN_MIN(size - KILN_MAX(at, from), run);
    switch (roll(dice, 6)) {
    case 0:
    case 1: memcpy(bytes + at, &ODD[roll(dice, KILN_COUNT_OF(ODD))], sizeof(float)); break;
    case 2: memmove(bytes + at, bytes + from, length); break;
    case 3: memset(bytes + at, 0, length); break;
    case 4: scale_floats(bytes + at, length, ODD[roll(dice, KILN_COUNT_OF(ODD))]); break;
    default: LLVMFuzzerMutate(bytes + at, length, length);
    }
}

static size_t change_one_part(uint8_t *data, size_t size, size_t capacity, uint64_t dice) {
    const uint32_t kind = roll(&dice, 20);
    if (kind == 0 || size < JSON_START + CHOICE_BYTES || size > capacity || memcmp(data, "glTF", 4) != 0 ||
        kiln_load_u32(data + JSON_LENGTH) > size - JSON_START - CHOICE_BYTES) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    const size_t end = size - CHOICE_BYTES;
    const size_t binary = (size_t)JSON_START + kiln_load_u32(data + JSON_LENGTH) + CHUNK_HEADER;
    if (kind <= 4) {
        data[end + roll(&dice, CHOICE_BYTES)] ^= (uint8_t)(1 + roll(&dice, 255));
        return size;
    }
    if (kind <= 10 && binary + 4 <= end) {
        change_binary(data + binary, end - binary, &dice);
        return size;
    }
    const size_t total = kind == 11 ? change_text(data, size, capacity) : change_structure(data, size, capacity, &dice);
    return total ? total : LLVMFuzzerMutate(data, size, capacity);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    size = change_one_part(data, size, capacity, seed);
    if (size) {
        data[size - 1] = (uint8_t)((data[size - 1] & ~SLOW_CHOICE) | (seed % 256 ? 0 : SLOW_CHOICE));
    }
    return size;
}
