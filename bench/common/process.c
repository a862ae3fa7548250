#include "process.h"

#include "files.h"
#include "timing.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* Microseconds left to the running child, which may top them up. Its parent counts them down, in small
 * steps, so that time spent suspended (Ctrl-Z, a closed lid) does not count. */
static atomic_llong *my_allowance;
static volatile sig_atomic_t interruption;
static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

bool succeeded(struct outcome outcome)
{
    return outcome.ending == EXITED && outcome.code == 0;
}

const char *outcome_text(struct outcome outcome)
{
    switch (outcome.ending) {
    case CRASHED:
        return format("crashed (%s)", strsignal(outcome.code));
    case TIMED_OUT:
        return "did not finish in time";
    case TOO_MUCH_OUTPUT:
        return "printed too much";
    default:
        return format("exited with status %d", outcome.code);
    }
}

bool have_program(const char *name)
{
    const char *path = getenv("PATH");
    for (char *rest = format("%s", path ? path : ""); rest;)
        if (access(format("%s/%s", strsep(&rest, ":"), name), X_OK) == 0)
            return true;
    return false;
}

void *shared_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes ? bytes : 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        die("Cannot allocate %s: %s.", bytes_text((double)bytes), strerror(errno));
    return memory;
}

static long long microseconds(double seconds)
{
    return (long long)(1e6 * fmin(seconds, 1e9));
}

void allow_seconds(double seconds)
{
    if (my_allowance)
        *my_allowance = microseconds(seconds);
}

static void remember_interruption(int signal_number)
{
    interruption = signal_number;
}

static void become_child(struct limits limits, const int channel[2])
{
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN); /* Our own process group may still write to the terminal. */
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (limits.memory_bytes)
        setrlimit(RLIMIT_DATA, &(struct rlimit){limits.memory_bytes, limits.memory_bytes});
    if (!freopen("/dev/null", "r", stdin))
        _exit(127);
    close(channel[0]);
    if (limits.output_bytes) {
        dup2(channel[1], STDOUT_FILENO);
        dup2(channel[1], STDERR_FILENO);
    }
}

/* Collects the child's output until it ends or passes a limit. */
static struct outcome watch(pid_t child, int channel, struct limits limits, atomic_llong *allowance)
{
    struct outcome outcome = {.ending = EXITED};
    char *output = NULL;
    size_t length = 0;
    FILE *collected = open_memstream(&output, &length);
    siginfo_t ended = {0};
    for (double before = seconds_now(); !interruption && outcome.ending == EXITED;) {
        char chunk[1 << 14];
        const bool ready = poll(&(struct pollfd){channel, POLLIN, 0}, 1, ended.si_pid ? 0 : 100) > 0;
        const ssize_t got = ready ? read(channel, chunk, sizeof chunk) : 0;
        if (got > 0) {
            fwrite(chunk, 1, (size_t)got, collected);
            if ((size_t)ftell(collected) > limits.output_bytes)
                outcome.ending = TOO_MUCH_OUTPUT;
        } else if (ended.si_pid) {
            break;
        } else if (ready) {
            poll(NULL, 0, 1); /* The pipe closes a moment before the child ends. */
        }
        waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT);
        const double now = seconds_now();
        if (atomic_fetch_sub(allowance, microseconds(fmin(now - before, 1))) < 0 && !ended.si_pid)
            outcome.ending = TIMED_OUT;
        before = now;
    }
    fclose(collected);
    outcome.output = format("%s", output);
    free(output);
    return outcome;
}

struct outcome run_isolated(void (*work)(void *), void *context, struct limits limits)
{
    void *page = shared_memory(sizeof(atomic_llong));
    atomic_llong *allowance = page;
    *allowance = microseconds(limits.seconds > 0 ? limits.seconds : INFINITY);
    int channel[2];
    fflush(NULL);
    const pid_t child = pipe(channel) == 0 ? fork() : -1;
    if (child < 0)
        die("Cannot start a process: %s.", strerror(errno));
    if (child == 0) {
        my_allowance = allowance;
        become_child(limits, channel);
        work(context);
        fflush(NULL);
        _exit(0);
    }
    setpgid(child, child);
    close(channel[1]);

    void (*handlers[COUNT(interrupts)])(int);
    for (size_t i = 0; i < COUNT(interrupts); i++)
        if ((handlers[i] = signal(interrupts[i], remember_interruption)) == SIG_IGN)
            signal(interrupts[i], SIG_IGN);
    struct outcome outcome = watch(child, channel[0], limits, allowance);
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    for (size_t i = 0; i < COUNT(interrupts); i++)
        signal(interrupts[i], handlers[i]);
    close(channel[0]);
    munmap(page, sizeof *allowance);
    if (interruption)
        die("\nInterrupted.");

    if (outcome.ending == EXITED) {
        outcome.ending = WIFSIGNALED(status) ? CRASHED : EXITED;
        outcome.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    return outcome;
}

static void execute(void *context)
{
    char *const *argv = *(char *const **)context;
    execvp(argv[0], argv);
    note("Cannot run %s: %s.", argv[0], strerror(errno));
    _exit(127);
}

struct outcome run_program(const char *const *argv, struct limits limits)
{
    if (!limits.output_bytes)
        limits.output_bytes = 64 << 20;
    return run_isolated(execute, &argv, limits);
}
