// Welds equal vertices, and orders triangles and vertices for the GPU's caches. Primitives that share a vertex accessor
// are optimised as one batch, so that they go on sharing it.
#include "bake/passes.h"
#include "base/buckets.h"
#include "base/hash.h"
#include "base/pool.h"
#include "base/union_find.h"
#include "gltf/document.h"
#include "gltf/extensions.h"
#include "gltf/primitive.h"
#include "mesh/order.h"
#include "mesh/order_blocks.h"
#include "mesh/weld.h"
#include "query/materials.h"
#include "query/streams.h"

#include <math.h>
#include <string.h>

// A primitive, and what its job makes of it.
typedef struct OptimizeDraw {
    Primitive *primitive;
    uint32_t mesh;
    uint32_t batch;
    uint32_t same_as; // the first draw of the batch that has the same indices, mode and blending; perhaps itself
    bool keeps_order;
    const char *lock; // the extension that forbids changing it, or NULL

    const Accessor *indices; // NULL when they stay
    bool has_leftover;       // corners that make no whole triangle
    uint32_t triangles_before, triangles_after;
    uint32_t misses_before, misses_after;
} OptimizeDraw;

typedef struct OptimizeBatch {
    uint32_t vertex_count;
    uint32_t weight;
    const char *lock; // that of any draw

    const Accessor *streams; // one for each of the batch's, or NULL when they stay
    uint32_t vertices_after;
} OptimizeBatch;

typedef struct OptimizePlan {
    const Document *document;
    Pool *pool;
    OrderGoal goal;
    OptimizeDraw *draws; // in the order of meshes and primitives
    uint32_t draw_count;
    OptimizeBatch *batches;
    uint32_t batch_count;
    Buckets draws_of_batch;
    Buckets streams_of_batch;
} OptimizePlan;

static bool list_draws(const Document *document, Arena *arena, OptimizePlan *plan) {
    const size_t count = kiln_primitive_count(document);
    plan->draws = KILN_ALLOC(arena, OptimizeDraw, count);
    for (uint32_t m = 0; plan->draws && m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            Primitive *primitive = &mesh->primitives[p];
            if (primitive->attributes.count) {
                plan->draws[plan->draw_count++] =
                    (OptimizeDraw){primitive, m, .lock = kiln_geometry_lock(mesh, primitive),
                                   .keeps_order = kiln_primitive_blends(document, primitive)};
            }
        }
    }
    return plan->draws;
}

// `owners` receives, for each vertex accessor, a draw that uses it.
static void join_draws(const OptimizePlan *plan, uint32_t *sets, uint32_t *owners) {
    for (uint32_t d = 0; d < plan->draw_count; d++) {
        const Primitive *primitive = plan->draws[d].primitive;
        for (uint32_t set = 0; set <= primitive->target_count; set++) {
            const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
            for (uint32_t i = 0; i < attributes.count; i++) {
                uint32_t *owner = &owners[attributes.items[i].accessor];
                *owner = *owner == KILN_NONE ? d : kiln_sets_join(sets, *owner, d);
            }
        }
    }
}

static bool same_draw(const void *context, uint32_t a, uint32_t b) {
    const OptimizeDraw *draws = context;
    return draws[a].batch == draws[b].batch && draws[a].primitive->indices == draws[b].primitive->indices &&
           draws[a].primitive->mode == draws[b].primitive->mode && draws[a].keeps_order == draws[b].keeps_order;
}

static void fill_batches(OptimizePlan *plan, uint32_t *sets, uint32_t *batch_of_draw, IndexSet *distinct) {
    for (uint32_t d = 0; d < plan->draw_count; d++) {
        OptimizeDraw *draw = &plan->draws[d];
        const uint32_t first = kiln_sets_find(sets, d);
        if (first == d) {
            const uint32_t vertex_count = kiln_vertex_count(plan->document, draw->primitive);
            plan->batches[plan->batch_count] =
                (OptimizeBatch){vertex_count, .weight = vertex_count, .vertices_after = vertex_count};
        }
        batch_of_draw[d] = draw->batch = first == d ? plan->batch_count++ : batch_of_draw[first];
        const uint32_t key[] = {draw->batch, draw->primitive->indices};
        draw->same_as = kiln_index_set_intern(distinct, d, kiln_hash(key, sizeof key, 0), same_draw, plan->draws);
        OptimizeBatch *batch = &plan->batches[draw->batch];
        batch->lock = batch->lock ? batch->lock : draw->lock;
        batch->weight = KILN_MAX(batch->weight, kiln_triangle_count(plan->document, draw->primitive));
    }
}

static bool plan_batches(const Document *document, Arena *arena, OptimizePlan *plan) {
    plan->document = document;
    if (!list_draws(document, arena, plan)) {
        return false;
    }
    uint32_t *sets = kiln_sets_create(arena, plan->draw_count);
    uint32_t *owners = kiln_unset_indices(arena, document->accessors.count);
    uint32_t *batch_of_draw = KILN_ALLOC(arena, uint32_t, plan->draw_count);
    IndexSet distinct = kiln_index_set_create(arena, plan->draw_count);
    plan->batches = KILN_ALLOC(arena, OptimizeBatch, plan->draw_count);
    if (arena->failed) {
        return false;
    }
    join_draws(plan, sets, owners);
    fill_batches(plan, sets, batch_of_draw, &distinct);
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        owners[i] = owners[i] == KILN_NONE ? KILN_NONE : batch_of_draw[owners[i]];
    }
    plan->draws_of_batch = kiln_buckets_create(arena, batch_of_draw, plan->draw_count, plan->batch_count);
    plan->streams_of_batch = kiln_buckets_create(arena, owners, document->accessors.count, plan->batch_count);
    return !arena->failed;
}

enum {
    TRIANGLES_WORTH_A_THREAD = 4096
};

// A draw's indices, numbered over only the vertices that it uses, so that its cost does not depend on the batch's size.
typedef struct LocalDraw {
    OptimizeDraw *draw;
    Indices indices;
    const uint32_t *vertices;
    uint32_t vertex_count;
    bool has_degenerate;
    bool is_welded;
    bool out_of_memory;
} LocalDraw;

typedef struct BatchJob {
    const Document *document;
    OptimizeBatch *batch;
    Pool *pool;
    Indices streams;
    Arena scratch;
    Numbering numbering;
    Arena weld_scratch;
    const uint32_t *first_equal; // NULL when the batch is locked
    LocalDraw *draws;
    uint32_t draw_count;
    OrderGoal goal;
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

static void read_draw(BatchJob *job, LocalDraw *local) {
    OptimizeDraw *draw = local->draw;
    local->indices = kiln_primitive_indices(job->document, draw->primitive, &job->scratch);
    if (kiln_triangle_count(job->document, draw->primitive) == 0) {
        job->keeps_vertices = true;
    } else if (local->indices.items) {
        localise(job, local);
        draw->triangles_after = draw->triangles_before = local->indices.count / 3;
        draw->has_leftover = !job->batch->lock && draw->primitive->mode == MODE_TRIANGLES &&
                             kiln_element_count(job->document, draw->primitive) % 3;
    }
}

// A PoolJob in two parts: one reads the draws while the other looks for equal vertices.
static void read_batch(void *context, size_t part) {
    BatchJob *job = context;
    if (part == 0) {
        for (uint32_t d = 0; !job->scratch.failed && d < job->draw_count; d++) {
            read_draw(job, &job->draws[d]);
        }
    } else if (!job->batch->lock) {
        const uint32_t count = job->batch->vertex_count;
        job->first_equal = kiln_find_equal_vertices(job->document, job->streams, count, &job->weld_scratch);
        for (uint32_t v = 0; job->first_equal && !job->has_equal_vertices && v < count; v++) {
            job->has_equal_vertices = job->first_equal[v] != v;
        }
    }
}

// A PoolJob over a BatchJob's draws.
static void measure_draw(void *context, size_t index) {
    LocalDraw *local = &((const BatchJob *)context)->draws[index];
    if (local->draw->triangles_before) {
        Arena scratch = {0};
        local->draw->misses_after = local->draw->misses_before =
            (uint32_t)kiln_cache_misses(local->indices.items, local->indices.count, local->vertex_count, &scratch);
        local->has_degenerate = kiln_has_degenerate(local->indices.items, local->indices.count);
        local->out_of_memory = !kiln_arena_finish(&scratch);
    }
}

static void weld_draw(BatchJob *job, LocalDraw *local) {
    globalise(local);
    // If every triangle is degenerate, nothing was overwritten, and they stay: a primitive may not be empty.
    const size_t kept = kiln_weld_triangles(local->indices.items, local->indices.count, job->first_equal);
    local->indices.count = kept ? (uint32_t)kept : local->indices.count;
    local->draw->triangles_after = local->indices.count / 3;
    local->is_welded = true;
    localise(job, local);
}

static bool prepare_batch(BatchJob *job) {
    kiln_pool_for(job->pool, 2, read_batch, job);
    kiln_arena_adopt(&job->scratch, &job->weld_scratch);
    if (job->scratch.failed) {
        return false;
    }
    kiln_pool_for(job->pool, job->draw_count, measure_draw, job);
    for (LocalDraw *local = job->draws; local < job->draws + job->draw_count; local++) {
        job->scratch.failed |= local->out_of_memory;
        if (job->first_equal && local->draw->triangles_before && (job->has_equal_vertices || local->has_degenerate)) {
            weld_draw(job, local);
        }
    }
    return !job->scratch.failed;
}

// NULL for a draw that is ordered in one piece.
static const float *positions_for_blocks(const Document *document, const LocalDraw *local, Arena *scratch) {
    const uint32_t accessor = kiln_attribute(local->draw->primitive->attributes, "POSITION");
    if (accessor == KILN_NONE || document->accessors.items[accessor].format.shape != SHAPE_VEC3 ||
        !kiln_needs_blocks(local->indices.count)) {
        return NULL;
    }
    const Indices vertices = {(uint32_t *)local->vertices, local->vertex_count};
    return kiln_accessor_pick(&document->accessors.items[accessor], vertices, scratch);
}

static void order_draw(void *context, size_t index) {
    const BatchJob *job = context;
    LocalDraw *local = &job->draws[index];
    Arena scratch = {0};
    if (local->draw->triangles_after) {
        TriangleList list = {local->indices.items, local->indices.count, local->vertex_count,
                             local->draw->misses_before};
        if (local->is_welded) {
            list.misses = kiln_cache_misses(list.indices, list.index_count, list.vertex_count, &scratch);
        }
        if (!local->draw->keeps_order) {
            const float *positions = positions_for_blocks(job->document, local, &scratch);
            list.misses = kiln_order_triangles(list, job->goal, positions, job->pool, &scratch);
        }
        local->draw->misses_after = (uint32_t)list.misses;
        globalise(local);
    }
    local->out_of_memory = !kiln_arena_finish(&scratch);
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
    const uint32_t slack = job->goal == ORDER_FOR_SIZE_AGAIN ? 2 : 0;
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

static bool rebuild(BatchJob *job, Arena *results) {
    kiln_pool_for(job->pool, job->draw_count, order_draw, job);
    if (!job->keeps_vertices) {
        order_vertices(job, results);
    }
    for (uint32_t d = 0; d < job->draw_count; d++) {
        results->failed |= job->draws[d].out_of_memory;
        build_indices(job, &job->draws[d], results);
    }
    return !results->failed;
}

// A WorkJob over an OptimizePlan.
static bool optimize_batch(void *context, size_t index, Arena *results) {
    const OptimizePlan *plan = context;
    const uint32_t number = (uint32_t)index;
    const uint32_t *members = kiln_bucket(&plan->draws_of_batch, number);
    const uint32_t member_count = kiln_bucket_size(&plan->draws_of_batch, number);
    BatchJob job = {plan->document, &plan->batches[index], .goal = plan->goal,
                    .pool = plan->batches[index].weight >= TRIANGLES_WORTH_A_THREAD ? plan->pool : NULL,
                    .streams = {(uint32_t *)kiln_bucket(&plan->streams_of_batch, number),
                                kiln_bucket_size(&plan->streams_of_batch, number)}};
    job.numbering = kiln_numbering_start(job.batch->vertex_count, &job.scratch);
    job.draws = KILN_ALLOC(&job.scratch, LocalDraw, member_count);
    for (uint32_t i = 0; !job.scratch.failed && i < member_count; i++) {
        if (plan->draws[members[i]].same_as == members[i]) {
            job.draws[job.draw_count++] = (LocalDraw){.draw = &plan->draws[members[i]]};
        }
    }
    const bool ok = !job.scratch.failed && prepare_batch(&job) && (job.batch->lock || rebuild(&job, results));
    kiln_arena_free(&job.scratch);
    return ok;
}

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
    const bool was_compressed = kiln_names_include(&document->compression_required, KILN_MESHOPT);
    const OrderGoal for_size = was_compressed ? ORDER_FOR_SIZE_AGAIN : ORDER_FOR_SIZE;
    OptimizePlan plan = {.pool = work->pool, .goal = settings->options.compress ? for_size : ORDER_FOR_CACHE};
    const bool ok = plan_batches(document, &scratch, &plan) &&
                    kiln_work_run(work, &(Jobs){plan.batch_count, optimize_batch, &plan, .weight = weigh},
                                  kiln_document_arena(document)) &&
                    commit(document, &plan, &scratch) && report_figures(work->report, &plan, &scratch);
    kiln_arena_free(&scratch);
    return ok;
}
