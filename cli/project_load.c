// Finds and reads a project's file.
#include "help.h"
#include "project.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_BYTES = 8 << 20
};

static const char USUAL_NAME[] = "kiln.json";

static bool read_project(const Command *command, const char *path, Project *project) {
    FILE *file = fopen(path, "rb");
    char *bytes = file ? malloc(MOST_BYTES) : NULL;
    const size_t size = bytes ? fread(bytes, 1, MOST_BYTES, file) : 0;
    const char *cause = !bytes || ferror(file)                       ? strerror(errno)
                        : size == MOST_BYTES                         ? "it is too large for a project's file"
                        : !parse_project(path, bytes, size, project) ? project->fault.text
                                                                     : NULL;
    if (file) {
        fclose(file);
    }
    free(bytes);
    return !cause || complain(command, NULL, "%s: %s", path, cause);
}

// A command line that is complete in itself means the same in every folder.
static const char *path_to_read(const Request *request) {
    if (request->config || request->ignores_config || access(USUAL_NAME, F_OK) != 0) {
        return request->ignores_config ? NULL : request->config;
    }
    if (!request->inputs.count || (!request->output && !request->bake.dry_run)) {
        return USUAL_NAME;
    }
    if (!request->quiet && !request->json) {
        printf("note: %s is not read, as the command line is complete; --config %s applies it\n", USUAL_NAME,
               USUAL_NAME);
    }
    return NULL;
}

bool load_project(Request *request) {
    const char *path = path_to_read(request);
    if (!path) {
        return true;
    }
    request->project = calloc(1, sizeof *request->project);
    if (!request->project) {
        return complain(NULL, NULL, "memory ran out");
    }
    if (!read_project(request->command, path, request->project)) {
        return false;
    }
    request->picks_inputs = request->inputs.count && request->project->inputs.count && !request->output;
    return request->inputs.count || request->project->inputs.count ||
           complain(request->command, NULL, "%s: there is no input: add \"inputs\", such as [\"models\"]", path);
}
