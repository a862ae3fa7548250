/* Timings of single launches, to which libmmult_cl's cost model is fitted. */
#pragma once

#include "src/opencl/cost.h"

#include <stdio.h>

struct sample {
    int shape; /* Samples of one product have the same number, and stand together. */
    struct product product;
    struct constraints constraints;
    int values[TUNING_MAX_PARAMETERS], variant; /* as given to tiling_of */
    struct tiling tiling;
    struct split_k split;
    double microseconds; /* on the host, to completion: the median of several rounds */
};

struct samples {
    const char *device;
    struct sample *items;
    size_t count;
};

void write_samples(const struct samples *samples, const char *path);
/* Ends the program if the file is not such a one. */
struct samples read_samples(const char *path);

/* Times the likely launches for seeded random products, on the device that the options name. */
struct samples measure_samples(void);
