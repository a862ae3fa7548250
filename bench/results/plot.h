/* Pictures of results. They use only what result files hold, and never measure. */
#ifndef BENCH_PLOT_H
#define BENCH_PLOT_H

#include "bench/common/chart.h"
#include "result.h"

/* The results, with the reference, the peak and the cache marks that their facts record. */
struct chart speed_chart(const struct result *results, size_t count, const char *title);
struct chart error_chart(const struct result *results, size_t count);

/* Draws the speeds as <folder>/<name>.png and .svg, and the errors as errors_<name>; adds them to
 * `written`. Returns false if there is no plotter. */
bool draw_results(const struct result *results, size_t count, const char *title, const char *name,
                  struct words *written);

/* The SCALE option: whether the speed axis is logarithmic. */
bool logarithmic_speed(bool usually);

#endif
