/* A result as tables and as pictures. Nothing here measures. */
#ifndef BENCH_RACE_REPORT_H
#define BENCH_RACE_REPORT_H

#include "standings.h"

void print_facts(const struct result *result);
/* Every library's speed at each size, and our ratios. */
void print_standings(const struct standings *standings);
/* A line for each row, in Markdown. */
void print_summary(const struct result *result);

/* Draws the first row's speeds to <base>.png, and with several rows all their ratios to <base>_ratios.png.
 * Returns the files' names: none if there is no plotter. */
struct words draw_result(const struct result *result, const char *base);

#endif
