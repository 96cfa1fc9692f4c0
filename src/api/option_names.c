#include "api/option_names.h"

#include "base/text.h"
#include "options/table.h"

static const char WORD_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

// NULL if the name is not that of an option with a member. Lengthens `*length` if the member stands for more words.
static const char *member_for(Arena *arena, const char *name, size_t *length) {
    static const char LOD_AUTO[] = "lod auto";
    if (kiln_text_starts(name, LOD_AUTO)) {
        *length = sizeof LOD_AUTO - 1;
        return "lod_auto";
    }
    const kiln_option *option = kiln_option_find(~0U, name, *length);
    if (!option || !option->member) {
        return NULL;
    }
    const char *dot = strchr(option->member, '.');
    const bool clears = option->type == KILN_OPTION_SWITCH && option->initial != 0;
    return kiln_arena_format(arena, "%s%s", dot ? dot + 1 : option->member, clears ? " = false" : "");
}

static const char *renamed(Arena *arena, const char *text, OptionNaming naming) {
    for (const char *flag = strstr(text, "--"); flag; flag = strstr(flag + 2, "--")) {
        size_t length = strspn(flag + 2, WORD_CHARACTERS);
        if (!length || (flag != text && flag[-1] != ' ' && flag[-1] != '(')) {
            continue;
        }
        const char *name =
            naming == NAMING_CONFIG ? kiln_arena_text(arena, flag + 2, length) : member_for(arena, flag + 2, &length);
        const int start = (int)(flag - text);
        const char *changed =
            name ? kiln_arena_format(arena, "%.*s`%s`%s", start, text, name, flag + 2 + length) : NULL;
        text = changed ? changed : text;
        flag = text + start;
    }
    return text;
}

void kiln_rename_flags(Report *report, uint32_t first, OptionNaming naming) {
    for (uint32_t i = first; i < report->diagnostics.count; i++) {
        Diagnostic *diagnostic = &report->diagnostics.items[i];
        diagnostic->message = renamed(&report->arena, diagnostic->message, naming);
        diagnostic->fix = renamed(&report->arena, kiln_code_fix(diagnostic->code), naming);
    }
}
