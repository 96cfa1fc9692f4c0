// The one place that declares the order of the passes.
#include "passes/passes.h"

#include "gltf/compact.h"
#include "gltf/references.h"
#include "image/ending.h"
#include "ktx2/read.h"
#include "passes/doctor/doctor.h"
#include "passes/dry_run.h"
#include "passes/lightmap/record.h"
#include "passes/merge/settle.h"

static bool note_unused_accessors(Report *report, const Document *document) {
    Arena scratch = {0};
    const bool *referenced = kiln_mark_referenced(document, KIND_ACCESSOR, &scratch);
    uint32_t unused = 0;
    for (uint32_t i = 0; referenced && !document->frozen && i < document->accessors.count; i++) {
        unused += !referenced[i];
    }
    if (unused) {
        kiln_diagnose(report, CODE_UNUSED_DATA_REMOVED, KILN_WHOLE_FILE,
                      "left out %u accessor%s that nothing refers to", unused, kiln_plural(unused));
    }
    kiln_arena_free(&scratch);
    return referenced;
}

// Of those that are copied as they are, which nothing else looks into.
static bool warn_of_cut_images(Report *report, const TextureSettings *settings, const Document *document) {
    for (uint32_t i = 0; i < document->images.count; i++) {
        const Bytes file = document->images.items[i].bytes;
        Failure failure = {0};
        Ktx2File parsed;
        const bool is_cut = kiln_image_format(file) == IMAGE_FORMAT_KTX2
                                ? !kiln_ktx2_parse(file, &parsed, &failure)
                                : settings->format == TEXTURES_AS_THEY_ARE && kiln_image_is_cut(file, &failure);
        if (failure.out_of_memory) {
            return false;
        }
        if (is_cut) {
            kiln_diagnose(report, CODE_IMAGE_INVALID, kiln_place(document, KIND_IMAGE, i), "the image is damaged: %s",
                          failure.cause);
        }
    }
    return true;
}

// The switch point before the last is an impostor's, which the levels must do without: it may yet be skipped.
static bool run_lod(const Work *work, const BakeSettings *settings, Document *document) {
    const Numbers given = settings->lod.coverage;
    BakeSettings own = *settings;
    double coverage[KILN_MOST_LEVELS + 1];
    if (given.count && settings->impostor.kind != IMPOSTOR_NONE) {
        own.lod.coverage = (Numbers){coverage, given.count - 1};
        for (uint32_t i = 0; i + 1 < given.count; i++) {
            coverage[i] = given.items[i + 2 < given.count ? i : i + 1];
        }
    }
    return kiln_pass_lod(work, &own, document);
}

// A dry run does these too: they are quick, and what the other passes plan depends on them.
static bool mend(const Work *work, const BakeSettings *settings, Document *document) {
    if (settings->scale != 1 && settings->is_dry_run) {
        kiln_list_step(work->report, "scale", KILN_WHOLE_FILE, "multiply every length by %g", settings->scale);
    }
    return note_unused_accessors(work->report, document) &&
           (settings->fix ? kiln_pass_fix(work, settings, document)
                          : warn_of_cut_images(work->report, &settings->textures, document)) &&
           (settings->scale == 1 || kiln_pass_scale(work, settings->scale, document));
}

// Resampling comes first, as a node whose tracks never leave the rest pose is static once they are gone.
static bool slim(const Work *work, const BakeSettings *settings, Document *document) {
    // The keys that it replaces go now, or pruning would report them as the author's unused data.
    if (settings->packing.resample &&
        !(kiln_pass_resample(work, settings, document) && kiln_compact(document, KIND_ACCESSOR))) {
        return false;
    }
    Pass *merge = settings->packing.merge ? kiln_pass_merge : NULL;
    return settings->packing.prune ? kiln_pass_prune(work, settings, document, merge)
                                   : !merge || merge(work, settings, document);
}

static bool add_to_geometry(const Work *work, const BakeSettings *settings, Document *document) {
    return (!kiln_wants_levels(&settings->lod) || run_lod(work, settings, document)) &&
           (!settings->lightmap.wanted || kiln_pass_lightmap(work, settings, document)) &&
           kiln_pass_shade(work, settings, document) &&
           (settings->impostor.kind == IMPOSTOR_NONE || kiln_pass_impostor(work, settings, document));
}

static bool quantize(const Work *work, const BakeSettings *settings, Document *document) {
    return !settings->packing.quantize ||
           (kiln_pass_quantize(work, settings, document) && kiln_pass_quantize_clips(work, settings, document));
}

static bool store(const Work *work, const BakeSettings *settings, Document *document) {
    if (settings->is_dry_run) {
        const bool listed = kiln_list_texture_steps(work, &settings->textures, document);
        if (settings->optimize && document->meshes.count) {
            kiln_list_step(work->report, "optimize", KILN_WHOLE_FILE,
                           "weld and reorder %u mesh%s, and store equal data once", document->meshes.count,
                           document->meshes.count == 1 ? "" : "es");
        }
        return listed && quantize(work, settings, document);
    }
    // Rounding makes vertices equal, so welding comes after it.
    return kiln_pass_textures(work, &settings->textures, document) &&
           (!settings->packing.prune || kiln_pass_prune_equal(work, settings, document)) &&
           quantize(work, settings, document) &&
           (!settings->optimize || kiln_pass_optimize(work, settings->packing.compress, document)) &&
           (!settings->optimize || kiln_pass_share(work, document)) && kiln_compact(document, KIND_ACCESSOR) &&
           kiln_compact(document, KIND_IMAGE);
}

static void report_settings(Report *report, const BakeSettings *settings) {
    static const TableShape SETTINGS = {"settings", true, {"lodStyle"}};
    static const char *const STYLES[] = {[LOD_MSFT] = "msft", [LOD_NAMES] = "names", [LOD_FILES] = "files"};
    if (kiln_wants_levels(&settings->lod) || settings->impostor.kind != IMPOSTOR_NONE) {
        kiln_report_add_row(report, &SETTINGS, &KILN_TEXT(STYLES[settings->lod.style]));
    }
}

static bool are_finite(const double *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; values && i < count; i++) {
        finite &= __builtin_isfinite(values[i]) != 0;
    }
    return finite;
}

// Passes multiply transforms, and JSON cannot hold a product that has overflowed.
static bool check_transforms(Report *report, const Document *document) {
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        const Transform *own = &document->nodes.items[i].transform;
        if (!are_finite(own->matrix, 16) || !are_finite(own->translation, 3) || !are_finite(own->rotation, 4) ||
            !are_finite(own->scale, 3)) {
            return kiln_diagnose(report, CODE_PROPERTY_INVALID, kiln_place(document, KIND_NODE, i),
                                 "its transform is so large that baking makes it overflow");
        }
    }
    return true;
}

// A dry run has no finished document.
static bool finish(const Work *work, const BakeSettings *settings, Document *document) {
    if (settings->is_dry_run) {
        if (settings->packing.compress) {
            kiln_list_step(work->report, "compress", KILN_WHOLE_FILE, "pack geometry and clips with meshopt");
        }
        return true;
    }
    document->compression_required.count = 0;
    if (settings->shared_textures) {
        document->image_folder = kiln_arena_format(kiln_document_arena(document), "%s", settings->shared_textures);
        if (!document->image_folder) {
            return false;
        }
    }
    return kiln_settle_merge(work, settings, document) && check_transforms(work->report, document) &&
           (!settings->packing.compress || kiln_pass_compress(settings, document)) &&
           kiln_pass_limits(work, settings, document);
}

static bool run_passes(const Work *work, const BakeSettings *settings, Document *document) {
    report_settings(work->report, settings);
    return kiln_lightmap_check_record(document) && mend(work, settings, document) && slim(work, settings, document) &&
           add_to_geometry(work, settings, document) && store(work, settings, document) &&
           (settings->is_dry_run || kiln_lightmap_seal_record(document)) && finish(work, settings, document);
}

bool kiln_run_passes(const Work *work, const BakeSettings *settings, Document *document) {
    return kiln_run_warning_of_faults(work, settings, document, run_passes);
}
