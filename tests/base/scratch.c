#include "scratch.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int scratch_enter(void **state) {
    char *folder = strdup("/tmp/kiln-test-XXXXXX");
    *state = folder;
    return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int scratch_leave(void **state) {
    const int result = chdir("/") == 0 ? nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
    free(*state);
    return result;
}

void scratch_write(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void scratch_folder(const char *path) {
    assert_int_equal(mkdir(path, 0700), 0);
}

size_t scratch_count(const char *folder) {
    DIR *entries = opendir(folder);
    REQUIRE(entries);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    }
    closedir(entries);
    return count;
}
