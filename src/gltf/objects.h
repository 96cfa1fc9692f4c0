// The objects of a glTF document. What passes work on is typed; the rest stays JSON and is written back as it came.
#pragma once

#include "base/common.h"
#include "image/image.h"
#include "mesh/meshopt_filter.h"

#include <jansson.h>

// The first member of every object in a top-level list.
typedef struct Object {
    const char *name; // may be NULL
    json_t *rest;     // the properties that are not typed, or NULL; owned by the document's Storage
    uint32_t origin;  // the index of the object that this one replaces, its own index, or KILN_NONE
    bool pinned;      // stays even when kiln knows of nothing that refers to it
} Object;

#define KILN_NEW_OBJECT(object_name) ((Object){.name = (object_name), .origin = KILN_NONE})

typedef struct Indices {
    uint32_t *items;
    uint32_t count;
} Indices;

typedef struct Numbers {
    const double *items;
    uint32_t count;
} Numbers;

typedef struct Scene {
    Object object;
    Indices nodes;
} Scene;

// Each part is NULL when the file leaves it out.
typedef struct Transform {
    const double *matrix;
    const double *translation;
    const double *rotation;
    const double *scale;
} Transform;

typedef struct Node {
    Object object;
    Indices children;
    uint32_t mesh;
    uint32_t skin;
    uint32_t camera;
    Transform transform;
    Numbers weights;
} Node;

#define KILN_NEW_NODE(name)                                                                                            \
    ((Node){.object = KILN_NEW_OBJECT(name), .mesh = KILN_NONE, .skin = KILN_NONE, .camera = KILN_NONE})

typedef struct Attribute {
    const char *name;
    uint32_t accessor;
} Attribute;

typedef struct Attributes {
    Attribute *items;
    uint32_t count;
} Attributes;

typedef enum Mode {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_TRIANGLE_STRIP,
    MODE_TRIANGLE_FAN,
} Mode;

typedef struct Primitive {
    json_t *rest;
    Attributes attributes;
    Attributes *targets;
    uint32_t target_count;
    uint32_t indices;
    uint32_t material;
    Mode mode;
} Primitive;

typedef struct Mesh {
    Object object;
    Primitive *primitives;
    uint32_t primitive_count;
    Numbers weights;
    uint32_t lods_row; // of a level that this bake made: its row in the report, counted from 1; otherwise 0
} Mesh;

// A material, sampler or camera: all JSON. The table of references says where a material's textures are.
typedef struct Plain {
    Object object;
} Plain;

typedef struct Texture {
    Object object;
    uint32_t source;
    uint32_t sampler;
} Texture;

typedef struct Image {
    Object object;
    Bytes bytes;
    const char *mime_type; // NULL only when neither the bytes nor the file tell
    uint32_t view;         // the view that it came from, whose name and extras go with it
    // A texture's core source may only be PNG or JPEG. A file that has another image there by URI need not state its
    // type, and validators then accept it; in a view it would have to. So it stays a URI, which carries the type.
    bool stays_untyped;
    // When set, the image goes beside any output file, under this name and a hash of its bytes, for assets to share.
    const char *shared_stem;
} Image;

typedef struct Skin {
    Object object;
    Indices joints;
    uint32_t skeleton;
    uint32_t inverse_binds;
} Skin;

typedef enum Interpolation {
    INTERPOLATION_LINEAR,
    INTERPOLATION_STEP,
    INTERPOLATION_CUBIC,
    INTERPOLATION_OTHER, // an extension's; its name stays in `rest`
} Interpolation;

typedef struct Track {
    json_t *rest;
    uint32_t times;
    uint32_t values;
    Interpolation interpolation;
} Track;

typedef struct Channel {
    json_t *rest;
    json_t *target_rest;
    const char *path;
    uint32_t track;
    uint32_t node;
} Channel;

// glTF calls the tracks "samplers".
typedef struct Animation {
    Object object;
    Channel *channels;
    Track *tracks;
    uint32_t channel_count;
    uint32_t track_count;
} Animation;

typedef enum Component {
    COMPONENT_I8 = 5120,
    COMPONENT_U8 = 5121,
    COMPONENT_I16 = 5122,
    COMPONENT_U16 = 5123,
    COMPONENT_U32 = 5125,
    COMPONENT_F32 = 5126,
} Component;

typedef enum Shape {
    SHAPE_SCALAR,
    SHAPE_VEC2,
    SHAPE_VEC3,
    SHAPE_VEC4,
    SHAPE_MAT2,
    SHAPE_MAT3,
    SHAPE_MAT4,
    SHAPE_COUNT,
} Shape;

typedef struct Format {
    Component component;
    Shape shape;
    bool normalized;
} Format;

typedef struct Sparse {
    uint32_t count;
    const uint32_t *indices; // ascending
    const uint8_t *values;   // tightly packed
    json_t *rest;
    json_t *indices_rest;
    json_t *values_rest;
    uint32_t indices_view; // as Accessor's `view`
    uint32_t values_view;
} Sparse;

// An accessor's elements as one of EXT_meshopt_compression's filters has them, which packs smaller.
typedef struct Filtered {
    MeshoptFilter filter;
    uint32_t count;
    const uint8_t *elements;   // each padded to 4 bytes
    const uint8_t *decodes_to; // it counts only while this and `count` are the accessor's own
} Filtered;

// Immutable: a pass builds a new one and swaps the reference.
typedef struct Accessor {
    Object object;
    Format format;
    uint32_t count;
    uint32_t stride;
    uint32_t view;            // the view that it came from, whose name and extras go with it
    const uint8_t *data;      // may be unaligned; NULL stands for zeros
    const Sparse *sparse;     // may be NULL
    const Filtered *filtered; // may be NULL
    const double *min;        // each may be NULL
    const double *max;
} Accessor;

// Accessors and images borrow their bytes directly, so a view is written as it is only when an extension needs it.
typedef struct View {
    Object object;
    Bytes bytes;
    uint32_t buffer;
    uint32_t offset; // KILN_NONE when the bytes were decompressed
    uint32_t stride; // 0 when absent
    uint32_t target; // 0 when absent
} View;

typedef struct Buffer {
    Object object;
    Bytes bytes; // no data when nothing needed it
} Buffer;
