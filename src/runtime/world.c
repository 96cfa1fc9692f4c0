// A world's lifetime, and its listeners.
#include "runtime/world.h"

#include <stdlib.h>
#include <string.h>

kiln_rt_world *kiln_rt_world_create(void) {
    kiln_rt_world *world = calloc(1, sizeof *world);
    if (world) {
        world->max_level = KILN_RT_DEFAULT_MAX_LEVEL;
    }
    return world;
}

void kiln_rt_world_destroy(kiln_rt_world *world) {
    if (!world) {
        return;
    }
    kiln_rt_population_free(&world->population);
    for (size_t i = 0; i < world->constraint_count; i++) {
        free(world->constraints[i].name);
    }
    for (size_t i = 0; i < world->stat_count; i++) {
        free((char *)world->catalogue[i].name);
    }
    free(world->constraints);
    free(world->catalogue);
    free(world->audience.subscriptions);
    free(world->audience.waiting);
    free(world);
}

static void drop_ended(Audience *audience) {
    size_t kept = 0;
    for (size_t i = 0; i < audience->count; i++) {
        if (audience->subscriptions[i].listener) {
            audience->subscriptions[kept++] = audience->subscriptions[i];
        }
    }
    audience->count = kept;
}

kiln_rt_status kiln_rt_subscribe(kiln_rt_world *world, kiln_rt_interest interest, kiln_rt_listener *listener,
                                 void *user, uint64_t *subscription) {
    // Changes that listeners make wait in a queue, which grows during a tick only beyond half of this.
    enum {
        QUEUE_ROOM = 512
    };
    if (!world || !listener || (unsigned)interest > KILN_RT_MEMBERSHIP) {
        return KILN_RT_BAD_ARGUMENT;
    }
    Audience *audience = &world->audience;
    if (!audience->is_telling) {
        drop_ended(audience);
    }
    if (!kiln_rt_reserve(&audience->subscriptions, &audience->capacity, audience->count + 1, sizeof(Subscription)) ||
        !kiln_rt_reserve(&audience->waiting, &audience->waiting_capacity, QUEUE_ROOM, sizeof(Event))) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    audience->subscriptions[audience->count++] =
        (Subscription){++audience->last_number, audience->events_made, listener, user, interest};
    if (subscription) {
        *subscription = audience->last_number;
    }
    return KILN_RT_OK;
}

void kiln_rt_unsubscribe(kiln_rt_world *world, uint64_t subscription) {
    for (size_t i = 0; world && i < world->audience.count; i++) {
        if (world->audience.subscriptions[i].number == subscription) {
            world->audience.subscriptions[i].listener = NULL;
        }
    }
}

bool kiln_rt_prepare_event(kiln_rt_world *world) {
    Audience *audience = &world->audience;
    if (!audience->is_telling || audience->first_waiting + audience->waiting_count < audience->waiting_capacity) {
        return true;
    }
    // Sliding a queue that is nearly full would be repeated for every event.
    if (audience->first_waiting < audience->waiting_count) {
        return kiln_rt_reserve(&audience->waiting, &audience->waiting_capacity, audience->waiting_capacity + 1,
                               sizeof(Event));
    }
    memmove(audience->waiting, audience->waiting + audience->first_waiting, audience->waiting_count * sizeof(Event));
    audience->first_waiting = 0;
    return true;
}

static void tell(kiln_rt_world *world, Event event, uint64_t serial) {
    for (size_t i = 0; i < world->audience.count; i++) {
        const Subscription hearer = world->audience.subscriptions[i];
        if (hearer.listener && serial >= hearer.first_event &&
            (event.is_membership || hearer.interest == KILN_RT_EVERY_CHANGE)) {
            hearer.listener(hearer.user, world, event.change, event.id);
        }
    }
}

void kiln_rt_announce(kiln_rt_world *world, Event event) {
    Audience *audience = &world->audience;
    world->ids_version += event.is_membership;
    uint64_t serial = audience->events_made++;
    if (audience->is_telling) {
        audience->waiting[audience->first_waiting + audience->waiting_count++] = event;
        return;
    }
    audience->is_telling = true;
    tell(world, event, serial);
    while (audience->waiting_count) {
        audience->waiting_count--;
        tell(world, audience->waiting[audience->first_waiting++], ++serial);
    }
    audience->first_waiting = 0;
    audience->is_telling = false;
}
