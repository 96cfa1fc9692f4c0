// Leaves the document ready to be written small. The writer does the packing, since only it knows each file's views.
#include "bake/passes.h"
#include "base/decimal.h"
#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/document.h"
#include "gltf/references.h"
#include "mesh/meshopt_encode.h"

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

// Leaves out what equals glTF's default. With `as_floats`, a number of a node or material that is exactly a float gets
// only the digits that name that float. Check the document's arena afterwards.
static void shorten_json(Document *document, bool as_floats) {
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

enum {
    MIN_FILTERED_BYTES = 512
};

static uint32_t note_bounded(void *context, const Reference *reference) {
    if (reference->kind == KIND_ACCESSOR) {
        const bool is_position = reference->usage == USAGE_VERTICES && strcmp(reference->property, "POSITION") == 0;
        ((bool *)context)[reference->index] |= is_position || reference->usage == USAGE_KEY_TIMES || reference->path;
    }
    return reference->index;
}

// glTF asks for the bounds of positions and key times, and an extension may ask for those of its own accessors.
static bool drop_needless_bounds(Document *document) {
    Arena scratch = {0};
    bool *is_bounded = KILN_ZEROED(&scratch, bool, document->accessors.count);
    if (is_bounded) {
        kiln_visit_references(document, note_bounded, is_bounded);
    }
    for (uint32_t i = 0; is_bounded && i < document->accessors.count; i++) {
        Accessor *accessor = &document->accessors.items[i];
        if (!is_bounded[i] && !accessor->object.rest) {
            accessor->min = accessor->max = NULL;
        }
    }
    kiln_arena_free(&scratch);
    return is_bounded;
}

// The accessors that would share a filtered view.
typedef struct FilterClass {
    uint32_t filter;
    uint32_t usage;
    uint32_t size;
    uint32_t view; // one with a name or extras keeps its own accessors
} FilterClass;

// The writer packs every filtered view, so that the filter is still there for another bake. A view that is too small to
// pay for its JSON therefore goes without.
static bool drop_costly_filters(Document *document) {
    const uint32_t count = document->accessors.count;
    Arena scratch = {0};
    const Usage *usages = kiln_accessor_usages(document, &scratch);
    FilterClass *classes = KILN_ALLOC(&scratch, FilterClass, count);
    uint32_t *class_of = KILN_ALLOC(&scratch, uint32_t, count);
    size_t *bytes = KILN_ZEROED(&scratch, size_t, count);
    IndexSet distinct = kiln_index_set_create(&scratch, count);
    const bool ok = !scratch.failed;
    for (uint32_t i = 0; ok && i < count; i++) {
        const Accessor *accessor = &document->accessors.items[i];
        if (accessor->filtered) {
            const Object *label = accessor->view == KILN_NONE ? NULL : &document->views.items[accessor->view].object;
            classes[i] = (FilterClass){accessor->filtered->filter, usages[i],
                                       (uint32_t)kiln_align_up(kiln_element_size(accessor->format), 4),
                                       label && (label->name || label->rest) ? accessor->view : KILN_NONE};
            class_of[i] = kiln_intern_item(&distinct, classes, sizeof *classes, i);
            bytes[class_of[i]] += (size_t)accessor->count * classes[i].size;
        }
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        Accessor *accessor = &document->accessors.items[i];
        if (accessor->filtered && bytes[class_of[i]] < MIN_FILTERED_BYTES) {
            accessor->filtered = NULL;
        }
    }
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_pass_compress(const Work *work, const BakeSettings *settings, Document *document) {
    if (settings->options.dry_run) {
        kiln_list_step(work->report, "compress", KILN_WHOLE_FILE, "pack geometry and clips with meshopt");
        return true;
    }
    document->encoder = kiln_meshopt_encode;
    kiln_declare_extension(document, KILN_MESHOPT, true);
    shorten_json(document, settings->options.quantize);
    return drop_costly_filters(document) && (document->frozen || drop_needless_bounds(document)) &&
           !kiln_document_arena(document)->failed;
}
