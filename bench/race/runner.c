#include "runner.h"

#include "bench/common/text.h"
#include "bench/common/timing.h"

#include <math.h>
#include <stdio.h>

enum { TEXT_SIZE = 400, SHORT_CALL_SAMPLES = 3 };
static const double SHORT_CALL_SECONDS = 5e-3;
/* A library has hung if it takes this long to load or compile, or computes more slowly than this. */
static const double PATIENCE_SECONDS = 300, SLOWEST_FLOPS = 1e8;

struct request {
    struct problem problem;
    double best; /* 0 asks for a check */
};

struct answer {
    double seconds;
    char failure[TEXT_SIZE], name[TEXT_SIZE], version[TEXT_SIZE], device[TEXT_SIZE];
};

static void put(char *target, const char *text)
{
    snprintf(target, TEXT_SIZE, "%s", text ? text : "");
}

struct call {
    const struct backend *backend;
    const struct problem *problem;
    const char *failure;
};

static void make_call(void *context)
{
    struct call *call = context;
    const char *failure = call->backend->run();
    if (failure)
        call->failure = failure;
}

static double check(struct call *call)
{
    if ((call->failure = stage_operands(call->backend, call->problem)))
        return 0;
    const double start = seconds_now();
    make_call(call);
    const double seconds = seconds_now() - start;
    if (!call->failure && call->problem->routine != EMPTY_KERNEL)
        call->failure = check_some_elements(call->backend, call->problem);
    return seconds;
}

/* Short calls are warmed up first, which wakes the library's threads and refills the caches. */
static double take_turn(struct call *call, double best)
{
    if ((call->failure = call->backend->prepare(call->problem)))
        return 0;
    struct contender contender = {.call = make_call, .context = call, .best = best};
    time_interleaved(&contender, 1,
                     (struct timing_plan){.repeats = best < SHORT_CALL_SECONDS ? SHORT_CALL_SAMPLES : 1});
    return contender.best;
}

struct start {
    const struct library *library;
    const struct row *row;
    const char *device;
};

static void serve(void *context)
{
    const struct start *start = context;
    const struct opened opened = start->library->open(start->library, start->row, start->device);
    struct answer answer = {0};
    put(answer.name, opened.name);
    put(opened.backend ? answer.version : answer.failure, opened.version);
    put(answer.device, opened.device);
    worker_answer(&answer, sizeof answer);
    for (struct request request; opened.backend && worker_next_request(&request, sizeof request);) {
        struct call call = {opened.backend, &request.problem, NULL};
        answer.seconds = request.best > 0 ? take_turn(&call, request.best) : check(&call);
        put(answer.failure, call.failure);
        worker_answer(&answer, sizeof answer);
    }
}

static void ask(struct runner *runner, struct request request)
{
    worker_thaw(&runner->worker);
    worker_ask(&runner->worker, &request, sizeof request);
}

static const char *await(struct runner *runner, struct answer *answer, double flops)
{
    const char *fate =
        worker_await(&runner->worker, answer, sizeof *answer, PATIENCE_SECONDS + flops / SLOWEST_FLOPS);
    /* A device's driver does not spin while it is idle. */
    if (!field.on_device)
        worker_freeze(&runner->worker);
    return fate ? fate : answer->failure[0] ? printable(answer->failure) : NULL;
}

void runner_start(struct runner *runner, const struct row *row, const char *device)
{
    worker_stop(&runner->worker);
    runner->worker = worker_start(serve, &(struct start){&runner->library, row, device});
}

const char *runner_started(struct runner *runner)
{
    struct answer answer = {0};
    const char *failure = await(runner, &answer, 0);
    if (failure) {
        worker_stop(&runner->worker);
    } else if (!runner->name) {
        runner->name = printable(answer.name);
        runner->version = printable(answer.version);
        runner->device = printable(answer.device);
    }
    return failure;
}

void runner_check(struct runner *runner, const struct problem *problem)
{
    ask(runner, (struct request){*problem, 0});
}

const char *runner_checked(struct runner *runner, const struct problem *problem, double *seconds)
{
    struct answer answer = {0};
    const char *failure = await(runner, &answer, problem_flops(problem));
    *seconds = fmax(answer.seconds, 1e-9);
    return failure;
}

const char *runner_time(struct runner *runner, const struct problem *problem, double *seconds)
{
    struct answer answer = {0};
    ask(runner, (struct request){*problem, *seconds});
    const char *failure = await(runner, &answer, problem_flops(problem));
    *seconds = answer.seconds;
    return failure;
}
