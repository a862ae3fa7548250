#include "result.h"

#include "bench/common/files.h"
#include "rows.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ROW, ROUTINE, TRANS, M, N, K, THREADS, LIBRARY, SETTINGS, ROLE, SECONDS, COLUMNS };
static const char *column_names[COLUMNS] = {"row",     "routine", "trans",    "m",    "n",      "k",
                                            "threads", "library", "settings", "role", "seconds"};
static const char DEVICE_FACT[] = "Device: ";
static const char *const role_names[ROLES] = {"ours", "peer", "yardstick", "latency"};

static const char *header(void)
{
    return words_joined((struct words){column_names, COLUMNS}, "\t");
}

void result_add(struct result *result, struct timing timing)
{
    /* The array doubles whenever the count reaches a power of two. */
    if ((result->count & (result->count - 1)) == 0) {
        struct timing *timings = allocate(2 * result->count + 1, sizeof *timings);
        if (result->count)
            memcpy(timings, result->timings, result->count * sizeof *timings);
        result->timings = timings;
    }
    result->timings[result->count++] = timing;
}

void result_write(const struct result *result, const char *path)
{
    const struct output output = output_open(path);
    fprintf(output.file, "# %s%s\n", DEVICE_FACT, result->device);
    for (size_t i = 0; i < result->facts.count; i++)
        fprintf(output.file, "# %s\n", printable(result->facts.items[i]));
    fprintf(output.file, "%s\n", header());
    for (const struct timing *t = result->timings; t < result->timings + result->count; t++)
        fprintf(output.file, "%s\t%s\t%c%c\t%d\t%d\t%d\t%d\t%s\t%s\t%s\t%.5g\n", t->row,
                problem_routine(&t->problem), t->problem.transa, t->problem.transb, t->problem.m,
                t->problem.n, t->problem.k, t->threads, t->library, t->settings, role_names[t->role],
                t->seconds);
    output_close(output);
}

static bool parse_count(const char *text, int *count)
{
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    *count = (int)value;
    return !*end && value > 0 && value < INT_MAX;
}

static char *trimmed(char *text)
{
    for (size_t end = strlen(text); end > 0 && strchr(" \t", text[end - 1]);)
        text[--end] = '\0';
    return text + strspn(text, " \t");
}

/* The column that cannot be read, or COLUMNS if there is none. */
static int parse_cells(const char *const *cells, struct timing *timing)
{
    *timing = (struct timing){.row = cells[ROW], .library = cells[LIBRARY], .settings = cells[SETTINGS]};
    struct problem *problem = &timing->problem;
    if (!parse_routine(cells[ROUTINE], problem))
        return ROUTINE;
    if (strlen(cells[TRANS]) != 2)
        return TRANS;
    problem->transa = cells[TRANS][0];
    problem->transb = cells[TRANS][1];
    int *const counts[] = {
        [M] = &problem->m, [N] = &problem->n, [K] = &problem->k, [THREADS] = &timing->threads};
    for (int column = M; column <= THREADS; column++)
        if (!parse_count(cells[column], counts[column]))
            return column;
    while (timing->role < ROLES && !equal(cells[ROLE], role_names[timing->role]))
        timing->role++;
    if (timing->role == ROLES)
        return ROLE;
    char *end = NULL;
    timing->seconds = strtod(cells[SECONDS], &end);
    return *end || !isfinite(timing->seconds) || timing->seconds <= 0 ? SECONDS : COLUMNS;
}

/* `place` is the file and line, for messages. */
static struct timing parse_timing(char *line, const char *place)
{
    const char *cells[COLUMNS];
    int count = 0;
    while (line && count < COLUMNS)
        cells[count++] = printable(trimmed(strsep(&line, "\t")));
    if (line || count < COLUMNS)
        die("%s: expected a race's timing, which is %d fields with tabs between them.", place, COLUMNS);
    struct timing timing;
    const int column = parse_cells(cells, &timing);
    if (column < COLUMNS)
        die("%s: \"%s\" cannot stand in the column %s.", place, cells[column], column_names[column]);
    return timing;
}

struct result result_read(const char *path)
{
    const char *text = read_text(path);
    if (!text)
        die("Cannot read %s: %s.", path, strerror(errno));
    struct result result = {.device = "an unknown device"};
    const struct words lines = lines_of(text);
    for (size_t i = 0; i < lines.count; i++) {
        char *line = trimmed(format("%s", lines.items[i]));
        if (line[0] == '#') {
            const char *fact = printable(trimmed(line + 1));
            if (starts_with(fact, DEVICE_FACT))
                result.device = fact + strlen(DEVICE_FACT);
            else
                words_add(&result.facts, fact);
        } else if (*line && strcasecmp(line, header()) != 0) {
            const struct timing timing = parse_timing(line, format("%s:%zu", path, i + 1));
            if (result.count == 0 && timing.role != OURS)
                die("%s:%zu: each size must begin with our own timing.", path, i + 1);
            result_add(&result, timing);
        }
    }
    if (result.count == 0)
        die("%s holds no timings.", path);
    return result;
}
