#include "base/memo.h"
#include "support/test.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    KEY_COUNT = 6,
    ASK_COUNT = 60,
    RESULT_SIZE = 1000,
};

typedef struct Question {
    uint8_t number;
    bool fails;
    atomic_int runs;
} Question;

static bool answer(void *context, Arena *arena, Bytes *result) {
    Question *question = context;
    question->runs++;
    usleep(200);
    uint8_t *bytes = question->fails ? NULL : KILN_ALLOC(arena, uint8_t, RESULT_SIZE);
    if (bytes) {
        memset(bytes, question->number, RESULT_SIZE);
        *result = (Bytes){bytes, RESULT_SIZE};
    }
    return bytes;
}

// The keys share a bucket, and some differ in one half only.
static bool is_answered(Memo *memo, Pool *pool, Question *question) {
    const Digest key = {.low = (uint64_t)(question->number % 2) << 32, .high = question->number / 2};
    Arena arena = {0};
    Bytes result = {0};
    const bool ok = kiln_memo_get(memo, pool, &(MemoRequest){key, answer, question}, &arena, &result) &&
                    result.size == RESULT_SIZE && result.data[RESULT_SIZE - 1] == question->number;
    kiln_arena_free(&arena);
    return ok;
}

typedef struct InstanceGroup {
    Memo *memo;
    Pool *pool;
    Question questions[KEY_COUNT];
    atomic_int answered;
} InstanceGroup;

static void ask(void *context, size_t index) {
    InstanceGroup *group = context;
    group->answered += is_answered(group->memo, group->pool, &group->questions[index / 2 % KEY_COUNT]);
}

TEST(each_key_is_worked_out_once) {
    for (uint32_t threads = 1; threads <= 8; threads++) {
        InstanceGroup group = {kiln_memo_create(SIZE_MAX), .pool = kiln_pool_create(threads, 0)};
        for (size_t i = 0; i < KEY_COUNT; i++) {
            group.questions[i].number = (uint8_t)i;
        }
        kiln_pool_for(group.pool, ASK_COUNT, ask, &group);
        assert_int_equal(group.answered, ASK_COUNT);
        for (size_t i = 0; i < KEY_COUNT; i++) {
            assert_int_equal(group.questions[i].runs, 1);
        }
        kiln_memo_destroy(group.memo);
        kiln_pool_destroy(group.pool);
    }
}

TEST(a_full_memo_keeps_what_it_has_and_adds_nothing) {
    Memo *memo = kiln_memo_create(RESULT_SIZE);
    Pool *pool = kiln_pool_create(1, 0);
    Question first = {.number = 1};
    Question second = {.number = 2};
    for (int round = 0; round < 3; round++) {
        assert_true(is_answered(memo, pool, &first));
        assert_true(is_answered(memo, pool, &second));
    }
    assert_int_equal(first.runs, 1);
    assert_int_equal(second.runs, 3);
    kiln_memo_destroy(memo);
    kiln_pool_destroy(pool);
}

TEST(without_a_memo_the_job_always_runs) {
    Question question = {.number = 1};
    assert_true(is_answered(NULL, NULL, &question));
    assert_true(is_answered(NULL, NULL, &question));
    assert_int_equal(question.runs, 2);
}

TEST(a_failure_reaches_every_caller) {
    Memo *memo = kiln_memo_create(SIZE_MAX);
    Pool *pool = kiln_pool_create(1, 0);
    Question question = {.fails = true};
    assert_false(is_answered(memo, pool, &question));
    assert_false(is_answered(memo, pool, &question));
    kiln_memo_destroy(memo);
    kiln_pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_is_worked_out_once),
        cmocka_unit_test(a_full_memo_keeps_what_it_has_and_adds_nothing),
        cmocka_unit_test(without_a_memo_the_job_always_runs),
        cmocka_unit_test(a_failure_reaches_every_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
