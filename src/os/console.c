#include "os/console.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

bool kiln_console_is_terminal(FILE *stream) {
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

bool kiln_console_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

double kiln_console_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static atomic_int status; // a handler can be given no state

static void on_signal(int number) {
    const int earlier = atomic_load(&status);
    if (earlier) {
        _exit(earlier);
    }
    atomic_store(&status, 128 + number);
    signal(SIGALRM, on_signal);
    alarm(1);
}

// A shell starts background jobs with SIGINT ignored, and means it.
static void catch_unless_ignored(int number) {
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN) {
        sigaction(number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void kiln_console_catch_signals(void) {
    // A write past `ulimit -f` then fails, as one to a full disk does.
    signal(SIGXFSZ, SIG_IGN);
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
}

int kiln_console_interruption(void) {
    return atomic_load(&status);
}

#ifdef __GLIBC__
// Faulting the heap in a small page at a time takes a fifth of a short bake. The advice stays on the freed block, whose
// start is left out so that a tiny job clears no huge page.
static void ask_for_huge_pages(size_t size) {
    const size_t huge = 2 << 20;
    uint8_t *block = size > 2 * huge ? malloc(size) : NULL;
    if (block) {
        const size_t skipped = huge / 4 + (huge - ((uintptr_t)block + huge / 4) % huge) % huge;
        madvise(block + skipped, (size - skipped) / huge * huge, MADV_HUGEPAGE);
    }
    free(block);
}
#endif

// By default glibc hands large blocks back to the kernel at once, and each is then faulted in anew by the next mesh or
// texture. Each thread keeps its own, so a low memory limit lowers the amount.
void kiln_console_tune_heap(uint64_t memory_limit) {
    const uint64_t max_kept = 128 << 20;
    const int kept = (int)(memory_limit && memory_limit / 64 < max_kept ? memory_limit / 64 + (1 << 20) : max_kept);
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, kept / 4);
    mallopt(M_TRIM_THRESHOLD, kept);
    ask_for_huge_pages((size_t)kept / 8);
#else
    (void)kept;
#endif
}
