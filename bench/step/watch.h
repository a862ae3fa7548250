/* Steps run in a child process, which says what it is about to call. If it then crashes, hangs or
 * exits, the parent can still tell who did it, and at which shape. */
#ifndef BENCH_WATCH_H
#define BENCH_WATCH_H

#include "bench/common/process.h"
#include "shape.h"
#include "step.h"

enum fault { NO_FAULT, UNAVAILABLE, UNLOADABLE, WRONG, OUT_OF_BOUNDS, REPEATS, CRASH, HANG, EXIT, FLOOD };

struct verdict {
    enum fault fault;
    const char *message; /* starts with the step's title */
    const char *output;  /* what the child printed, if `limits` captures it */
};

/* The TIMEOUT option: the seconds that a call may take, beyond what its flops could explain. */
int patience(void);

/* `limits.seconds` is for the whole child; each call has a limit of its own besides. */
struct verdict run_watched(void (*work)(void *), void *context, struct limits limits);

/* In the child. `product` is NULL while a step is being loaded. */
void watch_call(const struct step *step, const struct product *product);
/* For long work of our own between calls. */
void watch_nobody(void);
/* Ends the child, with the message "<title>: <what> at <shape>", and `detail` below it. */
_Noreturn void watch_fail(enum fault fault, const char *what, const char *detail);

#endif
