// Cuts a polygon into triangles in one sweep along X, which needs no bridges to holes.
//
// The sweep line crosses the inside in spans. Behind each lies a chain of points, from the start of its lower edge to
// the start of its upper one, with triangles behind that. Each new point joins an end of a chain, and takes every link
// that it can see.
#include "author/shapes/polygon.h"

#include <stdlib.h>

typedef enum End {
    LOWER,
    UPPER,
} End;

typedef struct Link {
    uint32_t point;
    struct Link *towards[2];
} Link;

typedef struct Span {
    Link *ends[2];
    Link *newest;
} Span;

typedef struct Sweep {
    Polygon *polygon;
    Link *free_link;
    Span *spans;
    uint32_t span_count;
} Sweep;

typedef struct Event {
    kiln_vec2 at;
    uint32_t point;
} Event;

static bool is_before(kiln_vec2 a, kiln_vec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

static int compare_events(const void *a, const void *b) {
    const Event *first = a;
    const Event *second = b;
    return is_before(second->at, first->at) - is_before(first->at, second->at);
}

static Link *new_link(Sweep *sweep, uint32_t point) {
    *sweep->free_link = (Link){.point = point};
    return sweep->free_link++;
}

static void extend(Sweep *sweep, Span *span, End end, uint32_t point) {
    Polygon *polygon = sweep->polygon;
    const End inwards = end == LOWER ? UPPER : LOWER;
    Link *link = span->ends[end];
    for (; link != span->ends[inwards]; link = link->towards[inwards]) {
        const uint32_t low = end == LOWER ? link->point : link->towards[inwards]->point;
        const uint32_t high = end == LOWER ? link->towards[inwards]->point : link->point;
        if (kiln_left_turn(polygon->points[high], polygon->points[low], polygon->points[point]) <= 0) {
            break;
        }
        uint32_t *indices = polygon->indices + (size_t)polygon->triangle_count++ * 3;
        indices[0] = high;
        indices[1] = low;
        indices[2] = point;
    }
    span->newest = span->ends[end] = link->towards[end] = new_link(sweep, point);
    span->newest->towards[inwards] = link;
}

// Where the span's edge leads.
static uint32_t target_of(const Polygon *polygon, const Span *span, End end) {
    return (end == LOWER ? polygon->next : polygon->previous)[span->ends[end]->point];
}

static Span *span_leading_to(const Sweep *sweep, End end, uint32_t point) {
    for (uint32_t i = 0; i < sweep->span_count; i++) {
        if (target_of(sweep->polygon, &sweep->spans[i], end) == point) {
            return &sweep->spans[i];
        }
    }
    return NULL;
}

static double height_over(const Polygon *polygon, const Span *span, End end, uint32_t point) {
    return kiln_left_turn(polygon->points[span->ends[end]->point], polygon->points[target_of(polygon, span, end)],
                          polygon->points[point]);
}

// A point with both neighbours ahead starts a span, or splits the one that it is in.
static void open_span(Sweep *sweep, uint32_t point) {
    Span *added = &sweep->spans[sweep->span_count++];
    for (Span *span = sweep->spans; span < added; span++) {
        if (height_over(sweep->polygon, span, LOWER, point) > 0 &&
            height_over(sweep->polygon, span, UPPER, point) < 0) {
            Link *twin = new_link(sweep, span->newest->point);
            *added = (Span){{twin, twin}, twin};
            if (span->newest != span->ends[UPPER]) {
                twin->towards[UPPER] = span->newest->towards[UPPER];
                twin->towards[UPPER]->towards[LOWER] = twin;
                added->ends[UPPER] = span->ends[UPPER];
            }
            span->ends[UPPER] = span->newest;
            extend(sweep, span, UPPER, point);
            extend(sweep, added, LOWER, point);
            return;
        }
    }
    Link *link = new_link(sweep, point);
    *added = (Span){{link, link}, link};
}

static void visit(Sweep *sweep, uint32_t point) {
    Span *above = span_leading_to(sweep, LOWER, point);
    Span *below = span_leading_to(sweep, UPPER, point);
    if (above) {
        extend(sweep, above, LOWER, point);
    }
    if (below && below != above) {
        extend(sweep, below, UPPER, point);
    }
    if (above && below && above != below) {
        Link *rest = above->newest->towards[UPPER];
        below->newest->towards[UPPER] = rest;
        rest->towards[LOWER] = below->newest;
        below->ends[UPPER] = above->ends[UPPER];
    }
    if (above && below) {
        *above = sweep->spans[--sweep->span_count];
    } else if (!above && !below) {
        open_span(sweep, point);
    }
}

bool kiln_polygon_triangulate(Polygon *polygon, Arena *arena) {
    // A point adds at most three links, and each triangle takes one.
    const size_t max_links = (size_t)polygon->count * 3;
    Event *events = KILN_ALLOC(arena, Event, polygon->count);
    Sweep sweep = {polygon, KILN_ALLOC(arena, Link, max_links), KILN_ALLOC(arena, Span, polygon->count), 0};
    polygon->indices = KILN_ALLOC(arena, uint32_t, max_links * 3);
    if (arena->failed) {
        return false;
    }
    uint32_t rings = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        events[i] = (Event){polygon->points[i], i};
        rings += polygon->next[i] < i;
    }
    qsort(events, polygon->count, sizeof *events, compare_events);
    for (uint32_t i = 0; i < polygon->count; i++) {
        visit(&sweep, events[i].point);
    }
    return sweep.span_count == 0 && polygon->triangle_count + 4 == polygon->count + 2 * rings;
}
