// What kiln knows about extensions. One that is not in the table is opaque.
#pragma once

#include "gltf/document.h"

#define KILN_DRACO "KHR_draco_mesh_compression"
#define KILN_MESHOPT "EXT_meshopt_compression"
#define KILN_MESHOPT_KHR "KHR_meshopt_compression"
#define KILN_QUANTIZATION "KHR_mesh_quantization"
#define KILN_BASISU "KHR_texture_basisu"
#define KILN_WEBP "EXT_texture_webp"
#define KILN_MSFT_LOD "MSFT_lod"
#define KILN_INSTANCING "EXT_mesh_gpu_instancing"
#define KILN_ANIMATION_POINTER "KHR_animation_pointer"
#define KILN_VARIANTS "KHR_materials_variants"

typedef enum ExtensionClass {
    EXTENSION_OPAQUE,
    EXTENSION_KNOWN,
    EXTENSION_STORAGE,     // undone at load
    EXTENSION_FIXES_ORDER, // its data counts on the order of a primitive's vertices or triangles
} ExtensionClass;

ExtensionClass kiln_extension_class(const char *name);

// What an extension on a node adds to the scene.
typedef enum Attachment {
    ATTACHMENT_NONE, // it says how the node is drawn, or describes it
    ATTACHMENT_LIGHT,
    ATTACHMENT_OTHER, // a collider, a body, or whatever an opaque extension stands for
} Attachment;

Attachment kiln_node_attachment(const char *name);

// The name of an extension that forbids changing the vertices or indices of this primitive, or NULL.
const char *kiln_geometry_lock(const Mesh *mesh, const Primitive *primitive);

// How an accessor is read. Accessors of different usage may not share a view.
typedef enum Usage {
    USAGE_NONE,
    USAGE_VERTICES,
    USAGE_INDICES,
    USAGE_INVERSE_BINDS,
    USAGE_KEY_TIMES,
    USAGE_KEY_VALUES,
    USAGE_CUBIC_VALUES,
    USAGE_INSTANCES,
    USAGE_OTHER,
} Usage;

// What a material's slot reads from its texture.
typedef enum Slot {
    SLOT_NONE,
    SLOT_BASE_COLOR, // sRGB; alpha is opacity, as far as the alpha mode uses it
    SLOT_COLOR,
    SLOT_COLOR_AND_ALPHA, // sRGB; alpha is data
    SLOT_NORMAL,
    SLOT_DATA,
    SLOT_DATA_AND_ALPHA,
} Slot;

// The JSON that a path starts from.
typedef enum Holder {
    HOLDER_ROOT,
    HOLDER_SCENE,
    HOLDER_NODE,
    HOLDER_PRIMITIVE,
    HOLDER_MESH,
    HOLDER_MATERIAL,
    HOLDER_TEXTURE,
    HOLDER_COUNT,
} Holder;

// Where untyped JSON holds an index.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are in the order of a row
typedef struct ReferencePath {
    const char *extension; // NULL for core properties
    const char *path;      // keys joined by '/'; '*' is every member
    Kind kind;             // KIND_COUNT for an index into `own_list`
    Usage usage;
    Slot slot;
    const char *own_list; // an array in the root's object of the same extension
    bool is_shape;        // the extension builds a collider from the mesh, or from those at and below the node
} ReferencePath;

typedef struct ReferencePaths {
    const ReferencePath *items;
    size_t count;
} ReferencePaths;

ReferencePaths kiln_reference_paths(Holder holder);
