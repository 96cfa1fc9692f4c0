// Levels of detail: chooses the meshes, simplifies them in parallel, and lays the levels out.
#include "base/buckets.h"
#include "gltf/primitive.h"
#include "passes/chains.h"
#include "passes/lod/layout.h"
#include "passes/lod/surface.h"
#include "passes/passes.h"
#include "passes/skip.h"

static const TableShape LODS = {"lods", false, {"mesh", "name", "level", "triangles", "ratio", "error"}};

typedef struct LodPass {
    const Work *work;
    const BakeSettings *settings;
    Document *document;
    Arena scratch;
    MeshLevels *jobs;
    uint32_t job_count;
    uint32_t *job_of_mesh;
    const MeshLevels **levels_of_node;
} LodPass;

static size_t simplifiable_triangles(const Document *document, const Mesh *mesh) {
    size_t count = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        count += kiln_is_simplifiable(document, mesh, &mesh->primitives[p])
                     ? kiln_triangle_count(document, &mesh->primitives[p])
                     : 0;
    }
    return count;
}

static void note_skipped(Report *report, uint32_t count, const char *reason) {
    if (count) {
        kiln_diagnose(report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE, "%u node%s no levels: %s", count,
                      count == 1 ? " gets" : "s get", reason);
    }
}

static bool plan(LodPass *pass) {
    const Document *document = pass->document;
    const Hierarchy hierarchy = kiln_hierarchy_build(document, &pass->scratch);
    const Skip *skips = kiln_find_skipped(document, &hierarchy, pass->settings->skip, &pass->scratch);
    const ChainLink *chains = kiln_find_chains(document, &hierarchy, &pass->scratch);
    pass->jobs = KILN_ZEROED(&pass->scratch, MeshLevels, document->meshes.count);
    pass->job_of_mesh = kiln_unset_indices(&pass->scratch, document->meshes.count);
    pass->levels_of_node = KILN_ZEROED(&pass->scratch, const MeshLevels *, document->nodes.count);
    uint32_t chained = 0, skipped = 0, small = 0;
    for (uint32_t node = 0; !pass->scratch.failed && node < document->nodes.count; node++) {
        const uint32_t mesh = document->nodes.items[node].mesh;
        const size_t triangles =
            mesh == KILN_NONE ? 0 : simplifiable_triangles(document, &document->meshes.items[mesh]);
        if (mesh == KILN_NONE) {
            continue;
        }
        if (chains[node].head != KILN_NONE) {
            chained++;
        } else if (skips[node] != SKIP_NONE) {
            skipped++;
        } else if (triangles < KILN_MAX(pass->settings->lod.min_triangles, 1)) {
            small++;
        } else {
            if (pass->job_of_mesh[mesh] == KILN_NONE) {
                pass->jobs[pass->job_of_mesh[mesh] = pass->job_count++] = (MeshLevels){mesh, .triangles = triangles};
            }
            pass->levels_of_node[node] = &pass->jobs[pass->job_of_mesh[mesh]];
        }
    }
    note_skipped(pass->work->report, chained, "already part of a chain of levels");
    note_skipped(pass->work->report, skipped, "named by --skip, or as a collision shape");
    note_skipped(pass->work->report, small, "fewer triangles than --lod-min-triangles");
    return !pass->scratch.failed;
}

static bool simplify(void *context, size_t index, Arena *results) {
    const LodPass *pass = context;
    return kiln_simplify_mesh(pass->document, &pass->settings->lod, &pass->jobs[index], results);
}

static size_t weigh(const void *context, size_t index) {
    return ((const LodPass *)context)->jobs[index].triangles * 4;
}

// Returns how many levels were kept.
static uint32_t report_levels(const LodPass *pass, const MeshLevels *mesh) {
    const Place place = kiln_place(pass->document, KIND_MESH, mesh->mesh);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        const Level *level = &mesh->levels[i];
        const double ratio = (double)level->triangles / (double)mesh->triangles;
        if (level->parts) {
            kiln_report_add_row(pass->work->report, &LODS,
                                (const Cell[]){KILN_NUMBER(mesh->mesh), KILN_TEXT(place.name), KILN_NUMBER(++kept),
                                               KILN_NUMBER(level->triangles), KILN_NUMBER(ratio),
                                               KILN_NUMBER(level->error)});
        }
        if (!level->parts || ratio > level->asked_ratio * 1.1 + 0.01) {
            kiln_diagnose(pass->work->report, CODE_LOD_STALLED, place,
                          "asked for %d%% of the triangles, but reached %d%%%s", (int)(level->asked_ratio * 100 + 0.5),
                          (int)(ratio * 100 + 0.5), level->parts ? "" : ", so the level is dropped");
        }
    }
    return kept;
}

static bool commit(LodPass *pass) {
    for (uint32_t i = 0; i < pass->job_count; i++) {
        kiln_commit_levels(pass->document, &pass->jobs[i]);
        pass->jobs[i].level_count = report_levels(pass, &pass->jobs[i]) ? pass->jobs[i].level_count : 0;
    }
    for (uint32_t node = 0; node < pass->document->nodes.count; node++) {
        const MeshLevels **levels = &pass->levels_of_node[node];
        *levels = *levels && (*levels)->level_count ? *levels : NULL;
    }
    return !kiln_document_arena(pass->document)->failed && kiln_lay_out_levels(pass->document, pass->levels_of_node);
}

bool kiln_pass_lod(const Work *work, const BakeSettings *settings, Document *document) {
    LodPass pass = {.work = work, .settings = settings, .document = document};
    const bool ok = plan(&pass) &&
                    kiln_work_run(work, &(Jobs){"lod", pass.job_count, simplify, &pass, .weight = weigh},
                                  kiln_document_arena(document)) &&
                    commit(&pass);
    kiln_arena_free(&pass.scratch);
    return ok;
}
