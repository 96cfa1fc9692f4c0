#include "inspect/info/info.h"

void kiln_words_add(Words *words, const char *word) {
    if (!word || kiln_text_listed((kiln_strings){words->items, words->count}, word)) {
        return;
    }
    if (words->count < KILN_COUNT_OF(words->items)) {
        words->items[words->count++] = word;
    } else {
        words->has_more = true;
    }
}

Cell kiln_words_cell(const Words *words, Arena *arena) {
    const char *text = words->count ? words->items[0] : NULL;
    for (uint32_t i = 1; text && i < words->count + words->has_more; i++) {
        text = kiln_arena_format(arena, "%s, %s", text, i < words->count ? words->items[i] : "...");
    }
    return KILN_TEXT(text);
}
