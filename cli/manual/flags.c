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

bool is_choice(const char *text) {
    return text && strchr(text, '|') && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-|")];
}

void write_choices(FILE *out, const char *text) {
    for (; *text; text++) {
        fputc(*text == '|' ? ' ' : *text, out);
    }
}
