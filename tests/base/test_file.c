#include "base/file.h"
#include "scratch.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static Bytes bytes_of(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

static void check_contents(const char *path, Bytes expected) {
    InputFiles files = {0};
    Failure failure = {0};
    Bytes bytes;
    REQUIRE(kiln_file_read(&files, path, &bytes, &failure));
    REQUIRE(bytes.data && bytes.size == expected.size);
    assert_memory_equal(bytes.data, expected.data, expected.size);
    kiln_files_free(&files);
}

static void check_unreadable(const char *path, const char *cause) {
    InputFiles files = {0};
    Failure failure = {0};
    Bytes bytes;
    assert_false(kiln_file_read(&files, path, &bytes, &failure));
    assert_non_null(strstr(failure.cause, cause));
    kiln_files_free(&files);
}

// The sizes lie on both sides of the writer's buffer, and of the size from which files are mapped.
TEST(pieces_of_any_size_read_back_in_order) {
    static const size_t SIZES[] = {0, 1, 65535, 65536, 65537, 262144, 700001};
    static uint8_t data[700001];
    Random random = {1};
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)random_next(&random);
    }
    for (size_t i = 0; i < KILN_COUNT_OF(SIZES); i++) {
        Failure failure = {0};
        OutputFile *file = kiln_output_open("new/folders/file", &failure);
        REQUIRE(file);
        for (size_t at = 0, piece; at < SIZES[i]; at += piece) {
            piece = random_below(&random, 1U << random_below(&random, 19));
            piece = KILN_MIN(piece, SIZES[i] - at);
            kiln_output_write(file, data + at, piece);
        }
        assert_true(kiln_output_finish(file, &failure) && kiln_output_publish(file, &failure));
        kiln_output_close(file);
        check_contents("new/folders/file", (Bytes){data, SIZES[i]});
        assert_int_equal(scratch_count("new/folders"), 1);
    }
}

TEST(an_unpublished_file_leaves_the_old_one_and_nothing_else) {
    scratch_write("file", "old");
    for (int finished = 0; finished < 2; finished++) {
        Failure failure = {0};
        OutputFile *file = kiln_output_open("file", &failure);
        REQUIRE(file);
        kiln_output_write(file, "new", 3);
        assert_true(!finished || kiln_output_finish(file, &failure));
        kiln_output_close(file);
        check_contents("file", bytes_of("old"));
        assert_int_equal(scratch_count("."), 1);
    }
}

TEST(a_write_that_fails_is_reported_and_leaves_nothing) {
    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    signal(SIGXFSZ, SIG_IGN);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}) == 0);
    Failure failure = {0};
    const bool written = kiln_file_write("file", bytes_of("more than four bytes"), &failure);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    assert_false(written);
    assert_non_null(strstr(failure.cause, "larger"));
    assert_int_equal(scratch_count("."), 0);
}

TEST(only_regular_files_are_read_or_replaced) {
    scratch_folder("folder");
    scratch_write("file", "text");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    check_unreadable("absent", "no such file");
    check_unreadable("folder", "folder");
    check_unreadable("pipe", "not a regular file");
    Failure failure = {0};
    assert_false(kiln_file_write("folder", bytes_of("x"), &failure));
    assert_false(kiln_file_write("pipe", bytes_of("x"), &failure));
    assert_false(kiln_file_write("file/below", bytes_of("x"), &failure));
    assert_int_equal(kiln_file_info("absent").kind, FILE_ABSENT);
    assert_int_equal(kiln_file_info("folder").kind, FILE_FOLDER);
    assert_int_equal(kiln_file_info("pipe").kind, FILE_SPECIAL);
    assert_int_equal(kiln_file_info("file").kind, FILE_REGULAR);
    assert_int_equal(kiln_file_info("file").size, 4);
}

TEST(a_file_above_the_limit_is_refused) {
    scratch_write("huge", "");
    assert_int_equal(truncate("huge", (off_t)KILN_MAX_FILE_SIZE + 1), 0);
    check_unreadable("huge", "4 GiB");
}

TEST(a_file_is_known_under_every_name) {
    scratch_write("file", "same");
    scratch_write("copy", "same");
    assert_int_equal(symlink("file", "soft"), 0);
    assert_int_equal(link("file", "hard"), 0);
    InputFiles files = {0};
    Failure failure = {0};
    Bytes bytes;
    assert_true(kiln_file_read(&files, "file", &bytes, &failure));
    assert_true(kiln_files_include(&files, kiln_file_info("soft").id));
    assert_true(kiln_files_include(&files, kiln_file_info("hard").id));
    assert_false(kiln_files_include(&files, kiln_file_info("copy").id));
    kiln_files_free(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(pieces_of_any_size_read_back_in_order),
        IN_SCRATCH(an_unpublished_file_leaves_the_old_one_and_nothing_else),
        IN_SCRATCH(a_write_that_fails_is_reported_and_leaves_nothing),
        IN_SCRATCH(only_regular_files_are_read_or_replaced),
        IN_SCRATCH(a_file_above_the_limit_is_refused),
        IN_SCRATCH(a_file_is_known_under_every_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
