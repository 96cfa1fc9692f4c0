#include "inspect/render/label.h"

#include <stdio.h>
#include <string.h>

enum {
    GLYPH_WIDTH = 5,
    GLYPH_HEIGHT = 7,
    ADVANCE = GLYPH_WIDTH + 1,
    BORDER = 2,
    PANEL_WIDTH_PER_SCALE = 220
};

static const char LETTERS[] = "0123456789LODTRIS:, ";

// Rows from the top, with the leftmost dot in the highest of five bits.
static const uint8_t GLYPHS[sizeof LETTERS - 1][GLYPH_HEIGHT] = {
    {14, 17, 19, 21, 25, 17, 14}, {4, 12, 4, 4, 4, 4, 14},
    {14, 17, 1, 2, 4, 8, 31},     {30, 1, 1, 14, 1, 1, 30},
    {2, 6, 10, 18, 31, 2, 2},     {31, 16, 30, 1, 1, 17, 14},
    {6, 8, 16, 30, 17, 17, 14},   {31, 1, 2, 4, 8, 8, 8},
    {14, 17, 17, 14, 17, 17, 14}, {14, 17, 17, 15, 1, 2, 12},
    {16, 16, 16, 16, 16, 16, 31}, {14, 17, 17, 17, 17, 17, 14},
    {30, 17, 17, 17, 17, 17, 30}, {31, 4, 4, 4, 4, 4, 4},
    {30, 17, 17, 30, 20, 18, 17}, {14, 4, 4, 4, 4, 4, 14},
    {15, 16, 16, 14, 1, 1, 30},   {0, 4, 0, 0, 0, 4, 0},
    {0, 0, 0, 0, 0, 4, 8},        {0},
};

// Left of the text and above it, x and y have wrapped round.
static bool is_inked(const char *text, size_t length, size_t x, size_t y) {
    const char *letter = x / ADVANCE < length && y < GLYPH_HEIGHT ? strchr(LETTERS, text[x / ADVANCE]) : NULL;
    return letter && (GLYPHS[letter - LETTERS][y] << x % ADVANCE >> (GLYPH_WIDTH - 1) & 1);
}

static void write_text(const Bitmap *panel, const char *text) {
    static const uint8_t COLORS[2][4] = {{32, 36, 42, 255}, {255, 255, 255, 255}};
    const size_t length = strlen(text);
    const size_t scale = KILN_MAX(KILN_MIN(panel->width, panel->height) / PANEL_WIDTH_PER_SCALE, 1);
    const size_t width = KILN_MIN((BORDER + length * ADVANCE - 1 + BORDER) * scale, panel->width);
    const size_t height = KILN_MIN((BORDER + GLYPH_HEIGHT + BORDER) * scale, panel->height);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            const bool inked = is_inked(text, length, x / scale - BORDER, y / scale - BORDER);
            memcpy(panel->rgba + (y * panel->width + x) * 4, COLORS[inked], 4);
        }
    }
}

void kiln_label_level(const Bitmap *panel, uint32_t level, size_t triangles) {
    char text[64];
    size_t unit = 1;
    while (triangles / unit >= 1000) {
        unit *= 1000;
    }
    size_t length = (size_t)snprintf(text, sizeof text, "LOD %u: %zu", level, triangles / unit);
    for (unit /= 1000; unit > 0; unit /= 1000) {
        length += (size_t)snprintf(text + length, sizeof text - length, ",%03zu", triangles / unit % 1000);
    }
    snprintf(text + length, sizeof text - length, " TRIS");
    write_text(panel, text);
}
