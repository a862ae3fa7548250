#include "lineup.h"

#include "bench/common/files.h"
#include "bench/common/options.h"

#include <stdlib.h>
#include <string.h>

static const char *describe(const struct runner *runner)
{
    const char *settings = runner->library.settings;
    if (!equal(settings, "default"))
        return format("%s, %s settings: %s", runner->name, settings, runner->version);
    return starts_with(runner->version, runner->name) ? runner->version
                                                      : format("%s: %s", runner->name, runner->version);
}

/* Two builds of one version each get a column. One library's several settings share theirs. */
static void name_apart(struct lineup *lineup, struct runner *runner)
{
    const char *name = runner->name;
    int namesakes = 1;
    for (const struct runner *other = lineup->runners; other < runner; other++)
        if (equal(other->name, runner->name) && equal(other->library.settings, runner->library.settings))
            runner->name = format("%s #%d", name, ++namesakes);
}

static bool is_left_out(const struct library *library)
{
    const struct words unwanted = option_words("WITHOUT");
    for (size_t i = 0; i < unwanted.count; i++)
        if (library->optional && strcasestr(library->file, unwanted.items[i]))
            return true;
    return false;
}

static void start_ours(struct lineup *lineup, const struct row *row)
{
    runner_start(&lineup->runners[0], row, NULL);
    const char *failure = runner_started(&lineup->runners[0]);
    if (failure)
        die("Cannot race %s: %s", lineup->runners[0].library.file, failure);
}

void lineup_start(struct lineup *lineup, const struct row *row, struct result *result)
{
    struct library libraries[MOST_LIBRARIES];
    const size_t count = field.line_up(libraries);
    *lineup = (struct lineup){.runners = {{.library = libraries[0]}}, .count = 1};
    start_ours(lineup, row);
    result->device = lineup->runners[0].device;
    words_add(&result->facts, describe(&lineup->runners[0]));

    struct runner peers[MOST_LIBRARIES] = {0};
    for (size_t i = 1; i < count; i++) {
        peers[i].library = libraries[i];
        if (!is_left_out(&libraries[i]))
            runner_start(&peers[i], row, result->device);
    }
    for (size_t i = 1; i < count; i++) {
        if (!peers[i].worker.pid)
            continue;
        const char *failure = runner_started(&peers[i]);
        if (failure && !libraries[i].optional)
            die("Cannot race %s: %s", libraries[i].file, failure);
        if (failure) {
            if (equal(libraries[i].settings, "default"))
                note("Racing without %s: %s", libraries[i].file, failure);
            continue;
        }
        struct runner *runner = &lineup->runners[lineup->count++];
        *runner = peers[i];
        name_apart(lineup, runner);
        words_add(&result->facts, describe(runner));
    }
}

void lineup_change(struct lineup *lineup, const struct row *last, const struct row *next)
{
    if (last->threads != next->threads || last->portable_only != next->portable_only)
        start_ours(lineup, next);
    for (struct runner *peer = lineup->runners + 1; peer < lineup->runners + lineup->count; peer++) {
        if (peer->worker.pid && last->threads == next->threads)
            continue;
        runner_start(peer, next, lineup->runners[0].device);
        const char *failure = runner_started(peer);
        if (failure)
            note("Racing without %s: %s", peer->name, failure);
    }
}

void lineup_stop(struct lineup *lineup)
{
    for (size_t i = 0; i < lineup->count; i++)
        worker_stop(&lineup->runners[i].worker);
}

const char *peer_path(const char *word)
{
    const char *home = getenv("HOME");
    if (starts_with(word, "~/") && home)
        return format("%s%s", home, word + 1);
    return is_file(word) && !strchr(word, '/') ? format("./%s", word) : word;
}
