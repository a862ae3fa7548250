/* A long-lived child process that answers requests. Its crash or hang costs only the request in hand,
 * and it can be frozen, spinning threads and all, while something else is timed. */
#ifndef BENCH_TRIAL_WORKER_H
#define BENCH_TRIAL_WORKER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct worker {
    pid_t pid; /* 0 when it is not running */
    int channel;
};

/* Forks, and runs serve(context) in the child. That may exec: the channel stays open. */
struct worker worker_start(void (*serve)(void *context), void *context);
void worker_stop(struct worker *worker);

/* Returns once all of its threads have stopped. Both do nothing to a worker that is not running. */
void worker_freeze(const struct worker *worker);
void worker_thaw(const struct worker *worker);

/* A dead worker shows when its answer is awaited. */
void worker_ask(const struct worker *worker, const void *request, size_t bytes);
/* Whether the answer, or the worker's end, comes within that time. */
bool worker_ready(const struct worker *worker, double seconds);
/* Returns NULL, or else stops the worker and says what became of it. */
const char *worker_await(struct worker *worker, void *answer, size_t bytes, double seconds);

/* In the child. The first returns false once the parent has gone. */
bool worker_next_request(void *request, size_t bytes);
void worker_answer(const void *answer, size_t bytes);

#endif
