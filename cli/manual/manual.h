// Writes the man page and the completions from the tables of commands and flags, when kiln is built.
#pragma once

#include "../request.h"

#include <stdio.h>

void write_man_page(FILE *out);
void write_bash_completion(FILE *out);
void write_zsh_completion(FILE *out);

// The letter of the short form, or 0.
char short_form(const Flag *flag);
// Whether the flag's value names a file or a folder, or may.
bool takes_path(const Flag *flag);
bool takes_folder(const Flag *flag);
// Whether a value or a usage is a list of literal words, such as "file|mesh". NULL is not.
bool is_choice(const char *text);
// With spaces between them.
void write_choices(FILE *out, const char *text);
