#include "base/file.h"
#include "os/cgroup.h"
#include "scratch.h"

#include <string.h>

static void put(const char *path, const char *text) {
    assert_true(kiln_file_write(path, (Bytes){(const uint8_t *)text, strlen(text)}, &(Failure){0}));
}

static void expect(uint64_t memory, uint64_t processors) {
    const CgroupLimits limits = kiln_cgroup_limits(".");
    assert_int_equal(limits.memory, memory);
    assert_int_equal(limits.processors, processors);
}

static void version_2_takes_the_least_of_nested_groups(void **state) {
    (void)state;
    put("proc/self/cgroup", "0::/ci/job:7\n");
    put("proc/self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "2 1 0:9 / /my\\040groups rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("my groups/ci/job:7/memory.max", "max\n");
    put("my groups/ci/job:7/cpu.max", "max 100000\n");
    put("my groups/other/memory.max", "1\n");
    expect(UINT64_MAX, UINT64_MAX);
    put("my groups/ci/memory.max", "8589934592\n");
    put("my groups/cpu.max", "250000 100000\n");
    expect(8589934592, 3);
    put("my groups/ci/job:7/memory.high", "4096\n");
    put("my groups/ci/job:7/cpu.max", "5000 100000\n");
    expect(4096, 1);
}

static void version_1_in_a_container_sees_part_of_the_tree(void **state) {
    (void)state;
    put("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/box/a\n3:memory:/box/a/inner\n0::/\n");
    put("proc/self/mountinfo", "2 1 0:7 /box/a /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                               "3 1 0:8 /box/a /cg/memory rw - cgroup cgroup rw,memory\n"
                               "4 1 0:8 /box/a/in /cg/alien rw - cgroup cgroup rw,memory\n");
    put("cg/alien/memory.limit_in_bytes", "1\n");
    put("cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("cg/memory/inner/memory.limit_in_bytes", "1000000\n");
    put("cg/cpu/cpu.cfs_quota_us", "-1\n");
    put("cg/cpu/cpu.cfs_period_us", "50000\n");
    expect(1000000, UINT64_MAX);
    put("cg/cpu/cpu.cfs_quota_us", "200000\n");
    expect(1000000, 4);
}

static void absent_and_garbled_files_set_no_limit(void **state) {
    (void)state;
    expect(UINT64_MAX, UINT64_MAX);
    put("proc/self/cgroup", "\nnonsense\n0::/\n");
    put("proc/self/mountinfo", "\n - cgroup\n1 - cgroup2 a b c d e\n2 1 0:9 / /cg rw - cgroup2 none rw\n");
    put("cg/memory.max", "");
    put("cg/cpu.max", "100 0\n");
    expect(UINT64_MAX, UINT64_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(version_2_takes_the_least_of_nested_groups),
        IN_SCRATCH(version_1_in_a_container_sees_part_of_the_tree),
        IN_SCRATCH(absent_and_garbled_files_set_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
