#include "manual.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*write)(FILE *out);
} WRITERS[] = {
    {"man", write_man_page}, {"bash", write_bash_completion}, {"zsh", write_zsh_completion}, {"schema", write_schema}};

int main(int count, char **arguments) {
    bool ok = count == 2 && strcmp(arguments[1], "page") == 0;
    if (ok) {
        ok = write_page(stdin, stdout);
    } else {
        for (size_t i = 0; count == 2 && i < sizeof WRITERS / sizeof *WRITERS; i++) {
            if (strcmp(arguments[1], WRITERS[i].name) == 0) {
                WRITERS[i].write(stdout);
                ok = true;
            }
        }
        fputs(ok ? "" : "usage: kiln-manual man|bash|zsh|schema >FILE, or kiln-manual page <OLD.md >NEW.md\n", stderr);
    }
    return ok && fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
