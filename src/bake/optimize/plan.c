#include "bake/optimize/plan.h"

#include "base/hash.h"
#include "base/union_find.h"
#include "gltf/extensions.h"
#include "gltf/primitive.h"
#include "query/materials.h"

static bool list_draws(const Document *document, Arena *arena, OptimizePlan *plan) {
    size_t count = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        count += document->meshes.items[m].primitive_count;
    }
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

bool kiln_optimize_plan(const Document *document, Arena *arena, OptimizePlan *plan) {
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
