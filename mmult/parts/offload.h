/* Makes an OpenCL step an ordinary one: offload.c defines MY_MMult, which sends the matrices to the
 * device, calls MY_MMult_cl, and fetches C. */
#ifndef MMULT_PARTS_OFFLOAD_H
#define MMULT_PARTS_OFFLOAD_H

#include <CL/cl.h>

/* Opens the device that `selector` names (see src/opencl/device.h), which must have fp64. NULL or "" is
 * the default device. Returns NULL, or else the reason. Once one is open, later calls keep it. */
const char *offload_open(const char *selector);

/* That device's queue. Opens the default device if none is open. */
cl_command_queue offload_queue(void);

/* Unless the status is 0, says what went wrong while `doing` this, and exits with 1. */
void offload_require(int status, const char *doing);

#endif
