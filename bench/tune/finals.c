/* The best of many noisy timings is mostly the luckiest. So the finals have two rounds: one picks the
 * challenger, and a second, with fresh timings and no rival but the current choice, decides. */
#include "finals.h"

#include "bench/common/timing.h"
#include "verdict.h"

#include <math.h>

enum { LEAST_PICKING_PASSES = 2 };

struct finalists {
    struct trial *trials[MOST_FINALISTS];
    size_t count;
};

/* Calling every timed problem once, for one setting. Short calls are batched. */
static double pass_seconds(const struct job *job)
{
    double seconds = 0;
    for (int i = 0; i < job->workload.timed.count; i++)
        seconds += fmax(job->expected[i], 1e-3);
    return seconds;
}

/* Each finalist is checked; several need a picking round; and the challenger meets the current choice. */
static double least_seconds(const struct job *job, int finalists)
{
    const int picking = finalists > 1 ? LEAST_PICKING_PASSES * (finalists + 1) : 0;
    return 1.2 * (finalists + picking + 2 * LEAST_PASSES) * pass_seconds(job) + 4 * job->check_seconds;
}

double finals_seconds(const struct job *job, double share)
{
    const double ample = fmax(least_seconds(job, MOST_FINALISTS), fmin(share / 4, 8));
    return fmin(fmax(fmin(ample, share / 2), least_seconds(job, 1)), share * 3 / 4);
}

/* Unless the search began somewhere else, the current choice has the speed 1. */
static struct finalists choose_finalists(const struct job *job, double seconds)
{
    size_t most = MOST_FINALISTS;
    while (most > 1 && least_seconds(job, (int)most) > 1.1 * seconds)
        most--;
    struct trial *leaders[MOST_FINALISTS + 1];
    const size_t count = search_leaders(&job->search, leaders, MOST_FINALISTS + 1);
    const double bar = same_setting(&job->start, &job->current) ? LEAST_GAIN : 0;
    struct finalists finalists = {0};
    for (size_t i = 0; i < count && finalists.count < most; i++)
        if (leaders[i]->speed > bar && !same_setting(&leaders[i]->setting, &job->current))
            finalists.trials[finalists.count++] = leaders[i];
    return finalists;
}

/* Every finalist on every problem, shared out among the workers. Returns whether all passed. */
static bool check_finalists(struct run *run, const struct job *job, const struct finalists *finalists)
{
    const int problems = job->workload.awkward.count + job->workload.timed.count;
    const size_t checks = finalists->count * (size_t)problems;
    bool passed = true;
    for (size_t next = 0; !out_of_time(run) && (next < checks || crew_has_errands(&run->crew));) {
        for (struct member *idle; next < checks && (idle = crew_idle(&run->crew)); next++) {
            struct trial *trial = finalists->trials[next % finalists->count];
            if (trial->speed > 0)
                crew_start_check(&run->crew, idle,
                                 job_check(job, trial->setting, (int)(next / finalists->count)), trial);
        }
        show_progress(run, job, "checks after");
        const char *failure = NULL;
        const struct member *member =
            crew_await_check(&run->crew, fmin(run->deadline, seconds_now() + 0.1), &failure);
        struct trial *trial = member ? member->errand : NULL;
        if (trial && failure && trial->speed > 0 && !out_of_time(run)) {
            fail_trial(run, job, trial, failure);
            passed = false;
        }
    }
    return passed;
}

struct round {
    struct duel duels[MOST_FINALISTS];
    double current_seconds[MOST_PROBLEMS]; /* the best for each problem */
};

/* Takes `least` passes, and more while another fits before `end`. Returns NULL, or what went wrong. */
static const char *time_round(struct run *run, const struct job *job, const struct finalists *finalists,
                              int least, double end, struct round *round)
{
    struct request request = job_request(job, TIME, job->current);
    for (size_t i = 0; i < finalists->count; i++)
        request.settings[request.setting_count++] = finalists->trials[i]->setting;
    double last = 0;
    for (int pass = 0; pass < least || (pass < MOST_PASSES && seconds_now() + 2 * last < end); pass++) {
        show_progress(run, job, "finals after");
        struct answer answer;
        const double began = seconds_now();
        const char *failure = run_timing(run, NULL, &request, &answer);
        if (failure)
            return failure;
        last = seconds_now() - began;
        for (int p = 0; p < answer.timed; p++) {
            round->current_seconds[p] =
                fmin(pass ? round->current_seconds[p] : INFINITY, answer.seconds[p][0]);
            for (size_t i = 0; i < finalists->count; i++) {
                round->duels[i].ratios[pass][p] = answer.seconds[p][0] / answer.seconds[p][i + 1];
                round->duels[i].passes = pass + 1;
                round->duels[i].problems = answer.timed;
            }
        }
    }
    return NULL;
}

/* The fastest, but any that would lose too much on one problem comes after all that would not. */
static struct trial *pick_challenger(const struct job *job, const struct finalists *finalists,
                                     const struct round *round)
{
    size_t best = 0;
    double best_merit = 0;
    for (size_t i = 0; i < finalists->count; i++) {
        const struct verdict verdict = judge(&round->duels[i], job->workload.tolerated_loss);
        const bool eligible = verdict.worst >= 1 - job->workload.tolerated_loss && verdict.speed > 1;
        const double merit = eligible ? verdict.speed : verdict.speed / (1 + verdict.speed);
        if (merit > best_merit) {
            best = i;
            best_merit = merit;
        }
    }
    return finalists->trials[best];
}

/* Leaves at most the challenger in `finalists`, and the deciding timings in `round`. */
static const char *time_finalists(struct run *run, const struct job *job, struct finalists *finalists,
                                  double end, struct round *round)
{
    if (finalists->count > 1) {
        const char *failure = time_round(run, job, finalists, LEAST_PICKING_PASSES,
                                         seconds_now() + 0.45 * (end - seconds_now()), round);
        if (failure)
            return failure;
        *finalists = (struct finalists){{pick_challenger(job, finalists, round)}, 1};
    }
    return finalists->count ? time_round(run, job, finalists, LEAST_PASSES, end, round)
                            : time_round(run, job, finalists, LEAST_PICKING_PASSES, 0, round);
}

bool hold_finals(struct run *run, struct job *job, double end, struct event *outcome)
{
    struct finalists finalists;
    crew_next_stage(&run->crew, job->workload.compiles);
    do
        finalists = choose_finalists(job, end - seconds_now());
    while (!check_finalists(run, job, &finalists));

    struct round round = {0};
    const char *failure = time_finalists(run, job, &finalists, end, &round);
    if (failure) {
        /* Everyone here has passed alone, so there is no telling whose fault this is. */
        *outcome = job_event(job, SKIPPED, NULL);
        outcome->note = failure;
        return !out_of_time(run);
    }
    const struct verdict verdict =
        finalists.count ? judge(&round.duels[0], job->workload.tolerated_loss) : (struct verdict){0};
    job->winner = verdict.wins ? finalists.trials[0]->setting : job->current;
    job->has_winner = true;
    *outcome = job_event(job, verdict.wins ? REPLACED : KEPT, &job->winner);
    outcome->speed = verdict.speed;
    outcome->rate = job_rate(job, round.current_seconds, job->workload.timed.count);
    outcome->unit = job_unit(job);
    if (finalists.count)
        outcome->note =
            setting_text(job->target.space, verdict.wins ? &job->current : &finalists.trials[0]->setting);
    return true;
}
