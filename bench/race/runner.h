/* One library in a worker of its own.
 *
 * Libraries with the same symbols or soname then cannot mix, one library can run twice with different
 * settings, and a pool of idle threads is frozen with its process instead of spinning into a rival's turn. */
#ifndef BENCH_RACE_RUNNER_H
#define BENCH_RACE_RUNNER_H

#include "bench/trial/worker.h"
#include "field.h"

struct runner {
    struct library library;
    struct worker worker;
    const char *name, *version, *device; /* once it has opened */
};

/* Each step comes in two halves, so that several runners can load or compile at once. The second half
 * returns NULL, or else what went wrong. */
void runner_start(struct runner *runner, const struct row *row, const char *device);
const char *runner_started(struct runner *runner);

/* One call on fresh operands, compared with the host's sums. */
void runner_check(struct runner *runner, const struct problem *problem);
const char *runner_checked(struct runner *runner, const struct problem *problem, double *seconds);

/* One turn on the operands of the last check. *seconds goes in as an estimate, and comes out measured. */
const char *runner_time(struct runner *runner, const struct problem *problem, double *seconds);

#endif
