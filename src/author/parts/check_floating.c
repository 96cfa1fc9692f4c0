// Finds parts that hang in the air. Contact spreads from part to part, and a part that has been reached leaves the
// search, so even a dense heap takes about one test for each.
#include "author/parts/checker.h"
#include "author/parts/contact.h"
#include "author/shapes/making.h"

typedef struct Group {
    uint32_t first;
    uint32_t count;
    Box box;
} Group;

typedef struct Spread {
    PartChecker *checker;
    Body *bodies;
    PartTree unreached;
    bool *is_reached;
    uint32_t *waiting; // reached, but not yet spread from
    uint32_t waiting_count;
} Spread;

static void reach(Spread *spread, uint32_t part) {
    spread->is_reached[part] = true;
    spread->waiting[spread->waiting_count++] = part;
}

static void spread_from(Spread *spread, Body *body) {
    BoxSearch search = {&spread->unreached, kiln_box_grown(&body->box, KILN_CONTACT_GAP), 0};
    for (uint32_t other; (other = kiln_box_tree_next(&search)) != KILN_NONE;) {
        if (!spread->is_reached[other] && kiln_bodies_touch(body, &spread->bodies[other])) {
            reach(spread, other);
        }
        if (spread->is_reached[other]) {
            kiln_box_tree_remove(&spread->unreached, &search);
        }
    }
    spread->checker->scratch.failed |= body->arena.failed;
    kiln_arena_free(&body->arena);
}

// All that touches the waiting parts, directly or not.
static Group gather(Spread *spread, uint32_t first) {
    Group group = {first, 0, KILN_EMPTY_BOX};
    for (; spread->waiting_count; group.count++) {
        Body *body = &spread->bodies[spread->waiting[--spread->waiting_count]];
        kiln_box_join(&group.box, &body->box);
        spread_from(spread, body);
    }
    return group;
}

// Reaches the parts that need no support. Returns whether any is on the ground.
static bool place_bodies(Spread *spread, const PartLineage *lineage, Box *boxes, bool *may_float) {
    bool is_grounded = false;
    for (uint32_t i = 0; i < lineage->count; i++) {
        const uint32_t index = lineage->order[i];
        const uint32_t parent = lineage->parents[index];
        const kiln_part *part = spread->checker->asset->parts.items[index];
        Body *body = &spread->bodies[index];
        *body = (Body){part->shape, &lineage->world[index], .box = KILN_EMPTY_BOX};
        for (uint32_t v = 0; v < kiln_shape_vertex_count(part->shape); v++) {
            kiln_box_include(&body->box, kiln_transform_point(body->world, kiln_shape_position(part->shape, v)));
        }
        may_float[index] = part->may_float || (parent != KILN_NONE && may_float[parent]);
        is_grounded |= body->box.low.z <= KILN_CONTACT_GAP;
        if (!kiln_shape_triangle_count(part->shape)) {
            spread->is_reached[index] = true;
        } else if (may_float[index] || body->box.low.z <= KILN_CONTACT_GAP) {
            reach(spread, index);
        }
        boxes[index] = spread->is_reached[index] ? KILN_EMPTY_BOX : body->box;
    }
    return is_grounded;
}

static void report_group(PartChecker *checker, const Group *group) {
    const uint32_t others = group->count - 1;
    const char *company =
        others ? kiln_arena_format(&checker->scratch, ", with %u other part%s", others, kiln_plural(others)) : "";
    kiln_part_diagnose(checker, checker->asset->parts.items[group->first], CODE_PART_FLOATING,
                       "floats%s: nothing joins it to the ground or to the rest of the asset", company ? company : "");
}

static double size_of(const Group *group) {
    return kiln_length(kiln_box_size(&group->box));
}

// Where nothing is on the ground, the largest group is the asset's body, and needs no support.
static void report_rest(Spread *spread, Group *groups, bool is_grounded) {
    groups[0] = gather(spread, KILN_NONE);
    uint32_t count = 1;
    uint32_t body = 0;
    for (uint32_t part = 0; part < spread->checker->asset->parts.count; part++) {
        if (!spread->is_reached[part]) {
            reach(spread, part);
            groups[count] = gather(spread, part);
            body = !is_grounded && (!body || size_of(&groups[count]) > size_of(&groups[body])) ? count : body;
            count++;
        }
    }
    for (uint32_t i = 1; i < count && !spread->checker->scratch.failed; i++) {
        if (i != body) {
            report_group(spread->checker, &groups[i]);
        }
    }
}

void kiln_check_floating(PartChecker *checker, const PartLineage *lineage) {
    Arena *scratch = &checker->scratch;
    const uint32_t count = lineage->count;
    Spread spread = {checker, KILN_ZEROED(scratch, Body, count), .is_reached = KILN_ZEROED(scratch, bool, count),
                     .waiting = KILN_ALLOC(scratch, uint32_t, count)};
    Box *boxes = KILN_ALLOC(scratch, Box, count);
    bool *may_float = KILN_ZEROED(scratch, bool, count);
    Group *groups = KILN_ALLOC(scratch, Group, count + 1);
    if (scratch->failed) {
        return;
    }
    const bool is_grounded = place_bodies(&spread, lineage, boxes, may_float);
    spread.unreached = kiln_box_tree_create(boxes, count, scratch);
    if (!scratch->failed) {
        report_rest(&spread, groups, is_grounded);
    }
}
