#include "session.h"

#include "bench/common/machine.h"
#include "bench/step/compile.h"
#include "config.h"

#include <time.h>

static void add_curve(struct session *session, const struct step *step, int threads, bool resident)
{
    const size_t sizes = session->sweep->count;
    double *numbers = shared_memory(3 * sizes * sizeof *numbers);
    struct curve *curve = &session->curves[session->count++];
    *curve = (struct curve){.step = step,
                            .threads = threads,
                            .resident = resident,
                            .gflops = numbers,
                            .error = numbers + sizes,
                            .spread = numbers + 2 * sizes};
}

static const struct curve *openblas_curve(const struct session *session, int threads)
{
    for (size_t i = 0; i < session->count; i++)
        if (session->curves[i].step->kind == OPENBLAS && session->curves[i].threads == threads)
            return &session->curves[i];
    return NULL;
}

static const char *fixed_text(const struct sweep *sweep)
{
    const struct shape f = sweep->fixed;
    return format("%d %d %d %d %d %d", f.m, f.n, f.k, f.lda, f.ldb, f.ldc);
}

static void add_hardware(struct facts *facts, const struct sweep *sweep, const struct curve *curve)
{
    double sizes[CACHE_LEVELS], outgrown[CACHE_LEVELS];
    for (int level = 0; level < CACHE_LEVELS; level++) {
        sizes[level] = (double)this_machine()->caches[level].bytes;
        outgrown[level] = size_outgrowing(sweep, this_machine()->caches[level].bytes);
    }
    fact_add(facts, "cpu", this_machine()->cpu);
    fact_add(facts, "cache_bytes", format("%.0f %.0f %.0f", sizes[0], sizes[1], sizes[2]));
    fact_add(facts, "outgrows_caches_at", numbers_text(outgrown, CACHE_LEVELS));
    if (curve->step->opencl) {
        fact_add(facts, "device", curve->device.name);
        fact_add(facts, "device_type", curve->device.is_cpu ? "CPU" : "GPU");
        fact_add(facts, "device_driver", curve->device.driver);
        fact_add(facts, "timing", curve->resident ? "resident" : "offload");
    }
    fact_add(facts, "threads", format("%d", curve->threads));
    fact_add(facts, "peak_gflops", format("%.1f", curve->peak));
    if (curve->tensor_peak > 0)
        fact_add(facts, "tensor_peak_gflops", format("%.1f", curve->tensor_peak));
}

static struct result result_of(const struct session *session, const struct curve *curve)
{
    const struct sweep *sweep = session->sweep;
    const struct step *step = curve->step;
    struct result result = {.name = step->opencl && !curve->resident ? format("%s_offload", step->name)
                                                                     : step->name,
                            .count = sweep->count,
                            .p = sweep->sizes,
                            .gflops = curve->gflops,
                            .error = curve->error};
    struct facts *facts = &result.facts;
    char date[16];
    strftime(date, sizeof date, "%Y-%m-%d", localtime(&(time_t){time(NULL)}));
    fact_add(facts, "format", "1");
    fact_add(facts, "date", date);
    add_hardware(facts, sweep, curve);
    if (step->source) {
        fact_add(facts, "compiler", CONFIG_COMPILER_VERSION);
        fact_add(facts, "flags", step->flags);
        fact_add(facts, "binary", step->binary);
    } else {
        fact_add(facts, "library", curve->library);
    }
    fact_add(facts, "shape", sweep_shape_text(sweep));
    fact_add(facts, "m_n_k_lda_ldb_ldc", fixed_text(sweep));
    fact_add(facts, "median_over_best_time", format("%.3f", geomean(curve->spread, sweep->count)));
    fact_add(facts, "checked_against", session->plain_reference ? "a plain loop" : "OpenBLAS");
    const struct curve *reference = openblas_curve(session, curve->threads);
    if (reference) {
        fact_add(facts, "reference", session->reference);
        fact_add(facts, "reference_gflops", numbers_text(reference->gflops, sweep->count));
    }
    return result;
}

struct verdict measure(const struct sweep *sweep, struct entrant *entrants, size_t count,
                       struct measure_settings settings)
{
    static struct step openblas;
    static bool installed;
    if (!openblas.name)
        installed = step_lookup("OpenBLAS", &openblas) && !step_unavailable(&openblas);

    struct session *session = shared_memory(sizeof *session + 3 * count * sizeof(struct curve));
    *session = (struct session){sweep, settings, settings.step_only ? NULL : build_probe("peak", false),
                                .with_openblas = installed, .plain_reference = !installed};
    for (const struct entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        if (entrant->step.opencl)
            add_curve(session, &entrant->step, entrant->threads, true);
        add_curve(session, &entrant->step, entrant->threads, false);
    }
    /* Nothing is checked against itself. */
    session->plain_reference |= entrants[0].step.kind == OPENBLAS;
    for (size_t i = 0; i < count && installed && !settings.step_only; i++)
        if (!openblas_curve(session, entrants[i].threads))
            add_curve(session, &openblas, entrants[i].threads, false);
    sweep_require_memory(sweep, session->count + 2);

    const struct verdict verdict = run_watched(run_session, session, settings.limits);
    const struct curve *curve = session->curves;
    for (struct entrant *entrant = entrants; entrant < entrants + count && !verdict.fault; entrant++) {
        entrant->result = result_of(session, curve++);
        if (entrant->step.opencl)
            entrant->offload = result_of(session, curve++);
        if (openblas_curve(session, entrant->threads))
            entrant->reference = result_of(session, openblas_curve(session, entrant->threads));
    }
    return verdict;
}

bool same_conditions(const struct result *result, const struct sweep *sweep, int threads)
{
    bool same = equal(fact(&result->facts, "cpu"), this_machine()->cpu) &&
                equal(fact(&result->facts, "threads"), format("%d", threads)) &&
                equal(fact(&result->facts, "m_n_k_lda_ldb_ldc"), fixed_text(sweep)) &&
                result->count == sweep->count;
    for (size_t i = 0; same && i < sweep->count; i++)
        same = result->p[i] == sweep->sizes[i];
    return same;
}

double speed_ratio(const struct result *a, const struct result *b)
{
    return geomean(a->gflops, a->count) / geomean(b->gflops, b->count);
}
