/* A 2×2 product with libmmult_cl, on the first OpenCL device.
 *
 *     cc opencl.c $(pkg-config --cflags --libs mmult_cl) && ./a.out */
#include <mmult_cl.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int status, const char *doing)
{
    if (status == 0)
        return;
    fprintf(stderr, "%s: %s\n", doing, mmult_cl_status_text(status));
    exit(1);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    require(clGetPlatformIDs(1, &platform, NULL), "finding an OpenCL platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    require(status, "making a queue");

    float host_a[] = {1, 2, 3, 4}, host_b[] = {5, 6, 7, 8}, host_c[4];
    cl_mem a = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host_a, host_a, NULL);
    cl_mem b = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host_b, host_b, NULL);
    cl_mem c = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof host_c, NULL, NULL);

    cl_event done;
    status = mmult_cl_sgemm(MMULT_CL_ROW_MAJOR, MMULT_CL_NO_TRANS, MMULT_CL_NO_TRANS, 2, 2, 2, /* m, n, k */
                            1, a, 0, 2, b, 0, 2, /* alpha, then each buffer, offset and leading dimension */
                            0, c, 0, 2, &queue, &done);
    require(status, "multiplying");
    require(clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof host_c, host_c, 1, &done, NULL), "reading C");
    printf("%g %g\n%g %g\n", host_c[0], host_c[1], host_c[2], host_c[3]);

    clReleaseEvent(done);
    clReleaseMemObject(a);
    clReleaseMemObject(b);
    clReleaseMemObject(c);
    mmult_cl_release();
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
