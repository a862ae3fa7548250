/* Threads that wait between calls. */
#ifndef MMULT_CPU_POOL_H
#define MMULT_CPU_POOL_H

enum { MAX_THREADS = 256 };

typedef void pool_task(const void *context, int part);

/* Runs task(context, part) for every part below `parts`, at most MAX_THREADS, and returns when all are
 * done. Parts must be independent: the caller does itself whichever ones no other thread takes up. */
void pool_run(pool_task *task, const void *context, int parts);

#endif
