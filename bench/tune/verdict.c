#include "verdict.h"

#include "bench/common/timing.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct verdict judge(const struct duel *duel, double tolerated_loss)
{
    double values[MOST_PASSES];
    struct verdict verdict = {.worst = INFINITY};
    for (int problem = 0; problem < duel->problems; problem++) {
        for (int pass = 0; pass < duel->passes; pass++)
            values[pass] = duel->ratios[pass][problem];
        verdict.worst = fmin(verdict.worst, median(values, duel->passes));
    }
    int won = 0;
    for (int pass = 0; pass < duel->passes; pass++) {
        values[pass] = geomean(duel->ratios[pass], (size_t)duel->problems);
        won += values[pass] > 1;
    }
    verdict.speed = median(values, duel->passes);
    /* A sign test. Between equals each pass is a coin toss, and this is two deviations above half. */
    const bool beyond_chance = duel->passes >= LEAST_PASSES && won >= duel->passes / 2.0 + sqrt(duel->passes);
    verdict.wins = beyond_chance && verdict.speed >= LEAST_GAIN && verdict.worst >= 1 - tolerated_loss;
    return verdict;
}
