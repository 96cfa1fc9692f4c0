// Writes the man page, the completions, the schema and the manual's tables, all from the table of options.
#pragma once

#include "../help.h"

void write_man_page(FILE *out);
void write_bash_completion(FILE *out);
void write_zsh_completion(FILE *out);
void write_schema(FILE *out);
// Copies a page of the manual, with its tables written anew. Prints the cause of a failure.
bool write_page(FILE *in, FILE *out);

// Whether the command takes --no-FLAG for it.
bool can_be_undone(const Command *command, const kiln_option *option);
// The next literal word from `text` on, among those that '|' separates, or NULL. Capitals stand for the user's text.
const char *next_choice(const char *text, size_t *length);
// Whether a value or a usage lists literal words, as "file|mesh" and "N|all" do. NULL does not.
bool has_choices(const char *text);
// With spaces between them.
void write_choices(FILE *out, const char *text);
