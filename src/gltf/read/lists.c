// Parses the elements of the top-level lists, a run of them to each job.
#include "gltf/read/elements.h"
#include "gltf/read/loader.h"

#include <stdlib.h>
#include <string.h>

enum {
    BYTES_PER_JOB = 128 * 1024
};

// Consecutive elements, which may cross from one list into the next.
typedef struct Run {
    Kind kind;
    uint32_t first;
    uint32_t count;
    json_t *kept;
    Report report;
    Report findings;
    bool text_repaired;
} Run;

typedef struct Parsing {
    const Loader *loader;
    KILN_ARRAY(Run) runs;
} Parsing;

// A name that is not plain text stays in `rest`, and so goes out as it came.
static const char *take_name(Fields *fields, json_t *json) {
    const json_t *name = json_object_get(json, "name");
    const bool plain = json_is_string(name) && strlen(json_string_value(name)) == json_string_length(name);
    return plain ? kiln_take_text(fields, json, "name") : NULL;
}

static bool read_element(const Loader *loader, Run *run, Kind kind, uint32_t index, Arena *arena) {
    Fields fields = {arena, run->kept, &run->report, .place = {.list = kiln_kind_key(kind), .index = index},
                     .findings = &run->findings};
    json_t *json =
        kiln_parse_span(loader, loader->elements[kind].items[index], &run->report, fields.place, &run->text_repaired);
    if (json_is_object(json)) {
        Object *object = kiln_object(loader->document, kind, index);
        object->origin = index;
        fields.place.name = object->name = take_name(&fields, json);
        if (kind == KIND_IMAGE || kind >= KIND_ACCESSOR) {
            kiln_read_storage_element(loader, &fields, kind, index, json);
        } else {
            kiln_read_scene_element(loader, &fields, kind, index, json);
        }
        object->rest = kiln_take_rest(&fields, json);
    } else if (json) {
        kiln_field_refuse(&fields, NULL, json, "an object");
    }
    const bool ok = json && !fields.failed;
    json_decref(json);
    return ok;
}

// A fault in the file does not stop the other jobs, so that the one reported is the first whatever their timing.
static bool read_run(void *context, size_t job, Arena *arena) {
    const Parsing *parsing = context;
    Run *run = &parsing->runs.items[job];
    run->kept = json_array();
    run->findings.finding_mode = parsing->loader->report->finding_mode;
    Kind kind = run->kind;
    uint32_t index = run->first;
    for (uint32_t done = 0; run->kept && done < run->count; done++, index++) {
        for (; index == parsing->loader->elements[kind].count; kind++) {
            index = 0;
        }
        if (!read_element(parsing->loader, run, kind, index, arena)) {
            return run->report.diagnostics.count > 0;
        }
    }
    return run->kept;
}

static bool plan_runs(Parsing *parsing) {
    size_t bytes = BYTES_PER_JOB;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const Spans *elements = &parsing->loader->elements[kind];
        for (uint32_t i = 0; i < elements->count; i++) {
            if (bytes >= BYTES_PER_JOB) {
                if (!KILN_PUSH(parsing->runs, (Run){.kind = kind, .first = i})) {
                    return false;
                }
                bytes = 0;
            }
            parsing->runs.items[parsing->runs.count - 1].count++;
            bytes += elements->items[i].end - elements->items[i].start;
        }
    }
    return true;
}

static bool allocate_objects(Loader *loader) {
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        loader->document->loaded_counts[kind] = loader->elements[kind].count;
        if (!kiln_objects_resize(loader->document, kind, loader->elements[kind].count)) {
            return false;
        }
    }
    loader->buffer_uris = KILN_ZEROED(&loader->scratch, const char *, loader->document->buffers.count);
    loader->image_uris = KILN_ZEROED(&loader->scratch, const char *, loader->document->images.count);
    if (!KILN_RESERVE(loader->accessors, loader->document->accessors.count)) {
        return false;
    }
    loader->accessors.count = loader->document->accessors.count;
    return !loader->scratch.failed;
}

static bool collect_run(Loader *loader, Run *run, bool ok) {
    if (run->kept) {
        kiln_storage_keep(loader->document->storage, run->kept);
    }
    for (uint32_t i = 0; ok && i < run->findings.diagnostics.count; i++) {
        const Diagnostic *found = &run->findings.diagnostics.items[i];
        kiln_find(loader->report, found->code, (Place){.below = found->pointer, .name = found->name}, "%s",
                  found->message);
    }
    ok = ok && !run->findings.arena.failed;
    kiln_report_clear(&run->findings);
    if (ok && run->report.diagnostics.count) {
        const Diagnostic *error = &run->report.diagnostics.items[0];
        ok = kiln_diagnose(loader->report, error->code, (Place){.below = error->pointer, .name = error->name}, "%s",
                           error->message);
    }
    loader->text_repaired |= run->text_repaired;
    kiln_report_clear(&run->report);
    return ok;
}

bool kiln_read_lists(Loader *loader) {
    Parsing parsing = {.loader = loader};
    Arena *arena = kiln_document_arena(loader->document);
    bool ok =
        allocate_objects(loader) && plan_runs(&parsing) &&
        kiln_work_run(loader->work, &(Jobs){parsing.runs.count, read_run, .context = &parsing, .stage = "read"}, arena);
    for (uint32_t i = 0; i < parsing.runs.count; i++) {
        ok = collect_run(loader, &parsing.runs.items[i], ok);
    }
    kiln_heap_free(parsing.runs.items);
    if (ok && loader->text_repaired) {
        kiln_diagnose(loader->report, CODE_TEXT_REPAIRED, KILN_WHOLE_FILE,
                      "a \\u escape is half of a surrogate pair, and was read as U+FFFD");
    }
    return ok && !arena->failed;
}
