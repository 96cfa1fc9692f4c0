// In a small mip a few wrong texels move the fraction that passes an alpha test by whole points. So there, a block
// whose alpha is all 0 or 255 gets a selector of its own, and is exact.
#include "ktx2/etc1s/model.h"

#include <assert.h>
#include <string.h>

enum {
    MAX_BLOCKS = 256, // in a slice
};

static bool find_exact_selector(const Slice *slice, uint32_t block, uint32_t *selector) {
    bool is_hard = true;
    *selector = 0;
    for (size_t texel = 0; texel < 16; texel++) {
        const uint8_t alpha = kiln_slice_texel(slice, block, texel)[3];
        is_hard &= alpha == 0 || alpha == 255;
        *selector |= (alpha & 3U) << texel * 2;
    }
    return is_hard;
}

bool kiln_etc1s_keep_hard_alpha(Etc1sModel *model) {
    uint32_t *selectors =
        KILN_ZEROED(&model->arena, uint32_t, model->selector_count + model->slice_count * MAX_BLOCKS + ETC1S_OVERRUN);
    Endpoint *endpoints = KILN_ALLOC(&model->arena, Endpoint, model->endpoint_count + 1);
    if (model->arena.failed) {
        return false;
    }
    model->selectors = memcpy(selectors, model->selectors, model->selector_count * sizeof *selectors);
    model->endpoints = memcpy(endpoints, model->endpoints, model->endpoint_count * sizeof *endpoints);
    // Its outer steps clamp to 0 and 255.
    const uint16_t widest = (uint16_t)model->endpoint_count++;
    endpoints[widest] = (Endpoint){{16, 16, 16}, .table = 7, .is_grey = true};
    kiln_endpoint_update(&endpoints[widest], &model->metric);
    for (const Slice *slice = model->slices; slice < model->slices + model->slice_count; slice++) {
        const uint32_t count = slice->columns * slice->rows;
        for (uint32_t block = 0; slice->is_alpha && count <= MAX_BLOCKS && block < count; block++) {
            if (find_exact_selector(slice, block, &selectors[model->selector_count])) {
                model->choices[slice->first_block + block].endpoint = widest;
                model->choices[slice->first_block + block].selector = (uint16_t)model->selector_count++;
            }
        }
    }
    assert(model->endpoint_count <= UINT16_MAX && model->selector_count <= UINT16_MAX); // as choices hold them
    return true;
}
