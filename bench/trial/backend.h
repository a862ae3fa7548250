/* A library and the memory that it works on, behind one interface; and checking it against the host.
 * A process uses one backend. Whatever returns text returns NULL on success, or else the cause. */
#ifndef BENCH_TRIAL_BACKEND_H
#define BENCH_TRIAL_BACKEND_H

#include "problem.h"

struct backend {
    /* Makes the operand at least this large. Its contents may be lost. */
    const char *(*reserve)(enum operand operand, size_t bytes);
    const char *(*write)(enum operand operand, size_t offset, const void *data, size_t bytes);
    const char *(*read)(enum operand operand, size_t offset, void *data, size_t bytes);
    /* Works out the call's arguments, which would otherwise take as long as a tiny product. */
    const char *(*prepare)(const struct problem *problem);
    /* Makes the prepared call, and waits until it is complete. */
    const char *(*run)(void);
};

/* Fills the operands afresh, and prepares the call. */
const char *stage_operands(const struct backend *backend, const struct problem *problem);

/* After one call on fresh operands, these compare C with the host's own sums. The first looks at every
 * element, the slack included. The second is for large sizes: the corners and a seeded sample. */
const char *check_every_element(const struct backend *backend, const struct problem *problem);
const char *check_some_elements(const struct backend *backend, const struct problem *problem);

#endif
