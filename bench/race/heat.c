#include "heat.h"

#include "bench/common/progress.h"

#include <math.h>

/* A call this long averages over the noise by itself. */
static const double SLOW_CALL_SECONDS = 0.5;
enum { SLOW_CALL_ROUNDS = 3 };

struct entrant {
    struct runner *runner;
    struct problem problem;
    const char *name;
    enum role role;
    double latest, best; /* seconds */
    const char *failure;
};

static size_t enter(struct lineup *lineup, const struct problem *problem, struct entrant *entrants)
{
    struct runner *ours = lineup->runners;
    size_t count = 1;
    entrants[0] = (struct entrant){ours, *problem, ours->name, .role = OURS};
    for (struct runner *peer = ours + 1; peer < ours + lineup->count; peer++)
        if (peer->worker.pid && (!peer->library.enters || peer->library.enters(problem)))
            entrants[count++] = (struct entrant){peer, *problem, peer->name, .role = PEER};
    return count;
}

/* These run in our worker on the operands that are there: A and B of a rank-k update fit A·Bᵀ too. */
static size_t add_yardsticks(struct entrant *entrants, size_t count)
{
    struct runner *ours = entrants[0].runner;
    struct problem problem = entrants[0].problem;
    if (is_rank_k(problem.routine)) {
        problem.routine = GEMM;
        problem.transb = problem.transa == 'N' ? 'T' : 'N';
        entrants[count++] = (struct entrant){ours, problem, "our GEMM", .role = YARDSTICK};
    }
    if (field.on_device) {
        problem.routine = EMPTY_KERNEL;
        entrants[count++] = (struct entrant){ours, problem, "empty kernel", .role = LATENCY};
    }
    return count;
}

/* On a device each has operands of its own, so they can all compile their kernels at once. */
static void check(struct entrant *entrants, size_t count)
{
    for (size_t i = 0; i < count && field.on_device; i++)
        runner_check(entrants[i].runner, &entrants[i].problem);
    for (struct entrant *e = entrants; e < entrants + count; e++) {
        if (!field.on_device)
            runner_check(e->runner, &e->problem);
        e->failure = runner_checked(e->runner, &e->problem, &e->latest);
    }
}

static void take_turns(struct entrant *entrants, size_t count, int rounds)
{
    for (size_t i = 0; i < count; i++)
        entrants[i].best = INFINITY;
    for (int round = 0; round < (rounds ? rounds : field.rounds); round++) {
        double fastest = INFINITY;
        for (size_t turn = 0; turn < count; turn++) {
            struct entrant *e = &entrants[(turn + (size_t)round) % count]; /* Nobody always goes first. */
            if (e->failure || !e->runner->worker.pid ||
                (e->failure = runner_time(e->runner, &e->problem, &e->latest)))
                continue;
            e->latest = e->best = fmin(e->best, e->latest);
            fastest = e->role == LATENCY ? fastest : fmin(fastest, e->best);
        }
        if (!rounds && round + 1 >= SLOW_CALL_ROUNDS && fastest > SLOW_CALL_SECONDS)
            return;
    }
}

static void stop_if_ours_failed(const struct entrant *entrants, size_t count)
{
    for (const struct entrant *e = entrants; e < entrants + count; e++)
        if (e->failure && e->role != PEER) {
            progress_clear();
            die("%s failed at %s: %s", e->runner->name, problem_text(&e->problem), e->failure);
        }
}

/* A peer that lacks a routine lacks it at every size: say so once. */
static void record_failure(const struct entrant *entrant, struct result *result)
{
    const char *start = format("Left out: %s (%s settings) at %s ", entrant->name,
                               entrant->runner->library.settings, problem_routine(&entrant->problem));
    for (size_t i = 0; i < result->facts.count; i++)
        if (starts_with(result->facts.items[i], start))
            return;
    const char *fact = format("%s%s, and wherever else its column is empty: %s", start,
                              problem_shape(&entrant->problem), entrant->failure);
    words_add(&result->facts, fact);
    progress_clear();
    note("%s", fact);
}

void race_problem(struct lineup *lineup, const struct row *row, const struct problem *problem, int rounds,
                  struct result *result)
{
    struct entrant entrants[MOST_LIBRARIES + 2];
    const size_t libraries = enter(lineup, problem, entrants);
    check(entrants, libraries);
    stop_if_ours_failed(entrants, libraries);
    const size_t count = add_yardsticks(entrants, libraries);
    for (size_t i = libraries; i < count; i++) {
        check(&entrants[i], 1);
        stop_if_ours_failed(&entrants[i], 1);
    }
    take_turns(entrants, count, rounds);
    stop_if_ours_failed(entrants, count);

    for (const struct entrant *e = entrants; e < entrants + count; e++) {
        const double scale = e->role == YARDSTICK ? problem_flops(problem) / problem_flops(&e->problem) : 1;
        if (e->failure)
            record_failure(e, result);
        else
            result_add(result, (struct timing){row->name, *problem, row->threads, e->name,
                                               e->runner->library.settings, e->role, scale * e->best});
    }
}
