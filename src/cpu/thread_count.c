/* How many threads to use: what the program or the environment asks for, else the processors that this
 * process may really use.
 *
 * A container often sees every processor of its host but has a quota of a few. Threads beyond the quota
 * spend it early in each period, and then all of them stand still until the next. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/cpu/pool.h"
#include "src/cpu/product.h"
#include "src/include/mmult.h"
#include "src/tuning/sources.h"

enum { LINE_SIZE = 2048, MAX_PROCESSORS = 8192 };

static long processors_in_mask(void)
{
    cpu_set_t mask[MAX_PROCESSORS / CPU_SETSIZE];
    return sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
}

/* The number at `index` in the file's first line. It is not positive if absent, "max" or "-1". */
static long number_in(const char *folder, const char *name, int index)
{
    char text[2 * LINE_SIZE];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    char *rest = fgets(text, sizeof text, file);
    fclose(file);
    long number = 0;
    for (int i = 0; rest && i <= index; i++)
        number = strtol(rest, &rest, 10);
    return number;
}

/* In processors, rounded up. */
static long quota_of(const char *folder, bool unified)
{
    const long quota = number_in(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const long period = unified ? number_in(folder, "cpu.max", 1) : number_in(folder, "cpu.cfs_period_us", 0);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : LONG_MAX;
}

/* Every ancestor's quota binds too. Walking up also finds a container's own group, which is mounted at
 * the root whatever its path on the host. */
static long least_quota(const char *group, bool unified)
{
    const char *root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    char folder[LINE_SIZE + sizeof "/sys/fs/cgroup/cpu"];
    snprintf(folder, sizeof folder, "%s%s", root, group);
    long least = quota_of(folder, unified);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        least = min(least, quota_of(folder, unified));
    }
    return least;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

static int usable_processors(void)
{
    long count = processors_in_mask();
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return (int)count;
    /* "4:cpu,cpuacct:/path" in version 1, and "0::/path" in version 2. */
    for (char line[LINE_SIZE]; fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        const bool unified = group && !*controllers;
        if (group && (unified || lists_cpu(controllers)))
            count = min(count, least_quota(group, unified));
    }
    fclose(groups);
    return (int)count;
}

/* The count in a variable, or 0. OpenMP allows a list such as "4,2", whose first is the outer level. */
static int threads_in(const char *variable)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return 0;
    char *rest;
    const long count = strtol(text, &rest, 10);
    rest += strspn(rest, " \t\r");
    if (count > 0 && (!*rest || *rest == ','))
        return (int)min(count, MAX_THREADS);
    tuning_log("mmult: %s=%s is not a positive whole number; passed over", variable, text);
    return 0;
}

static int find_default_threads(void)
{
    const int callers_errno = errno;
    int count = threads_in("MMULT_NUM_THREADS");
    if (count == 0)
        count = threads_in("OMP_NUM_THREADS");
    if (count == 0)
        count = (int)min(usable_processors(), MAX_THREADS);
    errno = callers_errno;
    return count;
}

static atomic_int requested_threads, default_threads; /* 0 while not known */

static void forget_default_threads(void)
{
    default_threads = 0;
}

/* A child of fork is often given processors of its own. */
__attribute__((constructor)) static void count_again_after_fork(void)
{
    pthread_atfork(NULL, NULL, forget_default_threads);
}

void mmult_set_num_threads(int count)
{
    requested_threads = (int)max(0, min(count, MAX_THREADS));
    forget_default_threads();
}

int mmult_get_num_threads(void)
{
    int count = requested_threads;
    if (count == 0)
        count = default_threads;
    if (count == 0)
        default_threads = count = find_default_threads();
    return count;
}
