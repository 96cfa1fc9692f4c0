// Paths and folders. Results are allocated from the arena, and are NULL when it fails.
#pragma once

#include "base/arena.h"
#include "base/array.h"

// What follows the last slash.
const char *kiln_path_name(const char *path);
// What precedes the last slash, or ".".
char *kiln_path_folder(Arena *arena, const char *path);
char *kiln_path_join(Arena *arena, const char *folder, const char *name);
char *kiln_path_without_suffix(Arena *arena, const char *path);

// Absolute, with links followed. NULL also when the path leads nowhere.
char *kiln_path_resolve(Arena *arena, const char *path);
// Whether `path` lies below `folder`. Both are resolved.
bool kiln_path_is_below(const char *path, const char *folder);

// The relative path from one folder to another, which is empty if they are the same. Neither need exist yet. It goes
// through links as they were given, unless that would lead elsewhere. NULL also when the current folder is gone.
char *kiln_path_between(Arena *arena, const char *from, const char *to);

// Looks `relative` up from `folder`. A part that does not exist takes the one entry that differs from it only in letter
// case or Unicode normalisation. NULL when there is none, or several.
char *kiln_path_find_any_case(Arena *arena, const char *folder, const char *relative);

typedef KILN_ARRAY(const char *) PathList;

// Appends the names in a folder, sorted by their bytes, without "." and "..".
bool kiln_folder_list(Arena *arena, const char *folder, PathList *names, Failure *failure);
