// Chooses a group's grid: the fewest bits, from those asked for, that keep the error and the detail.
#include "bake/quantize/lanes.h"

enum {
    MAX_BITS = 22, // beyond these, rounding saves nothing over floats
    MIN_STEPS_IN_PRIMITIVE = 8,
    TRIANGLES_FOR_EACH_LOST = 100, // real meshes have a few specks, which no grid would keep
};

typedef struct Survey {
    double side;
    double steps[MAX_BITS + 1]; // by bits
    uint32_t bits;
} Survey;

// Raises the bits until the primitive spans several steps, and nearly all its triangles span one.
static void keep_detail(const QuantizePlan *plan, const SurfacePatch *patch, Survey *survey) {
    const double side = kiln_box_longest_side(&patch->bounds);
    uint32_t bits = survey->bits;
    while (bits <= MAX_BITS && side > 0 && side < MIN_STEPS_IN_PRIMITIVE * survey->steps[bits] &&
           side < survey->side / 2) {
        bits++;
    }
    uint32_t lost[MAX_BITS + 1] = {0};
    for (size_t t = 0; t < patch->triangle_count; t++) {
        const float size = kiln_extent_size(kiln_triangle_extent(plan, patch->indices.items + t * 3));
        for (uint32_t b = bits; b <= MAX_BITS && size < survey->steps[b] && size > 0; b++) {
            lost[b]++;
        }
    }
    while (bits <= MAX_BITS && lost[bits] > patch->triangle_count / TRIANGLES_FOR_EACH_LOST) {
        bits++;
    }
    survey->bits = bits;
}

void kiln_quantize_choose_grid(const QuantizePlan *plan, uint32_t index) {
    GridGroup *group = &plan->groups[index];
    const uint32_t *meshes = kiln_bucket(&plan->members, index);
    const uint32_t mesh_count = kiln_bucket_size(&plan->members, index);
    if (group->is_skipped) {
        return;
    }
    Box bounds = KILN_EMPTY_BOX;
    bool has_morphs = false;
    for (uint32_t i = 0; i < mesh_count; i++) {
        const Mesh *mesh = &plan->document->meshes.items[meshes[i]];
        kiln_box_join(&bounds, &plan->shapes[meshes[i]].bounds);
        has_morphs |= mesh->primitive_count && mesh->primitives[0].target_count;
    }
    Survey survey = {kiln_box_longest_side(&bounds), .bits = plan->settings->position_bits};
    if (survey.side < 1e-12 || survey.side > 1e12) {
        group->fault = "their extent is too small or too large for a grid";
        return;
    }
    for (uint32_t bits = 1; bits <= MAX_BITS; bits++) {
        // The nearest power of two: up to half a bit coarser or finer than the bits say.
        survey.steps[bits] = ldexp(1, ilogb(survey.side * sqrt(2)) - (int)bits);
    }
    for (uint32_t i = 0; i < mesh_count; i++) {
        const MeshShape *shape = &plan->shapes[meshes[i]];
        for (uint32_t p = 0; p < shape->patch_count; p++) {
            keep_detail(plan, &shape->patches[p], &survey);
        }
    }
    // Half a cell's diagonal, and as much again for a morph target.
    const double reach = sqrt(3) / 2 * (has_morphs ? 2 : 1) * group->scale;
    uint32_t bits = survey.bits;
    while (bits <= MAX_BITS && !(survey.steps[bits] * reach <= plan->settings->quantize_error)) {
        bits++;
    }
    if (bits > MAX_BITS) {
        group->fault = survey.bits > MAX_BITS ? "fine detail would collapse on any grid"
                                              : "any grid would move them by more than --quantize-error";
        return;
    }
    group->bits = bits;
    group->step = survey.steps[bits];
}
