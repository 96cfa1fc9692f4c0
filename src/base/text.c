#include "base/text.h"

#include <string.h>

bool kiln_text_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool kiln_text_starts_folded(const char *text, const char *prefix) {
    while (*prefix && kiln_lower(*text) == kiln_lower(*prefix)) {
        text++;
        prefix++;
    }
    return !*prefix;
}

bool kiln_text_equal_folded(const char *a, const char *b) {
    return strlen(a) == strlen(b) && kiln_text_starts_folded(a, b);
}

bool kiln_text_ends_folded(const char *text, const char *suffix) {
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && kiln_text_starts_folded(text + length - suffix_length, suffix);
}

bool kiln_text_contains_folded(const char *text, const char *part) {
    while (*text && !kiln_text_starts_folded(text, part)) {
        text++;
    }
    return *text != '\0';
}

bool kiln_text_listed(kiln_strings list, const char *text) {
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(list.items[i], text) == 0) {
            return true;
        }
    }
    return false;
}

static const char *after_character(const char *text) {
    do {
        text++;
    } while (((uint8_t)*text & 0xC0) == 0x80);
    return text;
}

// Matches one character against the head of the pattern, and moves both on if it fits.
static bool match_one(const char **pattern, const char **text) {
    const char *at = *pattern;
    const char *close = at[0] == '[' && at[1] ? strchr(at + 2, ']') : NULL;
    if (close) {
        const bool negated = at[1] == '!';
        bool found = false;
        for (at += negated ? 2 : 1; at < close; at++) {
            const char low = *at;
            at += at[1] == '-' && at + 2 < close ? 2 : 0;
            found |= **text >= low && **text <= *at;
        }
        if (found == negated) {
            return false;
        }
    } else if (*at != '?' && *at != **text) {
        return false;
    }
    *text = close || *at == '?' ? after_character(*text) : *text + 1;
    *pattern = at + 1;
    return true;
}

bool kiln_glob_matches(const char *pattern, const char *text) {
    if (strcmp(pattern, text) == 0) {
        return true;
    }
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (!match_one(&pattern, &text)) {
            if (!after_star) {
                return false;
            }
            pattern = after_star;
            text = retry = after_character(retry);
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool kiln_globs_match(kiln_strings patterns, const char *text) {
    for (size_t i = 0; text && i < patterns.count; i++) {
        if (kiln_glob_matches(patterns.items[i], text)) {
            return true;
        }
    }
    return false;
}
