/* The tuning of one entry, and the run that it is part of. */
#ifndef BENCH_TUNE_JOB_H
#define BENCH_TUNE_JOB_H

#include "crew.h"
#include "journal.h"
#include "search.h"

struct job {
    struct target target;
    struct workload workload;
    struct candidates candidates;
    struct search search;

    /* Candidates are timed beside `start`. It is also the current choice, unless FROM=default. */
    struct setting start, current, winner;
    bool has_winner;
    double expected[MOST_PROBLEMS]; /* seconds for a call of each timed problem at the start */
    double check_seconds;           /* what building and checking a candidate takes, on average */
};

struct jobs {
    struct job *items;
    size_t count;
};

struct run {
    const struct tuning_device *device;
    struct jobs jobs;
    struct crew crew;
    struct journal journal;
    const char *store;
    bool from_default;
    size_t most_trials;     /* for one entry, its start included */
    double began, deadline; /* on the clock */
};

/* The entries that KERNEL, PRECISION and SIZE ask for, the most useful first. With `all`, also those that
 * cannot be tuned on this device. */
struct jobs jobs_from_options(const struct tuning_device *device, bool all);

/* An event with this job's kernel, precision and size, and a request with its kernel and precision. */
struct event job_event(const struct job *job, enum event_kind kind, const struct setting *setting);
struct request job_request(const struct job *job, enum task task, struct setting setting);
/* A check of problem `index` alone, counting the awkward ones first and then the timed. */
struct request job_check(const struct job *job, struct setting setting, int index);

void show_progress(const struct run *run, const struct job *job, const char *doing);
/* After this call, Ctrl-C or a request to terminate ends the run as the budget would. */
void catch_interruptions(void);
bool was_interrupted(void);
bool out_of_time(const struct run *run);
/* crew_run_alone, with a time limit to suit the request and the budget. With no member given, all checks
 * under way are stopped, and the request may build kernels. */
const char *run_timing(struct run *run, struct member *member, const struct request *request,
                       struct answer *answer);
/* Logs the failure, and takes the trial out of the running. */
void fail_trial(struct run *run, const struct job *job, struct trial *trial, const char *why);

/* In GFLOPS, or GB/s for the kernels that only move data: the geometric mean over the first problems. */
double job_rate(const struct job *job, const double *seconds, int count);
const char *job_unit(const struct job *job);

#endif
