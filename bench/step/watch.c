#include "watch.h"

#include "bench/common/options.h"
#include "bench/common/progress.h"
#include "bench/common/timing.h"

#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Far below any real step, even in a debug build or under emulation. */
static const double SLOWEST_FLOPS = 2e7;
/* An OpenCL step's first call compiles its kernels. */
static const double OPENCL_PATIENCE = 12;

/* Shared with the child. Its pointers to steps are good in the parent too, since it is a fork. */
static struct status {
    const struct step *step;
    struct product product;
    bool calling, finished, faulted;
    uintptr_t fault_address;
    double allowed, deadline;
    enum fault fault;
    char what[400], detail[1000];
} * status;

int patience(void)
{
    return option_int("TIMEOUT", 5, 1, 1000000);
}

void watch_call(const struct step *step, const struct product *product)
{
    status->step = step;
    status->calling = product != NULL;
    status->allowed = patience() * (step->opencl ? OPENCL_PATIENCE : 1);
    if (product) {
        status->product = *product;
        status->allowed += flops_of(shape_of(product)) / SLOWEST_FLOPS;
    }
    allow_seconds(fmin(status->allowed, status->deadline - seconds_now()));
}

void watch_nobody(void)
{
    status->step = NULL;
    status->calling = false;
    allow_seconds(status->deadline - seconds_now());
}

void watch_fail(enum fault fault, const char *what, const char *detail)
{
    snprintf(status->what, sizeof status->what, "%s", what);
    snprintf(status->detail, sizeof status->detail, "%s", detail);
    status->fault = fault;
    fflush(NULL);
    _exit(1);
}

static struct sigaction usual_action;

/* Returning repeats the access, which then meets the usual action: death, or a sanitizer's report. */
static void note_address(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    status->fault_address = (uintptr_t)info->si_addr;
    status->faulted = true;
    sigaction(signal_number, &usual_action, NULL);
}

struct job {
    void (*work)(void *);
    void *context;
};

static void watched(void *context)
{
    const struct job *job = context;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = note_address, .sa_flags = SA_SIGINFO},
              &usual_action);
    job->work(job->context);
    status->finished = true;
}

/* Names the element at the faulting address, if that is within a few columns of a matrix. */
static const char *element_touched(void)
{
    const struct matrix operands[] = {status->product.a, status->product.b, status->product.c};
    const char *nearest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < COUNT(operands); i++) {
        const struct matrix x = operands[i];
        const double index =
            floor(((double)status->fault_address - (double)(uintptr_t)x.data) / sizeof(double));
        const double distance = fmax(-index, index - (double)span_of(x));
        if (distance < least && distance < 4096 + 8.0 * x.ld) {
            least = distance;
            const char name = "ABC"[i];
            const double column = index < 0 ? 0 : floor(index / x.ld);
            nearest = format("It touched %c(%.0f,%.0f), but %c is %d×%d.", name, index - column * x.ld,
                             column, name, x.rows, x.columns);
        }
    }
    return nearest;
}

struct finding {
    enum fault fault;
    const char *what, *detail;
};

static struct finding examine(struct outcome outcome)
{
    if (status->fault)
        return (struct finding){status->fault, status->what, status->detail};
    if (outcome.ending == TIMED_OUT && seconds_now() >= status->deadline)
        return (struct finding){HANG, "ran out of time", "The calls together took too long."};
    if (outcome.ending == TIMED_OUT)
        return (struct finding){
            HANG, "hangs",
            format("No answer after %.0f s. Check that every loop advances. TIMEOUT=60 waits longer.",
                   status->allowed)};
    if (outcome.ending == TOO_MUCH_OUTPUT)
        return (struct finding){FLOOD, "prints without end", "Remove the printing from the multiply."};
    const char *touched = status->faulted && status->calling ? element_touched() : NULL;
    if (touched)
        return (struct finding){OUT_OF_BOUNDS, "reads or writes out of bounds", touched};
    if (outcome.ending == CRASHED || status->faulted)
        return (struct finding){CRASH, outcome.ending == CRASHED ? outcome_text(outcome) : "crashed",
                                "Add BUILD=debug to see the line."};
    return (struct finding){EXIT, outcome_text(outcome), ""};
}

struct verdict run_watched(void (*work)(void *), void *context, struct limits limits)
{
    patience(); /* A bad value is refused here, not in the child. */
    status = shared_memory(sizeof *status);
    status->deadline = limits.seconds > 0 ? seconds_now() + limits.seconds : INFINITY;
    const struct outcome outcome = run_isolated(watched, &(struct job){work, context}, limits);
    struct verdict verdict = {NO_FAULT, "", outcome.output};
    if (!status->finished || !succeeded(outcome)) {
        progress_clear();
        const struct finding finding = examine(outcome);
        verdict.fault = finding.fault;
        verdict.message =
            format("%s: %s%s%s%s", status->step ? status->step->title : "The driver", finding.what,
                   status->calling ? format(" at %s", shape_text(shape_of(&status->product))) : "",
                   *finding.detail ? "\n  " : "", finding.detail);
    }
    munmap(status, sizeof *status);
    return verdict;
}
