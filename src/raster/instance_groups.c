#include "raster/instance_groups.h"

#include "base/buckets.h"
#include "base/hash.h"

static bool same_geometry(const void *context, uint32_t a, uint32_t b) {
    const Placement *placements = context;
    return placements[a].geometry == placements[b].geometry;
}

Crowds kiln_model_crowds(Model model, Arena *arena) {
    IndexSet firsts = kiln_index_set_create(arena, model.count);
    uint32_t *crowd_of = KILN_ALLOC(arena, uint32_t, model.count);
    uint32_t count = 0;
    for (uint32_t p = 0; !arena->failed && p < model.count; p++) {
        const uint64_t hash = kiln_hash(&model.placements[p].geometry, sizeof(const Geometry *), 0);
        const uint32_t first = kiln_index_set_intern(&firsts, p, hash, same_geometry, model.placements);
        crowd_of[p] = first == p ? count++ : crowd_of[first];
    }
    Crowd *crowds = KILN_ALLOC(arena, Crowd, count);
    const Buckets buckets = arena->failed ? (Buckets){0} : kiln_buckets_create(arena, crowd_of, model.count, count);
    if (arena->failed) {
        return (Crowds){0};
    }
    for (uint32_t c = 0; c < count; c++) {
        const uint32_t *members = kiln_bucket(&buckets, c);
        crowds[c] =
            (Crowd){model.placements[members[0]].geometry, model.placements, members, kiln_bucket_size(&buckets, c)};
    }
    return (Crowds){crowds, count};
}
