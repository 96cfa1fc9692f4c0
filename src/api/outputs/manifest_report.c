#include "api/outputs/manifest.h"

static bool holds_paths(const TableShape *shape, uint32_t column) {
    return strcmp(shape->name, "levelFiles") == 0 && strcmp(shape->columns[column], "output") == 0;
}

static void put_diagnostic(ByteBuffer *receipt, const Diagnostic *diagnostic) {
    PUT_VALUE(receipt, diagnostic->code);
    PUT_VALUE(receipt, diagnostic->severity);
    PUT_VALUE(receipt, diagnostic->area);
    PUT_VALUE(receipt, diagnostic->remedy);
    put_count(receipt, diagnostic->is_fixed);
    put_text(receipt, diagnostic->pointer);
    put_text(receipt, diagnostic->name);
    put_text(receipt, diagnostic->message);
}

static void put_table(const CachedBake *bake, ByteBuffer *receipt, const Table *table) {
    put_text(receipt, table->shape->name);
    put_count(receipt, table->shape->single);
    put_count(receipt, table->width);
    for (uint32_t i = 0; i < table->width; i++) {
        put_text(receipt, table->shape->columns[i]);
    }
    const uint32_t rows = table->width ? table->cells.count / table->width : 0;
    put_count(receipt, rows);
    for (uint32_t i = 0; rows && i < table->cells.count; i++) {
        const Cell *cell = &table->cells.items[i];
        PUT_VALUE(receipt, cell->number);
        if (holds_paths(table->shape, i % table->width)) {
            kiln_receipt_put_path(bake, receipt, cell->text);
        } else {
            put_text(receipt, cell->text);
        }
    }
}

void kiln_receipt_put_report(const CachedBake *bake, ByteBuffer *receipt) {
    const Report *report = bake->work->report;
    const Table *totals = kiln_report_table(report, "totals");
    put_count(receipt, (uint64_t)totals->cells.items[0].number);
    PUT_VALUE(receipt, totals->cells.items[1].number);
    put_count(receipt, report->diagnostics.count - bake->first_diagnostic);
    for (uint32_t i = bake->first_diagnostic; i < report->diagnostics.count; i++) {
        put_diagnostic(receipt, &report->diagnostics.items[i]);
    }
    put_count(receipt, report->tables.count - bake->first_table - 1);
    for (uint32_t i = bake->first_table; i < report->tables.count; i++) {
        if (&report->tables.items[i] != totals) {
            put_table(bake, receipt, &report->tables.items[i]);
        }
    }
}

static const char *keep_text(FieldReader *receipt, Report *report) {
    const char *text = take_text(receipt);
    const char *copy = kiln_arena_text(&report->arena, text, strlen(text));
    receipt->failed |= !copy;
    return copy ? copy : "";
}

static void replay_diagnostic(FieldReader *receipt, Report *report) {
    Diagnostic diagnostic;
    take_value(receipt, &diagnostic.code, sizeof diagnostic.code);
    take_value(receipt, &diagnostic.severity, sizeof diagnostic.severity);
    take_value(receipt, &diagnostic.area, sizeof diagnostic.area);
    take_value(receipt, &diagnostic.remedy, sizeof diagnostic.remedy);
    diagnostic.is_fixed = take_count(receipt);
    diagnostic.pointer = keep_text(receipt, report);
    diagnostic.name = keep_text(receipt, report);
    diagnostic.message = keep_text(receipt, report);
    receipt->failed = receipt->failed || !KILN_PUSH(report->diagnostics, diagnostic);
}

static void replay_table(const CachedBake *bake, FieldReader *receipt, Report *report) {
    TableShape *shape = KILN_ZEROED(&report->arena, TableShape, 1);
    if (!shape) {
        receipt->failed = true;
        return;
    }
    shape->name = keep_text(receipt, report);
    shape->single = take_count(receipt);
    const uint64_t width = take_count(receipt);
    receipt->failed |= width == 0 || width > KILN_MAX_COLUMNS;
    for (uint32_t i = 0; !receipt->failed && i < width; i++) {
        shape->columns[i] = keep_text(receipt, report);
    }
    for (uint64_t rows = take_count(receipt); !receipt->failed && rows; rows--) {
        Cell cells[KILN_MAX_COLUMNS];
        for (uint32_t i = 0; i < width; i++) {
            take_value(receipt, &cells[i].number, sizeof(double));
            cells[i].text = holds_paths(shape, i) ? kiln_receipt_take_path(bake, receipt, &report->arena)
                                                  : take_text_or_null(receipt);
        }
        kiln_report_add_row(report, shape, cells);
    }
}

bool kiln_receipt_replay_report(CachedBake *bake, FieldReader *receipt, Report *report) {
    bake->bytes_before = take_count(receipt);
    take_value(receipt, &bake->bytes_after, sizeof bake->bytes_after);
    for (uint64_t count = take_count(receipt); !receipt->failed && count; count--) {
        replay_diagnostic(receipt, report);
    }
    for (uint64_t count = take_count(receipt); !receipt->failed && count; count--) {
        replay_table(bake, receipt, report);
    }
    return !receipt->failed && !report->arena.failed;
}
