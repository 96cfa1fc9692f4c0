// Holds each description against what glTF allows. Every entity is looked at, so that one export shows all the faults.
#include "author/scene/scene.h"
#include "author/scene/streams.h"
#include "base/vector.h"
#include "options/table.h"

#include <float.h>

// Loose enough for transforms that were computed in floats.
#define ROTATION_TOLERANCE 1e-3
#define SHEAR_TOLERANCE 2e-5

typedef struct Subject {
    const kiln_scene *scene;
    Report *report;
    Place place;
} Subject;

#define SAY(subject, code, ...) kiln_diagnose((subject)->report, CODE_SCENE_##code, (subject)->place, __VA_ARGS__)

static void warn_of_omissions(const Subject *subject, uint32_t omitted) {
    // In the order of the bits.
    static const struct {
        Code code;
        const char *message;
    } LOSSES[] = {
        {CODE_SCENE_SKIN_OMITTED, "its skin is not exported"},
        {CODE_SCENE_MORPHS_OMITTED, "its morph targets are not exported"},
        {CODE_SCENE_ANIMATION_OMITTED, "its animation is not exported"},
        {CODE_SCENE_CAMERA_OMITTED, "its camera is not exported"},
        {CODE_SCENE_LIGHT_OMITTED, "its light is not exported"},
        {CODE_SCENE_INSTANCES_OMITTED, "its instances are not exported, so it is drawn once"},
        {CODE_SCENE_ATTRIBUTES_OMITTED, "its extra vertex attributes are not exported"},
        {CODE_SCENE_CUSTOM_MATERIAL_OMITTED, "its custom material is not exported"},
        {CODE_SCENE_HIDDEN_OMITTED, "it is hidden, and will be visible in the file"},
    };
    for (uint32_t bit = 0; bit < KILN_COUNT_OF(LOSSES); bit++) {
        if (omitted >> bit & 1) {
            kiln_diagnose(subject->report, LOSSES[bit].code, subject->place, "%s", LOSSES[bit].message);
        }
    }
    if (omitted >> KILN_COUNT_OF(LOSSES)) {
        SAY(subject, VALUE_INVALID, "`omitted` has a bit that means nothing");
    }
}

static bool all_within(const double *values, size_t count, double low, double high) {
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= low && values[i] <= high)) {
            return false;
        }
    }
    return true;
}

static bool check_choice(const Subject *subject, const char *member, uint32_t value, uint32_t last) {
    return value <= last || SAY(subject, VALUE_INVALID, "`%s` is %u, and can be at most %u", member, value, last);
}

static bool check_reference(const Subject *subject, const char *kind, uint32_t index, uint32_t count) {
    return index == KILN_NONE || index < count ||
           SAY(subject, REFERENCE_INVALID, "it refers to %s %u, and the scene has %u", kind, index, count);
}

// KHR_texture_basisu takes only some KTX2 files, and viewers fail on the rest.
static bool check_ktx2(const Subject *subject, Bytes file) {
    enum {
        VK_FORMAT = 12,
        WIDTH = 20,
        HEIGHT = 24,
        DEPTH = 28,
        LAYERS = 32,
        FACES = 36,
        HEADER_SIZE = 80
    };
    if (file.size < HEADER_SIZE) {
        return SAY(subject, IMAGE_UNSUPPORTED, "its KTX2 header is cut short");
    }
    if (kiln_load_u32(file.data + VK_FORMAT)) {
        return SAY(subject, IMAGE_UNSUPPORTED, "its KTX2 image is neither ETC1S nor UASTC");
    }
    if (kiln_load_u32(file.data + DEPTH) || kiln_load_u32(file.data + LAYERS) ||
        kiln_load_u32(file.data + FACES) != 1) {
        return SAY(subject, IMAGE_UNSUPPORTED, "its KTX2 image is a volume, an array or a cube map");
    }
    const uint32_t width = kiln_load_u32(file.data + WIDTH);
    const uint32_t height = kiln_load_u32(file.data + HEIGHT);
    return (width && height && width % 4 == 0 && height % 4 == 0) ||
           SAY(subject, IMAGE_UNSUPPORTED, "its KTX2 image is %ux%u, and each side must be a multiple of 4", width,
               height);
}

static bool check_texture(const Subject *subject, const kiln_scene_texture *texture) {
    const Bytes file = {texture->image, texture->image ? texture->image_size : 0};
    const ImageFormat format = kiln_image_format(file);
    if (format != IMAGE_FORMAT_PNG && format != IMAGE_FORMAT_JPEG && format != IMAGE_FORMAT_WEBP &&
        format != IMAGE_FORMAT_KTX2) {
        return SAY(subject, IMAGE_UNSUPPORTED, "its image is not a PNG, JPEG, WebP or KTX2 file");
    }
    return (format != IMAGE_FORMAT_KTX2 || check_ktx2(subject, file)) &&
           check_choice(subject, "wrap_u", texture->wrap_u, KILN_WRAP_MIRROR) &&
           check_choice(subject, "wrap_v", texture->wrap_v, KILN_WRAP_MIRROR);
}

static bool check_factor(const Subject *subject, const char *member, const double *values, size_t count) {
    return all_within(values, count, 0, 1) || SAY(subject, VALUE_INVALID, "`%s` must be from 0 to 1", member);
}

static bool check_material(const Subject *subject, const kiln_scene_material *material) {
    const SceneMaps maps = kiln_scene_maps(material);
    for (size_t i = 0; i < SCENE_MAP_COUNT; i++) {
        if (!check_reference(subject, "texture", maps.items[i].texture, subject->scene->textures.count) ||
            !check_choice(subject, "uv_set", maps.items[i].uv_set, 1)) {
            return false;
        }
    }
    return check_factor(subject, "base_color", material->base_color, 4) &&
           check_factor(subject, "metallic", &material->metallic, 1) &&
           check_factor(subject, "roughness", &material->roughness, 1) &&
           check_factor(subject, "occlusion_strength", &material->occlusion_strength, 1) &&
           check_factor(subject, "alpha_cutoff", &material->alpha_cutoff, 1) &&
           check_choice(subject, "alpha", material->alpha, KILN_SCENE_BLEND) &&
           (all_within(material->emissive, 3, 0, FLT_MAX) ||
            SAY(subject, VALUE_INVALID, "`emissive` must be finite, and not negative")) &&
           (all_within(&material->normal_scale, 1, -FLT_MAX, FLT_MAX) ||
            SAY(subject, VALUE_INVALID, "`normal_scale` must be finite"));
}

static bool check_counts(const Subject *subject, const kiln_scene_mesh *mesh) {
    const size_t corners = mesh->indices ? mesh->index_count : mesh->vertex_count;
    if (!mesh->positions.data || !mesh->vertex_count || !corners) {
        return SAY(subject, GEOMETRY_MISSING, "it has no %s",
                   mesh->positions.data && mesh->vertex_count ? "triangles" : "positions");
    }
    if (!mesh->indices && mesh->index_count) {
        return SAY(subject, GEOMETRY_MISSING, "it counts %zu indices, and has none", mesh->index_count);
    }
    if (mesh->vertex_count > KILN_MAX_FILE_SIZE / 12 || corners > KILN_MAX_FILE_SIZE / 2) {
        return kiln_diagnose(subject->report, CODE_LIMIT_EXCEEDED, subject->place, "it would not fit in 4 GiB");
    }
    if (mesh->indices && mesh->index_size != 2 && mesh->index_size != 4) {
        return SAY(subject, INDICES_INVALID, "`index_size` is %u, and must be 2 or 4", mesh->index_size);
    }
    return corners % 3 == 0 || SAY(subject, INDICES_INVALID, "its %zu corners do not make whole triangles", corners);
}

static bool check_streams(const Subject *subject, const kiln_scene_mesh *mesh) {
    for (SceneStreamRole role = 0; role < STREAM_ROLE_COUNT; role++) {
        const SceneStream stream = kiln_stream_of(mesh, role);
        if (stream.source && stream.stride < stream.size) {
            return SAY(subject, VALUE_INVALID, "%s has a stride of %zu bytes, and values of %u", kiln_stream_name(role),
                       stream.stride, stream.size);
        }
        if (stream.source && stream.stride > PTRDIFF_MAX / mesh->vertex_count) {
            return SAY(subject, VALUE_INVALID, "%s has a stride that is negative, or too large for any array",
                       kiln_stream_name(role));
        }
    }
    return !mesh->tangents.data || mesh->normals.data || SAY(subject, GEOMETRY_MISSING, "its tangents have no normals");
}

static bool check_sampled_uvs(const Subject *subject, const kiln_scene_mesh *mesh) {
    const SceneMaps maps = kiln_scene_maps(&subject->scene->materials.items[mesh->material]);
    for (const kiln_scene_map *map = maps.items; map < maps.items + SCENE_MAP_COUNT; map++) {
        if (map->texture != KILN_NONE && map->uv_set < 2 && !mesh->uvs[map->uv_set].data) {
            return SAY(subject, GEOMETRY_MISSING, "its material samples UV set %u, which it lacks", map->uv_set);
        }
    }
    return true;
}

static bool check_mesh(const Subject *subject, const kiln_scene_mesh *mesh) {
    if (mesh->topology != KILN_SCENE_TRIANGLES) {
        return SAY(subject, TOPOLOGY_UNSUPPORTED, "it is not a list of triangles");
    }
    return check_counts(subject, mesh) &&
           check_choice(subject, "color_format", mesh->color_format, KILN_SCENE_RGBA_BYTE) &&
           check_streams(subject, mesh) &&
           (mesh->uvs[0].data || !mesh->uvs[1].data || SAY(subject, GEOMETRY_MISSING, "it has UV set 1 without 0")) &&
           check_reference(subject, "material", mesh->material, subject->scene->materials.count) &&
           (mesh->material == KILN_NONE || check_sampled_uvs(subject, mesh));
}

// glTF takes only matrices that come apart into a translation, a rotation and a scale.
static bool check_matrix(const Subject *subject, const double values[16]) {
    Matrix matrix;
    memcpy(matrix.m, values, sizeof matrix.m);
    if (!all_within(values, 16, -FLT_MAX, FLT_MAX)) {
        return SAY(subject, TRANSFORM_INVALID, "its matrix is not finite");
    }
    if (values[3] != 0 || values[7] != 0 || values[11] != 0 || values[15] != 1) {
        return SAY(subject, TRANSFORM_INVALID, "its matrix is not affine, or is transposed");
    }
    for (size_t axis = 0; axis < 3; axis++) {
        const double cosine = kiln_dot(kiln_normalize(kiln_matrix_column(&matrix, axis)),
                                       kiln_normalize(kiln_matrix_column(&matrix, (axis + 1) % 3)));
        if (fabs(cosine) > SHEAR_TOLERANCE) {
            return SAY(subject, TRANSFORM_INVALID, "its matrix shears");
        }
    }
    return kiln_matrix_determinant(&matrix) != 0 || SAY(subject, TRANSFORM_INVALID, "its matrix flattens space");
}

static bool check_parts(const Subject *subject, const kiln_scene_node *node) {
    const double *q = node->rotation;
    if (!all_within(node->translation, 3, -FLT_MAX, FLT_MAX) || !all_within(node->scale, 3, -FLT_MAX, FLT_MAX)) {
        return SAY(subject, TRANSFORM_INVALID, "its translation or scale is not finite");
    }
    return fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) <= ROTATION_TOLERANCE ||
           SAY(subject, TRANSFORM_INVALID, "its rotation is not a unit quaternion");
}

static bool check_node(const Subject *subject, const kiln_scene_node *node) {
    const uint32_t meshes = subject->scene->meshes.count;
    const bool has_mesh = node->mesh != KILN_NONE && node->mesh_count;
    if (node->kind == KILN_SCENE_FLIP_ROOT && (has_mesh || node->parent != KILN_NONE)) {
        return SAY(subject, FLIP_ROOT_INVALID, "it is a flip root, and has a %s", has_mesh ? "mesh" : "parent");
    }
    if (has_mesh && (uint64_t)node->mesh + node->mesh_count > meshes) {
        return SAY(subject, REFERENCE_INVALID, "it refers to mesh %u, and the scene has %u",
                   KILN_MAX(node->mesh, meshes), meshes);
    }
    return check_reference(subject, "node", node->parent, subject->scene->nodes.count) &&
           check_choice(subject, "space", node->space, KILN_SPACE_LEFT_CCW) &&
           check_choice(subject, "kind", node->kind, KILN_SCENE_WRAPPER) &&
           (node->use_matrix ? check_matrix(subject, node->matrix) : check_parts(subject, node));
}

bool kiln_scene_check(const kiln_scene *scene, Report *report) {
    if (scene->refused) {
        return REFUSE(report, "a %s that was added is NULL", scene->refused);
    }
    if (scene->names.failed) {
        return false;
    }
    const uint32_t errors_before = report->error_count;
    bool ok = true;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        const Subject subject = {scene, report, KILN_SCENE_PLACE(scene, nodes, i)};
        ok &= check_node(&subject, &scene->nodes.items[i]);
        warn_of_omissions(&subject, scene->nodes.items[i].omitted);
    }
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        const Subject subject = {scene, report, KILN_SCENE_PLACE(scene, meshes, i)};
        ok &= check_mesh(&subject, &scene->meshes.items[i]);
        warn_of_omissions(&subject, scene->meshes.items[i].omitted);
    }
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        const Subject subject = {scene, report, KILN_SCENE_PLACE(scene, materials, i)};
        ok &= check_material(&subject, &scene->materials.items[i]);
        warn_of_omissions(&subject, scene->materials.items[i].omitted);
    }
    for (uint32_t i = 0; i < scene->textures.count; i++) {
        ok &= check_texture(&(Subject){scene, report, KILN_SCENE_PLACE(scene, textures, i)}, &scene->textures.items[i]);
    }
    return ok && report->error_count == errors_before;
}
