#include "project_reader.h"

#include "values.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool reject(const Member *member, const Suggestion *suggestion, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return set_fault(&member->project->fault, suggestion, "%s/%.80s: %s", member->parent, member->key, cause);
}

static char *keep_joined(Project *project, const char *start, size_t start_length, const char *text) {
    const size_t size = strlen(text) + 1;
    char *joined = calloc(start_length + size, 1);
    if (!joined || !append_text(&project->texts, joined)) {
        free(joined);
        return NULL;
    }
    memcpy(joined, start, start_length);
    memcpy(joined + start_length, text, size);
    return joined;
}

static const char *with_slashes(char *text, size_t from) {
    for (char *at = text ? strchr(text + from, '\\') : NULL; at; at = strchr(at, '\\')) {
        *at = '/';
    }
    return text;
}

const char *keep_text(Project *project, const char *text) {
    return keep_joined(project, "", 0, text);
}

const char *keep_slashed(Project *project, const char *text) {
    return with_slashes(keep_joined(project, "", 0, text), 0);
}

const char *keep_path(Project *project, const char *text) {
    const char *slash = strrchr(project->path, '/');
    const size_t length = slash && *text != '/' ? (size_t)(slash - project->path) + 1 : 0;
    return with_slashes(keep_joined(project, project->path, length, text), length);
}

size_t item_count(const json_t *value) {
    return json_is_array(value) ? json_array_size(value) : 1;
}

const json_t *item_at(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}
