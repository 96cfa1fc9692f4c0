#include "base/report.h"

#include <string.h>

static const struct {
    const char *name;
    Severity severity;
    Area area;
    Remedy remedy;
    const char *fix;
} CODES[] = {
#define CODE_ROW(name, severity, fix) {"KILN_" #name, SEVERITY_##severity, AREA_NONE, REMEDY_NONE, fix},
#define FINDING_ROW(name, severity, area, remedy, fix)                                                                 \
    {"KILN_" #name, SEVERITY_##severity, AREA_##area, REMEDY_##remedy, fix},
    KILN_CODES(CODE_ROW) KILN_FINDINGS(FINDING_ROW)
#undef FINDING_ROW
#undef CODE_ROW
};

const char *kiln_code_name(Code code) {
    return CODES[code].name;
}

const char *kiln_code_fix(Code code) {
    return CODES[code].fix;
}

const char *kiln_area_word(Area area) {
    static const char *const WORDS[] = {"", "format", "limit", "budget", "advice"};
    return WORDS[area];
}

const char *kiln_remedy_word(Remedy remedy) {
    static const char *const WORDS[] = {"", "blocking", "lossless", "lossy", "advice"};
    return WORDS[remedy];
}

const char *kiln_severity_word(Severity severity) {
    static const char *const WORDS[] = {"note", "warning", "error"};
    return WORDS[severity];
}

static const char *keep_text(Report *report, const char *text) {
    return kiln_arena_text(&report->arena, text ? text : "", text ? strlen(text) : 0);
}

KILN_PRINTF(4, 0)
static void add(Report *report, Diagnostic diagnostic, Place place, const char *format, va_list arguments) {
    if (diagnostic.severity >= (report->finding_mode == FINDINGS_STRICT ? SEVERITY_WARNING : SEVERITY_ERROR)) {
        report->error_count++;
        report->last_error = diagnostic.code;
    }
    diagnostic.name = keep_text(report, place.name);
    diagnostic.pointer = place.list ? kiln_arena_format(&report->arena, "/%s/%u%s", place.list, place.index,
                                                        place.below ? place.below : "")
                                    : keep_text(report, place.below);
    diagnostic.message = kiln_arena_vformat(&report->arena, format, arguments);
    if (!diagnostic.name || !diagnostic.pointer || !diagnostic.message || !KILN_PUSH(report->diagnostics, diagnostic)) {
        report->arena.failed = true;
    }
}

// Outside a check, a fault that kiln can carry through does not fail the file.
static Diagnostic describe(const Report *report, Code code) {
    Diagnostic diagnostic = {code, CODES[code].severity, CODES[code].area, .remedy = CODES[code].remedy};
    if (diagnostic.area != AREA_NONE && !kiln_is_checking(report)) {
        diagnostic.severity = KILN_MIN(diagnostic.severity, SEVERITY_WARNING);
    } else if (diagnostic.area == AREA_NONE && kiln_is_checking(report)) {
        diagnostic.area = diagnostic.severity == SEVERITY_ERROR ? AREA_FORMAT : AREA_ADVICE;
        diagnostic.remedy = diagnostic.severity == SEVERITY_ERROR ? REMEDY_BLOCKING : REMEDY_ADVICE;
    }
    return diagnostic;
}

bool kiln_diagnose(Report *report, Code code, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(report, describe(report, code), place, format, arguments);
    va_end(arguments);
    return false;
}

bool kiln_find(Report *report, Code code, Place place, const char *format, ...) {
    Diagnostic finding = describe(report, code);
    if (report->finding_mode == FINDINGS_SILENT || (finding.remedy == REMEDY_ADVICE && !kiln_is_checking(report))) {
        return false;
    }
    finding.is_fixed = report->finding_mode == FINDINGS_FIXING && finding.remedy != REMEDY_BLOCKING;
    finding.severity = finding.is_fixed ? SEVERITY_NOTE : finding.severity;
    va_list arguments;
    va_start(arguments, format);
    add(report, finding, place, format, arguments);
    va_end(arguments);
    return finding.is_fixed;
}

void kiln_find_blocking(Report *report, Code code, Place place, const char *format, ...) {
    Diagnostic finding = describe(report, code);
    finding.remedy = REMEDY_BLOCKING;
    if (report->finding_mode != FINDINGS_SILENT) {
        va_list arguments;
        va_start(arguments, format);
        add(report, finding, place, format, arguments);
        va_end(arguments);
    }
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
        kiln_heap_free(report->tables.items[i].cells.items);
    }
    kiln_heap_free(report->tables.items);
    kiln_heap_free(report->diagnostics.items);
    kiln_arena_free(&report->arena);
    *report = (Report){0};
}
