#include "base/pool.h"
#include "support/test.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    OUTER = 23,
    INNER = 41
};

typedef struct Nest {
    Pool *pool;
    int visits[OUTER][INNER]; // plain ints: the pool alone must order the accesses
    int sums[OUTER];
} Nest;

static void visit_cell(void *context, size_t index) {
    ((int *)context)[index]++;
}

static void visit_row(void *context, size_t row) {
    Nest *nest = context;
    kiln_pool_for(nest->pool, INNER, visit_cell, nest->visits[row]);
    for (size_t i = 0; i < INNER; i++) {
        nest->sums[row] += nest->visits[row][i];
    }
}

TEST(nested_loops_run_each_job_once_before_returning) {
    for (uint32_t threads = 1; threads <= 8; threads++) {
        Pool *pool = kiln_pool_create(threads, 0);
        for (int round = 0; round < 20; round++) {
            Nest nest = {.pool = pool};
            kiln_pool_for(pool, OUTER, visit_row, &nest);
            for (size_t row = 0; row < OUTER; row++) {
                assert_int_equal(nest.sums[row], INNER);
            }
        }
        kiln_pool_destroy(pool);
    }
}

typedef struct Load {
    Pool *pool;
    size_t cost;
    atomic_int running;
    atomic_int max_running;
    atomic_int ended;
} Load;

static size_t load_cost(void *context, size_t index) {
    (void)index;
    return ((const Load *)context)->cost;
}

static void hold_memory(void *context, size_t index) {
    (void)index;
    Load *load = context;
    const int running = ++load->running;
    int most = load->max_running;
    while (running > most && !atomic_compare_exchange_weak(&load->max_running, &most, running)) {
    }
    usleep(300);
    load->running--;
    load->ended++;
}

TEST(jobs_are_admitted_within_the_memory_budget) {
    Pool *pool = kiln_pool_create(8, 100);
    Load small = {.cost = 30};
    kiln_pool_for_admitted(pool, 40, hold_memory, load_cost, &small);
    assert_int_equal(small.ended, 40);
    assert_in_range(small.max_running, 1, 3);

    Load huge = {.cost = 1000};
    kiln_pool_for_admitted(pool, 10, hold_memory, load_cost, &huge);
    assert_int_equal(huge.ended, 10);
    assert_int_equal(huge.max_running, 1);
    kiln_pool_destroy(pool);
}

static void hold_memory_nested(void *context, size_t index) {
    (void)index;
    kiln_pool_for_admitted(((Load *)context)->pool, 5, hold_memory, load_cost, context);
}

TEST(inner_jobs_run_when_outer_ones_hold_the_whole_budget) {
    Load load = {.pool = kiln_pool_create(4, 100), .cost = 50};
    kiln_pool_for_admitted(load.pool, 6, hold_memory_nested, load_cost, &load);
    assert_int_equal(load.ended, 30);
    kiln_pool_destroy(load.pool);
}

static size_t little_cost(void *context, size_t index) {
    (void)context;
    (void)index;
    return 1;
}

TEST(small_outer_jobs_do_not_each_start_a_huge_inner_one) {
    Load load = {.pool = kiln_pool_create(8, 100), .cost = 1000};
    kiln_pool_for_admitted(load.pool, 8, hold_memory_nested, little_cost, &load);
    assert_int_equal(load.ended, 40);
    assert_int_equal(load.max_running, 1);
    kiln_pool_destroy(load.pool);
}

typedef struct Depth {
    Pool *pool;
    atomic_bool outer_job_ran_inside_another;
} Depth;

static void nap(void *context, size_t index) {
    (void)context;
    usleep(index % 2 ? 400 : 10);
}

static void wait_inside(void *context, size_t index) {
    (void)index;
    static _Thread_local int outer_jobs_on_stack;
    Depth *depth = context;
    if (outer_jobs_on_stack++) {
        depth->outer_job_ran_inside_another = true;
    }
    kiln_pool_for(depth->pool, 4, nap, NULL);
    outer_jobs_on_stack--;
}

TEST(a_waiting_thread_takes_no_unrelated_job) {
    Depth depth = {.pool = kiln_pool_create(4, 0)};
    kiln_pool_for(depth.pool, 60, wait_inside, &depth);
    assert_false(depth.outer_job_ran_inside_another);
    kiln_pool_destroy(depth.pool);
}

static void meet(void *context, size_t index) {
    (void)index;
    atomic_int *arrived = context;
    ++*arrived;
    while (*arrived < 4) {
        usleep(50);
    }
}

TEST(every_thread_takes_part) {
    Pool *pool = kiln_pool_create(4, 0);
    atomic_int arrived = 0;
    kiln_pool_for(pool, 4, meet, &arrived);
    assert_int_equal(arrived, 4);
    kiln_pool_destroy(pool);
}

enum {
    ONCE_COUNT = 3
};

typedef struct Shared {
    Pool *pool;
    PoolOnce once;
    int visits[INNER]; // plain ints, as above
} Shared;

typedef struct Askers {
    Shared shared[ONCE_COUNT];
    int sums[OUTER];
} Askers;

static void fill_shared(void *context, size_t index) {
    (void)index;
    Shared *shared = context;
    usleep(200);
    kiln_pool_for(shared->pool, INNER, visit_cell, shared->visits);
}

static void ask(void *context, size_t index) {
    Askers *askers = context;
    Shared *shared = &askers->shared[index % ONCE_COUNT];
    kiln_pool_once(shared->pool, &shared->once, fill_shared, shared);
    for (size_t i = 0; i < INNER; i++) {
        askers->sums[index] += shared->visits[i];
    }
}

TEST(a_shared_job_runs_once_and_ends_before_any_caller_returns) {
    for (uint32_t threads = 1; threads <= 8; threads++) {
        Pool *pool = kiln_pool_create(threads, 0);
        for (int round = 0; round < 10; round++) {
            Askers askers = {.shared = {{pool}, {pool}, {pool}}};
            kiln_pool_for(pool, OUTER, ask, &askers);
            for (size_t i = 0; i < OUTER; i++) {
                assert_int_equal(askers.sums[i], INNER);
            }
        }
        kiln_pool_destroy(pool);
    }
}

typedef struct Meeting {
    Pool *pool;
    PoolOnce once;
    atomic_int askers;
    atomic_int helpers;
} Meeting;

static void hold_meeting(void *context, size_t index) {
    (void)index;
    Meeting *meeting = context;
    kiln_pool_for(meeting->pool, 4, meet, &meeting->helpers);
}

static void ask_together(void *context, size_t index) {
    Meeting *meeting = context;
    meet(&meeting->askers, index);
    kiln_pool_once(meeting->pool, &meeting->once, hold_meeting, meeting);
}

// All four threads ask, and the job ends only when all four are inside it.
TEST(callers_that_wait_for_a_shared_job_help_with_it) {
    Meeting meeting = {.pool = kiln_pool_create(4, 0)};
    kiln_pool_for(meeting.pool, 4, ask_together, &meeting);
    assert_int_equal(meeting.helpers, 4);
    kiln_pool_destroy(meeting.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_loops_run_each_job_once_before_returning),
        cmocka_unit_test(jobs_are_admitted_within_the_memory_budget),
        cmocka_unit_test(inner_jobs_run_when_outer_ones_hold_the_whole_budget),
        cmocka_unit_test(small_outer_jobs_do_not_each_start_a_huge_inner_one),
        cmocka_unit_test(a_waiting_thread_takes_no_unrelated_job),
        cmocka_unit_test(every_thread_takes_part),
        cmocka_unit_test(a_shared_job_runs_once_and_ends_before_any_caller_returns),
        cmocka_unit_test(callers_that_wait_for_a_shared_job_help_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
