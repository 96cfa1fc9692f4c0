#include "api/options.h"

#include "gltf/extensions.h"
#include "ktx2/ktx2.h"

#include <math.h>
#include <string.h>

static const kiln_read_options READ_DEFAULTS = {0};
static const kiln_bake_options BAKE_DEFAULTS = {.optimize = true,
                                                .lod_error = 0.02,
                                                .lod_min_triangles = 2000,
                                                .lod_poses = true,
                                                .etc1s_quality = KILN_DEFAULT_ETC1S_QUALITY,
                                                .uastc_effort = KILN_DEFAULT_UASTC_EFFORT,
                                                .lightmap_padding = 4,
                                                .lightmap_effort = 2,
                                                .canopy = KILN_CANOPY_BY_LAYOUT,
                                                .ao_rays = 48,
                                                .cavity_rays = 24,
                                                .ao_strength = 0.7,
                                                .cavity = 0.8,
                                                .scale = 1,
                                                .quantize_error = 0.01,
                                                .position_bits = 14,
                                                .normal_bits = 8,
                                                .uv_bits = 12,
                                                .color_bits = 8,
                                                .weight_bits = 8,
                                                .rotation_bits = 12};
static const kiln_unwrap_options UNWRAP_DEFAULTS = {.padding = 4, .effort = 2};
static const kiln_texture_options TEXTURE_DEFAULTS = {.etc1s_quality = KILN_DEFAULT_ETC1S_QUALITY,
                                                      .uastc_effort = KILN_DEFAULT_UASTC_EFFORT};

void kiln_read_options_init_sized(kiln_read_options *options, size_t size) {
    kiln_initialise_options(options, size, &READ_DEFAULTS, sizeof READ_DEFAULTS);
}

void kiln_bake_options_init_sized(kiln_bake_options *options, size_t size) {
    kiln_initialise_options(options, size, &BAKE_DEFAULTS, sizeof BAKE_DEFAULTS);
}

void kiln_unwrap_options_init_sized(kiln_unwrap_options *options, size_t size) {
    kiln_initialise_options(options, size, &UNWRAP_DEFAULTS, sizeof UNWRAP_DEFAULTS);
}

void kiln_texture_options_init_sized(kiln_texture_options *options, size_t size) {
    kiln_initialise_options(options, size, &TEXTURE_DEFAULTS, sizeof TEXTURE_DEFAULTS);
}

bool kiln_resolve_strings(kiln_strings strings, const char *flag, Report *report, TextList *list) {
    for (size_t i = 0; i < strings.count; i++) {
        if (!strings.items || !strings.items[i]) {
            return REFUSE(report, "%s has a NULL among its values", flag);
        }
    }
    *list = (TextList){strings.items, strings.count};
    return true;
}

static bool read_resource(void *context, const char *uri, Bytes *bytes) {
    const kiln_read_options *options = context;
    const void *data = NULL;
    size_t size = 0;
    const bool found = options->resources(options->user, uri, &data, &size) && (data || !size);
    *bytes = (Bytes){data, size};
    return found;
}

bool kiln_resolve_read_options(const kiln_read_options *given, Report *report, Reading *reading) {
    kiln_read_options *options = &reading->options;
    ReadSettings *settings = &reading->settings;
    *options = READ_DEFAULTS;
    if (!kiln_overlay_options(given, options, sizeof *options, report)) {
        return false;
    }
    *settings =
        (ReadSettings){options->root, .reader = options->resources ? read_resource : NULL, .reader_context = options};
    if (!kiln_resolve_strings(options->keep_extensions, "--keep-extension", report, &settings->keep_extensions) ||
        !kiln_resolve_strings(options->drop_extensions, "--drop-extension", report, &settings->drop_extensions)) {
        return false;
    }
    for (size_t i = 0; i < settings->keep_extensions.count; i++) {
        if (kiln_text_listed(settings->drop_extensions, settings->keep_extensions.items[i])) {
            return REFUSE(report, "%s cannot be both kept and dropped", settings->keep_extensions.items[i]);
        }
    }
    if (kiln_text_listed(settings->drop_extensions, KILN_QUANTIZATION)) {
        return REFUSE(report, KILN_QUANTIZATION " cannot be dropped: it says how vertices are stored");
    }
    return !options->root || kiln_file_info(options->root).kind == FILE_FOLDER ||
           REFUSE(report, "--root needs a folder, and %s is not one", options->root);
}

static bool check_coverage(const kiln_bake_options *options, Report *report) {
    const kiln_numbers values = options->lod_coverage;
    const size_t others = options->impostor == KILN_IMPOSTOR_NONE ? 1 : 2;
    const bool fits = options->lod_auto ? values.count > others && values.count <= KILN_MOST_LEVELS + others
                                        : values.count == options->lod.count + others;
    if (values.count && (!fits || !values.items)) {
        return REFUSE(
            report,
            "--lod-coverage takes a value for each level, level 0%s included: %zu for these ratios, or %zu to %zu "
            "with --lod auto",
            others > 1 ? " and the impostor" : "", options->lod.count + others, others + 1, KILN_MOST_LEVELS + others);
    }
    for (size_t i = 0; i < values.count; i++) {
        if (!(values.items[i] >= 0 && (i ? values.items[i] < values.items[i - 1] : values.items[i] <= 1))) {
            return REFUSE(
                report,
                "--lod-coverage takes descending shares of the screen's height from 1 to 0, such as 0.5,0.2,0.01");
        }
    }
    return true;
}

static bool resolve_lod(const kiln_bake_options *options, Report *report, LodSettings *settings) {
    const kiln_numbers ratios = options->lod;
    if (ratios.count > KILN_MOST_LEVELS || (ratios.count && !ratios.items)) {
        return REFUSE(report, "--lod takes at most %d ratios", KILN_MOST_LEVELS);
    }
    for (size_t i = 0; i < ratios.count; i++) {
        if (!(ratios.items[i] > 0 && ratios.items[i] < (i ? ratios.items[i - 1] : 1))) {
            return REFUSE(report, "--lod takes descending ratios between 0 and 1, such as 0.5,0.2");
        }
    }
    if (!(options->lod_error > 0 && options->lod_error <= 1)) {
        return REFUSE(report, "--lod-error takes a share of the mesh's size above 0 and up to 1, such as 0.02");
    }
    if ((unsigned)options->lod_style > KILN_LOD_STYLE_FILES || (unsigned)options->lod_scope > KILN_LOD_SCOPE_ASSET) {
        return REFUSE(report, "there is no such --lod-style or --lod-scope");
    }
    *settings = (LodSettings){.ratios = {ratios.items, (uint32_t)ratios.count},
                              .automatic = options->lod_auto,
                              .error = options->lod_error,
                              .min_triangles = options->lod_min_triangles,
                              .style = (LodStyle)options->lod_style,
                              .whole_asset = options->lod_scope == KILN_LOD_SCOPE_ASSET,
                              .coverage = {options->lod_coverage.items, (uint32_t)options->lod_coverage.count},
                              .fold_joints = options->lod_bones,
                              .ignore_poses = !options->lod_poses};
    if (settings->automatic && ratios.count) {
        return REFUSE(report, "--lod takes either ratios or auto");
    }
    if (!kiln_wants_levels(settings) &&
        (options->lod_bones || (options->lod_coverage.count && options->impostor == KILN_IMPOSTOR_NONE))) {
        return REFUSE(report, "%s needs --lod", options->lod_bones ? "--lod-bones" : "--lod-coverage");
    }
    if (options->lod_bones_keep.count && !options->lod_bones) {
        return REFUSE(report, "--lod-bones-keep needs --lod-bones");
    }
    return check_coverage(options, report) &&
           kiln_resolve_strings(options->lod_skip, "--lod-skip", report, &settings->skip) &&
           kiln_resolve_strings(options->lod_bones_keep, "--lod-bones-keep", report, &settings->kept_joints);
}

bool kiln_resolve_unwrap_options(const kiln_unwrap_options *given, Report *report, AtlasSettings *settings) {
    enum {
        DEFAULT_SIZE = 1024,
        LEAST_SIZE = 8,
        MOST_PADDING = 64,
    };
    kiln_unwrap_options options = UNWRAP_DEFAULTS;
    if (!kiln_overlay_options(given, &options, sizeof options, report)) {
        return false;
    }
    if (options.atlas_size && (options.atlas_size < LEAST_SIZE || options.atlas_size > KILN_MAX_ATLAS_SIZE)) {
        return REFUSE(report, "--lightmap-size takes %d to %d texels", LEAST_SIZE, KILN_MAX_ATLAS_SIZE);
    }
    if (!(options.density >= 0 && isfinite(options.density)) || (options.density > 0 && options.atlas_size)) {
        return REFUSE(report,
                      "--lightmap-density takes a positive number of texels a metre, in place of --lightmap-size");
    }
    if (options.padding > MOST_PADDING) {
        return REFUSE(report, "--lightmap-padding takes 0 to %d texels", MOST_PADDING);
    }
    *settings = (AtlasSettings){.size = options.atlas_size ? options.atlas_size : DEFAULT_SIZE,
                                .density = options.density,
                                .padding = options.padding,
                                .effort = options.effort,
                                .block_align = options.block_align};
    return (options.effort >= 1 && options.effort <= 3) || REFUSE(report, "--lightmap-effort takes 1, 2 or 3");
}

static bool resolve_lightmap(const kiln_bake_options *options, Report *report, LightmapSettings *settings) {
    const kiln_unwrap_options unwrap = {sizeof unwrap,
                                        options->lightmap_size ? options->lightmap_size : options->lightmap_min_size,
                                        options->lightmap_density,
                                        options->lightmap_padding,
                                        options->lightmap_effort,
                                        options->lightmap_block_align};
    *settings = (LightmapSettings){options->lightmap_uv, options->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH,
                                   .preview = options->lightmap_preview};
    if ((unsigned)options->lightmap_scope > KILN_LIGHTMAP_SCOPE_MESH) {
        return REFUSE(report, "there is no such --lightmap-scope");
    }
    if (options->lightmap_size && options->lightmap_min_size) {
        return REFUSE(report, "--lightmap-min-size cannot go with --lightmap-size");
    }
    if (settings->preview && (!settings->wanted || !kiln_text_ends_folded(settings->preview, ".png"))) {
        return REFUSE(report, "--lightmap-preview takes a .png, and needs --lightmap-uv");
    }
    const bool ok = kiln_resolve_unwrap_options(&unwrap, report, &settings->atlas);
    settings->atlas.may_grow = !options->lightmap_size && options->lightmap_density == 0;
    return ok;
}

static bool resolve_encoding(const kiln_texture_options *options, bool ktx2, Report *report,
                             TextureSettings *settings) {
    enum {
        KTX2_CAP = 2048,
        MOST_RDO = 50,
    };
    if ((unsigned)options->codec > KILN_CODEC_FINE || (unsigned)options->texture_format > KILN_TEXTURE_FORMAT_AUTO) {
        return REFUSE(report, "there is no such --codec or --texture-format");
    }
    if (ktx2 && options->texture_format != KILN_TEXTURE_FORMAT_UNSET) {
        return REFUSE(report, "--texture-format is for engines without KTX2, and cannot go with --ktx2");
    }
    if (options->etc1s_quality < 1 || options->etc1s_quality > 100 || options->uastc_effort > 3) {
        return REFUSE(report,
                      options->uastc_effort > 3 ? "--uastc-effort takes 0 to 3" : "--etc1s-quality takes 1 to 100");
    }
    if (!(options->uastc_rdo >= 0 && options->uastc_rdo <= MOST_RDO)) {
        return REFUSE(report, "--uastc-rdo takes a strength from 0 to %d, such as 1", MOST_RDO);
    }
    if (ktx2 && options->max_size && options->max_size < 4) {
        return REFUSE(report, "--max-size must be at least 4 for KTX2");
    }
    *settings = (TextureSettings){.format = ktx2 ? TEXTURES_KTX2 : (TextureFormat)options->texture_format,
                                  .max_size = options->max_size ? KILN_MIN(options->max_size, KILN_MAX_IMAGE_SIDE)
                                              : ktx2            ? KTX2_CAP
                                                                : KILN_MAX_IMAGE_SIDE,
                                  .has_default_cap = ktx2 && !options->max_size,
                                  .power_of_two = options->pot,
                                  .codec = (CodecChoice)options->codec,
                                  .etc1s_quality = options->etc1s_quality,
                                  .uastc_effort = options->uastc_effort,
                                  .uastc_rdo = options->uastc_rdo};
    return true;
}

bool kiln_resolve_bake_options(const kiln_bake_options *given, Report *report, BakeSettings *settings) {
    kiln_bake_options options = BAKE_DEFAULTS;
    if (!kiln_overlay_options(given, &options, sizeof options, report)) {
        return false;
    }
    *settings = (BakeSettings){
        .optimize = options.optimize, .shared_textures = options.shared_textures, .depfile = options.depfile};
    const kiln_texture_options textures = {.codec = options.codec,
                                           .etc1s_quality = options.etc1s_quality,
                                           .uastc_effort = options.uastc_effort,
                                           .uastc_rdo = options.uastc_rdo,
                                           .max_size = options.max_size,
                                           .pot = options.pot,
                                           .texture_format = options.texture_format};
    const bool ok =
        kiln_resolve_strings(options.dependencies, "dependencies", report, &settings->dependencies) &&
        kiln_resolve_strings(options.skip, "--skip", report, &settings->skip) &&
        resolve_lod(&options, report, &settings->lod) && resolve_lightmap(&options, report, &settings->lightmap) &&
        kiln_resolve_foliage(&options, report, settings) && kiln_resolve_impostor(&options, report, settings) &&
        kiln_resolve_repairs(&options, report, settings) && kiln_resolve_packing(&options, report, settings) &&
        resolve_encoding(&textures, options.ktx2, report, &settings->textures);
    settings->textures.is_shared = options.shared_textures != NULL;
    return ok;
}

bool kiln_resolve_texture_options(const kiln_texture_options *given, Report *report, TextureSettings *settings,
                                  Recipe *recipe) {
    static const Recipe BY_ROLE[] = {[KILN_ROLE_COLOR] = {.kind = TEXEL_COLOR, .alpha = ALPHA_OPACITY},
                                     [KILN_ROLE_NORMAL] = {.kind = TEXEL_NORMAL, .alpha = ALPHA_UNUSED},
                                     [KILN_ROLE_DATA] = {.kind = TEXEL_DATA, .alpha = ALPHA_DATA}};
    kiln_texture_options options = TEXTURE_DEFAULTS;
    if (!kiln_overlay_options(given, &options, sizeof options, report) ||
        !resolve_encoding(&options, options.texture_format == KILN_TEXTURE_FORMAT_UNSET, report, settings)) {
        return false;
    }
    if ((unsigned)options.role >= KILN_COUNT_OF(BY_ROLE) || (unsigned)options.wrap > KILN_WRAP_MIRROR) {
        return REFUSE(report, "there is no such --role or --wrap");
    }
    if (!(options.alpha_cutoff >= 0 && options.alpha_cutoff <= 1)) {
        return REFUSE(report, "--alpha-cutoff takes 0 to 1");
    }
    *recipe = BY_ROLE[options.role];
    recipe->edge_x = recipe->edge_y = (EdgeMode)options.wrap;
    recipe->cutoff = (uint8_t)ceil(options.alpha_cutoff * 255);
    recipe->alpha = recipe->alpha == ALPHA_OPACITY && recipe->cutoff ? ALPHA_TESTED : recipe->alpha;
    return true;
}
