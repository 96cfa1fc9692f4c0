#include "base/work.h"

enum {
    TASK_WEIGHT = 8192,
    JOB_OVERHEAD = 64
};

typedef struct Task {
    size_t first;
    size_t end;
    Arena results;
} Task;

typedef struct Run {
    const Work *work;
    const Jobs *jobs;
    Task *tasks;
    atomic_size_t done;
    atomic_bool failed;
} Run;

bool kiln_work_progress(const Work *work, const char *stage, size_t done, size_t total) {
    if (work->cancelled && atomic_load(work->cancelled)) {
        return false;
    }
    const bool proceed = !work->listener || work->listener(work->listener_context, stage, done, total);
    if (!proceed && work->cancelled) {
        atomic_store(work->cancelled, true);
    }
    return proceed;
}

static bool report_progress(const Run *run, size_t done) {
    return kiln_work_progress(run->work, run->jobs->stage ? run->jobs->stage : run->work->stage, done,
                              run->jobs->count);
}

static void run_task(void *context, size_t index) {
    Run *run = context;
    const Jobs *jobs = run->jobs;
    Task *task = &run->tasks[index];
    bool ok = !atomic_load(&run->failed) && !(run->work->cancelled && atomic_load(run->work->cancelled));
    for (size_t i = task->first; ok && i < task->end; i++) {
        ok = jobs->run(jobs->context, i, &task->results) && !task->results.failed;
    }
    const size_t count = task->end - task->first;
    if (!ok || !report_progress(run, atomic_fetch_add(&run->done, count) + count)) {
        atomic_store(&run->failed, true);
    }
}

static size_t task_memory(void *context, size_t index) {
    const Run *run = context;
    return run->jobs->memory(run->jobs->context, run->tasks[index].first);
}

// Fills `tasks` if it is given, and returns their number.
static size_t split_into_tasks(const Jobs *jobs, Task *tasks) {
    size_t count = 0;
    for (size_t end = 0; end < jobs->count; count++) {
        const size_t first = end;
        size_t weight = 0;
        do {
            weight += jobs->weight ? jobs->weight(jobs->context, end) + JOB_OVERHEAD : TASK_WEIGHT;
        } while (++end < jobs->count && weight < TASK_WEIGHT);
        if (tasks) {
            tasks[count] = (Task){.first = first, .end = end};
        }
    }
    return count;
}

bool kiln_work_run(const Work *work, const Jobs *jobs, Arena *results) {
    if (jobs->count == 0) {
        return true;
    }
    Arena scratch = {0};
    const size_t count = split_into_tasks(jobs, NULL);
    Run run = {.work = work, .jobs = jobs, .tasks = KILN_ALLOC(&scratch, Task, count)};
    const bool started = run.tasks && report_progress(&run, 0);
    if (started) {
        split_into_tasks(jobs, run.tasks);
        kiln_pool_for_admitted(work->pool, count, run_task, jobs->memory ? task_memory : NULL, &run);
        for (size_t i = 0; i < count; i++) {
            kiln_arena_adopt(results, &run.tasks[i].results);
        }
    }
    kiln_arena_free(&scratch);
    return started && !atomic_load(&run.failed);
}
