#include "os/machine.h"

#include "os/cgroup.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

SimdLevel kiln_machine_simd(void) {
    const char *forced = getenv("KILN_SIMD");
    if (forced && strcmp(forced, "baseline") == 0) {
        return SIMD_BASELINE;
    }
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        return SIMD_AVX2;
    }
#endif
    return SIMD_BASELINE;
}

const char *kiln_simd_name(SimdLevel level) {
    return level == SIMD_AVX2 ? "avx2" : "baseline";
}

static uint32_t allowed_processors(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

static size_t physical_memory(void) {
    const long pages = sysconf(_SC_PHYS_PAGES);
    const long page_size = sysconf(_SC_PAGESIZE);
    return pages > 0 && page_size > 0 ? (size_t)pages * (size_t)page_size : (size_t)1 << 31;
}

Capacity kiln_machine_capacity(void) {
    const CgroupLimits limits = kiln_cgroup_limits("");
    const uint32_t processors = allowed_processors();
    const size_t memory = physical_memory();
    return (Capacity){(uint32_t)KILN_MIN(processors, limits.processors), (size_t)KILN_MIN(memory, limits.memory)};
}

double kiln_machine_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
