#include "report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH = 18, NARROWEST_COLUMN = 9 };

void print_facts(const struct result *result)
{
    printf("Device: %s\n", result->device);
    for (size_t i = 0; i < result->facts.count; i++)
        printf("%s\n", result->facts.items[i]);
}

static int width_of(const struct standings *standings, size_t column)
{
    const int length = (int)strlen(standings->libraries[column]);
    return 2 + (length > NARROWEST_COLUMN ? length : NARROWEST_COLUMN);
}

static const char *number_text(double value, int decimals)
{
    return isfinite(value) ? format("%.*f", decimals, value) : "-";
}

static void print_heat(const struct standings *standings, const struct heat *heat)
{
    printf("%-*s", LABEL_WIDTH, heat_label(standings, heat));
    for (size_t column = 0; column < standings->column_count; column++) {
        const double gflops = gflops_of(heat, column);
        printf("%*s", width_of(standings, column),
               standings->roles[column] == LATENCY
                   ? format("%s us", number_text(1e6 * heat->seconds[column], 1))
                   : number_text(gflops, gflops < 10 ? 2 : gflops < 1000));
    }
    printf("  %9s\n", number_text(ratio_of(standings, heat, BEST_PEER), 3));
}

static void print_ratios(const struct standings *standings, bool worst)
{
    printf("%-*s%*s", LABEL_WIDTH, worst ? "our ratio, worst" : "our ratio, geomean", width_of(standings, 0),
           "");
    for (size_t column = 1; column < standings->column_count; column++) {
        const struct verdict verdict = verdict_against(standings, column);
        printf("%*s", width_of(standings, column),
               standings->roles[column] == LATENCY ? ""
                                                   : number_text(worst ? verdict.worst : verdict.geomean, 3));
    }
    const struct verdict best = verdict_against(standings, BEST_PEER);
    printf("  %9s\n", number_text(worst ? best.worst : best.geomean, 3));
}

void print_standings(const struct standings *standings)
{
    printf("\n%s, in GFLOPS\n%-*s", standings->name, LABEL_WIDTH, "size");
    for (size_t column = 0; column < standings->column_count; column++)
        printf("%*s", width_of(standings, column), standings->libraries[column]);
    printf("  ours/best\n");
    for (size_t i = 0; i < standings->count; i++)
        print_heat(standings, &standings->heats[i]);
    print_ratios(standings, false);
    print_ratios(standings, true);
    fflush(stdout);
}

/* Our ratio to each column, or an empty kernel's least time. */
static const char *against_each(const struct standings *standings)
{
    struct words parts = {0};
    for (size_t column = 1; column < standings->column_count; column++) {
        double least = INFINITY;
        for (size_t i = 0; i < standings->count; i++)
            least = fmin(least, standings->heats[i].seconds[column]);
        words_add(&parts, standings->roles[column] == LATENCY
                              ? format("%s %.1f us", standings->libraries[column], 1e6 * least)
                              : format("%.2f× %s", verdict_against(standings, column).geomean,
                                       standings->libraries[column]));
    }
    return words_joined(parts, ", ");
}

void print_summary(const struct result *result)
{
    printf("\n| Row | Sizes | Geomean against the best peer | Worst | Geomean against each |\n"
           "|---|---|---|---|---|\n");
    struct standings row;
    for (size_t next = 0; next_standings(result, &next, &row);) {
        const struct verdict best = verdict_against(&row, BEST_PEER);
        printf("| %s | %zu | %s | %s |\n", row.name, row.count,
               best.count ? format("%.3f× | %.3f× at %s", best.geomean, best.worst,
                                   heat_label(&row, best.worst_heat))
                          : "no peer | -",
               against_each(&row));
    }
}
