// What a node's name says: that it is a socket, or a level of detail. Nothing here depends on the locale.
#include "runtime/socket_tree.h"

#include <stdlib.h>
#include <string.h>

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static int fold(char c) {
    return is_upper(c) ? c - 'A' + 'a' : (uint8_t)c;
}

static int compare_folded(const char *a, const char *b, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (fold(a[i]) != fold(b[i]) || !a[i]) {
            return fold(a[i]) - fold(b[i]);
        }
    }
    return 0;
}

// For the character that holds the byte at `at`. Beyond ASCII, those of two bytes from U+00C0 are letters that join
// Latin ones; longer ones are mostly punctuation, or of scripts that have no spaces.
static bool is_letter(const char *name, size_t at) {
    const uint8_t lead = (uint8_t)name[at && ((uint8_t)name[at] & 0xC0) == 0x80 ? at - 1 : at];
    return is_upper(name[at]) || is_lower(name[at]) || (lead >= 0xC3 && lead <= 0xDF);
}

static bool is_word_edge(const char *name, size_t at) {
    return at == 0 || !is_letter(name, at - 1) || !is_letter(name, at) ||
           (is_upper(name[at]) && (!is_upper(name[at - 1]) || is_lower(name[at + 1])));
}

// Edges inside the word do not matter, so HardPoint has one.
bool kiln_rt_has_socket_word(const char *name) {
    static const char *const WORDS[] = {"socket", "wire", "attach", "anchor", "mount", "hardpoint"};
    for (size_t at = 0; name[at]; at++) {
        const int first = fold(name[at]);
        for (size_t w = 0; w < sizeof WORDS / sizeof *WORDS; w++) {
            const size_t length = first == WORDS[w][0] ? strlen(WORDS[w]) : 0;
            if (length && compare_folded(name + at, WORDS[w], length) == 0 && is_word_edge(name, at) &&
                is_word_edge(name, at + length)) {
                return true;
            }
        }
    }
    return false;
}

typedef struct LevelName {
    const char *text;
    size_t stem_length;
    uint32_t level, node, parent;
} LevelName;

// A name without _LOD<n> is all stem, at level 0.
static LevelName parse_level(const char *text) {
    const size_t length = strlen(text);
    size_t start = length;
    while (start > 0 && length - start < 4 && text[start - 1] >= '0' && text[start - 1] <= '9') {
        start--;
    }
    LevelName name = {.text = text, .stem_length = length};
    if (start < length && start >= 4 && compare_folded(text + start - 4, "_lod", 4) == 0) {
        name.stem_length = start - 4;
        for (size_t i = start; i < length; i++) {
            name.level = name.level * 10 + (uint32_t)(text[i] - '0');
        }
    }
    return name;
}

bool kiln_rt_is_level_of(const char *name, const char *owner) {
    const size_t stem = parse_level(name).stem_length;
    return name[stem] && compare_folded(name, owner, stem) == 0 && !owner[stem];
}

static int compare_families(const LevelName *a, const LevelName *b) {
    if (a->parent != b->parent) {
        return a->parent < b->parent ? -1 : 1;
    }
    if (a->stem_length != b->stem_length) {
        return a->stem_length < b->stem_length ? -1 : 1;
    }
    return compare_folded(a->text, b->text, a->stem_length);
}

static int compare_levels(const void *first, const void *second) {
    const LevelName *a = first;
    const LevelName *b = second;
    const int order = compare_families(a, b);
    return order ? order : (a->level > b->level) - (a->level < b->level);
}

bool kiln_rt_exclude_levels_by_name(NodeTree tree) {
    LevelName *names = calloc((size_t)tree.count + 1, sizeof *names);
    if (!names) {
        return false;
    }
    size_t count = 0;
    bool has_levels = false;
    for (uint32_t n = 0; n < tree.count; n++) {
        const kiln_rt_node *node = &tree.nodes[n].given;
        if (*node->name && !node->excluded) {
            names[count] = parse_level(node->name);
            names[count].node = n;
            names[count].parent = node->parent;
            has_levels |= names[count++].level > 0;
        }
    }
    if (has_levels) {
        qsort(names, count, sizeof *names, compare_levels);
        for (size_t i = 0, finest = 0; i < count; i++) {
            finest = compare_families(&names[finest], &names[i]) == 0 ? finest : i;
            tree.nodes[names[i].node].given.excluded = names[i].level > names[finest].level;
        }
    }
    free(names);
    return true;
}
