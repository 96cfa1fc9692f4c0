// The mutator of targets that take JSON: it changes the structure or the bytes, by turns.
#include "fuzz.h"
#include "mutate_json.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t dice = seed;
    char *text = roll(&dice, 2) ? mutate_json(data, size, &dice) : NULL;
    const size_t length = text ? strlen(text) : 0;
    const bool fits = text && length <= capacity;
    if (fits) {
        memcpy(data, text, length); // NOLINT(bugprone-not-null-terminated-result): inputs have a size instead
    }
    free(text);
    return fits ? length : LLVMFuzzerMutate(data, size, capacity);
}
