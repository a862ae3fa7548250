#include "sweep.h"

#include "bench/common/machine.h"
#include "bench/common/options.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SIZES = 100000, CLIFF_SIZES = 12, LARGEST = INT_MAX / 2 };

static const struct shape follows_p = {-1, -1, -1, -1, -1, -1};

struct sweep sweep_of_sizes(struct words sizes, const char *option)
{
    struct sweep sweep = {sizes.count, allocate(sizes.count, sizeof(double)), follows_p, .plan = {0}};
    for (size_t i = 0; i < sizes.count; i++) {
        char *end = NULL;
        const long long p = strtoll(sizes.items[i], &end, 10);
        if (*end || p < 1 || p > LARGEST || (i && (double)p <= sweep.sizes[i - 1]))
            die("%s=%s: expected %srising sizes, such as \"100 200 400\".", option, words_joined(sizes, " "),
                equal(option, "SWEEP") ? "cliff, or " : "");
        sweep.sizes[i] = (double)p;
    }
    return sweep;
}

static struct sweep even_sweep(void)
{
    const int first = option_int("PFIRST", 40, 1, LARGEST), last = option_int("PLAST", 800, 1, LARGEST);
    const int increment = option_int("PINC", 8, 1, LARGEST);
    if (last < first)
        die("PLAST=%d is below PFIRST=%d, so there is no size to run.", last, first);
    const int count = (last - first) / increment + 1;
    if (count > MOST_SIZES)
        die("PFIRST=%d to PLAST=%d by PINC=%d is %d sizes, and the limit is %d.", first, last, increment,
            count, MOST_SIZES);
    struct sweep sweep = {.count = (size_t)count, .sizes = allocate((size_t)count, sizeof(double))};
    for (int i = 0; i < count; i++)
        sweep.sizes[i] = first + i * increment;
    return sweep;
}

/* Up to where A alone outgrows the last cache; with a huge cache, where the three matrices do. Sizes are
 * odd multiples of 24: whole tiles, and far from the powers of two, which have troubles of their own. */
static struct sweep cliff_sweep(void)
{
    double cache_doubles = (32 << 20) / 8.0;
    for (int level = 0; level < CACHE_LEVELS; level++)
        if (this_machine()->caches[level].bytes)
            cache_doubles = (double)this_machine()->caches[level].bytes / 8;
    const double first = 120, last = fmax(fmin(fmax(1.15 * sqrt(cache_doubles), 1200), 2800),
                                          1.1 * sqrt(cache_doubles / 3));
    struct sweep sweep = {.count = CLIFF_SIZES, .sizes = allocate(CLIFF_SIZES, sizeof(double))};
    for (int i = 0; i < CLIFF_SIZES; i++) {
        const double p = 24 + 48 * floor(first * pow(last / first, i / (CLIFF_SIZES - 1.0)) / 48);
        sweep.sizes[i] = i ? fmax(p, sweep.sizes[i - 1] + 48) : p;
    }
    return sweep;
}

static int fixed_option(const char *name)
{
    const int value = option_int(name, -1, INT_MIN, LARGEST);
    if (value < 1 && value != -1)
        die("%s=%d: give a positive number, or -1 to follow the sweep.", name, value);
    return value;
}

static void require_rows(const char *name, int ld, char matrix, int rows)
{
    if (ld < rows)
        die("%s=%d is below the %d rows that %c has at the sweep's last size.", name, ld, rows, matrix);
}

struct sweep sweep_from_options(void)
{
    struct sweep sweep = !option_words("SWEEP").count ? even_sweep()
                         : equal(option_text("SWEEP", ""), "cliff")
                             ? cliff_sweep()
                             : sweep_of_sizes(option_words("SWEEP"), "SWEEP");
    sweep.fixed = (struct shape){fixed_option("M"),   fixed_option("N"),   fixed_option("K"),
                                 fixed_option("LDA"), fixed_option("LDB"), fixed_option("LDC")};
    sweep.plan = (struct timing_plan){option_int("NREPEATS", 0, 1, 100000), .least = 3, .seconds = 0.012};
    const struct shape last = shape_at(&sweep, (int)sweep.sizes[sweep.count - 1]);
    require_rows("LDA", last.lda, 'A', last.m);
    require_rows("LDB", last.ldb, 'B', last.k);
    require_rows("LDC", last.ldc, 'C', last.m);
    return sweep;
}

void sweep_require_memory(const struct sweep *sweep, size_t copies_of_c)
{
    const struct shape s = shape_at(sweep, (int)sweep->sizes[sweep->count - 1]);
    const double bytes =
        8.0 * ((double)s.lda * s.k + (double)s.ldb * s.n + (double)copies_of_c * s.ldc * s.n);
    if (bytes > (double)this_machine()->memory_bytes)
        die("At %s the matrices need %s of memory, and this machine has %s.", shape_text(s),
            bytes_text(bytes), bytes_text((double)this_machine()->memory_bytes));
}

static int given_or(int value, int fallback)
{
    return value > 0 ? value : fallback;
}

struct shape shape_at(const struct sweep *sweep, int p)
{
    const struct shape f = sweep->fixed;
    const int m = given_or(f.m, p), n = given_or(f.n, p), k = given_or(f.k, p);
    return (struct shape){m, n, k, given_or(f.lda, m), given_or(f.ldb, k), given_or(f.ldc, m)};
}

const char *sweep_shape_text(const struct sweep *sweep)
{
    static const char *const names[] = {"m", "n", "k", "lda", "ldb", "ldc"};
    const struct shape f = sweep->fixed;
    const int values[] = {f.m, f.n, f.k, f.lda, f.ldb, f.ldc};
    struct words moving = {0}, fixed = {0};
    for (size_t i = 0; i < COUNT(names); i++)
        if (values[i] > 0)
            words_add(&fixed, format("%s = %d", names[i], values[i]));
        else if (i < 3)
            words_add(&moving, names[i]);
    return format("%s%s%s", moving.count ? words_joined(moving, " = ") : "p", fixed.count ? ", with " : "",
                  words_joined(fixed, ", "));
}

int size_outgrowing(const struct sweep *sweep, size_t bytes)
{
    for (int p = 1; bytes && p <= 1000000; p++) {
        const struct shape s = shape_at(sweep, p);
        if (8 * ((double)s.m * s.k + (double)s.k * s.n + (double)s.m * s.n) > (double)bytes)
            return p;
    }
    return 0;
}
