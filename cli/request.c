#include "request.h"

#include "cache.h"
#include "project.h"
#include "summary.h"

static kiln_status run_bake(kiln_context *context, const Request *request, kiln_report *report) {
    if (request->project) {
        return bake_project(context, request, report);
    }
    return kiln_bake_files(context, request->inputs, request->output, &request->read, &request->bake, report);
}

static kiln_status run_build(kiln_context *context, const Request *request, kiln_report *report) {
    return kiln_build_file(context, request->inputs.items[0], request->output, &request->recipe, &request->bake,
                           report);
}

static kiln_status run_texture(kiln_context *context, const Request *request, kiln_report *report) {
    return kiln_texture_file(context, request->inputs.items[0], request->output, &request->texture, report);
}

static kiln_status run_render(kiln_context *context, const Request *request, kiln_report *report) {
    return kiln_render_file(context, request->inputs.items[0], request->output, &request->read, &request->render,
                            report);
}

static kiln_status run_check(kiln_context *context, const Request *request, kiln_report *report) {
    return kiln_check_files(context, request->inputs, &request->read, &request->check, report);
}

static kiln_status run_info(kiln_context *context, const Request *request, kiln_report *report) {
    return kiln_info_file(context, request->inputs.items[0], &request->read, report);
}

// clang-format off
const Command COMMANDS[] = {
    {"bake", "INPUT... -o OUTPUT", "Turn glTF files or folders into game-ready GLB", BAKE, false, run_bake, print_summary},
    {"build", "RECIPE.lua -o OUTPUT", "Make a model from a recipe of parts, and bake it", BUILD, true, run_build, print_build},
    {"check", "INPUT...", "Say what is wrong, and what would fix it", CHECK, false, run_check, print_findings},
    {"info", "INPUT", "Show what a model holds, and what it costs", INFO, true, run_info, print_info},
    {"texture", "IMAGE -o OUTPUT.ktx2", "Turn one PNG, JPEG or WebP into KTX2", TEXTURE, true, run_texture, print_summary},
    {"render", "INPUT -o OUTPUT.png", "Draw a model, with no GPU", RENDER, true, run_render, print_summary},
    {"cache", "info|clear", "Show what the cache holds, or empty it", CACHE, true, run_cache, print_cache},
    {0},
};

#define AT(member) offsetof(Request, member)
#define READING (BAKE | RENDER | CHECK | INFO)
#define BAKING (BAKE | BUILD)
#define ALL (READING | TEXTURE | BUILD)

#define LIMIT_FLAGS(command, in) \
    {"--profile", "NAME|FILE", command, TEXT, AT(in.profile), "an engine's limits: default, three, godot, unity, filament"}, \
    {"--max-joints", "N", command, POSITIVE_COUNT, AT(in.max_joints), "joints that a skin may have (the profile's)"}, \
    {"--max-triangles", "N", command, BUDGET, AT(in.max_triangles), "a budget for what the scene draws, such as 50k"}, \
    {"--max-draw-calls", "N", command, BUDGET, AT(in.max_draw_calls), "the same in draw calls"}, \
    {"--max-texture-memory", "BYTES", command, BUDGET, AT(in.max_texture_memory), "and in GPU memory, such as 64MB"}, \
    {"--report", "X.html", command, TEXT, AT(in.report), "write a page with findings, figures and pictures"}

#define ENCODING_FLAGS(command, in) \
    {"--codec", "auto|uastc|etc1s|compact|fine", command, CHOICE, AT(in.codec), "the KTX2 codec; auto, compact and fine choose by measured quality"}, \
    {"--etc1s-quality", "1..100", command, COUNT, AT(in.etc1s_quality), "more bytes for a better picture (50)"}, \
    {"--uastc-effort", "0..3", command, COUNT, AT(in.uastc_effort), "more time for a better picture (1)"}, \
    {"--uastc-rdo", "STRENGTH", command, NUMBER, AT(in.uastc_rdo), "trade quality for bytes; try 1 (off)"}, \
    {"--max-size", "N", command, POSITIVE_COUNT, AT(in.max_size), "cap the long side (2048 for KTX2)"}, \
    {"--pot", NULL, command, SWITCH_ON, AT(in.pot), "round sides to powers of two"}, \
    {"--texture-format", "png|jpeg|webp|auto", command, LATE_CHOICE, AT(in.texture_format), "instead of KTX2"}

const Flag FLAGS[] = {
    {"--output", "PATH", BAKING, TEXT, AT(output), "a .glb, a .gltf or a folder; -o for short"},
    {"--output", "PATH", TEXTURE, TEXT, AT(output), "a .ktx2; -o for short"},
    {"--output", "PATH", RENDER, TEXT, AT(output), "a .png; -o for short"},

    {"--preset", "prop|level|character|hero|plant|web|none", BAKING, CHOICES, AT(preset), "a bundle of flags; web combines with one of the others"},
    {"--config", "FILE", BAKE, TEXT, AT(config), "a project's file (./kiln.json, if INPUT or OUTPUT is left out)"},
    {"--no-config", NULL, BAKE, SWITCH_ON, AT(ignores_config), "read no project's file"},

    {"--set", "KEY=VALUE", BUILD, TEXTS, AT(recipe.parameters), "give a parameter of the recipe a value"},
    {"--seed", "N", BUILD, SEED, AT(recipe.seed), "for its random numbers (0)"},
    {"--keep-parts", NULL, BUILD, SWITCH_ON, AT(recipe.keep_parts), "keep a node for each part"},
    {"--animations", NULL, BUILD, SWITCH_ON, AT(recipe.animations), "bake the motions into a clip"},
    {"--sheet", "embed|external|none", BUILD, CHOICE, AT(recipe.binding), "where the trim sheet goes (embed)"},
    {"--time-limit", "SECONDS", BUILD, POSITIVE_NUMBER, AT(recipe.time_limit), "how long the recipe may run (30)"},
    {"--recipe-memory", "BYTES", BUILD, BUDGET, AT(recipe.memory_limit), "and how much memory it may take (1GiB)"},

    {"--no-optimize", NULL, BAKING, SWITCH_OFF, AT(bake.optimize), "keep meshes as read"},
    {"--skip", "GLOB", BAKING, TEXTS, AT(bake.skip), "keep these nodes and those below out of geometry passes"},

    {"--fix", NULL, BAKING, SWITCH_ON, AT(bake.fix), "repair all that `kiln check` finds and kiln can"},
    {"--scale", "F", BAKING, POSITIVE_NUMBER, AT(bake.scale), "multiply every length, such as 0.01 for centimetres"},
    {"--dry-run", NULL, BAKING, SWITCH_ON, AT(bake.dry_run), "print the plan, and write nothing"},
    LIMIT_FLAGS(BAKING, bake),
    LIMIT_FLAGS(CHECK, check),
    {"--max-size", "N", CHECK, POSITIVE_COUNT, AT(check.max_size), "the longest side of a texture (the profile's)"},
    {"--strict", NULL, CHECK, SWITCH_ON, AT(check.strict), "fail on warnings too"},

    {"--lod", "R,R...|auto|none", BAKING, RATIOS, AT(bake.lod), "add levels with these shares of the triangles, such as 0.5,0.2"},
    {"--lod-error", "E", BAKING, NUMBER, AT(bake.lod_error), "largest error, as a share of a mesh's size (0.02)"},
    {"--lod-min-triangles", "N", BAKING, COUNT, AT(bake.lod_min_triangles), "smaller meshes get no levels (2000)"},
    {"--lod-skip", "GLOB", BAKING, TEXTS, AT(bake.lod_skip), "these nodes and those below get no levels"},
    {"--lod-style", "msft|names|files", BAKING, LOD_STYLE, AT(bake.lod_style), "how levels are laid out (msft)"},
    {"--lod-scope", "node|asset", BAKING, CHOICE, AT(bake.lod_scope), "a chain for each mesh node, or one for all (node)"},
    {"--lod-coverage", "C,C...", BAKING, NUMBERS, AT(bake.lod_coverage), "screen height at which each level gives way"},
    {"--lod-no-poses", NULL, BAKING, SWITCH_OFF, AT(bake.lod_poses), "count the error at rest only, not in clips and morphs"},
    {"--lod-bones", NULL, BAKING, SWITCH_ON, AT(bake.lod_bones), "fold fingers and other minor joints in the last level"},
    {"--lod-bones-keep", "GLOB", BAKING, TEXTS, AT(bake.lod_bones_keep), "never fold these joints"},

    {"--lightmap-uv", NULL, BAKING, SWITCH_ON, AT(bake.lightmap_uv), "write lightmap UVs as TEXCOORD_1"},
    {"--lightmap-size", "N", BAKING, POSITIVE_COUNT, AT(bake.lightmap_size), "the atlas's side in texels"},
    {"--lightmap-min-size", "N", BAKING, POSITIVE_COUNT, AT(bake.lightmap_min_size), "or start from this, and double it until the charts fit (1024)"},
    {"--lightmap-density", "D", BAKING, POSITIVE_NUMBER, AT(bake.lightmap_density), "or choose it for D texels a metre"},
    {"--lightmap-padding", "N", BAKING, COUNT, AT(bake.lightmap_padding), "least texels between charts (4)"},
    {"--lightmap-effort", "1..3", BAKING, COUNT, AT(bake.lightmap_effort), "more time for tighter packing (2)"},
    {"--lightmap-block-align", NULL, BAKING, SWITCH_ON, AT(bake.lightmap_block_align), "no two charts in a 4x4 block"},
    {"--lightmap-scope", "file|mesh", BAKING, CHOICE, AT(bake.lightmap_scope), "one square for all, or one each (file)"},
    {"--lightmap-preview", "X.png", BAKING, TEXT, AT(bake.lightmap_preview), "draw the atlas"},

    {"--foliage", NULL, BAKING, SWITCH_ON, AT(bake.foliage), "the asset is a plant, and its cut-outs are leaves"},
    {"--leaves", "GLOB", BAKING, TEXTS, AT(bake.leaves), "these materials are leaves too"},
    {"--canopy", "0..1", BAKING, SHARE, AT(bake.canopy), "bend leaf normals outwards (0.6 in the foliage layout)"},
    {"--vertex-ao", NULL, BAKING, SWITCH_ON, AT(bake.vertex_ao), "bake ambient occlusion into the vertices"},
    {"--ao-layout", "tint|foliage", BAKING, CHOICE, AT(bake.ao_layout), "darken colours, or write sky, cavity and wind (tint)"},
    {"--ao-strength", "0..1", BAKING, SHARE, AT(bake.ao_strength), "how dark a tint gets (0.7)"},
    {"--ao-attribute", "NAME", BAKING, TEXT, AT(bake.ao_attribute), "where the foliage layout goes (COLOR_0)"},
    {"--ao-rays", "N", BAKING, POSITIVE_COUNT, AT(bake.ao_rays), "rays for each vertex (48)"},
    {"--ao-bias", "METRES", BAKING, POSITIVE_NUMBER, AT(bake.ao_bias), "rays start this far out (0.02, less on small assets)"},
    {"--ao-distance", "METRES", BAKING, POSITIVE_NUMBER, AT(bake.ao_distance), "and end here (the asset's size)"},
    {"--ao-opaque-leaves", NULL, BAKING, SWITCH_ON, AT(bake.ao_opaque_leaves), "transparent texels block rays too"},
    {"--cavity", "METRES", BAKING, NUMBER, AT(bake.cavity), "bark darkens where something is this near; 0 is off (0.8)"},
    {"--cavity-rays", "N", BAKING, POSITIVE_COUNT, AT(bake.cavity_rays), "rays for that (24)"},

    {"--impostor", "cards|strip|octahedral", BAKING, OPTIONAL_CHOICE, AT(bake.impostor), "add a last level of pictures (alone: cards)"},
    {"--impostor-frames", "N", BAKING, POSITIVE_COUNT, AT(bake.impostor_frames), "cards (6), views in a strip (12), or the octahedral grid's side (12)"},
    {"--impostor-size", "N", BAKING, POSITIVE_COUNT, AT(bake.impostor_size), "a view's side in texels (256; octahedral: 128)"},

    {"--quantize", NULL, BAKING, SWITCH_ON, AT(bake.quantize), "store vertices and keys in fewer bits"},
    {"--quantize-error", "METRES", BAKING, POSITIVE_NUMBER, AT(bake.quantize_error), "the furthest that a vertex may move (0.01)"},
    {"--position-bits", "1..16", BAKING, COUNT, AT(bake.position_bits), "more are taken where that error needs them (14)"},
    {"--normal-bits", "4..16", BAKING, COUNT, AT(bake.normal_bits), "for normals and tangents (8)"},
    {"--uv-bits", "1..16", BAKING, COUNT, AT(bake.uv_bits), "for texture coordinates (12)"},
    {"--color-bits", "1..16", BAKING, COUNT, AT(bake.color_bits), "for vertex colours (8)"},
    {"--weight-bits", "8|16", BAKING, COUNT, AT(bake.weight_bits), "for skin weights (8)"},
    {"--rotation-bits", "4..16", BAKING, COUNT, AT(bake.rotation_bits), "for the rotations of clips (12)"},
    {"--compress", NULL, BAKING, SWITCH_ON, AT(bake.compress), "pack geometry and clips with meshopt; loses nothing"},
    {"--merge", NULL, BAKING, SWITCH_ON, AT(bake.merge), "join static parts that share a material"},
    {"--keep", "GLOB", BAKING, TEXTS, AT(bake.keep), "neither merge nor prune these nodes"},
    {"--resample", NULL, BAKING, SWITCH_ON, AT(bake.resample), "remove keys that interpolation gives anyway"},
    {"--resample-error", "METRES", BAKING, POSITIVE_NUMBER, AT(bake.resample_error), "at the ends of bone chains (by their size)"},
    {"--prune", NULL, BAKING, SWITCH_ON, AT(bake.prune), "remove what is unused, and join duplicate materials"},
    {"--merge-materials", NULL, BAKING, SWITCH_ON, AT(bake.merge_materials), "let --prune join equal materials whose names differ"},

    {"--ktx2", NULL, BAKING, SWITCH_ON, AT(bake.ktx2), "encode textures as KTX2, with mips"},
    {"--role", "color|normal|data", TEXTURE, CHOICE, AT(texture.role), "what the texels mean (color)"},
    {"--alpha-cutoff", "C", TEXTURE, NUMBER, AT(texture.alpha_cutoff), "keep the share that passes this alpha test"},
    {"--wrap", "repeat|clamp|mirror", TEXTURE, CHOICE, AT(texture.wrap), "what lies beyond the edges (repeat)"},
    ENCODING_FLAGS(BAKING, bake),
    ENCODING_FLAGS(TEXTURE, texture),

    {"--size", "N|WxH", RENDER, PICTURE_SIZE, AT(render.width), "in pixels (1024; 512 for each of all levels)"},
    {"--yaw", "DEGREES", RENDER, NUMBER, AT(render.yaw), "look from this far round from +Z towards +X (35)"},
    {"--pitch", "DEGREES", RENDER, NUMBER, AT(render.pitch), "and from this far above the horizon (20)"},
    {"--background", "COLOR", RENDER, COLOR, AT(render.background), "RRGGBB, RRGGBBAA, white, black or transparent"},
    {"--lod", "N|all", RENDER, PICTURE_LEVEL, AT(render.lod), "one level, or all side by side (0)"},
    {"--show", "color|ao|normals|lightmap|wireframe", RENDER, CHOICE, AT(render.show), "what to draw (color)"},
    {"--clip", "NAME|INDEX", RENDER, TEXT, AT(render.clip), "pose the model by this clip"},
    {"--time", "SECONDS", RENDER, CLIP_TIME, AT(render.time), "at this moment (0); alone, of the first clip"},

    {"--root", "DIR", READING, TEXT, AT(read.root), "let models refer to any file below this folder"},
    {"--keep-extension", "NAME", READING, TEXTS, AT(read.keep_extensions), "carry an unknown required extension through"},
    {"--drop-extension", "NAME", READING, TEXTS, AT(read.drop_extensions), "remove an extension"},

    {"--shared-textures", "DIR", BAKING, TEXT, AT(bake.shared_textures), "write each distinct image once, into this folder"},
    {"--depfile", "FILE", BAKING, TEXT, AT(bake.depfile), "list what was read, for Make and Ninja"},
    {"--no-cache", NULL, BAKING | TEXTURE, SWITCH_OFF, AT(context.cache), "neither read nor write the cache"},
    {"--cache-limit", "BYTES", BAKING | TEXTURE | CACHE, BUDGET, AT(context.cache_limit), "the most that the cache may hold (10GB)"},
    {"--memory-limit", "BYTES", ALL, BUDGET, AT(context.memory_limit), "run only as much at once as fits, such as 4GB"},
    {"--jobs", "N", ALL, POSITIVE_COUNT, AT(context.threads), "threads to use (one for each processor); -j for short"},
    {"--json", NULL, ALL | CACHE, SWITCH_ON, AT(json), "print the report as one JSON document"},
    {"--verbose", NULL, ALL, SWITCH_ON, AT(verbose), "list every mesh, texture and diagnostic; -v for short"},
    {"--quiet", NULL, ALL | CACHE, SWITCH_ON, AT(quiet), "print only warnings and errors; -q for short"},
    {0},
};
// clang-format on
