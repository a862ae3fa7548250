/* Profiling: building, checking and timing the candidates that the search proposes. */
#ifndef BENCH_TUNE_PROFILE_H
#define BENCH_TUNE_PROFILE_H

#include "job.h"

/* Goes on until every candidate has been tried, or until the finals need the rest of the time to `end`.
 * Earlier sittings' `spent` seconds count as time that the search has had. */
void profile(struct run *run, struct job *job, double end, double spent);

#endif
