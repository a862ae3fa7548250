/* The thread pool. Part 0 is the caller's, and part i is offered to worker i, so that repeated calls find
 * their data in the same caches. An offer is only an offer: whoever finishes takes back those still open.
 * That one rule covers a worker that is asleep, has lost its processor, or could never be started. */
#include "src/cpu/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "src/cpu/kernel.h"

/* Waking a thread takes longer than a small product, so an idle one first watches for this long. */
enum { SPIN_NANOSECONDS = 1000000, SPINS_BETWEEN_YIELDS = 2048 };

/* One thread waits for a flag that another raises. */
struct signal {
    _Alignas(CACHE_LINE) atomic_bool raised;
    atomic_bool sleeping;
    sem_t wake;
};

static struct {
    struct signal finished, offers[MAX_THREADS];
    pool_task *task;
    const void *context;
    fenv_t callers_mode;
    atomic_int unfinished;
    atomic_int exceptions; /* raised in workers */
    atomic_bool busy;
    int workers; /* those started, numbered from 1 */
} pool;

/* All flags go up before any sleeper is looked for, so that their cache misses overlap. */
static void raise_signals(struct signal *signals, int count)
{
    for (int i = 0; i < count; i++)
        atomic_store_explicit(&signals[i].raised, true, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
    for (int i = 0; i < count; i++)
        if (signals[i].sleeping && atomic_exchange(&signals[i].sleeping, false))
            sem_post(&signals[i].wake);
}

static bool take(struct signal *signal)
{
    return signal->raised && atomic_exchange(&signal->raised, false);
}

static long long nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static bool spin_for(struct signal *signal)
{
    long long deadline = 0;
    do {
        for (int spin = 0; spin < SPINS_BETWEEN_YIELDS; spin++, relax())
            if (take(signal))
                return true;
        sched_yield();
        deadline = deadline ? deadline : nanoseconds() + SPIN_NANOSECONDS;
    } while (nanoseconds() < deadline);
    return false;
}

/* A needless wake-up only means another round. */
static void wait_for(struct signal *signal)
{
    while (!spin_for(signal)) {
        signal->sleeping = true;
        if (!signal->raised)
            sem_wait(&signal->wake);
    }
}

/* Workers compute in the caller's rounding and flush modes, and hand their exception flags back. */
static void *work(void *offer)
{
    const int part = (int)((struct signal *)offer - pool.offers);
    for (;;) {
        wait_for(offer);
        fenv_t unused;
        fesetenv(&pool.callers_mode);
        feholdexcept(&unused);
        pool.task(pool.context, part);
        pool.exceptions |= fetestexcept(FE_ALL_EXCEPT);
        if (--pool.unfinished == 0)
            raise_signals(&pool.finished, 1);
    }
    return NULL;
}

/* A child of fork has the parent's memory but none of its workers. */
static void reset(void)
{
    memset(&pool, 0, sizeof pool);
    sem_init(&pool.finished.wake, 0, 0);
    for (int i = 0; i < MAX_THREADS; i++)
        sem_init(&pool.offers[i].wake, 0, 0);
}

static void set_up(void)
{
    reset();
    pthread_atfork(NULL, NULL, reset);
}

/* Workers inherit the caller's affinity mask, and block all signals: those are for the host's threads. */
static void start_workers(int count)
{
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    for (pthread_t thread; pool.workers < count; pool.workers++) {
        if (pthread_create(&thread, NULL, work, &pool.offers[pool.workers + 1]) != 0)
            break;
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

static void share(pool_task *task, const void *context, int parts)
{
    if (pool.workers < parts - 1)
        start_workers(parts - 1);
    pool.task = task;
    pool.context = context;
    fegetenv(&pool.callers_mode);
    pool.exceptions = 0;
    pool.unfinished = parts;
    raise_signals(&pool.offers[1], parts - 1);

    task(context, 0);
    int done = 1;
    for (int part = parts - 1; part > 0; part--)
        if (take(&pool.offers[part])) {
            task(context, part);
            done++;
        }
    if (atomic_fetch_sub(&pool.unfinished, done) > done)
        wait_for(&pool.finished);
    const int unseen = pool.exceptions & ~fetestexcept(FE_ALL_EXCEPT);
    if (unseen)
        feraiseexcept(unseen);
}

void pool_run(pool_task *task, const void *context, int parts)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    if (atomic_exchange(&pool.busy, true)) {
        /* Another caller has the workers, so the host is keeping the processors busy itself. */
        for (int part = 0; part < parts; part++)
            task(context, part);
        return;
    }
    int cancellation; /* A caller cancelled while it waits would leave the workers its dead stack. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    share(task, context, parts);
    pool.busy = false;
    pthread_setcancelstate(cancellation, NULL);
}
