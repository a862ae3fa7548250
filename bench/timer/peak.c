#include "timer.h"

#include "bench/candidate/candidate.h"
#include "threads.h"

#include <math.h>

/* All threads count the flops that they do inside one window of time. */
struct spinner {
    double (*spin)(long rounds, double *sink);
    double start, end, rate;
};

static void *spin_through_window(void *context)
{
    struct spinner *spinner = context;
    double done = 0;
    while (seconds_now() < spinner->start)
        spinner->spin(1000, &(double){1});
    while (seconds_now() < spinner->end)
        done += spinner->spin(4000, &(double){1});
    spinner->rate = done / (seconds_now() - spinner->start);
    return NULL;
}

double measure_peak(double (*spin)(long rounds, double *sink), int threads, int tries)
{
    struct spinner *spinners = allocate((size_t)threads, sizeof *spinners);
    pthread_t *others = allocate((size_t)threads, sizeof *others);
    double best = 0;
    while (tries-- > 0) {
        /* Threads need time to start and to spread over the cores. */
        const double start = seconds_now() + (threads > 1 ? 8e-3 : 1e-4),
                     end = start + (threads > 1 ? 4e-3 : 2e-3);
        for (int i = threads - 1; i >= 0; i--) {
            spinners[i] = (struct spinner){.spin = spin, .start = start, .end = end};
            if (i > 0 && pthread_create(&others[i - 1], NULL, spin_through_window, &spinners[i]) != 0)
                die("Cannot start %d threads.", threads);
        }
        spread_threads(others, threads - 1); /* A scheduler may leave two on one core through every try. */
        spin_through_window(&spinners[0]);
        double sum = spinners[0].rate;
        for (int i = 1; i < threads; i++) {
            pthread_join(others[i - 1], NULL);
            sum += spinners[i].rate;
        }
        best = fmax(best, sum / 1e9);
    }
    return best;
}

double measure_device_peak(const struct candidate *candidate, bool tensor_cores)
{
    double best = 0;
    candidate->kind->spin(candidate, tensor_cores, 1); /* builds the kernel */
    for (int rounds = 16, long_runs = 0; long_runs < 4 && rounds < 1 << 24;) {
        const double start = seconds_now(), flops = candidate->kind->spin(candidate, tensor_cores, rounds);
        const double seconds = seconds_now() - start;
        best = flops > 0 ? fmax(best, flops / seconds / 1e9) : 0;
        long_runs += seconds >= 0.01 || flops == 0;
        rounds *= seconds < 0.01 ? 2 : 1;
    }
    return best;
}
