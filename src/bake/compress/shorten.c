#include "bake/compress/shorten.h"

#include "base/decimal.h"

#include <float.h>
#include <math.h>
#include <string.h>

static double as_float(double value) {
    return fabs(value) <= (double)FLT_MAX && (double)(float)value == value ? kiln_decimal_shorten((float)value) : value;
}

static const double *shorten_part(const double *values, const double *usual, size_t count, bool as_floats,
                                  Arena *arena) {
    bool is_usual = true;
    for (size_t i = 0; values && i < count; i++) {
        is_usual &= values[i] == usual[i];
    }
    if (is_usual || !as_floats) {
        return is_usual ? NULL : values;
    }
    double *shorter = KILN_ALLOC(arena, double, count);
    for (size_t i = 0; shorter && i < count; i++) {
        shorter[i] = as_float(values[i]);
    }
    return shorter;
}

static void shorten_transform(Transform *transform, bool as_floats, Arena *arena) {
    static const double IDENTITY[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    static const double UNTURNED[] = {0, 0, 0, 1}, ONES[] = {1, 1, 1};
    transform->matrix = shorten_part(transform->matrix, IDENTITY, 16, as_floats, arena);
    transform->translation = shorten_part(transform->translation, UNTURNED, 3, as_floats, arena);
    transform->rotation = shorten_part(transform->rotation, UNTURNED, 4, as_floats, arena);
    transform->scale = shorten_part(transform->scale, ONES, 3, as_floats, arena);
}

// A number, or an array of them.
static void shorten_factor(json_t *object, const char *key, double usual, bool as_floats) {
    json_t *factor = json_object_get(object, key);
    const size_t count = json_is_array(factor) ? json_array_size(factor) : 1;
    bool is_usual = factor;
    for (size_t i = 0; i < count; i++) {
        json_t *number = json_is_array(factor) ? json_array_get(factor, i) : factor;
        is_usual &= json_is_number(number) && json_number_value(number) == usual;
        if (as_floats && json_is_real(number)) {
            json_real_set(number, as_float(json_real_value(number)));
        }
    }
    if (is_usual) {
        json_object_del(object, key);
    }
}

static json_t *shorten_texture_info(json_t *object, const char *key) {
    json_t *info = json_object_get(object, key);
    shorten_factor(info, "texCoord", 0, false);
    return info;
}

static void shorten_material(json_t *material, bool as_floats) {
    json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    shorten_factor(pbr, "baseColorFactor", 1, as_floats);
    shorten_factor(pbr, "metallicFactor", 1, as_floats);
    shorten_factor(pbr, "roughnessFactor", 1, as_floats);
    shorten_factor(material, "emissiveFactor", 0, as_floats);
    shorten_factor(material, "alphaCutoff", 0.5, as_floats);
    shorten_texture_info(pbr, "baseColorTexture");
    shorten_texture_info(pbr, "metallicRoughnessTexture");
    shorten_texture_info(material, "emissiveTexture");
    shorten_factor(shorten_texture_info(material, "normalTexture"), "scale", 1, as_floats);
    shorten_factor(shorten_texture_info(material, "occlusionTexture"), "strength", 1, as_floats);
    const char *mode = json_string_value(json_object_get(material, "alphaMode"));
    if (mode && strcmp(mode, "OPAQUE") == 0) {
        json_object_del(material, "alphaMode");
    }
    if (json_is_false(json_object_get(material, "doubleSided"))) {
        json_object_del(material, "doubleSided");
    }
}

// Some loaders follow an animation pointer only to a property that is written out, and an opaque extension may hold
// one.
static bool may_be_pointed_into(const Document *document) {
    return document->frozen || kiln_names_include(&document->extensions_used, "KHR_animation_pointer");
}

void kiln_shorten_json(Document *document, bool as_floats) {
    if (may_be_pointed_into(document)) {
        return;
    }
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        shorten_transform(&document->nodes.items[i].transform, as_floats, kiln_document_arena(document));
    }
    for (uint32_t i = 0; i < document->materials.count; i++) {
        shorten_material(document->materials.items[i].object.rest, as_floats);
    }
}
