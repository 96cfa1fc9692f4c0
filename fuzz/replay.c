// Stands in for libFuzzer: runs a target once on each file of the folders given.
#include "fuzz.h"

#include "base/file.h"

#include <glob.h>
#include <string.h>

static void replay(const char *path) {
    (void)fprintf(stderr, "%s\n", path);
    InputFiles files = {0};
    Bytes bytes;
    Failure failure;
    PROMISE(kiln_file_read(&files, path, &bytes, &failure));
    // A block of exactly this size lets the sanitizer see a read past the end.
    uint8_t *copy = malloc(KILN_MAX(bytes.size, 1));
    PROMISE(copy);
    if (bytes.size) {
        memcpy(copy, bytes.data, bytes.size);
    }
    LLVMFuzzerTestOneInput(copy, bytes.size);
    free(copy);
    kiln_files_free(&files);
}

int main(int count, char **arguments) {
    size_t replayed = 0;
    for (int i = 1; i < count; i++) {
        char pattern[4096];
        (void)snprintf(pattern, sizeof pattern, "%s/*", arguments[i]);
        glob_t found = {0};
        const int status = glob(pattern, 0, NULL, &found);
        PROMISE(status == 0 || status == GLOB_NOMATCH);
        for (size_t k = 0; k < found.gl_pathc; k++, replayed++) {
            replay(found.gl_pathv[k]);
        }
        globfree(&found);
    }
    printf("replayed %zu inputs\n", replayed);
    return replayed ? EXIT_SUCCESS : EXIT_FAILURE;
}
