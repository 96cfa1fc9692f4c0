#include "api/outputs/outputs.h"

#include "api/outputs/key.h"
#include "api/outputs/manifest.h"

// Follows the URIs as the reader would, so that one that is now refused or spelt otherwise makes a miss.
static bool find_manifest(const CachedBake *bake, Storage *storage, FieldReader *manifest) {
    Cache *cache = bake->work->cache;
    if (!kiln_cache_get(cache, bake->key, &storage->arena, &manifest->rest)) {
        return false;
    }
    Report unwanted = {0};
    Work quiet = *bake->work;
    quiet.report = &unwanted;
    Document document = {.storage = storage};
    const uint64_t count = take_count(manifest);
    bool ok = !manifest->failed;
    for (uint64_t i = 0; ok && i < count; i++) {
        const char *uri = take_text(manifest);
        ok = !manifest->failed && kiln_gltf_fetch(&quiet, bake->input, uri, bake->reading, &document);
    }
    kiln_report_clear(&unwanted);
    Digest key;
    return ok && (count == 0 || (kiln_key_with_resources(bake->key, quiet.dependency_log, &key) &&
                                 kiln_cache_get(cache, key, &storage->arena, &manifest->rest)));
}

// Either all of `addition` moves to `report`, or none.
static bool move_report(Report *report, Report *addition) {
    if (!KILN_RESERVE(report->diagnostics, addition->diagnostics.count) ||
        !KILN_RESERVE(report->tables, addition->tables.count)) {
        return false;
    }
    for (uint32_t i = 0; i < addition->diagnostics.count; i++) {
        KILN_APPEND(report->diagnostics, addition->diagnostics.items[i]);
    }
    for (uint32_t i = 0; i < addition->tables.count; i++) {
        KILN_APPEND(report->tables, addition->tables.items[i]);
    }
    addition->tables.count = 0;
    kiln_arena_adopt(&report->arena, &addition->arena);
    return true;
}

bool kiln_outputs_restore(CachedBake *bake) {
    const Work *work = bake->work;
    bake->first_diagnostic = work->report->diagnostics.count;
    bake->first_table = work->report->tables.count;
    Storage storage = {0};
    Bytes model;
    if (kiln_file_read(&storage.files, bake->input, &model, &(Failure){0})) {
        bake->model = kiln_digest(model.data, model.size);
        bake->has_key = kiln_model_key(bake->model, bake->output, bake->reading, bake->settings, &bake->key);
    }
    FieldReader manifest = {0};
    Report replayed = {0};
    const bool is_hit = bake->has_key && find_manifest(bake, &storage, &manifest) &&
                        kiln_manifest_replay_report(bake, &manifest, &replayed) &&
                        kiln_manifest_restore_files(bake, &manifest, &storage.files) &&
                        move_report(work->report, &replayed);
    kiln_report_clear(&replayed);
    kiln_storage_free(&storage);
    if (!is_hit) {
        kiln_dependency_log_free(work->dependency_log);
        work->dependency_log->is_for_cache = true;
    }
    return is_hit;
}

// A file may have been saved after the key was made, or under its mapping while the bake ran.
static bool inputs_are_unchanged(const CachedBake *bake, const InputFiles *inputs) {
    const DependencyLog *log = bake->work->dependency_log;
    bool unchanged = has_digest(inputs->items[0].bytes, bake->model);
    for (uint32_t i = 0; unchanged && i < log->reads.count; i++) {
        unchanged = has_digest(log->reads.items[i].bytes, log->reads.items[i].digest);
    }
    return unchanged;
}

static bool is_repeatable(const CachedBake *bake, const InputFiles *inputs) {
    const DependencyLog *log = bake->work->dependency_log;
    const Report *report = bake->work->report;
    return bake->has_key && !log->arena.failed && !report->arena.failed && report->error_count == 0 &&
           inputs_are_unchanged(bake, inputs);
}

void kiln_outputs_store(const CachedBake *bake, const InputFiles *inputs) {
    const DependencyLog *log = bake->work->dependency_log;
    Digest key;
    if (!is_repeatable(bake, inputs) || !kiln_key_with_resources(bake->key, log, &key)) {
        return;
    }
    ByteBuffer uris = {0};
    put_count(&uris, log->reads.count);
    for (uint32_t i = 0; i < log->reads.count; i++) {
        put_text(&uris, log->reads.items[i].uri);
    }
    ByteBuffer manifest = {0};
    kiln_manifest_put_report(bake, &manifest);
    kiln_manifest_put_files(bake, &manifest);
    const Bytes pieces[] = {kiln_buffer_bytes(&uris), kiln_buffer_bytes(&manifest)};
    if (!uris.failed && !manifest.failed) {
        if (log->reads.count) {
            kiln_cache_put(bake->work->cache, key, &pieces[1], 1);
        }
        kiln_cache_put(bake->work->cache, bake->key, pieces, log->reads.count ? 1 : 2);
    }
    kiln_buffer_free(&uris);
    kiln_buffer_free(&manifest);
}
