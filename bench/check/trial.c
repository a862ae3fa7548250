#include "trial.h"

#include "compare.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A signalling NaN. Reading it poisons a result, and even adding zero to it changes its bits. */
static const uint64_t CANARY = 0x7ff4c0ffee0ddba1;
/* Canaries after a matrix on a device, which has no guard pages. */
enum { DEVICE_MARGIN = 2048 };

/* [ guard | open pages | guard ]. With COLUMN_GUARDS, one run of open pages for each column. */
struct fenced {
    struct matrix matrix;
    char *mapping;
    size_t mapping_bytes;
    double *open;
    size_t open_count, runs; /* doubles in each run; runs are matrix.ld apart */
};

static size_t round_up(size_t x, size_t unit)
{
    return (x + unit - 1) / unit * unit;
}

static struct fenced fence(struct matrix x, enum placement placement, size_t margin)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE) / sizeof(double);
    const bool by_column = placement == COLUMN_GUARDS && span_of(x);
    const size_t used = by_column ? (size_t)x.rows : span_of(x);
    struct fenced f = {.open_count = round_up(used + margin + 1, page),
                       .runs = by_column ? (size_t)x.columns : 1};
    if (by_column)
        x.ld = (int)(f.open_count + page);

    const size_t guard = round_up(16 * ((size_t)x.ld + page), page);
    f.mapping_bytes = (2 * guard + (f.runs - 1) * (size_t)x.ld + f.open_count) * sizeof(double);
    f.mapping = mmap(NULL, f.mapping_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (f.mapping == MAP_FAILED)
        die("Cannot map a matrix: %s.", strerror(errno));
    f.open = (double *)f.mapping + guard;
    for (size_t run = 0; run < f.runs; run++) {
        double *start = f.open + run * (size_t)x.ld;
        if (mprotect(start, f.open_count * sizeof(double), PROT_READ | PROT_WRITE) != 0)
            die("Cannot map a matrix: %s.", strerror(errno));
        for (size_t i = 0; i < f.open_count; i++)
            memcpy(&start[i], &CANARY, sizeof CANARY);
    }

    const size_t slack = f.open_count - used;
    const size_t offsets[PLACEMENTS] = {
        [BEFORE_GUARD] = slack, [UNALIGNED] = 1, [COLUMN_GUARDS] = slack, [ALIGNED_AT_END] = slack / 8 * 8};
    x.data = f.open + offsets[placement];
    f.matrix = x;
    return f;
}

static void require_canary(const struct fenced *f, char name, const double *from, const double *to)
{
    const struct matrix x = f->matrix;
    for (; from < to; from++) {
        uint64_t bits = 0;
        memcpy(&bits, from, sizeof bits);
        if (bits != CANARY) {
            const ptrdiff_t index = from - x.data, j = index < 0 ? 0 : index / x.ld;
            watch_fail(OUT_OF_BOUNDS, "writes out of bounds",
                       format("It wrote to %c(%td,%td), but %c is %d×%d.", name, index - j * x.ld, j, name,
                              x.rows, x.columns));
        }
    }
}

/* Looks at all that is open and not an element. */
static void require_canaries(const struct fenced *f, char name)
{
    const struct matrix x = f->matrix;
    const int columns_in_run = f->runs > 1 ? 1 : x.rows ? x.columns : 0;
    for (size_t run = 0; run < f->runs; run++) {
        const double *start = f->open + run * (size_t)x.ld, *from = start;
        for (int j = (int)run; j < (int)run + columns_in_run; j++) {
            require_canary(f, name, from, element(x, 0, j));
            from = element(x, x.rows, j);
        }
        require_canary(f, name, from, start + f->open_count);
    }
}

static void multiply_resident(const struct resident *device, const struct fenced f[3], struct shape s)
{
    void *buffers[3];
    for (int i = 0; i < 3; i++)
        buffers[i] = device->upload(f[i].open, f[i].open_count);
    device->multiply(s.m, s.n, s.k, buffers[0], s.lda, buffers[1], s.ldb, buffers[2], s.ldc);
    for (int i = 0; i < 3; i++) {
        device->download(buffers[i], f[i].open, f[i].open_count);
        device->release(buffers[i]);
    }
}

static int leading_dimension(int rows, int padding)
{
    return rows + padding > 1 ? rows + padding : 1;
}

static void try_one_way(const struct kernel *kernel, struct trial t, bool resident)
{
    watch_nobody();
    const struct product sizes = product_of((struct shape){t.m, t.n, t.k, leading_dimension(t.m, t.padding),
                                                           leading_dimension(t.k, 2 * t.padding),
                                                           leading_dimension(t.m, 3 * t.padding)});
    const enum placement placement = resident ? AFTER_GUARD : t.placement;
    const size_t margin = resident ? DEVICE_MARGIN : 0;
    const struct fenced f[3] = {fence(sizes.a, placement, margin), fence(sizes.b, placement, margin),
                                fence(sizes.c, placement, margin)};
    const struct product product = {f[0].matrix, f[1].matrix, f[2].matrix};
    const struct matrix before = allocated(sizes.c), expected = allocated(sizes.c);

    const uint64_t seed = ((uint64_t)t.m << 44) ^ ((uint64_t)t.n << 24) ^ ((uint64_t)t.k << 4);
    fill_random(product.a, seed);
    fill_random(product.b, seed + 1);
    fill_random(product.c, seed + 2);
    copy_matrix(before, product.c);
    copy_matrix(expected, product.c);
    plain_multiply(&(struct product){product.a, product.b, expected});

    watch_call(kernel->step, &product);
    if (resident)
        multiply_resident(kernel->resident, f, shape_of(&product));
    else
        kernel_multiply(kernel, &product);

    for (int i = 0; i < 3; i++)
        require_canaries(&f[i], "ABC"[i]);
    require_inputs_intact(&product, seed);
    require_close(product.c, expected, before, error_bound(t.k));
    for (int i = 0; i < 3; i++)
        munmap(f[i].mapping, f[i].mapping_bytes);
    free(before.data);
    free(expected.data);
}

void run_trial(const struct kernel *kernel, struct trial trial)
{
    if (kernel->resident)
        try_one_way(kernel, trial, true);
    try_one_way(kernel, trial, false);
}
