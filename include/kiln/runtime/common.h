// What the parts of the runtime library share. Programs include <kiln/runtime.h>.
#ifndef KILN_RUNTIME_COMMON_H
#define KILN_RUNTIME_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define KILN_RT_API __attribute__((visibility("default")))
#else
#define KILN_RT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_rt_status {
    KILN_RT_OK = 0,
    KILN_RT_OUT_OF_MEMORY = 1,
    KILN_RT_BAD_ARGUMENT = 2, // such as NULL, NaN, or a minimum above the maximum
    KILN_RT_BAD_DATA = 3,     // in a model or a snapshot
    KILN_RT_ID_IN_USE = 4,
    KILN_RT_UNKNOWN_OBJECT = 5,
    KILN_RT_UNKNOWN_ENTITY = 6,
    KILN_RT_UNKNOWN_CONSTRAINT = 7,
    KILN_RT_UNKNOWN_STAT = 8,
    KILN_RT_UNKNOWN_COMPANION = 9,
    KILN_RT_NO_POINTS = 10,
    KILN_RT_NO_UPGRADE = 11,
    KILN_RT_OVER_CAP = 12,
} kiln_rt_status;

// The reason in words, such as "the stat is unknown".
KILN_RT_API const char *kiln_rt_status_text(kiln_rt_status status);

// Why a model or a snapshot was refused, and where in it.
typedef struct kiln_rt_error {
    char cause[256];
} kiln_rt_error;

typedef uint64_t kiln_rt_id;
#define KILN_RT_NO_ID ((kiln_rt_id)0)

typedef struct kiln_rt_vec3 {
    double x, y, z;
} kiln_rt_vec3;

// Entities, their stats, and companions.
typedef struct kiln_rt_world kiln_rt_world;

// NULL when memory runs out.
KILN_RT_API kiln_rt_world *kiln_rt_world_create(void);
KILN_RT_API void kiln_rt_world_destroy(kiln_rt_world *world);

// Frees text that a function here has returned as the caller's.
KILN_RT_API void kiln_rt_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
