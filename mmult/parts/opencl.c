#include "opencl.h"

#include "offload.h"
#include "src/opencl/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCRATCH_SLOTS = 2 };

struct built {
    struct built *next;
    char *name, *options;
    cl_kernel kernel; /* NULL if it failed */
    cl_int status;
    char *log;
};

/* What has been made for the one device that a step runs on. */
static struct {
    cl_context context;
    cl_device_id device;
    struct device_facts facts;
    struct built *kernels;
    cl_mem scratch[SCRATCH_SLOTS];
    size_t scratch_bytes[SCRATCH_SLOTS];
} step;

static void meet_device(cl_command_queue queue)
{
    if (step.context)
        return;
    const char *doing = "asking about the device";
    offload_require(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &step.context, NULL),
                    doing);
    offload_require(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &step.device, NULL),
                    doing);
    offload_require(device_describe(step.device, &step.facts), doing);
}

int group_side(cl_command_queue queue)
{
    meet_device(queue);
    size_t side = 16;
    while (side > 1 && side * side > step.facts.work_group_size)
        side /= 2;
    return (int)side;
}

bool has_tensor_cores(cl_command_queue queue)
{
    meet_device(queue);
    return step.facts.nvidia_capability >= 90;
}

static void *allocated(void *memory)
{
    offload_require(memory ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "building a kernel");
    return memory;
}

static struct built *build(cl_command_queue queue, const char *name, const char *options)
{
    struct built *built = allocated(calloc(1, sizeof *built));
    built->name = allocated(strdup(name));
    built->options = allocated(strdup(options));

    const size_t size = strlen(options) + sizeof "-DGROUP_SIDE=16 ";
    char *all_options = allocated(malloc(size));
    snprintf(all_options, size, "-DGROUP_SIDE=%d %s", group_side(queue), options);
    cl_program program;
    built->status =
        device_build(step.context, step.device, MY_MMult_cl_source, all_options, &program, &built->log);
    free(all_options);
    if (built->status == CL_SUCCESS) {
        built->kernel = clCreateKernel(program, name, &built->status);
        clReleaseProgram(program);
    }
    return built;
}

static const struct built *find_or_build(cl_command_queue queue, const char *name, const char *options)
{
    options = options ? options : "";
    for (const struct built *known = step.kernels; known; known = known->next)
        if (!strcmp(known->name, name) && !strcmp(known->options, options))
            return known;
    struct built *built = build(queue, name, options);
    built->next = step.kernels;
    return step.kernels = built;
}

cl_kernel optional_step_kernel(cl_command_queue queue, const char *name, const char *options)
{
    return find_or_build(queue, name, options)->kernel;
}

cl_kernel step_kernel(cl_command_queue queue, const char *name, const char *options)
{
    const struct built *built = find_or_build(queue, name, options);
    if (built->kernel)
        return built->kernel;
    if (!MY_MMult_cl_source[0])
        fprintf(stderr, "The kernel %s has no source: a step x.c keeps its kernels in x.cl, beside it.\n",
                name);
    else if (built->status == CL_INVALID_KERNEL_NAME)
        fprintf(stderr, "The step's .cl file has no kernel named %s.\n", name);
    else
        fprintf(stderr, "The kernel %s does not build on %s (%s):\n%s\n", name, step.facts.name,
                device_status_name(built->status), built->log ? built->log : "");
    exit(1);
}

cl_mem scratch_buffer(cl_command_queue queue, int slot, size_t bytes)
{
    meet_device(queue);
    offload_require(slot >= 0 && slot < SCRATCH_SLOTS ? CL_SUCCESS : CL_INVALID_VALUE,
                    "choosing a scratch slot");
    if (bytes > step.scratch_bytes[slot]) {
        if (step.scratch[slot])
            clReleaseMemObject(step.scratch[slot]);
        cl_int status;
        step.scratch[slot] = clCreateBuffer(step.context, CL_MEM_READ_WRITE, bytes, NULL, &status);
        offload_require(status, "allocating scratch memory on the device");
        step.scratch_bytes[slot] = bytes;
    }
    return step.scratch[slot];
}

int launch_kernel(cl_command_queue queue, cl_kernel kernel, struct grid grid,
                  const struct argument *arguments)
{
    if (grid.groups[0] == 0 || grid.groups[1] == 0)
        return CL_SUCCESS;
    for (cl_uint i = 0; arguments[i].size; i++) {
        const cl_int status = clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
        if (status != CL_SUCCESS)
            return status;
    }
    const size_t group[2] = {(size_t)grid.items[0], (size_t)grid.items[1]};
    const size_t all[2] = {(size_t)grid.groups[0] * group[0], (size_t)grid.groups[1] * group[1]};
    return clEnqueueNDRangeKernel(queue, kernel, 2, NULL, all, group, 0, NULL, NULL);
}
