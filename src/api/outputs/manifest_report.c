#include "api/outputs/manifest.h"

static bool holds_paths(const TableShape *shape, uint32_t column) {
    return strcmp(shape->name, "levelFiles") == 0 && strcmp(shape->columns[column], "output") == 0;
}

static void put_diagnostic(ByteBuffer *manifest, const Diagnostic *diagnostic) {
    PUT_VALUE(manifest, diagnostic->code);
    PUT_VALUE(manifest, diagnostic->severity);
    PUT_VALUE(manifest, diagnostic->area);
    PUT_VALUE(manifest, diagnostic->remedy);
    put_count(manifest, diagnostic->is_fixed);
    put_text(manifest, diagnostic->pointer);
    put_text(manifest, diagnostic->name);
    put_text(manifest, diagnostic->message);
}

static void put_table(const CachedBake *bake, ByteBuffer *manifest, const Table *table) {
    put_text(manifest, table->shape->name);
    put_count(manifest, table->shape->single);
    put_count(manifest, table->width);
    for (uint32_t i = 0; i < table->width; i++) {
        put_text(manifest, table->shape->columns[i]);
    }
    const uint32_t rows = table->width ? table->cells.count / table->width : 0;
    put_count(manifest, rows);
    for (uint32_t i = 0; rows && i < table->cells.count; i++) {
        const Cell *cell = &table->cells.items[i];
        PUT_VALUE(manifest, cell->number);
        if (holds_paths(table->shape, i % table->width)) {
            kiln_manifest_put_path(bake, manifest, cell->text);
        } else {
            put_text(manifest, cell->text);
        }
    }
}

void kiln_manifest_put_report(const CachedBake *bake, ByteBuffer *manifest) {
    const Report *report = bake->work->report;
    const Table *totals = kiln_report_table(report, "totals");
    put_count(manifest, (uint64_t)totals->cells.items[0].number);
    PUT_VALUE(manifest, totals->cells.items[1].number);
    put_count(manifest, report->diagnostics.count - bake->first_diagnostic);
    for (uint32_t i = bake->first_diagnostic; i < report->diagnostics.count; i++) {
        put_diagnostic(manifest, &report->diagnostics.items[i]);
    }
    put_count(manifest, report->tables.count - bake->first_table - 1);
    for (uint32_t i = bake->first_table; i < report->tables.count; i++) {
        if (&report->tables.items[i] != totals) {
            put_table(bake, manifest, &report->tables.items[i]);
        }
    }
}

static const char *keep_text(FieldReader *manifest, Report *report) {
    const char *text = take_text(manifest);
    const char *copy = kiln_arena_text(&report->arena, text, strlen(text));
    manifest->failed |= !copy;
    return copy ? copy : "";
}

static void replay_diagnostic(FieldReader *manifest, Report *report) {
    Diagnostic diagnostic;
    take_value(manifest, &diagnostic.code, sizeof diagnostic.code);
    take_value(manifest, &diagnostic.severity, sizeof diagnostic.severity);
    take_value(manifest, &diagnostic.area, sizeof diagnostic.area);
    take_value(manifest, &diagnostic.remedy, sizeof diagnostic.remedy);
    diagnostic.is_fixed = take_count(manifest);
    diagnostic.pointer = keep_text(manifest, report);
    diagnostic.name = keep_text(manifest, report);
    diagnostic.message = keep_text(manifest, report);
    manifest->failed = manifest->failed || !KILN_PUSH(report->diagnostics, diagnostic);
}

static void replay_table(const CachedBake *bake, FieldReader *manifest, Report *report) {
    TableShape *shape = KILN_ZEROED(&report->arena, TableShape, 1);
    if (!shape) {
        manifest->failed = true;
        return;
    }
    shape->name = keep_text(manifest, report);
    shape->single = take_count(manifest);
    const uint64_t width = take_count(manifest);
    manifest->failed |= width == 0 || width > KILN_MAX_COLUMNS;
    for (uint32_t i = 0; !manifest->failed && i < width; i++) {
        shape->columns[i] = keep_text(manifest, report);
    }
    for (uint64_t rows = take_count(manifest); !manifest->failed && rows; rows--) {
        Cell cells[KILN_MAX_COLUMNS];
        for (uint32_t i = 0; i < width; i++) {
            take_value(manifest, &cells[i].number, sizeof(double));
            cells[i].text = holds_paths(shape, i) ? kiln_manifest_take_path(bake, manifest, &report->arena)
                                                  : take_text_or_null(manifest);
        }
        kiln_report_add_row(report, shape, cells);
    }
}

bool kiln_manifest_replay_report(CachedBake *bake, FieldReader *manifest, Report *report) {
    bake->bytes_before = take_count(manifest);
    take_value(manifest, &bake->bytes_after, sizeof bake->bytes_after);
    for (uint64_t count = take_count(manifest); !manifest->failed && count; count--) {
        replay_diagnostic(manifest, report);
    }
    for (uint64_t count = take_count(manifest); !manifest->failed && count; count--) {
        replay_table(bake, manifest, report);
    }
    return !manifest->failed && !report->arena.failed;
}
