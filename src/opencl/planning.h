/* What plan.c and plan_tensor.c share. */
#ifndef MMULT_OPENCL_PLANNING_H
#define MMULT_OPENCL_PLANNING_H

#include "src/opencl/plan.h"

#include <stdint.h>

/* Whether every line of the matrix starts at a multiple of `bytes`. */
bool is_aligned(const struct product *product, const struct matrix *matrix, int bytes);

/* Operand 0 is A, and 1 is B. The move starts out as a plain copy. */
struct move move_of(const struct product *product, int operand);
double moved_bytes(const struct product *product, struct move move);

int prepare_with(struct engine *engine, enum kind kind, int variant, const struct product *product,
                 struct move move, struct preparation *preparation);

/* Whether the job will be one product, with no slices. */
bool is_lone(const struct product *product, struct split split);

/* Completes a job that has its GEMM kernel, and is to run in at most so many work-groups. */
int finish_job(struct engine *engine, const struct product *product, struct split split, size_t most_groups,
               struct job *job);

/* `path` is a forced kind, VECTOR, TENSOR, WGMMA, or PATHS for the best of them all. */
int plan_tensor(struct engine *engine, const struct product *product, enum kind path, struct plan *plan);

#endif
