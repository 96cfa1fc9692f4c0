// "Did you mean": the known word that is closest to one that was given.
#pragma once

#include "base/common.h"

typedef struct Suggestion {
    const char *given;
    const char *prefix; // goes before the word in the question; may be NULL
    char question[160]; // ". Did you mean WORD?", to end a message with; empty while no word is close
    size_t distance;
} Suggestion;

// Takes `word`, which need not end after `length`, if it is the closest so far.
void kiln_suggest(Suggestion *suggestion, const char *word, size_t length);
