#include "bake/lod/plant_levels.h"

#include "bake/lod/levels.h"

// Bark and leaves each keep the same fraction.
static size_t bark_part(const Leaves *leaves, size_t triangles) {
    return (size_t)((double)triangles * (1 - (double)leaves->full_triangles / leaves->surface->triangles.count));
}

size_t kiln_bark_goal(const Leaves *leaves, size_t triangles) {
    return KILN_MAX(bark_part(leaves, triangles), 1);
}

// Where the bark falls short, more cards go only if that brings the mesh to its ratio. Otherwise they are just
// simplified further.
LeafLevel kiln_leaves_next_level(Leaves *leaves, PlantGoal goal, Arena *arena, Arena *results) {
    const PlantContext *plant = leaves->plant;
    if (plant->shared_levels) {
        const uint32_t next = leaves->level_count++;
        return plant->shared_levels[KILN_MIN(next, plant->shared_level_count - 1)];
    }
    const size_t bark_asked = bark_part(leaves, goal.asked);
    const size_t fair = goal.asked - KILN_MIN(goal.bark, bark_asked);
    const double left = (double)goal.target - (double)goal.bark;
    const bool makes_up = left + 1 >= (double)(goal.asked - bark_asked) * (1 - KILN_MAX_LEAF_UNDERCUT);
    const size_t target = KILN_MAX(makes_up ? (size_t)KILN_MAX(left, 0) : fair, 1);
    const size_t trim_target = makes_up ? target : (size_t)((double)fair * (1 - KILN_MAX_UNDERCUT));
    const double trim_error = kiln_leaves_trim(leaves, trim_target, arena);
    LeafLevel level = kiln_leaves_thin(leaves, target, arena, results);
    level.error = KILN_MAX(level.error, trim_error);
    return level;
}

LevelPart *kiln_plant_parts_build(const Leaves *leaves, const Simplified *bark, const LeafLevel *level, Arena *scratch,
                                  Arena *results) {
    const size_t count = ((size_t)bark->triangles.count + level->triangles.count) * 3;
    Simplified all = {.triangles.indices = KILN_ALLOC(scratch, uint32_t, count)};
    Triangles anchors = {.indices = KILN_ALLOC(scratch, uint32_t, count)};
    if (scratch->failed) {
        return NULL;
    }
    if (bark->triangles.count) {
        kiln_triangles_append(&all.triangles, bark->triangles);
        kiln_triangles_append(&anchors, (Triangles){bark->anchors, bark->triangles.count});
    }
    kiln_triangles_append(&all.triangles, level->triangles);
    kiln_triangles_append(&anchors, level->triangles);
    all.anchors = anchors.indices;
    return kiln_parts_build(leaves->surface, leaves->metric, &all, leaves->cards.card_of, level->growths, results);
}
