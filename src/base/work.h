// What a long operation runs with: threads, a report, and someone to tell about progress.
#pragma once

#include "base/cache.h"
#include "base/memo.h"
#include "base/pool.h"
#include "base/report.h"
#include "os/machine.h"

#include <stdatomic.h>

// Called from any thread. Returns false to cancel.
typedef bool ProgressListener(void *context, const char *stage, size_t done, size_t total);

typedef struct Work {
    Pool *pool;
    SimdLevel simd;
    Report *report;
    Memo *memo;                 // shared by the files of a batch; may be NULL
    Cache *cache;               // may be NULL
    ProgressListener *listener; // may be NULL
    void *listener_context;
    atomic_bool *cancelled;               // shared by all the work of one call; may be NULL
    struct DependencyLog *dependency_log; // is told of the files that are read and written; may be NULL
    const char *stage;                    // the pass that is running, for progress
} Work;

// Tells the listener. False once the work is cancelled.
bool kiln_work_progress(const Work *work, const char *stage, size_t done, size_t total);

// A job writes only its own result slot and arena, and returns false when memory runs out.
typedef bool WorkJob(void *context, size_t index, Arena *results);

typedef struct Jobs {
    size_t count;
    WorkJob *run;
    void *context;
    PoolCost *memory; // may be NULL
    // May be NULL. Roughly the vertices or bytes that a job goes through; light jobs are run several to a task.
    size_t (*weight)(const void *context, size_t index);
    const char *stage; // for progress; NULL takes the work's
} Jobs;

// Runs the jobs on the pool and moves what they allocated to `results`. False if one failed or the work was cancelled.
bool kiln_work_run(const Work *work, const Jobs *jobs, Arena *results);
