/* What the tuner shows. Nothing here measures. */
#ifndef BENCH_TUNE_REPORT_H
#define BENCH_TUNE_REPORT_H

#include "job.h"

/* How many candidates each rule removed. The candidates themselves go to the file. */
void report_candidates(const struct tuning_device *device, struct jobs jobs, const char *path);

/* Before and after, for every entry that the journal has finished. */
void print_outcomes(const struct journal *journal);

/* Every candidate's speed, in <base>.png. False if there is no plotter or no candidate. */
bool draw_candidates(const struct journal *journal, const char *base);

#endif
