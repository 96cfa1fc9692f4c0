// What a sheet holds: strips, each in a band of rows, from the top down.
#pragma once

#include "author/trim/sheet.h"
#include "author/trim/tile.h"
#include "os/thread.h"

enum {
    KILN_PLAIN_STRIP = 0
};

typedef struct TrimStrip {
    const char *name;
    const char *credit;
    const struct Pattern *pattern; // NULL for a user's strip, which has its tile already
    PatternTile tile;
    bool is_card;

    // In texels. The body starts a gutter below the band's top, and the rest of the band continues it.
    uint32_t top;
    uint32_t rows;
    uint32_t left;
    uint32_t columns;
    uint32_t body_rows;

    uint32_t cell_count;  // of cards, side by side
    uint32_t cell_margin; // on each side of a cell, outside its unit square
    double span;          // the metres across the sheet
    double height;        // the metres up the body
} TrimStrip;

struct kiln_sheet {
    Arena arena;
    uint64_t seed;
    uint32_t width;
    uint32_t gutter; // the rows by which a strip continues above and below its body
    KILN_ARRAY(TrimStrip) strips;
    Mutex lock; // over the images
    Arena image_arena;
    SheetImages images; // empty until painted
};

static inline uint32_t kiln_sheet_used_rows(const kiln_sheet *sheet) {
    const TrimStrip *last = &sheet->strips.items[sheet->strips.count - 1];
    return last->top + last->rows;
}

// A round number, so that mip texels keep to the bands' borders.
static inline uint32_t kiln_sheet_height(const kiln_sheet *sheet) {
    return (uint32_t)kiln_align_up(kiln_sheet_used_rows(sheet), sheet->width / 4);
}

// Gives the strip its tile and its sizes. False after adding an error, or when memory runs out.
bool kiln_strip_import(const kiln_sheet *sheet, const kiln_strip *given, Arena *arena, TrimStrip *strip,
                       Report *report);
