/* `make ladder`: every step in one interleaved run, one table and one plot. */
#include "bench/commands.h"
#include "bench/common/files.h"
#include "bench/common/options.h"
#include "bench/results/plot.h"
#include "bench/step/compile.h"
#include "summary.h"

enum { MOST_ENTRANTS = 30 };

static struct words chosen_steps(void)
{
    struct words names = option_words("STEPS");
    if (names.count > MOST_ENTRANTS)
        die("STEPS names %zu steps, and the limit is %d.", names.count, MOST_ENTRANTS);
    if (!names.count)
        for (int number = 0; number < STEP_COUNT; number++)
            words_add(&names, format("MMult%d", number));
    return names;
}

/* Builds the steps, and drops those that cannot run here. Returns how many are left. */
static size_t keep_runnable(struct entrant *entrants, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct step *step = &entrants[i].step;
        const char *reason = step_lacks(step) ? format("%s: %s.", step->title, step_lacks(step)) : NULL;
        if (!reason) {
            step_build(step, (struct words){0});
            reason = step_unavailable(step);
        }
        step->name = tagged(step->name);
        if (reason)
            printf("Skipped %s\n", reason);
        else
            entrants[kept++] = entrants[i];
    }
    return kept;
}

static const char *table_of(const struct entrant *entrants, size_t count)
{
    const size_t last = entrants->result.count - 1;
    struct words rows = {0};
    words_add(&rows,
              format("%-12s %7s %9s %9s %9s %9s %6s  %s", "Step", "Threads", "GFLOPS",
                     format("at %.0f", entrants->result.p[last]), "Speed-up", "OpenBLAS", "Peak", "Idea"));
    for (const struct entrant *at = entrants; at < entrants + count; at++) {
        const double mean = geomean(at->result.gflops, at->result.count);
        const bool gpu = equal(fact(&at->result.facts, "device_type"), "GPU");
        words_add(
            &rows,
            format("%-12s %7s %9.1f %9.1f %9s %9s %5.0f%%  %s", at->result.name,
                   gpu ? "GPU" : format("%d", at->threads), mean, at->result.gflops[last],
                   at > entrants ? format("%.2fx", speed_ratio(&at->result, &at[-1].result)) : "-",
                   at->reference.count ? format("%.2fx", speed_ratio(&at->result, &at->reference)) : "-",
                   100 * mean / peak_of(&at->result), step_idea(&at->step)));
    }
    return format("%s\n", words_joined(rows, "\n"));
}

int ladder_command(void)
{
    const struct words names = chosen_steps();
    struct entrant *entrants = allocate(names.count, sizeof *entrants);
    for (size_t i = 0; i < names.count; i++) {
        entrants[i].step = step_named("STEPS", names.items[i]);
        entrants[i].threads = threads_for(&entrants[i].step);
    }
    struct sweep sweep = sweep_from_options();
    sweep.plan.least = 7; /* Neighbouring steps differ by a few per cent. */
    sweep_require_memory(&sweep, names.count + 2);
    finish_options();

    const size_t count = keep_runnable(entrants, names.count);
    if (count == 0)
        die("None of these steps can run here.");
    const struct verdict verdict = measure(&sweep, entrants, count, (struct measure_settings){0});
    if (verdict.fault)
        die("%s\nNo result was written.", verdict.message);

    struct result *results = allocate(count, sizeof *results);
    struct words saved = {0}, written = {0};
    for (size_t i = 0; i < count; i++) {
        results[i] = entrants[i].result;
        save_result(&results[i], results[i].name, &saved);
        if (entrants[i].step.opencl)
            save_result(&entrants[i].offload, entrants[i].offload.name, &saved);
    }
    const char *table = table_of(entrants, count), *name = tagged("ladder");
    write_text(format("%s/%s.txt", output_folder(), name), table);
    print_conditions(&results[count - 1]);
    printf("\n%s\nGFLOPS and ratios are geometric means; the speed-up is over the row before.%s\n", table,
           saved.count > count ? " OpenCL steps are timed with their operands resident." : "");
    words_add(&written, format("%zu output_*.m files, %s.txt", saved.count, name));
    const bool plotted = draw_results(results, count, "Matrix multiplication, step by step", name, &written);
    print_closing(written, results, plotted);
    return 0;
}
