#include "profile.h"

#include "bench/common/timing.h"
#include "finals.h"
#include "verdict.h"

#include <math.h>

enum { REPEATS = 2, MOST_LOOKS = 5 };
/* Below this speed a candidate's larger problems are not worth timing. */
static const double HOPELESS = 0.5;
/* Looks that differ by less than this factor need no further one. */
static const double AGREEMENT = 1.015;

/* The speed that would put a candidate in the finals as things stand. */
static double qualifying_speed(const struct search *search)
{
    struct trial *leaders[MOST_FINALISTS];
    const bool full = search_leaders(search, leaders, MOST_FINALISTS) == MOST_FINALISTS;
    return full ? fmax(leaders[MOST_FINALISTS - 1]->speed, 1) : 1;
}

static struct request search_timing(const struct job *job)
{
    struct request request = job_request(job, TIME, job->start);
    request.problems.count = job->workload.searched;
    return request;
}

/* The start is timed beside every candidate, so a slow spell of the machine cancels out of the ratio. A
 * candidate that looks good gets more looks, or the lucky would crowd the fast out of the finals. */
static void time_trial(struct run *run, struct job *job, struct member *member, struct trial *trial)
{
    struct request request = search_timing(job);
    request.settings[request.setting_count++] = trial->setting;
    request.repeats = REPEATS;
    request.give_up = HOPELESS;

    const double qualifying = qualifying_speed(&job->search);
    double looks[MOST_LOOKS], speed = INFINITY;
    for (int count = 1; count <= MOST_LOOKS && speed > qualifying; count++) {
        struct answer answer;
        const char *failure = run_timing(run, member, &request, &answer);
        if (failure && !out_of_time(run))
            fail_trial(run, job, trial, failure);
        if (failure)
            return;
        double ratios[MOST_PROBLEMS];
        for (int i = 0; i < answer.timed; i++)
            ratios[i] = answer.seconds[i][0] / answer.seconds[i][1];
        looks[count - 1] = geomean(ratios, (size_t)answer.timed);
        speed = median(looks, count);
        if (count > 1 && looks[count - 1] < AGREEMENT * looks[0])
            break;
    }
    struct event event = job_event(job, TIMED, &trial->setting);
    event.speed = trial->speed = speed;
    journal_add(&run->journal, event);
}

/* Returns false once the search has nothing more to propose. */
static bool hand_out(struct run *run, struct job *job)
{
    for (struct member *member; (member = crew_idle(&run->crew));) {
        if (job->workload.compiles && crew_is_fresh(&run->crew, member)) {
            /* A rehearsal, which builds what its timings will need while the others are still running. */
            crew_start_check(&run->crew, member, search_timing(job), NULL);
            continue;
        }
        struct trial *trial = job->search.count < run->most_trials ? search_next(&job->search) : NULL;
        if (!trial)
            return false;
        crew_start_check(&run->crew, member, job_check(job, trial->setting, 0), trial);
    }
    return true;
}

void profile(struct run *run, struct job *job, double end, double spent)
{
    const double began = seconds_now() - spent, share = end - seconds_now();
    for (int checked = 0;;) {
        const double until = began + share - finals_seconds(job, share);
        show_progress(run, job, "trial");
        if (seconds_now() >= until || out_of_time(run) ||
            (!hand_out(run, job) && !crew_has_errands(&run->crew)))
            return;
        const char *failure = NULL;
        struct member *member = crew_await_check(&run->crew, fmin(until, seconds_now() + 0.5), &failure);
        if (!member || !member->errand || out_of_time(run))
            continue;
        if (failure) {
            fail_trial(run, job, member->errand, failure);
            continue;
        }
        job->check_seconds += (member->seconds - job->check_seconds) / ++checked;
        time_trial(run, job, member, member->errand);
    }
}
