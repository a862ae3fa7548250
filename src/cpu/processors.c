/* How many processors this process may really use.
 *
 * A container often sees every processor of its host but has a quota of a few. Threads beyond the quota
 * spend it early in each period, and then all of them stand still until the next. */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/cpu/settings.h"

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

int usable_processors(void)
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
