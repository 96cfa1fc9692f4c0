// Bundles of flags for common kinds of asset. None folds joints or caps textures, as only a project knows if it may.
#include "layers.h"

#include <string.h>

typedef struct Part {
    const char *flag;
    const char *value;     // NULL for a switch
    const char *extension; // that an engine must load for it, or NULL
} Part;

typedef struct Preset {
    const char *name;
    Part parts[9]; // up to one that has no flag
} Preset;

// clang-format off
#define ON(name) {.flag = (name)}
#define SET(name, text) {.flag = (name), .value = (text)}
#define NEEDING(name, needed) {.flag = (name), .extension = (needed)}
#define KTX2 NEEDING("--ktx2", "KHR_texture_basisu")

static const Preset PRESETS[] = {
    {"prop", {ON("--prune"), SET("--lod", "0.5,0.2"), KTX2}},
    {"level", {ON("--prune"), ON("--merge"), ON("--lightmap-uv"), SET("--lightmap-size", "2048"), KTX2}},
    {"character", {ON("--prune"), ON("--resample"), SET("--lod", "0.5,0.25"), KTX2}},
    {"hero", {ON("--prune"), SET("--lod", "0.5"), SET("--lod-error", "0.005"), KTX2, SET("--codec", "fine")}},
    {"plant", {ON("--prune"), ON("--foliage"), ON("--vertex-ao"), SET("--canopy", "0.6"), SET("--lod", "0.25"),
               SET("--lod-min-triangles", "0"), SET("--impostor", "cards"), KTX2}},
    {"web", {ON("--prune"), ON("--resample"), NEEDING("--quantize", "KHR_mesh_quantization"),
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

bool add_preset(Layer *layer, const char *preset, const char *profile) {
    for (size_t i = 0; preset && i < sizeof PRESETS / sizeof *PRESETS; i++) {
        if (strcmp(preset, PRESETS[i].name) == 0) {
            return add_parts(layer, PRESETS[i].parts, profile);
        }
    }
    return true;
}
