/* Tuning libmmult: its block sizes and its planner on one thread, and the work that makes another thread pay.
 */
#include "subject.h"

#include "bench/candidate/blas.h"
#include "src/cpu/tunable.h"
#include "src/include/mmult.h"

#include <dlfcn.h>
#include <math.h>

static const struct tuning_space *const spaces[] = {&cpu_blocks_space, &cpu_planner_space, &cpu_threads_space,
                                                    NULL};

static struct opened_subject open_library(void)
{
    return (struct opened_subject){cpu_tuning_device(), 1};
}

static struct workload blocks_workload(struct target target)
{
    static const double weights[TUNING_SIZES] = {1, 3, 8};
    const struct edges edges = edges_of(target);
    struct workload workload = {.threads = 1, .weight = weights[target.size]};
    /* Large products are slow, so that class has one cube, and its other shapes have a smaller k. */
    const bool large = target.size == TUNING_LARGE;
    add_problem(&workload.timed, gemm_problem(target.precision, edges.lower, edges.lower, edges.lower));
    if (!large)
        add_problem(&workload.timed, gemm_problem(target.precision, edges.upper, edges.upper, edges.upper));
    workload.searched = workload.timed.count;
    add_other_shapes(&workload.timed, target.precision, edges.odd, large ? edges.odd / 2 : edges.odd);
    workload.weight *= is_complex(target.precision) && large ? 1.5 : 1;
    workload.least_seconds = workload.weight * (large ? 0.6 : 0.3);
    return workload;
}

/* Shapes near the lines that the planner draws. Only the last two matter to a complex product. */
static struct workload planner_workload(struct target target)
{
    static const struct {
        char transa, transb;
        int m, n, k;
    } shapes[] = {
        {'T', 'T', 13, 29, 21},     {'T', 'N', 19, 23, 150},   {'N', 'N', 5, 300, 41},
        {'N', 'T', 11, 700, 9},     {'T', 'T', 210, 37, 60},   {'T', 'N', 330, 11, 170},
        {'N', 'N', 700, 7, 300},    {'N', 'N', 1500, 19, 700}, {'N', 'N', 1300, 70, 500},
        {'N', 'N', 1100, 1, 900},   {'N', 'N', 2900, 5, 1700}, {'N', 'T', 330, 170, 7},
        {'N', 'N', 150, 90, 2},     {'N', 'N', 1100, 300, 12}, {'N', 'N', 1030, 51, 65},
        {'N', 'T', 390, 1500, 130}, {'N', 'T', 230, 230, 230}, {'N', 'N', 450, 450, 450},
    };
    struct workload workload = {
        .threads = 1, .weight = is_complex(target.precision) ? 1 : 4, .least_seconds = 1.5};
    for (size_t i = is_complex(target.precision) ? COUNT(shapes) - 2 : 0; i < COUNT(shapes); i++) {
        struct problem problem = gemm_problem(target.precision, shapes[i].m, shapes[i].n, shapes[i].k);
        problem.transa = shapes[i].transa;
        problem.transb = shapes[i].transb;
        add_problem(&workload.timed, problem);
    }
    workload.searched = workload.timed.count;
    return workload;
}

/* A threshold that is too low costs most just where it brings in the second thread, so each candidate's
 * first such cube is timed. */
static struct workload threads_workload(struct target target)
{
    const struct tuning_parameter *work = &target.space->parameters[0];
    const int threads = mmult_get_num_threads();
    struct workload workload = {
        .threads = threads, .weight = threads > 1, .least_seconds = 1, .goes_last = true};
    for (int i = 0; i < work->value_count; i++) {
        const int edge = (int)ceil(cbrt(2e3 * work->values[i] / (is_complex(target.precision) ? 4 : 1)));
        add_problem(&workload.timed, gemm_problem(target.precision, edge, edge, edge));
    }
    workload.searched = workload.timed.count;
    return workload;
}

static struct workload workload_of(struct target target)
{
    struct workload workload = target.space == &cpu_blocks_space    ? blocks_workload(target)
                               : target.space == &cpu_planner_space ? planner_workload(target)
                                                                    : threads_workload(target);
    workload.awkward = awkward_products(target.precision);
    workload.tolerated_loss = 0.02;
    return workload;
}

/* The library's objects are linked into this program, which exports their BLAS symbols. */
static struct finding open_linked(struct candidate *library)
{
    library->handle = dlopen(NULL, RTLD_NOW);
    return OPENED;
}

/* Every study has a new worker, so there is nothing to forget. */
static void configure(const struct candidate *library)
{
    mmult_set_num_threads(library->threads);
    cpu_force(spaces[library->parameters.kernel], library->arguments.problem.types.input,
              library->parameters.setting.values);
}

static const struct candidate_kind kind = {open_linked, blas_prepare, configure, .call = blas_call};

const struct subject subject = {"cpu", spaces, open_library, workload_of, &kind};
