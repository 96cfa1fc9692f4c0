// Stored findings depend on the order in which bits are taken: add new choices at the end.
#include "gltf_options.h"

#include "fuzz.h"

static uint32_t take(uint64_t *bits, unsigned count) {
    const uint32_t taken = (uint32_t)(*bits & ((1u << count) - 1));
    *bits >>= count;
    return taken;
}

// 16 bits, which seeds.mjs names.
static void choose_passes(uint64_t *bits, Choices *choices) {
    static const double RATIOS[] = {0.5, 0.1};
    kiln_bake_options *bake = &choices->bake;
    bake->fix = take(bits, 1);
    bake->prune = take(bits, 1);
    bake->merge = take(bits, 1);
    bake->resample = take(bits, 1);
    bake->lod = (kiln_numbers){RATIOS, take(bits, 1) ? 2 : 0};
    bake->lightmap_uv = take(bits, 1);
    bake->vertex_ao = take(bits, 1);
    bake->foliage = take(bits, 1);
    bake->impostor = (kiln_impostor)take(bits, 2);
    bake->ktx2 = take(bits, 1);
    bake->quantize = take(bits, 1);
    bake->compress = take(bits, 1);
    choices->renders = take(bits, 1);
    bake->optimize = !take(bits, 1);
    bake->pot = take(bits, 1);
}

static void choose_levels(uint64_t *bits, kiln_bake_options *bake) {
    const bool is_automatic = take(bits, 2) == 3;
    const bool folds_bones = take(bits, 1);
    bake->lod_min_triangles = 0;
    bake->lod_error = take(bits, 1) ? 0.02 : 0.3;
    bake->lod_style = (kiln_lod_style)(take(bits, 2) % 3);
    bake->lod_scope = (kiln_lod_scope)take(bits, 1);
    bake->lod_poses = !take(bits, 1);
    if (bake->lod.count) {
        bake->lod_bones = folds_bones;
        bake->lod_auto = is_automatic;
        bake->lod.count = is_automatic ? 0 : bake->lod.count;
    }
}

static void choose_surfaces(uint64_t *bits, kiln_bake_options *bake) {
    bake->lightmap_size = take(bits, 1) ? 16 : 64;
    bake->lightmap_padding = 1 + take(bits, 1);
    bake->lightmap_effort = 1;
    bake->lightmap_block_align = take(bits, 1);
    bake->lightmap_scope = (kiln_lightmap_scope)take(bits, 1);
    bake->ao_rays = 4;
    bake->cavity_rays = 4;
    bake->ao_opaque_leaves = take(bits, 1);
    bake->ao_layout = take(bits, 1) && bake->vertex_ao ? KILN_AO_LAYOUT_FOLIAGE : KILN_AO_LAYOUT_TINT;
    bake->impostor_size = bake->impostor ? 16 : 0;
    bake->impostor_frames = bake->impostor ? 4 : 0;
}

static void choose_storage(uint64_t *bits, kiln_bake_options *bake) {
    const uint32_t format = take(bits, 3);
    const uint32_t codec = take(bits, 2) % 3;
    const uint32_t side = take(bits, 1) ? 8 : 16;
    bake->texture_format = bake->ktx2 || format > KILN_TEXTURE_FORMAT_AUTO ? KILN_TEXTURE_FORMAT_UNSET : format;
    bake->codec = bake->ktx2 ? (kiln_codec)codec : KILN_CODEC_AUTO;
    bake->max_size = bake->ktx2 || bake->texture_format ? side : 0;
    bake->uastc_effort = 0;
    bake->uastc_rdo = take(bits, 1);
    static const uint32_t PRECISIONS[] = {4, 16, 9};
    const uint32_t precision = take(bits, 2);
    if (precision) {
        bake->position_bits = bake->normal_bits = bake->uv_bits = PRECISIONS[precision - 1];
        bake->color_bits = bake->rotation_bits = PRECISIONS[precision - 1];
        bake->weight_bits = 16;
    }
}

static void choose_rest(uint64_t *bits, Choices *choices) {
    static const char *const PROFILES[] = {NULL, NULL, NULL, "default", "filament", "godot", "three", "unity"};
    static const char *const GLOBS[] = {"T*"};
    kiln_bake_options *bake = &choices->bake;
    bake->profile = PROFILES[take(bits, 3)];
    bake->scale = take(bits, 2) == 3 ? 0.01 : 1;
    bake->max_joints = take(bits, 2) == 3 ? 2 : 0;
    bake->skip = (kiln_strings){GLOBS, take(bits, 2) == 3};
    bake->keep = (kiln_strings){GLOBS, take(bits, 1)};
    bake->dry_run = take(bits, 3) == 7;
    choices->render.width = 24;
    choices->render.show = (kiln_show)(take(bits, 3) % 5);
    choices->render.all_lods = take(bits, 1);
    choices->render.time = take(bits, 1) * 0.4;
}

// Fitting cards and thinning leaves draw many pictures of a fixed size.
static void avoid_slow_passes(kiln_bake_options *bake) {
    if (bake->impostor == KILN_IMPOSTOR_CARDS) {
        bake->impostor = KILN_IMPOSTOR_STRIP;
    }
    if (bake->lod.count || bake->lod_auto) {
        bake->foliage = false;
        bake->ao_layout = KILN_AO_LAYOUT_TINT;
    }
}

Choices choices_from(uint64_t bits) {
    const bool may_be_slow = bits >> 56 & SLOW_CHOICE;
    Choices choices;
    kiln_bake_options_init(&choices.bake);
    kiln_render_options_init(&choices.render);
    choose_passes(&bits, &choices);
    choose_levels(&bits, &choices.bake);
    choose_surfaces(&bits, &choices.bake);
    choose_storage(&bits, &choices.bake);
    choose_rest(&bits, &choices);
    if (!may_be_slow) {
        avoid_slow_passes(&choices.bake);
    }
    return choices;
}
