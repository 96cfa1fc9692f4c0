// Removes keys greedily: from each kept key, a galloping search finds a distant key that interpolation can reach within
// the tolerance. Rotations are compared along their slerp arcs.
#include "bake/clips/thinning.h"

#include "base/quaternion.h"

#include <assert.h>

// Keys stay within a quarter turn of each other, so that no engine can take the other way round.
static const double MIN_COSINE = 0.707;

// The chord of the turn between them, on the unit circle. Their lengths do not matter.
static double turn_between(Quaternion a, Quaternion b) {
    const double both = kiln_quaternion_dot(a, b);
    const double sine_squared = 1 - both * both / (kiln_quaternion_dot(a, a) * kiln_quaternion_dot(b, b));
    return sine_squared > 0 ? 2 * sqrt(sine_squared) : 0;
}

static double cosine_between(Quaternion a, Quaternion b) {
    return kiln_quaternion_dot(a, b) / sqrt(kiln_quaternion_dot(a, a) * kiln_quaternion_dot(b, b));
}

// Series, as libm's results differ between systems. Both are good to 1e-10 for angles up to 45 degrees.
static double sine_over_angle(double angle) {
    const double x = angle * angle;
    return 1 + x * (-1. / 6 + x * (1. / 120 + x * (-1. / 5040 + x * (1. / 362880 - x * (1. / 39916800)))));
}

static double angle_of(double cosine) {
    const double half = sqrt((1 + KILN_MIN(cosine, 1)) / 2);
    const double x = (1 - half) / (1 + half); // the squared tangent of a quarter of it
    return 4 * sqrt(x) * (1 + x * (-1. / 3 + x * (1. / 5 + x * (-1. / 7 + x * (1. / 9 + x * (-1. / 11 + x / 13))))));
}

// From `value` to the point a fraction `t` of the way from a to b.
static double distance_from_line(const Curve *curve, const float *a, const float *b, double t, const float *value) {
    double total = 0;
    for (size_t c = 0; c < curve->keys.width; c++) {
        const double gap = fabs(a[c] + t * ((double)b[c] - a[c]) - value[c]);
        total = curve->motion == MOTION_SCALE ? KILN_MAX(total, gap)
                                              : total + (curve->motion == MOTION_WEIGHTS ? gap : gap * gap);
    }
    return curve->motion == MOTION_TRANSLATION ? sqrt(total) : total;
}

double kiln_key_distance(const Curve *curve, const float *a, const float *b) {
    return curve->motion == MOTION_ROTATION ? turn_between(kiln_quaternion_load(a), kiln_quaternion_load(b))
                                            : distance_from_line(curve, a, a, 0, b);
}

const float *kiln_key_value(const Curve *curve, size_t key) {
    const size_t row = curve->keys.interpolation == INTERPOLATION_CUBIC ? key * 3 + 1 : key;
    return curve->keys.values + row * curve->keys.width;
}

// The most that the tangents add between a key and the one before it.
static double spline_overshoot(const Curve *curve, size_t key) {
    const Keyframes *keys = &curve->keys;
    const float *leaving = keys->values + (key * 3 - 1) * keys->width;
    double slopes = 0;
    for (size_t c = 0; c < (size_t)keys->width * 2; c++) {
        slopes += fabsf(leaving[c]);
    }
    if (curve->motion != MOTION_ROTATION) {
        return slopes * (keys->times[key] - keys->times[key - 1]) / 4;
    }
    // A spline does not take the short way, so a change of sign is a whole turn.
    const bool flips = kiln_quaternion_dot(kiln_quaternion_load(kiln_key_value(curve, key - 1)),
                                           kiln_quaternion_load(kiln_key_value(curve, key))) < 0;
    return flips ? 2 : slopes * (keys->times[key] - keys->times[key - 1]) / 2;
}

double kiln_curve_distance(const Curve *curve, const float *value) {
    double furthest = 0;
    double overshoot = 0;
    for (size_t k = 0; k < curve->keys.count; k++) {
        const double distance = kiln_key_distance(curve, value, kiln_key_value(curve, k));
        furthest = KILN_MAX(furthest, distance);
        if (k && curve->keys.interpolation == INTERPOLATION_CUBIC) {
            overshoot = fmax(overshoot, spline_overshoot(curve, k));
        }
    }
    return furthest + overshoot;
}

double kiln_widest_step_cosine(const Curve *curve) {
    double least = 1;
    const bool turns = curve->motion == MOTION_ROTATION && curve->keys.interpolation == INTERPOLATION_LINEAR;
    for (size_t k = 1; turns && k < curve->keys.count; k++) {
        const double cosine = fabs(cosine_between(kiln_quaternion_load(kiln_key_value(curve, k - 1)),
                                                  kiln_quaternion_load(kiln_key_value(curve, k))));
        least = KILN_MIN(least, cosine);
    }
    return least;
}

static double arc_error(const Curve *curve, size_t from, size_t to, double tolerance) {
    const float *times = curve->keys.times;
    const Quaternion a = kiln_quaternion_load(kiln_key_value(curve, from));
    const Quaternion b = kiln_quaternion_load(kiln_key_value(curve, to));
    const double cosine = cosine_between(a, b);
    if (fabs(cosine) < MIN_COSINE) {
        return INFINITY;
    }
    const double angle = angle_of(fabs(cosine));
    const double bulge = sqrt(2 / (1 + fabs(cosine))); // two arcs can be further apart than their ends
    double worst = 0;
    for (size_t k = from + 1; k < to && worst <= tolerance; k++) {
        const double t = ((double)times[k] - times[from]) / ((double)times[to] - times[from]);
        const double of_a = (1 - t) * sine_over_angle((1 - t) * angle);
        const double of_b = (cosine < 0 ? -t : t) * sine_over_angle(t * angle);
        const Quaternion blend = {of_a * a.x + of_b * b.x, of_a * a.y + of_b * b.y, of_a * a.z + of_b * b.z,
                                  of_a * a.w + of_b * b.w};
        const double distance = bulge * turn_between(blend, kiln_quaternion_load(kiln_key_value(curve, k)));
        worst = KILN_MAX(worst, distance);
    }
    return worst;
}

// The error of leaving out the keys between two. Stops early once past the tolerance.
static double span_error(const Curve *curve, size_t from, size_t to, double tolerance) {
    assert(from < to && to < curve->keys.count);
    const bool steps = curve->keys.interpolation == INTERPOLATION_STEP;
    if (curve->motion == MOTION_ROTATION && !steps) {
        return arc_error(curve, from, to, tolerance);
    }
    const float *times = curve->keys.times;
    const float *a = kiln_key_value(curve, from);
    double worst = 0;
    for (size_t k = from + 1; k < to && worst <= tolerance; k++) {
        const double t = ((double)times[k] - times[from]) / ((double)times[to] - times[from]);
        const float *value = kiln_key_value(curve, k);
        const double distance = steps ? kiln_key_distance(curve, a, value)
                                      : distance_from_line(curve, a, kiln_key_value(curve, to), t, value);
        worst = KILN_MAX(worst, distance);
    }
    return worst;
}

// Doubles the span until it fails, then halves the gap.
static size_t next_key(const Curve *curve, size_t from, double tolerance, double *error) {
    const size_t count = curve->keys.count;
    size_t good = from + 1;
    size_t bad = count;
    *error = 0;
    while (bad - good > 1) {
        const size_t to = bad == count ? KILN_MIN(good + (good - from), count - 1) : good + (bad - good) / 2;
        const double found = span_error(curve, from, to, tolerance);
        *(found <= tolerance ? &good : &bad) = to;
        *error = found <= tolerance ? found : *error;
    }
    return good;
}

double kiln_thin_keys(const Curve *curve, double tolerance, Indices *kept) {
    assert(curve->keys.count >= 1 && curve->keys.interpolation != INTERPOLATION_CUBIC);
    double worst = 0;
    kept->items[0] = 0;
    kept->count = 1;
    for (size_t key = 0; key + 1 < curve->keys.count;) {
        double error;
        key = next_key(curve, key, tolerance, &error);
        kept->items[kept->count++] = (uint32_t)key;
        worst = KILN_MAX(worst, error);
    }
    return worst;
}
