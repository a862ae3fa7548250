#include "result.h"

#include "bench/common/files.h"
#include "rows.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROW, ROUTINE, TRANS, M, N, K, THREADS, LIBRARY, SETTINGS, ROLE, SECONDS, COLUMNS };
static const char HEADER[] = "row\troutine\ttrans\tm\tn\tk\tthreads\tlibrary\tsettings\trole\tseconds";
static const char DEVICE_FACT[] = "Device: ";
static const char *const role_names[ROLES] = {"ours", "peer", "yardstick", "latency"};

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
    fprintf(output.file, "%s\n", HEADER);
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

static bool parse_timing(char *line, struct timing *timing)
{
    const char *cells[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        if (!line)
            return false;
        cells[i] = printable(trimmed(strsep(&line, "\t")));
    }
    char *end = NULL;
    *timing = (struct timing){.row = cells[ROW], .library = cells[LIBRARY], .settings = cells[SETTINGS]};
    timing->seconds = strtod(cells[SECONDS], &end);
    while (timing->role < ROLES && !equal(cells[ROLE], role_names[timing->role]))
        timing->role++;
    struct problem *problem = &timing->problem;
    if (line || *end || !isfinite(timing->seconds) || timing->seconds <= 0 || timing->role == ROLES ||
        strlen(cells[TRANS]) != 2)
        return false;
    problem->transa = cells[TRANS][0];
    problem->transb = cells[TRANS][1];
    return parse_routine(cells[ROUTINE], problem) && parse_count(cells[M], &problem->m) &&
           parse_count(cells[N], &problem->n) && parse_count(cells[K], &problem->k) &&
           parse_count(cells[THREADS], &timing->threads);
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
        struct timing timing;
        if (line[0] == '#') {
            const char *fact = printable(trimmed(line + 1));
            if (starts_with(fact, DEVICE_FACT))
                result.device = fact + strlen(DEVICE_FACT);
            else
                words_add(&result.facts, fact);
        } else if (*line && !equal(line, HEADER)) {
            if (!parse_timing(line, &timing) || (result.count == 0 && timing.role != OURS))
                die("%s:%zu: expected a race's timing: %d fields with tabs between them, ours first.", path,
                    i + 1, COLUMNS);
            result_add(&result, timing);
        }
    }
    if (result.count == 0)
        die("%s holds no timings.", path);
    return result;
}
