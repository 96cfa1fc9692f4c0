// Where an asset's parts are.
#include "author/parts/asset.h"
#include "author/parts/space.h"

#include <string.h>

size_t kiln_asset_part_count(const kiln_asset *asset) {
    return asset ? asset->parts.count : 0;
}

const char *kiln_asset_part_name(const kiln_asset *asset, size_t index) {
    return index < kiln_asset_part_count(asset) ? asset->parts.items[index]->name : NULL;
}

Matrix kiln_part_matrix(const kiln_part *part) {
    return kiln_yaw_matrix(part->pivot, part->yaw);
}

PartLineage kiln_asset_lineage(const kiln_asset *asset, Arena *arena) {
    const uint32_t count = asset->parts.count;
    uint32_t *parents = KILN_ALLOC(arena, uint32_t, count);
    uint32_t *order = KILN_ALLOC(arena, uint32_t, count);
    uint32_t *path = KILN_ALLOC(arena, uint32_t, count);
    bool *is_visited = KILN_ZEROED(arena, bool, count);
    bool *is_placed = KILN_ZEROED(arena, bool, count);
    Matrix *world = KILN_ZEROED(arena, Matrix, count);
    uint32_t placed = 0;
    for (uint32_t first = 0; !arena->failed && first < count; first++) {
        uint32_t depth = 0;
        uint32_t at = first;
        for (; at != KILN_NONE && !is_visited[at]; at = parents[at]) {
            is_visited[at] = true;
            parents[at] = kiln_asset_find(asset, asset->parts.items[at]->parent);
            path[depth++] = at;
        }
        while (depth && (at == KILN_NONE || is_placed[at])) {
            const uint32_t part = order[placed++] = path[--depth];
            const Matrix own = kiln_part_matrix(asset->parts.items[part]);
            world[part] = parents[part] == KILN_NONE ? own : kiln_matrix_multiply(&world[parents[part]], &own);
            is_placed[part] = true;
        }
    }
    return (PartLineage){parents, order, placed, world};
}

bool kiln_asset_world_transform(const kiln_asset *asset, const char *part, double column_major[16]) {
    Matrix world = KILN_IDENTITY;
    for (uint32_t depth = 0; asset && column_major && depth < asset->parts.count; depth++) {
        const uint32_t index = kiln_asset_find(asset, part);
        if (index == KILN_NONE) {
            return false;
        }
        const Matrix own = kiln_part_matrix(asset->parts.items[index]);
        world = kiln_matrix_multiply(&own, &world);
        part = asset->parts.items[index]->parent;
        if (!part) {
            memcpy(column_major, world.m, sizeof world.m);
            return true;
        }
    }
    return false;
}

static void add_placed(kiln_shape *whole, const kiln_part *part, const Matrix *world) {
    if (part->shape) {
        kiln_shape *copy = kiln_shape_copy(part->shape);
        kiln_shape_tint(copy, part->tint);
        kiln_shape_transform(copy, world->m);
        kiln_shape_merge(whole, copy);
        kiln_shape_destroy(copy);
    }
}

static void add_all(kiln_shape *whole, const kiln_asset *asset) {
    Arena scratch = {0};
    const PartLineage lineage = kiln_asset_lineage(asset, &scratch);
    bool is_sound = lineage.count == asset->parts.count;
    for (uint32_t i = 0; is_sound && i < lineage.count; i++) {
        is_sound = !asset->parts.items[i]->parent || lineage.parents[i] != KILN_NONE;
    }
    for (uint32_t i = 0; is_sound && i < lineage.count; i++) {
        add_placed(whole, asset->parts.items[i], &lineage.world[i]);
    }
    if (scratch.failed) {
        kiln_fail_memory(&whole->failure);
    } else if (!is_sound) {
        kiln_fail(&whole->failure, "a part's parent is unknown, or is its own descendant");
    }
    kiln_arena_free(&scratch);
}

kiln_shape *kiln_asset_world_shape(const kiln_asset *asset, const char *part) {
    kiln_shape *shape = kiln_shape_empty();
    Matrix world;
    if (shape && asset && !part) {
        add_all(shape, asset);
    } else if (shape && asset && kiln_asset_world_transform(asset, part, world.m)) {
        add_placed(shape, asset->parts.items[kiln_asset_find(asset, part)], &world);
    } else if (shape) {
        kiln_fail(&shape->failure, "the part %.100s, or one of its ancestors, is unknown", part ? part : "");
    }
    return shape;
}
