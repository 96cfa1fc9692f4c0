// The objects of a space: a hash table by id, with linear probing, and a tree of their enlarged bounds.
#include "runtime/space.h"

#include <stdlib.h>

// The room around a box, as a fraction of its size, in which it moves without a change to the tree.
static const double MARGIN = 0.125;
// Covers the rounding of bounds, as a fraction of their coordinates.
static const double ROUNDING = 0x1p-48;

static size_t home_slot(const kiln_rt_space *space, kiln_rt_id id) {
    id = (id ^ id >> 32) * 0x9E3779B97F4A7C15u;
    id = (id ^ id >> 32) * 0x9E3779B97F4A7C15u;
    return (size_t)(id >> 32) & (space->slot_count - 1);
}

// The id's slot, or the empty one that it would take.
static size_t find_slot(const kiln_rt_space *space, kiln_rt_id id) {
    size_t slot = home_slot(space, id);
    while (space->slots[slot] && space->objects[space->slots[slot] - 1].id != id) {
        slot = (slot + 1) & (space->slot_count - 1);
    }
    return slot;
}

static SpaceObject *find_object(const kiln_rt_space *space, kiln_rt_id id) {
    const uint32_t number = space && space->count ? space->slots[find_slot(space, id)] : 0;
    return number ? &space->objects[number - 1] : NULL;
}

// Pulls back the entries that probed past the slot, so that removals leave nothing to clean up.
static void empty_slot(kiln_rt_space *space, size_t hole) {
    const size_t mask = space->slot_count - 1;
    for (size_t slot = (hole + 1) & mask; space->slots[slot]; slot = (slot + 1) & mask) {
        const size_t home = home_slot(space, space->objects[space->slots[slot] - 1].id);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            space->slots[hole] = space->slots[slot];
            hole = slot;
        }
    }
    space->slots[hole] = 0;
}

static bool reserve_slot(kiln_rt_space *space) {
    if (space->count < space->slot_count / 2) {
        return true;
    }
    const size_t slot_count = space->slot_count ? space->slot_count * 2 : 16;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots) {
        return false;
    }
    free(space->slots);
    space->slots = slots;
    space->slot_count = slot_count;
    for (uint32_t i = 0; i < space->count; i++) {
        slots[find_slot(space, space->objects[i].id)] = i + 1;
    }
    return true;
}

static bool is_valid(const kiln_rt_box *box) {
    const kiln_rt_vec3 half = box->half_extents;
    return kiln_rt_fits_space(box->center) && kiln_rt_fits_space(half) && half.x >= 0 && half.y >= 0 && half.z >= 0 &&
           isfinite(box->yaw);
}

static void set_box(SpaceObject *object, const kiln_rt_box *box) {
    object->box = *box;
    object->sine = sin(box->yaw);
    object->cosine = cos(box->yaw);
}

static TreeBounds bounds_of(const SpaceObject *object, double margin) {
    const kiln_rt_vec3 half = object->box.half_extents;
    const double sine = fabs(object->sine);
    const double cosine = fabs(object->cosine);
    const double center[3] = {object->box.center.x, object->box.center.y, object->box.center.z};
    const double reach[3] = {cosine * half.x + sine * half.z, half.y, sine * half.x + cosine * half.z};
    // The middle extent leaves a flat box room to move, and a long one thin.
    const double room = margin * fmax(fmin(half.x, half.y), fmin(fmax(half.x, half.y), half.z));
    TreeBounds bounds;
    for (int axis = 0; axis < 3; axis++) {
        const double padded = reach[axis] + room + (fabs(center[axis]) + reach[axis]) * ROUNDING;
        bounds.low[axis] = center[axis] - padded;
        bounds.high[axis] = center[axis] + padded;
    }
    return bounds;
}

static bool contains(const TreeBounds *outer, const TreeBounds *inner) {
    for (int axis = 0; axis < 3; axis++) {
        if (inner->low[axis] < outer->low[axis] || inner->high[axis] > outer->high[axis]) {
            return false;
        }
    }
    return true;
}

static kiln_rt_status change_box(kiln_rt_space *space, SpaceObject *object, const kiln_rt_box *box) {
    if (!is_valid(box)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    set_box(object, box);
    const TreeBounds tight = bounds_of(object, 0);
    const TreeBounds roomy = bounds_of(object, MARGIN);
    const TreeNode leaf = space->tree.nodes[object->leaf];
    if (!contains(&leaf.bounds, &tight) || kiln_rt_bounds_area(&leaf.bounds) > 2 * kiln_rt_bounds_area(&roomy)) {
        kiln_rt_box_tree_remove(&space->tree, object->leaf);
        object->leaf = kiln_rt_box_tree_insert(&space->tree, &roomy, leaf.item);
    }
    return KILN_RT_OK;
}

static kiln_rt_status not_found(const kiln_rt_space *space) {
    return space ? KILN_RT_UNKNOWN_OBJECT : KILN_RT_BAD_ARGUMENT;
}

kiln_rt_space *kiln_rt_space_create(void) {
    kiln_rt_space *space = malloc(sizeof *space);
    if (space) {
        *space = (kiln_rt_space){.tree = BOX_TREE_EMPTY};
    }
    return space;
}

void kiln_rt_space_destroy(kiln_rt_space *space) {
    if (space) {
        free(space->objects);
        free(space->slots);
        free(space->tree.nodes);
        free(space);
    }
}

kiln_rt_status kiln_rt_space_place(kiln_rt_space *space, kiln_rt_id id, const kiln_rt_box *box) {
    if (!space || id == KILN_RT_NO_ID || !box || !is_valid(box)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    if (find_object(space, id)) {
        return KILN_RT_ID_IN_USE;
    }
    SpaceObject object = {.id = id};
    set_box(&object, box); // before growing, as `box` may be another object's
    if (!kiln_rt_box_tree_reserve(&space->tree, space->count + 1) || !reserve_slot(space) ||
        !kiln_rt_reserve(&space->objects, &space->capacity, space->count + 1, sizeof object)) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    const uint32_t index = (uint32_t)space->count++;
    const TreeBounds bounds = bounds_of(&object, MARGIN);
    object.leaf = kiln_rt_box_tree_insert(&space->tree, &bounds, index);
    space->objects[index] = object;
    space->slots[find_slot(space, id)] = index + 1;
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_space_move(kiln_rt_space *space, kiln_rt_id id, kiln_rt_vec3 center, double yaw) {
    SpaceObject *object = find_object(space, id);
    return object ? change_box(space, object, &(kiln_rt_box){center, object->box.half_extents, yaw}) : not_found(space);
}

kiln_rt_status kiln_rt_space_resize(kiln_rt_space *space, kiln_rt_id id, kiln_rt_vec3 half_extents) {
    SpaceObject *object = find_object(space, id);
    return object ? change_box(space, object, &(kiln_rt_box){object->box.center, half_extents, object->box.yaw})
                  : not_found(space);
}

kiln_rt_status kiln_rt_space_remove(kiln_rt_space *space, kiln_rt_id id) {
    SpaceObject *object = find_object(space, id);
    if (!object) {
        return not_found(space);
    }
    kiln_rt_box_tree_remove(&space->tree, object->leaf);
    empty_slot(space, find_slot(space, id));
    const SpaceObject *last = &space->objects[--space->count];
    if (object != last) {
        const uint32_t index = (uint32_t)(object - space->objects);
        space->slots[find_slot(space, last->id)] = index + 1;
        space->tree.nodes[last->leaf].item = index;
        *object = *last;
    }
    return KILN_RT_OK;
}

const kiln_rt_box *kiln_rt_space_get(const kiln_rt_space *space, kiln_rt_id id) {
    const SpaceObject *object = find_object(space, id);
    return object ? &object->box : NULL;
}

size_t kiln_rt_space_count(const kiln_rt_space *space) {
    return space ? space->count : 0;
}
