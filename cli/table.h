// A table of the report in aligned columns, and the figures in it as people write them.
#pragma once

#include "terminal.h"

typedef struct Row {
    const kiln_report *report;
    const char *table;
    size_t index;
} Row;

static inline double number(Row row, const char *column) {
    return kiln_report_number(row.report, row.table, row.index, column);
}

// Empty when there is none.
static inline const char *text_of(Row row, const char *column) {
    const char *text = kiln_report_text(row.report, row.table, row.index, column);
    return text ? text : "";
}

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

typedef enum Notation {
    AS_NAME,
    AS_LIST, // text, which gets more room
    AS_INDEX,
    AS_COUNT,
    AS_COUNT_IF_ANY,
    AS_REAL,
    AS_BYTES,
    AS_PERCENT,
    AS_YES,
} Notation;

// Empty for NaN.
Fitted format_number(double value, Notation notation);

typedef struct Column {
    const char *heading;
    const char *name;
    Notation notation;
} Column;

enum {
    MAX_COLUMNS = 10
};

typedef struct TableLayout {
    const char *title;
    const char *table;
    Column columns[MAX_COLUMNS];
    const char *weight; // the column that picks the rows of a table that is cut short; NULL for the first rows
} TableLayout;

// Leaves out a table without rows, and columns that are empty throughout.
void print_table(const kiln_report *report, const TableLayout *layout, bool verbose);
void print_title(const char *title, size_t count);
