#include "gltf/extensions.h"

#include "base/text.h"

#include <string.h>

// clang-format off
#define INDEX(extension, path, kind) {extension, path, kind, USAGE_NONE, SLOT_NONE, NULL, false}
#define ACCESSOR(extension, path, usage) {extension, path, KIND_ACCESSOR, usage, SLOT_NONE, NULL, false}
#define TEXTURE(extension, info, slot) {extension, info "/index", KIND_TEXTURE, USAGE_NONE, slot, NULL, false}
#define OWN(extension, path, list) {extension, path, KIND_COUNT, USAGE_NONE, SLOT_NONE, list, false}
#define SHAPE(extension, path, kind) {extension, path, kind, USAGE_NONE, SLOT_NONE, NULL, true}

static const ReferencePath IN_ROOT[] = {
    INDEX("EXT_lights_ies", "lights/*/bufferView", KIND_VIEW),
    INDEX("EXT_lights_image_based", "lights/*/specularImages/*/*", KIND_IMAGE),
    // Drafts that engines still read have a shape's members beside its type, or call a convex shape a hull.
    SHAPE("OMI_physics_shape", "shapes/*/trimesh/mesh", KIND_MESH),
    SHAPE("OMI_physics_shape", "shapes/*/convex/mesh", KIND_MESH),
    SHAPE("OMI_physics_shape", "shapes/*/hull/mesh", KIND_MESH),
    SHAPE("OMI_physics_shape", "shapes/*/mesh", KIND_MESH),
    SHAPE("OMI_collider", "colliders/*/trimesh/mesh", KIND_MESH),
    SHAPE("OMI_collider", "colliders/*/convex/mesh", KIND_MESH),
    SHAPE("OMI_collider", "colliders/*/hull/mesh", KIND_MESH),
    SHAPE("OMI_collider", "colliders/*/mesh", KIND_MESH),
    SHAPE("KHR_implicit_shapes", "shapes/*/mesh/mesh", KIND_MESH),
};

static const ReferencePath IN_SCENES[] = {
    OWN("EXT_lights_image_based", "light", "lights"),
};

static const ReferencePath IN_NODES[] = {
    ACCESSOR(KILN_INSTANCING, "attributes/*", USAGE_INSTANCES),
    INDEX(KILN_MSFT_LOD, "ids/*", KIND_NODE),
    OWN("KHR_lights_punctual", "light", "lights"),
    OWN("EXT_lights_ies", "light", "lights"),
    // The lists of shapes, joints, filters and physics materials are never renumbered.
    SHAPE("OMI_collider", "mesh", KIND_MESH),
    INDEX("OMI_physics_body", "trigger/nodes/*", KIND_NODE),
    INDEX("OMI_physics_joint", "connectedNode", KIND_NODE),
    INDEX("OMI_physics_joint", "nodeA", KIND_NODE),
    INDEX("OMI_physics_joint", "nodeB", KIND_NODE),
    SHAPE("KHR_physics_rigid_bodies", "collider/geometry/node", KIND_NODE),
    SHAPE("KHR_physics_rigid_bodies", "collider/geometry/mesh", KIND_MESH),
    SHAPE("KHR_physics_rigid_bodies", "trigger/geometry/node", KIND_NODE),
    SHAPE("KHR_physics_rigid_bodies", "trigger/geometry/mesh", KIND_MESH),
    INDEX("KHR_physics_rigid_bodies", "trigger/nodes/*", KIND_NODE),
    INDEX("KHR_physics_rigid_bodies", "joint/connectedNode", KIND_NODE),
};

static const ReferencePath IN_PRIMITIVES[] = {
    INDEX(KILN_VARIANTS, "mappings/*/material", KIND_MATERIAL),
    OWN(KILN_VARIANTS, "mappings/*/variants/*", "variants"),
    INDEX(KILN_DRACO, "bufferView", KIND_VIEW),
    ACCESSOR("CESIUM_primitive_outline", "indices", USAGE_INDICES),
    ACCESSOR("EXT_mesh_primitive_edge_visibility", "visibility", USAGE_OTHER),
    ACCESSOR("EXT_mesh_primitive_edge_visibility", "silhouetteNormals", USAGE_OTHER),
    ACCESSOR("EXT_mesh_primitive_edge_visibility", "lineStrings/*/indices", USAGE_INDICES),
    INDEX("EXT_mesh_primitive_edge_visibility", "material", KIND_MATERIAL),
    INDEX("EXT_mesh_primitive_edge_visibility", "lineStrings/*/material", KIND_MATERIAL),
};

static const ReferencePath IN_MESHES[] = {
    ACCESSOR("EXT_mesh_manifold", "manifoldPrimitive/attributes/*", USAGE_VERTICES),
    ACCESSOR("EXT_mesh_manifold", "manifoldPrimitive/indices", USAGE_INDICES),
    ACCESSOR("EXT_mesh_manifold", "mergeIndices", USAGE_OTHER),
    ACCESSOR("EXT_mesh_manifold", "mergeValues", USAGE_OTHER),
    ACCESSOR("EXT_mesh_primitive_restart", "primitiveGroups/*/indices", USAGE_INDICES),
};

static const ReferencePath IN_MATERIALS[] = {
    TEXTURE(NULL, "pbrMetallicRoughness/baseColorTexture", SLOT_BASE_COLOR),
    TEXTURE(NULL, "pbrMetallicRoughness/metallicRoughnessTexture", SLOT_DATA),
    TEXTURE(NULL, "normalTexture", SLOT_NORMAL),
    TEXTURE(NULL, "occlusionTexture", SLOT_DATA),
    TEXTURE(NULL, "emissiveTexture", SLOT_COLOR),
    TEXTURE("KHR_materials_anisotropy", "anisotropyTexture", SLOT_DATA),
    TEXTURE("KHR_materials_clearcoat", "clearcoatTexture", SLOT_DATA),
    TEXTURE("KHR_materials_clearcoat", "clearcoatRoughnessTexture", SLOT_DATA),
    TEXTURE("KHR_materials_clearcoat", "clearcoatNormalTexture", SLOT_NORMAL),
    TEXTURE("KHR_materials_diffuse_transmission", "diffuseTransmissionTexture", SLOT_DATA_AND_ALPHA),
    TEXTURE("KHR_materials_diffuse_transmission", "diffuseTransmissionColorTexture", SLOT_COLOR),
    TEXTURE("KHR_materials_iridescence", "iridescenceTexture", SLOT_DATA),
    TEXTURE("KHR_materials_iridescence", "iridescenceThicknessTexture", SLOT_DATA),
    TEXTURE("KHR_materials_pbrSpecularGlossiness", "diffuseTexture", SLOT_BASE_COLOR),
    TEXTURE("KHR_materials_pbrSpecularGlossiness", "specularGlossinessTexture", SLOT_COLOR_AND_ALPHA),
    TEXTURE("KHR_materials_sheen", "sheenColorTexture", SLOT_COLOR),
    TEXTURE("KHR_materials_sheen", "sheenRoughnessTexture", SLOT_DATA_AND_ALPHA),
    TEXTURE("KHR_materials_specular", "specularTexture", SLOT_DATA_AND_ALPHA),
    TEXTURE("KHR_materials_specular", "specularColorTexture", SLOT_COLOR),
    TEXTURE("KHR_materials_transmission", "transmissionTexture", SLOT_DATA),
    TEXTURE("KHR_materials_volume", "thicknessTexture", SLOT_DATA),
    TEXTURE("ADOBE_materials_clearcoat_specular", "clearcoatSpecularTexture", SLOT_DATA),
    TEXTURE("ADOBE_materials_clearcoat_tint", "clearcoatTintTexture", SLOT_COLOR),
    TEXTURE("ADOBE_materials_thin_transparency", "transmissionTexture", SLOT_DATA),
    TEXTURE("MSFT_packing_normalRoughnessMetallic", "normalRoughnessMetallicTexture", SLOT_DATA_AND_ALPHA),
    TEXTURE("MSFT_packing_occlusionRoughnessMetallic", "occlusionRoughnessMetallicTexture", SLOT_DATA),
    TEXTURE("MSFT_packing_occlusionRoughnessMetallic", "roughnessMetallicOcclusionTexture", SLOT_DATA),
    TEXTURE("MSFT_packing_occlusionRoughnessMetallic", "normalTexture", SLOT_DATA),
    INDEX(KILN_MSFT_LOD, "ids/*", KIND_MATERIAL),
};

static const ReferencePath IN_TEXTURES[] = {
    INDEX(KILN_BASISU, "source", KIND_IMAGE),
    INDEX(KILN_WEBP, "source", KIND_IMAGE),
    INDEX("EXT_texture_astc", "source", KIND_IMAGE),
    INDEX("EXT_texture_avif", "source", KIND_IMAGE),
    INDEX("MSFT_texture_dds", "source", KIND_IMAGE),
};

// Those that the paths above do not settle: they hold no index into a top-level list, or need more than renumbering.
static const struct {
    const char *name;
    ExtensionClass class;
} CLASSES[] = {
    {KILN_DRACO, EXTENSION_STORAGE},
    {KILN_MESHOPT, EXTENSION_STORAGE},
    {KILN_MESHOPT_KHR, EXTENSION_STORAGE},
    {"CESIUM_primitive_outline", EXTENSION_FIXES_ORDER},
    {"EXT_mesh_manifold", EXTENSION_FIXES_ORDER},
    {"EXT_mesh_primitive_edge_visibility", EXTENSION_FIXES_ORDER},
    {"EXT_mesh_primitive_restart", EXTENSION_FIXES_ORDER},
    {"FB_ngon_encoding", EXTENSION_FIXES_ORDER},
    {"KHR_gaussian_splatting", EXTENSION_FIXES_ORDER},
    {KILN_ANIMATION_POINTER, EXTENSION_KNOWN}, // the visitor parses its JSON pointers
    {KILN_QUANTIZATION, EXTENSION_KNOWN},
    {"KHR_materials_dispersion", EXTENSION_KNOWN},
    {"KHR_materials_emissive_strength", EXTENSION_KNOWN},
    {"KHR_materials_ior", EXTENSION_KNOWN},
    {"KHR_materials_unlit", EXTENSION_KNOWN},
    {"KHR_node_hoverability", EXTENSION_KNOWN},
    {"KHR_node_selectability", EXTENSION_KNOWN},
    {"KHR_node_visibility", EXTENSION_KNOWN},
    {"KHR_texture_transform", EXTENSION_KNOWN},
    {"KHR_xmp", EXTENSION_KNOWN},
    {"KHR_xmp_json_ld", EXTENSION_KNOWN},
    {"AGI_articulations", EXTENSION_KNOWN},
    {"AGI_stk_metadata", EXTENSION_KNOWN},
    {"CESIUM_RTC", EXTENSION_KNOWN},
    {"FB_geometry_metadata", EXTENSION_KNOWN},
    {"GODOT_single_root", EXTENSION_KNOWN},
    {"OMI_physics_gravity", EXTENSION_KNOWN},
    {"OMI_seat", EXTENSION_KNOWN},
    {"OMI_spawn_point", EXTENSION_KNOWN},
};
// clang-format on

ReferencePaths kiln_reference_paths(Holder holder) {
#define PATHS(rows)                                                                                                    \
    { rows, KILN_COUNT_OF(rows) }
    static const ReferencePaths BY_HOLDER[HOLDER_COUNT] = {
        [HOLDER_ROOT] = PATHS(IN_ROOT),        [HOLDER_SCENE] = PATHS(IN_SCENES),
        [HOLDER_NODE] = PATHS(IN_NODES),       [HOLDER_PRIMITIVE] = PATHS(IN_PRIMITIVES),
        [HOLDER_MESH] = PATHS(IN_MESHES),      [HOLDER_MATERIAL] = PATHS(IN_MATERIALS),
        [HOLDER_TEXTURE] = PATHS(IN_TEXTURES),
    };
#undef PATHS
    return BY_HOLDER[holder];
}

ExtensionClass kiln_extension_class(const char *name) {
    for (size_t i = 0; i < KILN_COUNT_OF(CLASSES); i++) {
        if (strcmp(CLASSES[i].name, name) == 0) {
            return CLASSES[i].class;
        }
    }
    for (Holder holder = 0; holder < HOLDER_COUNT; holder++) {
        const ReferencePaths paths = kiln_reference_paths(holder);
        for (size_t i = 0; i < paths.count; i++) {
            if (paths.items[i].extension && strcmp(paths.items[i].extension, name) == 0) {
                return EXTENSION_KNOWN;
            }
        }
    }
    return EXTENSION_OPAQUE;
}

Attachment kiln_node_attachment(const char *name) {
    static const char *const LIGHTS[] = {"KHR_lights_punctual", "EXT_lights_ies"};
    static const char *const INERT[] = {KILN_MSFT_LOD,         KILN_INSTANCING,          "KHR_node_hoverability",
                                        "KHR_node_visibility", "KHR_node_selectability", "KHR_xmp",
                                        "KHR_xmp_json_ld"};
    return kiln_text_listed((kiln_strings){INERT, KILN_COUNT_OF(INERT)}, name)     ? ATTACHMENT_NONE
           : kiln_text_listed((kiln_strings){LIGHTS, KILN_COUNT_OF(LIGHTS)}, name) ? ATTACHMENT_LIGHT
                                                                                   : ATTACHMENT_OTHER;
}

static const char *lock_in(const json_t *rest) {
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(rest, "extensions"), name, value) {
        const ExtensionClass class = kiln_extension_class(name);
        if (class == EXTENSION_OPAQUE || class == EXTENSION_FIXES_ORDER) {
            return name;
        }
    }
    return NULL;
}

const char *kiln_geometry_lock(const Mesh *mesh, const Primitive *primitive) {
    const char *lock = primitive->rest ? lock_in(primitive->rest) : NULL;
    return lock || !mesh->object.rest ? lock : lock_in(mesh->object.rest);
}
