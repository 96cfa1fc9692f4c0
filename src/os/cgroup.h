// What Linux control groups, of version 1 or 2, allow this process.
#pragma once

#include "os/common.h"

// The lowest limits of its own group and those above it. UINT64_MAX where none does.
typedef struct CgroupLimits {
    uint64_t memory;     // in bytes
    uint64_t processors; // the CPU quota, rounded up
} CgroupLimits;

// `root` goes before each path that is read: it is "", but in tests.
CgroupLimits kiln_cgroup_limits(const char *root);
