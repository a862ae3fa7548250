/* Device memory for prepared operands, reused from call to call. Calls that may run at the same time get
 * different workspaces, so queues never wait for each other. */
#ifndef MMULT_OPENCL_WORKSPACE_H
#define MMULT_OPENCL_WORKSPACE_H

#include "src/opencl/engine.h"

struct workspace {
    struct workspace *next;
    cl_mem buffers[2]; /* for A and for B */
    size_t sizes[2];
    cl_command_queue queue; /* of the last call that used it */
    cl_event last_use;      /* which the next kernel to use it must wait for, unless NULL */
};

/* One that is idle, or busy only on this queue, with buffers of at least these sizes in bytes. */
int workspace_take(struct engine *engine, cl_command_queue queue, const size_t sizes[2],
                   struct workspace **result);

void workspaces_release(struct workspace *workspaces);

#endif
