// A backdrop is an outlier twice over: each of its charts is larger than all the smaller charts together, and its
// triangles are far coarser than theirs. The walls of a furnished room fail the first test, and a scan with loose
// specks fails the second. Backdrops come in tiers, such as a sky and then a sea, and the density within a tier stays
// even.
#include "atlas/backdrops.h"

#include <math.h>

// What is left must have this many times more of the triangles than of the area. That is also its least gain.
static const double MIN_DETAIL_RATIO = 8;
static const double MAX_FOREGROUND_FRACTION = 0.5;

typedef struct Amount {
    double area;
    double triangles;
} Amount;

typedef struct Candidate {
    Amount own;
    Amount smaller; // all the charts after this one
    uint32_t placement;
    uint32_t chart;
} Candidate;

// The largest charts, by descending area.
typedef struct Ranking {
    Candidate items[KILN_MAX_BACKDROP_CHARTS + 1];
    uint32_t count;
    Amount others;
} Ranking;

static Amount sum(Amount a, Amount b) {
    return (Amount){a.area + b.area, a.triangles + b.triangles};
}

static double chart_area(const Charts *charts, uint32_t chart) {
    double twice = 0;
    for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++) {
        const uint32_t *corners = charts->corner_points + 3 * (size_t)charts->triangles[i];
        const float *a = charts->points + 2 * (size_t)corners[0], *b = charts->points + 2 * (size_t)corners[1];
        const float *c = charts->points + 2 * (size_t)corners[2];
        twice += ((double)b[0] - a[0]) * ((double)c[1] - a[1]) - ((double)b[1] - a[1]) * ((double)c[0] - a[0]);
    }
    return fabs(twice) / 2;
}

static void rank_chart(Ranking *ranking, Candidate candidate) {
    uint32_t at = ranking->count;
    for (; at > 0 && ranking->items[at - 1].own.area < candidate.own.area; at--) {
        ranking->items[at] = ranking->items[at - 1];
    }
    ranking->items[at] = candidate;
    if (ranking->count < KILN_MAX_BACKDROP_CHARTS) {
        ranking->count++;
    } else {
        ranking->others = sum(ranking->others, ranking->items[KILN_MAX_BACKDROP_CHARTS].own);
    }
}

// Returns the amount of the whole scene.
static Amount rank_charts(const AtlasInput *input, const Charts *charts, Ranking *ranking) {
    for (uint32_t p = 0; p < input->placement_count; p++) {
        const Charts *own = &charts[input->placements[p].surface];
        const double scale = input->placements[p].scale;
        for (uint32_t c = 0; c < own->count; c++) {
            const Amount amount = {chart_area(own, c) * scale * scale,
                                   own->first_triangle[c + 1] - own->first_triangle[c]};
            rank_chart(ranking, (Candidate){amount, .placement = p, .chart = c});
        }
    }
    Amount total = ranking->others;
    for (uint32_t i = ranking->count; i-- > 0;) {
        ranking->items[i].smaller = total;
        total = sum(total, ranking->items[i].own);
    }
    return total;
}

// `whole` is the tier and all that is smaller.
static bool ends_tier(const Candidate *last, Amount whole) {
    const Amount rest = last->smaller;
    const double fraction = rest.area / whole.area;
    return rest.area > 0 && last->own.area > rest.area && kiln_is_starved(fraction, rest.triangles) &&
           rest.triangles / whole.triangles > MIN_DETAIL_RATIO * fraction;
}

Backdrops kiln_find_backdrops(const AtlasInput *input, const Charts *charts, Arena *arena) {
    Ranking ranking = {0};
    const Amount total = rank_charts(input, charts, &ranking);
    uint32_t tier_of[KILN_MAX_BACKDROP_CHARTS];
    double tier_areas[KILN_MAX_BACKDROP_CHARTS] = {0};
    uint32_t tier_count = 0;
    uint32_t chart_count = 0;
    Amount rest = total;
    for (uint32_t i = 0; i < ranking.count; i++) {
        tier_of[i] = tier_count;
        tier_areas[tier_count] += ranking.items[i].own.area;
        if (ends_tier(&ranking.items[i], rest)) {
            rest = ranking.items[i].smaller;
            chart_count = i + 1;
            tier_count++;
        }
    }
    Reduction *reductions = tier_count ? KILN_ALLOC(arena, Reduction, chart_count) : NULL;
    if (!reductions) {
        return (Backdrops){.area = total.area};
    }
    // A few specks beside a dense surface get little, as they have little of the triangles.
    const double foreground = KILN_MIN(MAX_FOREGROUND_FRACTION, MIN_DETAIL_RATIO * rest.triangles / total.triangles);
    const double tier_limit = rest.area * (1 / foreground - 1) / tier_count;
    Backdrops backdrops = {{reductions, 0}, rest.area};
    for (uint32_t i = 0; i < chart_count; i++) {
        const Candidate *candidate = &ranking.items[i];
        const double kept = KILN_MIN(1, tier_limit / tier_areas[tier_of[i]]);
        backdrops.area += candidate->own.area * kept;
        if (kept < 1) {
            reductions[backdrops.reductions.count++] = (Reduction){candidate->placement, candidate->chart, sqrt(kept)};
        }
    }
    return backdrops;
}
