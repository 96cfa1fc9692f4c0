// Projects level 0's UVs onto the lower levels of each chain.
#include "bake/lightmap/plan.h"
#include "mesh/weld.h"

#include <assert.h>
#include <string.h>

typedef enum Handedness {
    HAND_RIGHT = 1,
    HAND_MIRRORED = 2,
} Handedness;

typedef struct Projecting {
    LightmapPlan *plan;
    const Tracer *tracer;
    Buckets lit_of_head;     // the draws of level 0 in each chain that have texels
    const bool *is_read;     // for each head, whether a lower level is projected onto it
    uint8_t *hands;          // for each head, the Handedness of every such draw
    size_t *lit_triangles;   // for each head, the sum over those draws
    Buckets readers_of_page; // the projected draws
} Projecting;

// Floats near the origin keep their precision, wherever the model stands.
typedef struct Frame {
    Vec3 origin;
    double scale;
} Frame;

static const LightmapDraw *unwrapped_of(const LightmapPlan *plan, uint32_t index) {
    return &plan->draws[plan->draws[index].role == DRAW_REPEATED ? plan->draws[index].same_as : index];
}

static uint8_t hand_of(const LightmapDraw *draw) {
    const Vec3 third = kiln_cross(kiln_matrix_column(&draw->world, 0), kiln_matrix_column(&draw->world, 1));
    return kiln_dot(third, kiln_matrix_column(&draw->world, 2)) < 0 ? HAND_MIRRORED : HAND_RIGHT;
}

static Vec3 world_point(const LightmapDraw *draw, const StretchedMesh *shape, uint32_t vertex) {
    return kiln_transform_point(&draw->world, kiln_vec3_load(shape->positions + (size_t)vertex * 3));
}

static Box world_bounds(const LightmapDraw *draw, const StretchedMesh *shape, Box bounds) {
    for (uint32_t v = 0; v < shape->soup.vertex_count; v++) {
        kiln_box_include(&bounds, world_point(draw, shape, v));
    }
    return bounds;
}

static void place_triangle(const LightmapDraw *draw, const StretchedMesh *shape, uint32_t triangle, Frame frame,
                           float *out) {
    for (size_t c = 0; c < 3; c++) {
        const Vec3 point = kiln_scale(
            kiln_sub(world_point(draw, shape, shape->soup.triangles.indices[(size_t)triangle * 3 + c]), frame.origin),
            frame.scale);
        kiln_vec3_store(out + c * 3, kiln_length(point) < 1e9 ? point : (Vec3){0});
    }
}

typedef struct LitArrays {
    float *corners;
    float *uvs;
    uint32_t *charts;
    uint32_t *groups;
    uint32_t count;
    uint32_t chart_count;
} LitArrays;

static void add_lit_draw(const LightmapPlan *plan, const LightmapDraw *draw, Frame frame, LitArrays *lit) {
    const StretchedMesh *shape = &plan->shapes[draw->shape];
    const Atlas *atlas = &plan->pages[draw->page].atlas;
    const Charts *charts = &atlas->charts[shape->surface];
    for (uint32_t chart = 0; chart < charts->count; chart++, lit->chart_count++) {
        for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++, lit->count++) {
            place_triangle(draw, shape, charts->triangles[i], frame, lit->corners + (size_t)lit->count * 9);
            for (size_t c = 0; c < 3; c++) {
                const size_t point = charts->corner_points[(size_t)charts->triangles[i] * 3 + c];
                memcpy(lit->uvs + (size_t)lit->count * 6 + c * 2, atlas->uvs[draw->instance] + point * 2,
                       2 * sizeof(float));
            }
            lit->charts[lit->count] = lit->chart_count;
            lit->groups[lit->count] = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? 0 : draw->head;
        }
    }
}

static bool is_read(const Projecting *projecting, const LightmapDraw *draw) {
    return projecting->plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ||
           (draw->head != KILN_NONE && projecting->is_read[draw->head]);
}

static Projector *build_projector(const Projecting *projecting, const AtlasPage *page, Frame *frame, Arena *arena) {
    const LightmapPlan *plan = projecting->plan;
    Box bounds = KILN_EMPTY_BOX;
    size_t count = 0;
    for (uint32_t i = 0; i < page->input.instance_count; i++) {
        const LightmapDraw *draw = &plan->draws[page->draws[i]];
        if (is_read(projecting, draw)) {
            bounds = world_bounds(draw, &plan->shapes[draw->shape], bounds);
            count += plan->shapes[draw->shape].soup.triangles.count;
        }
    }
    const double size = kiln_box_longest_side(&bounds);
    *frame = (Frame){kiln_box_centre(&bounds), size > 0 ? 1 / size : 1};
    LitArrays lit = {KILN_ALLOC(arena, float, count * 9), KILN_ALLOC(arena, float, count * 6),
                     KILN_ALLOC(arena, uint32_t, count), .groups = KILN_ALLOC(arena, uint32_t, count)};
    if (arena->failed || count >= KILN_NONE / 3) {
        return NULL;
    }
    for (uint32_t i = 0; i < page->input.instance_count; i++) {
        if (is_read(projecting, &plan->draws[page->draws[i]])) {
            add_lit_draw(plan, &plan->draws[page->draws[i]], *frame, &lit);
        }
    }
    return kiln_projector_create(
        projecting->tracer, &(LitSurface){lit.count, lit.corners, lit.uvs, lit.charts, lit.groups, page->atlas.size},
        arena);
}

typedef struct PageJob {
    const LightmapPlan *plan;
    const uint8_t *hands;
    const size_t *lit_triangles;
    const Projector *projector;
    Frame frame;
    const uint32_t *draws;
} PageJob;

static void split_projected(LightmapDraw *draw, StretchedMesh *shape, const RefinedLevel *refined, Arena *scratch,
                            Arena *results) {
    const VertexStream stream = kiln_byte_stream(refined->uvs, 2 * sizeof(float));
    const uint32_t *firsts = kiln_weld(&stream, 1, refined->triangle_count * 3, scratch);
    draw->uvs = KILN_ALLOC(results, const float *, shape->soup.mesh->primitive_count);
    draw->added_triangles = refined->triangle_count - shape->soup.triangles.count;
    draw->stray_fraction = refined->stray_fraction;
    if (firsts && refined->origins) {
        kiln_split_refined_shape(shape, refined, firsts, results);
    } else if (firsts) {
        kiln_split_shape(shape, firsts, results);
    }
    for (uint32_t p = 0; !scratch->failed && !results->failed && p < shape->soup.mesh->primitive_count; p++) {
        draw->uvs[p] = kiln_split_uvs(&shape->primitives[p].split, refined->uvs, results);
    }
}

// A level must stay much cheaper than level 0, whatever that costs its light.
static uint32_t triangle_limit(uint32_t count, size_t lit_triangles) {
    return (uint32_t)KILN_MIN(count + KILN_MAX(count, lit_triangles / 10), lit_triangles);
}

static bool project_draw(void *context, size_t index, Arena *results) {
    const PageJob *job = context;
    const LightmapPlan *plan = job->plan;
    LightmapDraw *draw = &plan->draws[job->draws[index]];
    StretchedMesh *shape = &plan->shapes[draw->shape];
    const bool per_mesh = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH;
    LightmapDraw placed = *draw;
    if (per_mesh) {
        // The page was made where its mesh is first placed, which may be in another chain.
        const Matrix undo = kiln_matrix_invert(&plan->draws[draw->lit_draw].world);
        const Matrix relative = kiln_matrix_multiply(&undo, &draw->world);
        const LightmapDraw *first = unwrapped_of(plan, draw->lit_draw);
        placed.world =
            first == &plan->draws[draw->lit_draw] ? draw->world : kiln_matrix_multiply(&first->world, &relative);
    }
    // The projector tells a front by its winding, which a mirror reverses.
    const uint8_t lit_hands = per_mesh ? hand_of(unwrapped_of(plan, draw->lit_draw)) : job->hands[draw->head];
    const size_t lit_triangles = per_mesh ? plan->shapes[unwrapped_of(plan, draw->lit_draw)->shape].soup.triangles.count
                                          : job->lit_triangles[draw->head];
    Arena scratch = {0};
    const uint32_t count = shape->soup.triangles.count;
    float *corners = KILN_ALLOC(&scratch, float, (size_t)count * 9);
    for (uint32_t t = 0; corners && t < count; t++) {
        place_triangle(&placed, shape, t, job->frame, corners + (size_t)t * 9);
    }
    const LevelSurface level = {count,
                                corners,
                                shape->soup.triangles.indices,
                                shape->positions,
                                shape->soup.vertex_count,
                                .group = per_mesh ? 0 : draw->head,
                                .is_reversed = !(lit_hands & hand_of(&placed)),
                                .max_triangles = triangle_limit(count, lit_triangles)};
    const RefinedLevel refined =
        corners ? kiln_refine_level(plan->work->pool, job->projector, &level, &scratch) : (RefinedLevel){0};
    if (!scratch.failed) {
        split_projected(draw, shape, &refined, &scratch, results);
    }
    return kiln_arena_finish(&scratch);
}

static bool project_page(void *context, size_t index, Arena *results) {
    const Projecting *projecting = context;
    const uint32_t count = kiln_bucket_size(&projecting->readers_of_page, (uint32_t)index);
    if (count == 0) {
        return true;
    }
    Arena scratch = {0};
    PageJob job = {projecting->plan, projecting->hands, projecting->lit_triangles,
                   .draws = kiln_bucket(&projecting->readers_of_page, (uint32_t)index)};
    Projector *projector = build_projector(projecting, &projecting->plan->pages[index], &job.frame, &scratch);
    job.projector = projector;
    const bool ok =
        projector && kiln_work_run(projecting->plan->work, &(Jobs){count, project_draw, .context = &job}, results);
    kiln_projector_destroy(projector);
    kiln_arena_free(&scratch);
    return ok;
}

// With a square for each mesh, a level's mesh reads that of the level-0 mesh whose bounds are most like its own.
static uint32_t likest_lit_draw(const Projecting *projecting, const LightmapDraw *draw, const Box *bounds) {
    assert(kiln_bucket_size(&projecting->lit_of_head, draw->head) > 0);
    const LightmapPlan *plan = projecting->plan;
    const uint32_t *lit = kiln_bucket(&projecting->lit_of_head, draw->head);
    const uint32_t count = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH
                               ? kiln_bucket_size(&projecting->lit_of_head, draw->head)
                               : 1;
    const Box own = count > 1 ? world_bounds(draw, &plan->shapes[draw->shape], KILN_EMPTY_BOX) : KILN_EMPTY_BOX;
    uint32_t best = lit[0];
    double least = INFINITY;
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        const double gap =
            kiln_length(kiln_sub(own.low, bounds[lit[i]].low)) + kiln_length(kiln_sub(own.high, bounds[lit[i]].high));
        best = gap < least ? lit[i] : best;
        least = KILN_MIN(gap, least);
    }
    return best;
}

// Returns the page that the draw reads, or KILN_NONE if its level 0 has no texels.
static uint32_t prepare_draw(Projecting *projecting, LightmapDraw *draw, const Box *bounds) {
    LightmapPlan *plan = projecting->plan;
    if (kiln_bucket_size(&projecting->lit_of_head, draw->head) == 0) {
        draw->role = DRAW_SKIPPED;
        return KILN_NONE;
    }
    StretchedMesh *shape = &plan->shapes[draw->shape = plan->shape_count++];
    *shape = (StretchedMesh){
        draw->mesh, .soup = kiln_soup_build(plan->document, &plan->document->meshes.items[draw->mesh], &plan->scratch)};
    shape->positions = kiln_soup_gather(&shape->soup, "POSITION", 3, &plan->scratch);
    if (plan->scratch.failed) {
        return KILN_NONE;
    }
    draw->lit_draw = likest_lit_draw(projecting, draw, bounds);
    draw->page = unwrapped_of(plan, draw->lit_draw)->page;
    return draw->page;
}

// Returns how many draws there are to project.
static uint32_t prepare(Projecting *projecting) {
    LightmapPlan *plan = projecting->plan;
    uint32_t *keys = kiln_unset_indices(&plan->scratch, plan->draw_count);
    bool *heads_read = KILN_ZEROED(&plan->scratch, bool, plan->document->nodes.count);
    projecting->hands = KILN_ZEROED(&plan->scratch, uint8_t, plan->document->nodes.count);
    projecting->lit_triangles = KILN_ZEROED(&plan->scratch, size_t, plan->document->nodes.count);
    Box *bounds = KILN_ALLOC(&plan->scratch, Box,
                             plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? plan->draw_count : 0);
    for (uint32_t i = 0; keys && !plan->scratch.failed && i < plan->draw_count; i++) {
        if (!plan->draws[i].is_lower_level && unwrapped_of(plan, i)->role == DRAW_UNWRAPPED) {
            keys[i] = plan->draws[i].head;
        }
        if (keys[i] != KILN_NONE) {
            projecting->hands[keys[i]] |= hand_of(&plan->draws[i]);
            projecting->lit_triangles[keys[i]] += plan->shapes[unwrapped_of(plan, i)->shape].soup.triangles.count;
        }
        if (keys[i] != KILN_NONE && plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH) {
            bounds[i] = world_bounds(&plan->draws[i], &plan->shapes[unwrapped_of(plan, i)->shape], KILN_EMPTY_BOX);
        }
    }
    projecting->lit_of_head =
        kiln_buckets_create(&plan->scratch, keys, keys ? plan->draw_count : 0, plan->document->nodes.count);
    uint32_t count = 0;
    for (uint32_t i = 0; keys && !plan->scratch.failed && i < plan->draw_count; i++) {
        keys[i] = plan->draws[i].role == DRAW_PROJECTED ? prepare_draw(projecting, &plan->draws[i], bounds) : KILN_NONE;
        if (keys[i] != KILN_NONE) {
            heads_read[plan->draws[i].head] = true;
            count++;
        }
    }
    projecting->is_read = heads_read;
    projecting->readers_of_page =
        kiln_buckets_create(&plan->scratch, keys, plan->scratch.failed ? 0 : plan->draw_count, plan->page_count);
    return plan->scratch.failed ? 0 : count;
}

bool kiln_lightmap_project(LightmapPlan *plan) {
    Projecting projecting = {.plan = plan};
    if (prepare(&projecting) == 0) {
        return !plan->scratch.failed;
    }
    Failure failure = {0};
    Tracer *tracer = kiln_tracer_create(&failure);
    if (!tracer) {
        return !failure.out_of_memory &&
               kiln_diagnose(plan->work->report, CODE_LIBRARY_MISSING, KILN_WHOLE_FILE,
                             "projecting lightmap UVs onto levels needs Embree: %s", failure.cause);
    }
    projecting.tracer = tracer;
    const bool ok = kiln_work_run(plan->work, &(Jobs){plan->page_count, project_page, .context = &projecting},
                                  kiln_document_arena(plan->document));
    kiln_tracer_destroy(tracer);
    return ok;
}
