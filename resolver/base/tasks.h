/*
 * Threads for work that mostly waits for the network. Code that fetches is written as plain
 * blocking code and run from here.
 */
#pragma once

#include <pthread.h>

#include "base/error.h"

/*
 * Calls `work` for each index below `count`, on at most `width` threads with the caller's among
 * them. After a failure no more calls start, and the error is that of the lowest failed index.
 */
bool tasks_each(size_t count, size_t width, bool (*work)(void *self, size_t index, struct error *),
		void *self, struct error *err);

/* A queue of work that nobody waits for, with threads started as it fills. */
struct tasks *tasks_new(struct arena *arena, size_t width);
void tasks_add(struct tasks *tasks, void (*work)(void *), void *data);
/* Drops what has not started and waits for the rest. Later additions are dropped too. */
void tasks_stop(struct tasks *tasks);

/* That far from now, for `pthread_cond_timedwait`. */
struct timespec tasks_deadline(uint64_t milliseconds);

pthread_mutex_t *mutex_take(pthread_mutex_t *mutex);
void mutex_drop(pthread_mutex_t **mutex);
/* Holds the mutex, which may be all zeros at first, to the end of the scope. */
#define HOLD(mutex) __attribute__((unused)) AUTO(mutex_drop) pthread_mutex_t *held = mutex_take(mutex)
