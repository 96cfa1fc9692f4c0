#include "api/call.h"
#include "base/json_writer.h"

static void write_diagnostics(JsonWriter *writer, const Report *report) {
    kiln_json_key(writer, "diagnostics");
    kiln_json_open(writer, '[');
    for (uint32_t i = 0; i < report->diagnostics.count; i++) {
        const Diagnostic *diagnostic = &report->diagnostics.items[i];
        kiln_json_open(writer, '{');
        kiln_json_string_member(writer, "code", kiln_code_name(diagnostic->code));
        kiln_json_string_member(writer, "severity", kiln_severity_word(diagnostic->severity));
        kiln_json_string_member(writer, "pointer", diagnostic->pointer);
        kiln_json_string_member(writer, "name", diagnostic->name);
        kiln_json_string_member(writer, "message", diagnostic->message);
        kiln_json_string_member(writer, "fix", kiln_diagnostic_fix((const kiln_diagnostic *)diagnostic));
        if (diagnostic->area != AREA_NONE) {
            kiln_json_string_member(writer, "area", kiln_area_word(diagnostic->area));
            kiln_json_string_member(writer, "class", kiln_remedy_word(diagnostic->remedy));
            kiln_json_key(writer, "fixed");
            kiln_json_bool(writer, diagnostic->is_fixed);
        }
        kiln_json_close(writer, '}');
    }
    kiln_json_close(writer, ']');
}

static void write_row(JsonWriter *writer, const Table *table, const Cell *cells) {
    kiln_json_open(writer, '{');
    for (uint32_t i = 0; i < table->width; i++) {
        kiln_json_key(writer, table->shape->columns[i]);
        if (cells[i].text) {
            kiln_json_string(writer, cells[i].text);
        } else {
            kiln_json_number(writer, cells[i].number);
        }
    }
    kiln_json_close(writer, '}');
}

static void write_table(JsonWriter *writer, const Table *table) {
    kiln_json_key(writer, table->shape->name);
    if (table->shape->single && table->cells.count) {
        write_row(writer, table, table->cells.items);
        return;
    }
    kiln_json_open(writer, '[');
    for (uint32_t first = 0; first < table->cells.count; first += table->width) {
        write_row(writer, table, table->cells.items + first);
    }
    kiln_json_close(writer, ']');
}

static void write_members(JsonWriter *writer, const kiln_report *report) {
    if (report->input) {
        kiln_json_string_member(writer, "input", report->input);
        kiln_json_key(writer, "output");
        if (report->output) {
            kiln_json_string(writer, report->output);
        } else {
            kiln_json_number(writer, __builtin_nan(""));
        }
    }
    kiln_json_key(writer, "ok");
    kiln_json_bool(writer, kiln_report_ok(report));
    if (report->is_cached) {
        kiln_json_key(writer, "cached");
        kiln_json_bool(writer, true);
    }
    write_diagnostics(writer, &report->own);
    for (uint32_t i = 0; i < report->own.tables.count; i++) {
        write_table(writer, &report->own.tables.items[i]);
    }
}

char *kiln_report_json(const kiln_report *report) {
    JsonWriter writer = {0};
    kiln_json_open(&writer, '{');
    write_members(&writer, report);
    if (!report->input) {
        kiln_json_key(&writer, "files");
        kiln_json_open(&writer, '[');
        for (uint32_t i = 0; i < report->files.count; i++) {
            kiln_json_open(&writer, '{');
            write_members(&writer, report->files.items[i]);
            kiln_json_close(&writer, '}');
        }
        kiln_json_close(&writer, ']');
    }
    kiln_json_close(&writer, '}');
    kiln_buffer_byte(&writer.out, '\0');
    if (writer.out.failed) {
        kiln_buffer_free(&writer.out);
        return NULL;
    }
    return (char *)writer.out.data;
}
