// What an operation has to say: diagnostics, and tables of figures.
//
// A function that takes a report returns false after adding an error. False with no new error means that memory ran
// out or the work was cancelled; the public entry point adds that diagnostic.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/codes.h"

// The object that a diagnostic is about. Zero is the file as a whole.
typedef struct Place {
    const char *list; // a top-level array such as "meshes", or NULL
    uint32_t index;
    const char *below; // the rest of the JSON pointer, from its slash, or NULL
    const char *name;
} Place;

#define KILN_WHOLE_FILE ((Place){0})

typedef struct Diagnostic {
    Code code;
    Severity severity;
    Area area;
    Remedy remedy;
    bool is_fixed;
    const char *pointer;
    const char *name;
    const char *message;
    const char *fix; // NULL for that of the code
} Diagnostic;

// Text when `text` is set; otherwise a number, or nothing if that is NaN.
typedef struct Cell {
    const char *text;
    double number;
} Cell;

#define KILN_NUMBER(value) ((Cell){.number = (double)(value)})
#define KILN_TEXT(value) ((Cell){.text = (value), .number = __builtin_nan("")})

enum {
    KILN_MAX_COLUMNS = 16
};

typedef struct TableShape {
    const char *name;
    bool single; // one row, which JSON shows as an object
    const char *columns[KILN_MAX_COLUMNS];
} TableShape;

typedef struct Table {
    const TableShape *shape;
    uint32_t width;
    KILN_ARRAY(Cell) cells;
} Table;

// What becomes of findings.
typedef enum FindingMode {
    FINDINGS_SILENT, // they are left out
    FINDINGS_CHECKING,
    FINDINGS_STRICT,  // as checking, and a warning fails the file
    FINDINGS_FIXING,  // those that can be fixed are notes, and the other faults are warnings
    FINDINGS_WARNING, // faults are warnings, and none is fixed
} FindingMode;

// Zero is an empty report. One thread uses it at a time.
typedef struct Report {
    Arena arena;
    KILN_ARRAY(Diagnostic) diagnostics;
    KILN_ARRAY(Table) tables;
    uint32_t error_count;
    Code last_error;
    FindingMode finding_mode;
} Report;

// Returns false, so that a caller can end with `return kiln_diagnose(...)`.
KILN_PRINTF(4, 5) bool kiln_diagnose(Report *report, Code code, Place place, const char *format, ...);

// Adds a finding, as the report's finding mode has it. Returns whether the caller is to repair it.
KILN_PRINTF(4, 5) bool kiln_find(Report *report, Code code, Place place, const char *format, ...);
// The same for a case that cannot be repaired, though others of its code can.
KILN_PRINTF(4, 5) void kiln_find_blocking(Report *report, Code code, Place place, const char *format, ...);

static inline bool kiln_is_checking(const Report *report) {
    return report->finding_mode == FINDINGS_CHECKING || report->finding_mode == FINDINGS_STRICT;
}

// Copies one cell for each column of `shape`, which must outlive the report.
void kiln_report_add_row(Report *report, const TableShape *shape, const Cell *cells);
const Table *kiln_report_table(const Report *report, const char *name);
void kiln_report_clear(Report *report);

const char *kiln_code_name(Code code);
const char *kiln_code_fix(Code code);
const char *kiln_severity_word(Severity severity);
const char *kiln_area_word(Area area);
const char *kiln_remedy_word(Remedy remedy);

static inline const char *kiln_plural(size_t count) {
    return count == 1 ? "" : "s";
}
