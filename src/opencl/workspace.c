#include "src/opencl/workspace.h"

#include <stdlib.h>

/* Forgets the last use once it has ended, well or badly: waiting for a failed event would fail too. */
static bool is_idle(struct workspace *workspace)
{
    cl_int state = CL_QUEUED;
    if (workspace->last_use)
        clGetEventInfo(workspace->last_use, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state <= CL_COMPLETE) {
        clReleaseEvent(workspace->last_use);
        workspace->last_use = NULL;
    }
    return !workspace->last_use;
}

/* OpenCL frees the old buffer only when the kernels that use it have finished. */
static cl_int grow(cl_context context, struct workspace *workspace, int which, size_t size)
{
    if (size <= workspace->sizes[which])
        return CL_SUCCESS;
    if (workspace->buffers[which])
        clReleaseMemObject(workspace->buffers[which]);
    cl_int status;
    workspace->buffers[which] = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &status);
    workspace->sizes[which] = status == CL_SUCCESS ? size : 0;
    return status == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : status;
}

int workspace_take(struct engine *engine, cl_command_queue queue, const size_t sizes[2],
                   struct workspace **result)
{
    struct workspace *workspace = engine->workspaces;
    while (workspace && !is_idle(workspace) && workspace->queue != queue)
        workspace = workspace->next;
    if (!workspace) {
        if (!(workspace = calloc(1, sizeof *workspace)))
            return MMULT_CL_OUT_OF_HOST_MEMORY;
        workspace->next = engine->workspaces;
        engine->workspaces = workspace;
    }
    workspace->queue = queue;
    *result = workspace;
    const cl_int status = grow(engine->context, workspace, 0, sizes[0]);
    return status == CL_SUCCESS ? grow(engine->context, workspace, 1, sizes[1]) : status;
}

void workspaces_release(struct workspace *workspaces)
{
    while (workspaces) {
        struct workspace *next = workspaces->next;
        for (int which = 0; which < 2; which++)
            if (workspaces->buffers[which])
                clReleaseMemObject(workspaces->buffers[which]);
        if (workspaces->last_use)
            clReleaseEvent(workspaces->last_use);
        free(workspaces);
        workspaces = next;
    }
}
