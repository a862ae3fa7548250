#include "kernel.h"

#include "bench/common/machine.h"
#include "bench/common/options.h"
#include "bench/common/timing.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

int threads_for(const struct step *step)
{
    return option_int("THREADS", step->number == THREADS_STEP ? this_machine()->cores : 1, 1, 1024);
}

const char *device_selector(void)
{
    return option_text("DEVICE", "");
}

static void load_blas(struct kernel *kernel)
{
    kernel->blas = kernel->step->kind == OPENBLAS ? blas_open_openblas() : blas_open(kernel->step->binary);
    if (!kernel->blas.handle || !(kernel->dgemm = dlsym(kernel->blas.handle, "dgemm_")))
        watch_fail(UNAVAILABLE,
                   kernel->step->kind == OPENBLAS ? "is not installed (`make setup` installs it)"
                                                  : "does not load",
                   kernel->blas.version);
}

static void load_file(struct kernel *kernel, int threads)
{
    shorten_thread_spinning();
    setenv("POCL_MAX_PTHREAD_COUNT", format("%d", threads), 0);
    if (kernel->step->kind == LIBMMULT_CL) /* The step then finds it loaded, and no installed one. */
        dlopen("build/libmmult_cl.so", RTLD_NOW | RTLD_LOCAL);
    void *handle = dlopen(kernel->step->binary, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        watch_fail(UNLOADABLE, "uses something that it does not define", dlerror());
    if (!(kernel->my_mmult = dlsym(handle, "MY_MMult")))
        watch_fail(UNLOADABLE, "does not define MY_MMult", "See mmult/mmult.h for the contract.");
    kernel->set_openmp_threads = dlsym(handle, "omp_set_num_threads");
    kernel->variable_blocks = dlsym(handle, "mmult_blocks");
    if (kernel->step->opencl) {
        kernel->resident = dlsym(handle, "mmult_resident");
        const char *problem = kernel->resident->open(device_selector(), &kernel->device);
        if (problem)
            watch_fail(UNAVAILABLE, "has no device to run on", problem);
    }
}

struct kernel kernel_load(const struct step *step, int threads)
{
    struct kernel kernel = {.step = step};
    watch_call(step, NULL);
    if (step->source)
        load_file(&kernel, threads);
    else
        load_blas(&kernel);
    kernel_configure(&kernel, threads);
    return kernel;
}

void kernel_configure(const struct kernel *kernel, int threads)
{
    if (kernel->blas.handle)
        blas_set_threads(kernel->blas, threads);
    if (kernel->set_openmp_threads)
        kernel->set_openmp_threads(threads);
    if (kernel->variable_blocks)
        memcpy(kernel->variable_blocks, kernel->step->blocks, sizeof kernel->step->blocks);
}

void kernel_multiply(const struct kernel *kernel, const struct product *x)
{
    const struct shape s = shape_of(x);
    const double one = 1;
    if (kernel->dgemm)
        kernel->dgemm("N", "N", &s.m, &s.n, &s.k, &one, x->a.data, &s.lda, x->b.data, &s.ldb, &one, x->c.data,
                      &s.ldc);
    else
        kernel->my_mmult(s.m, s.n, s.k, x->a.data, s.lda, x->b.data, s.ldb, x->c.data, s.ldc);
}

static void only_load(void *step)
{
    kernel_load(step, 1);
}

const char *step_unavailable(const struct step *step)
{
    struct step copy = *step;
    const struct verdict verdict = run_watched(only_load, &copy, (struct limits){0});
    return verdict.fault == UNAVAILABLE ? verdict.message : NULL;
}
