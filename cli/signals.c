#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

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

void catch_signals(void) {
    // A write past `ulimit -f` then fails, as one to a full disk does.
    signal(SIGXFSZ, SIG_IGN);
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
}

int interruption_status(void) {
    return atomic_load(&status);
}
