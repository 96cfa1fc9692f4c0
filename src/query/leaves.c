#include "query/leaves.h"

bool kiln_is_leaf(const Document *document, const kiln_bake_options *settings, uint32_t material,
                  const RenderMaterial *look) {
    if (!settings->foliage || material == KILN_NONE) {
        return false;
    }
    const char *name = document->materials.items[material].object.name;
    return look->alpha_mode == ALPHA_MASK || (name && kiln_globs_match(settings->leaves, name)) ||
           (look->alpha_mode == ALPHA_BLEND && look->color_map.has_alpha);
}
