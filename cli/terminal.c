#include "terminal.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

static bool is_terminal(FILE *stream) {
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

// The length of the sequence, or 0 if it is not UTF-8.
static size_t decode(const unsigned char *text, uint32_t *point) {
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t length = *text < 0x80   ? 1
                          : *text < 0xC0 ? 0
                          : *text < 0xE0 ? 2
                          : *text < 0xF0 ? 3
                          : *text < 0xF8 ? 4
                                         : 0;
    *point = length == 1 ? *text : *text & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        *point = *point << 6 | (text[i] & 0x3F);
    }
    return *point >= LEAST[length] && *point <= 0x10FFFF && (*point < 0xD800 || *point > 0xDFFF) ? length : 0;
}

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
    uint32_t point;
    const size_t length = decode((const unsigned char *)*text, &point);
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

// The output is UTF-8 whatever the user's locale. A character that the system does not know may be wide.
static int width_of(const Glyph *glyph) {
    static locale_t utf8;
    if (glyph->point < 0x80) {
        return (int)strlen(glyph->text);
    }
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(utf8);
    const int width = wcwidth((wchar_t)glyph->point);
    uselocale(before);
    // The selector turns the narrow symbol before it into a wide emoji.
    return glyph->point == 0xFE0F ? 1 : width >= 0 ? width : glyph->point < 0x1100 ? 1 : 2;
}

Fitted fit_text(const char *text, int most_width) {
    static const char DOTS[] = "...";
    Fitted fitted = {0};
    size_t size = 0;
    size_t cut_size = 0; // of the longest start that leaves room for the dots
    int cut_width = 0;
    while (*text) {
        const Glyph glyph = take_glyph(&text);
        const size_t length = strlen(glyph.text);
        fitted.width += width_of(&glyph);
        if (fitted.width > most_width || size + length + sizeof DOTS > sizeof fitted.text) {
            memcpy(fitted.text + cut_size, DOTS, sizeof DOTS);
            fitted.width = cut_width + (int)strlen(DOTS);
            break;
        }
        memcpy(fitted.text + size, glyph.text, length);
        size += length;
        if (fitted.width + (int)strlen(DOTS) <= most_width) {
            cut_size = size;
            cut_width = fitted.width;
        }
    }
    return fitted;
}

void print_styled(FILE *stream, Style style, const char *text) {
    static const char *const CODES[] = {"1", "2", "32", "1;33", "1;31"};
    const char *no_color = getenv("NO_COLOR");
    const bool colored = style != STYLE_PLAIN && !(no_color && *no_color) && is_terminal(stream);
    if (colored) {
        fprintf(stream, "\033[%sm", CODES[style]);
    }
    print_text(stream, text);
    fputs(colored ? "\033[0m" : "", stream);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool progress_bar_is_possible(void) {
    return is_terminal(stderr);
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
    const double now = seconds_now();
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
