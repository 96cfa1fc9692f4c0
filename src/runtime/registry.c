#include "runtime/registry.h"

#include <stdlib.h>

enum {
    SLAB_SIZE = 128
};

typedef struct Slab {
    struct Slab *next;
    Member members[SLAB_SIZE];
    Details details[SLAB_SIZE];
} Slab;

static bool is_prime(size_t odd) {
    for (size_t divisor = 3; divisor * divisor <= odd; divisor += 2) {
        if (odd % divisor == 0) {
            return false;
        }
    }
    return odd > 1;
}

static void link_member(Member **buckets, size_t count, Member *member) {
    Member **bucket = &buckets[member->entity.id % count];
    member->next_in_bucket = *bucket;
    *bucket = member;
}

// Ids are not hashed: modulo a prime, any stride spreads evenly, and a tick over consecutive ids reads memory in order.
static bool grow_buckets(Population *population) {
    size_t count = population->bucket_count * 2 + 61;
    while (!is_prime(count)) {
        count += 2;
    }
    Member **buckets = calloc(count, sizeof *buckets);
    if (!buckets) {
        return false;
    }
    for (size_t i = 0; i < population->bucket_count; i++) {
        for (Member *member = population->buckets[i], *next; member; member = next) {
            next = member->next_in_bucket;
            link_member(buckets, count, member);
        }
    }
    free(population->buckets);
    population->buckets = buckets;
    population->bucket_count = count;
    return true;
}

static bool add_slab(Population *population) {
    Slab *slab = calloc(1, sizeof *slab);
    if (!slab) {
        return false;
    }
    slab->next = population->slabs;
    population->slabs = slab;
    for (size_t i = SLAB_SIZE; i-- > 0;) {
        slab->members[i].details = &slab->details[i];
        slab->members[i].next_in_bucket = population->spare;
        population->spare = &slab->members[i];
    }
    return true;
}

Member *kiln_rt_member_obtain(Population *population, kiln_rt_id id) {
    Member *member = kiln_rt_member_find(population, id);
    if (member || (population->member_count >= population->bucket_count && !grow_buckets(population))) {
        return member;
    }
    member = population->spare || add_slab(population) ? population->spare : NULL;
    if (member) {
        population->spare = member->next_in_bucket;
        member->entity.id = id;
        link_member(population->buckets, population->bucket_count, member);
        population->member_count++;
    }
    return member;
}

void kiln_rt_pools_free(Pools *pools) {
    for (size_t i = 0; i < pools->count; i++) {
        free(pools->items[i].name);
    }
    free(pools->items);
    *pools = (Pools){0};
}

void kiln_rt_entity_forget(Member *member) {
    free((char *)member->entity.name);
    free((char *)member->entity.role);
    free(member->details->components.data.type);
    free(member->details->components.data.bytes);
    member->entity = (kiln_rt_entity){.id = member->entity.id};
    member->details->components = (Components){0};
    member->is_spawned = false;
}

void kiln_rt_member_settle(Population *population, Member *member) {
    if (!member || member->is_spawned || member->is_companion) {
        return;
    }
    kiln_rt_pools_free(&member->details->pools);
    if (!member->details->owned.first) {
        Member **link = &population->buckets[member->entity.id % population->bucket_count];
        while (*link != member) {
            link = &(*link)->next_in_bucket;
        }
        *link = member->next_in_bucket;
        population->member_count--;
        member->next_in_bucket = population->spare;
        population->spare = member;
    }
}

kiln_rt_id kiln_rt_unused_id(const Population *population) {
    kiln_rt_id id = population->last_id + 1;
    while (id == KILN_RT_NO_ID || kiln_rt_member_find(population, id)) {
        id++;
    }
    return id;
}

void kiln_rt_population_compact(Population *population) {
    if (population->order_count == population->entity_count) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < population->order_count; i++) {
        const kiln_rt_id id = population->order[i];
        Member *member = id != KILN_RT_NO_ID && kept != i ? kiln_rt_member_find(population, id) : NULL;
        if (member) {
            member->details->components.place = kept;
            population->order[kept] = id;
        }
        kept += id != KILN_RT_NO_ID;
    }
    population->order_count = kept;
}

void kiln_rt_population_free(Population *population) {
    for (Slab *slab = population->slabs, *next; slab; slab = next) {
        next = slab->next;
        for (size_t i = 0; i < SLAB_SIZE; i++) {
            kiln_rt_entity_forget(&slab->members[i]);
            kiln_rt_pools_free(&slab->details[i].pools);
        }
        free(slab);
    }
    free(population->buckets);
    free(population->order);
    *population = (Population){0};
}
