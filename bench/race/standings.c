#include "standings.h"

#include <math.h>

static size_t column_of(struct standings *standings, const struct timing *timing)
{
    size_t column = 0;
    while (column < standings->column_count && !equal(standings->libraries[column], timing->library))
        column++;
    if (column == MOST_COLUMNS)
        die("The row %s has more than %d libraries.", standings->name, MOST_COLUMNS);
    if (column == standings->column_count) {
        standings->libraries[standings->column_count++] = timing->library;
        standings->roles[column] = timing->role;
    }
    return column;
}

bool next_standings(const struct result *result, size_t *next, struct standings *standings)
{
    if (*next == result->count)
        return false;
    const struct timing *first = &result->timings[*next], *end = first + 1;
    while (end < result->timings + result->count && (end->role != OURS || equal(end->row, first->row)))
        end++;
    *next += (size_t)(end - first);
    *standings = (struct standings){.name = first->row, .threads = first->threads};
    struct heat *heat = standings->heats = allocate((size_t)(end - first), sizeof *heat);
    for (const struct timing *timing = first; timing < end; timing++) {
        if (timing->role == OURS) {
            heat = &standings->heats[standings->count++];
            heat->problem = timing->problem;
            for (size_t column = 0; column < MOST_COLUMNS; column++)
                heat->seconds[column] = INFINITY;
        }
        double *seconds = &heat->seconds[column_of(standings, timing)];
        *seconds = fmin(*seconds, timing->seconds);
    }
    return true;
}

double gflops_of(const struct heat *heat, size_t column)
{
    return isinf(heat->seconds[column]) ? NAN : 1e-9 * problem_flops(&heat->problem) / heat->seconds[column];
}

double ratio_of(const struct standings *standings, const struct heat *heat, size_t column)
{
    double seconds = INFINITY;
    for (size_t other = 1; other < standings->column_count; other++)
        if (column == BEST_PEER ? standings->roles[other] == PEER : other == column)
            seconds = fmin(seconds, heat->seconds[other]);
    return isinf(seconds) ? NAN : seconds / heat->seconds[0];
}

struct verdict verdict_against(const struct standings *standings, size_t column)
{
    struct verdict verdict = {.worst = INFINITY};
    double logarithms = 0;
    for (const struct heat *heat = standings->heats; heat < standings->heats + standings->count; heat++) {
        const double ratio = ratio_of(standings, heat, column);
        if (isnan(ratio))
            continue;
        verdict.count++;
        logarithms += log(ratio);
        if (ratio < verdict.worst) {
            verdict.worst = ratio;
            verdict.worst_heat = heat;
        }
    }
    verdict.geomean = verdict.count ? exp(logarithms / (double)verdict.count) : NAN;
    return verdict;
}

const char *heat_label(const struct standings *standings, const struct heat *heat)
{
    const struct problem *own = &heat->problem;
    for (size_t i = 0; i < standings->count; i++) {
        const struct problem *other = &standings->heats[i].problem;
        if (other->routine != own->routine || other->precision != own->precision ||
            other->transa != own->transa || other->transb != own->transb)
            return problem_text(own);
    }
    return problem_shape(own);
}
