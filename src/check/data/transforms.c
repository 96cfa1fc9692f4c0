// The rotations and matrices of nodes.
#include "base/vector.h"
#include "check/data/data.h"

typedef struct Parts {
    double translation[3];
    double rotation[4];
    double scale[3];
} Parts;

// Engines and validators hold matrices in single precision, which shows in those that scale by hundreds.
static double single(double value) {
    return (float)value;
}

static double quaternion_length(const double *q) {
    return hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
}

static void normalize_rotation(const double *from, double *to) {
    const double length = quaternion_length(from);
    for (size_t c = 0; c < 4; c++) {
        to[c] = length > 0 && isfinite(length) ? from[c] / length : c == 3;
    }
}

// Shepperd's method, which starts from the largest component. Not of unit length if the axes are skewed.
static void rotation_of(const Vec3 axes[3], double *q) {
    double m[3][3];
    for (size_t c = 0; c < 3; c++) {
        m[c][0] = single(axes[c].x);
        m[c][1] = single(axes[c].y);
        m[c][2] = single(axes[c].z);
    }
    const double trace = m[0][0] + m[1][1] + m[2][2];
    if (trace > 0) {
        q[3] = sqrt(trace + 1) / 2;
        for (size_t i = 0; i < 3; i++) {
            q[i] = (m[(i + 1) % 3][(i + 2) % 3] - m[(i + 2) % 3][(i + 1) % 3]) / (4 * q[3]);
        }
        return;
    }
    size_t i = m[1][1] > m[0][0] ? 1 : 0;
    i = m[2][2] > m[i][i] ? 2 : i;
    const size_t j = (i + 1) % 3;
    const size_t k = (i + 2) % 3;
    q[i] = sqrt(m[i][i] - m[j][j] - m[k][k] + 1) / 2;
    q[j] = (m[i][j] + m[j][i]) / (4 * q[i]);
    q[k] = (m[i][k] + m[k][i]) / (4 * q[i]);
    q[3] = (m[j][k] - m[k][j]) / (4 * q[i]);
}

static Parts decompose(const Matrix *matrix) {
    Parts parts;
    Vec3 axes[3];
    for (size_t c = 0; c < 3; c++) {
        const double sign = c == 0 && kiln_matrix_determinant(matrix) < 0 ? -1 : 1;
        parts.translation[c] = matrix->m[12 + c];
        parts.scale[c] = sign * kiln_length(kiln_matrix_column(matrix, c));
        axes[c] = kiln_scale(kiln_normalize(kiln_matrix_column(matrix, c)), sign);
    }
    // An axis that is scaled to nothing follows from the others.
    for (size_t c = 0; c < 3; c++) {
        const Vec3 next = axes[(c + 1) % 3];
        const Vec3 last = axes[(c + 2) % 3];
        const Vec3 across = kiln_normalize(kiln_cross(next, last));
        if (parts.scale[c] == 0) {
            axes[c] = kiln_length(across) > 0 ? across : kiln_perpendicular(kiln_length(next) > 0 ? next : last);
        }
    }
    rotation_of(axes, parts.rotation);
    return parts;
}

static double largest_column_sum(const Matrix *matrix) {
    double largest = 0;
    for (const double *m = matrix->m; m < matrix->m + 16; m += 4) {
        largest = fmax(largest, fabs(single(m[0])) + fabs(single(m[1])) + fabs(single(m[2])) + fabs(single(m[3])));
    }
    return largest;
}

// The measure and the tolerance give the Khronos validator's verdicts.
static const char *fault_of_matrix(const Matrix *matrix, const Parts *parts) {
    if (matrix->m[3] != 0 || matrix->m[7] != 0 || matrix->m[11] != 0 || (float)matrix->m[15] != 1) {
        return "has a last row other than 0, 0, 0, 1";
    }
    if (kiln_matrix_determinant(matrix) == 0) {
        return "flattens space";
    }
    const double *r = parts->rotation;
    const double q[4] = {single(r[0]), single(r[1]), single(r[2]), single(r[3])};
    Matrix rebuilt = *matrix;
    for (size_t i = 0; i < 3; i++) {
        const size_t j = (i + 1) % 3;
        const size_t k = (i + 2) % 3;
        rebuilt.m[i * 4 + i] = single(parts->scale[i]) * single(1 - 2 * (q[j] * q[j] + q[k] * q[k]));
        rebuilt.m[i * 4 + j] = single(parts->scale[i]) * single(2 * (q[i] * q[j] + q[k] * q[3]));
        rebuilt.m[i * 4 + k] = single(parts->scale[i]) * single(2 * (q[i] * q[k] - q[j] * q[3]));
    }
    return fabs(largest_column_sum(&rebuilt) - largest_column_sum(matrix)) < 5e-5 ? NULL : "shears";
}

static void examine_matrix(const Checker *checker, uint32_t index) {
    Transform *transform = &checker->document->nodes.items[index].transform;
    Matrix matrix;
    for (size_t i = 0; i < 16; i++) {
        matrix.m[i] =
            i < 12 && isfinite(single(transform->matrix[i])) ? single(transform->matrix[i]) : transform->matrix[i];
    }
    Parts parts = decompose(&matrix);
    const char *fault = fault_of_matrix(&matrix, &parts);
    const Place place = kiln_place(checker->document, KIND_NODE, index);
    if (!isfinite(fabs(parts.scale[0]) + parts.scale[1] + parts.scale[2])) {
        kiln_find_blocking(checker->report, CODE_MATRIX_NOT_TRS, place, "its matrix is too large to have a scale");
    } else if (fault && kiln_find(checker->report, CODE_MATRIX_NOT_TRS, place,
                                  "its matrix %s, so is not a translation, rotation and scale", fault)) {
        normalize_rotation(parts.rotation, parts.rotation);
        const Parts *kept = KILN_COPY(kiln_document_arena(checker->document), Parts, &parts, 1);
        *transform = kept ? (Transform){NULL, kept->translation, kept->rotation, kept->scale} : *transform;
    }
}

static void examine_rotation(const Checker *checker, uint32_t index) {
    Transform *transform = &checker->document->nodes.items[index].transform;
    const double *q = transform->rotation;
    const double length = quaternion_length(q);
    const double largest = fmax(fmax(fabs(q[0]), fabs(q[1])), fmax(fabs(q[2]), fabs(q[3])));
    if ((fabs(length - 1) > KILN_ROTATION_TOLERANCE || largest > 1) &&
        kiln_find(checker->report, CODE_ROTATION_NOT_UNIT, kiln_place(checker->document, KIND_NODE, index),
                  "its rotation has a length of %.9g", length)) {
        double unit[4];
        normalize_rotation(q, unit);
        transform->rotation = KILN_COPY(kiln_document_arena(checker->document), double, unit, 4);
    }
}

void kiln_examine_transforms(const Checker *checker, Arena *scratch) {
    (void)scratch;
    for (uint32_t i = 0; i < checker->document->nodes.count; i++) {
        if (checker->document->nodes.items[i].transform.matrix) {
            examine_matrix(checker, i);
        }
        if (checker->document->nodes.items[i].transform.rotation) {
            examine_rotation(checker, i);
        }
    }
}
