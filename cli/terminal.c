#include "terminal.h"

#include "os/console.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool is_control(uint32_t point) {
    return point < 0x20 || (point >= 0x7F && point < 0xA0) || point == 0x61C || point == 0x200E || point == 0x200F ||
           (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x206F);
}

// One character as it is shown.
typedef struct Glyph {
    char text[12];
    uint32_t point; // 0 for an escape
} Glyph;

static Glyph take_glyph(const char **text) {
    Glyph glyph = {0};
    int32_t decoded;
    const utf8proc_ssize_t taken = utf8proc_iterate((const uint8_t *)*text, -1, &decoded);
    const size_t length = taken > 0 ? (size_t)taken : 0;
    const uint32_t point = (uint32_t)decoded;
    if (length == 0 || is_control(point)) {
        snprintf(glyph.text, sizeof glyph.text, length > 1 ? "\\u%04X" : "\\x%02X",
                 length ? point : (unsigned char)**text);
    } else {
        memcpy(glyph.text, *text, length);
        glyph.point = point;
    }
    *text += length ? length : 1;
    return glyph;
}

void print_text(FILE *stream, const char *text) {
    while (*text) {
        fputs(take_glyph(&text).text, stream);
    }
}

// The selector U+FE0F turns the narrow symbol before it into a wide emoji.
static int width_of(const Glyph *glyph) {
    return glyph->point < 0x80      ? (int)strlen(glyph->text)
           : glyph->point == 0xFE0F ? 1
                                    : utf8proc_charwidth((int32_t)glyph->point);
}

Fitted fit_text(const char *text, int max_width) {
    static const char DOTS[] = "...";
    Fitted fitted = {0};
    size_t size = 0;
    size_t cut_size = 0; // of the longest start that leaves room for the dots
    int cut_width = 0;
    while (*text) {
        const Glyph glyph = take_glyph(&text);
        const size_t length = strlen(glyph.text);
        fitted.width += width_of(&glyph);
        if (fitted.width > max_width || size + length + sizeof DOTS > sizeof fitted.text) {
            memcpy(fitted.text + cut_size, DOTS, sizeof DOTS);
            fitted.width = cut_width + (int)strlen(DOTS);
            break;
        }
        memcpy(fitted.text + size, glyph.text, length);
        size += length;
        if (fitted.width + (int)strlen(DOTS) <= max_width) {
            cut_size = size;
            cut_width = fitted.width;
        }
    }
    return fitted;
}

void print_styled(FILE *stream, Style style, const char *text) {
    static const char *const CODES[] = {"1", "2", "32", "1;33", "1;31"};
    const char *no_color = getenv("NO_COLOR");
    const bool colored = style != STYLE_PLAIN && !(no_color && *no_color) && kiln_console_is_terminal(stream);
    if (colored) {
        fprintf(stream, "\033[%sm", CODES[style]);
    }
    print_text(stream, text);
    fputs(colored ? "\033[0m" : "", stream);
}

bool progress_bar_update(void *user, const char *file, const char *stage, size_t done, size_t total) {
    enum {
        WIDTH = 24
    };
    ProgressBar *bar = user;
    if (!file) {
        bar->files_done = done > bar->files_done ? done : bar->files_done;
        bar->file_count = total;
    }
    const double now = kiln_console_seconds();
    if (now - bar->last_drawn < 0.1) {
        return true;
    }
    if (bar->file_count > 1) {
        stage = "files";
        done = bar->files_done;
        total = bar->file_count;
    }
    const int filled = total ? (int)(done * WIDTH / total) : 0;
    fprintf(stderr, "\r[%.*s%*s] %zu/%zu %s\033[K", filled, "########################", WIDTH - filled, "", done, total,
            stage);
    fflush(stderr);
    bar->last_drawn = now;
    bar->is_visible = true;
    return true;
}

void progress_bar_clear(ProgressBar *bar) {
    if (bar->is_visible) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        bar->is_visible = false;
    }
}
