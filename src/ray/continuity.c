// Probes that coincide are found by welding their grid cells, and buried ones are filled by a breadth-first search.
#include "ray/continuity.h"

#include "mesh/weld.h"

// The grid cells of a probe's position and normal in its first instance, and its number of instances.
typedef struct SeamKey {
    int32_t cells[6];
    uint32_t instances;
} SeamKey;

typedef struct SeamProbe {
    AmbientReading *reading;
    double area;
} SeamProbe;

typedef struct ExposureSum {
    double sky;
    double cavity;
    double weight;
} ExposureSum;

static void add_exposure(ExposureSum *sum, Exposure exposure, double weight) {
    *sum =
        (ExposureSum){sum->sky + exposure.sky * weight, sum->cavity + exposure.cavity * weight, sum->weight + weight};
}

static Exposure mean_exposure(ExposureSum sum) {
    return (Exposure){(float)(sum.sky / sum.weight), (float)(sum.cavity / sum.weight)};
}

// The grid is shifted off round numbers, where rounding would decide the cell.
static void find_cells(Vec3 point, double cell, int32_t cells[3]) {
    const double values[3] = {point.x, point.y, point.z};
    for (size_t c = 0; c < 3; c++) {
        const double index = floor(values[c] / cell + 0.371);
        cells[c] = fabs(index) < INT32_MAX ? (int32_t)index : INT32_MAX;
    }
}

// Returns how many it lists. Probes too close to their neighbours for the grid to tell apart are left out.
static uint32_t list_seam_probes(const ProbedSurface *surface, const Box *bounds, SeamKey *keys, SeamProbe *listed) {
    static const double NORMAL_CELL = 1.0 / 16;
    const double cell = kiln_box_longest_side(bounds) / (1 << 17);
    const Matrix transform =
        kiln_matrix_from(kiln_instance_group_transform(surface->group, 0), kiln_box_centre(bounds));
    const Matrix turn = kiln_normal_matrix(&transform);
    const double scale = kiln_matrix_largest_scale(&transform);
    uint32_t count = 0;
    for (uint32_t p = 0; p < surface->probes->count; p++) {
        const LightProbe *probe = &surface->probes->items[p];
        if (probe->span * scale > 4 * cell) {
            keys[count].instances = surface->group->count;
            find_cells(kiln_transform_point(&transform, kiln_vec3_load(probe->position)), cell, keys[count].cells);
            find_cells(kiln_normalize(kiln_transform_direction(&turn, kiln_vec3_load(probe->normal))), NORMAL_CELL,
                       keys[count].cells + 3);
            listed[count++] = (SeamProbe){&surface->readings[p], .area = probe->area * scale * scale};
        }
    }
    return count;
}

void kiln_readings_join(const ProbedSurface *surfaces, uint32_t count, const Box *bounds, Arena *scratch) {
    size_t capacity = 0;
    for (uint32_t s = 0; s < count; s++) {
        capacity += surfaces[s].probes->count;
    }
    SeamKey *keys = KILN_ALLOC(scratch, SeamKey, capacity);
    SeamProbe *listed = KILN_ALLOC(scratch, SeamProbe, capacity);
    ExposureSum *sums = KILN_ZEROED(scratch, ExposureSum, capacity);
    uint32_t total = 0;
    for (uint32_t s = 0; !scratch->failed && s < count; s++) {
        total += list_seam_probes(&surfaces[s], bounds, keys + total, listed + total);
    }
    const VertexStream stream = kiln_byte_stream(keys, sizeof *keys);
    const uint32_t *firsts = kiln_weld(&stream, 1, total, scratch);
    for (uint32_t i = 0; firsts && i < total; i++) {
        const AmbientReading reading = *listed[i].reading;
        add_exposure(&sums[firsts[i]], reading.exposure, reading.visibility * listed[i].area);
    }
    for (uint32_t i = 0; firsts && i < total; i++) {
        AmbientReading *reading = listed[i].reading;
        if (isnormal(sums[firsts[i]].weight)) {
            *reading = (AmbientReading){mean_exposure(sums[firsts[i]]), kiln_reading_weight(*reading)};
        }
    }
}

// The probe of a neighbour across one of the probe's triangles, of which each has two; or KILN_NONE.
static uint32_t neighbour_of(const LightProbes *probes, uint32_t probe, uint32_t index) {
    const uint32_t use = kiln_bucket(&probes->uses, probe)[index / 2];
    return probes->of_vertex[probes->geometry->indices[use - use % 3 + (use % 3 + 1 + index % 2) % 3]];
}

void kiln_readings_fill(const ProbedSurface *surface, Arena *scratch) {
    const LightProbes *probes = surface->probes;
    uint32_t *steps = kiln_unset_indices(scratch, probes->count); // from the open surface
    uint32_t *queue = KILN_ALLOC(scratch, uint32_t, probes->count);
    uint32_t queued = 0;
    for (uint32_t p = 0; !scratch->failed && p < probes->count; p++) {
        if (surface->readings[p].visibility > 0) {
            steps[p] = 0;
            queue[queued++] = p;
        }
    }
    const bool is_all_open = queued == probes->count;
    for (uint32_t next = 0; !is_all_open && next < queued; next++) {
        const uint32_t probe = queue[next];
        ExposureSum nearer = {0};
        for (uint32_t n = 0; n < 2 * kiln_bucket_size(&probes->uses, probe); n++) {
            const uint32_t neighbour = neighbour_of(probes, probe, n);
            if (neighbour != KILN_NONE && steps[neighbour] == KILN_NONE) {
                steps[neighbour] = steps[probe] + 1;
                queue[queued++] = neighbour;
            } else if (neighbour != KILN_NONE && steps[neighbour] < steps[probe]) {
                add_exposure(&nearer, surface->readings[neighbour].exposure, 1);
            }
        }
        if (nearer.weight > 0) {
            surface->readings[probe].exposure = mean_exposure(nearer);
        }
    }
}
