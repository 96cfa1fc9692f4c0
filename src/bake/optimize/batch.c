// Welds and reorders one batch.
#include "bake/optimize/plan.h"
#include "gltf/extensions.h"
#include "gltf/primitive.h"
#include "mesh/order.h"
#include "mesh/weld.h"
#include "query/equal_vertices.h"

#include <string.h>

enum {
    TRIANGLES_WORTH_A_THREAD = 4096
};

// A draw's indices, numbered over only the vertices that it uses, so that its cost does not depend on the batch's size.
typedef struct LocalDraw {
    OptimizeDraw *draw;
    Indices indices;
    const uint32_t *vertices;
    uint32_t vertex_count;
    bool is_welded;
    bool out_of_memory;
} LocalDraw;

typedef struct BatchJob {
    const Document *document;
    OptimizeBatch *batch;
    Indices streams;
    Arena scratch;
    Numbering numbering;
    const uint32_t *first_equal; // NULL when the batch is locked
    LocalDraw *draws;
    uint32_t draw_count;
    bool for_size;
    bool was_compressed;
    bool has_equal_vertices;
    bool keeps_vertices; // for points and lines, which use vertices in ways that triangles do not
} BatchJob;

static void localise(BatchJob *job, LocalDraw *local) {
    kiln_numbering_apply(&job->numbering, local->indices.items, local->indices.count);
    local->vertex_count = job->numbering.count;
    local->vertices = KILN_COPY(&job->scratch, uint32_t, job->numbering.old_of_new, job->numbering.count);
    kiln_numbering_reset(&job->numbering);
}

static void globalise(const LocalDraw *local) {
    for (uint32_t i = 0; i < local->indices.count; i++) {
        local->indices.items[i] = local->vertices[local->indices.items[i]];
    }
}

static void prepare_triangles(BatchJob *job, LocalDraw *local) {
    OptimizeDraw *draw = local->draw;
    localise(job, local);
    if (job->scratch.failed) {
        return;
    }
    draw->triangles_after = draw->triangles_before = local->indices.count / 3;
    draw->misses_after = draw->misses_before =
        (uint32_t)kiln_cache_misses(local->indices.items, local->indices.count, local->vertex_count, &job->scratch);
    if (job->first_equal) {
        draw->has_leftover =
            draw->primitive->mode == MODE_TRIANGLES && kiln_element_count(job->document, draw->primitive) % 3;
        if (!job->has_equal_vertices && !kiln_has_degenerate(local->indices.items, local->indices.count)) {
            return;
        }
        globalise(local);
        // If every triangle is degenerate, nothing was overwritten, and they stay: a primitive may not be empty.
        const size_t kept = kiln_weld_triangles(local->indices.items, local->indices.count, job->first_equal);
        local->indices.count = kept ? (uint32_t)kept : local->indices.count;
        draw->triangles_after = local->indices.count / 3;
        local->is_welded = true;
        localise(job, local);
    }
}

static void prepare_draw(BatchJob *job, OptimizeDraw *draw) {
    LocalDraw *local = &job->draws[job->draw_count++];
    *local = (LocalDraw){draw, .indices = kiln_primitive_indices(job->document, draw->primitive, &job->scratch)};
    if (kiln_triangle_count(job->document, draw->primitive) == 0) {
        job->keeps_vertices = true;
    } else if (local->indices.items) {
        prepare_triangles(job, local);
    }
}

static void order_draw(void *context, size_t index) {
    const BatchJob *job = context;
    LocalDraw *local = &job->draws[index];
    Arena scratch = {0};
    if (local->draw->triangles_after) {
        uint32_t *indices = local->indices.items;
        const uint32_t count = local->indices.count;
        const size_t misses = local->is_welded ? kiln_cache_misses(indices, count, local->vertex_count, &scratch)
                                               : local->draw->misses_before;
        local->draw->misses_after =
            (uint32_t)(local->draw->keeps_order ? misses
                       : job->for_size          ? kiln_order_for_size(indices, count, local->vertex_count, misses,
                                                                      job->was_compressed, &scratch)
                                       : kiln_order_for_cache(indices, count, local->vertex_count, misses, &scratch));
        globalise(local);
    }
    local->out_of_memory = scratch.failed;
    kiln_arena_free(&scratch);
}

static bool is_unchanged(const Accessor *before, const Accessor *after) {
    return before->data && !before->sparse && kiln_same_format(before->format, after->format) &&
           before->count == after->count && before->stride == after->stride &&
           memcmp(before->data, after->data, (size_t)after->count * after->stride) == 0;
}

static void build_indices(const BatchJob *job, const LocalDraw *local, Arena *results) {
    const Primitive *primitive = local->draw->primitive;
    const Accessor *before =
        primitive->indices == KILN_NONE ? NULL : &job->document->accessors.items[primitive->indices];
    if (local->indices.count == 0 || (!before && !kiln_draws_triangles(primitive))) {
        return;
    }
    Accessor after = kiln_accessor_of_index_list(local->indices, results);
    if (before) {
        kiln_accessor_inherit(&after, before);
    }
    if (after.data && !(before && is_unchanged(before, &after))) {
        local->draw->indices = KILN_COPY(results, Accessor, &after, 1);
    }
}

// Quantising comes first, and its streams would otherwise pack without their filters.
static void carry_filter(const Accessor *before, Accessor *after, const uint32_t *table, Arena *results) {
    const Filtered *filtered = before->filtered;
    if (!filtered || filtered->decodes_to != before->data || filtered->count != before->count) {
        return;
    }
    static const Shape SHAPES[] = {SHAPE_SCALAR, SHAPE_VEC2, SHAPE_VEC3, SHAPE_VEC4};
    const size_t words = kiln_align_up(kiln_element_size(before->format), 4) / 4;
    if (words > KILN_COUNT_OF(SHAPES)) {
        return;
    }
    const Accessor elements =
        kiln_accessor_over((Format){COMPONENT_U32, SHAPES[words - 1], false}, before->count, filtered->elements);
    const Filtered moved = {filtered->filter, after->count,
                            kiln_accessor_gather(&elements, table, after->count, results).data, after->data};
    after->filtered = KILN_COPY(results, Filtered, &moved, 1);
}

static void order_vertices(BatchJob *job, Arena *results) {
    for (uint32_t d = 0; d < job->draw_count; d++) {
        kiln_numbering_apply(&job->numbering, job->draws[d].indices.items, job->draws[d].indices.count);
    }
    // Compression starts triangles at other corners, which alone swaps vertices up to two places apart.
    const uint32_t slack = job->was_compressed ? 2 : 0;
    const uint32_t *table = job->numbering.old_of_new;
    bool moved = job->numbering.count != job->batch->vertex_count;
    for (uint32_t i = 0; !moved && i < job->numbering.count; i++) {
        moved = table[i] > i + slack || i > table[i] + slack;
    }
    for (uint32_t d = 0; !moved && slack && d < job->draw_count; d++) {
        job->draws[d].vertices = table;
        globalise(&job->draws[d]);
    }
    if (moved) {
        job->batch->vertices_after = job->numbering.count;
        Accessor *streams = kiln_remap_vertices(job->document, job->streams, table, job->numbering.count, results);
        for (uint32_t i = 0; !results->failed && i < job->streams.count; i++) {
            carry_filter(&job->document->accessors.items[job->streams.items[i]], &streams[i], table, results);
        }
        job->batch->streams = streams;
    }
}

static bool rebuild(BatchJob *job, Pool *pool, Arena *results) {
    kiln_pool_for(job->batch->weight >= TRIANGLES_WORTH_A_THREAD ? pool : NULL, job->draw_count, order_draw, job);
    if (!job->keeps_vertices) {
        order_vertices(job, results);
    }
    for (uint32_t d = 0; d < job->draw_count; d++) {
        results->failed |= job->draws[d].out_of_memory;
        build_indices(job, &job->draws[d], results);
    }
    return !results->failed;
}

bool kiln_optimize_batch(void *context, size_t index, Arena *results) {
    const OptimizePlan *plan = context;
    const uint32_t number = (uint32_t)index;
    const uint32_t *members = kiln_bucket(&plan->draws_of_batch, number);
    const uint32_t member_count = kiln_bucket_size(&plan->draws_of_batch, number);
    BatchJob job = {plan->document, &plan->batches[index], .for_size = plan->for_size,
                    .was_compressed =
                        plan->for_size && kiln_names_include(&plan->document->compression_required, KILN_MESHOPT),
                    .streams = {(uint32_t *)kiln_bucket(&plan->streams_of_batch, number),
                                kiln_bucket_size(&plan->streams_of_batch, number)}};
    job.numbering = kiln_numbering_start(job.batch->vertex_count, &job.scratch);
    job.draws = KILN_ALLOC(&job.scratch, LocalDraw, member_count);
    if (!job.batch->lock) {
        job.first_equal = kiln_find_equal_vertices(job.document, job.streams, job.batch->vertex_count, &job.scratch);
    }
    for (uint32_t v = 0; job.first_equal && v < job.batch->vertex_count; v++) {
        job.has_equal_vertices |= job.first_equal[v] != v;
    }
    for (uint32_t i = 0; !job.scratch.failed && i < member_count; i++) {
        if (plan->draws[members[i]].same_as == members[i]) {
            prepare_draw(&job, &plan->draws[members[i]]);
        }
    }
    const bool ok = !job.scratch.failed && (job.batch->lock || rebuild(&job, plan->pool, results));
    kiln_arena_free(&job.scratch);
    return ok;
}
