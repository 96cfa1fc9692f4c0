// The order of the checks, and those of names and budgets.
#include "author/parts/checks.h"

#include "author/parts/checker.h"
#include "author/shapes/making.h"
#include "author/trim/sheet.h"
#include "base/spelling.h"

#include <string.h>

// Each suggestion reads every name, so only the first errors get one.
enum {
    MAX_SUGGESTIONS = 20
};

void kiln_part_diagnose(PartChecker *checker, const kiln_part *part, Code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *rest = kiln_arena_vformat(&checker->scratch, format, arguments);
    va_end(arguments);
    if (rest) {
        kiln_diagnose(checker->report, code, (Place){.name = part->name}, "The part \"%s\" (%s%slevel %zu) %s%s",
                      part->name, part->origin ? part->origin : "", part->origin ? ", " : "", checker->level, rest,
                      kiln_text_ends_folded(rest, "?") ? "" : ".");
    }
}

static void report_unknown(PartChecker *checker, const kiln_part *part, Code code) {
    const bool is_strip = code == CODE_PART_STRIP_UNKNOWN;
    const char *name = is_strip ? part->strip : part->parent;
    size_t count = is_strip ? kiln_sheet_strip_count(checker->sheet) : checker->asset->parts.count;
    count = checker->report->error_count < MAX_SUGGESTIONS ? count : 0;
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; i < count; i++) {
        const char *known = is_strip ? kiln_sheet_strip_name(checker->sheet, i) : checker->asset->parts.items[i]->name;
        if (known && known != part->name) {
            kiln_suggest(&suggestion, known, strlen(known));
        }
    }
    kiln_part_diagnose(checker, part, code, "has the unknown %s \"%s\"%s", is_strip ? "strip" : "parent", name,
                       suggestion.question);
}

static void check_names(PartChecker *checker) {
    const kiln_asset *asset = checker->asset;
    for (uint32_t i = 0; i < asset->parts.count; i++) {
        const kiln_part *part = asset->parts.items[i];
        const kiln_part *first = asset->parts.items[kiln_asset_find(asset, part->name)];
        if (!*part->name) {
            kiln_part_diagnose(checker, part, CODE_PART_NAME_INVALID, "has no name; it is part %u", i + 1);
        } else if (first != part) {
            kiln_part_diagnose(checker, part, CODE_PART_NAME_DUPLICATE, "has the name of an earlier part%s%s",
                               first->origin ? ", from " : "", first->origin ? first->origin : "");
        }
        if (part->parent && kiln_asset_find(asset, part->parent) == KILN_NONE) {
            report_unknown(checker, part, CODE_PART_PARENT_UNKNOWN);
        }
        if (part->strip && checker->sheet && kiln_sheet_find(checker->sheet, part->strip) == KILN_NONE) {
            report_unknown(checker, part, CODE_PART_STRIP_UNKNOWN);
        }
    }
}

// One error for each loop, and none for the parts that only hang from one.
static void check_loops(PartChecker *checker, const PartLineage *lineage) {
    const kiln_asset *asset = checker->asset;
    uint32_t *walks = KILN_ZEROED(&checker->scratch, uint32_t, asset->parts.count);
    for (uint32_t first = 0; !checker->scratch.failed && first < asset->parts.count; first++) {
        uint32_t at = first;
        for (; at != KILN_NONE && !walks[at]; at = lineage->parents[at]) {
            walks[at] = first + 1;
        }
        if (at != KILN_NONE && walks[at] == first + 1) {
            const kiln_part *part = asset->parts.items[at];
            kiln_part_diagnose(checker, part, CODE_PART_PARENT_LOOP, "is its own ancestor, through \"%s\"",
                               part->parent);
        }
    }
}

// Counts the cuts that repeat its strip too.
static size_t drawn_triangles(PartChecker *checker, const kiln_part *part) {
    const size_t uncut = kiln_shape_triangle_count(part->shape);
    const uint32_t strip =
        uncut && part->strip && checker->sheet ? kiln_sheet_find(checker->sheet, part->strip) : KILN_NONE;
    if (strip == KILN_NONE) {
        return uncut;
    }
    kiln_shape *shape = kiln_shape_copy(part->shape);
    if (!shape) {
        checker->scratch.failed = true;
        return uncut;
    }
    kiln_sheet_map(checker->sheet, strip, shape);
    checker->scratch.failed |= shape->failure.out_of_memory;
    const size_t triangles = kiln_shape_fault(shape) ? uncut : kiln_shape_triangle_count(shape);
    kiln_shape_destroy(shape);
    return triangles;
}

static void check_budget(PartChecker *checker) {
    const kiln_asset *asset = checker->asset;
    const kiln_part *largest = NULL;
    size_t most = 0;
    size_t total = 0;
    for (uint32_t i = 0; asset->budget && i < asset->parts.count; i++) {
        const size_t triangles = drawn_triangles(checker, asset->parts.items[i]);
        if (triangles > most) {
            largest = asset->parts.items[i];
            most = triangles;
        }
        total += triangles;
    }
    if (largest && total > asset->budget) {
        kiln_diagnose(
            checker->report, CODE_PARTS_OVER_BUDGET, (Place){.name = asset->name},
            "Level %zu has %zu triangles, and a budget of %zu. Its largest part is \"%s\" (%s%s%zu triangles).",
            checker->level, total, asset->budget, largest->name, largest->origin ? largest->origin : "",
            largest->origin ? ", " : "", most);
    }
}

// False when memory runs out.
static bool check_level(PartChecker *checker) {
    const uint32_t errors = checker->report->error_count;
    const PartLineage lineage = kiln_asset_lineage(checker->asset, &checker->scratch);
    check_names(checker);
    check_loops(checker, &lineage);
    kiln_check_part_values(checker);
    if (errors == checker->report->error_count && !checker->scratch.failed) {
        kiln_check_floating(checker, &lineage);
    }
    check_budget(checker);
    const bool had_memory = !checker->scratch.failed;
    kiln_arena_free(&checker->scratch);
    return had_memory;
}

static bool lights_a_part(const kiln_asset *asset, const char *glob) {
    for (uint32_t i = 0; i < asset->parts.count; i++) {
        const kiln_part *part = asset->parts.items[i];
        if (part->shape && kiln_glob_matches(glob, part->name)) {
            return true;
        }
    }
    return false;
}

static bool has_rule(const kiln_asset *asset, const char *glob) {
    for (uint32_t i = 0; i < asset->glows.count; i++) {
        if (strcmp(asset->glows.items[i].glob, glob) == 0) {
            return true;
        }
    }
    return false;
}

// A coarse level may leave out the parts that glow, so a rule need match at only one of the levels that have it.
static void check_glow(const kiln_asset *const *levels, size_t count, size_t level, const char *glob, Report *report) {
    for (size_t other = 0; other < count; other++) {
        if (has_rule(levels[other], glob) && (other < level || lights_a_part(levels[other], glob))) {
            return;
        }
    }
    kiln_diagnose(report, CODE_GLOW_UNMATCHED, (Place){.name = glob},
                  "The glow rule \"%s\" matches no part that has a shape, at any level.", glob);
}

bool kiln_assets_check(const kiln_asset *const *levels, size_t count, const kiln_sheet *sheet, Report *report) {
    const uint32_t errors = report->error_count;
    for (size_t level = 0; level < count; level++) {
        PartChecker checker = {levels[level], level, sheet, .report = report};
        if (!levels[level] || levels[level]->arena.failed || !check_level(&checker)) {
            return false;
        }
    }
    for (size_t level = 0; level < count; level++) {
        for (uint32_t i = 0; i < levels[level]->glows.count; i++) {
            check_glow(levels, count, level, levels[level]->glows.items[i].glob, report);
        }
    }
    return report->error_count == errors;
}
