// A world's lifetime, and its listeners.
#include "runtime/world.h"

#include <assert.h>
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
    kiln_rt_registry_free(&world->registry);
    for (size_t i = 0; i < world->constraint_count; i++) {
        free(world->constraints[i].name);
    }
    for (size_t i = 0; i < world->stat_count; i++) {
        free((char *)world->catalogue[i].name);
    }
    free(world->constraints);
    free(world->catalogue);
    free(world->subscribers.subscriptions);
    free(world->subscribers.waiting);
    free(world);
}

static void drop_ended(Subscribers *subscribers) {
    size_t kept = 0;
    for (size_t i = 0; i < subscribers->count; i++) {
        if (subscribers->subscriptions[i].listener) {
            subscribers->subscriptions[kept++] = subscribers->subscriptions[i];
        }
    }
    subscribers->count = kept;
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
    Subscribers *subscribers = &world->subscribers;
    if (!subscribers->is_dispatching) {
        drop_ended(subscribers);
    }
    if (!kiln_rt_reserve(&subscribers->subscriptions, &subscribers->capacity, subscribers->count + 1,
                         sizeof(Subscription)) ||
        !kiln_rt_reserve(&subscribers->waiting, &subscribers->waiting_capacity, QUEUE_ROOM, sizeof(Event))) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    subscribers->subscriptions[subscribers->count++] =
        (Subscription){++subscribers->last_number, subscribers->events_made, listener, user, interest};
    if (subscription) {
        *subscription = subscribers->last_number;
    }
    return KILN_RT_OK;
}

void kiln_rt_unsubscribe(kiln_rt_world *world, uint64_t subscription) {
    for (size_t i = 0; world && i < world->subscribers.count; i++) {
        if (world->subscribers.subscriptions[i].number == subscription) {
            world->subscribers.subscriptions[i].listener = NULL;
        }
    }
}

bool kiln_rt_prepare_event(kiln_rt_world *world) {
    Subscribers *subscribers = &world->subscribers;
    if (!subscribers->is_dispatching ||
        subscribers->first_waiting + subscribers->waiting_count < subscribers->waiting_capacity) {
        return true;
    }
    // Sliding a queue that is nearly full would be repeated for every event.
    if (subscribers->first_waiting < subscribers->waiting_count) {
        return kiln_rt_reserve(&subscribers->waiting, &subscribers->waiting_capacity, subscribers->waiting_capacity + 1,
                               sizeof(Event));
    }
    memmove(subscribers->waiting, subscribers->waiting + subscribers->first_waiting,
            subscribers->waiting_count * sizeof(Event));
    subscribers->first_waiting = 0;
    return true;
}

static void dispatch(kiln_rt_world *world, Event event, uint64_t serial) {
    for (size_t i = 0; i < world->subscribers.count; i++) {
        const Subscription subscription = world->subscribers.subscriptions[i];
        if (subscription.listener && serial >= subscription.first_event &&
            (event.is_membership || subscription.interest == KILN_RT_EVERY_CHANGE)) {
            subscription.listener(subscription.user, world, event.change, event.id);
        }
    }
}

void kiln_rt_emit_event(kiln_rt_world *world, Event event) {
    Subscribers *subscribers = &world->subscribers;
    world->ids_version += event.is_membership;
    uint64_t serial = subscribers->events_made++;
    if (subscribers->is_dispatching) {
        assert(subscribers->first_waiting + subscribers->waiting_count < subscribers->waiting_capacity);
        subscribers->waiting[subscribers->first_waiting + subscribers->waiting_count++] = event;
        return;
    }
    subscribers->is_dispatching = true;
    dispatch(world, event, serial);
    while (subscribers->waiting_count) {
        subscribers->waiting_count--;
        dispatch(world, subscribers->waiting[subscribers->first_waiting++], ++serial);
    }
    subscribers->first_waiting = 0;
    subscribers->is_dispatching = false;
}
