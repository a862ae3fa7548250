/* Memory for packed blocks: one buffer for each thread, kept between calls and freed when the thread ends. */
#ifndef MMULT_CPU_WORKSPACE_H
#define MMULT_CPU_WORKSPACE_H

#include <stddef.h>

enum { MAX_WORKSPACE_BYTES = 14 << 20 };

/* The calling thread's buffer, aligned to a cache line, or NULL if memory cannot be had. Growing it loses
 * its contents. */
char *workspace(size_t bytes);

#endif
