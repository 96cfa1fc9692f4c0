// From the levels of an asset to a document.
#include "api/call.h"
#include "author/parts/checks.h"
#include "author/parts/compiler.h"
#include "author/parts/provenance.h"
#include "gltf/json.h"
#include "options/settings.h"
#include "options/table.h"

#include <stdio.h>
#include <stdlib.h>

static const kiln_compile_options DEFAULTS = {0};

// Takes +X to +Z, and +Z to +Y.
static const double TURN_TO_GLTF[] = {-0.5, -0.5, -0.5, 0.5};

void kiln_compile_options_init(kiln_compile_options *options) {
    *options = DEFAULTS;
}

static bool check_coverage(kiln_numbers values, size_t level_count, Report *report) {
    if (values.count && (values.count != level_count || !values.items)) {
        return REFUSE(report, "the coverage has %zu value%s, and needs one for each level: %zu", values.count,
                      kiln_plural(values.count), level_count);
    }
    for (size_t i = 0; i < values.count; i++) {
        if (!(values.items[i] >= 0 && (i ? values.items[i] < values.items[i - 1] : values.items[i] <= 1))) {
            return REFUSE(report, "the coverage takes descending fractions of the screen's height, from 1 to 0");
        }
    }
    return true;
}

static bool check_request(const kiln_asset *const *levels, size_t count, const kiln_compile_options *options,
                          Report *report) {
    if (count == 0 || count > KILN_MAX_LEVELS + 1) {
        return REFUSE(report, "an asset has 1 to %d levels, not %zu", KILN_MAX_LEVELS + 1, count);
    }
    for (size_t level = 0; level < count; level++) {
        if (!levels[level]) {
            return REFUSE(report, "level %zu is NULL", level);
        }
        if (levels[level]->arena.failed) {
            return false;
        }
    }
    if ((uint32_t)options->binding > KILN_SHEET_NONE || (uint32_t)options->lod_style > KILN_LOD_STYLE_FILES) {
        return REFUSE(report, "the sheet's binding or the style of levels is not one that kiln knows");
    }
    return check_coverage(options->coverage, count, report);
}

static bool names_a_strip(const kiln_asset *const *levels, size_t count) {
    for (size_t level = 0; level < count; level++) {
        for (uint32_t i = 0; i < levels[level]->parts.count; i++) {
            if (levels[level]->parts.items[i]->strip) {
                return true;
            }
        }
    }
    return false;
}

static bool prepare(Compiler *compiler, const kiln_asset *const *levels) {
    Document *document = compiler->document;
    document->rest = kiln_storage_keep(document->storage, json_pack("{s{ss}}", "asset", "version", "2.0"));
    compiler->names = json_object();
    compiler->lights = json_object();
    compiler->levels = KILN_ALLOC(&compiler->scratch, Assembly, compiler->level_count);
    for (uint32_t level = 0; compiler->levels && level < compiler->level_count; level++) {
        const uint32_t count = levels[level]->parts.count;
        compiler->levels[level] =
            (Assembly){levels[level], .bindings = KILN_ZEROED(&compiler->scratch, PartBinding, count)};
        compiler->part_count += count;
    }
    compiler->movers = KILN_ALLOC(&compiler->scratch, Mover, compiler->part_count);
    return compiler->names && compiler->lights && kiln_compiler_ok(compiler);
}

// A single level has its parts right under the root.
static uint32_t add_root(Compiler *compiler) {
    Document *document = compiler->document;
    Storage *storage = document->storage;
    const char *name = kiln_parts_reserve_names(compiler);
    Node node = KILN_NEW_NODE(name);
    node.transform.rotation = TURN_TO_GLTF;
    kiln_own_extra_set(storage, &node.object.rest, "asset", json_pack("{ssss}", "up", "+Z", "front", "+X"));
    if (compiler->options->coverage.count == 1) {
        kiln_extra_set(storage, &node.object.rest, "MSFT_screencoverage",
                       json_pack("[f]", compiler->options->coverage.items[0]));
    }
    const uint32_t root = compiler->levels[0].top = KILN_ADD(document, nodes, node);
    for (uint32_t level = 0; name && compiler->level_count > 1 && level < compiler->level_count; level++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "_LOD%u", level);
        const Node top = KILN_NEW_NODE(kiln_parts_fresh_name(compiler, name, suffix));
        compiler->levels[level].top = KILN_ADD(document, nodes, top);
    }
    const Scene scene = {KILN_NEW_OBJECT(kiln_arena_format(&storage->arena, "%s", compiler->levels[0].asset->name)),
                         {KILN_COPY(&storage->arena, uint32_t, &root, 1), 1}};
    document->scene = KILN_ADD(document, scenes, scene);
    return root;
}

// As after loading: each object stands for itself, and passes drop none but accessors.
static void settle(Document *document) {
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        document->loaded_counts[kind] = kiln_object_count(document, kind);
        for (uint32_t i = 0; i < document->loaded_counts[kind]; i++) {
            kiln_object(document, kind, i)->origin = i;
        }
    }
}

static bool assemble(Compiler *compiler, const kiln_asset *const *levels) {
    if (!prepare(compiler, levels)) {
        return false;
    }
    const uint32_t root = add_root(compiler);
    bool ok = kiln_compiler_ok(compiler) && kiln_parts_add_materials(compiler);
    for (uint32_t level = 0; ok && level < compiler->level_count; level++) {
        kiln_parts_add_nodes(compiler, level);
        ok = kiln_compiler_ok(compiler) && kiln_parts_add_meshes(compiler, &compiler->levels[level]);
    }
    ok = ok && (compiler->level_count == 1 || kiln_parts_link_levels(compiler, root)) &&
         (!compiler->options->animations || kiln_parts_add_clips(compiler));
    if (ok) {
        kiln_provenance_write(levels, compiler->level_count, compiler->sheet, compiler->document);
        settle(compiler->document);
    }
    return ok && kiln_compiler_ok(compiler);
}

static bool compile(Call *call, const kiln_asset *const *levels, size_t count, const kiln_compile_options *options,
                    Document *document) {
    const bool is_bound = options->binding != KILN_SHEET_NONE;
    kiln_sheet *own_sheet = NULL;
    if (is_bound && !options->sheet && names_a_strip(levels, count) &&
        kiln_sheet_create(NULL, &own_sheet, call->report) != KILN_OK) {
        return false;
    }
    Compiler compiler = {&call->work, options, is_bound && options->sheet ? options->sheet : own_sheet, document,
                         .level_count = (uint32_t)count};
    const bool ok = kiln_assets_check(levels, count, compiler.sheet, call->work.report) && assemble(&compiler, levels);
    json_decref(compiler.names);
    json_decref(compiler.lights);
    kiln_arena_free(&compiler.scratch);
    kiln_sheet_destroy(own_sheet);
    return ok;
}

kiln_status kiln_compile(kiln_context *context, const kiln_asset *const *levels, size_t level_count,
                         const kiln_compile_options *options, kiln_document **document, kiln_report *report) {
    Call call;
    const kiln_compile_options resolved = options ? *options : DEFAULTS;
    if (document) {
        *document = NULL;
    }
    if (!kiln_call_begin(&call, context, report, levels && document) || !levels || !document ||
        !check_request(levels, level_count, &resolved, call.work.report)) {
        return kiln_call_end(&call, false);
    }
    kiln_document *made = kiln_heap_zeroed(1, sizeof *made);
    if (made) {
        made->document.storage = &made->storage;
    }
    const bool ok = made && compile(&call, levels, level_count, &resolved, &made->document);
    *document = made;
    return kiln_call_end_with_document(&call, ok, document);
}
