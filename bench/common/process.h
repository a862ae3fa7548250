/* Child processes: other programs, and our own code where it may crash or hang. No shell is involved. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include "text.h"

/* A zero is no limit. */
struct limits {
    double seconds;
    size_t memory_bytes; /* of private, writable memory */
    size_t output_bytes; /* Set, stdout and stderr are captured; unset, they are ours. */
};

enum ending { EXITED, CRASHED, TIMED_OUT, TOO_MUCH_OUTPUT };

struct outcome {
    enum ending ending;
    int code;           /* the exit status or the signal */
    const char *output; /* what was captured, or "" */
};

bool succeeded(struct outcome outcome);
/* "crashed (Segmentation fault)", "exited with status 3", ... */
const char *outcome_text(struct outcome outcome);

bool have_program(const char *name);

/* Runs argv, found on PATH, with its output captured (up to 64 MiB unless limited further). */
struct outcome run_program(const char *const *argv, struct limits limits);

/* Runs work(context) in a forked child, which exits with 0 when it returns. Results come back through
 * shared_memory. The child and whatever it started are killed at a limit, or when we are interrupted. */
struct outcome run_isolated(void (*work)(void *), void *context, struct limits limits);
/* In that child: moves the time limit to this many seconds from now. */
void allow_seconds(double seconds);

/* Zeroed memory that later children share with us. */
void *shared_memory(size_t bytes);

#endif
