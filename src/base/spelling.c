#include "base/spelling.h"

#include "base/text.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_WORD = 40
};

// Lower case without separators, so that max_joints, max-joints and maxJoints are the same word.
static size_t simplify(const char *word, size_t length, char letters[MAX_WORD + 1]) {
    size_t count = 0;
    for (size_t i = 0; i < length && count < MAX_WORD; i++) {
        letters[count] = kiln_lower(word[i]);
        count += word[i] != '-' && word[i] != '_';
    }
    letters[count] = '\0';
    return count;
}

// The Levenshtein distance, computed one row at a time.
static size_t edit_distance(const char *a, const char *b, size_t b_length) {
    assert(b_length <= MAX_WORD);
    size_t row[MAX_WORD + 1];
    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replaced = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = KILN_MIN(replaced, KILN_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void kiln_suggest(Suggestion *suggestion, const char *word, size_t length) {
    char given[MAX_WORD + 1];
    char known[MAX_WORD + 1];
    const size_t given_length = simplify(suggestion->given, strlen(suggestion->given), given);
    const size_t known_length = simplify(word, length, known);
    const size_t distance = edit_distance(given, known, known_length);
    const bool is_part = KILN_MIN(given_length, known_length) > 3 && (strstr(known, given) || strstr(given, known));
    const bool is_close = is_part || (distance <= 2 + known_length / 8 && distance < known_length);
    if (is_close && (!*suggestion->question || distance < suggestion->distance)) {
        snprintf(suggestion->question, sizeof suggestion->question, ". Did you mean %s%.*s?",
                 suggestion->prefix ? suggestion->prefix : "", (int)length, word);
        suggestion->distance = distance;
    }
}
