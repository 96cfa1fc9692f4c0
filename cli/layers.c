#include "layers.h"

#include "help.h"
#include "values.h"

#include <stdlib.h>
#include <string.h>

// What a flag takes with it from the layers below, where the two together would be refused.
static const struct {
    const char *flag;
    bool when_off;
    const char *displaced[5];
} DISPLACING[] = {
    {"--ktx2", false, {"--texture-format"}},
    {"--texture-format", false, {"--ktx2"}},
    {"--lightmap-size", false, {"--lightmap-density", "--lightmap-min-size"}},
    {"--lightmap-min-size", false, {"--lightmap-density", "--lightmap-size"}},
    {"--lightmap-density", false, {"--lightmap-size", "--lightmap-min-size"}},
    {"--lod", true, {"--lod-coverage", "--lod-bones", "--lod-bones-keep"}},
    {"--lod-bones", true, {"--lod-bones-keep"}},
    {"--foliage", true, {"--leaves", "--canopy", "--ao-layout", "--ao-attribute"}},
    {"--vertex-ao", true, {"--ao-layout", "--ao-attribute"}},
    {"--prune", true, {"--merge-materials"}},
    {"--impostor", true, {"--impostor-frames", "--impostor-size"}},
};

bool means_none(const Flag *flag, const char *text) {
    return !text || ((flag->type == RATIOS || flag->type == OPTIONAL_CHOICE) && strcmp(text, "none") == 0);
}

bool add_setting(Layer *layer, const Flag *flag, const char *text) {
    Setting *items = realloc(layer->items, (layer->count + 1) * sizeof *items);
    if (!items) {
        return complain(NULL, NULL, "memory ran out");
    }
    items[layer->count] = (Setting){flag, means_none(flag, text) ? NULL : text};
    *layer = (Layer){items, layer->count + 1};
    return true;
}

const Flag *bake_flag(const char *name) {
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if ((flag->commands & BAKE) && strcmp(flag->name, name) == 0) {
            return flag;
        }
    }
    return NULL;
}

static const char *last_text(const Layer *layers, size_t count, const Flag *flag) {
    const char *text = NULL;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < layers[i].count; j++) {
            text = layers[i].items[j].flag == flag ? layers[i].items[j].text : text;
        }
    }
    return text;
}

// `first_kept` has, for each flag, the position among all settings before which its own are overridden.
static void override_before(size_t *first_kept, const Flag *flag, size_t position) {
    size_t *first = &first_kept[flag - FLAGS];
    *first = position > *first ? position : *first;
}

static void mark_overridden(size_t *first_kept, Layer layer, size_t start) {
    for (size_t i = 0; i < layer.count; i++) {
        const Setting setting = layer.items[i];
        override_before(first_kept, setting.flag, setting.text ? start : start + i + 1);
        for (size_t j = 0; j < sizeof DISPLACING / sizeof *DISPLACING; j++) {
            const bool applies =
                DISPLACING[j].when_off == !setting.text && strcmp(DISPLACING[j].flag, setting.flag->name) == 0;
            for (const char *const *name = DISPLACING[j].displaced; applies && *name; name++) {
                override_before(first_kept, bake_flag(*name), start);
            }
        }
    }
}

static bool apply_kept(Request *request, const size_t *first_kept, Layer layer, size_t start) {
    for (size_t i = 0; i < layer.count; i++) {
        const Setting setting = layer.items[i];
        if (start + i >= first_kept[setting.flag - FLAGS] && !set_value(request, setting.flag, setting.text)) {
            return false;
        }
    }
    return true;
}

static bool apply_over(Request *request, Layer preset, const Layer *layers, size_t count) {
    size_t flag_count = 1;
    while (FLAGS[flag_count].name) {
        flag_count++;
    }
    size_t *first_kept = calloc(flag_count, sizeof *first_kept);
    if (!first_kept) {
        return complain(NULL, NULL, "memory ran out");
    }
    for (size_t i = 0, start = preset.count; i < count; start += layers[i++].count) {
        mark_overridden(first_kept, layers[i], start);
    }
    bool ok = apply_kept(request, first_kept, preset, 0);
    for (size_t i = 0, start = preset.count; ok && i < count; start += layers[i++].count) {
        ok = apply_kept(request, first_kept, layers[i], start);
    }
    free(first_kept);
    return ok;
}

bool apply_layers(Request *request, const Layer *layers, size_t count) {
    Layer preset = {0};
    const bool ok = add_presets(&preset, layers, count, last_text(layers, count, bake_flag("--profile"))) &&
                    apply_over(request, preset, layers, count);
    free(preset.items);
    return ok;
}
