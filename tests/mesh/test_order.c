#include "support/test.h"

#include "mesh/order.h"
#include "mesh/order_blocks.h"

#include <math.h>
#include <string.h>

enum {
    COLUMNS = 400,
    ROWS = 170,
    VERTICES = (COLUMNS + 1) * (ROWS + 1),
    TRIANGLES = COLUMNS * ROWS * 2,
    INDICES = TRIANGLES * 3,
};

typedef struct Sheet {
    TriangleList list;
    float *positions;
} Sheet;

// Numbers the vertices by first use and counts the misses, as a bake does with what it reads.
static Sheet renumbered(Sheet sheet, Arena *arena) {
    Numbering numbering = kiln_numbering_start(VERTICES, arena);
    Sheet copy = {{KILN_COPY(arena, uint32_t, sheet.list.indices, INDICES), INDICES, VERTICES, 0},
                  KILN_ALLOC(arena, float, (size_t)VERTICES * 3)};
    REQUIRE(!arena->failed);
    kiln_numbering_apply(&numbering, copy.list.indices, INDICES);
    for (size_t v = 0; v < VERTICES; v++) {
        memcpy(copy.positions + v * 3, sheet.positions + (size_t)numbering.old_of_new[v] * 3, 3 * sizeof(float));
    }
    copy.list.misses = kiln_cache_misses(copy.list.indices, INDICES, VERTICES, arena);
    return copy;
}

// A grid whose triangles follow each other at a distance of `step`, which is prime to their number.
static Sheet make_sheet(size_t step, Arena *arena) {
    const Sheet sheet = {{.indices = KILN_ALLOC(arena, uint32_t, INDICES)},
                         KILN_ZEROED(arena, float, (size_t)VERTICES * 3)};
    REQUIRE(!arena->failed);
    for (size_t v = 0; v < VERTICES; v++) {
        const size_t row = v / (COLUMNS + 1);
        sheet.positions[v * 3] = (float)(v % (COLUMNS + 1));
        sheet.positions[v * 3 + 1] = (float)row;
    }
    for (size_t i = 0; i < TRIANGLES; i++) {
        const uint32_t t = (uint32_t)(i * step % TRIANGLES);
        const uint32_t at = t / 2 + t / 2 / COLUMNS;
        const uint32_t above = at + COLUMNS + 1;
        const uint32_t halves[2][3] = {{at, at + 1, above + 1}, {at, above + 1, above}};
        memcpy(sheet.list.indices + i * 3, halves[t % 2], sizeof *halves);
    }
    return renumbered(sheet, arena);
}

static Sheet ordered(Sheet sheet, OrderGoal goal, bool in_blocks, Pool *pool, Arena *arena) {
    sheet.list.indices = KILN_COPY(arena, uint32_t, sheet.list.indices, INDICES);
    REQUIRE(sheet.list.indices);
    sheet.list.misses = kiln_order_triangles(sheet.list, goal, in_blocks ? sheet.positions : NULL, pool, arena);
    assert_int_equal(sheet.list.misses, kiln_cache_misses(sheet.list.indices, INDICES, VERTICES, arena));
    return sheet;
}

static bool is_same_order(Sheet a, Sheet b) {
    return memcmp(a.list.indices, b.list.indices, INDICES * sizeof(uint32_t)) == 0;
}

// A sum that does not depend on the order of the triangles.
static uint64_t checksum(Sheet sheet) {
    uint64_t sum = 0;
    for (const uint32_t *own = sheet.list.indices; own < sheet.list.indices + INDICES; own += 3) {
        const uint64_t key = (((uint64_t)own[0] * VERTICES + own[1]) * VERTICES + own[2]) * 0x9E3779B97F4A7C15U;
        sum += key ^ key >> 29;
    }
    return sum;
}

TEST(numbering_follows_first_use_across_lists) {
    Arena arena = {0};
    Numbering numbering = kiln_numbering_start(8, &arena);
    REQUIRE(!arena.failed);
    uint32_t first[] = {0, 1, 0, 2, 6, 1, 3};
    uint32_t second[] = {3, 6, 0, 7, 3, 4};
    kiln_numbering_apply(&numbering, first, KILN_COUNT_OF(first));
    kiln_numbering_apply(&numbering, second, KILN_COUNT_OF(second));
    assert_memory_equal(first, ((uint32_t[]){0, 1, 0, 2, 3, 1, 4}), sizeof first);
    assert_memory_equal(second, ((uint32_t[]){4, 3, 0, 5, 4, 6}), sizeof second);
    assert_int_equal(numbering.count, 7);
    assert_memory_equal(numbering.old_of_new, ((uint32_t[]){0, 1, 2, 6, 3, 7, 4}), sizeof(uint32_t[7]));
    kiln_arena_free(&arena);
}

TEST(blocks_are_even_halves_across_the_longest_side) {
    Arena arena = {0};
    const Sheet sheet = make_sheet(7919, &arena);
    const TriangleBlocks blocks = kiln_triangle_blocks(sheet.list.indices, INDICES, sheet.positions, VERTICES, &arena);
    REQUIRE(!arena.failed);
    assert_int_equal(blocks.count, 2);
    assert_int_equal(blocks.triangles.starts[1], TRIANGLES / 2);
    for (size_t i = 0; i < TRIANGLES; i++) {
        const float x = sheet.positions[(size_t)sheet.list.indices[(size_t)blocks.triangles.members[i] * 3] * 3];
        assert_int_equal(x * 2 < COLUMNS, i < TRIANGLES / 2);
    }
    assert_in_range(blocks.sample_count, TRIANGLES / 24, TRIANGLES / 12);
    kiln_arena_free(&arena);
}

TEST(an_order_in_blocks_is_as_good_as_a_whole_one_and_stays) {
    Arena arena = {0};
    Pool *pool = kiln_pool_create(3, SIZE_MAX);
    const Sheet sheet = make_sheet(7919, &arena);
    for (OrderGoal goal = ORDER_FOR_CACHE; goal <= ORDER_FOR_SIZE; goal++) {
        const Sheet whole = ordered(sheet, goal, false, NULL, &arena);
        const Sheet in_blocks = ordered(sheet, goal, true, pool, &arena);
        assert_in_range(in_blocks.list.misses, VERTICES, whole.list.misses * 101 / 100);
        assert_int_equal(checksum(in_blocks), checksum(sheet));
        assert_true(is_same_order(in_blocks, ordered(sheet, goal, true, NULL, &arena)));
        const Sheet outputs[] = {renumbered(in_blocks, &arena), renumbered(whole, &arena)};
        for (size_t i = 0; i < KILN_COUNT_OF(outputs); i++) {
            assert_true(is_same_order(outputs[i], ordered(outputs[i], goal, true, pool, &arena)));
        }
    }
    kiln_pool_destroy(pool);
    assert_true(kiln_arena_finish(&arena));
}

TEST(a_list_with_a_disordered_part_is_ordered) {
    Arena arena = {0};
    const Sheet good = ordered(make_sheet(1, &arena), ORDER_FOR_CACHE, false, NULL, &arena);
    Sheet spoilt = renumbered(good, &arena);
    // Every fiftieth triangle swaps places with one far away.
    for (size_t i = 0; i < INDICES / 2; i += 150) {
        for (size_t k = i; k < i + 3; k++) {
            const uint32_t index = spoilt.list.indices[k];
            spoilt.list.indices[k] = spoilt.list.indices[k + INDICES / 2];
            spoilt.list.indices[k + INDICES / 2] = index;
        }
    }
    spoilt = renumbered(spoilt, &arena);
    assert_in_range(spoilt.list.misses, good.list.misses * 105 / 100, VERTICES * 3 / 2);
    assert_in_range(ordered(spoilt, ORDER_FOR_CACHE, true, NULL, &arena).list.misses, VERTICES,
                    good.list.misses * 102 / 100);
    assert_true(kiln_arena_finish(&arena));
}

TEST(positions_that_make_no_grid_lose_no_triangle) {
    Arena arena = {0};
    const Sheet sheet = make_sheet(1, &arena);
    sheet.positions[0] = NAN;
    sheet.positions[4] = INFINITY;
    const Sheet result = ordered(sheet, ORDER_FOR_CACHE, true, NULL, &arena);
    assert_int_equal(checksum(result), checksum(sheet));
    assert_in_range(result.list.misses, VERTICES, TRIANGLES * 7 / 10);
    assert_true(kiln_arena_finish(&arena));
}

TEST(a_shuffled_fan_keeps_its_triangles) {
    enum {
        BLADES = 5000
    };
    Arena arena = {0};
    TriangleList list = {KILN_ALLOC(&arena, uint32_t, (size_t)BLADES * 3), (size_t)BLADES * 3, BLADES + 1, 0};
    bool *is_seen = KILN_ZEROED(&arena, bool, BLADES + 1);
    REQUIRE(!arena.failed);
    for (uint32_t i = 0; i < BLADES; i++) {
        const uint32_t blade = i * 1009 % BLADES;
        memcpy(list.indices + (size_t)i * 3, (uint32_t[]){0, blade + 1, (blade + 1) % BLADES + 1},
               3 * sizeof(uint32_t));
    }
    list.misses = kiln_cache_misses(list.indices, list.index_count, list.vertex_count, &arena);
    assert_in_range(kiln_order_triangles(list, ORDER_FOR_CACHE, NULL, NULL, &arena), BLADES, BLADES * 3 / 2);
    for (const uint32_t *own = list.indices; own < list.indices + list.index_count; own += 3) {
        assert_true(own[0] == 0 && own[2] == own[1] % BLADES + 1 && !is_seen[own[1]]);
        is_seen[own[1]] = true;
    }
    assert_true(kiln_arena_finish(&arena));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbering_follows_first_use_across_lists),
        cmocka_unit_test(blocks_are_even_halves_across_the_longest_side),
        cmocka_unit_test(an_order_in_blocks_is_as_good_as_a_whole_one_and_stays),
        cmocka_unit_test(a_list_with_a_disordered_part_is_ordered),
        cmocka_unit_test(positions_that_make_no_grid_lose_no_triangle),
        cmocka_unit_test(a_shuffled_fan_keeps_its_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
