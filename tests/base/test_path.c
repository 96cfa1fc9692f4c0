#include "base/path.h"
#include "scratch.h"

#include <stdlib.h>
#include <unistd.h>

static void check_path(const char *path, const char *expected) {
    REQUIRE(path);
    assert_string_equal(path, expected);
}

TEST(paths_split_into_folder_name_and_suffix) {
    static const struct {
        const char *path, *folder, *name, *without_suffix;
    } CASES[] = {
        {"a/b/c.glb", "a/b", "c.glb", "a/b/c"},
        {"c.v2.glb", ".", "c.v2.glb", "c.v2"},
        {"/c.glb", "/", "c.glb", "/c"},
        {"a.d/c", "a.d", "c", "a.d/c"},
        {"a/.hidden", "a", ".hidden", "a/.hidden"},
        {"a/", "a", "", "a/"},
        {"", ".", "", ""},
    };
    Arena arena = {0};
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        check_path(kiln_path_folder(&arena, CASES[i].path), CASES[i].folder);
        check_path(kiln_path_name(CASES[i].path), CASES[i].name);
        check_path(kiln_path_without_suffix(&arena, CASES[i].path), CASES[i].without_suffix);
    }
    kiln_arena_free(&arena);
}

TEST(joining_adds_a_slash_only_where_one_is_needed) {
    Arena arena = {0};
    check_path(kiln_path_join(&arena, "a", "b"), "a/b");
    check_path(kiln_path_join(&arena, "a/", "b"), "a/b");
    check_path(kiln_path_join(&arena, "/", "b"), "/b");
    check_path(kiln_path_join(&arena, "", "100%s"), "100%s");
    kiln_arena_free(&arena);
}

TEST(below_compares_whole_names) {
    assert_true(kiln_path_is_below("/a/b/c", "/a"));
    assert_true(kiln_path_is_below("/a", "/"));
    assert_false(kiln_path_is_below("/ab/c", "/a"));
    assert_false(kiln_path_is_below("/a", "/a"));
    assert_false(kiln_path_is_below("/a", "/a/b"));
}

TEST(resolving_follows_links_before_dots) {
    scratch_folder("a");
    scratch_folder("a/b");
    scratch_write("a/file", "");
    assert_int_equal(symlink("a/b", "link"), 0);
    Arena arena = {0};
    const char *here = kiln_path_resolve(&arena, ".");
    REQUIRE(here && here[0] == '/');
    check_path(kiln_path_resolve(&arena, "link/../file"), kiln_path_join(&arena, here, "a/file"));
    assert_null(kiln_path_resolve(&arena, "a/absent"));
    assert_false(arena.failed);
    kiln_arena_free(&arena);
}

TEST(a_name_in_the_wrong_case_is_found_when_only_one_matches) {
    scratch_folder("Tex");
    scratch_write("Tex/wood.png", "");
    scratch_write("Tex/ёлка-é-ω.png", "");
    scratch_write("twin.png", "");
    scratch_write("Twin.png", "");
    Arena arena = {0};
    check_path(kiln_path_find_any_case(&arena, ".", "tex//WOOD.PNG"), "./Tex/wood.png");
    check_path(kiln_path_find_any_case(&arena, "Tex", "ЁЛКА-É-Ω.png"), "Tex/ёлка-é-ω.png");
    check_path(kiln_path_find_any_case(&arena, "Tex", "../Twin.png"), "Tex/../Twin.png");
    assert_null(kiln_path_find_any_case(&arena, ".", "TWIN.png"));
    assert_null(kiln_path_find_any_case(&arena, ".", "tex/wood"));
    assert_null(kiln_path_find_any_case(&arena, ".", "absent/wood.png"));
    assert_false(arena.failed);
    kiln_arena_free(&arena);
}

TEST(a_listing_is_appended_in_byte_order) {
    static const char *const SORTED[] = {".hidden", "B", "a10", "a2", "é"};
    for (size_t i = 0; i < KILN_COUNT_OF(SORTED); i++) {
        scratch_write(SORTED[i * 3 % KILN_COUNT_OF(SORTED)], "");
    }
    Arena arena = {0};
    PathList names = {0};
    Failure failure = {0};
    REQUIRE(kiln_folder_list(&arena, ".", &names, &failure) && kiln_folder_list(&arena, ".", &names, &failure));
    assert_int_equal(names.count, 2 * KILN_COUNT_OF(SORTED));
    for (uint32_t i = 0; i < names.count; i++) {
        check_path(names.items[i], SORTED[i % KILN_COUNT_OF(SORTED)]);
    }
    assert_false(kiln_folder_list(&arena, "absent", &names, &failure));
    assert_string_equal(failure.cause, "there is no such file or folder");
    free(names.items);
    kiln_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_split_into_folder_name_and_suffix),
        cmocka_unit_test(joining_adds_a_slash_only_where_one_is_needed),
        cmocka_unit_test(below_compares_whole_names),
        IN_SCRATCH(resolving_follows_links_before_dots),
        IN_SCRATCH(a_name_in_the_wrong_case_is_found_when_only_one_matches),
        IN_SCRATCH(a_listing_is_appended_in_byte_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
