#include "options/layers.h"

#include "options/presets.h"

#include <stdlib.h>

#define IS(option, field) ((option)->offset == offsetof(kiln_options, field))

// Setting an option of a row overrides the others in the layers below, as they cannot go together.
static const char *const ALTERNATIVES[][3] = {
    {"ktx2", "texture-format"},
    {"lightmap-size", "lightmap-min-size", "lightmap-density"},
};

// Turning the first off drops the second from the layers below, as it does the options whose row needs it.
static const char *const DEPENDANTS[][2] = {
    {"lod", "lod-coverage"},
    {"foliage", "ao-layout"},
    {"vertex-ao", "ao-layout"},
};

static bool is_named(const kiln_option *option, const char *name) {
    return name && strcmp(option->name, name) == 0;
}

// A few flags set a second field.
static void store(const Setting *setting, kiln_options *options) {
    const kiln_option *option = setting->option;
    const bool is_set = !setting->restores_default;
    OptionValue value = is_set ? setting->value : kiln_option_default(option);
    if (option->type == KILN_OPTION_PRESETS) {
        return;
    }
    if (IS(option, bake.lod)) {
        options->bake.lod_auto = is_set && !value.numbers.count;
    } else if (IS(option, bake.lod_style)) {
        options->bake.lod_style_given = is_set;
    } else if (IS(option, render.time) && is_set && !options->render.clip) {
        options->render.clip = "";
    } else if (IS(option, render.lod)) {
        options->render.all_lods = value.uint == KILN_NONE;
        value.uint = options->render.all_lods ? 0 : value.uint;
    }
    kiln_option_store(option, value, ALL_OPTIONS, options);
}

static bool depends_on(const kiln_option *option, const kiln_option *other) {
    bool depends = false;
    for (; option && !depends; option = kiln_option_needed(option)) {
        depends = option == other;
        for (size_t i = 0; i < KILN_COUNT_OF(DEPENDANTS); i++) {
            depends |= is_named(other, DEPENDANTS[i][0]) && is_named(option, DEPENDANTS[i][1]);
        }
    }
    return depends;
}

static bool are_alternatives(const kiln_option *a, const kiln_option *b) {
    for (size_t i = 0; i < KILN_COUNT_OF(ALTERNATIVES); i++) {
        uint32_t found = 0;
        for (size_t j = 0; j < KILN_COUNT_OF(ALTERNATIVES[i]); j++) {
            found += is_named(a, ALTERNATIVES[i][j]) || is_named(b, ALTERNATIVES[i][j]);
        }
        if (found == 2) {
            return true;
        }
    }
    return false;
}

static void clear_overridden(const Setting *setting, kiln_options *options) {
    const kiln_option *own = setting->option;
    store(&(Setting){own, .restores_default = true}, options);
    KILN_FOR_EACH_OPTION (option, own->commands & COMMAND_BAKE) {
        if (setting->restores_default ? depends_on(option, own) : are_alternatives(option, own)) {
            store(&(Setting){option, .restores_default = true}, options);
        }
    }
}

// A list has room for the next power of two.
static bool append_text(const Setting *setting, Arena *arena, kiln_options *options) {
    kiln_strings *list = (kiln_strings *)((uint8_t *)options + setting->option->offset);
    const bool is_full = (list->count & (list->count - 1)) == 0;
    const char **items = is_full ? KILN_ALLOC(arena, const char *, 2 * list->count + 1) : (const char **)list->items;
    if (!items) {
        return false;
    }
    if (is_full && list->count) {
        memcpy(items, list->items, list->count * sizeof *items);
    }
    items[list->count] = setting->value.text;
    *list = (kiln_strings){items, list->count + 1};
    return true;
}

static bool apply(Layer layer, Arena *arena, kiln_options *options) {
    for (uint32_t i = 0; i < layer.count; i++) {
        clear_overridden(&layer.items[i], options);
    }
    for (uint32_t i = 0; i < layer.count; i++) {
        const Setting *setting = &layer.items[i];
        if (setting->option->type != KILN_OPTION_TEXTS || setting->restores_default) {
            store(setting, options);
        } else if (!append_text(setting, arena, options)) {
            return false;
        }
    }
    return true;
}

bool kiln_layers_apply(const Layer *layers, size_t count, Arena *arena, kiln_options *options) {
    kiln_options_init(ALL_OPTIONS, options);
    Layer presets = {0};
    bool ok = kiln_presets_expand(layers, count, arena, &presets) && apply(presets, arena, options);
    for (size_t i = 0; ok && i < count; i++) {
        ok = apply(layers[i], arena, options);
    }
    kiln_heap_free(presets.items);
    return ok;
}
