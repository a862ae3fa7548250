/* Whether a challenger is really faster than the current choice, from times taken side by side. */
#ifndef BENCH_TUNE_VERDICT_H
#define BENCH_TUNE_VERDICT_H

#include "subject.h"

enum { LEAST_PASSES = 6, MOST_PASSES = 31 };

/* Less than this is not worth a change, and may be only where the buffers happen to lie. */
#define LEAST_GAIN 1.01

/* A pass times every problem once with each. A ratio is the challenger's speed over the current one's. */
struct duel {
    double ratios[MOST_PASSES][MOST_PROBLEMS];
    int passes, problems;
};

struct verdict {
    double speed; /* the median pass's geometric mean */
    double worst; /* the slowest problem's median */
    bool wins;
};

/* Sorts the values. */
double median(double *values, int count);

struct verdict judge(const struct duel *duel, double tolerated_loss);

#endif
