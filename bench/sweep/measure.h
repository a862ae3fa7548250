/* The sweep itself: checking and timing several steps against OpenBLAS and each other. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/results/result.h"
#include "bench/step/kernel.h"
#include "sweep.h"

struct entrant {
    struct step step; /* built */
    int threads;
    /* Filled by measure. `offload` is set only for an OpenCL step, and `reference` only with OpenBLAS. */
    struct result result, offload, reference;
};

struct measure_settings {
    struct limits limits;
    bool vary_inputs; /* change A before every timed call */
    bool quiet;       /* no progress line */
    bool step_only;   /* time neither OpenBLAS nor the peak */
};

/* Runs in a watched child. The results are good only if there is no fault. */
struct verdict measure(const struct sweep *sweep, struct entrant *entrants, size_t count,
                       struct measure_settings settings);

/* What makes two results comparable: the same processor, threads, shape and sizes. */
bool same_conditions(const struct result *result, const struct sweep *sweep, int threads);
/* The geometric mean of a's speed over b's. */
double speed_ratio(const struct result *a, const struct result *b);

#endif
