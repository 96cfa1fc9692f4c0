// A backdrop is an outlier twice over: it is larger than all the smaller surfaces together, and its triangles are far
// coarser than theirs. The walls of a furnished room fail the first test, and a scan with loose specks fails the
// second. Backdrops come in tiers, such as a sky and then a sea, and the density within a tier stays even.
#include "atlas/backdrops.h"

#include "atlas/plane.h"

#include <assert.h>

enum {
    MAX_BACKDROPS = 8, // six sides of a sky box, a sea and the ground
    // A sphere takes about 25. A component of many more is a building or a landscape, and so the scene itself.
    MAX_BACKDROP_CHARTS = 40,
};

// What is left must have this many times more of the triangles than of the area.
static const double MIN_DETAIL_RATIO = 16;
static const double MAX_FOREGROUND_FRACTION = 0.5;

// What counts as one surface.
typedef enum Grain {
    GRAIN_COMPONENT, // a dome is many charts
    GRAIN_CHART,     // a plain may be joined to what stands on it
} Grain;

typedef struct Amount {
    double area;
    double triangles;
    double charts;
} Amount;

typedef struct Candidate {
    Amount own;
    Amount smaller; // all the surfaces after this one
    uint32_t instance;
    uint32_t first_chart;
    uint32_t tier;
} Candidate;

// The largest surfaces, by descending area.
typedef struct Ranking {
    const AtlasInput *input;
    const Charts *charts;
    Grain grain;
    Candidate items[MAX_BACKDROPS + 1];
    uint32_t count;
    Amount others;
    Amount total;
} Ranking;

static Amount sum(Amount a, Amount b) {
    return (Amount){a.area + b.area, a.triangles + b.triangles, a.charts + b.charts};
}

static double chart_area(const Charts *charts, uint32_t chart) {
    double twice = 0;
    for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++) {
        const uint32_t *indices = charts->corner_points + 3 * (size_t)charts->triangles[i];
        twice += kiln_area2(kiln_vec2_load(charts->points + 2 * (size_t)indices[0]),
                            kiln_vec2_load(charts->points + 2 * (size_t)indices[1]),
                            kiln_vec2_load(charts->points + 2 * (size_t)indices[2]));
    }
    return fabs(twice) / 2;
}

static Amount *measure_charts(const Charts *charts, Arena *arena) {
    Amount *amounts = KILN_ALLOC(arena, Amount, charts->count);
    for (uint32_t c = 0; amounts && c < charts->count; c++) {
        amounts[c] = (Amount){chart_area(charts, c), charts->first_triangle[c + 1] - charts->first_triangle[c], 1};
    }
    return amounts;
}

// A component's amount goes to its first chart, and the others are left with none.
static Amount *sum_components(const Charts *charts, const Amount *of_charts, Arena *arena) {
    Amount *amounts = KILN_ZEROED(arena, Amount, charts->count);
    for (uint32_t c = 0; amounts && of_charts && c < charts->count; c++) {
        assert(charts->components[c] <= c);
        amounts[charts->components[c]] = sum(amounts[charts->components[c]], of_charts[c]);
    }
    return amounts;
}

static void rank_candidate(Ranking *ranking, Candidate candidate) {
    if (candidate.own.charts > MAX_BACKDROP_CHARTS) {
        ranking->others = sum(ranking->others, candidate.own);
        return;
    }
    uint32_t at = ranking->count;
    for (; at > 0 && ranking->items[at - 1].own.area < candidate.own.area; at--) {
        ranking->items[at] = ranking->items[at - 1];
    }
    ranking->items[at] = candidate;
    if (ranking->count < MAX_BACKDROPS) {
        ranking->count++;
    } else {
        ranking->others = sum(ranking->others, ranking->items[MAX_BACKDROPS].own);
    }
}

static void rank_surfaces(Ranking *ranking, const Amount *const *amounts) {
    for (uint32_t p = 0; p < ranking->input->instance_count; p++) {
        const AtlasInstance instance = ranking->input->instances[p];
        for (uint32_t c = 0; c < ranking->charts[instance.surface].count; c++) {
            Amount own = amounts[instance.surface][c];
            own.area *= instance.scale * instance.scale;
            rank_candidate(ranking, (Candidate){own, .instance = p, .first_chart = c});
        }
    }
    ranking->total = ranking->others;
    for (uint32_t i = ranking->count; i-- > 0;) {
        ranking->items[i].smaller = ranking->total;
        ranking->total = sum(ranking->total, ranking->items[i].own);
    }
}

// `whole` is the tier and all that is smaller. Fewer triangles than the root of their number are only debris.
static bool ends_tier(const Candidate *last, Amount whole) {
    const Amount rest = last->smaller;
    const double fraction = rest.area / whole.area;
    return rest.area > 0 && last->own.area > rest.area && kiln_is_starved(fraction, rest.triangles) &&
           rest.triangles / whole.triangles > MIN_DETAIL_RATIO * fraction &&
           rest.triangles * rest.triangles >= whole.triangles;
}

static const Charts *charts_of(const Ranking *ranking, const Candidate *candidate) {
    return &ranking->charts[ranking->input->instances[candidate->instance].surface];
}

static void reduce_candidate(const Ranking *ranking, const Candidate *candidate, double fraction,
                             Reductions *reductions) {
    const Charts *charts = charts_of(ranking, candidate);
    for (uint32_t c = candidate->first_chart; c < charts->count; c++) {
        if ((ranking->grain == GRAIN_CHART ? c : charts->components[c]) == candidate->first_chart) {
            reductions->items[reductions->count++] = (Reduction){candidate->instance, c, fraction};
        }
    }
}

static Backdrops reduce_tiers(Ranking *ranking, Arena *arena) {
    assert(ranking->count <= MAX_BACKDROPS);
    double tier_areas[MAX_BACKDROPS] = {0};
    uint32_t tier_count = 0;
    size_t chart_count = 0;
    Amount rest = ranking->total;
    for (Candidate *candidate = ranking->items; candidate < ranking->items + ranking->count; candidate++) {
        candidate->tier = tier_count;
        tier_areas[tier_count] += candidate->own.area;
        chart_count += charts_of(ranking, candidate)->count;
        if (ends_tier(candidate, rest)) {
            rest = candidate->smaller;
            tier_count++;
        }
    }
    Backdrops backdrops = {{tier_count ? KILN_ALLOC(arena, Reduction, chart_count) : NULL, 0}, rest.area};
    if (!backdrops.reductions.items) {
        return backdrops;
    }
    // A little detail beside a dense surface gets little, as it has few of the triangles.
    const double foreground =
        KILN_MIN(MAX_FOREGROUND_FRACTION, MIN_DETAIL_RATIO * rest.triangles / ranking->total.triangles);
    const double tier_limit = rest.area * (1 / foreground - 1) / tier_count;
    for (uint32_t i = 0; i < ranking->count && ranking->items[i].tier < tier_count; i++) {
        const double kept = KILN_MIN(1, tier_limit / tier_areas[ranking->items[i].tier]);
        backdrops.area += ranking->items[i].own.area * kept;
        if (kept < 1) {
            reduce_candidate(ranking, &ranking->items[i], sqrt(kept), &backdrops.reductions);
        }
    }
    return backdrops;
}

Backdrops kiln_find_backdrops(const AtlasInput *input, const Charts *charts, Arena *arena) {
    Arena scratch = {0};
    const Amount **of_charts = KILN_ALLOC(&scratch, const Amount *, input->surface_count);
    const Amount **of_components = KILN_ALLOC(&scratch, const Amount *, input->surface_count);
    for (uint32_t s = 0; !scratch.failed && s < input->surface_count; s++) {
        of_charts[s] = measure_charts(&charts[s], &scratch);
        of_components[s] = sum_components(&charts[s], of_charts[s], &scratch);
    }
    // The grain that takes more area off has found more of the backdrops.
    Backdrops best = {0};
    for (Grain grain = GRAIN_COMPONENT; !scratch.failed && grain <= GRAIN_CHART; grain++) {
        Ranking ranking = {input, charts, .grain = grain};
        rank_surfaces(&ranking, grain == GRAIN_CHART ? of_charts : of_components);
        const Backdrops found = reduce_tiers(&ranking, arena);
        best = found.reductions.count && (!best.reductions.count || found.area < best.area) ? found : best;
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return best;
}
