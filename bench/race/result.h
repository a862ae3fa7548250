/* A race's times, and the file that keeps them: facts on lines that start with #, then a table with tabs. */
#ifndef BENCH_RACE_RESULT_H
#define BENCH_RACE_RESULT_H

#include "bench/common/text.h"
#include "bench/trial/problem.h"

/* A yardstick is shown beside the others but is nobody's rival. LATENCY is an empty kernel's time. */
enum role { OURS, PEER, YARDSTICK, LATENCY, ROLES };

struct timing {
    const char *row;
    struct problem problem;
    int threads;
    const char *library, *settings;
    enum role role;
    double seconds; /* of the best call; a yardstick's is scaled to this problem's flops */
};

/* Each problem's timings are together, ours first; so are each row's problems. */
struct result {
    const char *device;
    struct words facts;
    struct timing *timings;
    size_t count;
};

void result_add(struct result *result, struct timing timing);
void result_write(const struct result *result, const char *path);
/* Ends the program, naming the line, if the file is not a result. */
struct result result_read(const char *path);

#endif
