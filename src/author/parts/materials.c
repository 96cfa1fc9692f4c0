// One material for each surface and glow, shared by all levels, and the textures of the trim sheet.
#include "author/parts/compiler.h"
#include "author/trim/sheet.h"
#include "gltf/json.h"

#include <string.h>

enum {
    LINEAR = 9729,
    LINEAR_MIPMAP_LINEAR = 9987,
    CLAMP_TO_EDGE = 33071,
    REPEAT = 10497,
};

typedef enum SheetMap {
    MAP_COLOR,
    MAP_NORMAL,
    MAP_ORM,
    MAP_COUNT,
} SheetMap;

static const struct {
    const char *name;
    double roughness;
    double transmission;
    double thickness; // in metres
    double ior;
} SURFACES[] = {
    [KILN_SURFACE_OPAQUE] = {"Opaque", .roughness = 0.8},
    [KILN_SURFACE_CUTOUT] = {"Cutout", .roughness = 0.8},
    [KILN_SURFACE_GLASS] = {"Glass", 0.05, 1, 0.01, 1.5},
    [KILN_SURFACE_TRANSLUCENT] = {"Translucent", 0.5, 0.7, 0.05, 1.4},
};

typedef struct Look {
    kiln_surface surface;
    const Glow *glow; // may be NULL
    bool is_textured; // one of its parts names a strip
} Look;

typedef struct MaterialTable {
    Compiler *compiler;
    Look *looks; // one for each material
    uint32_t count;
    IndexSet known;
    SheetImages images;
    uint32_t textures[MAP_COUNT];
} MaterialTable;

static bool same_look(const void *context, uint32_t first, uint32_t second) {
    const Look *looks = context;
    const Glow *a = looks[first].glow;
    const Glow *b = looks[second].glow;
    return looks[first].surface == looks[second].surface &&
           (a == b || (a && b && strcmp(a->glob, b->glob) == 0 && a->strength == b->strength &&
                       a->color.r == b->color.r && a->color.g == b->color.g && a->color.b == b->color.b));
}

static uint32_t choose_look(MaterialTable *material_table, const kiln_part *part) {
    const kiln_asset *asset = part->asset;
    const Glow *glow = NULL;
    for (uint32_t i = 0; !glow && i < asset->glows.count; i++) {
        glow = kiln_glob_matches(asset->glows.items[i].glob, part->name) ? &asset->glows.items[i] : NULL;
    }
    const char *glob = glow ? glow->glob : "";
    material_table->looks[material_table->count] = (Look){part->surface, glow, false};
    const uint32_t look =
        kiln_index_set_intern(&material_table->known, material_table->count,
                              kiln_hash(glob, strlen(glob), part->surface), same_look, material_table->looks);
    material_table->count += look == material_table->count;
    material_table->looks[look].is_textured |= part->strip && material_table->compiler->sheet;
    return look;
}

static uint32_t add_texture(const MaterialTable *material_table, SheetMap map) {
    static const char *const NAMES[MAP_COUNT] = {"trim-color", "trim-normal", "trim-orm"};
    Document *document = material_table->compiler->document;
    if (document->samplers.count == 0) {
        Plain sampler = {KILN_NEW_OBJECT(NULL)};
        sampler.object.rest = kiln_storage_keep(document->storage, json_pack("{sisisisi}", "magFilter", LINEAR,
                                                                             "minFilter", LINEAR_MIPMAP_LINEAR, "wrapS",
                                                                             REPEAT, "wrapT", CLAMP_TO_EDGE));
        KILN_ADD(document, samplers, sampler);
    }
    const Bytes files[MAP_COUNT] = {material_table->images.color, material_table->images.normal,
                                    material_table->images.orm};
    const Bytes file = files[map];
    const Image image = {KILN_NEW_OBJECT(NAMES[map]),
                         {KILN_COPY(kiln_document_arena(document), uint8_t, file.data, file.size), file.size},
                         kiln_image_mime_type(kiln_image_format(file)),
                         .view = KILN_NONE,
                         .shared_stem =
                             material_table->compiler->options->binding == KILN_SHEET_EXTERNAL ? NAMES[map] : NULL};
    const Texture texture = {KILN_NEW_OBJECT(NAMES[map]), KILN_ADD(document, images, image), 0};
    return KILN_ADD(document, textures, texture);
}

static void bind(MaterialTable *material_table, json_t **mesh_node, const char *slot, SheetMap map) {
    if (material_table->textures[map] == KILN_NONE) {
        material_table->textures[map] = add_texture(material_table, map);
    }
    kiln_json_set(material_table->compiler->document->storage, mesh_node, slot,
                  json_pack("{sI}", "index", (json_int_t)material_table->textures[map]));
}

static void extend(Document *document, json_t **rest, const char *extension, const char *key, double value) {
    kiln_extension_set(document->storage, rest, extension, json_pack("{sf}", key, value));
    kiln_declare_extension(document, extension, false);
}

// What lets light through keeps its own roughness, and is never metal.
static void set_reflectance(MaterialTable *material_table, const Look *look, json_t **rest) {
    Storage *storage = material_table->compiler->document->storage;
    json_t *pbr = NULL;
    if (look->is_textured) {
        bind(material_table, &pbr, "baseColorTexture", MAP_COLOR);
        bind(material_table, rest, "normalTexture", MAP_NORMAL);
    }
    if (look->is_textured && SURFACES[look->surface].transmission == 0) {
        bind(material_table, &pbr, "metallicRoughnessTexture", MAP_ORM);
        bind(material_table, rest, "occlusionTexture", MAP_ORM);
    } else {
        kiln_json_set(storage, &pbr, "metallicFactor", json_real(0));
        kiln_json_set(storage, &pbr, "roughnessFactor", json_real(SURFACES[look->surface].roughness));
    }
    kiln_json_set(storage, rest, "pbrMetallicRoughness", json_incref(pbr));
}

static void add_material(MaterialTable *material_table, const Look *look) {
    Document *document = material_table->compiler->document;
    Storage *storage = document->storage;
    const char *surface = SURFACES[look->surface].name;
    Plain material = {KILN_NEW_OBJECT(
        look->glow ? kiln_arena_format(&storage->arena, "%s glow %s", surface, look->glow->glob) : surface)};
    json_t **rest = &material.object.rest;
    set_reflectance(material_table, look, rest);
    if (look->surface == KILN_SURFACE_CUTOUT) {
        kiln_json_set(storage, rest, "alphaMode", json_string("MASK"));
        kiln_json_set(storage, rest, "doubleSided", json_true());
    }
    if (SURFACES[look->surface].transmission > 0) {
        extend(document, rest, "KHR_materials_transmission", "transmissionFactor",
               SURFACES[look->surface].transmission);
        extend(document, rest, "KHR_materials_volume", "thicknessFactor", SURFACES[look->surface].thickness);
        extend(document, rest, "KHR_materials_ior", "ior", SURFACES[look->surface].ior);
    }
    const kiln_color glow = look->glow && look->glow->strength > 0 ? look->glow->color : (kiln_color){0};
    if (look->glow && (glow.r > 0 || glow.g > 0 || glow.b > 0)) {
        kiln_json_set(storage, rest, "emissiveFactor", kiln_color_json(glow));
        if (look->glow->strength != 1) {
            extend(document, rest, "KHR_materials_emissive_strength", "emissiveStrength", look->glow->strength);
        }
    }
    KILN_ADD(document, materials, material);
}

bool kiln_parts_add_materials(Compiler *compiler) {
    MaterialTable material_table = {compiler, KILN_ALLOC(&compiler->scratch, Look, compiler->part_count),
                                    .known = kiln_index_set_create(&compiler->scratch, compiler->part_count),
                                    .textures = {KILN_NONE, KILN_NONE, KILN_NONE}};
    for (uint32_t level = 0; kiln_compiler_ok(compiler) && level < compiler->level_count; level++) {
        const Assembly *assembly = &compiler->levels[level];
        for (uint32_t i = 0; i < assembly->asset->parts.count; i++) {
            const kiln_part *part = assembly->asset->parts.items[i];
            const bool draws = part->shape && part->shape->triangle_count;
            assembly->bindings[i].material = draws ? choose_look(&material_table, part) : KILN_NONE;
        }
    }
    for (uint32_t i = 0; i < material_table.count; i++) {
        if (material_table.looks[i].is_textured && !material_table.images.color.data &&
            !kiln_sheet_images(compiler->work, compiler->sheet, &material_table.images)) {
            return false;
        }
        add_material(&material_table, &material_table.looks[i]);
    }
    return kiln_compiler_ok(compiler);
}
