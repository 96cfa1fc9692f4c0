// Text functions that ignore the locale. Letter case is folded for ASCII only, as suits keywords, suffixes and the
// naming conventions of engines. File names are folded by Unicode's rules, in path_match.c.
#pragma once

#include "base/arena.h"

#include <kiln/kiln.h>

static inline char kiln_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static inline bool kiln_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool kiln_text_starts(const char *text, const char *prefix);
bool kiln_text_equal_folded(const char *a, const char *b);
bool kiln_text_starts_folded(const char *text, const char *prefix);
bool kiln_text_ends_folded(const char *text, const char *suffix);
bool kiln_text_contains_folded(const char *text, const char *part);
bool kiln_text_listed(kiln_strings list, const char *text);

// `*` matches any run of characters, `?` one character, and `[a-c]` or `[!a-c]` one of a set. A name also matches
// the pattern that spells it, since names often hold brackets.
bool kiln_glob_matches(const char *pattern, const char *text);
bool kiln_globs_match(kiln_strings patterns, const char *text);
