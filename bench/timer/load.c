#include "timer.h"

#include <math.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

/* Cores' worth of shortfall that count, and the least time that the kernel's ticks can be trusted for. */
static const double SHORTFALL = 0.25, LEAST_SECONDS = 0.08;

static double seconds_used(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/* On the processors that we may use, whatever time is neither idle nor ours is someone else's. */
struct load load_now(void)
{
    struct load load = {seconds_now(),
                        .by_others = -seconds_used(RUSAGE_SELF) - seconds_used(RUSAGE_CHILDREN)};
#ifdef __linux__
    enum { IDLE = 4, WAITING = 5, STOLEN = 8 }; /* among the words of a line */
    cpu_set_t allowed;
    FILE *file = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? fopen("/proc/stat", "r") : NULL;
    for (char line[400]; file && fgets(line, sizeof line, file) && starts_with(line, "cpu");) {
        const struct words words = words_of(line);
        int processor = 0;
        if (!parse_int(words.items[0] + 3, 0, CPU_SETSIZE - 1, &processor) ||
            !CPU_ISSET((size_t)processor, &allowed))
            continue;
        load.processors++;
        for (size_t i = 1; i <= STOLEN && i < words.count; i++)
            load.by_others +=
                i == IDLE || i == WAITING ? 0 : strtod(words.items[i], NULL) / (double)sysconf(_SC_CLK_TCK);
    }
    if (file)
        fclose(file);
#endif
    return load;
}

bool was_busy(struct load before, int threads)
{
    if (getenv("MMULT_IGNORE_LOAD"))
        return false;
    const struct load now = load_now();
    const double seconds = now.at - before.at, spare = fmax(now.processors - threads, 0) * seconds;
    const double taken = now.by_others - before.by_others - spare;
    return now.processors && taken > fmax(SHORTFALL * seconds, LEAST_SECONDS * sqrt(now.processors / 2.0));
}
