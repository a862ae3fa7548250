#include "src/opencl/device.h"

#include <CL/cl_ext.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, MOST_DIMENSIONS = 16 };

/* Text that does not fit is cut short. */
static void query_text(cl_device_id id, cl_device_info what, char *text)
{
    char whole[1024] = "";
    clGetDeviceInfo(id, what, sizeof whole - 1, whole, NULL);
    snprintf(text, DEVICE_TEXT_SIZE, "%.*s", DEVICE_TEXT_SIZE - 1, whole + strspn(whole, " "));
}

static int nvidia_capability(cl_device_id id, const char *version)
{
    cl_uint major = 0, minor = 0;
    if (!strstr(version, "CUDA"))
        return 0;
    clGetDeviceInfo(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
    clGetDeviceInfo(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor, NULL);
    return (int)(10 * major + minor);
}

cl_int device_describe(cl_device_id id, struct device_facts *facts)
{
    *facts = (struct device_facts){.type = "accelerator"};
    cl_device_type type = 0;
    const cl_int status = clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (status != CL_SUCCESS)
        return status;
    if (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU))
        facts->type = type & CL_DEVICE_TYPE_GPU ? "gpu" : "cpu";

    query_text(id, CL_DEVICE_NAME, facts->name);
    query_text(id, CL_DEVICE_VENDOR, facts->vendor);
    query_text(id, CL_DEVICE_VERSION, facts->version);
    query_text(id, CL_DRIVER_VERSION, facts->driver);
    facts->nvidia_capability = nvidia_capability(id, facts->version);

    size_t items[MOST_DIMENSIONS] = {0}, group = 0;
    cl_device_fp_config fp64 = 0;
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group, NULL);
    clGetDeviceInfo(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &facts->local_bytes, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &facts->largest_buffer, NULL);
    clGetDeviceInfo(id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof fp64, &fp64, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &facts->compute_units, NULL);
    facts->work_group_size = items[0] < group ? items[0] : group;
    facts->fp64 = fp64 != 0;
    return CL_SUCCESS;
}

struct device_list {
    cl_uint platforms, count;
    cl_device_id ids[MOST_DEVICES];
};

static struct device_list all_devices(void)
{
    struct device_list list = {0};
    cl_platform_id platforms[MOST_PLATFORMS];
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &list.platforms) != CL_SUCCESS)
        list.platforms = 0;
    for (cl_uint p = 0; p < list.platforms && p < MOST_PLATFORMS; p++) {
        const cl_uint room = MOST_DEVICES - list.count;
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room, list.ids + list.count, &found) ==
            CL_SUCCESS)
            list.count += found < room ? found : room;
    }
    return list;
}

static bool is_type(const char *selector)
{
    return !strcasecmp(selector, "gpu") || !strcasecmp(selector, "cpu") ||
           !strcasecmp(selector, "accelerator");
}

/* One or two digits are an index. A longer number, such as 4090, is part of a name. */
static bool selects(const char *selector, cl_uint index, const struct device_facts *facts)
{
    const size_t digits = strspn(selector, "0123456789");
    if (digits <= 2 && selector[digits] == '\0')
        return strtoul(selector, NULL, 10) == index;
    if (is_type(selector))
        return !strcasecmp(selector, facts->type);
    return strcasestr(facts->name, selector) != NULL;
}

static bool find(const struct device_list *list, const char *selector, struct device *device)
{
    for (cl_uint i = 0; i < list->count; i++)
        if (device_describe(list->ids[i], &device->facts) == CL_SUCCESS &&
            selects(selector, i, &device->facts)) {
            device->id = list->ids[i];
            return true;
        }
    return false;
}

static _Thread_local char message[4096];

__attribute__((format(printf, 1, 2))) static const char *add_to_message(const char *pattern, ...)
{
    const size_t used = strlen(message);
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(message + used, sizeof message - used, pattern, arguments);
    va_end(arguments);
    return message;
}

static const char *no_such_device(const struct device_list *list, const char *selector)
{
    add_to_message("DEVICE=%.100s matches no OpenCL device. Give an index, a type or part of a name:",
                   selector);
    for (cl_uint i = 0; i < list->count; i++) {
        struct device_facts facts;
        device_describe(list->ids[i], &facts);
        add_to_message("\n  %u  %s  %s", i, facts.type, facts.name);
    }
    if (!strcasecmp(selector, "gpu"))
        add_to_message("\nIf an NVIDIA card is missing here, export OCL_ICD_FILENAMES=libnvidia-opencl.so.1");
    return message;
}

const char *device_open(const char *selector, struct device *device)
{
    *device = (struct device){0};
    message[0] = '\0';
    const struct device_list list = all_devices();
    if (list.platforms == 0)
        return "no OpenCL platform is installed. Install your GPU's driver, or PoCL to run on the CPU";
    if (list.count == 0)
        return "OpenCL is installed but finds no device. Check your GPU's driver, or install PoCL";

    const bool chosen = selector && *selector;
    if (!(chosen ? find(&list, selector, device) : find(&list, "gpu", device) || find(&list, "0", device)))
        return no_such_device(&list, chosen ? selector : "0");

    cl_int status;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        device->queue = clCreateCommandQueue(device->context, device->id, 0, &status);
    if (status == CL_SUCCESS)
        return NULL;
    device_close(device);
    return add_to_message("cannot open %s: %s", device->facts.name, device_status_name(status));
}

void device_close(struct device *device)
{
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    device->queue = NULL;
    device->context = NULL;
}

static char *build_log(cl_program program, cl_device_id id)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

cl_int device_build(cl_context context, cl_device_id id, const char *source, const char *options,
                    cl_program *program, char **log)
{
    cl_int status;
    *log = NULL;
    *program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (status != CL_SUCCESS)
        return status;
    status = clBuildProgram(*program, 1, &id, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        *log = build_log(*program, id);
        clReleaseProgram(*program);
        *program = NULL;
    }
    return status;
}

const char *device_status_name(cl_int status)
{
#define NAMED(code) [-(code)] = #code
    static const char *const names[] = {
        NAMED(CL_SUCCESS),
        NAMED(CL_DEVICE_NOT_FOUND),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_MEM_COPY_OVERLAP),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_PLATFORM),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_QUEUE_PROPERTIES),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_BINARY),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM),
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_KERNEL_DEFINITION),
        NAMED(CL_INVALID_KERNEL),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_DIMENSION),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_GLOBAL_OFFSET),
        NAMED(CL_INVALID_EVENT_WAIT_LIST),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    };
#undef NAMED
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        return "CL_PLATFORM_NOT_FOUND_KHR";
    const int count = (int)(sizeof names / sizeof *names);
    return status <= 0 && status > -count && names[-status] ? names[-status] : "an unknown OpenCL error";
}
