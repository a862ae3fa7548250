#include "check.h"

#include "bench/commands.h"
#include "bench/common/machine.h"
#include "bench/common/options.h"
#include "bench/common/timing.h"
#include "bench/step/compile.h"

#include <stdio.h>

/* For shrinking a failure, and again for finding its pattern. */
static const double SEARCH_SECONDS = 3;

struct session {
    const struct step *step;
    struct check_settings settings;
    struct trials trials;
    struct {
        size_t reached;
        struct device_facts device;
    } * shared;
    double deadline;
};

static void run_trials(void *context)
{
    struct session *session = context;
    const struct kernel kernel = kernel_load(session->step, session->settings.threads);
    session->shared->device = kernel.device;
    for (size_t i = 0; i < session->trials.count; i++) {
        session->shared->reached = i;
        run_trial(&kernel, session->trials.items[i]);
    }
}

/* In a fresh process, whose output is dropped. */
static struct verdict attempt(struct session session, struct trial *trials, size_t count)
{
    session.trials = (struct trials){trials, count};
    session.settings.limits.output_bytes = 1 << 20;
    return run_watched(run_trials, &session, session.settings.limits);
}

static bool in_time(const struct session *session)
{
    return seconds_now() < session->deadline;
}

struct failure {
    struct trial trial;
    struct verdict verdict;
};

static bool adopt_if_failing(const struct session *session, struct failure *failure, struct trial simpler)
{
    if (!in_time(session))
        return false;
    const struct verdict verdict = attempt(*session, &simpler, 1);
    if (verdict.fault)
        *failure = (struct failure){simpler, verdict};
    return verdict.fault;
}

static int *dimension(struct trial *trial, int which)
{
    return which == 0 ? &trial->m : which == 1 ? &trial->n : &trial->k;
}

/* Cuts each dimension by as much as it can while the step still fails. */
static void shrink(const struct session *session, struct failure *failure)
{
    const int unit = session->settings.multiple;
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (int which = 0; which < 3; which++)
            for (int cut = *dimension(&failure->trial, which) / unit - 1; cut > 0; cut /= 2) {
                struct trial smaller = failure->trial;
                *dimension(&smaller, which) -= cut * unit;
                if (*dimension(&smaller, which) > 0)
                    shrunk |= adopt_if_failing(session, failure, smaller);
            }
    }
    struct trial plainer = failure->trial;
    plainer.padding = 0;
    if (failure->trial.padding)
        adopt_if_failing(session, failure, plainer);
}

/* Whether the step passes with the dimensions in the mask rounded up to several multiples of `unit`. */
static bool passes_at_multiples(const struct session *session, struct trial trial, int mask, int unit)
{
    struct trial rounded[] = {trial, trial, trial};
    for (int i = 0; i < 3; i++)
        for (int which = 0; which < 3; which++)
            if (mask >> which & 1)
                *dimension(&rounded[i], which) = (*dimension(&trial, which) / unit + 1 + i) * unit;
    return in_time(session) && !attempt(*session, rounded, COUNT(rounded)).fault;
}

static const char *find_pattern(const struct session *session, struct trial failing)
{
    static const int units[] = {2, 3, 4, 6, 8, 12, 16, 24, 32};
    static const char *const edges[] = {"the edge rows", "the edge columns",
                                        "the last turns of the loop over p"};
    if (!failing.m || !failing.n || !failing.k)
        return "\n  With m or n at 0 there is nothing to do, and with k at 0, C stays as it is.";
    const struct trial plain = {failing.m, failing.n, failing.k, 0, ALIGNED_AT_END};
    struct trial tight = failing;
    tight.padding = 0;
    tight.placement = failing.placement == COLUMN_GUARDS ? BEFORE_GUARD : failing.placement;
    if ((failing.padding || failing.placement == COLUMN_GUARDS) && !attempt(*session, &tight, 1).fault)
        return "\n  It passes when each leading dimension equals the rows: columns are lda, ldb and ldc "
               "apart.";
    if (session->settings.multiple > 1)
        return "";
    for (int which = 0; which < 3; which++)
        for (size_t u = 0; u < COUNT(units); u++)
            if (*dimension(&failing, which) % units[u] &&
                passes_at_multiples(session, failing, 1 << which, units[u]))
                return format("\n  It passes when %c is a multiple of %d: look at %s.", "mnk"[which],
                              units[u], edges[which]);
    for (size_t u = 0; u < COUNT(units); u++)
        if ((failing.m % units[u] || failing.n % units[u] || failing.k % units[u]) &&
            passes_at_multiples(session, plain, 7, units[u]))
            return format(
                "\n  It passes on aligned matrices with m, n and k multiples of %d: look at the edges. "
                "MULTIPLE=%d checks only such shapes.",
                units[u], units[u]);
    return "";
}

struct check_report check_step(const struct step *step, struct check_settings settings)
{
    struct session session = {step, settings, list_trials(settings.multiple, settings.quick, step->opencl),
                              .shared = shared_memory(sizeof *session.shared)};
    struct check_report report = {run_watched(run_trials, &session, settings.limits), session.trials.count,
                                  session.shared->device};
    const enum fault fault = report.verdict.fault;
    if (fault != WRONG && fault != OUT_OF_BOUNDS && fault != CRASH)
        return report;

    struct failure failure = {session.trials.items[session.shared->reached], report.verdict};
    session.deadline = seconds_now() + SEARCH_SECONDS;
    if (!adopt_if_failing(&session, &failure, failure.trial)) {
        report.verdict.fault = REPEATS;
        report.verdict.message =
            format("%s\n  The same call passes on its own: look for a race, or for state kept "
                   "from earlier calls.",
                   report.verdict.message);
        return report;
    }
    shrink(&session, &failure);
    session.deadline = seconds_now() + SEARCH_SECONDS;
    struct trial aligned = failure.trial;
    aligned.placement = AFTER_GUARD;
    const bool alignment = failure.verdict.fault == CRASH && !attempt(session, &aligned, 1).fault;
    report.verdict.fault = failure.verdict.fault;
    report.verdict.message =
        format("%s%s", failure.verdict.message,
               alignment ? "\n  It passes on aligned matrices: use unaligned loads and stores."
                         : find_pattern(&session, failure.trial));
    return report;
}

bool passes_away_from_edges(const struct step *step, struct check_settings settings)
{
    const struct trials all = list_trials(settings.multiple, false, step->opencl);
    size_t kept = 0;
    for (const struct trial *t = all.items; t < all.items + all.count; t++)
        if (t->m && t->n && t->k && t->m < 1000 && t->n < 1000 && t->k < 1000 &&
            1.0 * t->m * t->n * t->k < 4e7)
            all.items[kept++] = *t;
    const struct session session = {step, settings, .shared = shared_memory(sizeof *session.shared)};
    return !attempt(session, all.items, kept).fault;
}

const char *device_text(const struct device_facts *device)
{
    return format("%s%s", printable(device->name), device->is_cpu ? ", which is a CPU and not a GPU" : "");
}

int check_command(void)
{
    struct step step = step_from_option("NEW");
    /* Uneven splits show more than one thread or two would. */
    const int many = this_machine()->cores > 3 ? this_machine()->cores : 3;
    const struct check_settings settings = {
        .multiple = option_int("MULTIPLE", 1, 1, 256),
        .quick = option_int("QUICK", 0, 0, 1),
        .threads = option_int("THREADS", step.openmp || step.kind == LIBMMULT ? many : 1, 1, 1024),
    };
    const struct words blocks = block_flags(&step);
    patience();
    device_selector();
    options_note_unused();
    step_build(&step, blocks);

    const struct check_report report = check_step(&step, settings);
    if (report.verdict.fault)
        die("%s", report.verdict.message);
    printf("%s: right on all %zu shapes%s%s.\n", step.title, report.trials,
           settings.threads > 1 ? format(", on %d threads", settings.threads) : "",
           step.opencl ? format(", resident and with transfers, on %s", device_text(&report.device)) : "");
    if (settings.multiple > 1)
        printf("Only aligned matrices with sizes in multiples of %d were tried.\n", settings.multiple);
    if (settings.quick)
        puts("Only a sample of the smaller shapes was tried.");
    return 0;
}
