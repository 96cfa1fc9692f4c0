// Threads and locks, over POSIX.
#pragma once

#include "os/common.h"

#include <pthread.h>

typedef pthread_t Thread;
typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;

static inline bool kiln_thread_start(Thread *thread, void *(*run)(void *), void *argument) {
    return pthread_create(thread, NULL, run, argument) == 0;
}

static inline void kiln_thread_join(Thread thread) {
    pthread_join(thread, NULL);
}

static inline void kiln_mutex_init(Mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

static inline void kiln_mutex_destroy(Mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

static inline void kiln_mutex_lock(Mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void kiln_mutex_unlock(Mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

static inline void kiln_condition_init(Condition *condition) {
    pthread_cond_init(condition, NULL);
}

static inline void kiln_condition_destroy(Condition *condition) {
    pthread_cond_destroy(condition);
}

static inline void kiln_condition_wait(Condition *condition, Mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

static inline void kiln_condition_wake_all(Condition *condition) {
    pthread_cond_broadcast(condition);
}
