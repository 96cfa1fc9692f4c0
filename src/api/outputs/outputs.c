#include "api/outputs/outputs.h"

#include "api/outputs/key.h"
#include "api/outputs/manifest.h"

// Follows the URIs as the reader would, so that one that is now refused or spelt otherwise makes a miss.
static bool find_receipt(const CachedBake *bake, Storage *storage, FieldReader *receipt) {
    Cache *cache = bake->work->cache;
    if (!kiln_cache_get(cache, bake->key, &storage->arena, &receipt->rest)) {
        return false;
    }
    Report unwanted = {0};
    Work quiet = *bake->work;
    quiet.report = &unwanted;
    Document document = {.storage = storage};
    const uint64_t count = take_count(receipt);
    bool ok = !receipt->failed;
    for (uint64_t i = 0; ok && i < count; i++) {
        const char *uri = take_text(receipt);
        ok = !receipt->failed && kiln_gltf_fetch(&quiet, bake->input, uri, bake->reading, &document);
    }
    kiln_report_clear(&unwanted);
    Digest key;
    return ok && (count == 0 || (kiln_key_with_resources(bake->key, quiet.journal, &key) &&
                                 kiln_cache_get(cache, key, &storage->arena, &receipt->rest)));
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
    FieldReader receipt = {0};
    Report replayed = {0};
    const bool is_hit = bake->has_key && find_receipt(bake, &storage, &receipt) &&
                        kiln_receipt_replay_report(bake, &receipt, &replayed) &&
                        kiln_receipt_restore_files(bake, &receipt, &storage.files) &&
                        move_report(work->report, &replayed);
    kiln_report_clear(&replayed);
    kiln_storage_free(&storage);
    if (!is_hit) {
        kiln_journal_free(work->journal);
        work->journal->is_for_cache = true;
    }
    return is_hit;
}

// A file may have been saved after the key was made, or under its mapping while the bake ran.
static bool inputs_held_still(const CachedBake *bake, const InputFiles *inputs) {
    const Journal *journal = bake->work->journal;
    bool still = has_digest(inputs->items[0].bytes, bake->model);
    for (uint32_t i = 0; still && i < journal->reads.count; i++) {
        still = has_digest(journal->reads.items[i].bytes, journal->reads.items[i].digest);
    }
    return still;
}

static bool is_repeatable(const CachedBake *bake, const InputFiles *inputs) {
    const Journal *journal = bake->work->journal;
    const Report *report = bake->work->report;
    return bake->has_key && !journal->arena.failed && !report->arena.failed && report->error_count == 0 &&
           inputs_held_still(bake, inputs);
}

void kiln_outputs_store(const CachedBake *bake, const InputFiles *inputs) {
    const Journal *journal = bake->work->journal;
    Digest key;
    if (!is_repeatable(bake, inputs) || !kiln_key_with_resources(bake->key, journal, &key)) {
        return;
    }
    ByteBuffer uris = {0};
    put_count(&uris, journal->reads.count);
    for (uint32_t i = 0; i < journal->reads.count; i++) {
        put_text(&uris, journal->reads.items[i].uri);
    }
    ByteBuffer receipt = {0};
    kiln_receipt_put_report(bake, &receipt);
    kiln_receipt_put_files(bake, &receipt);
    const Bytes pieces[] = {kiln_buffer_bytes(&uris), kiln_buffer_bytes(&receipt)};
    if (!uris.failed && !receipt.failed) {
        if (journal->reads.count) {
            kiln_cache_put(bake->work->cache, key, &pieces[1], 1);
        }
        kiln_cache_put(bake->work->cache, bake->key, pieces, journal->reads.count ? 1 : 2);
    }
    kiln_buffer_free(&uris);
    kiln_buffer_free(&receipt);
}
