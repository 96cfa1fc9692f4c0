#include "api/outputs/manifest.h"

#include "base/path.h"
#include "base/text.h"

// As in the writer: each file holds a descriptor until it is published.
enum {
    MAX_PENDING_FILES = 128
};

static const size_t MAX_PLAIN_FILE_SIZE = (size_t)64 * 1024;

typedef struct Wanted {
    const char *path;
    Digest digest;
    uint64_t size;
    Bytes bytes;
    bool is_due; // otherwise the one on disk stays
} Wanted;

static size_t folder_length(const CachedBake *bake) {
    return (size_t)(kiln_path_name(bake->output) - bake->output);
}

// A path in the output's folder is kept relative to it, so that a manifest serves any folder.
static void put_path(const CachedBake *bake, ByteBuffer *manifest, const char *path) {
    const bool is_beside = strncmp(path, bake->output, folder_length(bake)) == 0;
    put_count(manifest, is_beside);
    put_text(manifest, path + (is_beside ? folder_length(bake) : 0));
}

static const char *take_path(const CachedBake *bake, FieldReader *manifest, Arena *arena) {
    const int length = take_count(manifest) ? (int)folder_length(bake) : 0;
    const char *path = kiln_arena_format(arena, "%.*s%s", length, bake->output, take_text(manifest));
    manifest->failed |= !path;
    return path ? path : "";
}

// ---- Files ----

// Other keys are digests of tagged fields, which a file's content could spell.
static Digest content_key(Digest content) {
    const Digest tagged[] = {{0x656c6966, 1}, content};
    return kiln_digest(tagged, sizeof tagged);
}

static bool fetch_content(Cache *cache, Digest digest, Arena *arena, Bytes *bytes) {
    return kiln_cache_get(cache, content_key(digest), arena, bytes) && has_digest(*bytes, digest);
}

// Such a bake is little more than a copy, so storing a large file would cost as much as making it again.
static bool is_plain(const kiln_bake_options *options) {
    return !options->ktx2 && !options->texture_format && !options->max_size && !options->pot && !options->fix &&
           !kiln_wants_levels(options) && options->simplify == 0 && !options->lightmap_uv && !options->foliage &&
           !options->vertex_ao && !options->impostor && !options->quantize && !options->compress && !options->merge &&
           !options->resample;
}

static void store_content(Cache *cache, Digest digest, Bytes bytes) {
    Arena scratch = {0};
    Bytes stored;
    if (!fetch_content(cache, digest, &scratch, &stored)) {
        kiln_cache_put(cache, content_key(digest), &bytes, 1);
    }
    kiln_arena_free(&scratch);
}

void kiln_manifest_put_files(const CachedBake *bake, ByteBuffer *manifest) {
    const DependencyLog *log = bake->work->dependency_log;
    put_count(manifest, log->writes.count);
    for (uint32_t i = 0; i < log->writes.count; i++) {
        const Bytes bytes = kiln_buffer_bytes(&log->writes.items[i].bytes);
        const Digest digest = kiln_digest(bytes.data, bytes.size);
        put_path(bake, manifest, log->writes.items[i].path);
        PUT_VALUE(manifest, digest);
        put_count(manifest, bytes.size);
        if (bytes.size <= MAX_PLAIN_FILE_SIZE || !is_plain(&bake->settings->options)) {
            store_content(bake->work->cache, digest, bytes);
        }
    }
}

// The output and the files that are named after it.
static bool is_own(const CachedBake *bake, const char *path, Arena *arena) {
    const char *stem = kiln_path_without_suffix(arena, bake->output);
    return !stem || (kiln_text_starts(path, stem) && !strchr(path + strlen(stem), '/'));
}

static bool gather(const CachedBake *bake, const InputFiles *inputs, Wanted *file, Arena *arena) {
    const FileInfo info = kiln_file_info(file->path);
    if (info.kind != FILE_ABSENT && (info.kind != FILE_REGULAR || kiln_files_include(inputs, info.id))) {
        return false;
    }
    InputFiles present = {0};
    Bytes bytes = {0};
    const bool is_right = info.kind == FILE_REGULAR && info.size == file->size &&
                          kiln_file_read(&present, file->path, &bytes, &(Failure){0}) &&
                          has_digest(bytes, file->digest);
    file->is_due = !is_right || (bake->renews_times && is_own(bake, file->path, arena));
    if (is_right && file->is_due) {
        file->bytes = (Bytes){KILN_COPY(arena, uint8_t, bytes.data, bytes.size), bytes.size};
    }
    kiln_files_free(&present);
    return !arena->failed && (is_right || fetch_content(bake->work->cache, file->digest, arena, &file->bytes));
}

static bool write_together(const Wanted *files, size_t count) {
    OutputFile *pending[MAX_PENDING_FILES];
    size_t opened = 0;
    Failure failure = {0};
    bool ok = true;
    for (const Wanted *file = files; ok && file < files + count; file++) {
        OutputFile *output = file->is_due ? kiln_output_open(file->path, &failure) : NULL;
        if (output) {
            pending[opened++] = output;
            kiln_output_write(output, file->bytes.data, file->bytes.size);
        }
        ok = output ? kiln_output_finish(output, &failure) : !file->is_due;
    }
    for (size_t i = 0; i < opened; i++) {
        ok = ok && kiln_output_publish(pending[i], &failure);
        kiln_output_close(pending[i]);
    }
    return ok;
}

// They are published in the order of the bake, so a model never names a file that is not there.
bool kiln_manifest_restore_files(const CachedBake *bake, FieldReader *manifest, const InputFiles *inputs) {
    Arena arena = {0};
    const uint64_t count = take_count(manifest);
    Wanted *files = count <= manifest->rest.size ? KILN_ZEROED(&arena, Wanted, count) : NULL;
    bool ok = files && !manifest->failed;
    for (uint64_t i = 0; ok && i < count; i++) {
        files[i].path = take_path(bake, manifest, &arena);
        take_value(manifest, &files[i].digest, sizeof(Digest));
        files[i].size = take_count(manifest);
        ok = !manifest->failed && gather(bake, inputs, &files[i], &arena);
    }
    for (uint64_t first = 0; ok && first < count; first += MAX_PENDING_FILES) {
        ok = write_together(files + first, KILN_MIN(count - first, MAX_PENDING_FILES));
    }
    kiln_arena_free(&arena);
    return ok;
}

// ---- The report ----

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
            put_path(bake, manifest, cell->text);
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
    Diagnostic diagnostic = {0};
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
            cells[i].text =
                holds_paths(shape, i) ? take_path(bake, manifest, &report->arena) : take_text_or_null(manifest);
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
