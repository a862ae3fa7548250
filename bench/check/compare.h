/* Inputs, the plain reference, and judging a result against a reference. */
#ifndef BENCH_COMPARE_H
#define BENCH_COMPARE_H

#include "bench/step/shape.h"

#include <stdint.h>

/* Fills the elements, and not the padding, with values in [-1, 1). */
void fill_random(struct matrix x, uint64_t seed);
void copy_matrix(struct matrix to, struct matrix from);
/* Heap memory on a cache line, with room for whole columns. Release it with free. */
struct matrix allocated(struct matrix x);

void plain_multiply(const struct product *x);

/* The most by which two correct results can differ, for inputs from fill_random. */
double error_bound(int k);

/* Returns the largest difference from `expected`. If that is over the bound, or not finite, ends the
 * watched child with a description. `before` is C before the call. */
double require_close(struct matrix c, struct matrix expected, struct matrix before, double bound);
/* Ends the watched child unless A and B hold what fill_random gave them with seeds `seed` and `seed` + 1. */
void require_inputs_intact(const struct product *product, uint64_t seed);

#endif
