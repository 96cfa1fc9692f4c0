// Finds files whose names were spelt for another file system. Windows and macOS ignore letter case, and macOS also
// ignores whether an accent is a character of its own.
#include "base/file.h"
#include "base/path.h"

#include <string.h>
#include <utf8proc.h>

// To be freed. NULL when the name is not UTF-8, or memory runs out.
static char *normalize(Arena *arena, const char *name, bool folds_case) {
    const utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | (folds_case ? UTF8PROC_CASEFOLD : 0);
    utf8proc_uint8_t *normal = NULL;
    arena->failed |= utf8proc_map((const utf8proc_uint8_t *)name, 0, &normal, options) == UTF8PROC_ERROR_NOMEM;
    return (char *)normal;
}

// NULL when there is none, or several.
static const char *only_match(Arena *arena, const PathList *names, const char *name, bool folds_case) {
    char *wanted = normalize(arena, name, folds_case);
    const char *match = NULL;
    uint32_t match_count = 0;
    for (uint32_t i = 0; wanted && i < names->count; i++) {
        char *normal = normalize(arena, names->items[i], folds_case);
        if (normal && strcmp(normal, wanted) == 0) {
            match = names->items[i];
            match_count++;
        }
        kiln_libc_free(normal);
    }
    kiln_libc_free(wanted);
    return match_count == 1 ? match : NULL;
}

static char *find_entry(Arena *arena, const char *folder, const char *name) {
    char *exact = kiln_path_join(arena, folder, name);
    if (!exact || kiln_file_info(exact).kind != FILE_ABSENT) {
        return exact;
    }
    Arena scratch = {0};
    PathList names = {0};
    Failure failure = {0};
    const char *match = NULL;
    if (kiln_folder_list(&scratch, folder, &names, &failure)) {
        match = only_match(arena, &names, name, true);
        // Of several that differ in case, one may have the very letters.
        match = match ? match : only_match(arena, &names, name, false);
    }
    arena->failed |= failure.out_of_memory;
    char *found = match && !arena->failed ? kiln_path_join(arena, folder, match) : NULL;
    kiln_heap_free(names.items);
    kiln_arena_free(&scratch);
    return found;
}

char *kiln_path_find_any_case(Arena *arena, const char *folder, const char *relative) {
    char *path = kiln_arena_format(arena, "%s", relative[0] == '/' ? "/" : folder);
    for (const char *part = relative + strspn(relative, "/"); path && *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        const char *name = kiln_arena_text(arena, part, length);
        path = name ? find_entry(arena, path, name) : NULL;
        part += length;
    }
    return path;
}
