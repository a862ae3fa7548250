/* The libraries in the race: starting them, naming them, and leaving out those that cannot run. */
#ifndef BENCH_RACE_LINEUP_H
#define BENCH_RACE_LINEUP_H

#include "result.h"
#include "runner.h"

/* Runner 0 is ours. */
struct lineup {
    struct runner runners[MOST_LIBRARIES];
    size_t count;
};

/* Starts every library for the first row, and adds their versions to the result's facts. */
void lineup_start(struct lineup *lineup, const struct row *row, struct result *result);
/* Starts again those that the next row needs otherwise than the last. */
void lineup_change(struct lineup *lineup, const struct row *last, const struct row *next);
void lineup_stop(struct lineup *lineup);

#endif
