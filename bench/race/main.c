/* make race: a library against its peers, in one interleaved run. docs/race.md has the options. */
#include "bench/common/files.h"
#include "bench/common/options.h"
#include "bench/common/progress.h"
#include "bench/trial/host.h"
#include "config.h"
#include "heat.h"
#include "report.h"
#include "rows.h"

#include <string.h>
#include <time.h>

static void finish(const struct result *result, const char *base, struct words written)
{
    print_summary(result);
    const struct words pictures = draw_result(result, base);
    for (size_t i = 0; i < pictures.count; i++)
        words_add(&written, pictures.items[i]);
    if (written.count)
        printf("\nWrote %s.\n", words_joined(written, ", "));
    if (pictures.count == 0)
        note("No plot: that needs gnuplot or Octave. `make race FILES=...` draws a stored result.");
}

/* The rows of a stored result that ROWS names. */
static struct result chosen_rows(struct result all, const char *path)
{
    const struct words names = option_words("ROWS");
    struct result chosen = {.device = all.device, .facts = all.facts};
    for (size_t n = 0; n < names.count; n++) {
        const size_t before = chosen.count;
        bool wanted = false;
        for (const struct timing *timing = all.timings; timing < all.timings + all.count; timing++) {
            if (timing->role == OURS)
                wanted = equal(names.items[n], "all") || equal(names.items[n], timing->row);
            if (wanted)
                result_add(&chosen, *timing);
        }
        if (chosen.count == before)
            die("%s has no row %s.", path, names.items[n]);
    }
    return names.count ? chosen : all;
}

static void show_stored(const char *path, const char *tag)
{
    const struct result result = chosen_rows(result_read(path), path);
    print_facts(&result);
    struct standings row;
    for (size_t next = 0; next_standings(&result, &next, &row);)
        print_standings(&row);
    finish(&result, format("%s/%s%s", output_folder(), stem_of(path), tag), (struct words){0});
}

/* Roughly in seconds, for the progress line. */
static double cost_of(const struct problem *problem)
{
    return 2e-3 + problem_flops(problem) / (field.on_device ? 1e12 : 4e10);
}

/* Returns the whole race's cost. */
static double prepare(struct rows rows)
{
    size_t largest[OPERANDS] = {0};
    double cost = 0;
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++)
        for (const struct problem *p = row->problems; p < row->problems + row->count; p++) {
            cost += cost_of(p);
            for (enum operand operand = OPERAND_A; operand < OPERANDS; operand++)
                if (operand_bytes(p, operand) > largest[operand])
                    largest[operand] = operand_bytes(p, operand);
        }
    if (!field.on_device)
        host_share_operands(largest);
    return cost;
}

static const char *conditions(const struct problem *problem, int rounds)
{
    char date[sizeof "2000-01-01"];
    strftime(date, sizeof date, "%Y-%m-%d", gmtime(&(time_t){time(NULL)}));
    return format("%s; %s; alpha=1, beta=%g; the best of %s%d turns", date, CONFIG_COMPILER_VERSION,
                  problem->beta, rounds ? "" : "up to ", rounds ? rounds : field.rounds);
}

static void race(const char *tag)
{
    const struct rows rows = rows_from_options();
    const int rounds = option_int("NREPEATS", 0, 1, 1000);
    const char *base = format("%s/race_%s%s", output_folder(), field.name, tag);
    const char *path = format("%s.tsv", base), *unfinished = format("%s_unfinished.tsv", base);
    const double cost = prepare(rows);

    struct result result = {0};
    struct lineup lineup;
    words_add(&result.facts, conditions(rows.items[0].problems, rounds));
    lineup_start(&lineup, rows.items, &result);
    options_note_unused();
    print_facts(&result);

    progress_start();
    double done = 0;
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++) {
        size_t first = result.count;
        if (row > rows.items)
            lineup_change(&lineup, row - 1, row);
        for (const struct problem *p = row->problems; p < row->problems + row->count; p++) {
            progress_show(done / cost, problem_text(p));
            race_problem(&lineup, row, p, rounds, &result);
            done += cost_of(p);
        }
        progress_clear();
        struct standings standings;
        if (next_standings(&result, &first, &standings))
            print_standings(&standings);
        result_write(&result, unfinished);
    }
    lineup_stop(&lineup);
    result_write(&result, path);
    remove(unfinished);
    finish(&result, base, (struct words){(const char *[]){path, NULL}, 1});
}

int main(int count, char **arguments)
{
    options_init(count - 1, arguments + 1);
    option_text("ON", NULL); /* Make has acted on it. */
    const char *tag = option_given("TAG") ? format("_%s", option_text("TAG", "")) : "";
    if (strchr(tag, '/'))
        die("TAG becomes part of a file's name, so it cannot hold a /.");
    const struct words files = option_words("FILES");
    for (size_t i = 0; i < files.count; i++)
        show_stored(files.items[i], tag);
    if (files.count == 0)
        race(tag);
    return 0;
}
