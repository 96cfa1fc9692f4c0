#include "inspect/page/page.h"

#include "base/json_writer.h"

static const unsigned char HTML[] = {
#include "embedded/page.html.inc"
};
static const unsigned char STYLE[] = {
#include "embedded/page.css.inc"
};
static const unsigned char SCRIPT[] = {
#include "embedded/page.js.inc"
};

// Where page.html takes what is added to it.
static const char SLOT[] = "<!-- style, data and script -->";

static void write_text(OutputFile *file, const void *text) {
    kiln_output_write(file, text, strlen(text));
}

// Frees the writer. Only a "<" can end the element or open a comment, and JSON has it in strings alone.
static bool write_data(OutputFile *file, JsonWriter *writer) {
    kiln_buffer_byte(&writer->out, '\0');
    const bool ok = !writer->out.failed;
    write_text(file, "<script type=\"application/json\">");
    for (const char *at = ok ? (const char *)writer->out.data : ""; *at;) {
        const size_t plain = strcspn(at, "<");
        kiln_output_write(file, at, plain);
        at += plain;
        if (*at) {
            write_text(file, "\\u003c");
            at++;
        }
    }
    write_text(file, "</script>\n");
    kiln_buffer_free(&writer->out);
    return ok;
}

static JsonWriter begin_data(const char *report) {
    JsonWriter writer = {0};
    kiln_json_open(&writer, '{');
    kiln_json_key(&writer, "report");
    kiln_json_raw(&writer, report, strlen(report));
    return writer;
}

static void write_figures(JsonWriter *writer, const char *key, const Figures *figures) {
    const SceneStats *stats = &figures->stats;
    kiln_json_key(writer, key);
    kiln_json_open(writer, '{');
    if (figures->bytes) {
        kiln_json_integer_member(writer, "bytes", (int64_t)figures->bytes);
    }
    if (figures->has_stats) {
        kiln_json_integer_member(writer, "triangles", (int64_t)stats->triangles);
        kiln_json_integer_member(writer, "vertices", (int64_t)stats->vertices);
        kiln_json_integer_member(writer, "drawCalls", (int64_t)stats->draw_calls);
        kiln_json_integer_member(writer, "textureBytes", (int64_t)stats->texture_bytes);
        kiln_json_integer_member(writer, "levels", stats->level_count);
    }
    if (figures->has_stats && stats->bounds.low.x <= stats->bounds.high.x) {
        const Vec3 size = kiln_add(stats->bounds.high, kiln_scale(stats->bounds.low, -1));
        kiln_json_numbers_member(writer, "size", (const double[]){size.x, size.y, size.z}, 3);
    }
    kiln_json_close(writer, '}');
}

static void write_levels(JsonWriter *writer, const LevelStrip *levels) {
    kiln_json_string_member(writer, "strip", levels->picture);
    kiln_json_key(writer, "levelTriangles");
    kiln_json_open(writer, '[');
    for (uint32_t level = 0; level < levels->count; level++) {
        kiln_json_integer(writer, (int64_t)levels->triangles[level]);
    }
    kiln_json_close(writer, ']');
}

static void write_atlases(JsonWriter *writer, const AtlasPictures *atlases) {
    kiln_json_integer_member(writer, "atlasesLeftOut", atlases->left_out);
    kiln_json_key(writer, "atlases");
    kiln_json_open(writer, '[');
    for (const AtlasPicture *atlas = atlases->items; atlas < atlases->items + atlases->count; atlas++) {
        kiln_json_open(writer, '{');
        kiln_json_string_member(writer, "picture", atlas->picture);
        kiln_json_string_member(writer, "mesh", atlas->mesh ? atlas->mesh : "");
        kiln_json_close(writer, '}');
    }
    kiln_json_close(writer, ']');
}

bool kiln_page_begin(OutputFile *file, const char *command, const char *report) {
    kiln_output_write(file, HTML, (size_t)(strstr((const char *)HTML, SLOT) - (const char *)HTML));
    write_text(file, "<style>\n");
    write_text(file, STYLE);
    write_text(file, "</style>\n");
    JsonWriter writer = begin_data(report);
    kiln_json_string_member(&writer, "command", command);
    kiln_json_close(&writer, '}');
    return write_data(file, &writer);
}

bool kiln_page_add(OutputFile *file, const char *report, const AssetSummary *summary) {
    JsonWriter writer = begin_data(report);
    write_figures(&writer, "before", &summary->before);
    write_figures(&writer, "after", &summary->after);
    if (summary->levels.picture) {
        write_levels(&writer, &summary->levels);
    }
    write_atlases(&writer, &summary->atlases);
    kiln_json_close(&writer, '}');
    return write_data(file, &writer);
}

bool kiln_page_end(OutputFile *file, Failure *failure) {
    write_text(file, "<script type=\"module\">\n");
    write_text(file, SCRIPT);
    write_text(file, "</script>");
    write_text(file, strstr((const char *)HTML, SLOT) + strlen(SLOT));
    return kiln_output_finish(file, failure) && kiln_output_publish(file, failure);
}
