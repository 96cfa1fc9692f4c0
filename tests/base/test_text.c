#include "base/decode_text.h"
#include "base/text.h"
#include "support/test.h"

#include <fnmatch.h>
#include <string.h>

TEST(letter_case_is_folded_for_ascii_only) {
    assert_true(kiln_text_equal_folded("Rock_LOD1", "rock_lod1"));
    assert_false(kiln_text_equal_folded("rock", "rocks"));
    assert_false(kiln_text_equal_folded("@[", "`{"));
    assert_false(kiln_text_equal_folded("É", "é"));
    assert_true(kiln_text_starts("data:", "data"));
    assert_false(kiln_text_starts("DATA:", "data"));
    assert_true(kiln_text_starts_folded("DATA:", "data"));
    assert_false(kiln_text_starts_folded("da", "data"));
    assert_true(kiln_text_ends_folded("A.GLB", ".glb"));
    assert_false(kiln_text_ends_folded("glb", ".glb"));
    assert_true(kiln_text_contains_folded("a_Leaf", "LEAF"));
    assert_false(kiln_text_contains_folded("a_Lea", "leaf"));
}

TEST(lists_match_any_of_their_items) {
    static const char *const ITEMS[] = {"UCX_*", "*-colonly"};
    const kiln_strings list = {ITEMS, KILN_COUNT_OF(ITEMS)};
    assert_true(kiln_text_listed(list, "*-colonly"));
    assert_false(kiln_text_listed(list, "UCX_Wall"));
    assert_true(kiln_globs_match(list, "UCX_Wall"));
    assert_true(kiln_globs_match(list, "Wall-colonly"));
    assert_false(kiln_globs_match(list, "Wall"));
    assert_false(kiln_globs_match(list, NULL));
    assert_false(kiln_globs_match((kiln_strings){0}, "Wall"));
}

static void assemble(Random *random, const char *const *parts, uint32_t part_count, char text[64]) {
    *text = '\0';
    for (uint32_t left = random_below(random, 6); left; left--) {
        text = stpcpy(text, parts[random_below(random, part_count)]);
    }
}

TEST(globs_agree_with_fnmatch) {
    static const char *const PARTS[] = {"a", "b", "c", "-", "*", "*", "?", "[ab]", "[!a]", "[b-c]", "[a-]"};
    Random random = {1};
    for (int i = 0; i < 50000; i++) {
        char pattern[64];
        char text[64];
        assemble(&random, PARTS, KILN_COUNT_OF(PARTS), pattern);
        assemble(&random, PARTS, 4, text);
        if (kiln_glob_matches(pattern, text) != (fnmatch(pattern, text, 0) == 0)) {
            fail_msg("\"%s\" against \"%s\"", pattern, text);
        }
    }
}

TEST(globs_take_whole_characters_and_literal_brackets) {
    assert_true(kiln_glob_matches("T?r", "Tür"));
    assert_false(kiln_glob_matches("T??r", "Tür"));
    assert_true(kiln_glob_matches("*[!a]目", "木目"));
    assert_true(kiln_glob_matches("Wall[2]", "Wall[2]"));
    assert_true(kiln_glob_matches("*[", "Wall["));
}

TEST(a_glob_of_many_stars_ends) {
    char text[4096] = {0};
    memset(text, 'a', sizeof text - 1);
    assert_false(kiln_glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", text));
}

// From the Unicode standard's table of well-formed byte sequences.
static size_t expected_length(uint32_t first, uint32_t second) {
    const uint32_t lowest = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    const uint32_t highest = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    if (first < 0x80) {
        return 1;
    }
    if (first < 0xC2 || first > 0xF4 || second < lowest || second > highest) {
        return 0;
    }
    return first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
}

TEST(only_well_formed_utf8_is_valid) {
    for (uint32_t pair = 0x100; pair < 0x10000; pair++) {
        char bytes[] = {(char)(pair >> 8), (char)pair, '\x80', '\xBF'};
        const size_t length = expected_length(pair >> 8, pair & 0xFF);
        assert_int_equal(kiln_text_is_valid(bytes, length ? length : sizeof bytes), length != 0);
        if (length > 1) {
            assert_false(kiln_text_is_valid(bytes, length - 1));
            bytes[length - 1] = 'a';
            assert_false(kiln_text_is_valid(bytes, length));
        }
    }
}

TEST(a_bad_byte_is_found_anywhere_in_ascii) {
    for (size_t at = 0; at < 20; at++) {
        for (int byte = 0; byte < 256; byte++) {
            char text[20];
            memset(text, 'a', sizeof text);
            text[at] = (char)byte;
            assert_int_equal(kiln_text_is_valid(text, sizeof text), byte > 0 && byte < 0x80);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(letter_case_is_folded_for_ascii_only),
        cmocka_unit_test(lists_match_any_of_their_items),
        cmocka_unit_test(globs_agree_with_fnmatch),
        cmocka_unit_test(globs_take_whole_characters_and_literal_brackets),
        cmocka_unit_test(a_glob_of_many_stars_ends),
        cmocka_unit_test(only_well_formed_utf8_is_valid),
        cmocka_unit_test(a_bad_byte_is_found_anywhere_in_ascii),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
