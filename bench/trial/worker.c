#include "worker.h"

#include "bench/common/process.h"
#include "bench/common/timing.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* The child's end of the channel is its standard input, which survives an exec. */
enum { CHILDS_CHANNEL = STDIN_FILENO };

struct worker worker_start(void (*serve)(void *context), void *context)
{
    int ends[2];
    fflush(NULL);
    const pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        die("Cannot start a process: %s.", strerror(errno));
    if (pid == 0) {
#ifdef __linux__
        prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(ends[0]);
        dup2(ends[1], CHILDS_CHANNEL);
        close(ends[1]);
        serve(context);
        _exit(0);
    }
    close(ends[1]);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    return (struct worker){pid, ends[0]};
}

static struct outcome reap(struct worker *worker)
{
    int status = 0;
    kill(worker->pid, SIGKILL);
    waitpid(worker->pid, &status, 0);
    close(worker->channel);
    worker->pid = 0;
    return WIFSIGNALED(status) ? (struct outcome){CRASHED, WTERMSIG(status), ""}
                               : (struct outcome){EXITED, WEXITSTATUS(status), ""};
}

void worker_stop(struct worker *worker)
{
    if (worker->pid)
        reap(worker);
}

void worker_freeze(const struct worker *worker)
{
    siginfo_t change;
    if (worker->pid && kill(worker->pid, SIGSTOP) == 0)
        waitid(P_PID, (id_t)worker->pid, &change, WSTOPPED | WEXITED | WNOWAIT);
}

void worker_thaw(const struct worker *worker)
{
    if (worker->pid)
        kill(worker->pid, SIGCONT);
}

static bool receive(int channel, void *message, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t got = read(channel, (char *)message + done, bytes - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

void worker_ask(const struct worker *worker, const void *request, size_t bytes)
{
    send(worker->channel, request, bytes, MSG_NOSIGNAL);
}

bool worker_ready(const struct worker *worker, double seconds)
{
    /* Time is counted in short steps, so that a spell suspended by Ctrl-Z is not taken for a hang. */
    do {
        const double before = seconds_now();
        if (poll(&(struct pollfd){worker->channel, POLLIN, 0}, 1, (int)ceil(1e3 * fmin(seconds, 0.5))) > 0)
            return true;
        seconds -= fmin(seconds_now() - before, 1);
    } while (seconds > 0);
    return false;
}

const char *worker_await(struct worker *worker, void *answer, size_t bytes, double seconds)
{
    if (!worker_ready(worker, seconds)) {
        reap(worker);
        return outcome_text((struct outcome){TIMED_OUT, 0, ""});
    }
    return receive(worker->channel, answer, bytes) ? NULL : outcome_text(reap(worker));
}

bool worker_next_request(void *request, size_t bytes)
{
    return receive(CHILDS_CHANNEL, request, bytes);
}

void worker_answer(const void *answer, size_t bytes)
{
    send(CHILDS_CHANNEL, answer, bytes, MSG_NOSIGNAL);
}
