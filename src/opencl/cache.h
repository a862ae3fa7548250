/* Compiled programs on disk, one file each, in MMULT_CL_CACHE_DIR, or else in mmult/ under XDG_CACHE_HOME
 * or ~/.cache. The cache only saves time: whatever goes wrong with it, the program is compiled instead. */
#ifndef MMULT_OPENCL_CACHE_H
#define MMULT_OPENCL_CACHE_H

#include "src/opencl/device.h"

#include <stdint.h>

/* Changes with the device, its driver, the source and the options, so no entry is ever stale. */
uint64_t cache_key(const struct device_facts *facts, const char *source, const char *options);

/* A built program, or NULL if the entry is missing, damaged or refused by the driver. */
cl_program cache_load(cl_context context, cl_device_id device, uint64_t key);

void cache_store(cl_program program, cl_device_id device, uint64_t key);

#endif
