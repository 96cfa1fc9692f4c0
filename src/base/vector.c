#include "base/vector.h"

Matrix kiln_matrix_multiply(const Matrix *outer, const Matrix *inner) {
    Matrix product = {{0}};
    for (size_t column = 0; column < 4; column++) {
        for (size_t k = 0; k < 4; k++) {
            for (size_t row = 0; row < 4; row++) {
                product.m[column * 4 + row] += outer->m[k * 4 + row] * inner->m[column * 4 + k];
            }
        }
    }
    return product;
}

Matrix kiln_matrix_compose(const double translation[3], const double rotation[4], const double scale[3]) {
    const double x = rotation[0];
    const double y = rotation[1];
    const double z = rotation[2];
    const double w = rotation[3];
    const Vec3 right = kiln_scale((Vec3){1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)}, scale[0]);
    const Vec3 up = kiln_scale((Vec3){2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)}, scale[1]);
    const Vec3 front = kiln_scale((Vec3){2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}, scale[2]);
    return (Matrix){{right.x, right.y, right.z, 0, up.x, up.y, up.z, 0, front.x, front.y, front.z, 0, translation[0],
                     translation[1], translation[2], 1}};
}

double kiln_matrix_largest_scale(const Matrix *matrix) {
    double largest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        largest = fmax(largest, kiln_length(kiln_matrix_column(matrix, axis)));
    }
    return largest;
}

Matrix kiln_matrix_invert(const Matrix *matrix) {
    const Vec3 axes[] = {kiln_matrix_column(matrix, 0), kiln_matrix_column(matrix, 1), kiln_matrix_column(matrix, 2)};
    const double volume = kiln_dot(axes[0], kiln_cross(axes[1], axes[2]));
    Matrix inverse = KILN_IDENTITY;
    for (size_t i = 0; volume != 0 && isfinite(1 / volume) && i < 3; i++) {
        const Vec3 row = kiln_scale(kiln_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]), 1 / volume);
        inverse.m[i] = row.x;
        inverse.m[4 + i] = row.y;
        inverse.m[8 + i] = row.z;
        inverse.m[12 + i] = -kiln_dot(row, kiln_matrix_column(matrix, 3));
    }
    return inverse;
}

double kiln_matrix_determinant(const Matrix *matrix) {
    return kiln_dot(kiln_matrix_column(matrix, 0),
                    kiln_cross(kiln_matrix_column(matrix, 1), kiln_matrix_column(matrix, 2)));
}

Matrix kiln_normal_matrix(const Matrix *matrix) {
    const double sign = kiln_matrix_determinant(matrix) < 0 ? -1 : 1;
    Matrix result = KILN_IDENTITY;
    for (size_t c = 0; c < 3; c++) {
        const Vec3 column = kiln_scale(
            kiln_cross(kiln_matrix_column(matrix, (c + 1) % 3), kiln_matrix_column(matrix, (c + 2) % 3)), sign);
        result.m[c * 4] = column.x;
        result.m[c * 4 + 1] = column.y;
        result.m[c * 4 + 2] = column.z;
    }
    return result;
}

Matrix kiln_matrix_from(const Matrix *matrix, Vec3 origin) {
    Matrix moved = *matrix;
    moved.m[12] -= origin.x;
    moved.m[13] -= origin.y;
    moved.m[14] -= origin.z;
    return moved;
}
