// Works out which sites can share work, and which atlas each belongs to.
#include "bake/lightmap/plan.h"
#include "base/hash.h"

#include <float.h>
#include <string.h>

// Instances whose proportions differ by less than one of these steps share their charts, and so their vertices.
static const double METRIC_STEP = 1.0 / 16;
// A transform that changes proportions by less than this is taken as even.
static const double MIN_STRETCH = 0.0005;

// A transform without its rotation, shift and overall scale, in steps. The measures are relative, so that a short axis
// counts as much as a long one.
typedef struct Metric {
    int32_t log_lengths[3];
    int32_t cosines[3]; // between each axis and the next
    uint32_t mesh;
    uint32_t is_stretched;
} Metric;

typedef struct Grouping {
    LightmapPlan *plan;
    Metric *metrics; // for each shape
    IndexSet shapes;
    IndexSet drawings;
} Grouping;

// 0 for a transform too small or too large to measure.
static double scale_of(const Matrix *world) {
    double sum = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        sum += kiln_dot(kiln_matrix_column(world, axis), kiln_matrix_column(world, axis));
    }
    return sum > 0 && isfinite(sum) ? sqrt(sum / 3) : 0;
}

static bool same_metric(const void *context, uint32_t a, uint32_t b) {
    const Metric *metrics = context;
    return memcmp(&metrics[a], &metrics[b], sizeof *metrics) == 0;
}

static uint32_t shape_of(Grouping *grouping, const LightmapSite *site) {
    LightmapPlan *plan = grouping->plan;
    const double scale = scale_of(&site->world);
    Stretched shape = {site->mesh, .stretch = KILN_IDENTITY};
    for (size_t i = 0; scale > 0 && i < 12; i++) {
        shape.stretch.m[i] = site->world.m[i] / scale;
    }
    Metric *metric = &grouping->metrics[plan->shape_count];
    metric->mesh = site->mesh;
    for (size_t i = 0; i < 3; i++) {
        const Vec3 axis = kiln_matrix_column(&shape.stretch, i);
        const Vec3 next = kiln_matrix_column(&shape.stretch, (i + 1) % 3);
        const double log_length = log(KILN_MAX(kiln_length(axis), FLT_MIN));
        const double cosine = kiln_dot(kiln_normalize(axis), kiln_normalize(next));
        metric->log_lengths[i] = (int32_t)rint(log_length / METRIC_STEP);
        metric->cosines[i] = (int32_t)rint(cosine / METRIC_STEP);
        shape.is_stretched |= fabs(log_length) > MIN_STRETCH || fabs(cosine) > MIN_STRETCH;
    }
    metric->is_stretched = shape.is_stretched;
    const uint32_t index = kiln_index_set_intern(&grouping->shapes, plan->shape_count,
                                                 kiln_hash(metric, sizeof *metric, 0), same_metric, grouping->metrics);
    if (index == plan->shape_count) {
        plan->shapes[plan->shape_count++] = shape;
    }
    return index;
}

// With a square for each mesh, a mesh is drawn one way. Otherwise a lower level may draw just what level 0 does.
static bool same_drawing(const void *context, uint32_t a, uint32_t b) {
    const LightmapPlan *plan = context;
    const LightmapSite *first = &plan->sites[a];
    const LightmapSite *second = &plan->sites[b];
    bool same = first->mesh == second->mesh &&
                (plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH || first->head == second->head);
    for (size_t i = 0; same && plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_FILE && i < 16; i++) {
        same = first->world.m[i] == second->world.m[i];
    }
    return same;
}

static void share_drawing(Grouping *grouping, uint32_t index) {
    const LightmapPlan *plan = grouping->plan;
    LightmapSite *site = &plan->sites[index];
    const bool per_mesh = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH;
    if (per_mesh ? site->role == SITE_SKIPPED : site->head == KILN_NONE) {
        return;
    }
    const uint32_t key[] = {site->mesh, per_mesh ? 0 : site->head};
    const uint64_t hash =
        kiln_hash(key, sizeof key, per_mesh ? 0 : kiln_hash(site->world.m + 12, 3 * sizeof(double), 0));
    site->shares = kiln_index_set_intern(&grouping->drawings, index, hash, same_drawing, plan);
    if (site->shares != index && site->role != SITE_SKIPPED && (per_mesh || site->is_lower_level)) {
        site->role = plan->sites[site->shares].role == SITE_SKIPPED ? SITE_SKIPPED : SITE_SHARING;
    }
}

static void place(Grouping *grouping, uint32_t index, uint32_t *sites) {
    LightmapPlan *plan = grouping->plan;
    LightmapSite *site = &plan->sites[index];
    const uint32_t shapes_before = plan->shape_count;
    site->shape = shape_of(grouping, site);
    if (plan->sheet_count == 0 || plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH) {
        const uint32_t first = plan->sheet_count;
        plan->sheets[plan->sheet_count++] =
            (Sheet){{plan->sources + first, .instances = plan->instances + first}, .sites = sites + first};
    }
    site->sheet = plan->sheet_count - 1;
    AtlasInput *input = &plan->sheets[site->sheet].input;
    if (plan->shape_count > shapes_before) {
        plan->shapes[site->shape].surface = input->surface_count++;
    }
    site->instance = input->instance_count++;
    const double scale = scale_of(&site->world) * site->instance_scale;
    plan->instances[site->sheet + site->instance] =
        (AtlasInstance){plan->shapes[site->shape].surface, scale > 0 ? scale : 1};
    sites[site->sheet + site->instance] = index;
}

// A mesh's one square must be dense enough where the mesh is placed largest.
static void grow_to_sharers(const LightmapPlan *plan) {
    for (const LightmapSite *site = plan->sites; site < plan->sites + plan->site_count; site++) {
        if (site->role == SITE_SHARING && plan->sites[site->shares].role == SITE_UNWRAPPED) {
            AtlasInstance *instance =
                &plan->instances[plan->sites[site->shares].sheet + plan->sites[site->shares].instance];
            instance->scale = KILN_MAX(instance->scale, scale_of(&site->world) * site->instance_scale);
        }
    }
}

bool kiln_lightmap_group(LightmapPlan *plan) {
    Arena *scratch = &plan->scratch;
    const uint32_t count = plan->site_count;
    Grouping grouping = {plan, KILN_ALLOC(scratch, Metric, count), kiln_index_set_create(scratch, count),
                         kiln_index_set_create(scratch, count)};
    uint32_t *sites = KILN_ALLOC(scratch, uint32_t, count);
    plan->shapes = KILN_ALLOC(scratch, Stretched, count);
    plan->sources = KILN_ALLOC(scratch, ChartSource, count);
    plan->instances = KILN_ALLOC(scratch, AtlasInstance, count);
    plan->sheets = KILN_ALLOC(scratch, Sheet, plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? count : 1);
    if (scratch->failed) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        share_drawing(&grouping, i);
        if (plan->sites[i].role == SITE_UNWRAPPED) {
            place(&grouping, i, sites);
        }
    }
    plan->unwrapped_shape_count = plan->shape_count;
    grow_to_sharers(plan);
    return true;
}
