/* The vocabulary of mmult.h, for kernels. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define A(i, p) a[(long)(p)*lda + (i)]
#define B(p, j) b[(long)(j)*ldb + (p)]
#define C(i, j) c[(long)(j)*ldc + (i)]

/* Tells the compiler the work-group's shape, so that it can share out the registers. */
#define SQUARE_GROUP __attribute__((reqd_work_group_size(GROUP_SIDE, GROUP_SIDE, 1)))
