#include "passes/model/paints.h"

#include "gltf/extensions.h"
#include "gltf/json.h"
#include "ktx2/read.h"
#include "query/materials.h"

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
    PaintDetail detail;
    uint32_t most_side;
    Decoding **by_image; // colour, then normals, for each image
    Decoding *decodings;
    uint32_t count;
} Loader;

static double element_or(const json_t *array, size_t index, double fallback) {
    double number;
    return kiln_json_to_number(json_array_get(array, index), &number) && isfinite((float)number) ? number : fallback;
}

static Lookup lookup_of(const json_t *info) {
    const json_t *transform = kiln_extension(info, "KHR_texture_transform");
    const json_t *offset = json_object_get(transform, "offset");
    const json_t *scale = json_object_get(transform, "scale");
    const double angle = kiln_json_number_or(transform, "rotation", 0);
    const double u = element_or(scale, 0, 1);
    const double v = element_or(scale, 1, 1);
    return (Lookup){kiln_json_index_or(info, "index", KILN_NONE),
                    kiln_json_index_or(transform, "texCoord", kiln_json_index_or(info, "texCoord", 0)),
                    {{(float)(cos(angle) * u), (float)(sin(angle) * v), (float)element_or(offset, 0, 0)},
                     {(float)(-sin(angle) * u), (float)(cos(angle) * v), (float)element_or(offset, 1, 0)}}};
}

static Paint bare_paint(const Document *document, uint32_t index, Lookups *lookups) {
    const json_t *material = index == KILN_NONE ? NULL : document->materials.items[index].object.rest;
    const json_t *normal = json_object_get(material, "normalTexture");
    Paint paint = {.normal_scale = (float)kiln_json_number_or(normal, "scale", 1),
                   .alpha_mode = kiln_alpha_mode(document, index),
                   .cutoff = (float)kiln_json_number_or(material, "alphaCutoff", 0.5),
                   .is_two_sided = json_is_true(json_object_get(material, "doubleSided")),
                   .is_unlit = kiln_extension(material, "KHR_materials_unlit") != NULL};
    for (size_t c = 0; c < 4; c++) {
        const double factor = element_or(kiln_base_color_factor(material), c, 1);
        paint.color[c] = (float)KILN_MIN(KILN_MAX(factor, 0), 1);
    }
    *lookups = (Lookups){lookup_of(kiln_base_color_texture(material)), lookup_of(normal)};
    return paint;
}

// Viewers show an extension's image, and keep the core one for those that cannot.
static uint32_t shown_image(const Texture *texture) {
    const uint32_t webp =
        kiln_json_index_or(kiln_extension(texture->object.rest, KILN_WEBP), "source", texture->source);
    return kiln_json_index_or(kiln_extension(texture->object.rest, KILN_BASISU), "source", webp);
}

// NULL when the slot has no image, or the detail asked for leaves it out.
static Decoding **decoding_for(const Loader *loader, const Paint *paint, uint32_t texture, TexelKind kind) {
    const PaintDetail least = kind == TEXEL_NORMAL                ? PAINT_ALL
                              : paint->alpha_mode == ALPHA_OPAQUE ? PAINT_COLORS
                                                                  : PAINT_CUTOUTS;
    const uint32_t image = texture == KILN_NONE || loader->detail < least
                               ? KILN_NONE
                               : shown_image(&loader->document->textures.items[texture]);
    return image == KILN_NONE ? NULL : &loader->by_image[(size_t)image * 2 + (kind == TEXEL_NORMAL)];
}

static void request(Loader *loader, const Paint *paint, uint32_t texture, TexelKind kind) {
    Decoding **slot = decoding_for(loader, paint, texture, kind);
    const bool sees_through = kind == TEXEL_COLOR && paint->alpha_mode != ALPHA_OPAQUE;
    if (slot && *slot) {
        (*slot)->mips.alpha_is_opacity &= sees_through;
    } else if (slot) {
        *slot = &loader->decodings[loader->count++];
        **slot = (Decoding){shown_image(&loader->document->textures.items[texture]),
                            .mips = {.kind = kind,
                                     .edge_x = kiln_texture_edge(loader->document, texture, "wrapS"),
                                     .edge_y = kiln_texture_edge(loader->document, texture, "wrapT"),
                                     .alpha_is_opacity = sees_through,
                                     .simd = loader->work->simd}};
    }
}

static uint32_t halvings_needed(const Loader *loader, Bytes file) {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t halvings = 0;
    if (loader->most_side && kiln_image_measure(file, &width, &height, &(Failure){0})) {
        while (KILN_MAX(width, height) >> halvings > loader->most_side) {
            halvings++;
        }
    }
    return halvings;
}

// A halved image gets mips of its own, and shares no texels with `source`.
static bool decode_through(const Loader *loader, Decoding *decoding, uint32_t halvings, Arena *source, Arena *results) {
    MipChain *chain = &decoding->chain;
    const Bytes file = loader->document->images.items[decoding->image].bytes;
    const bool wants_mips = loader->detail >= PAINT_COLORS;
    const uint32_t most_levels = wants_mips && !halvings ? KILN_MAX_MIP_LEVELS : 1;
    const bool is_ktx2 = kiln_image_format(file) == IMAGE_FORMAT_KTX2;
    chain->count = 1;
    if (!(is_ktx2 ? kiln_ktx2_decode(file, source, chain->levels, most_levels, &chain->count, &decoding->failure)
                  : kiln_image_decode(file, source, chain->levels, &decoding->failure))) {
        chain->count = 0;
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

static Swatch swatch_of(const Loader *loader, const Paint *paint, uint32_t texture, TexelKind kind) {
    enum {
        NEAREST = 9728
    };
    Decoding **slot = decoding_for(loader, paint, texture, kind);
    if (!slot) {
        return (Swatch){0};
    }
    const Document *document = loader->document;
    const uint32_t sampler = document->textures.items[texture].sampler;
    const json_t *filters = sampler == KILN_NONE ? NULL : document->samplers.items[sampler].object.rest;
    return (Swatch){.levels = (*slot)->chain.levels,
                    .level_count = (*slot)->chain.count,
                    .edge_x = kiln_texture_edge(document, texture, "wrapS"),
                    .edge_y = kiln_texture_edge(document, texture, "wrapT"),
                    .has_alpha = (*slot)->has_alpha,
                    .is_pixelated = kiln_json_index_or(filters, "magFilter", 0) == NEAREST};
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

bool kiln_paints_load(const Work *work, const Document *document, PaintDetail detail, Arena *arena, Paints *paints) {
    return kiln_paints_load_within(work, document, detail, 0, arena, paints);
}

bool kiln_paints_load_within(const Work *work, const Document *document, PaintDetail detail, uint32_t most_side,
                             Arena *arena, Paints *paints) {
    const uint32_t count = document->materials.count;
    *paints = (Paints){KILN_ALLOC(arena, Paint, count + 1), KILN_ALLOC(arena, Lookups, count + 1), count};
    Loader loader = {work,
                     document,
                     detail,
                     most_side,
                     KILN_ZEROED(arena, Decoding *, (size_t)document->images.count * 2),
                     .decodings = KILN_ALLOC(arena, Decoding, (size_t)KILN_MIN(document->images.count, count) * 2)};
    if (arena->failed) {
        return false;
    }
    for (uint32_t m = 0; m <= count; m++) {
        paints->items[m] = bare_paint(document, m < count ? m : KILN_NONE, &paints->lookups[m]);
        request(&loader, &paints->items[m], paints->lookups[m].color.texture, TEXEL_COLOR);
        request(&loader, &paints->items[m], paints->lookups[m].normal.texture, TEXEL_NORMAL);
    }
    if (!kiln_work_run(work, &(Jobs){"images", loader.count, decode, .context = &loader}, arena)) {
        return false;
    }
    warn_of_undecoded(&loader);
    for (uint32_t m = 0; m < count; m++) {
        Paint *paint = &paints->items[m];
        paint->color_map = swatch_of(&loader, paint, paints->lookups[m].color.texture, TEXEL_COLOR);
        paint->normal_map = swatch_of(&loader, paint, paints->lookups[m].normal.texture, TEXEL_NORMAL);
    }
    return true;
}
