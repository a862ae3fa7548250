/* Checking a built step on awkward shapes. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "trial.h"

struct check_settings {
    int multiple; /* Above 1: only aligned matrices, with sizes in multiples of it. */
    bool quick;   /* a sample of the smaller shapes, for slow simulators */
    int threads;
    struct limits limits;
};

struct check_report {
    struct verdict verdict; /* at the smallest failing shape found, with a hint at the cause */
    size_t trials;
    struct device_facts device;
};

struct check_report check_step(const struct step *step, struct check_settings settings);

/* Whether the step is right on aligned, ordinary matrices whose sizes are in `settings.multiple`. */
bool passes_away_from_edges(const struct step *step, struct check_settings settings);

/* The device's name, saying so if it is no GPU. */
const char *device_text(const struct device_facts *device);

#endif
