#include "src/opencl/planning.h"

#include "src/opencl/waves.h"

#include <math.h>
#include <string.h>

/* A device aligns its own buffers well, but one made with CL_MEM_USE_HOST_PTR may lie wherever the caller's
 * array does. */
bool is_aligned(const struct product *product, const struct matrix *matrix, int bytes)
{
    void *host = NULL;
    clGetMemObjectInfo(matrix->buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    const size_t steps = matrix->offset | matrix->ld | (product->count > 1 ? matrix->stride : 0);
    return ((uintptr_t)host | steps * (size_t)element_bytes(product->precision)) % (size_t)bytes == 0;
}

static struct split forced_split;

void force_split(struct split split)
{
    forced_split = split;
}

bool is_lone(const struct product *product, struct split split)
{
    return product->count == 1 && split.shared == 0 && !forced_split.slices;
}

int finish_job(struct engine *engine, const struct product *product, struct split split, size_t most_groups,
               struct job *job)
{
    const size_t blocks = split.whole + split.shared;
    if (forced_split.slices) {
        split = split_blocks(product, job->gemm->shape, tile_depth(job->gemm), blocks,
                             smaller(forced_split.whole, blocks), forced_split.slices);
        split.adds_itself = split.shared && forced_split.adds_itself && has_ptx(&engine->facts) &&
                            can_add_itself(job->gemm->recipe.kind, job->gemm->shape, product->precision);
    }
    *job = (struct job){job->gemm, split, .groups = smaller(task_count(split), most_groups)};
    if (split.shared == 0 || split.adds_itself)
        return MMULT_CL_SUCCESS;
    const bool many = has_many_slices(product, job->gemm->shape, split, engine->facts.compute_units);
    return kernel_choose(engine, ADD_SLICES, product->precision, TUNING_LARGE, many ? MANY_SLICES : 0,
                         &job->add_slices);
}

/* Mesa's llvmpipe silently ends a kernel's loops after 65535 turns in all. Ours take a few for each p. */
static size_t most_depth_on(const struct device_facts *facts)
{
    return strstr(facts->name, "llvmpipe") ? 8192 : LARGEST_DIMENSION;
}

/* The kernels without tensor cores run on devices that we cannot model. They split k only if C has too few
 * blocks for the compute units, and only into slices that are deep enough to repay a launch. */
static int plan_plain_job(struct engine *engine, enum kind kind, enum tuning_size size, int variant,
                          const struct product *product, struct job *job)
{
    enum { LEAST_DEPTH = 512, GROUPS_FOR_A_UNIT = 4 };
    const int status = kernel_choose(engine, kind, product->precision, size, variant, &job->gemm);
    if (status != MMULT_CL_SUCCESS)
        return status;
    const size_t blocks = no_split(product, job->gemm->shape).whole, units = engine->facts.compute_units;
    const size_t wanted =
        blocks < units ? smaller(GROUPS_FOR_A_UNIT * units / blocks, product->k / LEAST_DEPTH) : 1;
    const size_t most_depth = most_depth_on(&engine->facts),
                 slices = larger(wanted, pieces_of(product->k, most_depth));
    const struct split split =
        split_blocks(product, job->gemm->shape, tile_depth(job->gemm), blocks, 0, slices);
    if ((split.shared ? split.depth : product->k) > most_depth)
        return MMULT_CL_NO_KERNEL_FITS;
    return finish_job(engine, product, split, SIZE_MAX, job);
}

/* Blocks are chosen to fill the device, so the class goes by the size of C, whatever k is. Where the large
 * ones would leave it idle, the medium ones take over, if the wait costs more than the fifth by which they
 * are slower. */
static enum tuning_size portable_class(struct engine *engine, const struct product *product)
{
    const size_t edge = (size_t)sqrt((double)product->m * (double)product->n * (double)product->count);
    const enum tuning_size size = tuning_size_of(opencl_spaces[PORTABLE], edge, edge, edge);
    const struct group_shape shape = likely_shape(engine, PORTABLE, product->precision, size);
    return size == TUNING_LARGE && shape.items &&
                   wave_filling(product, shape, engine->facts.compute_units) < 0.8
               ? TUNING_MEDIUM
               : size;
}

enum { THIN_EDGE = 128, FEW_COLUMNS = 32 };

static bool is_cpu(const struct engine *engine)
{
    return !strcmp(engine->facts.type, "cpu");
}

static bool reaches_cube(const struct product *product, int edge)
{
    return (double)product->m * (double)product->n * (double)product->k >= pow(edge, 3);
}

/* Preparing costs (m + n) k for m n k of work, so it never pays when C is thin. */
static bool preparing_pays(const struct product *product, int edge)
{
    return reaches_cube(product, edge) && smaller(product->m, product->n) >= (size_t)edge / 8;
}

/* One dimension is short, and another is long. A GPU's work-items must read neighbouring addresses, as the
 * thin kernel's do not. */
static bool suits_thin_kernel(const struct engine *engine, const struct product *product)
{
    return is_cpu(engine) && smaller(smaller(product->m, product->n), product->k) < THIN_EDGE &&
           larger(larger(product->m, product->n), product->k) >= THIN_EDGE;
}

/* Its vectors run along C's short side; or if there is none, down the columns, as C itself does. */
static int thin_variant(const struct product *product)
{
    return product->m < product->n || product->n > FEW_COLUMNS ? MIRRORED : 0;
}

struct move move_of(const struct product *product, int operand)
{
    const struct matrix *from = operand ? &product->b : &product->a;
    const size_t length = operand ? product->n : product->m;
    const size_t rows = from->along_k ? product->k : length, columns = from->along_k ? length : product->k;
    return (struct move){*from, rows, columns, from->stride ? product->count : 1, NULL, rows, columns};
}

double moved_bytes(const struct product *product, struct move move)
{
    return (double)move.to_rows * (double)move.to_columns * (double)move.count *
           element_bytes(product->precision);
}

int prepare_with(struct engine *engine, enum kind kind, int variant, const struct product *product,
                 struct move move, struct preparation *preparation)
{
    const double bytes = moved_bytes(product, move);
    if (bytes > (double)engine->facts.largest_buffer)
        return MMULT_CL_NO_KERNEL_FITS; /* The direct kernel needs no workspace. */
    preparation->move = move;
    preparation->bytes = (size_t)bytes;
    return kernel_choose(engine, kind, product->precision, TUNING_LARGE, variant, &preparation->kernel);
}

static int prepare_for_portable(struct engine *engine, const struct product *product, int operand,
                                struct plan *plan)
{
    const int *values = plan->job.gemm->recipe.values;
    const struct group_shape shape = plan->job.gemm->shape;
    /* In a rank-k update each operand also serves as the other. Block sizes are powers of two. */
    const bool both_sides = plan->b_is_a || is_triangle(product);
    const size_t rows = (size_t)shape.rows, columns = (size_t)shape.columns;
    const size_t block = both_sides ? larger(rows, columns) : operand ? columns : rows;
    const int vector_bytes = (int)larger((size_t)values[AT_A_WIDTH], (size_t)values[AT_B_WIDTH]) *
                             real_bytes_of(product->precision);

    struct move move = move_of(product, operand);
    move.to_rows = rounded_up(operand ? product->n : product->m, block);
    move.to_columns = rounded_up(product->k, (size_t)values[AT_KC]);
    const bool whole_tiles = move.to_rows * move.to_columns == move.rows * move.columns;
    if (move.from.along_k)
        return prepare_with(engine, whole_tiles ? TRANSPOSE : PAD_TRANSPOSE, 0, product, move,
                            &plan->operands[operand]);
    if (whole_tiles && is_aligned(product, &move.from, vector_bytes))
        return MMULT_CL_SUCCESS;
    return prepare_with(engine, whole_tiles ? COPY : PAD, 0, product, move, &plan->operands[operand]);
}

static int plan_portable(struct engine *engine, const struct product *product, struct plan *plan)
{
    int status = plan_plain_job(engine, PORTABLE, portable_class(engine, product), 0, product, &plan->job);
    for (int operand = 0; operand < 2 - plan->b_is_a && status == MMULT_CL_SUCCESS; operand++)
        status = prepare_for_portable(engine, product, operand, plan);
    return status;
}

static bool b_is_a(const struct product *product)
{
    const struct matrix *a = &product->a, *b = &product->b;
    return product->m == product->n && a->buffer == b->buffer && a->offset == b->offset && a->ld == b->ld &&
           a->stride == b->stride && a->along_k == b->along_k;
}

/* PATHS stands for all that plan_tensor chooses among. */
static int plan_path(struct engine *engine, const struct product *product, enum kind path, struct plan *plan)
{
    *plan = (struct plan){.b_is_a = b_is_a(product)};
    if (path == PATHS || uses_tensor_cores(path) ||
        (path == VECTOR && has_ptx(&engine->facts) && is_vector(product)))
        return plan_tensor(engine, product, path, plan);
    if (path == PORTABLE)
        return plan_portable(engine, product, plan);
    const int variant = path == VECTOR ? vector_variant(product) : path == THIN ? thin_variant(product) : 0;
    return plan_plain_job(engine, path, TUNING_LARGE, variant, product, &plan->job);
}

static enum kind only_path(const struct engine *engine, const struct product *product)
{
    if (product->k == 0) /* nothing to multiply */
        return DIRECT;
    for (enum kind path = DIRECT; path <= WGMMA; path++)
        if (is_forced(path, product->precision))
            return path;
    return engine->only_path;
}

static int plan_best_path(struct engine *engine, const struct product *product, struct plan *plan)
{
    const int *from = switch_sizes(engine, product->precision);
    int status = MMULT_CL_NO_KERNEL_FITS;
    if (reaches_cube(product, from[AT_TENSOR_FROM]))
        status = plan_path(engine, product, PATHS, plan);
    if (is_unusable(status) && suits_thin_kernel(engine, product))
        status = plan_path(engine, product, THIN, plan);
    if (is_unusable(status) && is_vector(product) && !is_cpu(engine))
        status = plan_path(engine, product, VECTOR, plan);
    if (is_unusable(status) && preparing_pays(product, from[AT_PORTABLE_FROM]))
        status = plan_path(engine, product, PORTABLE, plan);
    return is_unusable(status) ? plan_path(engine, product, DIRECT, plan) : status;
}

int make_plan(struct engine *engine, const struct product *product, struct plan *plan)
{
    if (real_bytes_of(product->precision) == 8 && !engine->facts.fp64)
        return MMULT_CL_NO_FP64;
    const enum kind path = only_path(engine, product);
    const int status =
        path == PATHS ? plan_best_path(engine, product, plan) : plan_path(engine, product, path, plan);
    if (status != MMULT_CL_SUCCESS)
        return status;
    const struct product head = plan->cut ? head_of(product, plan->cut) : *product,
                         tail = tail_of(product, plan->cut);
    plan->scratch_bytes =
        larger(scratch_bytes(&plan->job, &head), plan->cut ? scratch_bytes(&plan->tail_job, &tail) : 0);
    return MMULT_CL_SUCCESS;
}
