#include "bake/lod/plant_levels.h"

#include "bake/lod/levels.h"

// Bark and leaves each keep the same fraction.
static size_t bark_part(const Leaves *leaves, size_t triangles) {
    return (size_t)((double)triangles * (1 - (double)leaves->full_triangles / leaves->surface->triangles.count));
}

size_t kiln_bark_goal(const Leaves *leaves, size_t triangles) {
    return KILN_MAX(bark_part(leaves, triangles), 1);
}

// Where the bark falls short, cards may be simplified further, but no more of them go.
LeafLevel kiln_leaves_next_level(Leaves *leaves, PlantGoal goal, Arena *arena, Arena *results) {
    const size_t bark_asked = bark_part(leaves, goal.asked);
    const double left =
        KILN_MAX((double)goal.target - (double)goal.bark, (double)(goal.asked - bark_asked) * (1 - KILN_MAX_UNDERCUT));
    const size_t spare = goal.asked - KILN_MIN(goal.bark, bark_asked);
    return kiln_leaves_thin(leaves, (LeafGoal){KILN_MAX(spare, 1), KILN_MIN((size_t)left, spare), goal.error}, arena,
                            results);
}

LevelPart *kiln_plant_parts_build(const Leaves *leaves, Triangles bark, const LeafLevel *level, Arena *scratch,
                                  Arena *results) {
    const Triangles cards = level->triangles;
    Triangles all = {.indices = KILN_ALLOC(scratch, uint32_t, ((size_t)bark.count + cards.count) * 3)};
    if (!all.indices) {
        return NULL;
    }
    kiln_triangles_append(&all, bark);
    kiln_triangles_append(&all, cards);
    return kiln_parts_build(leaves->surface, all, leaves->cards.card_of, level->growths, results);
}
