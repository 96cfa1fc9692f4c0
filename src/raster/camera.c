// Aims and frames an orthographic camera.
#include "raster/render.h"

Camera kiln_camera_facing(Vec3 towards_eye) {
    const Vec3 back = kiln_normalize(towards_eye);
    const Vec3 level = {back.z, 0, -back.x};
    const Vec3 right = kiln_length(level) > 1e-9 ? kiln_normalize(level) : (Vec3){1, 0, 0};
    return (Camera){.right = right, .up = kiln_cross(back, right), .forward = kiln_scale(back, -1)};
}

Box kiln_camera_bounds(const Camera *camera, Model model) {
    Box bounds = KILN_EMPTY_BOX;
    for (uint32_t p = 0; p < model.count; p++) {
        const Geometry *geometry = model.instances[p].geometry;
        const Matrix view = kiln_camera_view(camera, &model.instances[p].transform);
        for (size_t c = 0; c < (size_t)geometry->triangle_count * 3; c++) {
            const Vec3 own = kiln_vec3_load(geometry->positions + (size_t)geometry->indices[c] * 3);
            kiln_box_include(&bounds, kiln_transform_point(&view, own));
        }
    }
    return bounds;
}

void kiln_camera_frame(Camera *camera, const Box *bounds) {
    const Vec3 size = kiln_box_size(bounds);
    if (bounds->low.x <= bounds->high.x) {
        const Vec3 middle = kiln_add(bounds->low, kiln_scale(size, 0.5));
        const Vec3 across = kiln_add(kiln_scale(camera->right, middle.x), kiln_scale(camera->up, middle.y));
        camera->origin = kiln_add(camera->origin, kiln_add(across, kiln_scale(camera->forward, middle.z)));
    }
    camera->width = size.x;
    camera->height = size.y;
}

Matrix kiln_camera_view(const Camera *camera, const Matrix *transform) {
    Matrix view = KILN_IDENTITY;
    for (size_t i = 0; i < 4; i++) {
        const Vec3 column = kiln_sub(kiln_matrix_column(transform, i), i == 3 ? camera->origin : (Vec3){0});
        view.m[i * 4] = kiln_dot(column, camera->right);
        view.m[i * 4 + 1] = kiln_dot(column, camera->up);
        view.m[i * 4 + 2] = kiln_dot(column, camera->forward);
    }
    return view;
}
