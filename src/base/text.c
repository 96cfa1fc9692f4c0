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

size_t kiln_utf8_length(const uint8_t *bytes, size_t available) {
    const uint8_t first = bytes[0];
    if (first < 0x80) {
        return 1;
    }
    const size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    if (first < 0xC2 || first > 0xF4 || length > available) {
        return 0;
    }
    uint32_t point = first & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = point >= 0xD800 && point < 0xE000;
    return point >= SMALLEST[length] && point <= 0x10FFFF && !surrogate ? length : 0;
}
