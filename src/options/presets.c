#include "options/presets.h"

#include "base/text.h"

#include <assert.h>

// In the order of the words of --preset. No preset folds joints or caps textures: only a project knows if that is safe.
// clang-format off
static const kiln_preset PRESETS[] = {
    {"prop", false, "An object seen from near and far: adds two levels of detail and KTX2 textures", "--prune --lod 0.5,0.2 --ktx2"},
    {"level", false, "Static surroundings: merges meshes, and adds lightmap UVs and KTX2 textures", "--prune --resample --merge --lightmap-uv --lightmap-min-size 2048 --ktx2"},
    {"character", false, "An animated figure: removes needless keys, and adds two levels and KTX2 textures", "--prune --resample --lod 0.5,0.25 --ktx2"},
    {"hero", false, "An object seen up close: adds one accurate level and high-quality KTX2 textures", "--prune --lod 0.5 --lod-error 0.005 --ktx2 --codec fine"},
    {"plant", false, "A tree or bush: shades the crown, and adds a thinned level, an impostor and KTX2 textures", "--prune --foliage --vertex-ao --canopy 0.6 --lod 0.25 --lod-min-triangles 0 --impostor cards --ktx2"},
    {"web", true, "Any asset that players download: quantises and compresses it for a small file", "--prune --resample --quantize --compress --ktx2 --codec compact"},
};
// clang-format on

const kiln_preset *kiln_preset_at(size_t index) {
    return index < KILN_COUNT_OF(PRESETS) ? &PRESETS[index] : NULL;
}

static bool add_flags(const char *at, const char *profile, Arena *arena, Layer *flags) {
    while (*at) {
        const size_t length = strcspn(at, " ");
        const kiln_option *option = kiln_option_find(COMMAND_BAKE, at + 2, length - 2);
        assert(option);
        at += length + (at[length] == ' ');
        const size_t value_length = option->value ? strcspn(at, " ") : 0;
        const char *text = option->value ? kiln_arena_text(arena, at, value_length) : NULL;
        at += value_length + (at[value_length] == ' ');
        Setting setting;
        const bool loads = !option->extension || !profile || kiln_profile_loads(profile, option->extension);
        if (arena->failed || !kiln_setting_parse(option, text, "", arena, &setting, &(Failure){0}) ||
            (loads && !KILN_PUSH(*flags, setting))) {
            return false;
        }
    }
    return true;
}

bool kiln_presets_expand(const Layer *layers, size_t count, Arena *arena, Layer *flags) {
    const kiln_preset *destination = NULL;
    const kiln_preset *kind = NULL;
    const char *profile = NULL;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < layers[i].count; j++) {
            const Setting *setting = &layers[i].items[j];
            if (setting->option->type == KILN_OPTION_PRESETS && setting->restores_default) {
                destination = kind = NULL;
            } else if (setting->option->type == KILN_OPTION_PRESETS) {
                const kiln_preset *preset = &PRESETS[setting->value.uint];
                *(preset->is_destination ? &destination : &kind) = preset;
            } else if (setting->option->offset == offsetof(kiln_options, bake.profile)) {
                profile = setting->restores_default ? NULL : setting->value.text;
            }
        }
    }
    // The kind comes last, so that its codec wins.
    return (!destination || add_flags(destination->flags, profile, arena, flags)) &&
           (!kind || add_flags(kind->flags, profile, arena, flags));
}
