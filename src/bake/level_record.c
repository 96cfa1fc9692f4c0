#include "bake/level_record.h"

#include "base/decimal.h"
#include "query/level_nodes.h"

static json_t *short_real(double value) {
    return json_real(isfinite((float)value) ? kiln_decimal_shorten((float)value) : 0);
}

// A level gives way where the next one's error would cover one pixel of 1080.
static double derived_switch(const Ladder *ladder, uint32_t rung, double before) {
    const double most = rung ? before * 0.9 : 1;
    const double error = ladder->rungs[rung + 1].error;
    return error > 0 ? KILN_MIN(ladder->size / (error * 1080), most) : most;
}

json_t *kiln_ladder_coverage(const Ladder *ladder, const kiln_bake_options *settings) {
    const kiln_numbers given = settings->lod_coverage;
    json_t *values = json_array();
    double value = 1;
    for (uint32_t rung = 0; values && rung < ladder->count; rung++) {
        const bool culls = rung + 1 == ladder->count;
        if (given.count) {
            value = given.items[culls ? given.count - 1 : ladder->rungs[rung].asked];
        } else {
            value = culls ? KILN_MIN(kiln_default_cull(ladder->size), value / 2)
                          : kiln_decimal_shorten((float)derived_switch(ladder, rung, value));
        }
        if (json_array_append_new(values, json_real(value)) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

json_t *kiln_ladder_note(const Ladder *ladder, uint32_t rung) {
    const Rung *level = &ladder->rungs[rung];
    return json_pack("{sIsosIso}", "level", (json_int_t)rung, "ratio",
                     short_real((double)level->triangles / (double)ladder->rungs[0].triangles), "triangles",
                     (json_int_t)level->triangles, "error", short_real(level->error));
}
