#include "session.h"

#include "bench/check/compare.h"
#include "bench/common/progress.h"
#include "bench/common/random.h"
#include "peak.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* One curve at one size. All share A and B; each adds to a C of its own. */
struct runner {
    struct curve *curve;
    struct kernel kernel;
    struct product product;
    void *buffers[3]; /* A, B and C on the device, for a resident curve */
    long calls;
    double *nudges; /* For each row of A, the sum of what was added to its first element. */
    uint64_t seed;
};

static void prepare(void *context)
{
    const struct runner *runner = context;
    kernel_configure(&runner->kernel, runner->curve->threads);
    watch_call(runner->curve->step, &runner->product);
}

static void call(void *context)
{
    struct runner *runner = context;
    runner->calls++;
    if (runner->curve->resident) {
        const struct shape s = shape_of(&runner->product);
        runner->kernel.resident->multiply(s.m, s.n, s.k, runner->buffers[0], s.lda, runner->buffers[1], s.ldb,
                                          runner->buffers[2], s.ldc);
    } else {
        kernel_multiply(&runner->kernel, &runner->product);
    }
}

/* No two calls get the same A, so no earlier answer can be reused. */
static void call_with_nudged_input(void *context)
{
    struct runner *runner = context;
    const int i = random_int(&runner->seed, 0, runner->product.a.rows - 1);
    double *victim = element(runner->product.a, i, 0);
    const double usual = *victim;
    *victim = random_real(&runner->seed);
    runner->nudges[i] += *victim - usual;
    call(runner);
    *victim = usual;
}

static struct matrix current_c(const struct runner *runner)
{
    if (runner->curve->resident)
        runner->kernel.resident->download(runner->buffers[2], runner->product.c.data,
                                          span_of(runner->product.c));
    return runner->product.c;
}

static void set_up(struct runner *runner, struct product inputs)
{
    runner->product = (struct product){inputs.a, inputs.b, allocated(inputs.c)};
    runner->calls = 0;
    runner->nudges = allocate((size_t)inputs.a.rows, sizeof(double));
    copy_matrix(runner->product.c, inputs.c);
    watch_call(runner->curve->step, &runner->product);
    const struct matrix operands[] = {inputs.a, inputs.b, inputs.c};
    for (size_t i = 0; i < COUNT(operands) && runner->curve->resident; i++)
        runner->buffers[i] = runner->kernel.resident->upload(operands[i].data, span_of(operands[i]));
}

static void tear_down(const struct runner *runner)
{
    for (size_t i = 0; i < COUNT(runner->buffers) && runner->curve->resident; i++)
        runner->kernel.resident->release(runner->buffers[i]);
    free(runner->product.c.data);
}

/* The timed calls count too: after N calls, C must have gained N products. Its elements have then grown
 * N times, and been rounded N times as often. */
static void require_every_call_counted(const struct runner *runner, struct matrix before,
                                       struct matrix expected)
{
    watch_call(runner->curve->step, &runner->product);
    const struct matrix c = current_c(runner);
    const double calls = (double)runner->calls,
                 bound = calls * calls * error_bound(runner->product.a.columns);
    for (int j = 0; j < c.columns; j++)
        for (int i = 0; i < c.rows; i++) {
            const double start = *element(before, i, j),
                         wanted = start + calls * (*element(expected, i, j) - start) +
                                  runner->nudges[i] * *element(runner->product.b, 0, j);
            if (!(fabs(*element(c, i, j) - wanted) <= bound))
                watch_fail(REPEATS, "wrong result on repeated calls",
                           format("The first call was right, but after %ld, C(%d,%d) is %g, expected %g.\n"
                                  "  Look for a race, or for work that is skipped or kept between calls.",
                                  runner->calls, i, j, *element(c, i, j), wanted));
        }
}

static void measure_size(const struct session *session, struct runner *runners,
                         const struct kernel *reference, size_t index)
{
    watch_nobody();
    const int p = (int)session->sweep->sizes[index];
    const struct shape shape = shape_at(session->sweep, p);
    const struct product sizes = product_of(shape);
    const struct product inputs = {allocated(sizes.a), allocated(sizes.b), allocated(sizes.c)};
    const struct matrix expected = allocated(sizes.c);
    const uint64_t seed = (uint64_t)p << 8;
    fill_random(inputs.a, seed);
    fill_random(inputs.b, seed + 1);
    fill_random(inputs.c, seed + 2);
    copy_matrix(expected, inputs.c);
    if (session->plain_reference)
        plain_multiply(&(struct product){inputs.a, inputs.b, expected});
    else
        kernel_multiply(reference, &(struct product){inputs.a, inputs.b, expected});

    /* The call that is checked is also the warm-up. Its time only plans the samples. */
    struct contender *contenders = allocate(session->count, sizeof *contenders);
    for (size_t i = 0; i < session->count; i++) {
        struct runner *runner = &runners[i];
        struct curve *curve = runner->curve;
        set_up(runner, inputs);
        prepare(runner);
        const double start = seconds_now();
        call(runner);
        contenders[i] = (struct contender){
            .call = session->settings.vary_inputs && !curve->resident ? call_with_nudged_input : call,
            .context = runner,
            .prepare = prepare,
            .best = seconds_now() - start,
            .threaded = curve->threads > 1 || curve->step->opencl};
        /* An OpenCL call that is the first, or far slower than at the last size, compiled a kernel. */
        if (curve->step->opencl &&
            (index == 0 || flops_of(shape) / contenders[i].best < 1e8 * curve->gflops[index - 1]))
            contenders[i].best = 0;
        require_inputs_intact(&runner->product, seed);
        curve->error[index] = require_close(current_c(runner), expected, inputs.c, error_bound(shape.k));
    }

    time_interleaved(contenders, session->count, session->sweep->plan);
    for (size_t i = 0; i < session->count; i++) {
        require_every_call_counted(&runners[i], inputs.c, expected);
        runners[i].curve->gflops[index] = flops_of(shape) / contenders[i].best / 1e9;
        runners[i].curve->spread[index] = contenders[i].median / contenders[i].best;
        tear_down(&runners[i]);
    }
    free(inputs.a.data);
    free(inputs.b.data);
    free(inputs.c.data);
    free(expected.data);
}

static bool on_gpu(const struct curve *curve)
{
    return curve->step->opencl && !curve->device.is_cpu;
}

static void require_room_on_device(const struct session *session, const struct curve *curve)
{
    const struct shape shape =
        shape_at(session->sweep, (int)session->sweep->sizes[session->sweep->count - 1]);
    const struct product x = product_of(shape);
    const double a = 8.0 * (double)span_of(x.a), b = 8.0 * (double)span_of(x.b),
                 c = 8.0 * (double)span_of(x.c);
    /* The resident operands, and the copies that MY_MMult transfers. */
    if (2 * (a + b + c) > curve->device.memory_bytes ||
        fmax(a, fmax(b, c)) > curve->device.largest_buffer_bytes)
        watch_fail(UNAVAILABLE,
                   format("the matrices at %s do not fit in the device's memory", shape_text(shape)),
                   format("It has %s, in buffers of at most %s.", bytes_text(curve->device.memory_bytes),
                          bytes_text(curve->device.largest_buffer_bytes)));
}

/* A machine's speed drifts, so the CPU's peak is sampled all through the sweep, and the best counts. */
static void sample_peaks(struct session *session, const struct runner *runners, bool first)
{
    watch_nobody();
    for (size_t i = 0; i < session->count && !session->settings.step_only; i++) {
        struct curve *curve = &session->curves[i];
        const struct curve *twin = session->curves;
        while (twin->threads != curve->threads || on_gpu(twin) != on_gpu(curve))
            twin++;
        if (twin < curve) {
            curve->peak = twin->peak;
            curve->tensor_peak = twin->tensor_peak;
        } else if (!on_gpu(curve)) {
            curve->peak =
                fmax(curve->peak, measure_peak(session->peak_probe, curve->threads, first ? 20 : 1));
        } else if (first) {
            curve->peak = runners[i].kernel.resident->peak(false);
            curve->tensor_peak = runners[i].kernel.resident->peak(true);
        }
    }
}

/* Small sizes take about the same time each, and large ones go by their flops. */
static double cost_of(const struct sweep *sweep, size_t index)
{
    return flops_of(shape_at(sweep, (int)sweep->sizes[index])) + 1e8;
}

void run_session(void *context)
{
    struct session *session = context;
    const struct sweep *sweep = session->sweep;
    static struct step openblas;
    struct kernel reference = {0};
    if (session->with_openblas && step_lookup("OpenBLAS", &openblas)) {
        reference = kernel_load(&openblas, session->curves[0].threads);
        snprintf(session->reference, sizeof session->reference, "%s", reference.blas.version);
    }

    struct runner *runners = allocate(session->count, sizeof *runners);
    for (size_t i = 0; i < session->count; i++) {
        struct curve *curve = &session->curves[i];
        runners[i] = (struct runner){.curve = curve, .kernel = kernel_load(curve->step, curve->threads)};
        curve->device = runners[i].kernel.device;
        snprintf(curve->library, sizeof curve->library, "%s",
                 curve->step->source ? "" : runners[i].kernel.blas.version);
        if (curve->step->opencl)
            require_room_on_device(session, curve);
    }

    double total = 0, done = 0;
    for (size_t index = 0; index < sweep->count; index++)
        total += cost_of(sweep, index);
    sample_peaks(session, runners, true);
    progress_start();
    for (size_t index = 0; index < sweep->count; index++) {
        if (!session->settings.quiet)
            progress_show(done / total, format("p = %.0f", sweep->sizes[index]));
        measure_size(session, runners, &reference, index);
        sample_peaks(session, runners, false);
        done += cost_of(sweep, index);
    }
    progress_clear();
}
