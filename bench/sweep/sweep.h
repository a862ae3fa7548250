/* The sizes and shapes of a run. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "bench/common/timing.h"
#include "bench/step/shape.h"

struct sweep {
    size_t count;
    double *sizes;      /* whole numbers, ascending; doubles, as results and charts hold them */
    struct shape fixed; /* -1 follows p, or is tight */
    struct timing_plan plan;
};

/* Reads and vets PFIRST, PLAST, PINC, SWEEP, M, N, K, LDA, LDB, LDC and NREPEATS. */
struct sweep sweep_from_options(void);
/* Square and tight, at the sizes in this list; `option` is its name in messages. */
struct sweep sweep_of_sizes(struct words sizes, const char *option);
/* Ends the program unless the largest shape fits in memory with this many copies of C. */
void sweep_require_memory(const struct sweep *sweep, size_t copies_of_c);

struct shape shape_at(const struct sweep *sweep, int p);
/* "m = n = k", or "m = n, with k = 16". */
const char *sweep_shape_text(const struct sweep *sweep);
/* The least p at which A, B and C together exceed this many bytes, or 0. */
int size_outgrowing(const struct sweep *sweep, size_t bytes);

#endif
