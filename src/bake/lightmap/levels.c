// Projects level 0's UVs onto the lower levels of each chain.
#include "atlas/project.h"
#include "bake/lightmap/plan.h"
#include "mesh/weld.h"

#include <string.h>

typedef enum Hand {
    HAND_RIGHT = 1,
    HAND_MIRRORED = 2,
} Hand;

typedef struct Projecting {
    LightmapPlan *plan;
    const Tracer *tracer;
    Buckets lit_of_head;      // the sites of level 0 in each chain that have texels
    const bool *is_read;      // for each head, whether a lower level is projected onto it
    uint8_t *hands;           // for each head, the Hand of every such site
    Buckets readers_of_sheet; // the projected sites
} Projecting;

// Floats near the origin keep their precision, wherever the model stands.
typedef struct Frame {
    Vec3 origin;
    double scale;
} Frame;

static const LightmapSite *unwrapped_of(const LightmapPlan *plan, uint32_t index) {
    return &plan->sites[plan->sites[index].role == SITE_SHARING ? plan->sites[index].shares : index];
}

static uint8_t hand_of(const LightmapSite *site) {
    const Vec3 third = kiln_cross(kiln_matrix_column(&site->world, 0), kiln_matrix_column(&site->world, 1));
    return kiln_dot(third, kiln_matrix_column(&site->world, 2)) < 0 ? HAND_MIRRORED : HAND_RIGHT;
}

// Swaps the last two corners of each triangle, which have `width` floats each.
static void reverse_winding(float *corners, size_t triangle_count, size_t width) {
    for (size_t i = 0; i < triangle_count * width; i++) {
        float *second = corners + (i / width * 3 + 1) * width + i % width;
        const float kept = *second;
        *second = second[width];
        second[width] = kept;
    }
}

static Vec3 world_point(const LightmapSite *site, const Stretched *shape, uint32_t vertex) {
    return kiln_transform_point(&site->world, kiln_vec3_load(shape->positions + (size_t)vertex * 3));
}

static Box world_bounds(const LightmapSite *site, const Stretched *shape, Box bounds) {
    for (uint32_t v = 0; v < shape->soup.vertex_count; v++) {
        kiln_box_include(&bounds, world_point(site, shape, v));
    }
    return bounds;
}

static void place_triangle(const LightmapSite *site, const Stretched *shape, uint32_t triangle, Frame frame,
                           float *out) {
    for (size_t c = 0; c < 3; c++) {
        const Vec3 point = kiln_scale(
            kiln_sub(world_point(site, shape, shape->soup.triangles.indices[(size_t)triangle * 3 + c]), frame.origin),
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

static void add_lit_site(const LightmapPlan *plan, const LightmapSite *site, Frame frame, LitArrays *lit) {
    const Stretched *shape = &plan->shapes[site->shape];
    const Atlas *atlas = &plan->sheets[site->sheet].atlas;
    const Charts *charts = &atlas->charts[shape->surface];
    for (uint32_t chart = 0; chart < charts->count; chart++, lit->chart_count++) {
        for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++, lit->count++) {
            place_triangle(site, shape, charts->triangles[i], frame, lit->corners + (size_t)lit->count * 9);
            for (size_t c = 0; c < 3; c++) {
                const size_t point = charts->corner_points[(size_t)charts->triangles[i] * 3 + c];
                memcpy(lit->uvs + (size_t)lit->count * 6 + c * 2, atlas->uvs[site->instance] + point * 2,
                       2 * sizeof(float));
            }
            lit->charts[lit->count] = lit->chart_count;
            lit->groups[lit->count] = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? 0 : site->head;
        }
    }
}

static bool is_read(const Projecting *projecting, const LightmapSite *site) {
    return projecting->plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ||
           (site->head != KILN_NONE && projecting->is_read[site->head]);
}

static Projector *build_projector(const Projecting *projecting, const Sheet *sheet, Frame *frame, Arena *arena) {
    const LightmapPlan *plan = projecting->plan;
    Box bounds = KILN_EMPTY_BOX;
    size_t count = 0;
    for (uint32_t i = 0; i < sheet->input.instance_count; i++) {
        const LightmapSite *site = &plan->sites[sheet->sites[i]];
        if (is_read(projecting, site)) {
            bounds = world_bounds(site, &plan->shapes[site->shape], bounds);
            count += plan->shapes[site->shape].soup.triangles.count;
        }
    }
    const double size = kiln_box_longest_side(&bounds);
    *frame = (Frame){kiln_scale(kiln_add(bounds.low, bounds.high), 0.5), size > 0 ? 1 / size : 1};
    LitArrays lit = {KILN_ALLOC(arena, float, count * 9), KILN_ALLOC(arena, float, count * 6),
                     KILN_ALLOC(arena, uint32_t, count), .groups = KILN_ALLOC(arena, uint32_t, count)};
    if (arena->failed || count >= KILN_NONE / 3) {
        return NULL;
    }
    for (uint32_t i = 0; i < sheet->input.instance_count; i++) {
        if (is_read(projecting, &plan->sites[sheet->sites[i]])) {
            add_lit_site(plan, &plan->sites[sheet->sites[i]], *frame, &lit);
        }
    }
    return kiln_projector_create(
        projecting->tracer, &(LitSurface){lit.count, lit.corners, lit.uvs, lit.charts, lit.groups, sheet->atlas.size},
        arena);
}

typedef struct SheetJob {
    const LightmapPlan *plan;
    const uint8_t *hands;
    const Projector *projector;
    Frame frame;
    const uint32_t *sites;
} SheetJob;

static void split_projected(LightmapSite *site, Stretched *shape, const float *uvs, Arena *scratch, Arena *results) {
    const VertexStream stream = kiln_byte_stream(uvs, 2 * sizeof(float));
    const uint32_t *firsts = kiln_weld(&stream, 1, shape->soup.triangles.count * 3, scratch);
    site->uvs = KILN_ALLOC(results, const float *, shape->soup.mesh->primitive_count);
    if (firsts) {
        kiln_split_shape(shape, firsts, results);
    }
    for (uint32_t p = 0; !scratch->failed && !results->failed && p < shape->soup.mesh->primitive_count; p++) {
        site->uvs[p] = kiln_split_uvs(&shape->primitives[p].split, uvs, results);
    }
}

static bool project_site(void *context, size_t index, Arena *results) {
    const SheetJob *job = context;
    const LightmapPlan *plan = job->plan;
    LightmapSite *site = &plan->sites[job->sites[index]];
    Stretched *shape = &plan->shapes[site->shape];
    LightmapSite placed = *site;
    if (plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH) {
        // The sheet was made where its mesh is first placed, which may be in another chain.
        const Matrix undo = kiln_matrix_invert(&plan->sites[site->lit_site].world);
        const Matrix relative = kiln_matrix_multiply(&undo, &site->world);
        const LightmapSite *first = unwrapped_of(plan, site->lit_site);
        placed.world =
            first == &plan->sites[site->lit_site] ? site->world : kiln_matrix_multiply(&first->world, &relative);
    }
    // The projector tells a front by its winding, which a mirror reverses.
    const uint8_t lit_hands = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH
                                  ? hand_of(unwrapped_of(plan, site->lit_site))
                                  : job->hands[site->head];
    const bool is_reversed = !(lit_hands & hand_of(&placed));
    Arena scratch = {0};
    const uint32_t count = shape->soup.triangles.count;
    float *corners = KILN_ALLOC(&scratch, float, (size_t)count * 9);
    float *uvs = KILN_ALLOC(&scratch, float, (size_t)count * 6);
    if (corners && uvs) {
        for (uint32_t t = 0; t < count; t++) {
            place_triangle(&placed, shape, t, job->frame, corners + (size_t)t * 9);
        }
        reverse_winding(corners, is_reversed ? count : 0, 3);
        kiln_project(plan->work->pool, job->projector,
                     plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? 0 : site->head, corners, count, uvs);
        reverse_winding(uvs, is_reversed ? count : 0, 2);
        split_projected(site, shape, uvs, &scratch, results);
    }
    return kiln_arena_finish(&scratch);
}

static bool project_sheet(void *context, size_t index, Arena *results) {
    const Projecting *projecting = context;
    const uint32_t count = kiln_bucket_size(&projecting->readers_of_sheet, (uint32_t)index);
    if (count == 0) {
        return true;
    }
    Arena scratch = {0};
    SheetJob job = {projecting->plan, projecting->hands,
                    .sites = kiln_bucket(&projecting->readers_of_sheet, (uint32_t)index)};
    Projector *projector = build_projector(projecting, &projecting->plan->sheets[index], &job.frame, &scratch);
    job.projector = projector;
    const bool ok =
        projector && kiln_work_run(projecting->plan->work, &(Jobs){count, project_site, .context = &job}, results);
    kiln_projector_destroy(projector);
    kiln_arena_free(&scratch);
    return ok;
}

// With a square for each mesh, a level's mesh reads that of the level-0 mesh whose bounds are most like its own.
static uint32_t likest_lit_site(const Projecting *projecting, const LightmapSite *site, const Box *bounds) {
    const LightmapPlan *plan = projecting->plan;
    const uint32_t *lit = kiln_bucket(&projecting->lit_of_head, site->head);
    const uint32_t count = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH
                               ? kiln_bucket_size(&projecting->lit_of_head, site->head)
                               : 1;
    const Box own = count > 1 ? world_bounds(site, &plan->shapes[site->shape], KILN_EMPTY_BOX) : KILN_EMPTY_BOX;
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

// Returns the sheet that the site reads, or KILN_NONE if its level 0 has no texels.
static uint32_t prepare_site(Projecting *projecting, LightmapSite *site, const Box *bounds) {
    LightmapPlan *plan = projecting->plan;
    if (kiln_bucket_size(&projecting->lit_of_head, site->head) == 0) {
        site->role = SITE_SKIPPED;
        return KILN_NONE;
    }
    Stretched *shape = &plan->shapes[site->shape = plan->shape_count++];
    *shape = (Stretched){
        site->mesh, .soup = kiln_soup_build(plan->document, &plan->document->meshes.items[site->mesh], &plan->scratch)};
    shape->positions = kiln_soup_gather(&shape->soup, "POSITION", 3, &plan->scratch);
    if (plan->scratch.failed) {
        return KILN_NONE;
    }
    site->lit_site = likest_lit_site(projecting, site, bounds);
    site->sheet = unwrapped_of(plan, site->lit_site)->sheet;
    return site->sheet;
}

// Returns how many sites there are to project.
static uint32_t prepare(Projecting *projecting) {
    LightmapPlan *plan = projecting->plan;
    uint32_t *keys = kiln_unset_indices(&plan->scratch, plan->site_count);
    bool *heads_read = KILN_ZEROED(&plan->scratch, bool, plan->document->nodes.count);
    projecting->hands = KILN_ZEROED(&plan->scratch, uint8_t, plan->document->nodes.count);
    Box *bounds = KILN_ALLOC(&plan->scratch, Box,
                             plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? plan->site_count : 0);
    for (uint32_t i = 0; keys && !plan->scratch.failed && i < plan->site_count; i++) {
        if (!plan->sites[i].is_lower_level && unwrapped_of(plan, i)->role == SITE_UNWRAPPED) {
            keys[i] = plan->sites[i].head;
        }
        if (keys[i] != KILN_NONE) {
            projecting->hands[keys[i]] |= hand_of(&plan->sites[i]);
        }
        if (keys[i] != KILN_NONE && plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH) {
            bounds[i] = world_bounds(&plan->sites[i], &plan->shapes[unwrapped_of(plan, i)->shape], KILN_EMPTY_BOX);
        }
    }
    projecting->lit_of_head =
        kiln_buckets_create(&plan->scratch, keys, keys ? plan->site_count : 0, plan->document->nodes.count);
    uint32_t count = 0;
    for (uint32_t i = 0; keys && !plan->scratch.failed && i < plan->site_count; i++) {
        keys[i] = plan->sites[i].role == SITE_PROJECTED ? prepare_site(projecting, &plan->sites[i], bounds) : KILN_NONE;
        if (keys[i] != KILN_NONE) {
            heads_read[plan->sites[i].head] = true;
            count++;
        }
    }
    projecting->is_read = heads_read;
    projecting->readers_of_sheet =
        kiln_buckets_create(&plan->scratch, keys, plan->scratch.failed ? 0 : plan->site_count, plan->sheet_count);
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
    const bool ok = kiln_work_run(plan->work, &(Jobs){plan->sheet_count, project_sheet, .context = &projecting},
                                  kiln_document_arena(plan->document));
    kiln_tracer_destroy(tracer);
    return ok;
}
