/* The clock, and timing several contenders against each other on a noisy machine. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdbool.h>
#include <stddef.h>

/* Monotonic. */
double seconds_now(void);

struct contender {
    void (*call)(void *context); /* does the work once, to completion */
    void *context;
    void (*prepare)(void *context); /* optional: runs before each sample, off the clock */
    /* Seconds for one call. Set it to the warm-up's time if the caller has made one; at 0 one is made. */
    double best;
    bool threaded; /* leaves threads spinning, which must fall asleep before the next contender's turn */

    int samples;
    double median;
    long batch; /* calls in a sample */
};

/* With `repeats` set, everyone gets that many samples. At 0, each gets `least` samples (fewer if one
 * call is slow: see timing.c), and then more until about `seconds` has been spent on it. */
struct timing_plan {
    int repeats, least;
    double seconds;
};

/* Takes the samples in turns, so that a slow spell of the machine hits everyone alike. Calls are
 * batched until a sample lasts long enough for the clock. */
void time_interleaved(struct contender *contenders, size_t count, struct timing_plan plan);

/* Call before loading a threaded library: idle threads then spin for about a millisecond instead of
 * up to 200, which changes nothing for calls made back to back. The user's own settings are kept. */
void shorten_thread_spinning(void);

double geomean(const double *values, size_t count);

#endif
