#include "api/call.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)KILN_SEVERITY_NOTE == SEVERITY_NOTE && (int)KILN_SEVERITY_WARNING == SEVERITY_WARNING &&
                   (int)KILN_SEVERITY_ERROR == SEVERITY_ERROR,
               "severities are passed as they are");

kiln_report *kiln_report_create(void) {
    return kiln_heap_zeroed(1, sizeof(kiln_report));
}

void kiln_report_release(kiln_report *report) {
    for (uint32_t i = 0; i < report->files.count; i++) {
        kiln_report_clear(&report->files.items[i]->own);
    }
    kiln_heap_free(report->files.items);
    kiln_report_clear(&report->own);
    *report = (kiln_report){0};
}

void kiln_report_destroy(kiln_report *report) {
    if (report) {
        kiln_report_release(report);
        kiln_heap_free(report);
    }
}

kiln_report *kiln_report_add_file(kiln_report *report, const char *input, const char *output) {
    Arena *arena = &report->own.arena;
    const kiln_report entry = {.input = kiln_arena_text(arena, input, strlen(input)),
                               .output = output ? kiln_arena_text(arena, output, strlen(output)) : NULL,
                               .names_flags = report->names_flags};
    kiln_report *file = entry.input && (entry.output || !output) ? KILN_COPY(arena, kiln_report, &entry, 1) : NULL;
    return file && KILN_PUSH(report->files, file) ? file : NULL;
}

void kiln_report_totals(Report *report, uint64_t bytes_before, double bytes_after, double seconds) {
    static const TableShape TOTALS = {"totals", true, {"bytesBefore", "bytesAfter", "seconds"}};
    kiln_report_add_row(
        report, &TOTALS,
        (const Cell[]){KILN_NUMBER(bytes_before), KILN_NUMBER(bytes_after), KILN_NUMBER(rint(seconds * 1e4) / 1e4)});
}

void kiln_report_use_flag_names(kiln_report *report) {
    report->names_flags = true;
}

void kiln_report_add_usage_error(kiln_report *report, const char *message) {
    if (report && message) {
        kiln_diagnose(&report->own, CODE_BAD_OPTION, KILN_WHOLE_FILE, "%s", message);
    }
}

bool kiln_report_ok(const kiln_report *report) {
    bool ok = report->own.error_count == 0;
    for (uint32_t i = 0; ok && i < report->files.count; i++) {
        ok = report->files.items[i]->own.error_count == 0;
    }
    return ok;
}

size_t kiln_report_file_count(const kiln_report *report) {
    return report->files.count;
}

const kiln_report *kiln_report_file(const kiln_report *report, size_t index) {
    return index < report->files.count ? report->files.items[index] : NULL;
}

const char *kiln_report_input(const kiln_report *report) {
    return report->input;
}

const char *kiln_report_output(const kiln_report *report) {
    return report->output;
}

bool kiln_report_is_cached(const kiln_report *report) {
    return report->is_cached;
}

size_t kiln_report_diagnostic_count(const kiln_report *report) {
    return report->own.diagnostics.count;
}

const kiln_diagnostic *kiln_report_diagnostic(const kiln_report *report, size_t index) {
    return index < report->own.diagnostics.count ? (const kiln_diagnostic *)&report->own.diagnostics.items[index]
                                                 : NULL;
}

static const Diagnostic *inside(const kiln_diagnostic *diagnostic) {
    return (const Diagnostic *)diagnostic;
}

const char *kiln_diagnostic_code(const kiln_diagnostic *diagnostic) {
    return kiln_code_name(inside(diagnostic)->code);
}

kiln_severity kiln_diagnostic_severity(const kiln_diagnostic *diagnostic) {
    return (kiln_severity)inside(diagnostic)->severity;
}

kiln_finding_class kiln_diagnostic_class(const kiln_diagnostic *diagnostic) {
    return (kiln_finding_class)inside(diagnostic)->remedy;
}

kiln_finding_area kiln_diagnostic_area(const kiln_diagnostic *diagnostic) {
    return (kiln_finding_area)inside(diagnostic)->area;
}

bool kiln_diagnostic_is_fixed(const kiln_diagnostic *diagnostic) {
    return inside(diagnostic)->is_fixed;
}

const char *kiln_diagnostic_pointer(const kiln_diagnostic *diagnostic) {
    return inside(diagnostic)->pointer;
}

const char *kiln_diagnostic_name(const kiln_diagnostic *diagnostic) {
    return inside(diagnostic)->name;
}

const char *kiln_diagnostic_message(const kiln_diagnostic *diagnostic) {
    return inside(diagnostic)->message;
}

const char *kiln_diagnostic_fix(const kiln_diagnostic *diagnostic) {
    return inside(diagnostic)->fix ? inside(diagnostic)->fix : kiln_code_fix(inside(diagnostic)->code);
}

size_t kiln_report_row_count(const kiln_report *report, const char *table) {
    const Table *found = kiln_report_table(&report->own, table);
    return found ? found->cells.count / found->width : 0;
}

static Cell cell_at(const kiln_report *report, const char *table, size_t row, const char *column) {
    const Table *found = row < kiln_report_row_count(report, table) ? kiln_report_table(&report->own, table) : NULL;
    for (uint32_t i = 0; found && i < found->width; i++) {
        if (strcmp(found->shape->columns[i], column) == 0) {
            return found->cells.items[row * found->width + i];
        }
    }
    return KILN_TEXT(NULL);
}

double kiln_report_number(const kiln_report *report, const char *table, size_t row, const char *column) {
    return cell_at(report, table, row, column).number;
}

const char *kiln_report_text(const kiln_report *report, const char *table, size_t row, const char *column) {
    return cell_at(report, table, row, column).text;
}
