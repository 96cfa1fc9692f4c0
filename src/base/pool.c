// A pool under one lock. Each parallel-for is a group of jobs, and its caller runs jobs while it waits, so that calls
// can nest without deadlock.
#include "base/pool.h"

#include "os/thread.h"

#include <assert.h>

// Jobs with costs nest this deep: files, and their textures.
enum {
    TIER_COUNT = 2
};

// One call of the parallel-for. It lives on its caller's stack.
typedef struct Group {
    struct Group *next_open;
    const struct Group *parent; // the group whose job made this call
    PoolJob *job;
    PoolCost *cost;
    void *context;
    size_t count;
    size_t started;
    size_t running;
    uint32_t tier; // how many of the groups above it have costs
} Group;

struct Pool {
    Mutex lock;
    Condition changed;
    Group *open; // groups with jobs left to start, oldest first
    size_t memory_budget;
    size_t memory_in_use;
    size_t running_in_tier[TIER_COUNT]; // jobs with costs
    bool stopping;
    uint32_t worker_limit;
    uint32_t worker_count;
    uint32_t sleeper_count;
    Thread workers[];
};

static _Thread_local const Group *current_group;

static bool is_within(const Group *group, const Group *ancestor) {
    while (group && group != ancestor) {
        group = group->parent;
    }
    return group == ancestor;
}

static size_t next_cost(const Group *group) {
    return group->cost ? group->cost(group->context, group->started) : 0;
}

static uint32_t tier_below(const Group *group) {
    uint32_t tier = 0;
    for (; group; group = group->parent) {
        tier += group->cost != NULL;
    }
    return tier;
}

// One job of each tier may exceed the budget. Were it one of each call, every open file could start a huge texture.
static bool is_admitted(const Pool *pool, const Group *group) {
    if (!group->cost) {
        return true;
    }
    const size_t running = group->tier < TIER_COUNT ? pool->running_in_tier[group->tier] : group->running;
    return running == 0 || pool->memory_in_use + next_cost(group) <= pool->memory_budget;
}

// A waiting caller takes only jobs that its own call waits for, nested ones included. Any other job could keep it
// busy long after its call has ended, and would pile up on its stack. A worker passes NULL and takes any.
static Group **find_work(Pool *pool, const Group *waiting_for) {
    for (Group **link = &pool->open; *link; link = &(*link)->next_open) {
        if (is_within(*link, waiting_for) && is_admitted(pool, *link)) {
            return link;
        }
    }
    return NULL;
}

static void wake_sleepers(Pool *pool) {
    if (pool->sleeper_count) {
        kiln_condition_wake_all(&pool->changed);
    }
}

// Called and returns with the lock held.
static void run_or_sleep(Pool *pool, const Group *waiting_for) {
    Group **link = find_work(pool, waiting_for);
    if (!link) {
        pool->sleeper_count++;
        kiln_condition_wait(&pool->changed, &pool->lock);
        pool->sleeper_count--;
        return;
    }
    Group *group = *link;
    assert(group->started < group->count);
    const size_t cost = next_cost(group);
    const size_t index = group->started++;
    group->running++;
    pool->memory_in_use += cost;
    size_t *in_tier = group->cost && group->tier < TIER_COUNT ? &pool->running_in_tier[group->tier] : &(size_t){0};
    ++*in_tier;
    if (group->started == group->count) {
        *link = group->next_open;
    }
    kiln_mutex_unlock(&pool->lock);

    const Group *outer = current_group;
    current_group = group;
    group->job(group->context, index);
    current_group = outer;

    kiln_mutex_lock(&pool->lock);
    pool->memory_in_use -= cost;
    --*in_tier;
    if (--group->running == 0 || group->cost) {
        wake_sleepers(pool);
    }
}

static void *work(void *argument) {
    Pool *pool = argument;
    kiln_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        run_or_sleep(pool, NULL);
    }
    kiln_mutex_unlock(&pool->lock);
    return NULL;
}

// Threads start when there is work for them, so that a small file does not pay for a large machine.
static void start_workers(Pool *pool, size_t job_count) {
    for (size_t ready = pool->sleeper_count + 1; ready < job_count && pool->worker_count < pool->worker_limit;
         ready++) {
        if (kiln_thread_start(&pool->workers[pool->worker_count], work, pool)) {
            pool->worker_count++;
        } else {
            pool->worker_limit = pool->worker_count;
        }
    }
}

Pool *kiln_pool_create(uint32_t threads, size_t memory_budget) {
    const uint32_t workers = threads ? threads - 1 : 0;
    Pool *pool = kiln_heap_zeroed(1, sizeof *pool + workers * sizeof(Thread));
    if (pool) {
        kiln_mutex_init(&pool->lock);
        kiln_condition_init(&pool->changed);
        pool->memory_budget = memory_budget;
        pool->worker_limit = workers;
    }
    return pool;
}

void kiln_pool_destroy(Pool *pool) {
    if (!pool) {
        return;
    }
    kiln_mutex_lock(&pool->lock);
    assert(!pool->open && pool->memory_in_use == 0);
    pool->stopping = true;
    wake_sleepers(pool);
    kiln_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->worker_count; i++) {
        kiln_thread_join(pool->workers[i]);
    }
    kiln_condition_destroy(&pool->changed);
    kiln_mutex_destroy(&pool->lock);
    kiln_heap_free(pool);
}

void kiln_pool_for_admitted(Pool *pool, size_t count, PoolJob *job, PoolCost *cost, void *context) {
    if (!pool || count == 0 || (count == 1 && !cost)) {
        for (size_t i = 0; i < count; i++) {
            job(context, i);
        }
        return;
    }
    Group group = {.parent = current_group,
                   .job = job,
                   .cost = cost,
                   .context = context,
                   .count = count,
                   .tier = tier_below(current_group)};
    kiln_mutex_lock(&pool->lock);
    Group **last = &pool->open;
    while (*last) {
        last = &(*last)->next_open;
    }
    *last = &group;
    start_workers(pool, count);
    wake_sleepers(pool);
    while (group.started < count || group.running) {
        run_or_sleep(pool, &group);
    }
    kiln_mutex_unlock(&pool->lock);
}

void kiln_pool_for(Pool *pool, size_t count, PoolJob *job, void *context) {
    kiln_pool_for_admitted(pool, count, job, NULL, context);
}

void kiln_pool_once(Pool *pool, PoolOnce *once, PoolJob *job, void *context) {
    // It is never open: it only tells the groups that the job starts from all others.
    const Group marker = {.parent = current_group};
    kiln_mutex_lock(&pool->lock);
    while (once->group) {
        run_or_sleep(pool, once->group);
    }
    if (!once->is_done) {
        once->group = current_group = &marker;
        kiln_mutex_unlock(&pool->lock);
        job(context, 0);
        kiln_mutex_lock(&pool->lock);
        current_group = marker.parent;
        *once = (PoolOnce){.is_done = true};
        wake_sleepers(pool);
    }
    kiln_mutex_unlock(&pool->lock);
}
