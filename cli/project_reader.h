// What the parts of the kiln.json parser share.
#pragma once

#include "help.h"
#include "project.h"

#include <jansson.h>

// An object of the file that is being read, and one of its members.
typedef struct Member {
    Project *project;
    const char *parent; // a JSON pointer
    const char *key;
    json_t *value;
} Member;

// `suggestion` may be NULL. Returns false.
__attribute__((format(printf, 3, 4))) bool reject(const Member *member, const Suggestion *suggestion,
                                                  const char *format, ...);
// `own_keys` are those that the object may have besides options, up to a NULL.
bool reject_key(const Member *member, const char *const *own_keys, bool takes_options);

// Each gives a text that the project owns, or NULL on failure.
const char *keep_text(Project *project, const char *text);
const char *keep_slashed(Project *project, const char *text);
const char *keep_path(Project *project, const char *text);

// A value that may be a list or a single item is read as a list.
size_t item_count(const json_t *value);
const json_t *item_at(const json_t *value, size_t index);

// The flag that has this key, or NULL.
const Flag *flag_of_key(const char *key);
bool read_option(const Member *member, const Flag *flag, bool is_in_rule, Layer *layer);
