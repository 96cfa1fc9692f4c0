// Numbers the distinct geometries with a hash set, and buckets the instances by that number.
#include "raster/instance_groups.h"

#include "base/buckets.h"
#include "base/hash.h"

#include <assert.h>

static bool same_geometry(const void *context, uint32_t a, uint32_t b) {
    const Instance *instances = context;
    return instances[a].geometry == instances[b].geometry;
}

InstanceGroups kiln_model_instance_groups(Model model, Arena *arena) {
    IndexSet firsts = kiln_index_set_create(arena, model.count);
    uint32_t *group_of = KILN_ALLOC(arena, uint32_t, model.count);
    uint32_t count = 0;
    for (uint32_t p = 0; !arena->failed && p < model.count; p++) {
        const uint64_t hash = kiln_hash(&model.instances[p].geometry, sizeof(const Geometry *), 0);
        const uint32_t first = kiln_index_set_intern(&firsts, p, hash, same_geometry, model.instances);
        group_of[p] = first == p ? count++ : group_of[first];
    }
    InstanceGroup *groups = KILN_ALLOC(arena, InstanceGroup, count);
    const Buckets buckets = arena->failed ? (Buckets){0} : kiln_buckets_create(arena, group_of, model.count, count);
    if (arena->failed) {
        return (InstanceGroups){0};
    }
    for (uint32_t c = 0; c < count; c++) {
        assert(kiln_bucket_size(&buckets, c) > 0);
        const uint32_t *members = kiln_bucket(&buckets, c);
        groups[c] = (InstanceGroup){model.instances[members[0]].geometry, model.instances, members,
                                    kiln_bucket_size(&buckets, c)};
    }
    return (InstanceGroups){groups, count};
}
