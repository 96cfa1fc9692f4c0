// Chooses a family's grid: the fewest bits, from those asked for, that keep the error and the detail.
#include "base/decimal.h"
#include "gltf/primitive.h"
#include "passes/quantize/plan.h"

enum {
    MOST_BITS = 16,
    LEAST_STEPS_IN_PRIMITIVE = 8,
    TRIANGLES_FOR_EACH_LOST = 100, // real meshes have a few specks, which no grid would keep
};

typedef struct Survey {
    Box bounds;
    bool is_finite;
    bool has_morphs;
    double steps[MOST_BITS + 1]; // by bits
    uint32_t detail_bits;
} Survey;

static Box bounds_of(const float *positions, size_t count, bool *is_finite) {
    float low[3] = {INFINITY, INFINITY, INFINITY};
    float high[3] = {-INFINITY, -INFINITY, -INFINITY};
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < 3; c++) {
            const float value = positions[i * 3 + c];
            low[c] = KILN_MIN(value, low[c]);
            high[c] = KILN_MAX(value, high[c]);
            finite &= isfinite(value) != 0;
        }
    }
    *is_finite &= finite;
    return (Box){kiln_vec3_load(low), kiln_vec3_load(high)};
}

static float triangle_size(const float *positions, const uint32_t *corners) {
    float size = 0;
    for (size_t c = 0; c < 3; c++) {
        const float first = positions[(size_t)corners[0] * 3 + c];
        const float second = positions[(size_t)corners[1] * 3 + c];
        const float third = positions[(size_t)corners[2] * 3 + c];
        const float side = KILN_MAX(first, KILN_MAX(second, third)) - KILN_MIN(first, KILN_MIN(second, third));
        size = KILN_MAX(side, size);
    }
    return size;
}

// Raises the bits until the primitive spans several steps, and nearly all its triangles span one.
static void keep_detail(Survey *survey, const float *positions, double side, Indices corners) {
    uint32_t bits = survey->detail_bits;
    while (bits <= MOST_BITS && side > 0 && side < LEAST_STEPS_IN_PRIMITIVE * survey->steps[bits] &&
           side < kiln_box_longest_side(&survey->bounds) / 2) {
        bits++;
    }
    uint32_t lost[MOST_BITS + 1] = {0};
    for (uint32_t i = 0; i + 2 < corners.count; i += 3) {
        const float size = triangle_size(positions, corners.items + i);
        for (uint32_t b = bits; b <= MOST_BITS && size < survey->steps[b] && size > 0; b++) {
            lost[b]++;
        }
    }
    while (bits <= MOST_BITS && lost[bits] > corners.count / 3 / TRIANGLES_FOR_EACH_LOST) {
        bits++;
    }
    survey->detail_bits = bits;
}

static bool survey_mesh(const Document *document, const Mesh *mesh, Survey *survey, bool looks_at_detail) {
    bool ok = true;
    for (const Primitive *p = mesh->primitives; ok && p < mesh->primitives + mesh->primitive_count; p++) {
        const uint32_t index = kiln_attribute(p->attributes, "POSITION");
        if (index == KILN_NONE) {
            continue;
        }
        Arena scratch = {0};
        const Accessor *accessor = &document->accessors.items[index];
        const float *positions = kiln_accessor_floats(accessor, &scratch);
        const Indices corners =
            looks_at_detail && kiln_draws_triangles(p) ? kiln_primitive_corners(document, p, &scratch) : (Indices){0};
        ok = !scratch.failed;
        const Box box = ok ? bounds_of(positions, accessor->count, &survey->is_finite) : KILN_EMPTY_BOX;
        kiln_box_join(&survey->bounds, &box);
        survey->has_morphs |= p->target_count > 0;
        if (ok && looks_at_detail) {
            keep_detail(survey, positions, kiln_box_longest_side(&box), corners);
        }
        kiln_arena_free(&scratch);
    }
    return ok;
}

static bool survey_family(const QuantizePlan *plan, uint32_t family, Survey *survey, bool looks_at_detail) {
    const uint32_t *meshes = kiln_bucket(&plan->members, family);
    bool ok = true;
    for (uint32_t i = 0; ok && i < kiln_bucket_size(&plan->members, family); i++) {
        ok = survey_mesh(plan->document, &plan->document->meshes.items[meshes[i]], survey, looks_at_detail);
    }
    return ok;
}

// With few digits, unless that would move it by a share of a step that matters.
static double short_origin(double low, double step) {
    const double shortened = kiln_decimal_shorten((float)low);
    return fabs(shortened - low) < step / 16 ? shortened : low;
}

static void settle(Family *family, const Survey *survey, double allowed) {
    // Half a cell's diagonal, and as much again for a morph target.
    const double reach = sqrt(3) / 2 * (survey->has_morphs ? 2 : 1) * family->scale;
    uint32_t bits = survey->detail_bits;
    while (bits <= MOST_BITS && !(survey->steps[bits] * reach <= allowed)) {
        bits++;
    }
    if (bits > MOST_BITS) {
        family->fault = survey->detail_bits > MOST_BITS ? "fine detail would collapse in 16 bits"
                                                        : "16 bits would move them by more than --quantize-error";
        return;
    }
    const double step = survey->steps[bits];
    const Vec3 low = survey->bounds.low;
    family->bits = bits;
    family->step = step;
    family->form = family->needs_floats ? FORM_ROUNDED : FORM_INTEGERS;
    if (family->form == FORM_INTEGERS) {
        family->origin = (Vec3){short_origin(low.x, step), short_origin(low.y, step), short_origin(low.z, step)};
    }
}

bool kiln_quantize_choose_grid(void *context, size_t index, Arena *results) {
    (void)results;
    const QuantizePlan *plan = context;
    Family *family = &plan->families[index];
    Survey survey = {KILN_EMPTY_BOX, .is_finite = true, .detail_bits = plan->settings->position_bits};
    if (!family->is_wanted || !survey_family(plan, (uint32_t)index, &survey, false)) {
        return !family->is_wanted;
    }
    const double side = kiln_box_longest_side(&survey.bounds);
    // Beyond these, the determinant of the new transform would not fit a float.
    if (!survey.is_finite || side < 1e-7 || side > 1e12) {
        family->fault = survey.is_finite ? "their extent is too small or too large for a grid" : "some are not finite";
        return true;
    }
    for (uint32_t bits = 1; bits <= MOST_BITS; bits++) {
        const double step = side / ((1U << bits) - 1);
        survey.steps[bits] = family->needs_floats ? kiln_power_of_two_below(step) : kiln_decimal_shorten((float)step);
    }
    if (!survey_family(plan, (uint32_t)index, &survey, true)) {
        return false;
    }
    settle(family, &survey, plan->settings->quantize_error);
    return true;
}
