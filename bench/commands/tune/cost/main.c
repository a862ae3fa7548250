/* make fit-cost: measures launches on a GPU, or reads stored ones, and fits libmmult_cl's cost model to them.
 */
#include "fit.h"

#include "bench/base/files.h"
#include "bench/base/text.h"
#include "bench/console/options.h"
#include "bench/host/installation.h"

static void write_constants(const struct cost_model *model, const char *device, const char *path)
{
#define NAMED(method) [method] = #method
    static const char *const methods[METHODS] = {
        NAMED(DOUBLES),    NAMED(NARROW_DOUBLES), NAMED(FLOATS),   NAMED(NARROW_FLOATS), NAMED(HALVES),
        NAMED(HALF_PAIRS), NAMED(NARROW_HALVES),  NAMED(BY_WGMMA), NAMED(BY_GEMV)};
#define FIELD(name) #name, model->name
    const struct {
        const char *name;
        double value;
    } fields[] = {
        {FIELD(l2_latency)},      {FIELD(memory_latency)},   {FIELD(single_warp)}, {FIELD(write_only)},
        {FIELD(memory_byte)},     {FIELD(l2_byte)},          {FIELD(l2_run)},      {FIELD(contention)},
        {FIELD(short_run)},       {FIELD(tensor_maps)},      {FIELD(straddling)},  {FIELD(unaligned_c)},
        {FIELD(unaligned_wait)},  {FIELD(arrival)},          {FIELD(fused_reads)}, {FIELD(partial_byte)},
        {FIELD(partial_latency)}, {FIELD(reduction_launch)}, {FIELD(issuing)},     {FIELD(waiting)},
        {FIELD(sharing)},         {FIELD(low_occupancy)},    {FIELD(streaming)}};
    _Static_assert(sizeof model->prices + COUNT(fields) * sizeof(double) == sizeof *model,
                   "a field is missing");

    const struct output output = output_open(path);
    fprintf(output.file,
            "/* Written by `make fit-cost`, from timings on: %s.\n * cost.h says what each number means. */\n"
            "#include \"src/opencl/cost.h\"\n\nconst struct cost_model fitted_model = {\n"
            "    /* multiply, fragment, copy, update, store, start, iteration */\n",
            replaced(printable(device), "*", ""));
    for (int i = 0; i < METHODS; i++) {
        const struct prices *p = &model->prices[i];
        fprintf(output.file, "    .prices[%s] = {%.3g, %.3g, %.3g, %.3g, %.3g, %.3g, %.3g},\n", methods[i],
                p->multiply, p->fragment, p->copy, p->update, p->store, p->start, p->iteration);
    }
    for (size_t i = 0; i < COUNT(fields); i++)
        fprintf(output.file, "    .%s = %.3g,\n", fields[i].name, fields[i].value);
    fputs("};\n", output.file);
    output_close(output);
}

static void print_verdict(const char *name, struct verdict verdict)
{
    printf("%-8s %8.3f %16.3f %6.3f\n", name, verdict.mean_regret, verdict.high_regret, verdict.worst_regret);
}

int main(int count, char **arguments)
{
    installation_find(arguments[0]);
    options_init(count - 1, (const char *const *)arguments + 1);
    const char *file = option_text("FILES", NULL), *folder = output_folder(), *tag = tag_suffix();
    const struct samples samples = file ? read_samples(file) : measure_samples();
    options_note_unused();
    if (!file) {
        file = format("%s/cost_samples%s.tsv", folder, tag);
        write_samples(&samples, file);
    }
    const struct verdict shipped = judge_model(&samples, &fitted_model);
    if (shipped.shapes == 0)
        die("%s has too few shapes: every fourth is needed to judge the fit.", file);
    printf("%s has %zu launches on %s.\nOn the %zu shapes that the fit does not see, the model's pick takes, "
           "against the fastest:\n\n"
           "          geomean  95th percentile  worst\n",
           file, samples.count, samples.device, shipped.shapes);
    print_verdict("Shipped", shipped);
    const struct cost_model model = fit_model(&samples, fitted_model);
    print_verdict("Fitted", judge_model(&samples, &model));
    const char *path = format("%s/cost_constants%s.c", folder, tag);
    write_constants(&model, samples.device, path);
    printf("\nTo use the new constants, copy %s over src/opencl/cost_constants.c, and build again.\n", path);
    return 0;
}
