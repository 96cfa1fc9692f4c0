#include "manual.h"

#include <stdlib.h>

static bool write_file(const char *path, void (*write)(FILE *)) {
    FILE *out = fopen(path, "w");
    if (!out) {
        perror(path);
        return false;
    }
    write(out);
    const bool written = !ferror(out);
    if (fclose(out) != 0 || !written) {
        perror(path);
        return false;
    }
    return true;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: kiln-manual MAN_PAGE BASH_COMPLETION ZSH_COMPLETION\n", stderr);
        return EXIT_USAGE;
    }
    const bool written = write_file(arguments[1], write_man_page) && write_file(arguments[2], write_bash_completion) &&
                         write_file(arguments[3], write_zsh_completion);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
