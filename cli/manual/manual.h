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
// Whether the command takes --no-FLAG for it.
bool can_be_undone(const Command *command, const Flag *flag);
// Whether a value or a usage lists literal words, as "file|mesh" and "N|all" do. NULL does not.
bool has_choices(const char *text);
// With spaces between them.
void write_choices(FILE *out, const char *text);
