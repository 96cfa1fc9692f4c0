#include "bake/level_record.h"

#include "base/decimal.h"
#include "query/levels/chain.h"

static json_t *short_real(double value) {
    return json_real(isfinite((float)value) ? kiln_decimal_shorten((float)value) : 0);
}

// A level switches where the next one's error would cover one pixel of 1080.
static double derived_switch(const LodChain *chain, uint32_t lod_level, double before) {
    const double most = lod_level ? before * 0.9 : 1;
    const double error = chain->lod_levels[lod_level + 1].error;
    return error > 0 ? KILN_MIN(chain->size / (error * 1080), most) : most;
}

json_t *kiln_lod_chain_coverage(const LodChain *chain, const kiln_bake_options *settings) {
    const kiln_numbers given = settings->lod_coverage;
    json_t *values = json_array();
    double value = 1;
    for (uint32_t lod_level = 0; values && lod_level < chain->count; lod_level++) {
        const bool culls = lod_level + 1 == chain->count;
        if (given.count) {
            value = given.items[culls ? given.count - 1 : chain->lod_levels[lod_level].asked];
        } else {
            value = culls ? KILN_MIN(kiln_default_cull(chain->size), value / 2)
                          : kiln_decimal_shorten((float)derived_switch(chain, lod_level, value));
        }
        if (json_array_append_new(values, json_real(value)) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

json_t *kiln_lod_chain_note(const LodChain *chain, uint32_t lod_level) {
    const LodLevel *level = &chain->lod_levels[lod_level];
    return json_pack("{sIsosIso}", "level", (json_int_t)lod_level, "ratio",
                     short_real((double)level->triangles / (double)chain->lod_levels[0].triangles), "triangles",
                     (json_int_t)level->triangles, "error", short_real(level->error));
}
