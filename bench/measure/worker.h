/* A library in a child of its own, which checks and times what it is asked to. Libraries with the same
 * symbols then cannot mix, a crash costs only the request in hand, and idle threads can be frozen. */
#pragma once

#include "bench/candidate/candidate.h"
#include "bench/supervisor/child.h"

enum { MOST_PROBLEMS = 18, MOST_SETTINGS = 5 };

struct problems {
    struct problem items[MOST_PROBLEMS];
    int count;
};

enum task { IDENTIFY, CHECK_EVERY_ELEMENT, CHECK_SOME_ELEMENTS, TIME };

struct request {
    enum task task;
    int threads;
    struct problems problems;
    int stage, kernel;                      /* see struct parameters */
    struct setting settings[MOST_SETTINGS]; /* A check is of the first; timing interleaves them. */
    int setting_count;

    double expected[MOST_PROBLEMS]; /* seconds for a call; at 0 an extra one is made to warm up */
    int repeats;
    bool cold;
    int idle;       /* milliseconds of sleep, and then one untimed call, before a timing of single calls */
    double give_up; /* Timing ends once the last setting's speed is below this times the first's. */
};

struct answer {
    struct identity identity;
    char failure[400];
    bool opened;
    int done; /* problems */
    double seconds[MOST_PROBLEMS][MOST_SETTINGS];
};

/* A child's work: opens the candidate that is its context, and answers until the parent has gone. */
void serve_requests(void *context);
/* Waits for the answer. Returns NULL, or what went wrong. */
const char *worker_answer(struct child *worker, struct answer *answer);
