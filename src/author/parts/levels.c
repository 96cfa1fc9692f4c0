// Chains the levels of an asset, and chooses where each switches to the next.
#include "author/parts/compiler.h"
#include "base/decimal.h"
#include "query/levels/chain.h"
#include "query/scene_stats.h"

// The fraction of the screen's height at which level 0 has the triangles for each pixel that the others start with.
static const double FULL_COVERAGE = 0.5;

// Pixels go with the square of the coverage.
static void derive_coverage(const LodChain *chain, double *coverage) {
    double before = 1;
    for (uint32_t level = 0; level + 1 < chain->count; level++) {
        const double fraction = (double)chain->lod_levels[level + 1].triangles / (double)chain->lod_levels[0].triangles;
        const double even = fraction > 0 ? FULL_COVERAGE * sqrt(fraction) : before / 4;
        before = coverage[level] = kiln_decimal_shorten((float)KILN_MIN(even, before * 0.9));
    }
    coverage[chain->count - 1] = KILN_MIN(kiln_default_cull(chain->size), before / 2);
}

static bool measure(const Compiler *compiler, uint32_t root, double *size) {
    Indices *children = &compiler->document->nodes.items[root].children;
    SceneStats stats;
    *children = (Indices){&compiler->levels[0].top, 1};
    const bool ok = kiln_scene_stats_take(compiler->document, 0, &stats);
    *children = (Indices){0};
    *size = kiln_box_longest_side(&stats.bounds);
    return ok;
}

static void note_files(Document *document, const LodChain *chain, const kiln_bake_options *settings) {
    json_t *notes = kiln_storage_keep(document->storage, json_array());
    for (uint32_t level = 1; level < chain->count; level++) {
        json_t *note = kiln_lod_chain_note(chain, level);
        const bool failed = json_object_set_new(note, "coverage", kiln_lod_chain_coverage(chain, settings)) != 0;
        kiln_document_arena(document)->failed |= json_array_append_new(notes, note) != 0 || failed;
    }
    document->level_files = (LevelFiles){chain->count - 1, notes, .is_chain = true};
}

bool kiln_parts_link_levels(Compiler *compiler, uint32_t root) {
    const kiln_compile_options *options = compiler->options;
    LodChain chain = {.count = compiler->level_count};
    uint32_t tops[KILN_MAX_LEVELS + 1];
    double derived[KILN_MAX_LEVELS + 1];
    if (!measure(compiler, root, &chain.size)) {
        return false;
    }
    for (uint32_t level = 0; level < chain.count; level++) {
        tops[level] = compiler->levels[level].top;
        chain.lod_levels[level] = (LodLevel){level, .triangles = compiler->levels[level].triangles};
    }
    derive_coverage(&chain, derived);
    const kiln_bake_options settings = {
        .lod_style = options->lod_style == KILN_LOD_STYLE_NAMES ? KILN_LOD_STYLE_NAMES : KILN_LOD_STYLE_MSFT,
        .lod_coverage = {options->coverage.count ? options->coverage.items : derived, chain.count}};
    // Readers that go by the error then switch where those that go by the coverage do.
    for (uint32_t level = 1; level < chain.count; level++) {
        chain.lod_levels[level].error = chain.size / (settings.lod_coverage.items[level - 1] * 1080);
    }
    kiln_lod_chain_link(compiler->document, &settings, root, tops, &chain);
    if (options->lod_style == KILN_LOD_STYLE_FILES) {
        note_files(compiler->document, &chain, &settings);
    }
    return kiln_compiler_ok(compiler);
}
