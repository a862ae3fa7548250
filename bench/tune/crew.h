/* The tuner's workers. Several may compile and check at once; while one times, the others are frozen.
 * One that crashes or hangs is replaced when it is next needed. */
#ifndef BENCH_TUNE_CREW_H
#define BENCH_TUNE_CREW_H

#include "bench/trial/worker.h"
#include "examiner.h"

enum { MOST_WORKERS = 16 };

struct member {
    struct worker worker;
    int stage; /* of its last request */
    bool busy;
    void *errand;   /* the caller's note of what it is checking; NULL once nobody waits for that */
    double seconds; /* spent on it, not counting the time frozen */
};

struct crew {
    char **command;   /* starts a worker */
    double patience;  /* seconds, before a check counts as hung */
    int size, active; /* Only the first `active` members take work. */
    struct member members[MOST_WORKERS];
    int stage;
};

/* Whether this process was started as a worker. */
bool is_worker(void);

/* Nobody waits any longer for the checks under way, and workers forget what they have built. Unless the
 * coming work compiles, it goes to a single new worker. */
void crew_next_stage(struct crew *crew, bool compiles);
void crew_stop(struct crew *crew);
void crew_stop_busy(struct crew *crew);

/* NULL if all are busy. */
struct member *crew_idle(struct crew *crew);
/* Whether it has yet to build anything in this stage. */
bool crew_is_fresh(const struct crew *crew, const struct member *member);
bool crew_has_errands(const struct crew *crew);
void crew_start_check(struct crew *crew, struct member *member, struct request request, void *errand);

/* Waits for any check to end, and returns its member, now idle; or NULL when the clock reaches `until`.
 * *failure is NULL if the check passed. */
struct member *crew_await_check(struct crew *crew, double until, const char **failure);

/* Runs a request on an idle member, with the machine to itself. Returns NULL, or
 * what went wrong. A frozen worker may hold the lock of its driver's cache, so while any is busy the request
 * must need nothing built. */
const char *crew_run_alone(struct crew *crew, struct member *member, struct request request, double seconds,
                           struct answer *answer);

#endif
