#include "support/test.h"

#include "mesh/weld.h"

TEST(signed_zeros_are_equal_only_in_a_float_stream) {
    Arena arena = {0};
    const float positions[] = {0, 1, 2, -0.0F, 1, 2, 0, -1, 2, -0.0F, 1, 2};
    const VertexStream floats = kiln_float_stream(positions, 3);
    const VertexStream bytes = kiln_byte_stream(positions, 3 * sizeof(float));
    uint32_t firsts[4];
    assert_int_equal(kiln_weld_into(&floats, 1, 4, firsts, &arena), 2);
    assert_memory_equal(firsts, ((uint32_t[]){0, 0, 2, 0}), sizeof firsts);
    assert_int_equal(kiln_weld_into(&bytes, 1, 4, firsts, &arena), 3);
    assert_memory_equal(firsts, ((uint32_t[]){0, 1, 2, 1}), sizeof firsts);
    kiln_arena_free(&arena);
}

TEST(vertices_must_agree_in_every_stream_but_not_in_padding) {
    Arena arena = {0};
    const uint32_t padded[] = {7, 100, 7, 101, 7, 102, 8, 100};
    const uint8_t flags[] = {1, 0, 1, 1};
    const VertexStream streams[] = {{padded, sizeof *padded, 2 * sizeof *padded, false}, kiln_byte_stream(flags, 1)};
    const uint32_t *firsts = kiln_weld(streams, 2, 4, &arena);
    REQUIRE(firsts);
    assert_memory_equal(firsts, ((uint32_t[]){0, 1, 0, 3}), sizeof(uint32_t[4]));
    kiln_arena_free(&arena);
}

TEST(edges_meet_through_their_points_in_either_direction) {
    Arena arena = {0};
    const uint32_t indices[] = {0, 1, 2, 3, 4, 5};
    const uint32_t point_of[] = {0, 1, 2, 2, 1, 5};
    const uint32_t *firsts = kiln_weld_edges(indices, 6, point_of, &arena);
    REQUIRE(firsts);
    assert_memory_equal(firsts, ((uint32_t[]){0, 1, 2, 1, 4, 5}), sizeof(uint32_t[6]));
    kiln_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signed_zeros_are_equal_only_in_a_float_stream),
        cmocka_unit_test(vertices_must_agree_in_every_stream_but_not_in_padding),
        cmocka_unit_test(edges_meet_through_their_points_in_either_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
