/* Where a search begins: the best known settings, and whatever an interrupted run had already tried. */
#ifndef BENCH_TUNE_START_H
#define BENCH_TUNE_START_H

#include "job.h"

/* Finds and times the start and the current choice, and sets up the search. Returns NULL, or why there
 * can be none. *spent is the time that earlier sittings gave to this search. */
const char *start_job(struct run *run, struct job *job, double *spent);

#endif
