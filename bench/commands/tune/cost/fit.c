/* Levenberg-Marquardt least squares on the logarithms of both the times and the constants, which keeps those
 * positive. */
#include "fit.h"

#include "bench/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The last unknown is the time of an empty launch, which the model leaves out. */
enum {
    CONSTANTS = sizeof(struct cost_model) / sizeof(double),
    UNKNOWNS = CONSTANTS + 1,
    MOST_ITERATIONS = 40
};

/* Only the order of a shape's launches matters, so most of an error that they all have in common is forgiven.
 */
static const double FORGIVEN = 0.75;
/* Errors beyond this count in proportion, and not squared (Huber's loss). */
static const double OUTLIER = 0.03;
/* The price of changing a constant by a factor of e. It holds those in place that no sample tests. */
static const double STIFFNESS = 0.001;

struct unknowns {
    double x[UNKNOWNS];
};

static struct cost_model model_of(const struct unknowns *unknowns)
{
    struct cost_model model;
    memcpy(&model, unknowns->x, sizeof model);
    return model;
}

static double cost_of(const struct sample *sample, const struct cost_model *model)
{
    if (!is_allowed(&sample->tiling, &sample->product, sample->constraints))
        return INFINITY;
    return choice_cost(model, &sample->tiling, &sample->product, sample->split, sample->constraints);
}

static size_t end_of_shape(const struct samples *samples, size_t first)
{
    size_t end = first;
    while (end < samples->count && samples->items[end].shape == samples->items[first].shape)
        end++;
    return end;
}

static double least_time(const struct samples *samples, size_t first, size_t end)
{
    double least = INFINITY;
    for (size_t i = first; i < end; i++)
        least = fmin(least, samples->items[i].microseconds);
    return least;
}

/* A launch counts the less, the further it is behind its shape's fastest. */
static void find_residuals(const struct samples *samples, const struct unknowns *unknowns, double *residuals)
{
    const struct cost_model model = model_of(unknowns);
    for (size_t first = 0, end; first < samples->count; first = end) {
        end = end_of_shape(samples, first);
        const double least = least_time(samples, first, end);
        double common = 0, weights = 0;
        for (size_t i = first; i < end; i++) {
            const struct sample *s = &samples->items[i];
            const double weight = pow(least / s->microseconds, 4);
            const double cost = gemm_cost(&model, &s->tiling, &s->product, s->split, s->constraints);
            residuals[i] = log((cost + unknowns->x[CONSTANTS]) / s->microseconds);
            common += weight * residuals[i];
            weights += weight;
        }
        for (size_t i = first; i < end; i++) {
            const double error = residuals[i] - FORGIVEN * common / weights;
            const double loss = fabs(error) < OUTLIER ? error * error : OUTLIER * (2 * fabs(error) - OUTLIER);
            residuals[i] = is_held_out(&samples->items[i])
                               ? 0
                               : copysign(sqrt(loss), error) * pow(least / samples->items[i].microseconds, 2);
        }
    }
}

static double drift(const struct unknowns *now, const struct unknowns *start, int u)
{
    return start->x[u] > 0 ? log(now->x[u] / start->x[u]) : 0;
}

static double dot(const double *x, const double *y, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static double loss_of(const struct samples *samples, const struct unknowns *now, const struct unknowns *start,
                      double *residuals)
{
    find_residuals(samples, now, residuals);
    double loss = dot(residuals, residuals, samples->count);
    for (int u = 0; u < UNKNOWNS; u++)
        loss += STIFFNESS * pow(drift(now, start, u), 2);
    return loss;
}

/* The normal equations, with their right-hand side as the last column. */
struct equations {
    double a[UNKNOWNS][UNKNOWNS + 1];
};

static void linearise(const struct samples *samples, const struct unknowns *now, const struct unknowns *start,
                      struct equations *equations)
{
    static const double STEP = 1e-4;
    const struct scope scope = scope_open();
    const size_t count = samples->count;
    double *residuals = allocate(count, sizeof(double)), *slopes = allocate(UNKNOWNS * count, sizeof(double));
    find_residuals(samples, now, residuals);
    for (int u = 0; u < UNKNOWNS; u++) {
        struct unknowns moved = *now;
        moved.x[u] *= exp(STEP);
        double *slope = slopes + (size_t)u * count;
        find_residuals(samples, &moved, slope);
        for (size_t i = 0; i < count; i++)
            slope[i] = (slope[i] - residuals[i]) / STEP;
        for (int v = 0; v <= u; v++)
            equations->a[u][v] = equations->a[v][u] = dot(slope, slopes + (size_t)v * count, count);
        equations->a[u][u] += STIFFNESS;
        equations->a[u][UNKNOWNS] = -dot(slope, residuals, count) - STIFFNESS * drift(now, start, u);
    }
    scope_close(scope);
}

/* Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting. */
static struct unknowns damped_step(struct equations equations, double damping, struct unknowns from)
{
    for (int u = 0; u < UNKNOWNS; u++)
        equations.a[u][u] += damping;
    for (int u = 0; u < UNKNOWNS; u++)
        for (int row = 0; row < UNKNOWNS; row++) {
            const double factor = row == u ? 0 : equations.a[row][u] / equations.a[u][u];
            for (int column = u; column <= UNKNOWNS; column++)
                equations.a[row][column] -= factor * equations.a[u][column];
        }
    for (int u = 0; u < UNKNOWNS; u++)
        from.x[u] *= exp(equations.a[u][UNKNOWNS] / equations.a[u][u]);
    return from;
}

struct cost_model fit_model(const struct samples *samples, struct cost_model start)
{
    struct unknowns first = {.x[CONSTANTS] = 10};
    memcpy(first.x, &start, sizeof start);
    struct unknowns best = first;
    struct equations *equations = allocate(1, sizeof *equations);
    double *residuals = allocate(samples->count, sizeof(double));
    double least = loss_of(samples, &best, &first, residuals), damping = 0.1, before = INFINITY;
    for (int iteration = 0; iteration < MOST_ITERATIONS && least < 0.9995 * before; iteration++) {
        before = least;
        linearise(samples, &best, &first, equations);
        while (least == before && damping < 1e6) {
            const struct unknowns tried = damped_step(*equations, damping, best);
            const double loss = loss_of(samples, &tried, &first, residuals);
            damping *= loss < least ? 0.3 : 4;
            if (loss < least) {
                least = loss;
                best = tried;
            }
        }
    }
    return model_of(&best);
}

static int ascending(const void *x, const void *y)
{
    return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

struct verdict judge_model(const struct samples *samples, const struct cost_model *model)
{
    double *regrets = allocate(samples->count + 1, sizeof(double));
    size_t count = 0;
    for (size_t first = 0, end; first < samples->count; first = end) {
        end = end_of_shape(samples, first);
        const struct sample *picked = &samples->items[first];
        for (size_t i = first; i < end; i++)
            if (cost_of(&samples->items[i], model) < cost_of(picked, model))
                picked = &samples->items[i];
        if (is_held_out(picked))
            regrets[count++] = picked->microseconds / least_time(samples, first, end);
    }
    if (count == 0)
        return (struct verdict){0};
    qsort(regrets, count, sizeof *regrets, ascending);
    double logs = 0;
    for (size_t i = 0; i < count; i++)
        logs += log(regrets[i]);
    return (struct verdict){count, exp(logs / (double)count), regrets[count * 95 / 100], regrets[count - 1]};
}
