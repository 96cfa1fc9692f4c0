// Greedy merging: clusters are glued together, smallest first, each to the larger neighbour where that saves the most
// atlas area. Only the smaller cluster is read or moved, and its area then at least doubles, so no triangle is visited
// often.
#include "atlas/chart/joint.h"
#include "base/buckets.h"
#include "base/union_find.h"

#include <assert.h>
#include <stdlib.h>

typedef struct Chain {
    uint32_t first, last;
} Chain;

typedef struct Links {
    Chain triangles;
    Chain edges;            // those that lead to other clusters, and some that no longer do
    uint32_t contact_count; // with the cluster being visited
    uint32_t first_contact;
    bool is_queued;
} Links;

typedef struct QueueEntry {
    double area;
    uint32_t cluster;
} QueueEntry;

typedef struct Merger {
    Draft *draft;
    Links *links;
    uint32_t *next_triangle, *next_edge;
    uint32_t *starting_at;
    uint32_t *neighbours;
    QueueEntry *heap;
    uint32_t heap_size;
    KILN_ARRAY(Contact) contacts;
} Merger;

static void append(Chain *chain, Chain tail, uint32_t *next) {
    if (tail.first != KILN_NONE) {
        *(chain->first == KILN_NONE ? &chain->first : &next[chain->last]) = tail.first;
        chain->last = tail.last;
        next[tail.last] = KILN_NONE;
    }
}

static void push_cluster(Merger *merger, uint32_t cluster) {
    assert(merger->heap_size < merger->draft->clusters.count);
    const QueueEntry entry = {merger->draft->clusters.items[cluster].area, cluster};
    uint32_t place = merger->heap_size++;
    for (; place > 0 && entry.area < merger->heap[(place - 1) / 2].area; place = (place - 1) / 2) {
        merger->heap[place] = merger->heap[(place - 1) / 2];
    }
    merger->heap[place] = entry;
}

static QueueEntry pop_smallest(Merger *merger) {
    assert(merger->heap_size > 0);
    QueueEntry *heap = merger->heap;
    const QueueEntry top = heap[0];
    const QueueEntry last = heap[--merger->heap_size];
    size_t place = 0;
    for (size_t child = 1; child < merger->heap_size; child = place * 2 + 1) {
        child += child + 1 < merger->heap_size && heap[child + 1].area < heap[child].area;
        if (heap[child].area >= last.area) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
    return top;
}

static uint32_t cluster_beyond(const Draft *draft, uint32_t edge) {
    return draft->cluster_of[draft->surface->twins[edge] / 3];
}

// Lists the larger neighbours, counts the contacts with each, and drops the edges that now lie inside.
static uint32_t find_neighbours(const Merger *merger, uint32_t cluster) {
    const Cluster *clusters = merger->draft->clusters.items;
    Chain open = {KILN_NONE, KILN_NONE};
    uint32_t count = 0;
    for (uint32_t edge = merger->links[cluster].edges.first, next; edge != KILN_NONE; edge = next) {
        next = merger->next_edge[edge];
        const uint32_t other = cluster_beyond(merger->draft, edge);
        if (other != cluster) {
            append(&open, (Chain){edge, edge}, merger->next_edge);
            if (clusters[other].area >= clusters[cluster].area && merger->links[other].contact_count++ == 0) {
                merger->neighbours[count++] = other;
            }
        }
    }
    merger->links[cluster].edges = open;
    return count;
}

static bool group_contacts(Merger *merger, uint32_t cluster, uint32_t neighbour_count) {
    uint32_t end = 0;
    for (uint32_t i = 0; i < neighbour_count; i++) {
        Links *links = &merger->links[merger->neighbours[i]];
        links->first_contact = end += links->contact_count;
    }
    if (!KILN_RESERVE(merger->contacts, end) || !merger->contacts.items) {
        return false;
    }
    for (uint32_t edge = merger->links[cluster].edges.first; edge != KILN_NONE; edge = merger->next_edge[edge]) {
        Links *links = &merger->links[cluster_beyond(merger->draft, edge)];
        if (links->contact_count > 0) {
            merger->contacts.items[--links->first_contact].edge = edge;
        }
    }
    return true;
}

static void glue_edge(const Draft *draft, uint32_t edge) {
    const uint32_t twin = draft->surface->twins[edge];
    assert(twin != KILN_NONE && draft->surface->twins[twin] == edge);
    draft->glued[edge] = draft->glued[twin] = true;
    kiln_sets_join(draft->corner_sets, edge, kiln_next_corner(twin));
    kiln_sets_join(draft->corner_sets, twin, kiln_next_corner(edge));
}

static void glue(const Draft *draft, const Border *border) {
    for (uint32_t i = 0; i < border->count; i++) {
        if (border->contacts[i].is_glued) {
            glue_edge(draft, border->contacts[i].edge);
        }
    }
}

static void absorb(const Merger *merger, uint32_t fixed, uint32_t moving, const Joint *joint) {
    assert(fixed != moving);
    const Draft *draft = merger->draft;
    const Links *from = &merger->links[moving];
    for (uint32_t triangle = from->triangles.first; triangle != KILN_NONE; triangle = merger->next_triangle[triangle]) {
        draft->cluster_of[triangle] = fixed;
        for (uint32_t corner = triangle * 3; corner < triangle * 3 + 3; corner++) {
            draft->places[corner] = kiln_move2(&joint->motion, draft->places[corner]);
        }
    }
    append(&merger->links[fixed].triangles, from->triangles, merger->next_triangle);
    append(&merger->links[fixed].edges, from->edges, merger->next_edge);
    draft->clusters.items[fixed] = joint->merged;
}

static bool visit(Merger *merger, uint32_t cluster) {
    const Draft *draft = merger->draft;
    const uint32_t neighbour_count = find_neighbours(merger, cluster);
    if (neighbour_count == 0 || !group_contacts(merger, cluster, neighbour_count)) {
        return neighbour_count == 0;
    }
    Joint best = {0};
    Border best_border = {0};
    for (uint32_t i = 0; i < neighbour_count; i++) {
        Links *links = &merger->links[merger->neighbours[i]];
        const Border border = {&draft->clusters.items[cluster], &draft->clusters.items[merger->neighbours[i]],
                               merger->contacts.items + links->first_contact, links->contact_count};
        links->contact_count = 0;
        kiln_border_measure(draft, &border, merger->starting_at);
        if (kiln_border_improve_joint(draft, &border, &best)) {
            best_border = border;
        }
    }
    if (best_border.fixed) {
        glue(draft, &best_border);
        absorb(merger, (uint32_t)(best_border.fixed - draft->clusters.items), cluster, &best);
    }
    return true;
}

// Queues every cluster that is connected to `seed`.
static void queue_part(Merger *merger, uint32_t seed) {
    uint32_t *pending = merger->neighbours;
    uint32_t count = 0;
    pending[count++] = seed;
    merger->links[seed].is_queued = true;
    while (count > 0) {
        const uint32_t cluster = pending[--count];
        push_cluster(merger, cluster);
        for (uint32_t edge = merger->links[cluster].edges.first; edge != KILN_NONE; edge = merger->next_edge[edge]) {
            const uint32_t other = cluster_beyond(merger->draft, edge);
            if (!merger->links[other].is_queued) {
                merger->links[other].is_queued = true;
                pending[count++] = other;
            }
        }
    }
}

static bool merge_queued(Merger *merger) {
    const Draft *draft = merger->draft;
    while (merger->heap_size > 0) {
        const QueueEntry entry = pop_smallest(merger);
        if (entry.area < draft->clusters.items[entry.cluster].area) {
            push_cluster(merger, entry.cluster);
        } else if (!visit(merger, entry.cluster)) {
            return false;
        }
    }
    return true;
}

static void link_clusters(const Merger *merger) {
    const Draft *draft = merger->draft;
    for (uint32_t cluster = 0; cluster < draft->clusters.count; cluster++) {
        merger->links[cluster] = (Links){.triangles = {KILN_NONE, KILN_NONE}, .edges = {KILN_NONE, KILN_NONE}};
    }
    for (uint32_t triangle = 0; triangle < draft->surface->triangle_count; triangle++) {
        if (draft->cluster_of[triangle] == KILN_NONE) {
            continue;
        }
        Links *links = &merger->links[draft->cluster_of[triangle]];
        append(&links->triangles, (Chain){triangle, triangle}, merger->next_triangle);
        for (uint32_t edge = triangle * 3; edge < triangle * 3 + 3; edge++) {
            if (!draft->glued[edge] && draft->surface->twins[edge] != KILN_NONE) {
                append(&links->edges, (Chain){edge, edge}, merger->next_edge);
            }
        }
    }
}

bool kiln_draft_merge_clusters(Draft *draft) {
    const ChartSurface *surface = draft->surface;
    Arena scratch = {0};
    Merger merger = {.draft = draft,
                     .links = KILN_ALLOC(&scratch, Links, draft->clusters.count),
                     .next_triangle = KILN_ALLOC(&scratch, uint32_t, surface->triangle_count),
                     .next_edge = KILN_ALLOC(&scratch, uint32_t, (size_t)surface->triangle_count * 3),
                     .starting_at = KILN_ZEROED(&scratch, uint32_t, surface->vertex_count),
                     .neighbours = KILN_ALLOC(&scratch, uint32_t, draft->clusters.count),
                     .heap = KILN_ALLOC(&scratch, QueueEntry, draft->clusters.count)};
    bool ok = !scratch.failed;
    if (ok) {
        link_clusters(&merger);
    }
    // One connected part at a time, which stays in the cache.
    for (uint32_t cluster = 0; ok && cluster < draft->clusters.count; cluster++) {
        if (!merger.links[cluster].is_queued && merger.links[cluster].edges.first != KILN_NONE) {
            queue_part(&merger, cluster);
            ok = merge_queued(&merger);
        }
    }
    kiln_heap_free(merger.contacts.items);
    kiln_arena_free(&scratch);
    return ok;
}

// The widest slit that is closed, as a fraction of its cluster's thickness, and the cosine of its widest angle.
static const double WIDEST_SLIT = 0.3;
static const double BLUNTEST_SLIT = 0.5;

// Whether the edge starts at the tip of a slit, and ends where that is still narrow.
static bool starts_narrow_slit(const Draft *draft, uint32_t edge, double widest) {
    const uint32_t twin = draft->surface->twins[edge];
    if (draft->glued[edge] || twin == KILN_NONE || draft->cluster_of[twin / 3] != draft->cluster_of[edge / 3] ||
        kiln_sets_find(draft->corner_sets, edge) != kiln_sets_find(draft->corner_sets, kiln_next_corner(twin))) {
        return false;
    }
    const Vec2 *places = draft->places;
    const Vec2 one_side = kiln_direction2(kiln_sub2(places[kiln_next_corner(edge)], places[edge]));
    const Vec2 other_side = kiln_direction2(kiln_sub2(places[twin], places[kiln_next_corner(twin)]));
    return kiln_square2(kiln_sub2(places[kiln_next_corner(edge)], places[twin])) < widest * widest &&
           kiln_dot2(one_side, other_side) > BLUNTEST_SLIT;
}

static uint32_t next_open_edge(const Draft *draft, uint32_t edge) {
    uint32_t next = kiln_next_corner(edge);
    while (draft->glued[next]) {
        next = kiln_next_corner(draft->surface->twins[next]);
    }
    return next;
}

void kiln_draft_zip_slits(const Draft *draft, const uint32_t *triangles, uint32_t count) {
    const Cluster *cluster = &draft->clusters.items[draft->cluster_of[triangles[0]]];
    const double widest = WIDEST_SLIT * kiln_cluster_thickness(cluster);
    for (uint32_t corner = 0; corner < count * 3; corner++) {
        for (uint32_t edge = triangles[corner / 3] * 3 + corner % 3; starts_narrow_slit(draft, edge, widest);) {
            const uint32_t next = next_open_edge(draft, edge);
            glue_edge(draft, edge);
            edge = next;
        }
    }
}
