// Saving and loading a world's entities, stats and companions as versioned JSON. The catalogue, constraints, level
// rules and listeners are the game's own, and are neither saved nor replaced. Both calls allocate.
#ifndef KILN_RUNTIME_SNAPSHOT_H
#define KILN_RUNTIME_SNAPSHOT_H

#include <kiln/runtime/common.h>

#ifdef __cplusplus
extern "C" {
#endif

// The text ends in a NUL, which `size` (may be NULL) does not count. Free it with kiln_rt_free.
KILN_RT_API kiln_rt_status kiln_rt_snapshot_save(const kiln_rt_world *world, char **json, size_t *size);
// Replaces everything or, on failure, nothing. `error` may be NULL.
KILN_RT_API kiln_rt_status kiln_rt_snapshot_load(kiln_rt_world *world, const char *json, size_t size,
                                                 kiln_rt_error *error);

#ifdef __cplusplus
}
#endif

#endif
