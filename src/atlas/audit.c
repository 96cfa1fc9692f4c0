// Intersects the triangles with evenly spaced rows and columns, and sweeps each line's spans for overlaps and gaps.
#include "atlas/audit.h"

#include "base/array.h"
#include "base/vector.h"

#include <assert.h>
#include <stdlib.h>

enum {
    LINES = 64,          // along each axis
    MAX_SPANS = 1 << 19, // bounds the work on a heap of slivers
};

// Of a line from its cell's edge: no round number, so that lines miss the vertices of a regular layout.
static const double OFFSET = 0.381966;

typedef struct Crossing {
    float at;
    float position[3];
} Crossing;

// The stretch of a line that one triangle covers.
typedef struct Span {
    uint32_t line;
    uint32_t number;
    Crossing from;
    Crossing to;
} Span;

typedef struct Scan {
    KILN_ARRAY(Span) spans;
    Box bounds;
    bool failed;
} Scan;

static Crossing cross(const AuditPart *part, size_t low, size_t high, size_t axis, double level) {
    const float *a = part->uvs + low * 2;
    const float *b = part->uvs + high * 2;
    const double t = (level - a[axis]) / ((double)b[axis] - a[axis]);
    Crossing crossing = {.at = (float)(a[!axis] + t * ((double)b[!axis] - a[!axis]))};
    kiln_vec3_store(crossing.position, kiln_add(kiln_scale(kiln_vec3_load(part->positions + low * 3), 1 - t),
                                                kiln_scale(kiln_vec3_load(part->positions + high * 3), t)));
    return crossing;
}

static void scan_triangle(Scan *scan, const AuditPart *part, const uint32_t *indices, uint32_t axis) {
    size_t v[] = {indices[0], indices[1], indices[2]};
    const float *levels = part->uvs + axis;
    for (size_t step = 0; step < 3; step++) {
        size_t *pair = v + step % 2;
        const size_t first = pair[0];
        if (levels[first * 2] > levels[pair[1] * 2]) {
            pair[0] = pair[1];
            pair[1] = first;
        }
    }
    assert(levels[v[0] * 2] <= levels[v[1] * 2] && levels[v[1] * 2] <= levels[v[2] * 2]);
    for (uint32_t line = (uint32_t)((double)levels[v[0] * 2] * LINES + 1 - OFFSET);
         (line + OFFSET) / LINES < levels[v[2] * 2] && scan->spans.count < MAX_SPANS; line++) {
        const double level = (line + OFFSET) / LINES;
        const size_t side = level >= levels[v[1] * 2];
        const Crossing a = cross(part, v[0], v[2], axis, level);
        const Crossing b = cross(part, v[side], v[side + 1], axis, level);
        const Span span = {line * 2 + axis, scan->spans.count, a.at < b.at ? a : b, a.at < b.at ? b : a};
        if (span.from.at < span.to.at) {
            kiln_box_include(&scan->bounds, kiln_vec3_load(a.position));
            scan->failed |= !KILN_PUSH(scan->spans, span);
        }
    }
}

static bool is_in_square(const AuditPart *part) {
    const float slack = 0.001F;
    bool inside = true;
    for (uint32_t i = 0; inside && i < part->index_count; i++) {
        const float *uv = part->uvs + (size_t)part->indices[i] * 2;
        inside = uv[0] >= -slack && uv[0] <= 1 + slack && uv[1] >= -slack && uv[1] <= 1 + slack;
    }
    return inside;
}

static int compare_spans(const void *a, const void *b) {
    const Span *first = a;
    const Span *second = b;
    if (first->line != second->line) {
        return first->line < second->line ? -1 : 1;
    }
    const bool is_before =
        first->from.at != second->from.at ? first->from.at < second->from.at : first->number < second->number;
    return is_before ? -1 : 1;
}

// Where the surface carries on across a gap, no foreign light can bleed in.
static Audit sweep(const Scan *scan) {
    const double narrow = 0.99 * KILN_AUDIT_GUTTER / KILN_AUDIT_SIZE;
    const double apart = kiln_box_longest_side(&scan->bounds) / 100;
    Audit audit = {0};
    double length = 0;
    const Span *furthest = NULL;
    for (const Span *span = scan->spans.items; span < scan->spans.items + scan->spans.count; span++) {
        length += span->to.at - span->from.at;
        if (furthest && furthest->line == span->line) {
            const double gap = span->from.at - furthest->to.at;
            const bool is_gutter =
                gap > -narrow && kiln_length(kiln_sub(kiln_vec3_load(span->from.position),
                                                      kiln_vec3_load(furthest->to.position))) > apart;
            audit.overlap += gap < 0 ? KILN_MIN(span->to.at, furthest->to.at) - span->from.at : 0;
            audit.gutters += is_gutter;
            audit.narrow_gutters += is_gutter && gap < narrow;
        }
        furthest = furthest && furthest->line == span->line && furthest->to.at > span->to.at ? furthest : span;
    }
    assert(length > 0); // empty spans are not kept
    audit.overlap /= length;
    return audit;
}

bool kiln_audit_layout(const AuditPart *parts, uint32_t part_count, Audit *audit) {
    *audit = (Audit){0};
    for (uint32_t p = 0; p < part_count; p++) {
        if (!is_in_square(&parts[p])) {
            return true;
        }
    }
    Scan scan = {.bounds = KILN_EMPTY_BOX};
    for (uint32_t p = 0; p < part_count; p++) {
        for (size_t i = 0; !scan.failed && i + 2 < parts[p].index_count; i += 3) {
            scan_triangle(&scan, &parts[p], parts[p].indices + i, 0);
            scan_triangle(&scan, &parts[p], parts[p].indices + i, 1);
        }
    }
    if (!scan.failed && scan.spans.count) {
        qsort(scan.spans.items, scan.spans.count, sizeof *scan.spans.items, compare_spans);
        *audit = sweep(&scan);
    }
    kiln_heap_free(scan.spans.items);
    return !scan.failed;
}
