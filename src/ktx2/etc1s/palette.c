// An endpoint's four colours, and hill climbing to the endpoint that suits some texels.
#include "ktx2/etc.h"
#include "ktx2/etc1s/model.h"

#include <assert.h>

static uint8_t channel_of(const Endpoint *endpoint, uint32_t step, size_t channel) {
    const int size = ETC_STEPS[endpoint->table][step == 0 || step == 3];
    const int value = (endpoint->color[channel] << 3 | endpoint->color[channel] >> 2) + (step < 2 ? -size : size);
    return (uint8_t)KILN_MIN(KILN_MAX(value, 0), 255);
}

EndpointColors kiln_endpoint_colors(const Endpoint *endpoint, uint8_t alpha) {
    EndpointColors colors;
    for (uint32_t step = 0; step < 4; step++) {
        colors.rgba[step] = (uint32_t)alpha << 24;
        for (size_t channel = 0; channel < 3; channel++) {
            colors.rgba[step] |= (uint32_t)channel_of(endpoint, step, channel) << channel * 8;
        }
    }
    return colors;
}

void kiln_endpoint_update(Endpoint *endpoint, const Metric *metric) {
    for (uint32_t step = 0; step < 4; step++) {
        const float color[] = {channel_of(endpoint, step, 0), channel_of(endpoint, step, 1),
                               channel_of(endpoint, step, 2)};
        for (size_t axis = 0; axis < 3; axis++) {
            const float *weights = metric->axes[axis];
            endpoint->palette[step][axis] = weights[0] * color[0] + weights[1] * color[1] + weights[2] * color[2];
        }
    }
}

// The squared distance from each step's mean texel, which differs from the error by the same for every endpoint.
static float misfit(const Endpoint *endpoint, const StepSums *sums, const float means[4][3]) {
    float total = 0;
    for (size_t step = 0; step < 4; step++) {
        const float gap[] = {endpoint->palette[step][0] - means[step][0], endpoint->palette[step][1] - means[step][1],
                             endpoint->palette[step][2] - means[step][2]};
        total += sums->counts[step] * (gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2]);
    }
    return total;
}

float kiln_endpoint_climb(Endpoint *endpoint, const Metric *metric, const StepSums *sums, bool may_change_table) {
    assert(endpoint->table < ETC_TABLE_COUNT && (endpoint->color[0] | endpoint->color[1] | endpoint->color[2]) < 32);
    enum {
        MAX_ROUNDS = 12
    };
    static const int8_t MOVES[][4] = {{1, 1, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0},
                                      {0, 0, 1, 0}, {1, 0, 1, 0}, {1, 1, 0, 0}, {0, 1, 1, 0}};
    float means[4][3];
    for (size_t i = 0; i < 12; i++) {
        means[i / 3][i % 3] = sums->counts[i / 3] > 0 ? sums->sums[i / 3][i % 3] / sums->counts[i / 3] : 0;
    }
    float least = misfit(endpoint, sums, means);
    bool has_moved = true;
    for (int round = 0; has_moved && round < MAX_ROUNDS; round++) {
        const Endpoint from = *endpoint;
        has_moved = false;
        for (size_t i = 0; i < (endpoint->is_grey ? 2 : KILN_COUNT_OF(MOVES)) * 2; i++) {
            const int8_t *move = MOVES[i / 2];
            const int sign = i % 2 ? -1 : 1;
            Endpoint trial = {{(uint8_t)(from.color[0] + sign * move[0]), (uint8_t)(from.color[1] + sign * move[1]),
                               (uint8_t)(from.color[2] + sign * move[2])},
                              (uint8_t)(from.table + sign * move[3]),
                              .is_grey = from.is_grey};
            if ((trial.color[0] | trial.color[1] | trial.color[2]) > 31 || trial.table >= ETC_TABLE_COUNT ||
                (move[3] && !may_change_table)) {
                continue;
            }
            kiln_endpoint_update(&trial, metric);
            const float error = misfit(&trial, sums, means);
            if (error < least) {
                least = error;
                *endpoint = trial;
                has_moved = true;
            }
        }
    }
    return least;
}
