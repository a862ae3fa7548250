/* One row of a result as a grid of problems by libraries, and the ratios that follow from it. */
#ifndef BENCH_RACE_STANDINGS_H
#define BENCH_RACE_STANDINGS_H

#include "result.h"

enum { MOST_COLUMNS = 20, BEST_PEER = MOST_COLUMNS };

struct heat {
    struct problem problem;
    double seconds[MOST_COLUMNS]; /* with its faster settings; infinite where a library did not run */
};

/* Column 0 is ours. */
struct standings {
    const char *name;
    int threads;
    const char *libraries[MOST_COLUMNS];
    enum role roles[MOST_COLUMNS];
    size_t column_count;
    struct heat *heats;
    size_t count;
};

/* Gathers the row that starts at timing *next, and moves that past it. False after the last row. */
bool next_standings(const struct result *result, size_t *next, struct standings *standings);

/* NaN where the library did not run. */
double gflops_of(const struct heat *heat, size_t column);
/* Our speed over a column's, or over BEST_PEER's; NaN if there is none. */
double ratio_of(const struct standings *standings, const struct heat *heat, size_t column);

struct verdict {
    size_t count; /* problems that have a ratio; if 0, the rest means nothing */
    double geomean, worst;
    const struct heat *worst_heat;
};
struct verdict verdict_against(const struct standings *standings, size_t column);

/* What tells this problem from the row's others: "800", "2000x16x2000" or "zherk N 800". */
const char *heat_label(const struct standings *standings, const struct heat *heat);

#endif
