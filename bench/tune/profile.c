#include "profile.h"

#include "bench/common/timing.h"
#include "finals.h"

#include <math.h>

enum { REPEATS = 2, MOST_LOOKS = 3 };
/* Relative to the leader: below the first, a candidate's larger problems are not worth timing; above the
 * second it is timed again, since one lucky sample would otherwise lead the search astray. */
static const double HOPELESS = 0.5, PROMISING = 0.99;

static double leading_speed(const struct search *search)
{
    struct trial *leader = NULL;
    return search_leaders(search, &leader, 1) ? leader->speed : 1;
}

static struct request search_timing(const struct job *job)
{
    struct request request = job_request(job, TIME, job->start);
    request.problems.count = job->workload.searched;
    return request;
}

/* The start is timed beside every candidate, so a slow spell of the machine cancels out of the ratio. */
static void time_trial(struct run *run, struct job *job, struct member *member, struct trial *trial)
{
    const double leader = leading_speed(&job->search);
    struct request request = search_timing(job);
    request.settings[request.setting_count++] = trial->setting;
    request.repeats = REPEATS;
    request.give_up = HOPELESS * fmin(leader, 1);

    double ratios[MOST_LOOKS * MOST_PROBLEMS];
    size_t count = 0;
    for (int look = 0; look < MOST_LOOKS && (look == 0 || geomean(ratios, count) > PROMISING * leader);
         look++) {
        struct answer answer;
        const char *failure = run_timing(run, member, &request, &answer);
        if (failure && !out_of_time(run))
            fail_trial(run, job, trial, failure);
        if (failure)
            return;
        for (int i = 0; i < answer.timed; i++)
            ratios[count++] = answer.seconds[i][0] / answer.seconds[i][1];
    }
    struct event event = job_event(job, TIMED, &trial->setting);
    event.speed = trial->speed = geomean(ratios, count);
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
