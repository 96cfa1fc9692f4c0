#include "table.h"

#include <math.h>
#include <string.h>

enum {
    MAX_ROWS = 20,
    NAME_WIDTH = 32,
    LIST_WIDTH = 56,
    VERBOSE_WIDTH = 120,
};

static void write_count(char *out, size_t room, double value) {
    char digits[32];
    const int count = snprintf(digits, sizeof digits, "%.0f", fmin(value, 1e20));
    size_t at = 0;
    for (int i = 0; i < count && at + 2 < room; i++) {
        if (i && (count - i) % 3 == 0) {
            out[at++] = ',';
        }
        out[at++] = digits[i];
    }
    out[at] = '\0';
}

static void write_size(char *out, size_t room, double bytes) {
    static const char *const UNITS[] = {"B", "kB", "MB", "GB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit < 3; unit++) {
        bytes /= 1000;
    }
    snprintf(out, room, "%.*f %s", unit && bytes < 100, bytes, UNITS[unit]);
}

Fitted format_number(double value, Notation notation) {
    Fitted cell = {0};
    if (isnan(value) || (value == 0 && (notation == AS_COUNT_IF_ANY || notation == AS_YES))) {
        return cell;
    }
    const size_t room = sizeof cell.text;
    switch (notation) {
    case AS_COUNT:
    case AS_COUNT_IF_ANY: write_count(cell.text, room, value); break;
    case AS_BYTES: write_size(cell.text, room, value); break;
    case AS_PERCENT: snprintf(cell.text, room, "%.1f%%", 100 * value); break;
    case AS_YES: snprintf(cell.text, room, "yes"); break;
    case AS_INDEX: snprintf(cell.text, room, "%.0f", value); break;
    default: snprintf(cell.text, room, fabs(value) >= 1e4 && fabs(value) < 1e9 ? "%.0f" : "%.4g", value + 0.0); break;
    }
    cell.width = (int)strlen(cell.text);
    return cell;
}

static bool is_text(const Column *column) {
    return column->notation == AS_NAME || column->notation == AS_LIST;
}

static Fitted cell_of(Row row, const Column *column, bool verbose) {
    const int room = verbose ? VERBOSE_WIDTH : column->notation == AS_NAME ? NAME_WIDTH : LIST_WIDTH;
    return is_text(column) ? fit_text(text_of(row, column->name), room)
                           : format_number(number(row, column->name), column->notation);
}

// The heading when `row` is NULL. A width of 0 hides a column.
static void print_line(const TableLayout *layout, const int *widths, const Row *row, bool verbose) {
    int blanks = 0;
    for (size_t c = 0; c < MAX_COLUMNS; c++) {
        const Column *column = &layout->columns[c];
        if (widths[c] == 0) {
            continue;
        }
        const Fitted cell = row ? cell_of(*row, column, verbose) : fit_text(column->heading, NAME_WIDTH);
        blanks += 2 + (is_text(column) ? 0 : widths[c] - cell.width);
        if (*cell.text) {
            printf("%*s", blanks, "");
            print_styled(stdout, row ? STYLE_PLAIN : STYLE_DIM, cell.text);
            blanks = 0;
        }
        blanks += is_text(column) ? widths[c] - cell.width : 0;
    }
    putchar('\n');
}

// The heaviest, heaviest first.
static void pick_rows(Row row, size_t count, const char *weight, size_t picked[MAX_ROWS]) {
    double weights[MAX_ROWS] = {0};
    for (row.index = 0; row.index < count; row.index++) {
        const double own = weight ? fmax(number(row, weight), 0) : 0;
        size_t at = row.index < MAX_ROWS ? row.index : MAX_ROWS;
        for (; at > 0 && weights[at - 1] < own; at--) {
            if (at < MAX_ROWS) {
                weights[at] = weights[at - 1];
                picked[at] = picked[at - 1];
            }
        }
        if (at < MAX_ROWS) {
            weights[at] = own;
            picked[at] = row.index;
        }
    }
}

void print_title(const char *title, size_t count) {
    putchar('\n');
    print_styled(stdout, STYLE_BOLD, title);
    printf(count ? " (%s)\n" : "\n", format_number((double)count, AS_COUNT).text);
}

void print_table(const kiln_report *report, const TableLayout *layout, bool verbose) {
    const size_t count = kiln_report_row_count(report, layout->table);
    const size_t shown = verbose || count <= MAX_ROWS + 4 ? count : MAX_ROWS;
    if (count == 0) {
        return;
    }
    Row row = {report, layout->table, 0};
    size_t picked[MAX_ROWS] = {0};
    pick_rows(row, shown < count ? count : 0, layout->weight, picked);
    int widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < shown; i++) {
        row.index = shown < count ? picked[i] : i;
        for (size_t c = 0; c < MAX_COLUMNS && layout->columns[c].name; c++) {
            const int width = cell_of(row, &layout->columns[c], verbose).width;
            widths[c] =
                width ? (int)fmax(fmax(width, widths[c]), (double)strlen(layout->columns[c].heading)) : widths[c];
        }
    }
    print_title(layout->title, layout->columns[0].notation == AS_INDEX ? count : 0);
    print_line(layout, widths, NULL, verbose);
    for (size_t i = 0; i < shown; i++) {
        row.index = shown < count ? picked[i] : i;
        print_line(layout, widths, &row, verbose);
    }
    if (shown < count) {
        printf("  and %s more%s; --verbose lists them\n", format_number((double)(count - shown), AS_COUNT).text,
               layout->weight ? ", none larger" : "");
    }
}
