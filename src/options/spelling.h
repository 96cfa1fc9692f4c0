// Guesses what a misspelt word was meant to be.
#pragma once

#include "base/text.h"

// NULL when none is near.
const char *kiln_nearest_word(const char *word, kiln_strings words);
