// The steps that examine the values of accessors and transforms, and what they share.
#pragma once

#include "check/check.h"
#include "gltf/primitive.h"
#include "gltf/values.h"
#include "query/materials.h"

// Each marks `scratch` or the document's arena as failed when memory runs out or the work is cancelled.
void kiln_examine_attributes(const Checker *checker, Arena *scratch);
void kiln_examine_formats(const Checker *checker, Arena *scratch);
void kiln_examine_values(const Checker *checker, Arena *scratch);
void kiln_examine_weights(const Checker *checker, Arena *scratch);
void kiln_examine_transforms(const Checker *checker, Arena *scratch);

// What an accessor's values mean.
typedef enum Meaning {
    MEANING_OTHER,
    MEANING_POSITION,
    MEANING_NORMAL,
    MEANING_UV,
    MEANING_TANGENT,
    MEANING_COLOR,
    MEANING_EXTRA_COLOR, // only the first set has a range
    MEANING_JOINTS,
    MEANING_WEIGHTS,
    MEANING_CUSTOM,
    MEANING_POSITION_DELTA,
    MEANING_DIRECTION_DELTA,
    MEANING_UV_DELTA,
    MEANING_COLOR_DELTA,
    MEANING_BIND_MATRIX,
    MEANING_KEY_TIME,
    MEANING_KEY_VECTOR,
    MEANING_KEY_WEIGHT,
    MEANING_KEY_ROTATION,
    MEANING_SPLINE_ROTATION,
    MEANING_KEY_OTHER,
    MEANING_INSTANCE_ROTATION,
    MEANING_COUNT,
} Meaning;

// MEANING_OTHER for a name that glTF does not allow. `set` receives the number at its end, or KILN_NONE.
Meaning kiln_attribute_meaning(const char *name, uint32_t *set);

// One place that reads an accessor.
typedef struct AccessorReading {
    uint32_t accessor;
    Meaning meaning;
    uint32_t first;  // the first reading of the same accessor with the same meaning
    uint32_t period; // the elements from one key to the next
    uint32_t *slot;  // where the index is held, unless that is `json`
    json_t *json;
    const Primitive *primitive; // may be NULL
} AccessorReading;

typedef struct Readings {
    AccessorReading *items;
    uint32_t count;
    uint32_t *meanings; // for each accessor, one bit for each
} Readings;

// An accessor that has no other reading gets one with MEANING_OTHER. Check the arena before use.
Readings kiln_list_readings(const Document *document, Arena *arena);
// Replaces the accessor of a first reading: in its place, unless it is also read with another meaning.
void kiln_replace_reading(Document *document, const Readings *readings, AccessorReading *reading, Accessor replacement);
// Makes every reading follow its first to an accessor that was added for it.
void kiln_update_readings(const Readings *readings);

// The pointer lives in `scratch`.
Place kiln_primitive_place(const Document *document, uint32_t mesh, uint32_t primitive, Arena *scratch);
void kiln_attribute_remove(Attributes *attributes, const char *name, Arena *arena);

// What a primitive needs to have a tangent space.
typedef struct TangentSpace {
    uint32_t vertex_count;
    const float *tangents;
    const float *normals;        // NULL when it has its own
    const float **normal_deltas; // with `normals`, for each morph target; NULL for one that moves nothing
    const Accessor *streams;     // NULL when the vertices stay as they are
    Accessor indices;            // with `streams`
} TangentSpace;

// Check the arena before use.
TangentSpace kiln_build_tangent_space(const Document *document, const Primitive *primitive, uint32_t uv_set,
                                      bool may_split, Arena *arena);
