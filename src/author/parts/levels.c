// Chains the levels of an asset, and chooses where each gives way to the next.
#include "author/parts/compiler.h"
#include "bake/lod/plan.h"
#include "base/decimal.h"
#include "query/level_nodes.h"
#include "query/scene_stats.h"

// The share of the screen's height at which level 0 has the triangles for each pixel that the others start with.
static const double FULL_COVERAGE = 0.5;

// Pixels go with the square of the coverage.
static void derive_coverage(const Ladder *ladder, double *coverage) {
    double before = 1;
    for (uint32_t level = 0; level + 1 < ladder->count; level++) {
        const double share = (double)ladder->rungs[level + 1].triangles / (double)ladder->rungs[0].triangles;
        const double even = share > 0 ? FULL_COVERAGE * sqrt(share) : before / 4;
        before = coverage[level] = kiln_decimal_shorten((float)KILN_MIN(even, before * 0.9));
    }
    coverage[ladder->count - 1] = KILN_MIN(kiln_default_cull(ladder->size), before / 2);
}

static bool measure(const Compiler *compiler, uint32_t root, double *size) {
    Indices *children = &compiler->document->nodes.items[root].children;
    Census census;
    *children = (Indices){&compiler->levels[0].top, 1};
    const bool ok = kiln_census_take(compiler->document, 0, &census);
    *children = (Indices){0};
    *size = kiln_box_longest_side(&census.bounds);
    return ok;
}

static void note_files(Document *document, const Ladder *ladder, const kiln_bake_options *settings) {
    json_t *notes = kiln_storage_keep(document->storage, json_array());
    for (uint32_t level = 1; level < ladder->count; level++) {
        json_t *note = kiln_ladder_note(ladder, level);
        const bool failed = json_object_set_new(note, "coverage", kiln_ladder_coverage(ladder, settings)) != 0;
        kiln_document_arena(document)->failed |= json_array_append_new(notes, note) != 0 || failed;
    }
    document->level_files = (LevelFiles){ladder->count - 1, notes, .is_chain = true};
}

bool kiln_parts_link_levels(Compiler *compiler, uint32_t root) {
    const kiln_compile_options *options = compiler->options;
    Ladder ladder = {.count = compiler->level_count};
    uint32_t tops[KILN_MAX_LEVELS + 1];
    double derived[KILN_MAX_LEVELS + 1];
    if (!measure(compiler, root, &ladder.size)) {
        return false;
    }
    for (uint32_t level = 0; level < ladder.count; level++) {
        tops[level] = compiler->levels[level].top;
        ladder.rungs[level] = (Rung){level, .triangles = compiler->levels[level].triangles};
    }
    derive_coverage(&ladder, derived);
    const kiln_bake_options settings = {
        .lod_style = options->lod_style == KILN_LOD_STYLE_NAMES ? KILN_LOD_STYLE_NAMES : KILN_LOD_STYLE_MSFT,
        .lod_coverage = {options->coverage.count ? options->coverage.items : derived, ladder.count}};
    // Readers that go by the error then switch where those that go by the coverage do.
    for (uint32_t level = 1; level < ladder.count; level++) {
        ladder.rungs[level].error = ladder.size / (settings.lod_coverage.items[level - 1] * 1080);
    }
    kiln_lod_link(&(LodPlan){.settings = &settings, .document = compiler->document}, root, tops, &ladder);
    if (options->lod_style == KILN_LOD_STYLE_FILES) {
        note_files(compiler->document, &ladder, &settings);
    }
    return kiln_compiler_ok(compiler);
}
