#include "report.h"

#include "bench/common/chart.h"

#include <math.h>

/* Fewer or mixed problems stand side by side instead, each on a labelled line. */
static bool is_curve(const struct standings *row)
{
    for (size_t i = 0; i < row->count; i++) {
        const struct problem *p = &row->heats[i].problem;
        if (p->m != p->n || p->n != p->k || (i > 0 && p->n <= row->heats[i - 1].problem.n))
            return false;
    }
    return row->count > 3;
}

/* Leaves room on both sides of positions 1 to `count`. */
static void add_margins(struct chart *chart, size_t count)
{
    double *x = allocate(2, sizeof *x);
    static const double nothing[2] = {NAN, NAN};
    x[1] = (double)count + 0.5;
    chart_add(chart, (struct series){NULL, 2, x, nothing, POINTS, 0});
}

static bool draw_speeds(const struct result *result, const struct standings *row, const char *base)
{
    const bool curve = is_curve(row);
    struct chart chart = {.title = format("%s against its peers: %s", row->libraries[0], row->name),
                          .subtitle = result->device,
                          .x_label = curve ? "m = n = k" : "problem",
                          .y_label = "GFLOPS"};
    double *x = allocate(row->count, sizeof *x);
    for (size_t i = 0; i < row->count; i++) {
        x[i] = curve ? row->heats[i].problem.n : (double)i + 1;
        if (!curve && row->count <= MOST_GUIDES)
            chart_add_vertical(&chart, x[i], heat_label(row, &row->heats[i]));
    }
    for (size_t column = 0; column < row->column_count; column++) {
        if (row->roles[column] == LATENCY)
            continue;
        double *y = allocate(row->count, sizeof *y);
        for (size_t i = 0; i < row->count; i++)
            y[i] = gflops_of(&row->heats[i], column);
        chart_add(&chart, (struct series){row->libraries[column], row->count, x, y, curve ? SOLID : POINTS,
                                          (int)column});
    }
    if (!curve)
        add_margins(&chart, row->count);
    return chart_draw(&chart, base);
}

static bool draw_ratios(const struct result *result, const char *base)
{
    struct chart chart = {.title =
                              format("%s against the best peer at each size", result->timings[0].library),
                          .subtitle = result->device,
                          .x_label = "row",
                          .y_label = "our speed / the best peer's"};
    double *x = allocate(result->count, sizeof *x), *y = allocate(result->count, sizeof *y);
    double *row_x = allocate(result->count, sizeof *row_x), *row_y = allocate(result->count, sizeof *row_y);
    size_t points = 0, rows = 0;
    struct standings row;
    for (size_t next = 0; next_standings(result, &next, &row); rows++) {
        row_x[rows] = (double)rows + 1;
        row_y[rows] = verdict_against(&row, BEST_PEER).geomean;
        chart_add_vertical(&chart, row_x[rows], row.name);
        for (size_t i = 0; i < row.count; i++, points++) {
            x[points] = row_x[rows] + 0.6 * (((double)i + 0.5) / (double)row.count - 0.5);
            y[points] = ratio_of(&row, &row.heats[i], BEST_PEER);
        }
    }
    chart_add(&chart, (struct series){"each size", points, x, y, POINTS, 5});
    chart_add(&chart, (struct series){"geomean", rows, row_x, row_y, POINTS, 0});
    chart_add_horizontal(&chart, 1, "");
    add_margins(&chart, rows);
    return chart_draw(&chart, base);
}

struct words draw_result(const struct result *result, const char *base)
{
    struct words files = {0};
    struct standings first;
    size_t next = 0;
    if (next_standings(result, &next, &first) && draw_speeds(result, &first, base))
        words_add(&files, format("%s.png", base));
    if (next < result->count && draw_ratios(result, format("%s_ratios", base)))
        words_add(&files, format("%s_ratios.png", base));
    return files;
}
