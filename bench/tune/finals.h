/* The finals: the search's leaders are checked thoroughly, and then timed against the current choice. */
#ifndef BENCH_TUNE_FINALS_H
#define BENCH_TUNE_FINALS_H

#include "job.h"

enum { MOST_FINALISTS = MOST_SETTINGS - 1 };

/* How much of a job's share to keep for them. */
double finals_seconds(const struct job *job, double share);

/* Aims to finish by `end`. Sets job->winner and *outcome, or returns false if the budget ran out first. */
bool hold_finals(struct run *run, struct job *job, double end, struct event *outcome);

#endif
