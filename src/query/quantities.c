#include "query/quantities.h"

#include "base/text.h"
#include "gltf/json.h"

#include <string.h>

// Whether the quantity has its dimension in this holder.
typedef bool Condition(const json_t *holder);

// Members of the objects at a path. Each is a number or a list of numbers.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are in the order of a row
typedef struct Quantity {
    Kind kind;        // whose objects the path starts from; KIND_COUNT for the root
    const char *path; // keys, each followed by '/'; '*' is every element
    const char *keys; // joined by spaces
    Dimension dimension;
    Condition *applies; // NULL for always
    double fallback;    // the default, unless 0
} Quantity;

static bool has_text(const json_t *object, const char *key, const char *text) {
    return strcmp(kiln_json_text_or(object, key, ""), text) == 0;
}

// A directional light's intensity is in lux, whatever the distance.
static bool is_local_light(const json_t *light) {
    return !has_text(light, "type", "directional");
}

static bool is_translation(const json_t *stage) {
    return kiln_text_ends_folded(kiln_json_text_or(stage, "type", ""), "Translate");
}

static bool is_linear(const json_t *limit_or_drive) {
    return json_array_size(json_object_get(limit_or_drive, "linearAxes")) || has_text(limit_or_drive, "type", "linear");
}

static bool is_angular(const json_t *limit_or_drive) {
    return !is_linear(limit_or_drive);
}

static bool gives_torque(const json_t *limit_or_drive) {
    return is_angular(limit_or_drive) && !has_text(limit_or_drive, "mode", "acceleration");
}

// clang-format off
#define LENGTHS(kind, path, keys) {kind, path, keys, DIMENSION_LENGTH, NULL, 0}
#define AREAS(kind, path, keys) {kind, path, keys, DIMENSION_AREA, NULL, 0}
#define ROOT KIND_COUNT
#define SHAPE_KEYS "size radius height radiusTop radiusBottom sizeX sizeZ"
#define SHAPES(list) \
    LENGTHS(ROOT, list "/*/", SHAPE_KEYS), LENGTHS(ROOT, list "/*/box/", SHAPE_KEYS), \
    LENGTHS(ROOT, list "/*/sphere/", SHAPE_KEYS), LENGTHS(ROOT, list "/*/capsule/", SHAPE_KEYS), \
    LENGTHS(ROOT, list "/*/cylinder/", SHAPE_KEYS), LENGTHS(ROOT, list "/*/plane/", SHAPE_KEYS)
// Masses and times keep their units, so a force scales as a length, and a torque or a moment of inertia as an area.
#define MOTION(path) \
    LENGTHS(KIND_NODE, path, "centerOfMass linearVelocity"), AREAS(KIND_NODE, path, "inertiaDiagonal inertiaTensor")
#define LIMITS(list) \
    {ROOT, list "/*/", "min max lowerLimit upperLimit", DIMENSION_LENGTH, is_linear, 0}, \
    {ROOT, list "/*/", "stiffness damping", DIMENSION_AREA, gives_torque, 0}
#define DRIVES(list) \
    {ROOT, list "/*/", "positionTarget velocityTarget maxForce", DIMENSION_LENGTH, is_linear, 0}, \
    {ROOT, list "/*/", "maxForce", DIMENSION_AREA, is_angular, 0}, \
    {ROOT, list "/*/", "stiffness damping", DIMENSION_AREA, gives_torque, 0}
#define GRAVITY "extensions/OMI_physics_gravity/"

static const Quantity QUANTITIES[] = {
    LENGTHS(KIND_CAMERA, "perspective/", "znear zfar"),
    LENGTHS(KIND_CAMERA, "orthographic/", "znear zfar xmag ymag"),
    LENGTHS(KIND_MATERIAL, "extensions/KHR_materials_volume/", "thicknessFactor attenuationDistance"),
    LENGTHS(KIND_NODE, "", "translation"), // typed, and so only a target of clips
    LENGTHS(KIND_SCENE, "extensions/FB_geometry_metadata/sceneBounds/", "min max"),
    LENGTHS(ROOT, "extensions/CESIUM_RTC/", "center"),
    {ROOT, "extensions/KHR_lights_punctual/lights/*/", "range", DIMENSION_LENGTH, is_local_light, 0},
    {ROOT, "extensions/KHR_lights_punctual/lights/*/", "intensity", DIMENSION_AREA, is_local_light, 1},
    {KIND_NODE, "extensions/EXT_lights_ies/", "multiplier", DIMENSION_AREA, NULL, 1},
    {ROOT, "extensions/AGI_articulations/articulations/*/stages/*/", "minimumValue maximumValue initialValue",
     DIMENSION_LENGTH, is_translation, 0},
    SHAPES("extensions/KHR_implicit_shapes/shapes"),
    SHAPES("extensions/OMI_physics_shape/shapes"),
    SHAPES("extensions/OMI_collider/colliders"),
    MOTION("extensions/KHR_physics_rigid_bodies/motion/"),
    MOTION("extensions/OMI_physics_body/motion/"),
    MOTION("extensions/OMI_physics_body/"),
    LIMITS("extensions/KHR_physics_rigid_bodies/physicsJoints/*/limits"),
    DRIVES("extensions/KHR_physics_rigid_bodies/physicsJoints/*/drives"),
    LIMITS("extensions/OMI_physics_joint/physicsJoints/*/limits"),
    DRIVES("extensions/OMI_physics_joint/physicsJoints/*/drives"),
    LIMITS("extensions/OMI_physics_joint/constraints"),
    LENGTHS(ROOT, GRAVITY, "gravity"),
    LENGTHS(KIND_NODE, GRAVITY, "gravity"),
    LENGTHS(KIND_NODE, GRAVITY "point/", "unitDistance"),
    LENGTHS(KIND_NODE, GRAVITY "shaped/", "unitDistance"),
    LENGTHS(KIND_NODE, GRAVITY "line/", "unitDistance points"),
    LENGTHS(KIND_NODE, GRAVITY "disc/", "unitDistance"),
    LENGTHS(KIND_NODE, GRAVITY "torus/", "unitDistance"),
    {KIND_NODE, GRAVITY "disc/", "radius", DIMENSION_LENGTH, NULL, 1},
    {KIND_NODE, GRAVITY "torus/", "radius", DIMENSION_LENGTH, NULL, 1},
    LENGTHS(KIND_NODE, "extensions/OMI_seat/", "back foot knee"),
};

// In kiln's own records, on whichever object they are.
static const Quantity RECORDS[] = {
    LENGTHS(ROOT, "extras/kiln/lod/", "error visibleError"),
    LENGTHS(ROOT, "extras/kiln/motion/", "offset"),
    LENGTHS(ROOT, "extras/kiln/emitter/", "size"),
    LENGTHS(ROOT, "extras/kiln/impostor/", "center side"),
    {ROOT, "extras/kiln/lightmap/", "texelsPerMetre density", DIMENSION_PER_LENGTH, NULL, 0},
};
// clang-format on

// A list of physics shapes, and the sizes that its shapes have by default.
typedef struct ShapeList {
    const char *extension;
    const char *list;
    double capsule_height;
    double cylinder_height;
    double end_radius; // of both of those
    bool is_flat;      // a shape's members are beside its type, and its two ends have one radius
} ShapeList;

static const ShapeList SHAPE_LISTS[] = {
    {"KHR_implicit_shapes", "shapes", 0.5, 0.5, 0.25, false},
    {"OMI_physics_shape", "shapes", 1, 2, 0.5, false},
    {"OMI_collider", "colliders", 2, 2, 0.5, true},
};

static void set_default(Storage *storage, json_t *object, const char *key, double value) {
    if (!json_object_get(object, key)) {
        kiln_json_set(storage, &object, key, json_real(value));
    }
}

static void write_out_shape(Storage *storage, const ShapeList *list, json_t *shape) {
    const bool is_capsule = has_text(shape, "type", "capsule");
    const bool has_ends = is_capsule || has_text(shape, "type", "cylinder");
    const bool is_box = has_text(shape, "type", "box");
    if (!has_ends && !is_box && !has_text(shape, "type", "sphere")) {
        return;
    }
    const char *type = kiln_json_text_or(shape, "type", "");
    const bool is_flat = list->is_flat || json_object_get(shape, "size") || json_object_get(shape, "radius") ||
                         json_object_get(shape, "height");
    if (!is_flat && !json_object_get(shape, type)) {
        kiln_json_set(storage, &shape, type, json_object());
    }
    json_t *sizes = json_is_object(json_object_get(shape, type)) ? json_object_get(shape, type) : shape;
    if (is_box) {
        if (!json_object_get(sizes, "size")) {
            kiln_json_set(storage, &sizes, "size", json_pack("[fff]", 1.0, 1.0, 1.0));
        }
    } else if (!has_ends || is_flat || json_object_get(sizes, "radius")) {
        set_default(storage, sizes, "radius", 0.5);
    } else {
        set_default(storage, sizes, "radiusTop", list->end_radius);
        set_default(storage, sizes, "radiusBottom", list->end_radius);
    }
    if (has_ends) {
        set_default(storage, sizes, "height", is_capsule ? list->capsule_height : list->cylinder_height);
    }
}

typedef struct Mapping {
    Storage *storage;
    QuantityVisitor *visit;
    void *context;
    Place place;
} Mapping;

static bool lists_key(const Quantity *quantity, const char *key) {
    for (const char *listed = quantity->keys; *listed; listed += *listed == ' ') {
        const size_t length = strcspn(listed, " ");
        if (strncmp(listed, key, length) == 0 && !key[length]) {
            return true;
        }
        listed += length;
    }
    return false;
}

static json_t *mapped(const Mapping *mapping, const json_t *number, Dimension dimension, const char *key) {
    return json_real(mapping->visit(mapping->context, json_number_value(number), dimension, mapping->place, key));
}

static void map_members(const Mapping *mapping, const Quantity *quantity, json_t *holder) {
    bool *failed = &mapping->storage->arena.failed;
    if (quantity->fallback != 0) {
        set_default(mapping->storage, holder, quantity->keys, quantity->fallback);
    }
    for (void *member = json_object_iter(holder); member; member = json_object_iter_next(holder, member)) {
        const char *key = json_object_iter_key(member);
        json_t *value = json_object_iter_value(member);
        if (!lists_key(quantity, key)) {
            continue;
        }
        for (size_t i = 0; i < json_array_size(value); i++) {
            const json_t *element = json_array_get(value, i);
            *failed |= json_is_number(element) &&
                       json_array_set_new(value, i, mapped(mapping, element, quantity->dimension, key)) != 0;
        }
        *failed |= json_is_number(value) &&
                   json_object_iter_set_new(holder, member, mapped(mapping, value, quantity->dimension, key)) != 0;
    }
}

static void map_below(const Mapping *mapping, const Quantity *quantity, json_t *json, const char *path) {
    for (; json && *path && *path != '*'; path = strchr(path, '/') + 1) {
        json = json_object_getn(json, path, strcspn(path, "/"));
    }
    for (size_t i = 0; *path == '*' && i < json_array_size(json); i++) {
        map_below(mapping, quantity, json_array_get(json, i), path + 2);
    }
    if (!*path && json_is_object(json) && (!quantity->applies || quantity->applies(json))) {
        map_members(mapping, quantity, json);
    }
}

static void map_object(const Mapping *mapping, Kind kind, json_t *rest) {
    for (size_t q = 0; rest && q < KILN_COUNT_OF(QUANTITIES); q++) {
        if (QUANTITIES[q].kind == kind) {
            map_below(mapping, &QUANTITIES[q], rest, QUANTITIES[q].path);
        }
    }
    for (size_t q = 0; rest && q < KILN_COUNT_OF(RECORDS); q++) {
        map_below(mapping, &RECORDS[q], rest, RECORDS[q].path);
    }
}

void kiln_map_quantities(Document *document, QuantityVisitor *visit, void *context) {
    for (const ShapeList *list = SHAPE_LISTS; list < SHAPE_LISTS + KILN_COUNT_OF(SHAPE_LISTS); list++) {
        const json_t *shapes = json_object_get(kiln_extension(document->rest, list->extension), list->list);
        for (size_t i = 0; i < json_array_size(shapes); i++) {
            write_out_shape(document->storage, list, json_array_get(shapes, i));
        }
    }
    Mapping mapping = {document->storage, visit, context, KILN_WHOLE_FILE};
    map_object(&mapping, ROOT, document->rest);
    for (Kind kind = 0; kind < KIND_ACCESSOR; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(document, kind); i++) {
            mapping.place = kiln_place(document, kind, i);
            map_object(&mapping, kind, kiln_object(document, kind, i)->rest);
        }
    }
}

// Reads an index and the slash after it. NULL when the pointer has none there.
static const char *skip_index(const char *pointer, size_t *index) {
    const char *digit = pointer;
    for (*index = 0; kiln_is_digit(*digit); digit++) {
        *index = KILN_MIN(*index * 10 + (size_t)(*digit - '0'), KILN_NONE);
    }
    return digit > pointer && *digit == '/' ? digit + 1 : NULL;
}

// `pointer` is without its first slash. Only conditions read the holder, and those are all below the root.
static bool leads_to(const Document *document, const char *pointer, const Quantity *quantity) {
    const json_t *holder = document->rest;
    size_t index;
    if (quantity->kind != ROOT) {
        const char *list = kiln_kind_key(quantity->kind);
        const bool is_in_list = kiln_text_starts(pointer, list) && pointer[strlen(list)] == '/';
        pointer = is_in_list ? skip_index(pointer + strlen(list) + 1, &index) : NULL;
    }
    for (const char *path = quantity->path; pointer && *path; path = strchr(path, '/') + 1) {
        const size_t length = strcspn(path, "/");
        if (*path == '*') {
            pointer = skip_index(pointer, &index);
            holder = json_array_get(holder, index);
        } else {
            pointer = strncmp(pointer, path, length + 1) == 0 ? pointer + length + 1 : NULL;
            holder = json_object_getn(holder, path, length);
        }
    }
    return pointer && lists_key(quantity, pointer) && (!quantity->applies || quantity->applies(holder));
}

Dimension kiln_pointer_dimension(const Document *document, const char *pointer) {
    for (size_t q = 0; *pointer == '/' && q < KILN_COUNT_OF(QUANTITIES); q++) {
        if (leads_to(document, pointer + 1, &QUANTITIES[q])) {
            return QUANTITIES[q].dimension;
        }
    }
    return DIMENSION_COUNT;
}
