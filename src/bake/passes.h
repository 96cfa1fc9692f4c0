// The table of passes. Each plans on the document as it is, runs its jobs in parallel, and commits them in plan order.
#pragma once

#include "check/check.h"

typedef bool Pass(const Work *work, const BakeSettings *settings, Document *document);

typedef enum DryRun {
    DRY_RUN_CALLS, // the pass lists its steps, and does only what is quick and what later plans depend on
    DRY_RUN_SKIPS,
} DryRun;

// The passes run in this order. A row declares the function kiln_pass_NAME, and names it in progress and in timings.
// - Resampling comes before merging, as a node whose tracks never leave the rest pose is static once they are gone.
// - Rounding makes vertices equal, so optimising, which welds them, comes after quantising.
// clang-format off
#define KILN_PASSES(PASS) \
    /*   name            when                                                        dry run */ \
    PASS(lightmap_check, true,                                                       CALLS) \
    PASS(audit,          true,                                                       CALLS) \
    PASS(fix,            options->fix,                                               CALLS) \
    PASS(scale,          options->scale != 1,                                        CALLS) \
    PASS(resample,       options->resample,                                          CALLS) \
    PASS(prune,          options->prune,                                             CALLS) \
    PASS(merge,          options->merge && !options->prune,                          CALLS) \
    PASS(simplify,       options->simplify > 0 && !options->prune,                   CALLS) \
    PASS(lod,            kiln_wants_levels(options),                                 CALLS) \
    PASS(lightmap,       options->lightmap_uv,                                       CALLS) \
    PASS(shade,          options->vertex_ao || options->foliage,                     CALLS) \
    PASS(impostor,       options->impostor != KILN_IMPOSTOR_NONE,                    CALLS) \
    PASS(textures,       kiln_wants_textures(options),                               CALLS) \
    PASS(prune_equal,    options->prune,                                             SKIPS) \
    PASS(quantize,       options->quantize,                                          CALLS) \
    PASS(quantize_clips, options->quantize,                                          CALLS) \
    PASS(optimize,       options->optimize,                                          CALLS) \
    PASS(deduplicate,    options->optimize,                                          SKIPS) \
    PASS(compact,        true,                                                       SKIPS) \
    PASS(lightmap_hash,  true,                                                       SKIPS) \
    PASS(mark_unmerged,  options->merge,                                             SKIPS) \
    PASS(finish,         true,                                                       SKIPS) \
    PASS(compress,       options->compress,                                          CALLS) \
    PASS(limits,         true,                                                       SKIPS)
// clang-format on

#define KILN_DECLARE_PASS(name, when, dry_run) Pass kiln_pass_##name;
KILN_PASSES(KILN_DECLARE_PASS)
#undef KILN_DECLARE_PASS

// Prunes, and then runs each of `passes` that is not NULL and prunes what it leaves unused.
bool kiln_prune_around(const Work *work, const BakeSettings *settings, Document *document, Pass *const *passes,
                       size_t count);

// Replaces each faulty image where it stands, unless the textures pass is going to repair it anyway.
bool kiln_repair_images(const Checker *checker, const bool *is_faulty);

// Runs the passes that `settings` ask for. After a failure the document is fit only to be freed, so a caller that needs
// it afterwards bakes a clone.
Pass kiln_run_passes;

// In a dry run, each slow pass plans, lists its steps with this, and leaves the document alone.
KILN_PRINTF(4, 5) void kiln_list_step(Report *report, const char *pass, Place place, const char *format, ...);

// The passes that add levels share it.
extern const TableShape KILN_LODS_TABLE;
