#include "journal.h"

#include "bench/common/files.h"
#include "bench/common/timing.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { KIND, KERNEL, PRECISION, SIZE, AT, SPEED, RATE, UNIT, SETTING, NOTE, COLUMNS };
static const char HEADER[] = "event\tkernel\tprecision\tsize\tseconds\tspeed\trate\tunit\tsetting\tnote";
static const char DEVICE_FACT[] = "# Device: ";
static const char *const kind_names[EVENT_KINDS] = {"started", "timed",    "failed",
                                                    "kept",    "replaced", "skipped"};

bool ends_entry(const struct event *event)
{
    return event->kind >= KEPT;
}

bool same_entry(const struct event *a, const struct event *b)
{
    return equal(a->kernel, b->kernel) && equal(a->precision, b->precision) && equal(a->size, b->size);
}

static void remember(struct journal *journal, struct event event)
{
    /* The array doubles whenever the count reaches a power of two. */
    if ((journal->count & (journal->count - 1)) == 0) {
        struct event *events = allocate(2 * journal->count + 1, sizeof *events);
        if (journal->count)
            memcpy(events, journal->events, journal->count * sizeof *events);
        journal->events = events;
    }
    journal->events[journal->count++] = event;
}

static bool parse_amount(const char *text, double *amount)
{
    char *end = NULL;
    *amount = strtod(text, &end);
    return end > text && !*end && isfinite(*amount) && *amount >= 0;
}

static bool parse_event(char *line, struct event *event)
{
    const char *cells[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        if (!line)
            return false;
        cells[i] = printable(strsep(&line, "\t"));
    }
    *event = (struct event){STARTED,
                            cells[KERNEL],
                            cells[PRECISION],
                            cells[SIZE],
                            .unit = cells[UNIT],
                            .setting = cells[SETTING],
                            .note = cells[NOTE]};
    while (event->kind < EVENT_KINDS && !equal(cells[KIND], kind_names[event->kind]))
        event->kind++;
    return event->kind < EVENT_KINDS && parse_amount(cells[AT], &event->at) &&
           parse_amount(cells[SPEED], &event->speed) && parse_amount(cells[RATE], &event->rate);
}

struct journal journal_read(const char *path)
{
    const char *text = read_text(path);
    if (!text)
        die("Cannot read %s: %s.", path, strerror(errno));
    struct journal journal = {.device = "an unknown device"};
    const struct words lines = lines_of(text);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        struct event event;
        if (starts_with(line, DEVICE_FACT))
            journal.device = printable(line + strlen(DEVICE_FACT));
        else if (parse_event(format("%s", line), &event))
            remember(&journal, event);
        else if (line[strspn(line, " \t")] && line[0] != '#' && !starts_with(line, HEADER))
            note("%s:%zu: not a line of a tuning log; passed over.", path, i + 1);
    }
    return journal;
}

static void flush(const struct journal *journal)
{
    if (fflush(journal->file) != 0)
        die("Cannot write the tuning log: %s.", strerror(errno));
}

/* A machine that went down may have left half a line. */
static off_t whole_lines_length(const char *path)
{
    const char *text = read_file(path, NULL), *end = text ? strrchr(text, '\n') : NULL;
    return end ? end + 1 - text : 0;
}

struct journal journal_open(const char *path, const char *device, bool afresh)
{
    FILE *file = fopen(path, "ae");
    if (!file)
        die("Cannot write %s: %s.", path, strerror(errno));
    if (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        die("Another tuner is already doing this very job: it holds %s.", path);
    const off_t kept = afresh ? 0 : whole_lines_length(path);
    if (ftruncate(fileno(file), kept) != 0)
        die("Cannot write %s: %s.", path, strerror(errno));

    struct journal journal = journal_read(path);
    journal.device = device;
    journal.file = file;
    journal.began = seconds_now() - (journal.count ? journal.events[journal.count - 1].at : 0);
    if (kept == 0)
        fprintf(file, "%s%s\n%s\n", DEVICE_FACT, printable(device), HEADER);
    flush(&journal);
    return journal;
}

/* No cell is empty, so an editor that trims lines loses none. */
static const char *cell(const char *text)
{
    return text && *text ? text : "-";
}

void journal_add(struct journal *journal, struct event event)
{
    event.at = seconds_now() - journal->began;
    event.unit = cell(event.unit);
    event.setting = cell(event.setting);
    event.note = cell(event.note);
    remember(journal, event);
    fprintf(journal->file, "%s\t%s\t%s\t%s\t%.2f\t%.4f\t%.5g\t%s\t%s\t%s\n", kind_names[event.kind],
            event.kernel, event.precision, event.size, event.at, event.speed, event.rate, event.unit,
            event.setting, event.note);
    flush(journal);
}
