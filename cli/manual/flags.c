// What the tables say about a flag, beyond its own columns.
#include "manual.h"

#include <string.h>

char short_form(const Flag *flag) {
    const char *mention = strstr(flag->help, " for short");
    if (!mention || mention - flag->help < 2 || mention[-2] != '-') {
        return 0;
    }
    return mention[-1];
}

bool takes_folder(const Flag *flag) {
    return flag->value && strcmp(flag->value, "DIR") == 0;
}

bool takes_path(const Flag *flag) {
    const char *value = flag->value;
    return value && (takes_folder(flag) || strstr(value, "PATH") || strstr(value, "FILE") || strstr(value, "X."));
}

bool can_be_undone(const Command *command, const Flag *flag) {
    if (!(command->bit & (BAKE | BUILD) & flag->commands) || strstr(flag->name, "-no-")) {
        return false;
    }
    for (const Flag *other = FLAGS; other->name; other++) {
        if (strncmp(other->name, "--no-", 5) == 0 && strcmp(other->name + 5, flag->name + 2) == 0) {
            return false; // that is a flag of its own
        }
    }
    return true;
}

// Finds the next literal word from `text` on, among those that '|' separates. Capitals stand for the user's own text.
static const char *next_choice(const char *text, size_t *length) {
    while (*text) {
        *length = strcspn(text, "|");
        if (*length && strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == *length) {
            return text;
        }
        text += *length + (text[*length] == '|');
    }
    return NULL;
}

bool has_choices(const char *text) {
    size_t length = 0;
    return text && next_choice(text, &length);
}

void write_choices(FILE *out, const char *text) {
    size_t length = 0;
    const char *separator = "";
    for (const char *word = next_choice(text, &length); word; word = next_choice(word + length, &length)) {
        fprintf(out, "%s%.*s", separator, (int)length, word);
        separator = " ";
    }
}
