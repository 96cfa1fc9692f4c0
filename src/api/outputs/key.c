#include "api/outputs/key.h"

#include "api/outputs/fields.h"
#include "base/path.h"
#include "trace/tracer.h"

// Settings go in member by member, since padding and pointers differ from run to run.
#define COVERS(Type, size)                                                                                             \
    _Static_assert(sizeof(void *) != 8 || sizeof(Type) == (size), "add the new member of " #Type " to the key")

static void put_texts(ByteBuffer *key, TextList list) {
    put_count(key, list.count);
    for (size_t i = 0; i < list.count; i++) {
        put_text(key, list.items[i]);
    }
}

static void put_numbers(ByteBuffer *key, Numbers list) {
    put_count(key, list.count);
    kiln_buffer_append(key, list.items, list.count * sizeof *list.items);
}

static void put_lod(ByteBuffer *key, const LodSettings *lod) {
    COVERS(LodSettings, 112);
    put_numbers(key, lod->ratios);
    PUT_VALUE(key, lod->automatic);
    PUT_VALUE(key, lod->error);
    PUT_VALUE(key, lod->min_triangles);
    put_texts(key, lod->skip);
    PUT_VALUE(key, lod->style);
    PUT_VALUE(key, lod->whole_asset);
    put_numbers(key, lod->coverage);
    PUT_VALUE(key, lod->fold_joints);
    put_texts(key, lod->kept_joints);
    PUT_VALUE(key, lod->ignore_poses);
}

// The instruction set changes no byte.
static void put_atlas(ByteBuffer *key, const AtlasSettings *atlas) {
    COVERS(AtlasSettings, 32);
    PUT_VALUE(key, atlas->size);
    PUT_VALUE(key, atlas->density);
    PUT_VALUE(key, atlas->padding);
    PUT_VALUE(key, atlas->effort);
    PUT_VALUE(key, atlas->block_align);
    PUT_VALUE(key, atlas->may_grow);
}

static void put_lightmap(ByteBuffer *key, const LightmapSettings *lightmap) {
    COVERS(LightmapSettings, 48);
    PUT_VALUE(key, lightmap->wanted);
    PUT_VALUE(key, lightmap->per_mesh);
    put_atlas(key, &lightmap->atlas);
    put_text(key, lightmap->preview);
}

static void put_textures(ByteBuffer *key, const TextureSettings *textures) {
    COVERS(TextureSettings, 32);
    PUT_VALUE(key, textures->format);
    PUT_VALUE(key, textures->max_size);
    PUT_VALUE(key, textures->has_default_cap);
    PUT_VALUE(key, textures->is_shared);
    PUT_VALUE(key, textures->power_of_two);
    PUT_VALUE(key, textures->codec);
    PUT_VALUE(key, textures->etc1s_quality);
    PUT_VALUE(key, textures->uastc_effort);
    PUT_VALUE(key, textures->uastc_rdo);
}

static void put_foliage(ByteBuffer *key, const FoliageSettings *foliage) {
    COVERS(FoliageSettings, 32);
    PUT_VALUE(key, foliage->is_plant);
    put_texts(key, foliage->leaves);
    PUT_VALUE(key, foliage->canopy);
}

static void put_occlusion(ByteBuffer *key, const OcclusionSettings *occlusion) {
    COVERS(OcclusionSettings, 56);
    PUT_VALUE(key, occlusion->wanted);
    PUT_VALUE(key, occlusion->is_data);
    PUT_VALUE(key, occlusion->opaque_leaves);
    PUT_VALUE(key, occlusion->rays);
    PUT_VALUE(key, occlusion->cavity_rays);
    PUT_VALUE(key, occlusion->bias);
    PUT_VALUE(key, occlusion->distance);
    PUT_VALUE(key, occlusion->cavity);
    PUT_VALUE(key, occlusion->strength);
    put_text(key, occlusion->attribute);
}

static void put_impostor(ByteBuffer *key, const ImpostorSettings *impostor) {
    COVERS(ImpostorSettings, 12);
    PUT_VALUE(key, impostor->kind);
    PUT_VALUE(key, impostor->frames);
    PUT_VALUE(key, impostor->size);
}

static void put_packing(ByteBuffer *key, const PackingSettings *packing) {
    COVERS(PackingSettings, 64);
    PUT_VALUE(key, packing->quantize);
    PUT_VALUE(key, packing->compress);
    PUT_VALUE(key, packing->merge);
    PUT_VALUE(key, packing->resample);
    PUT_VALUE(key, packing->prune);
    PUT_VALUE(key, packing->merge_materials);
    PUT_VALUE(key, packing->position_bits);
    PUT_VALUE(key, packing->normal_bits);
    PUT_VALUE(key, packing->uv_bits);
    PUT_VALUE(key, packing->color_bits);
    PUT_VALUE(key, packing->weight_bits);
    PUT_VALUE(key, packing->rotation_bits);
    PUT_VALUE(key, packing->quantize_error);
    PUT_VALUE(key, packing->resample_error);
    put_texts(key, packing->keep);
}

// `encoding` points at the texture settings.
static void put_limits(ByteBuffer *key, const Limits *limits) {
    COVERS(Limits, 4240);
    put_text(key, limits->engine);
    PUT_VALUE(key, limits->max_joints);
    PUT_VALUE(key, limits->max_morph_targets);
    PUT_VALUE(key, limits->max_size);
    PUT_VALUE(key, limits->max_uv_sets);
    PUT_VALUE(key, limits->max_levels);
    PUT_VALUE(key, limits->loads_instanced_levels);
    PUT_VALUE(key, limits->loads_quantized_morph_keys);
    PUT_VALUE(key, limits->image_formats);
    PUT_VALUE(key, limits->lod_style);
    PUT_VALUE(key, limits->max_triangles);
    PUT_VALUE(key, limits->max_draw_calls);
    PUT_VALUE(key, limits->max_texture_memory);
    PUT_VALUE(key, limits->lists_extensions);
    PUT_VALUE(key, limits->extensions);
    PUT_VALUE(key, limits->is_dry_run);
}

// The paths of the page, the profile, the depfile and its dependencies change no output.
static void put_bake(ByteBuffer *key, const BakeSettings *bake) {
    COVERS(BakeSettings, 4688);
    PUT_VALUE(key, bake->optimize);
    PUT_VALUE(key, bake->fix);
    PUT_VALUE(key, bake->is_dry_run);
    PUT_VALUE(key, bake->scale);
    put_limits(key, &bake->limits);
    PUT_VALUE(key, bake->has_limits);
    put_text(key, bake->shared_textures);
    put_texts(key, bake->skip);
    put_lod(key, &bake->lod);
    put_lightmap(key, &bake->lightmap);
    put_foliage(key, &bake->foliage);
    put_occlusion(key, &bake->occlusion);
    put_impostor(key, &bake->impostor);
    put_textures(key, &bake->textures);
    put_packing(key, &bake->packing);
    const Digest tracer = bake->occlusion.wanted || bake->lightmap.wanted ? kiln_tracer_identity() : (Digest){0};
    PUT_VALUE(key, tracer);
}

// The root is applied anew to each URI, and the reader is not for files.
static void put_reading(ByteBuffer *key, const ReadSettings *reading) {
    COVERS(ReadSettings, 56);
    put_texts(key, reading->keep_extensions);
    put_texts(key, reading->drop_extensions);
}

// The URIs of shared textures depend on the links along both paths.
static void put_route(ByteBuffer *key, const char *output, const char *shared_textures) {
    if (shared_textures) {
        Arena arena = {0};
        const char *folder = kiln_path_folder(&arena, output);
        const char *route = folder ? kiln_path_between(&arena, folder, shared_textures) : NULL;
        put_text(key, route);
        key->failed |= !route;
        kiln_arena_free(&arena);
    }
}

static bool finish(ByteBuffer *fields, Digest *key) {
    const bool ok = !fields->failed;
    *key = ok ? kiln_digest(fields->data, fields->size) : (Digest){0};
    kiln_buffer_free(fields);
    return ok;
}

bool kiln_model_key(Digest model, const char *output, const ReadSettings *reading, const BakeSettings *settings,
                    Digest *key) {
    ByteBuffer fields = {0};
    put_text(&fields, "model 1");
    PUT_VALUE(&fields, model);
    // Files beside the output are named after it. Its folder matters only when some are written elsewhere.
    put_text(&fields, settings->shared_textures || settings->lightmap.preview ? output : kiln_path_name(output));
    put_route(&fields, output, settings->shared_textures);
    put_reading(&fields, reading);
    put_bake(&fields, settings);
    return finish(&fields, key);
}

bool kiln_key_with_resources(Digest model_key, const Journal *journal, Digest *key) {
    ByteBuffer fields = {.failed = journal->arena.failed};
    put_text(&fields, "resources 1");
    PUT_VALUE(&fields, model_key);
    for (uint32_t i = 0; i < journal->reads.count; i++) {
        PUT_VALUE(&fields, journal->reads.items[i].spelling);
        PUT_VALUE(&fields, journal->reads.items[i].digest);
    }
    return finish(&fields, key);
}
