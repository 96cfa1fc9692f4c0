// Scene export: geometry in memory to a self-contained GLB that other viewers show as the caller's renderer does.
//
// - Fill each description with its init function, then add it. Descriptions and names are copied. Vertices, indices and
//   image bytes are borrowed until the last export, and never modified.
// - Each kind is numbered from 0 in the order added, and may be referred to before it is added. Faults are reported by
//   the export, with pointers such as /nodes/3 in that numbering.
// - A program that only exports can link kiln::scene instead of kiln::kiln.
#ifndef KILN_SCENE_H
#define KILN_SCENE_H

#include <kiln/kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_SCENE_NONE UINT32_MAX

typedef struct kiln_scene kiln_scene;

// NULL when memory runs out.
KILN_API kiln_scene *kiln_scene_create(void);
KILN_API void kiln_scene_destroy(kiln_scene *scene);

// What a node, mesh or material has that cannot be passed. Each bit of `omitted` comes back as a warning.
typedef enum kiln_scene_omission {
    KILN_OMITTED_SKIN = 1 << 0,
    KILN_OMITTED_MORPHS = 1 << 1,
    KILN_OMITTED_ANIMATION = 1 << 2,
    KILN_OMITTED_CAMERA = 1 << 3,
    KILN_OMITTED_LIGHT = 1 << 4,
    KILN_OMITTED_INSTANCES = 1 << 5,
    KILN_OMITTED_ATTRIBUTES = 1 << 6,
    KILN_OMITTED_CUSTOM_MATERIAL = 1 << 7,
    KILN_OMITTED_HIDDEN = 1 << 8, // the node is exported, and will be visible
} kiln_scene_omission;

// ---- Textures and materials ----

typedef struct kiln_scene_texture {
    const char *name;
    const void *image; // a PNG, JPEG, WebP or Basis Universal KTX2 file, which is embedded as it is
    size_t image_size;
    kiln_wrap wrap_u; // KILN_WRAP_REPEAT
    kiln_wrap wrap_v;
    bool nearest; // false; no filtering between texels
} kiln_scene_texture;

KILN_API void kiln_scene_texture_init(kiln_scene_texture *texture);

typedef struct kiln_scene_map {
    uint32_t texture; // KILN_SCENE_NONE
    uint32_t uv_set;  // 0, or 1
} kiln_scene_map;

typedef enum kiln_scene_alpha {
    KILN_SCENE_OPAQUE = 0,
    KILN_SCENE_MASK = 1,
    KILN_SCENE_BLEND = 2,
} kiln_scene_alpha;

// glTF's metallic-roughness model, with its defaults. Colours are linear.
typedef struct kiln_scene_material {
    const char *name;
    double base_color[4];      // 1, 1, 1, 1
    double metallic;           // 1
    double roughness;          // 1
    double emissive[3];        // 0, 0, 0; may exceed 1
    double normal_scale;       // 1
    double occlusion_strength; // 1
    double alpha_cutoff;       // 0.5
    kiln_scene_map base_color_map;
    kiln_scene_map metallic_roughness_map; // roughness in green, metalness in blue
    kiln_scene_map normal_map;
    kiln_scene_map occlusion_map;
    kiln_scene_map emissive_map;
    kiln_scene_alpha alpha; // KILN_SCENE_OPAQUE
    uint32_t omitted;
    bool double_sided; // false
    bool unlit;        // false
} kiln_scene_material;

KILN_API void kiln_scene_material_init(kiln_scene_material *material);

// ---- Meshes ----

// One value for each vertex, at any alignment.
typedef struct kiln_scene_stream {
    const void *data; // NULL when the mesh has none
    size_t stride;    // in bytes; 0 for tightly packed
} kiln_scene_stream;

typedef enum kiln_scene_color_format {
    KILN_SCENE_RGBA_FLOAT = 0,
    KILN_SCENE_RGB_FLOAT = 1,
    KILN_SCENE_RGBA_BYTE = 2,
} kiln_scene_color_format;

// Only triangle lists are exported. The others let a caller pass what it has, and get an error that names the mesh.
typedef enum kiln_scene_topology {
    KILN_SCENE_TRIANGLES = 0,
    KILN_SCENE_TRIANGLE_STRIP = 1,
    KILN_SCENE_TRIANGLE_FAN = 2,
    KILN_SCENE_LINES = 3,
    KILN_SCENE_POINTS = 4,
} kiln_scene_topology;

// Triangles of one material. Meshes may point at the same vertices or indices, which are then written once.
typedef struct kiln_scene_mesh {
    const char *name;
    size_t vertex_count;
    kiln_scene_stream positions; // three floats
    kiln_scene_stream normals;   // three floats
    kiln_scene_stream tangents;  // four floats; the bitangent is cross(normal, tangent) times the fourth
    kiln_scene_stream uvs[2];    // two floats, from the image's top left
    kiln_scene_stream colors;    // linear
    const void *indices;         // NULL takes the vertices in order
    size_t index_count;
    uint32_t index_size;                  // 4 bytes, or 2
    kiln_scene_color_format color_format; // KILN_SCENE_RGBA_FLOAT
    kiln_scene_topology topology;         // KILN_SCENE_TRIANGLES
    uint32_t material;                    // KILN_SCENE_NONE
    uint32_t omitted;
} kiln_scene_mesh;

KILN_API void kiln_scene_mesh_init(kiln_scene_mesh *mesh);

// ---- Nodes ----

// Handedness, and the order in which the corners of a front face appear on the caller's screen.
typedef enum kiln_scene_space {
    KILN_SPACE_INHERITED = 0, // the parent's, or for a root that of the options
    KILN_SPACE_RIGHT_CCW = 1, // glTF's own
    KILN_SPACE_RIGHT_CW = 2,
    KILN_SPACE_LEFT_CW = 3,
    KILN_SPACE_LEFT_CCW = 4,
} kiln_scene_space;

typedef enum kiln_scene_node_kind {
    KILN_SCENE_PLAIN = 0,
    // The parentless, mesh-less mirror that a left-handed engine puts over loaded glTF. What is below it inherits
    // KILN_SPACE_RIGHT_CCW. It is left out, unless it also moves, turns or scales the model.
    KILN_SCENE_FLIP_ROOT = 1,
    // A node that a loader made only to hold a mesh of its parent's. The parent takes the mesh back, unless this node
    // has gained a transform or children.
    KILN_SCENE_WRAPPER = 2,
} kiln_scene_node_kind;

typedef struct kiln_scene_node {
    const char *name;
    double translation[3];     // 0, 0, 0
    double rotation[4];        // 0, 0, 0, 1; a unit quaternion as x, y, z, w
    double scale[3];           // 1, 1, 1
    double matrix[16];         // the identity; the translation is at 12 to 14
    uint32_t parent;           // KILN_SCENE_NONE
    uint32_t mesh;             // KILN_SCENE_NONE
    uint32_t mesh_count;       // 1; the node draws this many meshes, from `mesh` on
    kiln_scene_space space;    // KILN_SPACE_INHERITED; of this node's transform and meshes, and of its subtree
    kiln_scene_node_kind kind; // KILN_SCENE_PLAIN
    uint32_t omitted;
    bool use_matrix; // false; `matrix` instead of translation, rotation and scale
} kiln_scene_node;

KILN_API void kiln_scene_node_init(kiln_scene_node *node);

// Each gives the number of what it added. If memory runs out or the description is NULL, it gives
// KILN_SCENE_NONE and every export of the scene fails, so the result need not be checked.
KILN_API uint32_t kiln_scene_add_texture(kiln_scene *scene, const kiln_scene_texture *texture);
KILN_API uint32_t kiln_scene_add_material(kiln_scene *scene, const kiln_scene_material *material);
KILN_API uint32_t kiln_scene_add_mesh(kiln_scene *scene, const kiln_scene_mesh *mesh);
KILN_API uint32_t kiln_scene_add_node(kiln_scene *scene, const kiln_scene_node *node);

// ---- Exporting ----

typedef enum kiln_scene_axis {
    KILN_SCENE_X = 0,
    KILN_SCENE_Y = 1,
    KILN_SCENE_Z = 2,
} kiln_scene_axis;

typedef struct kiln_scene_options {
    const char *name;       // none; of the glTF scene
    kiln_scene_space space; // KILN_SPACE_RIGHT_CCW
    kiln_scene_axis mirror; // KILN_SCENE_X; negated in left-handed content. It cannot be the one that is up.
    kiln_scene_axis up;     // KILN_SCENE_Y, or KILN_SCENE_Z
    // False. Set it if the renderer, unlike glTF, does not swap front and back under a negative scale.
    bool fixed_front_face;
} kiln_scene_options;

KILN_API void kiln_scene_options_init(kiln_scene_options *options);

// What was lost is in the report, as warnings. On failure there is no output.
// A GLB. Free `*bytes` with kiln_free.
KILN_API kiln_status kiln_scene_export_memory(kiln_context *context, const kiln_scene *scene,
                                              const kiln_scene_options *options, void **bytes, size_t *size,
                                              kiln_report *report);
// `path` is as for kiln_write_file.
KILN_API kiln_status kiln_scene_export_file(kiln_context *context, const kiln_scene *scene,
                                            const kiln_scene_options *options, const char *path, kiln_report *report);
// For kiln_bake and the rest of kiln.h. The document borrows nothing.
KILN_API kiln_status kiln_scene_export_document(kiln_context *context, const kiln_scene *scene,
                                                const kiln_scene_options *options, kiln_document **document,
                                                kiln_report *report);

#ifdef __cplusplus
}
#endif

#endif
