#include "samples.h"

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/base/text.h"
#include "bench/candidate/opencl/choice.h"
#include "bench/console/options.h"
#include "bench/timer/timer.h"
#include "src/opencl/planning.h"

#include <limits.h>
#include <math.h>

enum { OPERANDS = 3, BUFFER_BYTES = 1 << 30, LARGEST_SIDE = 65536, SPLITS_TIMED = 3 };
enum { ROUNDS = 3, ROUNDS_IF_SHORT = 11, SHORT_CALL = 60 }; /* the last in µs */

/* A launch is timed if it is expected to take under twice the best's time. Both count the 10 µs of any call.
 */
static const double WORST_RATIO = 2, ANY_CALL = 10, LONGEST_CALL = 1500;

struct bench {
    struct device device;
    struct engine *engine;
    cl_mem operands[OPERANDS];
    struct scratch scratch;
    struct samples samples;
};

static void require(int status)
{
    if (status != MMULT_CL_SUCCESS)
        die("A launch failed: %s.", mmult_cl_status_text(status));
}

/* Zeros would draw less power, and so run faster, than real data. These bits are a number under 1 in every
 * type. */
static cl_mem new_buffer(const struct device *device, size_t bytes, bool zeros)
{
    uint16_t pattern[64];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT(pattern); i++)
        pattern[i] = zeros ? 0 : (random_bits(&seed) & 0x87ff) | 0x3000;
    cl_int status;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    require(status);
    require(clEnqueueFillBuffer(device->queue, buffer, pattern, sizeof pattern, 0, bytes, 0, NULL, NULL));
    return buffer;
}

static size_t log_uniform(uint64_t *seed, double least, double most)
{
    return (size_t)(least * pow((most + 1) / least, (random_real(seed) + 1) / 2));
}

/* A quarter are cubes, an eighth have a large C and a small k, and the rest have any sides. Half are aligned.
 */
static struct product random_product(uint64_t *seed, enum precision precision, const char *transposes)
{
    const int family = random_int(seed, 0, 7);
    size_t sides[3];
    for (int i = 0; i < 3; i++)
        sides[i] = family < 2    ? (i ? sides[0] : log_uniform(seed, 200, 8192))
                   : family == 2 ? (i < 2 ? log_uniform(seed, 1024, 10000) : log_uniform(seed, 1, 128))
                                 : log_uniform(seed, 1, LARGEST_SIDE);
    const size_t multiple = (const size_t[]){1, 1, 8, 64}[random_int(seed, 0, 3)];
    for (int i = 0; i < 3; i++)
        sides[i] = rounded_up(sides[i], sides[i] > multiple ? multiple : smaller(multiple, 8));
    struct product product = {precision,
                              sides[0],
                              sides[1],
                              sides[2],
                              1,
                              {1, 0},
                              {random_int(seed, 0, 1), 0},
                              .a.k_major = transposes[0] == 't',
                              .b.k_major = transposes[1] == 'n',
                              .c.ld = sides[0]};
    const bool padded = precision == PRECISION_H && random_int(seed, 0, 1);
    product.a.ld = padded ? padding_of(&product, 0).to_rows : move_of(&product, 0).rows;
    product.b.ld = padded ? padding_of(&product, 1).to_rows : move_of(&product, 1).rows;
    return product;
}

static bool fits_buffers(const struct product *p)
{
    const size_t most =
        larger(p->m * p->n, larger(p->a.ld * move_of(p, 0).columns, p->b.ld * move_of(p, 1).columns));
    return most * (size_t)element_bytes(p->precision) <= BUFFER_BYTES;
}

/* One way to run the product that is being timed. */
struct launch {
    const struct bench *bench;
    struct sample sample;
    struct gemm_launch gemm;
};

struct launches {
    size_t count;
    struct launch items[MOST_TILINGS * (1 + 2 * MOST_SPLITS)];
};

static void add_launch(struct launches *launches, const struct bench *bench, struct sample sample,
                       struct choice choice)
{
    const enum precision precision = sample.product.precision;
    const int *values = likely_values(bench->engine, choice.tiling->kind, precision, choice.tiling->size);
    for (int i = 0; i < TUNING_MAX_PARAMETERS; i++)
        sample.values[i] = values[i];
    sample.variant = choice.tiling->variant;
    sample.tiling = *choice.tiling;
    sample.split = choice.split;
    struct launch *launch = &launches->items[launches->count++];
    *launch = (struct launch){bench, .sample = sample};
    require(build_gemm(bench->engine, tilings_of(bench->engine, precision), choice, &sample.product,
                       sample.constraints, &launch->gemm));
}

static void run_launch(void *context)
{
    const struct launch *launch = context;
    const struct chain chain = {launch->bench->device.queue, NULL};
    require(launch_gemm(chain, &launch->gemm, &launch->sample.product, launch->bench->scratch));
    require(clFinish(chain.queue));
}

/* Each timed call follows one of the same launch, which brings its code into the caches. The median counts,
 * since a launch's best time is mostly the host's luck. */
static void time_launches(struct bench *bench, struct launches *launches, int rounds)
{
    struct contender contenders[COUNT(launches->items)];
    for (size_t i = 0; i < launches->count; i++)
        contenders[i] = (struct contender){run_launch, &launches->items[i], .prepare = run_launch};
    const struct scope scope = scope_open();
    time_interleaved(contenders, launches->count, (struct timing_plan){rounds, .unbatched = true});
    scope_close(scope);
    for (size_t i = 0; i < launches->count; i++) {
        launches->items[i].sample.microseconds = 1e6 * contenders[i].median;
        APPEND(bench->samples.items, bench->samples.count, launches->items[i].sample);
    }
}

/* Each tiling runs unsplit, in its most promising split, and in others that are drawn at random. */
static void add_tiling(struct launches *launches, const struct bench *bench, struct sample sample,
                       struct tiling *tiling, double limit, uint64_t *seed)
{
    struct choices list;
    list_splits(&list, tiling, &sample.product, sample.constraints);
    int cheapest = 1;
    for (int i = 2; i < list.count; i++)
        cheapest = list.items[i].cost < list.items[cheapest].cost ? i : cheapest;
    for (int i = 0; i < list.count; i++)
        if ((random_int(seed, 1, list.count) < SPLITS_TIMED || i == 0 || i == cheapest) &&
            list.items[i].cost < limit)
            add_launch(launches, bench, sample, list.items[i]);
}

/* Returns false if the product is too large. */
static bool time_product(struct bench *bench, struct product product, int number, uint64_t seed)
{
    product.a.buffer = bench->operands[0];
    product.b.buffer = bench->operands[1];
    product.c.buffer = bench->operands[2];
    const struct sample sample = {
        number, product, .constraints = {PATHS, widest_copies(&product), bench->device.facts.compute_units}};
    struct tilings *tilings = tilings_of(bench->engine, product.precision);
    const struct choice best = best_choice(tilings, &product, sample.constraints);
    if (tilings->count == 0 || !uses_tensor_cores(tilings->items[0].kind))
        die("%s has no tensor cores for precision %s, so the cost model plays no part.",
            bench->device.facts.name, precision_names[product.precision]);
    if (!fits_buffers(&product) || best.cost > LONGEST_CALL)
        return false;
    struct launches launches = {0};
    for (struct tiling *tiling = tilings->items; tiling < tilings->items + tilings->count; tiling++)
        if (is_allowed(tiling, &product, sample.constraints))
            add_tiling(&launches, bench, sample, tiling, WORST_RATIO * (best.cost + ANY_CALL) - ANY_CALL,
                       &seed);
    time_launches(bench, &launches, best.cost < SHORT_CALL ? ROUNDS_IF_SHORT : ROUNDS);
    return true;
}

static void open_bench(struct bench *bench)
{
    const char *failure = device_open(option_text("DEVICE", ""), &bench->device);
    if (failure)
        die("%s", failure);
    if (!has_ptx(&bench->device.facts))
        die("%s has none of NVIDIA's tensor cores, so the cost model plays no part.",
            bench->device.facts.name);
    require(engine_enter(bench->device.context, bench->device.queue, &bench->engine));
    engine_leave(bench->engine); /* No other thread uses the library. */
    for (int i = 0; i < OPERANDS; i++)
        bench->operands[i] = new_buffer(&bench->device, BUFFER_BYTES, false);
    bench->scratch = (struct scratch){new_buffer(&bench->device, 2 * (size_t)MOST_PARTIAL_BYTES, true),
                                      new_buffer(&bench->device, 1 << 20, true)};
    bench->samples.device = format("%s, driver %s", bench->device.facts.name, bench->device.facts.driver);
}

struct samples measure_samples(void)
{
    const struct words precisions = option_list("PRECISION", "h s d"),
                       pairs = option_list("TRANS", "NN NT TN TT");
    const int draws = option_int("DRAWS", 60, 1, 10000), first_seed = option_int("SEED", 1, 0, INT_MAX);
    for (size_t i = 0; i < precisions.count; i++)
        if (index_among(precisions.items[i], precision_names, PRECISION_COUNT) == PRECISION_COUNT)
            die("PRECISION=%s is not known. Choose from: h, s, d, c, z.", precisions.items[i]);
    for (size_t i = 0; i < pairs.count; i++)
        if (!matches(pairs.items[i], "^[nt][nt]$"))
            die("TRANS=%s is not known. Give two of N and T, such as NT.", pairs.items[i]);
    struct bench bench = {0};
    open_bench(&bench);
    for (size_t i = 0; i < precisions.count * pairs.count; i++) {
        const char *name = precisions.items[i / pairs.count], *transposes = pairs.items[i % pairs.count];
        const enum precision precision = (enum precision)index_among(name, precision_names, PRECISION_COUNT);
        uint64_t seed = text_hash(format("%s %s %d", name, transposes, first_seed));
        for (int drawn = 0; drawn < draws;) {
            const struct product product = random_product(&seed, precision, transposes);
            drawn += time_product(&bench, product, (int)i * draws + drawn, random_bits(&seed));
        }
    }
    return bench.samples;
}
