#include "query/render_materials.h"

#include "query/images.h"
#include "query/sampler.h"

#include <string.h>

// An image as colour, or as normals: their mips differ.
typedef struct Decoding {
    uint32_t image;
    MipSettings mips;
    MipChain chain;
    bool has_alpha;
    Failure failure;
} Decoding;

typedef struct Loader {
    const Work *work;
    const Document *document;
    RenderMaterialDetail detail;
    uint32_t max_side;
    Decoding **by_image; // colour, then normals, for each image
    Decoding *decodings;
    uint32_t count;
} Loader;

static RenderMaterial bare_material(const MaterialView *view) {
    RenderMaterial material = {.normal_scale = view->normal_scale,
                               .alpha_mode = view->alpha_mode,
                               .cutoff = view->alpha_cutoff,
                               .is_two_sided = view->is_double_sided,
                               .is_unlit = view->is_unlit};
    memcpy(material.color, view->base_color, sizeof material.color);
    return material;
}

// NULL when the slot has no image, or the detail asked for leaves it out.
static Decoding **decoding_for(const Loader *loader, const RenderMaterial *material, const TextureSlot *slot,
                               TexelKind kind) {
    const RenderMaterialDetail least = kind == TEXEL_NORMAL                   ? MATERIAL_ALL
                                       : material->alpha_mode == ALPHA_OPAQUE ? MATERIAL_COLORS
                                                                              : MATERIAL_CUTOUTS;
    return slot->image == KILN_NONE || loader->detail < least
               ? NULL
               : &loader->by_image[(size_t)slot->image * 2 + (kind == TEXEL_NORMAL)];
}

static void request(Loader *loader, const RenderMaterial *material, const TextureSlot *slot, TexelKind kind) {
    Decoding **decoding = decoding_for(loader, material, slot, kind);
    const bool sees_through = kind == TEXEL_COLOR && material->alpha_mode != ALPHA_OPAQUE;
    if (decoding && *decoding) {
        (*decoding)->mips.alpha_is_opacity &= sees_through;
    } else if (decoding) {
        *decoding = &loader->decodings[loader->count++];
        **decoding = (Decoding){slot->image, .mips = {.kind = kind,
                                                      .edge_x = slot->sampler.wrap_s,
                                                      .edge_y = slot->sampler.wrap_t,
                                                      .alpha_is_opacity = sees_through,
                                                      .simd = loader->work->simd}};
    }
}

static uint32_t halvings_needed(const Loader *loader, Bytes file) {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t halvings = 0;
    if (loader->max_side && kiln_image_measure(file, &width, &height, &(Failure){0})) {
        while (KILN_MAX(width, height) >> halvings > loader->max_side) {
            halvings++;
        }
    }
    return halvings;
}

// A halved image gets mips of its own, and shares no texels with `source`.
static bool decode_through(const Loader *loader, Decoding *decoding, uint32_t halvings, Arena *source, Arena *results) {
    MipChain *chain = &decoding->chain;
    const Bytes file = loader->document->images.items[decoding->image].bytes;
    const bool wants_mips = loader->detail >= MATERIAL_COLORS;
    const uint32_t max_levels = wants_mips && !halvings ? KILN_MAX_MIP_LEVELS : 1;
    if (!kiln_decode_levels(file, max_levels, source, chain, &decoding->failure)) {
        return !decoding->failure.out_of_memory;
    }
    const Bitmap top = chain->levels[0];
    decoding->has_alpha = !kiln_bitmap_is_opaque(&top);
    decoding->mips.width = KILN_MAX(top.width >> halvings, 1);
    decoding->mips.height = KILN_MAX(top.height >> halvings, 1);
    decoding->mips.alpha_is_opacity &= decoding->has_alpha;
    decoding->mips.top_only = !wants_mips;
    const bool is_complete = !halvings && (!wants_mips || chain->count > 1);
    return is_complete || kiln_mips_build(loader->work->pool, results, &top, &decoding->mips, chain);
}

static bool decode(void *context, size_t index, Arena *results) {
    const Loader *loader = context;
    Decoding *decoding = &loader->decodings[index];
    const uint32_t halvings = halvings_needed(loader, loader->document->images.items[decoding->image].bytes);
    Arena scratch = {0};
    const bool ok = decode_through(loader, decoding, halvings, halvings ? &scratch : results, results);
    kiln_arena_free(&scratch);
    return ok;
}

static SampledTexture texture_of(const Loader *loader, const RenderMaterial *material, const TextureSlot *slot,
                                 TexelKind kind) {
    Decoding **found = decoding_for(loader, material, slot, kind);
    return found ? kiln_sampled_texture(&slot->sampler, (*found)->chain.levels, (*found)->chain.count,
                                        (*found)->has_alpha)
                 : (SampledTexture){0};
}

static void warn_of_undecoded(const Loader *loader) {
    for (uint32_t i = 0; i < loader->count; i++) {
        const Decoding *decoding = &loader->decodings[i];
        if (decoding->chain.count == 0) {
            kiln_diagnose(loader->work->report, CODE_TEXTURE_UNDECODED,
                          kiln_place(loader->document, KIND_IMAGE, decoding->image),
                          "the image is taken for blank, as it cannot be read: %s", decoding->failure.cause);
        }
    }
}

bool kiln_render_materials_load(const Work *work, const Document *document, RenderMaterialDetail detail, Arena *arena,
                                RenderMaterials *materials) {
    return kiln_render_materials_load_within(work, document, detail, 0, arena, materials);
}

bool kiln_render_materials_load_within(const Work *work, const Document *document, RenderMaterialDetail detail,
                                       uint32_t max_side, Arena *arena, RenderMaterials *materials) {
    const uint32_t count = document->materials.count;
    *materials = (RenderMaterials){KILN_ALLOC(arena, RenderMaterial, count + 1),
                                   KILN_ALLOC(arena, MaterialView, count + 1), count};
    Loader loader = {work,
                     document,
                     detail,
                     max_side,
                     KILN_ZEROED(arena, Decoding *, (size_t)document->images.count * 2),
                     .decodings = KILN_ALLOC(arena, Decoding, (size_t)KILN_MIN(document->images.count, count) * 2)};
    if (arena->failed) {
        return false;
    }
    for (uint32_t m = 0; m <= count; m++) {
        materials->views[m] = kiln_material_view(document, m < count ? m : KILN_NONE);
        materials->items[m] = bare_material(&materials->views[m]);
        request(&loader, &materials->items[m], &materials->views[m].base_color_texture, TEXEL_COLOR);
        request(&loader, &materials->items[m], &materials->views[m].normal_texture, TEXEL_NORMAL);
    }
    if (!kiln_work_run(work, &(Jobs){loader.count, decode, .context = &loader, .stage = "images"}, arena)) {
        return false;
    }
    warn_of_undecoded(&loader);
    for (uint32_t m = 0; m < count; m++) {
        RenderMaterial *material = &materials->items[m];
        material->color_map = texture_of(&loader, material, &materials->views[m].base_color_texture, TEXEL_COLOR);
        material->normal_map = texture_of(&loader, material, &materials->views[m].normal_texture, TEXEL_NORMAL);
    }
    return true;
}
