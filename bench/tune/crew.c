#include "crew.h"

#include "bench/common/text.h"
#include "bench/common/timing.h"
#include "src/tuning/database.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char WORKER_VARIABLE[] = "MMULT_TUNE_WORKER";

bool is_worker(void)
{
    return getenv(WORKER_VARIABLE) != NULL;
}

/* A forked copy of a process that has used OpenCL cannot use it, so a worker starts from the beginning. */
static void become_worker(void *context)
{
    const struct crew *crew = context;
    setenv(WORKER_VARIABLE, "1", 1);
    /* Compilers chatter, and every worker would repeat what the parent has said about the user's file. */
    if (tuning_verbose() || freopen("/dev/null", "w", stderr))
        execvp(crew->command[0], crew->command);
    _exit(127);
}

static void dismiss(struct member *member)
{
    worker_stop(&member->worker);
    *member = (struct member){0};
}

void crew_next_stage(struct crew *crew, bool compiles)
{
    crew->stage++;
    crew->active = compiles ? crew->size : 1;
    for (int i = 0; i < crew->size; i++)
        crew->members[i].errand = NULL;
    if (!compiles)
        dismiss(&crew->members[0]);
}

void crew_stop(struct crew *crew)
{
    for (int i = 0; i < crew->size; i++)
        dismiss(&crew->members[i]);
}

void crew_stop_busy(struct crew *crew)
{
    for (int i = 0; i < crew->size; i++)
        if (crew->members[i].busy)
            dismiss(&crew->members[i]);
}

bool crew_is_fresh(const struct crew *crew, const struct member *member)
{
    return !member->worker.pid || member->stage != crew->stage;
}

struct member *crew_idle(struct crew *crew)
{
    for (int i = 0; i < crew->active; i++)
        if (!crew->members[i].busy)
            return &crew->members[i];
    return NULL;
}

bool crew_has_errands(const struct crew *crew)
{
    for (int i = 0; i < crew->active; i++)
        if (crew->members[i].busy && crew->members[i].errand)
            return true;
    return false;
}

static void ask(struct crew *crew, struct member *member, struct request request)
{
    if (!member->worker.pid)
        member->worker = worker_start(become_worker, crew);
    request.stage = member->stage = crew->stage;
    worker_ask(&member->worker, &request, sizeof request);
}

/* A driver may be in any state after a failure, so that worker is not used again. */
static const char *await(struct member *member, double seconds, struct answer *answer)
{
    const char *fate = worker_await(&member->worker, answer, sizeof *answer, seconds);
    member->busy = false;
    if (fate || !answer->failure[0])
        return fate;
    worker_stop(&member->worker);
    return printable(answer->failure);
}

void crew_start_check(struct crew *crew, struct member *member, struct request request, void *errand)
{
    ask(crew, member, request);
    *member = (struct member){member->worker, member->stage, true, errand, 0};
}

struct member *crew_await_check(struct crew *crew, double until, const char **failure)
{
    for (double before = seconds_now(); before < until;) {
        for (struct member *member = crew->members; member < crew->members + crew->active; member++)
            if (member->busy && (member->seconds > crew->patience || worker_ready(&member->worker, 0))) {
                struct answer answer;
                *failure = await(member, 0, &answer);
                return member;
            }
        poll(NULL, 0, 1);
        const double now = seconds_now();
        for (int i = 0; i < crew->active; i++)
            crew->members[i].seconds += fmin(now - before, 1); /* A spell suspended is not a hang. */
        before = now;
    }
    return NULL;
}

const char *crew_run_alone(struct crew *crew, struct member *member, struct request request, double seconds,
                           struct answer *answer)
{
    for (const struct member *other = crew->members; other < crew->members + crew->size; other++)
        if (other != member && other->busy)
            worker_freeze(&other->worker);
    ask(crew, member, request);
    const char *failure = await(member, seconds, answer);
    for (const struct member *other = crew->members; other < crew->members + crew->size; other++)
        if (other->busy)
            worker_thaw(&other->worker);
    return failure;
}
