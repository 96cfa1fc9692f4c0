#include "api/depfile.h"

#include "base/dependency_log.h"
#include "base/path.h"
#include "gltf/write.h"
#include "os/file.h"

static const TableShape SOURCES = {"sources", false, {"path"}};

bool kiln_depfile_check(const Batch *batch) {
    // Else `--depfile *.glb` would replace the first model.
    return !batch->depfile || (*batch->depfile && !kiln_is_model_path(batch->depfile)) ||
           REFUSE(batch->call.work.report, "--depfile takes the path of a file such as out.d, not \"%s\"",
                  batch->depfile);
}

static void add_source(Report *report, const char *path) {
    if (path) {
        kiln_report_add_row(report, &SOURCES, &KILN_TEXT(path));
    }
}

bool kiln_list_sources(const Batch *batch, const Work *work, const BatchItem *item, const BakeSettings *settings) {
    if (!batch->depfile) {
        return true;
    }
    Report *report = work->report;
    add_source(report, item->input);
    const DependencyLog *log = work->dependency_log;
    if (log && log->arena.failed) {
        return false;
    }
    for (uint32_t i = 0; log && i < log->reads.count; i++) {
        add_source(report, log->reads.items[i].path);
    }
    const Table *recipe_files = kiln_report_table(report, "recipeFiles");
    for (uint32_t i = 0; recipe_files && i < recipe_files->cells.count; i += recipe_files->width) {
        const char *path = recipe_files->cells.items[i].text;
        add_source(report, strcmp(path, item->input) == 0 ? NULL : path);
    }
    const char *profile = settings->options.profile;
    add_source(report, profile && kiln_profile_is_file(profile) ? profile : NULL);
    for (size_t i = 0; i < settings->options.dependencies.count; i++) {
        add_source(report, settings->options.dependencies.items[i]);
    }
    return !report->arena.failed;
}

typedef enum Role {
    ROLE_OUTPUT,
    ROLE_INPUT, // the first word after the colon
    ROLE_SOURCE,
} Role;

// Backslashes count as escapes only before a character that needs one, and are doubled there.
static void append_path(ByteBuffer *text, const char *path, Role role) {
    size_t backslashes = 0;
    for (const char *letter = path; *letter; letter++) {
        if (*letter == ' ' || *letter == '#' || *letter == ':' || (*letter == '%' && role == ROLE_OUTPUT)) {
            kiln_buffer_fill(text, '\\', backslashes + 1);
        } else if (*letter == '$') {
            kiln_buffer_byte(text, '$');
        }
        kiln_buffer_byte(text, (uint8_t)*letter);
        backslashes = *letter == '\\' ? backslashes + 1 : 0;
    }
}

// As Make sees it.
static const char *without_dot_folder(const char *path) {
    while (kiln_text_starts(path, "./")) {
        path += 1 + strspn(path + 1, "/");
    }
    return path;
}

// The first character that has no spelling which both Make and Ninja take as part of a name, or NULL.
static const char *find_unspellable(const char *path, Role role) {
    for (const char *letter = path; *letter; letter++) {
        const bool is_last = !letter[1];
        if ((uint8_t)*letter < ' ' || *letter == 0x7F || strchr(";|*?<>^`", *letter) ||
            // Make would read an assignment.
            (*letter == '=' && role != ROLE_SOURCE) ||
            // A continued line, a member of an archive, grouped targets, or the end of the targets.
            (is_last && strchr("\\)&: ", *letter)) ||
            // The two undo these pairs differently.
            (*letter == '\\' && strchr("#:$", letter[1]))) {
            return letter;
        }
    }
    const char *name = without_dot_folder(path);
    // Make keeps a wildcard that matches nothing as it is.
    return *name == '~' ? name : kiln_path_is_wildcard(path) ? strchr(path, '[') : NULL;
}

static bool can_list(const Batch *batch, const char *path, Role role, FileInfo existing) {
    Report *report = batch->call.work.report;
    const char *letter = find_unspellable(path, role);
    if (letter) {
        const char quoted[] = {'\'', *letter, '\'', '\0'};
        return kiln_diagnose(report, CODE_FILE_UNWRITABLE, KILN_WHOLE_FILE,
                             "%s cannot be written: Make or Ninja would misread the %s in %s; rename that file",
                             batch->depfile,
                             *letter < ' ' || *letter == 0x7F ? "tab, line end or control character" : quoted, path);
    }
    return existing.kind != FILE_REGULAR || !kiln_same_file(kiln_file_info(path).id, existing.id) ||
           kiln_diagnose(report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE, "writing %s would overwrite an input",
                         batch->depfile);
}

static bool append_rule(const Batch *batch, const kiln_report *file, FileInfo existing, ByteBuffer *text) {
    const Table *sources = kiln_report_table(&file->own, SOURCES.name);
    bool ok = can_list(batch, file->output, ROLE_OUTPUT, existing);
    append_path(text, file->output, ROLE_OUTPUT);
    kiln_buffer_byte(text, ':');
    for (uint32_t i = 0; ok && i < sources->cells.count; i++) {
        const Role role = i ? ROLE_SOURCE : ROLE_INPUT;
        ok = can_list(batch, sources->cells.items[i].text, role, existing);
        kiln_buffer_text(text, i ? " \\\n  " : " ");
        append_path(text, sources->cells.items[i].text, role);
    }
    kiln_buffer_byte(text, '\n');
    return ok;
}

// Make would read a pattern, an assignment, or a special target such as .IGNORE.
static bool can_be_target(const char *path) {
    const char *name = without_dot_folder(path);
    return !strpbrk(name, "%=") && (*name != '.' || strchr(name, '/'));
}

// With these, Make carries on when a source has been deleted.
static void append_empty_rules(const kiln_report *file, ByteBuffer *text) {
    const Table *sources = kiln_report_table(&file->own, SOURCES.name);
    for (uint32_t i = 1; i < sources->cells.count; i++) {
        if (can_be_target(sources->cells.items[i].text)) {
            append_path(text, sources->cells.items[i].text, ROLE_SOURCE);
            kiln_buffer_text(text, ":\n");
        }
    }
}

static bool write_text(const Batch *batch, FileInfo existing, const ByteBuffer *text) {
    Failure failure = {0};
    const bool ok = existing.kind == FILE_ABSENT || existing.kind == FILE_REGULAR
                        ? kiln_file_write(batch->depfile, kiln_buffer_bytes(text), &failure)
                        : kiln_fail(&failure, "it is not a regular file");
    return ok ||
           (!failure.out_of_memory && kiln_diagnose(batch->call.work.report, CODE_FILE_UNWRITABLE, KILN_WHOLE_FILE,
                                                    "%s cannot be written: %s", batch->depfile, failure.cause));
}

bool kiln_depfile_write(const Batch *batch) {
    if (!batch->depfile) {
        return true;
    }
    const FileInfo existing = kiln_file_info(batch->depfile);
    ByteBuffer text = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < batch->plan.items.count; i++) {
        ok = append_rule(batch, batch->reports[i], existing, &text);
    }
    for (uint32_t i = 0; ok && i < batch->plan.items.count; i++) {
        append_empty_rules(batch->reports[i], &text);
    }
    ok = ok && !text.failed && write_text(batch, existing, &text);
    kiln_buffer_free(&text);
    return ok;
}
