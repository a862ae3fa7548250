#include "resident.h"

#include "mmult/parts/offload.h"
#include "mmult/parts/opencl.h"

#include <math.h>
#include <string.h>
#include <time.h>

static cl_context context;
static cl_device_id device;

static const char *open_device(const char *selector, struct device_facts *facts)
{
    const char *problem = offload_open(selector);
    if (problem)
        return problem;
    clGetCommandQueueInfo(offload_queue(), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    clGetCommandQueueInfo(offload_queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    cl_device_type type = 0;
    cl_ulong memory = 0, largest = 0;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof facts->name, facts->name, NULL);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof facts->driver, facts->driver, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    facts->is_cpu = type & CL_DEVICE_TYPE_CPU;
    facts->memory_bytes = (double)memory;
    facts->largest_buffer_bytes = (double)largest;
    return NULL;
}

static cl_mem new_doubles(size_t count)
{
    cl_int status = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof(double), NULL, &status);
    offload_require(status, "allocating a matrix on the device");
    return buffer;
}

static void *upload(const double *values, size_t count)
{
    cl_mem buffer = new_doubles(count);
    offload_require(clEnqueueWriteBuffer(offload_queue(), buffer, CL_TRUE, 0, count * sizeof *values, values,
                                         0, NULL, NULL),
                    "copying a matrix to the device");
    return buffer;
}

static void download(void *buffer, double *values, size_t count)
{
    offload_require(clEnqueueReadBuffer(offload_queue(), buffer, CL_TRUE, 0, count * sizeof *values, values,
                                        0, NULL, NULL),
                    "copying a matrix from the device");
}

static void release(void *buffer)
{
    clReleaseMemObject(buffer);
}

static void multiply(int m, int n, int k, void *a, int lda, void *b, int ldb, void *c, int ldc)
{
    offload_require(MY_MMult_cl(offload_queue(), m, n, k, a, lda, b, ldb, c, ldc), "enqueueing MY_MMult_cl");
    offload_require(clFinish(offload_queue()), "running MY_MMult_cl's kernels");
}

/* Eight independent chains for each work-item. One round is 8 × 4 FMAs for a work-item, or 8 m16n8k4
 * products for a warp of 32. */
enum { FMA_ROUND_FLOPS = 8 * 4 * 2, TENSOR_ROUND_FLOPS = 8 * 16 * 8 * 4 * 2 / 32 };
static const char peak_source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void peak(global double *out, int rounds) {\n"
    "    const double x = 1e-9 * get_global_id(0), y = 1 - x;\n"
    "    double4 s[8], all = 0;\n"
    "    _Pragma(\"unroll\") for (int i = 0; i < 8; i++) s[i] = (double4)(0, 1, 2, 3) + 4 * i;\n"
    "    _Pragma(\"unroll 8\") for (int round = 0; round < rounds; round++)\n"
    "        _Pragma(\"unroll\") for (int i = 0; i < 8; i++) {\n"
    "#ifdef TENSOR\n"
    "            double a = s[i].x, b = s[i].y, c = s[i].z, d = s[i].w;\n"
    "            __asm__ volatile(\"mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 \"\n"
    "                \"{%0,%1,%2,%3}, {%4,%5}, {%4}, {%0,%1,%2,%3};\"\n"
    "                : \"+d\"(a), \"+d\"(b), \"+d\"(c), \"+d\"(d) : \"d\"(x), \"d\"(y));\n"
    "            s[i] = (double4)(a, b, c, d);\n"
    "#else\n"
    "            s[i] = fma(s[i], (double4)y, (double4)x);\n"
    "#endif\n"
    "        }\n"
    "    _Pragma(\"unroll\") for (int i = 0; i < 8; i++) all += s[i];\n"
    "    out[get_global_id(0)] = all.x + all.y + all.z + all.w;\n"
    "}\n";

static double seconds_to_run(cl_kernel kernel, size_t items, int rounds)
{
    struct timespec start, end;
    clSetKernelArg(kernel, 1, sizeof rounds, &rounds);
    clock_gettime(CLOCK_MONOTONIC, &start);
    offload_require(clEnqueueNDRangeKernel(offload_queue(), kernel, 1, NULL, &items, NULL, 0, NULL, NULL),
                    "measuring the peak");
    offload_require(clFinish(offload_queue()), "measuring the peak");
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

static double best_gflops(cl_kernel kernel, double round_flops)
{
    cl_uint units = 1;
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    const size_t items = (size_t)units * 8192;
    cl_mem out = new_doubles(items);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    double best = 0;
    for (int rounds = 16, long_runs = 0; long_runs < 4 && rounds < 1 << 24;) {
        const double seconds = seconds_to_run(kernel, items, rounds);
        best = fmax(best, (double)items * rounds * round_flops / seconds / 1e9);
        if (seconds < 0.01)
            rounds *= 2;
        else
            long_runs++;
    }
    clReleaseMemObject(out);
    return best;
}

static double peak(bool tensor_cores)
{
    char vendor[200] = "";
    clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof vendor, vendor, NULL);
    if (tensor_cores && !strstr(vendor, "NVIDIA"))
        return 0;
    double gflops = 0;
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){peak_source}, NULL, NULL);
    if (clBuildProgram(program, 1, &device, tensor_cores ? "-DTENSOR" : "", NULL, NULL) == CL_SUCCESS) {
        cl_kernel kernel = clCreateKernel(program, "peak", NULL);
        gflops = best_gflops(kernel, tensor_cores ? TENSOR_ROUND_FLOPS : FMA_ROUND_FLOPS);
        clReleaseKernel(kernel);
    }
    clReleaseProgram(program);
    return gflops;
}

const struct resident mmult_resident = {open_device, upload, download, release, multiply, peak};
