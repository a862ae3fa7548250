/* The Timer: several contenders against each other, on a noisy machine. */
#pragma once

#include "bench/base/clock.h"

#include <stdbool.h>
#include <stddef.h>

struct candidate;

#define SLOW_CALL_SECONDS 0.5

struct contender {
    void (*call)(void *context); /* does the work once, to completion */
    void *context;
    void (*prepare)(void *context); /* optional: runs before each sample, off the clock */
    /* Seconds for one call. Set it to the warm-up's time if the caller has made one; at 0 one is made. */
    double best;
    /* Instead of `call`: has a sample taken in another process, and returns the seconds for one call. */
    double (*sample_elsewhere)(void *context);
    /* Instead of `call`: has other processes make a batch, and returns their seconds for one call. */
    double (*batch_elsewhere)(void *context, long calls);
    bool threaded;  /* leaves threads spinning, which must fall asleep before the next contender's sample */
    int processors; /* If set, its threads are held to this many. */
    /* Its threads could change their affinity, so a sample counts as at least its CPU time / `processors`. */
    bool charged;

    int samples;
    double median;
    /* Its speed over the first contender's: the median of the rounds' own ratios. Where the machine's speed
     * swings, that is steadier than the ratio of two bests, either of which may have been luck. */
    double pace;
    long batch; /* calls in a sample */
};

/* With `repeats` set, everyone gets that many samples. At 0, each gets `least` samples (fewer if one
 * call is slow: see timer.c), and then more until about `seconds` has been spent on it. */
struct timing_plan {
    int repeats, least;
    double seconds;
    bool unbatched;     /* Each sample is one call, since `prepare` must come before every call. */
    int enough_if_slow; /* If set, the rounds that will do when the first contender is slow. */
};

/* Takes a sample of each in every round, so that a slow spell of the machine hits everyone alike. Calls are
 * batched until a sample lasts long enough for the clock. */
void time_interleaved(struct contender *contenders, size_t count, struct timing_plan plan);

void sort_ascending(double *values, size_t count);
double geomean(const double *values, size_t count);
/* Sorts the values. */
double median(double *values, size_t count);

/* This processor's peak: the best GFLOPS of a few short tries of bench/probes/peak.c. */
double measure_peak(double (*spin)(long rounds, double *sink), int threads, int tries);
/* The same for an opened candidate's device; 0 if it has no such units. */
double measure_device_peak(const struct candidate *candidate, bool tensor_cores);

/* Whether other work took processor time that this many threads needed, since `before`. Call it once the
 * children that were timed have ended. Only Linux tells. */
struct load {
    double at, by_others; /* in seconds */
    int processors;
};
struct load load_now(void);
bool was_busy(struct load before, int threads);
#define BUSY_REMARK "The machine was busy with other work, so these timings may be too slow."
