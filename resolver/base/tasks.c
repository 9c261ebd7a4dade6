#include "base/tasks.h"

enum { STACK_SIZE = 1 << 20, MOST_THREADS = 256 };

struct timespec tasks_deadline(uint64_t milliseconds)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	long nanoseconds = now.tv_nsec + (long)milliseconds * 1000000;
	return (struct timespec){ now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000 };
}

pthread_mutex_t *mutex_take(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	return mutex;
}

void mutex_drop(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

struct threads {
	pthread_t items[MOST_THREADS];
	size_t count;
};

/* A thread that cannot start only makes the work slower. */
static void threads_add(struct threads *threads, void *(*run)(void *), void *data)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	if (threads->count < MOST_THREADS &&
	    !pthread_create(&threads->items[threads->count], &attributes, run, data))
		threads->count++;
	pthread_attr_destroy(&attributes);
}

static void threads_join(struct threads *threads)
{
	while (threads->count)
		pthread_join(threads->items[--threads->count], NULL);
}

struct loop {
	pthread_mutex_t mutex;
	size_t next, count, failed;
	bool (*work)(void *, size_t, struct error *);
	void *self;
	struct error *err;
};

static bool loop_take(struct loop *loop, size_t *index)
{
	HOLD(&loop->mutex);
	*index = loop->next++;
	return *index < loop->count && loop->failed == SIZE_MAX;
}

static void *loop_run(void *data)
{
	struct loop *loop = data;
	struct error err = { 0 };
	for (size_t index; loop_take(loop, &index);) {
		if (loop->work(loop->self, index, &err))
			continue;
		HOLD(&loop->mutex);
		if (index < loop->failed) {
			loop->failed = index;
			error_copy(loop->err, &err);
		}
	}
	return NULL;
}

bool tasks_each(size_t count, size_t width, bool (*work)(void *, size_t, struct error *), void *self,
		struct error *err)
{
	struct loop loop = { .count = count, .failed = SIZE_MAX, .work = work, .self = self, .err = err };
	struct threads threads = { 0 };
	for (size_t i = 1; i < MIN(count, width); i++)
		threads_add(&threads, loop_run, &loop);
	loop_run(&loop);
	threads_join(&threads);
	return loop.failed == SIZE_MAX;
}

struct task {
	void (*work)(void *);
	void *data;
};

struct tasks {
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	struct arena *arena;
	VEC(struct task) queue;
	size_t next, idle, width;
	bool stopped;
	struct threads threads;
};

struct tasks *tasks_new(struct arena *arena, size_t width)
{
	struct tasks *tasks = arena_new(arena, struct tasks);
	tasks->arena = arena_child(arena);
	tasks->width = width;
	return tasks;
}

static bool tasks_take(struct tasks *tasks, struct task *task)
{
	HOLD(&tasks->mutex);
	tasks->idle++;
	while (!tasks->stopped && tasks->next == tasks->queue.count)
		pthread_cond_wait(&tasks->changed, &tasks->mutex);
	tasks->idle--;
	if (tasks->stopped)
		return false;
	*task = tasks->queue.items[tasks->next++];
	return true;
}

static void *tasks_run(void *tasks)
{
	for (struct task task; tasks_take(tasks, &task);)
		task.work(task.data);
	return NULL;
}

void tasks_add(struct tasks *tasks, void (*work)(void *), void *data)
{
	HOLD(&tasks->mutex);
	if (tasks->stopped)
		return;
	vec_push(tasks->arena, &tasks->queue, (struct task){ work, data });
	if (tasks->queue.count - tasks->next > tasks->idle && tasks->threads.count < tasks->width)
		threads_add(&tasks->threads, tasks_run, tasks);
	pthread_cond_signal(&tasks->changed);
}

void tasks_stop(struct tasks *tasks)
{
	pthread_mutex_lock(&tasks->mutex);
	tasks->stopped = true;
	pthread_cond_broadcast(&tasks->changed);
	pthread_mutex_unlock(&tasks->mutex);
	threads_join(&tasks->threads);
}
