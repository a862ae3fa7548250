#include "src/opencl/program.h"

#include "src/opencl/cache.h"
#include "src/opencl/engine.h"
#include "src/opencl/retarget.h"

#include <stdio.h>
#include <stdlib.h>

/* Files of kernels/, joined in the order that mk/lib_cl.mk gives. */
extern const char opencl_direct_source[], opencl_thin_source[], opencl_vector_source[],
    opencl_vector_ptx_source[], opencl_wgmma_source[], opencl_add_slices_source[], opencl_portable_source[],
    opencl_tensor_f64_source[], opencl_tensor_f16_source[], opencl_copy_source[], opencl_align_source[],
    opencl_transpose_source[];

struct source {
    const char *text, *kernel_name;
};

static struct source source_of(const struct engine *engine, const struct recipe *recipe)
{
    if (is_tensor(recipe->kind))
        return (struct source){
            recipe->precision == PRECISION_H ? opencl_tensor_f16_source : opencl_tensor_f64_source, "gemm"};
    switch (recipe->kind) {
    case DIRECT:
        return (struct source){opencl_direct_source, "gemm"};
    case PORTABLE:
        return (struct source){opencl_portable_source, "gemm"};
    case THIN:
        return (struct source){opencl_thin_source, "gemm"};
    case VECTOR:
        return (struct source){has_ptx(&engine->facts) ? opencl_vector_ptx_source : opencl_vector_source,
                               "gemm"};
    case WGMMA:
        return (struct source){opencl_wgmma_source, "gemm"};
    case ADD_SLICES:
        return (struct source){opencl_add_slices_source, "gemm"};
    case COPY:
    case PAD:
        return (struct source){recipe->variant & IN_CHUNKS ? opencl_align_source : opencl_copy_source,
                               "copy"};
    default:
        return (struct source){opencl_transpose_source, "transpose"};
    }
}

struct options {
    char text[512];
    size_t length;
};

static void define(struct options *options, const char *name, int value)
{
    const size_t room = sizeof options->text - options->length;
    options->length += (size_t)snprintf(options->text + options->length, room, " -D%s=%d", name, value);
}

static struct options options_of(const struct recipe *recipe)
{
    struct options options = {"-w", 2}; /* Some drivers print warnings on the caller's stderr. */
    define(&options, "REAL_BYTES", real_bytes_of(recipe->precision));
    define(&options, "PARTS", parts_of(recipe->precision));
    const struct tuning_space *space = opencl_spaces[recipe->kind];
    for (int i = 0; i < tuning_parameter_count(space); i++)
        define(&options, space->parameters[i].name, recipe->values[i]);

    if (uses_tensor_cores(recipe->kind)) {
        if (recipe->variant & LONE)
            define(&options, "LONE", 1);
        define(&options, "TERMS", recipe->variant & TWO_TERMS ? 2 : 1);
        define(&options, "A_ALONG_K", (recipe->variant & A_ALONG_K) != 0);
        define(&options, "B_ALONG_K", (recipe->variant & B_ALONG_K) != 0);
        define(&options, "CHUNK_BYTES",
               recipe->variant & NARROW_COPIES ? element_bytes(recipe->precision)
               : recipe->variant & PAIR_COPIES ? 4
                                               : 16);
    } else if (recipe->kind == THIN || recipe->kind == VECTOR) {
        define(&options, "ALONG_K", (recipe->variant & A_ALONG_K) != 0);
        define(&options, "MIRRORED", (recipe->variant & MIRRORED) != 0);
    } else if (recipe->kind == ADD_SLICES) {
        define(&options, "LANES", recipe->variant & MANY_SLICES ? SLICE_LANES : 1);
    } else if (recipe->kind >= COPY) {
        define(&options, "PADS", recipe->kind == PAD || recipe->kind == PAD_TRANSPOSE);
    }
    return options;
}

/* The kernel keeps its program alive. */
static int take_kernel(cl_program program, const char *name, cl_kernel *kernel)
{
    cl_int status;
    *kernel = clCreateKernel(program, name, &status);
    clReleaseProgram(program);
    return status;
}

int program_kernel(const struct engine *engine, const struct recipe *recipe, cl_kernel *kernel, char **log)
{
    const struct source source = source_of(engine, recipe);
    const struct options options = options_of(recipe);
    const uint64_t key = cache_key(&engine->facts, source.text, options.text);

    cl_program program = cache_load(engine->context, engine->device, key);
    const bool cached = program && take_kernel(program, source.kernel_name, kernel) == CL_SUCCESS;
    if (engine->verbose)
        fprintf(stderr, "libmmult_cl: %s %s: %s\n", cached ? "loaded" : "compiling",
                opencl_spaces[recipe->kind]->name, options.text);
    if (cached)
        return MMULT_CL_SUCCESS;

    cl_int status = device_build(engine->context, engine->device, source.text, options.text, &program, log);
    if (status == CL_SUCCESS && recipe->kind == WGMMA)
        status = retarget(engine->context, engine->device, &program, log);
    if (status != CL_SUCCESS) {
        /* NVIDIA reports an error in the PTX as an invalid binary. */
        return status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY ? MMULT_CL_BUILD_FAILED
                                                                                 : status;
    }
    cache_store(program, engine->device, key);
    /* NVIDIA's binary is PTX, which the driver assembles into a cache of its own when it is first loaded.
     * Loading it now spares the next process that wait. */
    cl_program reloaded =
        engine->facts.nvidia_capability ? cache_load(engine->context, engine->device, key) : NULL;
    if (reloaded)
        clReleaseProgram(reloaded);
    return take_kernel(program, source.kernel_name, kernel);
}
