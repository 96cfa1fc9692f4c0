#include "raster/model.h"

Box kiln_model_bounds(Model model) {
    Box bounds = KILN_EMPTY_BOX;
    for (uint32_t p = 0; p < model.count; p++) {
        const Geometry *geometry = model.instances[p].geometry;
        for (size_t c = 0; c < (size_t)geometry->triangle_count * 3; c++) {
            const Vec3 own = kiln_vec3_load(geometry->positions + (size_t)geometry->indices[c] * 3);
            kiln_box_include(&bounds, kiln_transform_point(&model.instances[p].transform, own));
        }
    }
    return bounds;
}

size_t kiln_model_triangle_count(Model model) {
    size_t count = 0;
    for (uint32_t p = 0; p < model.count; p++) {
        count += model.instances[p].geometry->triangle_count;
    }
    return count;
}

double kiln_model_unit(Model model) {
    const Box bounds = kiln_model_bounds(model);
    const double side = kiln_box_longest_side(&bounds);
    return side > 0 && isnormal(side) ? ldexp(1, ilogb(side)) : 1;
}

bool kiln_model_blends(Model model) {
    bool blends = false;
    for (uint32_t p = 0; p < model.count; p++) {
        blends |= model.instances[p].geometry->material->alpha_mode == ALPHA_BLEND;
    }
    return blends;
}
