// Colour, the progress bar, and text from files made harmless.
#pragma once

#include <kiln/kiln.h>
#include <stdio.h>

typedef enum Style {
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_ERROR,
    STYLE_PLAIN,
} Style;

// Control characters, direction overrides and bytes that are not UTF-8 are shown as escapes.
void print_text(FILE *stream, const char *text);

typedef struct Fitted {
    char text[512];
    int width; // in the terminal's columns
} Fitted;

// As print_text shows it, cut to `max_width` columns with "..." if need be.
Fitted fit_text(const char *text, int max_width);

// In colour on a terminal, unless NO_COLOR is set.
void print_styled(FILE *stream, Style style, const char *text);

typedef struct ProgressBar {
    size_t files_done;
    size_t file_count;
    double last_drawn;
    bool is_visible;
} ProgressBar;

// A kiln_progress_callback over a ProgressBar.
bool progress_bar_update(void *user, const char *file, const char *stage, size_t done, size_t total);
void progress_bar_clear(ProgressBar *bar);
