/* Products in which each matrix in turn has more than 2³¹ elements. */
#ifndef TESTS_OPENCL_HUGE_H
#define TESTS_OPENCL_HUGE_H

#include "src/opencl/device.h"

bool huge_fits(const struct device *device, char type);

/* NULL, or else what is wrong. */
const char *check_huge(const struct device *device, char type);

#endif
