/* Racing one problem: everyone is checked, and then they take turns. */
#ifndef BENCH_RACE_HEAT_H
#define BENCH_RACE_HEAT_H

#include "lineup.h"

/* Adds each library's best time to the result. With `rounds` at 0, the field's number is used, or fewer
 * for slow calls. A peer that fails is left out with a fact that says so; our failure ends the program. */
void race_problem(struct lineup *lineup, const struct row *row, const struct problem *problem, int rounds,
                  struct result *result);

#endif
