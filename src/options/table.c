// Every option is one row here. Defaults, ranges, flags, help, kiln.json, its schema, the man page, completions, the
// manual's tables and the cache key all follow from the rows.
#include "options/table.h"

#include "base/text.h"

#include <assert.h>
#include <string.h>

// clang-format off
// A row compiles only if its field has the C type that goes with its option type.
#define FIELD_SWITCH bool
#define FIELD_TEXT const char *
#define FIELD_TEXTS kiln_strings
#define FIELD_UINT uint32_t
#define FIELD_NUMBER double
#define FIELD_NUMBERS kiln_numbers
#define FIELD_RATIOS kiln_numbers
#define FIELD_CHOICE unsigned
#define FIELD_AMOUNT uint64_t
#define FIELD_SEED uint64_t
#define FIELD_COLOR uint32_t
#define FIELD_DIMENSIONS uint32_t
#define FIELD_LEVEL uint32_t

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are members and types
#define OPTION(command_bits, field, flag, placeholder, kind, heading, ...) \
    {.commands = (command_bits), .member = #field, .offset = offsetof(kiln_options, field), .name = (flag), \
     .value = (placeholder), .type = _Generic(((kiln_options *)0)->field, FIELD_##kind: KILN_OPTION_##kind), \
     .group = (heading), .help = __VA_ARGS__}
#define BAKE(field, ...) OPTION(BAKING, bake.field, __VA_ARGS__)
#define READ(field, ...) OPTION(READING, read.field, __VA_ARGS__)
#define RECIPE(field, ...) OPTION(COMMAND_BUILD, recipe.field, __VA_ARGS__)
#define CHECK(field, ...) OPTION(COMMAND_CHECK, check.field, __VA_ARGS__)
#define TEXTURE(field, ...) OPTION(COMMAND_TEXTURE, texture.field, __VA_ARGS__)
#define RENDER(field, ...) OPTION(COMMAND_RENDER, render.field, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

#define BAKING (COMMAND_BAKE | COMMAND_BUILD)
#define READING (COMMAND_BAKE | COMMAND_CHECK | COMMAND_INFO | COMMAND_RENDER)
#define WORKING (BAKING | READING | COMMAND_TEXTURE)

#define POSITIVE .traits = KILN_TRAIT_ABOVE_MIN
#define PER_RUN KILN_TRAIT_PER_RUN
#define UNKEYED (PER_RUN | KILN_TRAIT_NOT_IN_KEY)
#define FLAG_ONLY (UNKEYED | KILN_TRAIT_NOT_IN_PROJECT)

#define FILES "Files and presets"
#define RECIPES "Recipes"
#define REPAIRS "Repairs"
#define LIMITS "Limits and budgets"
#define LEVELS "Levels of detail"
#define LIGHTMAPS "Lightmap UVs"
#define PLANTS "Plants"
#define OCCLUSION "Occlusion"
#define IMPOSTORS "Impostors"
#define TEXTURES "Textures"
#define REDUCING "Merging and pruning"
#define CLIPS "Clips"
#define QUANTIZING "Quantising and compression"
#define PICTURE "The picture"
#define INPUTS "Reading models"
#define RUNNING "Running"

// `kiln check` shares these with a bake.
#define LIMIT_OPTIONS(ROW) \
    ROW(profile, "profile", "NAME|FILE", TEXT, LIMITS, "The engine whose limits apply: default, three, godot, unity, filament, or your own .json profile", .traits = KILN_TRAIT_FILE), \
    ROW(max_joints, "max-joints", "N", UINT, LIMITS, "Maximum number of joints in a skin (default: the profile's)", .min = 1), \
    ROW(max_triangles, "max-triangles", "N", AMOUNT, LIMITS, "Budget for the triangles that the scene draws at level 0, such as 50k", .min = 1), \
    ROW(max_draw_calls, "max-draw-calls", "N", AMOUNT, LIMITS, "Budget for the scene's draw calls at level 0", .min = 1), \
    ROW(max_texture_memory, "max-texture-memory", "BYTES", AMOUNT, LIMITS, "Budget for the textures' GPU memory with mips, such as 64MB", .min = 1), \
    ROW(report, "report", "X.html", TEXT, LIMITS, "Write an HTML page of findings, figures and pictures", .traits = KILN_TRAIT_FILE | UNKEYED)

// `kiln texture` shares these with a bake.
#define ENCODING_OPTIONS(ROW) \
    ROW(codec, "codec", "auto|uastc|etc1s|compact|fine", CHOICE, TEXTURES, "How to encode KTX2. auto, compact (smaller) and fine (more faithful) choose a codec for each texture by its measured quality"), \
    ROW(etc1s_quality, "etc1s-quality", "N", UINT, TEXTURES, "ETC1S quality, where a higher value gives a better picture and a larger file", .initial = 50, .min = 1, .max = 100), \
    ROW(uastc_effort, "uastc-effort", "N", UINT, TEXTURES, "UASTC effort, where a higher value gives a better picture and takes longer", .initial = 1, .max = 3), \
    ROW(uastc_rdo, "uastc-rdo", "STRENGTH", NUMBER, TEXTURES, "Trade UASTC quality for a smaller file, starting from a strength such as 1 (default: off)", .max = 50), \
    ROW(max_size, "max-size", "N", UINT, TEXTURES, "Shrink textures until their longest side is at most this many texels (default: 2048 for KTX2, otherwise no limit)", .min = 1), \
    ROW(pot, "pot", NULL, SWITCH, TEXTURES, "Round each side of a texture to the nearest power of two"), \
    ROW(texture_format, "texture-format", "png|jpeg|webp|auto", CHOICE, TEXTURES, "Encode textures in this format, for engines without KTX2", .min = 1)

//       field  name  value  type  group  help  then any of: initial, min, max, needs, extension, letter, traits
const kiln_option KILN_OPTIONS[] = {
    OPTION(BAKING, output, "output", "PATH", TEXT, FILES, "Where to write: a .glb, a .gltf or a folder", .letter = 'o', .traits = KILN_TRAIT_FILE | FLAG_ONLY),
    OPTION(COMMAND_TEXTURE, output, "output", "PATH", TEXT, TEXTURES, "The file to write", .letter = 'o', .traits = KILN_TRAIT_FILE),
    OPTION(COMMAND_RENDER, output, "output", "PATH", TEXT, PICTURE, "The .png to write", .letter = 'o', .traits = KILN_TRAIT_FILE),
    {"preset", "prop|level|character|hero|plant|web|none", KILN_OPTION_PRESETS, FILES, "Apply the flags that suit a kind of asset. web can be added to any one kind, and none drops earlier presets", .commands = BAKING},
    OPTION(COMMAND_BAKE, project, "config", "FILE", TEXT, FILES, "The project file to read (default: ./kiln.json, if the input or output is left out)", .traits = KILN_TRAIT_FILE | FLAG_ONLY),
    OPTION(COMMAND_BAKE, reads_project, "no-config", NULL, SWITCH, FILES, "Read no project file", .initial = 1, .traits = FLAG_ONLY),
    BAKE(shared_textures, "shared-textures", "DIR", TEXT, FILES, "Write each distinct image once, into this folder, instead of embedding it", .traits = KILN_TRAIT_FOLDER | PER_RUN),
    BAKE(depfile, "depfile", "FILE", TEXT, FILES, "Write the list of files that were read to this file, for Make and Ninja", .traits = KILN_TRAIT_FILE | UNKEYED),
    BAKE(dry_run, "dry-run", NULL, SWITCH, FILES, "Print what each pass would do, and write nothing", .traits = PER_RUN | KILN_TRAIT_NOT_IN_PROJECT),

    RECIPE(parameters, "set", "KEY=VALUE", TEXTS, RECIPES, "Give a parameter of the recipe a value"),
    RECIPE(seed, "seed", "N", SEED, RECIPES, "Seed of the recipe's random numbers (default: 0)"),
    RECIPE(keep_parts, "keep-parts", NULL, SWITCH, RECIPES, "Keep a node for each part, instead of merging the static parts"),
    RECIPE(animations, "animations", NULL, SWITCH, RECIPES, "Bake the parts' motions into a clip"),
    RECIPE(binding, "sheet", "embed|external|none", CHOICE, RECIPES, "Put the trim sheet's images in the output, in files beside it, or nowhere"),
    RECIPE(time_limit, "time-limit", "SECONDS", NUMBER, RECIPES, "Maximum time that the recipe may run, for all its levels together", .initial = 30, POSITIVE),
    RECIPE(memory_limit, "recipe-memory", "BYTES", AMOUNT, RECIPES, "Maximum memory for the recipe's values, shapes, parts and files", .initial = 1 << 30, .min = 1),

    BAKE(fix, "fix", NULL, SWITCH, REPAIRS, "Repair the faults that `kiln check` reports as fixable"),
    BAKE(scale, "scale", "FACTOR", NUMBER, REPAIRS, "Multiply every length by this factor, such as 0.01 for a model in centimetres", .initial = 1, POSITIVE),

    LIMIT_OPTIONS(BAKE),
    LIMIT_OPTIONS(CHECK),
    CHECK(max_size, "max-size", "N", UINT, LIMITS, "Maximum length of a texture's longest side, in texels (default: the profile's)", .min = 1),
    CHECK(strict, "strict", NULL, SWITCH, LIMITS, "Fail on warnings as well as errors"),

    BAKE(optimize, "no-optimize", NULL, SWITCH, REDUCING, "Keep vertices and triangles as they were read, without welding or reordering", .initial = 1),
    BAKE(merge, "merge", NULL, SWITCH, REDUCING, "Join static meshes that share a material, to save draw calls"),
    BAKE(prune, "prune", NULL, SWITCH, REDUCING, "Remove what no scene or clip uses, and join duplicate materials"),
    BAKE(merge_materials, "merge-materials", NULL, SWITCH, REDUCING, "Join equal materials even when their names differ", .needs = "prune"),
    BAKE(keep, "keep", "GLOB", TEXTS, REDUCING, "Neither merge nor prune the nodes with this name"),
    BAKE(skip, "skip", "GLOB", TEXTS, REDUCING, "Leave the nodes with this name, and those below them, out of every geometry pass"),

    BAKE(lod, "lod", "R,R...|auto|none", RATIOS, LEVELS, "Add levels of detail with these fractions of the triangles, such as 0.5,0.2. auto halves the triangles at each level"),
    BAKE(simplify, "simplify", "RATIO|TRIANGLES", NUMBER, LEVELS, "Reduce the model itself to a fraction of its triangles, such as 0.1, or to a number of them, such as 20000 (default: 0, which is off)"),
    BAKE(lod_error, "lod-error", "FRACTION", NUMBER, LEVELS, "Maximum error of a level or of --simplify, as a fraction of the asset's longest side, or of four times the mesh's if that is less", .initial = 0.02, .max = 1, POSITIVE),
    BAKE(lod_min_triangles, "lod-min-triangles", "N", UINT, LEVELS, "Give no levels to an asset that draws fewer triangles than this in all", .initial = 2000),
    BAKE(lod_skip, "lod-skip", "GLOB", TEXTS, LEVELS, "Neither simplify nor give levels to the nodes with this name, or to those below them"),
    BAKE(lod_lock_borders, "lod-lock-borders", NULL, SWITCH, LEVELS, "Keep every open border in place when simplifying, and not only those of tiles and of meshes that meet"),
    BAKE(lod_importance, "lod-importance", "NAME", TEXT, LEVELS, "A painted vertex attribute, such as _IMPORTANCE or COLOR_1, that says where to keep detail: 0 is ordinary, 1 keeps far more, and -1 keeps less"),
    BAKE(lod_style, "lod-style", "msft|names|files", CHOICE, LEVELS, "Store levels in MSFT_lod, as nodes named _LOD<n>, or as separate files (default: the profile's)"),
    BAKE(lod_scope, "lod-scope", "node|asset", CHOICE, LEVELS, "Make a LOD chain for each mesh node, or one for the whole asset"),
    BAKE(lod_coverage, "lod-coverage", "C,C...", NUMBERS, LEVELS, "Fractions of the screen's height below which each level switches to the next (default: derived from the levels' errors)"),
    BAKE(lod_poses, "lod-no-poses", NULL, SWITCH, LEVELS, "Measure the error of simplifying in the rest pose only, ignoring clips and morph targets", .initial = 1),
    BAKE(lod_bones, "lod-bones", NULL, SWITCH, LEVELS, "Fold fingers and other minor joints into their parents in the last level", .needs = "lod"),
    BAKE(lod_bones_keep, "lod-bones-keep", "GLOB", TEXTS, LEVELS, "Never fold the joints with this name", .needs = "lod-bones"),

    BAKE(lightmap_uv, "lightmap-uv", NULL, SWITCH, LIGHTMAPS, "Write lightmap UVs as TEXCOORD_1"),
    BAKE(lightmap_size, "lightmap-size", "N", UINT, LIGHTMAPS, "Exact side of the lightmap, in texels", .min = 8, .max = 16384),
    BAKE(lightmap_min_size, "lightmap-min-size", "N", UINT, LIGHTMAPS, "Minimum side of the lightmap in texels, which is doubled until the charts fit (default: 1024)", .min = 8, .max = 16384),
    BAKE(lightmap_density, "lightmap-density", "TEXELS", NUMBER, LIGHTMAPS, "Choose the smallest lightmap that gives this many texels a metre", POSITIVE),
    BAKE(lightmap_padding, "lightmap-padding", "N", UINT, LIGHTMAPS, "Minimum distance between charts, in texels", .initial = 4, .max = 64),
    BAKE(lightmap_effort, "lightmap-effort", "N", UINT, LIGHTMAPS, "Packing effort, where a higher value packs the charts tighter and takes longer", .initial = 2, .min = 1, .max = 3),
    BAKE(lightmap_block_align, "lightmap-block-align", NULL, SWITCH, LIGHTMAPS, "Keep any two charts out of the same 4x4 block, for compressed lightmaps"),
    BAKE(lightmap_scope, "lightmap-scope", "file|mesh", CHOICE, LIGHTMAPS, "Pack the whole file into one lightmap, or give each mesh its own"),
    BAKE(lightmap_preview, "lightmap-preview", "X.png", TEXT, LIGHTMAPS, "Draw the charts into this picture", .needs = "lightmap-uv", .traits = KILN_TRAIT_FILE | KILN_TRAIT_NOT_IN_PROJECT),

    BAKE(foliage, "foliage", NULL, SWITCH, PLANTS, "Treat the asset as a plant, and its cut-out materials as leaves"),
    BAKE(leaves, "leaves", "GLOB", TEXTS, PLANTS, "Treat the materials with this name as leaves too", .needs = "foliage"),
    BAKE(canopy, "canopy", "FRACTION", NUMBER, PLANTS, "How far to bend leaf normals outwards from the crown's centre (default: 0.6 in the foliage layout, otherwise 0)", .initial = KILN_CANOPY_BY_LAYOUT, .max = 1, .needs = "foliage"),

    BAKE(vertex_ao, "vertex-ao", NULL, SWITCH, OCCLUSION, "Bake ambient occlusion into the vertices"),
    BAKE(ao_layout, "ao-layout", "tint|foliage", CHOICE, OCCLUSION, "How to store occlusion: tint darkens the vertex colours, and foliage writes sky, cavity and wind for a shader"),
    BAKE(ao_strength, "ao-strength", "FRACTION", NUMBER, OCCLUSION, "How much full occlusion darkens a vertex colour in the tint layout", .initial = 0.7, .max = 1),
    BAKE(ao_attribute, "ao-attribute", "NAME", TEXT, OCCLUSION, "The vertex attribute that gets the foliage layout (default: COLOR_0)", .needs = "ao-layout foliage"),
    BAKE(ao_rays, "ao-rays", "N", UINT, OCCLUSION, "Occlusion rays per vertex", .initial = 48, .min = 1, .max = 65536),
    BAKE(ao_bias, "ao-bias", "METRES", NUMBER, OCCLUSION, "Distance from the surface at which rays start (default: 0.02, but at most 0.2% of the asset's size)", POSITIVE),
    BAKE(ao_distance, "ao-distance", "METRES", NUMBER, OCCLUSION, "Maximum length of an occlusion ray (default: the asset's size)", POSITIVE),
    BAKE(ao_opaque_leaves, "ao-opaque-leaves", NULL, SWITCH, OCCLUSION, "Let transparent texels and glass block occlusion rays too"),
    BAKE(cavity, "cavity", "METRES", NUMBER, OCCLUSION, "Darken bark that has another surface within this distance; 0 turns cavity shading off", .initial = 0.8),
    BAKE(cavity_rays, "cavity-rays", "N", UINT, OCCLUSION, "Cavity rays per vertex of bark", .initial = 24, .min = 1, .max = 65536),

    BAKE(impostor, "impostor", "cards|strip|octahedral", CHOICE, IMPOSTORS, "Add a last level made of pictures of the asset; the flag alone means cards", .min = 1, .traits = KILN_TRAIT_OPTIONAL_VALUE),
    BAKE(impostor_frames, "impostor-frames", "N", UINT, IMPOSTORS, "Number of cards, of views in a strip, or of views along each side of the octahedral grid (default: 6 cards, or 12 views)", .min = 1, .needs = "impostor"),
    BAKE(impostor_size, "impostor-size", "N", UINT, IMPOSTORS, "Side of one view of the impostor, in texels (default: 256, or 128 for octahedral)", .min = 8, .max = 2048, .needs = "impostor"),

    BAKE(ktx2, "ktx2", NULL, SWITCH, TEXTURES, "Encode textures as KTX2 with mips, which stay compressed in GPU memory", .extension = "KHR_texture_basisu"),
    TEXTURE(role, "role", "color|normal|data", CHOICE, TEXTURES, "What the image holds: sRGB colour, normals or linear data"),
    TEXTURE(alpha_cutoff, "alpha-cutoff", "FRACTION", NUMBER, TEXTURES, "Cutoff of the alpha test, whose coverage is then kept in every mip (default: no test)", .max = 1),
    TEXTURE(wrap, "wrap", "repeat|clamp|mirror", CHOICE, TEXTURES, "How the texture continues beyond its edges"),
    ENCODING_OPTIONS(BAKE),
    ENCODING_OPTIONS(TEXTURE),

    BAKE(resample, "resample", NULL, SWITCH, CLIPS, "Remove the animation keys that interpolation reproduces"),
    BAKE(resample_error, "resample-error", "METRES", NUMBER, CLIPS, "Maximum distance that resampling may move a joint or vertex (default: 0.1% of the size of what moves)", POSITIVE),

    BAKE(quantize, "quantize", NULL, SWITCH, QUANTIZING, "Store vertices and animation keys in fewer bits", .extension = "KHR_mesh_quantization"),
    BAKE(quantize_error, "quantize-error", "METRES", NUMBER, QUANTIZING, "Maximum distance that quantising may move a vertex or joint", .initial = 0.01, POSITIVE),
    BAKE(position_bits, "position-bits", "N", UINT, QUANTIZING, "Minimum bits for positions, across a mesh's longest side", .initial = 14, .min = 1, .max = 16),
    BAKE(normal_bits, "normal-bits", "N", UINT, QUANTIZING, "Bits for normals and tangents", .initial = 8, .min = 4, .max = 16),
    BAKE(uv_bits, "uv-bits", "N", UINT, QUANTIZING, "Bits for texture coordinates, across one repeat of a texture", .initial = 12, .min = 1, .max = 16),
    BAKE(color_bits, "color-bits", "N", UINT, QUANTIZING, "Bits for vertex colours", .initial = 8, .min = 1, .max = 16),
    BAKE(weight_bits, "weight-bits", "8|16", UINT, QUANTIZING, "Bits for skin weights and morph weights", .initial = 8, .min = 8, .max = 16),
    BAKE(rotation_bits, "rotation-bits", "N", UINT, QUANTIZING, "Bits for the rotations of clips", .initial = 12, .min = 4, .max = 16),
    BAKE(compress, "compress", NULL, SWITCH, QUANTIZING, "Compress geometry and clips losslessly with meshopt; the engine needs its decoder", .extension = "EXT_meshopt_compression"),

    RENDER(width, "size", "N|WxH", DIMENSIONS, PICTURE, "Size of the picture in pixels (default: 1024, or 512 for each level under --lod all)", .min = 1, .max = 16384),
    RENDER(yaw, "yaw", "DEGREES", NUMBER, PICTURE, "Angle of the camera around the model, where 0 is the front (+Z) and 90 is +X", .initial = 35, .min = -__builtin_inf()),
    RENDER(pitch, "pitch", "DEGREES", NUMBER, PICTURE, "Angle of the camera above the horizon", .initial = 20, .min = -90, .max = 90),
    RENDER(background, "background", "COLOR", COLOR, PICTURE, "Background colour: RRGGBB, RRGGBBAA, white, black or transparent", .initial = 0xA9B4C2FF),
    RENDER(lod, "lod", "N|all", LEVEL, PICTURE, "The level to draw, or all of them side by side (default: 0)"),
    RENDER(show, "show", "color|ao|normals|lightmap|wireframe", CHOICE, PICTURE, "The property of the surface to draw"),
    RENDER(clip, "clip", "NAME|INDEX", TEXT, PICTURE, "Pose the model with this clip"),
    RENDER(time, "time", "SECONDS", NUMBER, PICTURE, "Pose the model at this time in the clip, which is the first clip unless --clip names one"),

    READ(root, "root", "DIR", TEXT, INPUTS, "Let models refer to any file below this folder", .traits = KILN_TRAIT_FOLDER | UNKEYED),
    READ(keep_extensions, "keep-extension", "NAME", TEXTS, INPUTS, "Accept a required extension that kiln does not know, and copy it to the output", .traits = PER_RUN),
    READ(drop_extensions, "drop-extension", "NAME", TEXTS, INPUTS, "Remove this extension from the model", .traits = PER_RUN),

    OPTION(BAKING | COMMAND_TEXTURE, context.cache, "no-cache", NULL, SWITCH, RUNNING, "Neither read nor write the cache", .initial = 1, .traits = UNKEYED),
    OPTION(BAKING | COMMAND_TEXTURE | COMMAND_CACHE, context.cache_limit, "cache-limit", "BYTES", AMOUNT, RUNNING, "Maximum size of the cache, such as 500MB or 20GiB (default: KILN_CACHE_LIMIT, or 10GB)", .min = 1, .traits = UNKEYED),
    OPTION(WORKING, context.memory_limit, "memory-limit", "BYTES", AMOUNT, RUNNING, "Run only as many jobs at once as fit in this much memory, such as 4GB (default: half of the machine's)", .min = 1, .traits = UNKEYED),
    OPTION(WORKING, context.threads, "jobs", "N", UINT, RUNNING, "Number of threads (default: one for each processor)", .min = 1, .letter = 'j', .traits = UNKEYED),
    BAKE(timings, "timings", NULL, SWITCH, RUNNING, "Report the seconds that each pass takes, and bake each file even if its output is cached", .traits = FLAG_ONLY),
    OPTION(WORKING | COMMAND_CACHE, json, "json", NULL, SWITCH, RUNNING, "Print the report as one JSON document", .traits = FLAG_ONLY),
    OPTION(WORKING, verbose, "verbose", NULL, SWITCH, RUNNING, "List every mesh, texture and diagnostic", .letter = 'v', .traits = FLAG_ONLY),
    OPTION(WORKING | COMMAND_CACHE, quiet, "quiet", NULL, SWITCH, RUNNING, "Print only warnings and errors", .letter = 'q', .traits = FLAG_ONLY),
    {0},
};
// clang-format on

static const char *const COMMAND_NAMES[] = {"bake", "build", "check", "info", "texture", "render", "cache"};
const kiln_strings KILN_COMMAND_NAMES = {COMMAND_NAMES, KILN_COUNT_OF(COMMAND_NAMES)};

CommandBit kiln_command_named(const char *name) {
    for (uint32_t i = 0; name && i < KILN_COMMAND_NAMES.count; i++) {
        if (strcmp(name, COMMAND_NAMES[i]) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

const kiln_option *kiln_option_find(uint32_t commands, const char *name, size_t length) {
    KILN_FOR_EACH_OPTION (option, commands) {
        if (strncmp(option->name, name, length) == 0 && !option->name[length]) {
            return option;
        }
    }
    return NULL;
}

const kiln_option *kiln_option_next(const char *command, const kiln_option *previous) {
    const CommandBit bit = kiln_command_named(command);
    const kiln_option *option = previous ? previous + 1 : KILN_OPTIONS;
    while (option->name && !(option->commands & bit)) {
        option++;
    }
    return option->name ? option : NULL;
}

// lod-error is lodError, and lod-no-poses is lodPoses.
kiln_option_key kiln_option_key_of(const kiln_option *option) {
    kiln_option_key key = {0};
    const bool has_key = (option->commands & COMMAND_BAKE) && !(option->traits & KILN_TRAIT_NOT_IN_PROJECT);
    size_t length = 0;
    for (const char *word = option->name; has_key && *word; word += *word == '-') {
        const size_t size = strcspn(word, "-");
        if (!kiln_text_starts(word, "no-")) {
            assert(length + size < sizeof key.text);
            memcpy(key.text + length, word, size);
            key.text[length] = (char)(length ? *word - 'a' + 'A' : *word);
            length += size;
        }
        word += size;
    }
    return key;
}
