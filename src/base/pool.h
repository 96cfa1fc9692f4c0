// The one thread pool, with a blocking parallel-for that may nest.
#pragma once

#include "base/common.h"

typedef struct Pool Pool;

typedef void PoolJob(void *context, size_t index);

// The bytes that a job needs while it runs. Called with the pool's lock held, so it must be quick.
typedef size_t PoolCost(void *context, size_t index);

// `threads` counts the caller, which works while it waits. Returns NULL when memory runs out.
Pool *kiln_pool_create(uint32_t threads, size_t memory_budget);
void kiln_pool_destroy(Pool *pool);

// Runs job(context, i) for each i below `count`, starting them in order, and returns when all have ended.
// A job should take tens of microseconds or more. A NULL pool runs them on the calling thread.
void kiln_pool_for(Pool *pool, size_t count, PoolJob *job, void *context);

// The same, but a job starts only when its cost fits the pool's memory budget, or when no other job with a cost is
// running at its depth of nesting: a job larger than the budget runs alone rather than never.
void kiln_pool_for_admitted(Pool *pool, size_t count, PoolJob *job, PoolCost *cost, void *context);

// Zero is a job that has not started.
typedef struct PoolOnce {
    const struct Group *group; // while it runs
    bool is_done;
} PoolOnce;

// Runs job(context, 0) unless a call with this `once` has. If one still is, helps with what that job has started, until
// it ends. The job may itself wait only for such jobs as wait for none, and must not start jobs with costs.
void kiln_pool_once(Pool *pool, PoolOnce *once, PoolJob *job, void *context);
