#include "api/option_names.h"

#include "options/table.h"

// The option whose flag starts at `flag`, or NULL.
static const kiln_option *option_at(const char *text, const char *flag) {
    const bool starts_word = flag == text || flag[-1] == ' ' || flag[-1] == '(';
    return starts_word ? kiln_option_find(~0U, flag + 2, strspn(flag + 2, "abcdefghijklmnopqrstuvwxyz0123456789-"))
                       : NULL;
}

static const char *with_members(Arena *arena, const char *text) {
    for (const char *flag = strstr(text, "--"); flag; flag = strstr(flag + 2, "--")) {
        const kiln_option *option = option_at(text, flag);
        if (option && option->member) {
            const char *dot = strchr(option->member, '.');
            const bool clears = option->type == KILN_OPTION_SWITCH && option->initial != 0;
            const int start = (int)(flag - text);
            const char *changed = kiln_arena_format(arena, "%.*s`%s%s`%s", start, text, dot ? dot + 1 : option->member,
                                                    clears ? " = false" : "", flag + 2 + strlen(option->name));
            text = changed ? changed : text;
            flag = text + start;
        }
    }
    return text;
}

void kiln_name_options_as_members(Report *report, uint32_t first) {
    for (uint32_t i = first; i < report->diagnostics.count; i++) {
        Diagnostic *diagnostic = &report->diagnostics.items[i];
        diagnostic->message = with_members(&report->arena, diagnostic->message);
        diagnostic->fix = with_members(&report->arena, kiln_code_fix(diagnostic->code));
    }
}
