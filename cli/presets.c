// Bundles of flags for common kinds of asset. None folds joints or caps textures, as only a project knows if it may.
#include "layers.h"

#include <string.h>

typedef struct Part {
    const char *flag;
    const char *value;     // NULL for a switch
    const char *extension; // that an engine must load for it, or NULL
} Part;

// One preset of each axis applies, in this order.
typedef enum Axis {
    AXIS_DESTINATION, // where a file goes
    AXIS_KIND,        // what it is
    AXIS_COUNT,
} Axis;

typedef struct Preset {
    const char *name;
    Axis axis;
    Part parts[9]; // up to one that has no flag
} Preset;

// clang-format off
#define ON(name) {.flag = (name)}
#define SET(name, text) {.flag = (name), .value = (text)}
#define NEEDING(name, needed) {.flag = (name), .extension = (needed)}
#define KTX2 NEEDING("--ktx2", "KHR_texture_basisu")

static const Preset PRESETS[] = {
    {"prop", AXIS_KIND, {ON("--prune"), SET("--lod", "0.5,0.2"), KTX2}},
    // Exporters give still objects tracks too, which would keep them from merging.
    {"level", AXIS_KIND, {ON("--prune"), ON("--resample"), ON("--merge"), ON("--lightmap-uv"),
               SET("--lightmap-min-size", "2048"), KTX2}},
    {"character", AXIS_KIND, {ON("--prune"), ON("--resample"), SET("--lod", "0.5,0.25"), KTX2}},
    {"hero", AXIS_KIND, {ON("--prune"), SET("--lod", "0.5"), SET("--lod-error", "0.005"), KTX2, SET("--codec", "fine")}},
    {"plant", AXIS_KIND, {ON("--prune"), ON("--foliage"), ON("--vertex-ao"), SET("--canopy", "0.6"), SET("--lod", "0.25"),
               SET("--lod-min-triangles", "0"), SET("--impostor", "cards"), KTX2}},
    {"web", AXIS_DESTINATION, {ON("--prune"), ON("--resample"), NEEDING("--quantize", "KHR_mesh_quantization"),
             NEEDING("--compress", "EXT_meshopt_compression"), KTX2, SET("--codec", "compact")}},
};
// clang-format on

static bool add_parts(Layer *layer, const Part *parts, const char *profile) {
    for (const Part *part = parts; part->flag; part++) {
        const bool loads = !part->extension || !profile || kiln_profile_loads(profile, part->extension);
        if (loads && !add_setting(layer, bake_flag(part->flag), part->value ? part->value : "")) {
            return false;
        }
    }
    return true;
}

// NULL for `none`.
static const Preset *find_preset(const char *name) {
    for (size_t i = 0; name && i < sizeof PRESETS / sizeof *PRESETS; i++) {
        if (strcmp(name, PRESETS[i].name) == 0) {
            return &PRESETS[i];
        }
    }
    return NULL;
}

bool add_presets(Layer *flags, const Layer *layers, size_t count, const char *profile) {
    const Flag *flag = bake_flag("--preset");
    const Preset *chosen[AXIS_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < layers[i].count; j++) {
            if (layers[i].items[j].flag != flag) {
                continue;
            }
            const Preset *preset = find_preset(layers[i].items[j].text);
            if (preset) {
                chosen[preset->axis] = preset;
            } else {
                memset(chosen, 0, sizeof chosen);
            }
        }
    }
    bool ok = true;
    for (Axis axis = 0; ok && axis < AXIS_COUNT; axis++) {
        ok = !chosen[axis] || add_parts(flags, chosen[axis]->parts, profile);
    }
    return ok;
}
