#include "compare.h"

#include "bench/common/random.h"
#include "bench/step/watch.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void fill_random(struct matrix x, uint64_t seed)
{
    for (int j = 0; j < x.columns; j++)
        for (int i = 0; i < x.rows; i++)
            *element(x, i, j) = random_real(&seed);
}

void copy_matrix(struct matrix to, struct matrix from)
{
    for (int j = 0; j < from.columns; j++)
        memcpy(element(to, 0, j), element(from, 0, j), (size_t)from.rows * sizeof(double));
}

struct matrix allocated(struct matrix x)
{
    const size_t bytes = ((size_t)x.ld * (size_t)x.columns / 8 + 1) * 64;
    if (!(x.data = aligned_alloc(64, bytes)))
        die("Out of memory: cannot allocate a matrix of %s.", bytes_text((double)bytes));
    memset(x.data, 0, bytes);
    return x;
}

void plain_multiply(const struct product *x)
{
    for (int j = 0; j < x->c.columns; j++)
        for (int p = 0; p < x->a.columns; p++) {
            const double *restrict a = element(x->a, 0, p), b = *element(x->b, p, j);
            double *restrict c = element(x->c, 0, j);
            for (int i = 0; i < x->c.rows; i++)
                c[i] += a[i] * b;
        }
}

/* In any order, a sum of k + 1 terms, each below 1, is off by at most (k + 1)²·ε/2. Both sides may be. */
double error_bound(int k)
{
    return (k + 1.0) * (k + 2.0) * DBL_EPSILON;
}

/* The wrong elements: how many, and the box around them. */
struct damage {
    size_t count, overwritten, untouched, not_finite;
    int first_i, first_j, top, bottom, left, right;
};

static const char *range_text(int first, int last, int length, const char *noun)
{
    if (first == 0 && last == length - 1)
        return NULL;
    if (last == length - 1)
        return first == last ? format("the last %s", noun)
                             : format("the last %d %ss", last - first + 1, noun);
    return first == last ? format("%s %d", noun, first) : format("%ss %d to %d", noun, first, last);
}

static const char *describe(struct damage damage, struct matrix c, struct matrix expected)
{
    const char *rows = range_text(damage.top, damage.bottom, c.rows, "row");
    const char *columns = range_text(damage.left, damage.right, c.columns, "column");
    const char *where = rows && columns ? format("%s and %s", rows, columns) : rows ? rows : columns;
    const double got = *element(c, damage.first_i, damage.first_j);
    const double wanted = *element(expected, damage.first_i, damage.first_j);
    const bool near = fabs(got - wanted) < 1e-4;
    const char *cause = "";
    if (damage.not_finite)
        cause = "\n  NaN or Inf usually comes from memory outside the matrices, or from a buffer that was "
                "never set.";
    else if (damage.overwritten == damage.count)
        cause = "\n  C was overwritten instead of added to: the contract is C += A·B.";
    else if (damage.untouched == damage.count)
        cause = "\n  Those elements were never updated.";
    else if (near)
        cause = "\n  That is close, but beyond a double's rounding: is a float involved?";
    return format("C(%d,%d) is %.*g, expected %.*g. %zu of %zu elements are wrong%s%s.%s", damage.first_i,
                  damage.first_j, near ? 17 : 6, got, near ? 17 : 6, wanted, damage.count,
                  (size_t)c.rows * (size_t)c.columns, where ? ", all in " : "", where ? where : "", cause);
}

double require_close(struct matrix c, struct matrix expected, struct matrix before, double bound)
{
    struct damage damage = {.top = INT_MAX, .left = INT_MAX};
    double largest = 0;
    for (int j = 0; j < c.columns; j++)
        for (int i = 0; i < c.rows; i++) {
            const double got = *element(c, i, j), wanted = *element(expected, i, j),
                         error = fabs(got - wanted);
            if (error <= bound) { /* false for NaN */
                largest = error > largest ? error : largest;
                continue;
            }
            if (damage.count++ == 0) {
                damage.first_i = i;
                damage.first_j = damage.left = j;
            }
            damage.top = i < damage.top ? i : damage.top;
            damage.bottom = i > damage.bottom ? i : damage.bottom;
            damage.right = j;
            damage.not_finite += isfinite(got) ? 0U : 1U;
            damage.untouched += got == *element(before, i, j);
            damage.overwritten += fabs(got + *element(before, i, j) - wanted) <= 2 * bound;
        }
    if (damage.count)
        watch_fail(WRONG, "wrong result", describe(damage, c, expected));
    return largest;
}

static void require_intact(struct matrix x, char name, uint64_t seed)
{
    for (int j = 0; j < x.columns; j++)
        for (int i = 0; i < x.rows; i++) {
            const double was = random_real(&seed);
            if (*element(x, i, j) != was)
                watch_fail(WRONG, format("changes %c", name),
                           format("%c(%d,%d) was %g and is now %g. Only C may be written.", name, i, j, was,
                                  *element(x, i, j)));
        }
}

void require_inputs_intact(const struct product *product, uint64_t seed)
{
    require_intact(product->a, 'A', seed);
    require_intact(product->b, 'B', seed + 1);
}
