/* What the measuring child (session.c) fills in for its parent (measure.c), in shared memory. */
#ifndef BENCH_SESSION_H
#define BENCH_SESSION_H

#include "measure.h"

struct curve {
    const struct step *step;
    int threads;
    bool resident;
    double *gflops, *error, *spread; /* one for each size */
    double peak, tensor_peak;
    struct device_facts device;
    char library[200];
};

struct session {
    const struct sweep *sweep;
    struct measure_settings settings;
    const char *peak_probe;
    bool with_openblas;   /* It is installed, and timed. */
    bool plain_reference; /* Results are checked against our own loop. */
    char reference[200];
    size_t count;
    struct curve curves[];
};

/* The child's work; its context is a session. */
void run_session(void *context);

#endif
