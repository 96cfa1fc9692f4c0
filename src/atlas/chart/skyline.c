// Skyline Cholesky factorisation. Rows are in the reverse of the order of Cuthill and McKee, "Reducing the Bandwidth of
// Sparse Symmetric Matrices" (1969), without sorting by degree.
#include "atlas/chart/skyline.h"

#include "base/buckets.h"

#include <assert.h>
#include <string.h>

// Breadth first. Returns the last point reached.
static uint32_t number_from(const uint32_t *indices, const Buckets *by_point, uint32_t start, uint32_t *queue,
                            const Skyline *skyline) {
    memset(skyline->row_of, 0xFF, skyline->size * sizeof *skyline->row_of);
    uint32_t count = 1;
    queue[0] = start;
    skyline->row_of[start] = skyline->size - 1;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = by_point->starts[queue[i]]; j < by_point->starts[queue[i] + 1]; j++) {
            const uint32_t *triangle = indices + (size_t)(by_point->members[j] / 3) * 3;
            for (size_t k = 0; k < 3; k++) {
                if (skyline->row_of[triangle[k]] == KILN_NONE) {
                    queue[count++] = triangle[k];
                    skyline->row_of[triangle[k]] = skyline->size - count;
                }
            }
        }
    }
    assert(count == skyline->size);
    return queue[count - 1];
}

static void measure_rows(const uint32_t *indices, uint32_t index_count, Skyline *skyline) {
    for (uint32_t row = 0; row < skyline->size; row++) {
        skyline->first_columns[row] = row;
    }
    for (const uint32_t *triangle = indices; triangle < indices + index_count; triangle += 3) {
        const uint32_t rows[3] = {skyline->row_of[triangle[0]], skyline->row_of[triangle[1]],
                                  skyline->row_of[triangle[2]]};
        const uint32_t lowest = KILN_MIN(rows[0], KILN_MIN(rows[1], rows[2]));
        for (size_t k = 0; k < 3; k++) {
            skyline->first_columns[rows[k]] = KILN_MIN(skyline->first_columns[rows[k]], lowest);
        }
    }
    size_t end = 0;
    for (uint32_t row = 0; row < skyline->size; row++) {
        const uint32_t length = row - skyline->first_columns[row] + 1;
        end += length;
        skyline->diagonals[row] = end - 1;
        skyline->work += (double)length * length;
    }
}

bool kiln_skyline_plan(const uint32_t *indices, uint32_t index_count, uint32_t point_count, Arena *arena,
                       Skyline *skyline) {
    assert(point_count > 0 && index_count % 3 == 0);
    *skyline = (Skyline){.size = point_count,
                         .row_of = KILN_ALLOC(arena, uint32_t, point_count),
                         .first_columns = KILN_ALLOC(arena, uint32_t, point_count),
                         .diagonals = KILN_ALLOC(arena, size_t, point_count)};
    uint32_t *queue = KILN_ALLOC(arena, uint32_t, point_count);
    const Buckets by_point = kiln_buckets_create(arena, indices, index_count, point_count);
    if (arena->failed) {
        return false;
    }
    // Reverse Cuthill-McKee, from a point at one end of the mesh.
    number_from(indices, &by_point, number_from(indices, &by_point, 0, queue, skyline), queue, skyline);
    measure_rows(indices, index_count, skyline);
    return true;
}

// Indexed by column.
static double *row_values(const Skyline *skyline, uint32_t row) {
    return skyline->values + (skyline->diagonals[row] - row);
}

// Four sums in a fixed order: quick, and the same on every processor.
static inline double dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    for (; count >= 4; count -= 4, a += 4, b += 4) {
        for (size_t k = 0; k < 4; k++) {
            sums[k] += a[k] * b[k];
        }
    }
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (size_t k = 0; k < count; k++) {
        sum += a[k] * b[k];
    }
    return sum;
}

// The diagonal is left as its reciprocal.
bool kiln_skyline_factorize(const Skyline *skyline) {
    for (uint32_t row = 0; row < skyline->size; row++) {
        double *values = row_values(skyline, row);
        const uint32_t first = skyline->first_columns[row];
        for (uint32_t column = first; column < row; column++) {
            const double *above = row_values(skyline, column);
            const uint32_t start = KILN_MAX(first, skyline->first_columns[column]);
            values[column] = (values[column] - dot(values + start, above + start, column - start)) * above[column];
        }
        const double pivot = values[row] - dot(values + first, values + first, row - first);
        if (!(pivot > 0)) {
            return false;
        }
        values[row] = 1 / sqrt(pivot);
    }
    return true;
}

void kiln_skyline_solve(const Skyline *skyline, Vec2 *sides) {
    for (uint32_t row = 0; row < skyline->size; row++) {
        const double *values = row_values(skyline, row);
        Vec2 even = sides[row];
        Vec2 odd = {0};
        size_t column = skyline->first_columns[row];
        for (; column + 1 < row; column += 2) {
            even = kiln_sub2(even, kiln_scale2(sides[column], values[column]));
            odd = kiln_sub2(odd, kiln_scale2(sides[column + 1], values[column + 1]));
        }
        if (column < row) {
            even = kiln_sub2(even, kiln_scale2(sides[column], values[column]));
        }
        sides[row] = kiln_scale2(kiln_add2(even, odd), values[row]);
    }
    for (uint32_t row = skyline->size; row-- > 0;) {
        const double *values = row_values(skyline, row);
        const Vec2 solution = sides[row] = kiln_scale2(sides[row], values[row]);
        for (size_t column = skyline->first_columns[row]; column < row; column++) {
            sides[column] = kiln_sub2(sides[column], kiln_scale2(solution, values[column]));
        }
    }
}
