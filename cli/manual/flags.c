// What the completions need to know about a flag.
#include "manual.h"

#include <string.h>

bool can_be_undone(const Command *command, const kiln_option *option) {
    kiln_config *config = kiln_config_create(command->name, NULL);
    char name[64];
    snprintf(name, sizeof name, "no-%s", option->name);
    bool can = kiln_config_set(config, name, NULL, NULL) == KILN_OK;
    kiln_config_destroy(config);
    FOR_EACH_OPTION (other, command) {
        can &= strcmp(other->name, name) != 0; // that is a flag of its own
    }
    return can;
}

const char *next_choice(const char *text, size_t *length) {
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
