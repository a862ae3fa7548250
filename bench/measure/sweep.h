/* The sizes and shapes of a run. */
#pragma once

#include "bench/candidate/candidate.h"
#include "bench/problem/problem.h"
#include "bench/timer/timer.h"

enum { FIXED_M, FIXED_N, FIXED_K, FIXED_LDA, DIMENSIONS = FIXED_LDA + OPERANDS };
extern const char *const fixed_names[DIMENSIONS]; /* of their options */

struct sweep {
    size_t count;
    double *sizes;         /* whole numbers, ascending; doubles, as results and charts hold them */
    int fixed[DIMENSIONS]; /* -1 follows p, or is tight */
    int (*shapes)[3];      /* If set, p is 1, 2, 3… and numbers these m, n and k. */
    struct problem model;  /* all but the sizes */
    struct timing_plan plan;
    bool cold;
};

/* Reads and vets PFIRST, PLAST, PINC, SWEEP, SHAPES, M, N, K, LDA, LDB, LDC, MULTIPLE, NREPEATS and COLD. */
struct sweep sweep_from_options(struct problem model);
/* M, N and K alone. Returns whether they leave nothing to follow p. */
bool sweep_read_dimensions(struct sweep *sweep);
/* The MULTIPLE option. */
int chosen_multiple(void);
/* With its sizes rounded up. A leading dimension that they outgrow becomes tight. */
struct sweep sweep_in_multiples(struct sweep sweep, int multiple);
/* NREPEATS and COLD alone. */
void sweep_read_timing(struct sweep *sweep);
/* For a sweep of few sizes, each of which needs more samples. */
void sweep_sample_longer(struct sweep *sweep);
/* The name of an option that was given and chooses sizes, or NULL. */
const char *sizing_option(bool sweep_too);
/* 40 to 800, whatever the options say. */
struct sweep usual_sweep(struct problem model);
/* The nearest odd multiple of 24: whole tiles, and far from the powers of two, which have troubles of their
 * own. */
double plain_size(double size);
/* Square and tight, at the sizes in this list; `option` is its name in messages. */
struct sweep sweep_of_sizes(struct problem model, struct words sizes, const char *option);
struct sweep sweep_of_size(struct problem model, int p);
/* Ends the program unless the largest shape fits in memory with this many copies of C. */
void sweep_require_memory(const struct sweep *sweep, size_t copies_of_c);

struct problem problem_at(const struct sweep *sweep, int p);
/* By its bytes. */
struct problem largest_problem(const struct sweep *sweep);
/* The problem at this index as that step is given it: in its types, and with its beta. A file that could take
 * the sweep's layout only by transposing gets its own. */
struct problem problem_given(const struct sweep *sweep, size_t index, const struct candidate *step);
/* Ends the program if the sweep has a shape that the step's signature cannot express. */
void sweep_require_contract(const struct sweep *sweep, const struct candidate *step);
/* "128x3072x768" */
const char *shape_text(const struct problem *problem);
double flops_at(const struct sweep *sweep, size_t index);
/* "m = n = k", "m = n, with k = 16", or for a list of shapes "m×n×k". */
const char *sweep_shape_text(const struct sweep *sweep);
/* The least p at which A, B and C together exceed this many bytes, or 0. */
int size_outgrowing(const struct sweep *sweep, size_t bytes);
