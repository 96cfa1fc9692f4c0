// Exact welding, and triangle and vertex order for the GPU's caches.
#include "bake/dry_run.h"
#include "bake/optimize/plan.h"
#include "bake/passes.h"
#include "gltf/primitive.h"

#include <math.h>

#define FIGURES "verticesBefore", "verticesAfter", "trianglesBefore", "trianglesAfter", "acmrBefore", "acmrAfter"
static const TableShape MESHES = {"meshes", false, {"mesh", "name", FIGURES}};
static const TableShape TOTALS = {"optimize", true, {FIGURES}};
#undef FIGURES

typedef struct Tally {
    size_t vertices_before, vertices_after;
    size_t triangles_before, triangles_after;
    size_t misses_before, misses_after;
} Tally;

static void count_draw(Tally *tally, const OptimizeDraw *draw) {
    tally->triangles_before += draw->triangles_before;
    tally->triangles_after += draw->triangles_after;
    tally->misses_before += draw->misses_before;
    tally->misses_after += draw->misses_after;
}

static void count_batch(Tally *tally, const OptimizeBatch *batch) {
    tally->vertices_before += batch->vertex_count;
    tally->vertices_after += batch->vertices_after;
}

static Cell miss_ratio(size_t misses, size_t triangles) {
    return KILN_NUMBER(triangles ? rint((double)misses / (double)triangles * 1000) / 1000 : NAN);
}

static void fill_cells(const Tally *tally, Cell *cells) {
    cells[0] = KILN_NUMBER(tally->vertices_before);
    cells[1] = KILN_NUMBER(tally->vertices_after);
    cells[2] = KILN_NUMBER(tally->triangles_before);
    cells[3] = KILN_NUMBER(tally->triangles_after);
    cells[4] = miss_ratio(tally->misses_before, tally->triangles_before);
    cells[5] = miss_ratio(tally->misses_after, tally->triangles_after);
}

// Reports the mesh whose draws start at `first`, and returns where they end. `counted_for` holds, for each batch, the
// last mesh that counted its vertices.
static uint32_t report_mesh(Report *report, const OptimizePlan *plan, uint32_t first, uint32_t *counted_for) {
    const uint32_t mesh = plan->draws[first].mesh;
    const Place place = kiln_place(plan->document, KIND_MESH, mesh);
    const char *lock = NULL;
    Tally tally = {0};
    uint32_t end = first;
    for (; end < plan->draw_count && plan->draws[end].mesh == mesh; end++) {
        const OptimizeDraw *draw = &plan->draws[end];
        count_draw(&tally, &plan->draws[draw->same_as]);
        if (counted_for[draw->batch] != mesh) {
            counted_for[draw->batch] = mesh;
            count_batch(&tally, &plan->batches[draw->batch]);
        }
        if (draw->has_leftover) {
            kiln_diagnose(report, CODE_TRIANGLES_DROPPED, place,
                          "dropped the last corners, which make no whole triangle");
        }
        lock = lock ? lock : plan->batches[draw->batch].lock;
    }
    Cell cells[8] = {KILN_NUMBER(mesh), KILN_TEXT(place.name)};
    fill_cells(&tally, cells + 2);
    kiln_report_add_row(report, &MESHES, cells);
    if (lock) {
        kiln_diagnose(report, CODE_MESH_KEPT, place, "the geometry is kept as read, since %s may count on its order",
                      lock);
    }
    return end;
}

static bool report_figures(Report *report, const OptimizePlan *plan, Arena *scratch) {
    uint32_t *counted_for = kiln_unset_indices(scratch, plan->batch_count);
    for (uint32_t d = 0; counted_for && d < plan->draw_count;) {
        d = report_mesh(report, plan, d, counted_for);
    }
    Tally total = {0};
    for (uint32_t d = 0; d < plan->draw_count; d++) {
        count_draw(&total, &plan->draws[d]);
    }
    for (uint32_t b = 0; b < plan->batch_count; b++) {
        count_batch(&total, &plan->batches[b]);
    }
    Cell cells[6];
    fill_cells(&total, cells);
    kiln_report_add_row(report, &TOTALS, cells);
    const size_t dropped = total.triangles_before - total.triangles_after;
    if (dropped) {
        kiln_diagnose(report, CODE_TRIANGLES_DROPPED, KILN_WHOLE_FILE, "dropped %zu triangle%s with a repeated corner",
                      dropped, kiln_plural(dropped));
    }
    return counted_for;
}

static void swap_streams(Primitive *primitive, const uint32_t *replacements) {
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (uint32_t i = 0; i < attributes.count; i++) {
            attributes.items[i].accessor = replacements[attributes.items[i].accessor];
        }
    }
}

static bool commit(Document *document, const OptimizePlan *plan, Arena *scratch) {
    uint32_t *replacements = KILN_ALLOC(scratch, uint32_t, document->accessors.count);
    for (uint32_t b = 0; replacements && b < plan->batch_count; b++) {
        const uint32_t *streams = kiln_bucket(&plan->streams_of_batch, b);
        for (uint32_t i = 0; plan->batches[b].streams && i < kiln_bucket_size(&plan->streams_of_batch, b); i++) {
            replacements[streams[i]] = KILN_ADD(document, accessors, plan->batches[b].streams[i]);
        }
    }
    for (uint32_t d = 0; replacements && d < plan->draw_count; d++) {
        const OptimizeDraw *draw = &plan->draws[d];
        const OptimizeDraw *first = &plan->draws[draw->same_as];
        if (plan->batches[draw->batch].streams) {
            swap_streams(draw->primitive, replacements);
        }
        if (first->indices) {
            draw->primitive->indices =
                first == draw ? KILN_ADD(document, accessors, *draw->indices) : first->primitive->indices;
        }
        if (first->triangles_after && !plan->batches[draw->batch].lock) {
            draw->primitive->mode = MODE_TRIANGLES;
        }
    }
    return replacements && !kiln_document_arena(document)->failed;
}

static size_t weigh(const void *context, size_t index) {
    return ((const OptimizePlan *)context)->batches[index].weight;
}

bool kiln_pass_optimize(const Work *work, const BakeSettings *settings, Document *document) {
    const uint32_t count = document->meshes.count;
    if (settings->options.dry_run) {
        if (count) {
            kiln_list_step(work->report, "optimize", KILN_WHOLE_FILE,
                           "weld and reorder %u mesh%s, and store equal data once", count, count == 1 ? "" : "es");
        }
        return true;
    }
    Arena scratch = {0};
    OptimizePlan plan = {.pool = work->pool, .for_size = settings->options.compress};
    const bool ok = kiln_optimize_plan(document, &scratch, &plan) &&
                    kiln_work_run(work, &(Jobs){plan.batch_count, kiln_optimize_batch, &plan, .weight = weigh},
                                  kiln_document_arena(document)) &&
                    commit(document, &plan, &scratch) && report_figures(work->report, &plan, &scratch);
    kiln_arena_free(&scratch);
    return ok;
}
