#include "base/report.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    Severity severity;
    const char *fix;
} CODES[] = {
#define CODE_ROW(name, severity, fix) {"KILN_" #name, SEVERITY_##severity, fix},
    KILN_CODES(CODE_ROW)
#undef CODE_ROW
};

const char *kiln_code_name(Code code) {
    return CODES[code].name;
}

const char *kiln_code_fix(Code code) {
    return CODES[code].fix;
}

Severity kiln_code_severity(Code code) {
    return CODES[code].severity;
}

const char *kiln_severity_word(Severity severity) {
    static const char *const WORDS[] = {"note", "warning", "error"};
    return WORDS[severity];
}

static const char *keep_text(Report *report, const char *text) {
    return kiln_arena_text(&report->arena, text ? text : "", text ? strlen(text) : 0);
}

bool kiln_diagnose(Report *report, Code code, Place place, const char *format, ...) {
    if (kiln_code_severity(code) == SEVERITY_ERROR) {
        report->error_count++;
        report->last_error = code;
    }
    Diagnostic diagnostic = {.code = code, .name = keep_text(report, place.name)};
    diagnostic.pointer = place.list ? kiln_arena_format(&report->arena, "/%s/%u%s", place.list, place.index,
                                                        place.below ? place.below : "")
                                    : keep_text(report, place.below);
    va_list arguments;
    va_start(arguments, format);
    diagnostic.message = kiln_arena_vformat(&report->arena, format, arguments);
    va_end(arguments);
    if (!diagnostic.name || !diagnostic.pointer || !diagnostic.message || !KILN_PUSH(report->diagnostics, diagnostic)) {
        report->arena.failed = true;
    }
    return false;
}

static Table *table_for(Report *report, const TableShape *shape) {
    for (uint32_t i = 0; i < report->tables.count; i++) {
        if (report->tables.items[i].shape == shape) {
            return &report->tables.items[i];
        }
    }
    Table table = {.shape = shape};
    while (table.width < KILN_MAX_COLUMNS && shape->columns[table.width]) {
        table.width++;
    }
    return KILN_PUSH(report->tables, table) ? &report->tables.items[report->tables.count - 1] : NULL;
}

void kiln_report_add_row(Report *report, const TableShape *shape, const Cell *cells) {
    Table *table = table_for(report, shape);
    if (!table || !KILN_RESERVE(table->cells, table->width)) {
        report->arena.failed = true;
        return;
    }
    if (shape->single) {
        table->cells.count = 0;
    }
    for (uint32_t i = 0; i < table->width; i++) {
        Cell cell = cells[i];
        cell.text = cell.text ? keep_text(report, cell.text) : NULL;
        KILN_APPEND(table->cells, cell);
    }
}

const Table *kiln_report_table(const Report *report, const char *name) {
    for (uint32_t i = 0; i < report->tables.count; i++) {
        if (strcmp(report->tables.items[i].shape->name, name) == 0) {
            return &report->tables.items[i];
        }
    }
    return NULL;
}

void kiln_report_clear(Report *report) {
    for (uint32_t i = 0; i < report->tables.count; i++) {
        free(report->tables.items[i].cells.items);
    }
    free(report->tables.items);
    free(report->diagnostics.items);
    kiln_arena_free(&report->arena);
    *report = (Report){0};
}
