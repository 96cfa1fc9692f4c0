// The list of strips, and where each lies.
#include "author/trim/layout.h"
#include "options/table.h"

#include "api/call.h"
#include "author/trim/pattern.h"
#include "options/settings.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_WIDTH = 256,
    MAX_WIDTH = 4096
};

static const kiln_sheet_options SHEET_DEFAULTS = {.width = 1024};

void kiln_sheet_options_init(kiln_sheet_options *options) {
    *options = SHEET_DEFAULTS;
}

void kiln_strip_init(kiln_strip *strip) {
    *strip = (kiln_strip){.roughness = 0.8, .width = 1};
}

static TrimStrip built_in_strip(const kiln_sheet *sheet, const Pattern *pattern) {
    const float density = (float)sheet->width / KILN_SHEET_METRES;
    const uint32_t rows = (uint32_t)(pattern->height * density);
    TrimStrip strip = {pattern->name,     .pattern = pattern,        .columns = sheet->width,
                       .body_rows = rows, .span = KILN_SHEET_METRES, .height = pattern->height};
    strip.rows = rows + 2 * sheet->gutter;
    if (pattern->card) {
        // A cell includes its gutters.
        strip.is_card = true;
        strip.columns = (uint32_t)(pattern->width * density);
        strip.cell_count = strip.columns / rows;
        strip.cell_margin = sheet->gutter;
        strip.rows = rows;
        strip.body_rows = rows - 2 * strip.cell_margin;
    }
    return strip;
}

static bool add_built_in_strips(kiln_sheet *sheet) {
    size_t count;
    const Pattern *patterns = kiln_patterns(&count);
    if (!KILN_RESERVE(sheet->strips, count)) {
        return false;
    }
    uint32_t top = 0;
    uint32_t left = 0;
    for (size_t i = 0; i < count; i++) {
        TrimStrip strip = built_in_strip(sheet, &patterns[i]);
        strip.top = top;
        strip.left = left;
        KILN_APPEND(sheet->strips, strip);
        left = (left + strip.columns) % sheet->width;
        top += left ? 0 : strip.rows;
    }
    return true;
}

static bool create(const kiln_sheet_options *given, kiln_sheet **result, Report *report) {
    if (!result) {
        return REFUSE(report, "a required argument is NULL");
    }
    *result = NULL;
    const kiln_sheet_options options = given ? *given : SHEET_DEFAULTS;
    if (options.width < MIN_WIDTH || options.width > MAX_WIDTH || options.width & (options.width - 1)) {
        return REFUSE(report, "a trim sheet's width must be a power of two from %d to %d, not %u", MIN_WIDTH, MAX_WIDTH,
                      options.width);
    }
    kiln_sheet *sheet = kiln_heap_zeroed(1, sizeof *sheet);
    if (!sheet) {
        return false;
    }
    sheet->seed = options.seed;
    sheet->width = options.width;
    sheet->gutter = options.width / 128;
    kiln_mutex_init(&sheet->lock);
    if (!add_built_in_strips(sheet)) {
        kiln_sheet_destroy(sheet);
        return false;
    }
    *result = sheet;
    return true;
}

kiln_status kiln_sheet_create(const kiln_sheet_options *options, kiln_sheet **sheet, kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    return kiln_call_end(&call, create(options, sheet, call.work.report));
}

void kiln_sheet_destroy(kiln_sheet *sheet) {
    if (sheet) {
        kiln_mutex_destroy(&sheet->lock);
        kiln_arena_free(&sheet->image_arena);
        kiln_arena_free(&sheet->arena);
        kiln_heap_free(sheet->strips.items);
        kiln_heap_free(sheet);
    }
}

static bool check_strip(const kiln_sheet *sheet, const kiln_strip *strip, Report *report) {
    if (!strip->name || !*strip->name) {
        return kiln_diagnose(report, CODE_STRIP_INVALID, KILN_WHOLE_FILE, "a strip has no name");
    }
    const char *fault = NULL;
    if (kiln_sheet_find(sheet, strip->name) != KILN_NONE) {
        fault = "has the name of one that the sheet has already";
    } else if (!(strip->width >= 0.001 && strip->width <= 10000)) {
        fault = "needs a width from 0.001 to 10000 metres";
    } else if (!(strip->roughness >= 0 && strip->roughness <= 1 && strip->metalness >= 0 && strip->metalness <= 1)) {
        fault = "needs a roughness and a metalness from 0 to 1";
    } else if (!strip->color.bytes) {
        fault = "has no colour image";
    }
    return !fault || kiln_diagnose(report, CODE_STRIP_INVALID, KILN_WHOLE_FILE, "strip \"%s\" %s", strip->name, fault);
}

static bool append_strip(kiln_sheet *sheet, const kiln_strip *given, Arena *arena, Report *report) {
    TrimStrip strip = {.top = kiln_sheet_used_rows(sheet), .is_card = given->is_card};
    if (!kiln_strip_import(sheet, given, arena, &strip, report)) {
        return false;
    }
    if (strip.top + strip.rows > KILN_MAX_IMAGE_SIDE) {
        return kiln_diagnose(report, CODE_SHEET_FULL, KILN_WHOLE_FILE,
                             "strip \"%s\" needs %u rows, and the sheet has %u left", given->name, strip.rows,
                             KILN_MAX_IMAGE_SIDE - strip.top);
    }
    strip.name = kiln_arena_text(arena, given->name, strlen(given->name));
    if (given->credit && *given->credit) {
        strip.credit = kiln_arena_text(arena, given->credit, strlen(given->credit));
    }
    return !arena->failed && KILN_PUSH(sheet->strips, strip);
}

static bool add_strip(kiln_sheet *sheet, const kiln_strip *given, Report *report) {
    if (!sheet || !given) {
        return REFUSE(report, "a required argument is NULL");
    }
    kiln_strip strip = *given;
    Arena arena = {0};
    if (!check_strip(sheet, &strip, report) || !append_strip(sheet, &strip, &arena, report)) {
        kiln_arena_free(&arena);
        return false;
    }
    kiln_arena_adopt(&sheet->arena, &arena);
    sheet->images = (SheetImages){0};
    return true;
}

kiln_status kiln_sheet_add_strip(kiln_sheet *sheet, const kiln_strip *strip, kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    return kiln_call_end(&call, add_strip(sheet, strip, call.work.report));
}

size_t kiln_sheet_strip_count(const kiln_sheet *sheet) {
    return sheet ? sheet->strips.count : 0;
}

const char *kiln_sheet_strip_name(const kiln_sheet *sheet, size_t index) {
    return index < kiln_sheet_strip_count(sheet) ? sheet->strips.items[index].name : NULL;
}

uint32_t kiln_sheet_find(const kiln_sheet *sheet, const char *name) {
    if (!name) {
        return KILN_PLAIN_STRIP;
    }
    for (uint32_t i = 0; i < kiln_sheet_strip_count(sheet); i++) {
        if (strcmp(sheet->strips.items[i].name, name) == 0) {
            return i;
        }
    }
    return KILN_NONE;
}

const char *kiln_sheet_credit(const kiln_sheet *sheet, uint32_t strip) {
    return strip < kiln_sheet_strip_count(sheet) ? sheet->strips.items[strip].credit : NULL;
}
