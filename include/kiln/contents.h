// Reads meshes, levels of detail and textures back from a document, as plain arrays.
//
//     kiln_instance *instances;
//     size_t count;
//     kiln_document_level(document, 1, &instances, &count, report);
//     uint32_t *indices;
//     size_t index_count;
//     kiln_document_indices(document, instances[0].mesh, 0, &indices, &index_count, report);
//
// - Nodes, meshes, materials and images are numbered as the document has them now, and a bake can renumber them.
// - An array that a function returns is the caller's, to be freed with kiln_free. It is NULL if it is empty.
// - Names and an image's bytes are borrowed, and are valid until the document is baked or destroyed. A name may be
// NULL.
// - An index that is out of range gives KILN_BAD_USAGE.
#ifndef KILN_CONTENTS_H
#define KILN_CONTENTS_H

#include <kiln/kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_NO_INDEX UINT32_MAX

// ---- Levels of detail ----

// A mesh where the scene draws it.
typedef struct kiln_instance {
    uint32_t node; // KILN_NO_INDEX for an impostor that will get a file of its own
    const char *node_name;
    uint32_t mesh;
    double matrix[16]; // from the mesh to the world, column-major; the identity for a skinned mesh
} kiln_instance;

// The length of the longest LOD chain, with level 0 and an impostor, in any style. 0 when memory runs out.
KILN_API size_t kiln_document_lod_count(const kiln_document *document);
// What the default scene draws at rest when every chain is at `level`, or at its last level if it is shorter. Each GPU
// instance of a node is listed.
KILN_API kiln_status kiln_document_level(const kiln_document *document, size_t level, kiln_instance **instances,
                                         size_t *count, kiln_report *report);

// ---- Meshes ----

typedef struct kiln_mesh_info {
    const char *name;
    size_t primitive_count;
} kiln_mesh_info;

typedef struct kiln_primitive_info {
    uint32_t material;   // or KILN_NO_INDEX
    size_t vertex_count; // the levels of a mesh may share their vertices, so the indices need not use them all
    size_t triangle_count;
} kiln_primitive_info;

KILN_API size_t kiln_document_mesh_count(const kiln_document *document);
KILN_API kiln_status kiln_document_mesh(const kiln_document *document, size_t mesh, kiln_mesh_info *info,
                                        kiln_report *report);
KILN_API kiln_status kiln_document_primitive(const kiln_document *document, size_t mesh, size_t primitive,
                                             kiln_primitive_info *info, kiln_report *report);
// Three indices for each triangle, also of a strip or a fan. Points and lines give none.
KILN_API kiln_status kiln_document_indices(const kiln_document *document, size_t mesh, size_t primitive,
                                           uint32_t **indices, size_t *count, kiln_report *report);
// An attribute such as "POSITION" or "TEXCOORD_1", as `*width` floats for each vertex, however it is stored. The width
// is 0 if the primitive lacks the attribute.
KILN_API kiln_status kiln_document_attribute(const kiln_document *document, size_t mesh, size_t primitive,
                                             const char *name, float **values, size_t *width, kiln_report *report);

// ---- Materials and textures ----

// Each image is the one that a viewer would sample, or KILN_NO_INDEX.
typedef struct kiln_material_info {
    const char *name;
    uint32_t base_color_image;
    uint32_t metallic_roughness_image;
    uint32_t normal_image;
    uint32_t occlusion_image;
    uint32_t emissive_image;
} kiln_material_info;

// An image file as it would be written.
typedef struct kiln_image_info {
    const char *name;
    const char *mime_type; // NULL if it is unknown
    const void *bytes;
    size_t size;
} kiln_image_info;

KILN_API size_t kiln_document_material_count(const kiln_document *document);
KILN_API kiln_status kiln_document_material(const kiln_document *document, size_t material, kiln_material_info *info,
                                            kiln_report *report);
KILN_API size_t kiln_document_image_count(const kiln_document *document);
KILN_API kiln_status kiln_document_image(const kiln_document *document, size_t image, kiln_image_info *info,
                                         kiln_report *report);
// Decodes a PNG, JPEG, WebP or KTX2 image into rows from the top, with four bytes for each texel: red, green, blue and
// straight alpha. Only KTX2 has a `mip` beyond 0.
KILN_API kiln_status kiln_document_texels(const kiln_document *document, size_t image, size_t mip, uint8_t **rgba,
                                          uint32_t *width, uint32_t *height, kiln_report *report);

#ifdef __cplusplus
}
#endif

#endif
