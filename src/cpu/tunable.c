/* The tunable parameters: their declaration, and their values on this processor. */
#include "src/cpu/tunable.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "src/cpu/settings.h"
#include "src/cpu/workspace.h"
#include "src/tuning/database.h"

enum { MC, KC, NC };
enum { WORK };
enum { PACK, TURN, FOLD, THIN, STREAM, DOWN, COLUMN, SPAN, FAR, AHEAD, SPLIT, ALIGN, REREAD, ROW };
enum { PRECISIONS = 1 << PRECISION_S | 1 << PRECISION_D | 1 << PRECISION_C | 1 << PRECISION_Z };

/* loops.c rounds blocks to whole tiles, which may make them up to this much larger. */
enum { ROUNDING = 256 };

static bool fits_workspace(const int *v, const struct tuning_device *device, enum precision precision)
{
    (void)device;
    return (v[MC] + v[NC] + ROUNDING) * v[KC] * (is_single(precision) ? 4 : 8) <= MAX_PACKED_BYTES;
}

/* Sizes count real numbers: a complex element is two rows of C and two steps of depth. */
const struct tuning_space cpu_blocks_space =
    {
        .name = "cpu_blocks",
        .precisions = PRECISIONS,
        .medium_from = 200,
        .large_from = 1000,
        .parameters =
            {
                [MC] = {"MC", "rows of the block of A that stays in L2",
                        TUNING_VALUES(24, 48, 72, 96, 120, 144, 192, 240, 288, 384, 480, 576, 768), true},
                [KC] = {"KC", "depth of the blocks of A and B",
                        TUNING_VALUES(64, 128, 192, 256, 320, 400, 448, 512, 640, 768, 1024), true},
                [NC] = {"NC", "columns of the block of B that stays in L3",
                        TUNING_VALUES(240, 480, 1008, 2016, 3024, 4032), true},
            },
        .rules = {{"the packed blocks fit the workspace", fits_workspace}},
};

const struct tuning_space cpu_threads_space = {
    .name = "cpu_threads",
    .precisions = PRECISIONS,
    .parameters = {[WORK] = {"WORK", "thousands of real multiply-adds that each thread must get",
                             TUNING_VALUES(8, 16, 32, 64, 128, 256, 512, 1024, 4096, 16384), true}},
};

/* Costs are in tenths of an FMA instruction's time. */
/* clang-format off */
const struct tuning_space cpu_planner_space = {.name = "cpu_planner", .precisions = PRECISIONS, .parameters = {
    [PACK] = {"PACK", "cost of transposing one element of A or B",
              TUNING_VALUES(3, 5, 8, 11, 16, 24, 40), true},
    [TURN] = {"TURN", "cost of transposing one element into C", TUNING_VALUES(5, 10, 15, 24, 40, 60), true},
    [FOLD] = {"FOLD", "cost of adding up a dot product's lanes",
              TUNING_VALUES(20, 40, 70, 100, 160, 250), true},
    [THIN] = {"THIN", "the most columns for which a large A is streamed, with a small kc",
              TUNING_VALUES(0, 12, 24, 48, 100, 200), true},
    [STREAM] = {"STREAM", "KiB from which an A is that large",
                TUNING_VALUES(256, 512, 1024, 3072, 8192, 32768), true},
    [DOWN] = {"DOWN", "bytes that a streamed A is prefetched down its columns; 0 packs it instead",
              TUNING_VALUES(0, 128, 192, 256, 512, 1024), true},
    [COLUMN] = {"COLUMN", "KiB from which a GEMV reads A a few columns at a time; 0 is never",
                TUNING_VALUES(0, 128, 256, 512, 1024, 2048, 8192), true},
    [SPAN] = {"SPAN", "KiB that a block of a transposed B may span and not be packed",
              TUNING_VALUES(32, 96, 256, 640, 1536, 3072), true},
    [FAR] = {"FAR", "KiB from which C is prefetched", TUNING_VALUES(32, 128, 256, 512, 1024, 2048), true},
    [AHEAD] = {"AHEAD", "the least k for which tiles prefetch from the caches; 0 never prefetches a packed A",
               TUNING_VALUES(0, 1, 20, 40, 80), true},
    [SPLIT] = {"SPLIT", "cost of an FMA of the small-k kernel, whose load of A straddles two cache lines",
               TUNING_VALUES(10, 13, 20, 28, 40), true, .if_left_out = 13},
    [ALIGN] = {"ALIGN", "KiB up to which a product of one or two columns realigns its loads; 32 never",
               TUNING_VALUES(32, 512, 1024, 2048), true, .if_left_out = 2048},
    [REREAD] = {"REREAD", "cost of reading a vector of A again from L2, where it is not packed",
                TUNING_VALUES(3, 6, 12, 20), true, .if_left_out = 6},
    [ROW] = {"ROW", "cost of a broadcast from a row of a transposed B; below 5, it favours the wide tile",
             TUNING_VALUES(3, 5), true, .if_left_out = 3},
}};
/* clang-format on */

/* A look-up reads the whole database, so each is made when first needed, and kept. */
static struct tuned kept[PRECISION_COUNT][TUNING_SIZES];
static atomic_bool is_kept[PRECISION_COUNT][TUNING_SIZES];
const struct tuned *_Atomic tuned_for_small[PRECISION_COUNT];

static void set(struct tuned *tuned, const struct tuning_space *space, const int *values)
{
    if (space == &cpu_threads_space) {
        tuned->thread_work = values[WORK] * 1000;
    } else if (space == &cpu_planner_space) {
        tuned->pack = values[PACK];
        tuned->transpose_into_c = values[TURN];
        tuned->reduce_lanes = values[FOLD];
        tuned->split_load = values[SPLIT];
        tuned->reread = values[REREAD];
        tuned->row_broadcast = values[ROW];
        tuned->skinny_n = values[THIN];
        tuned->stream = values[STREAM] << 10;
        tuned->down = values[DOWN];
        tuned->column = values[COLUMN] << 10;
        tuned->far_c = values[FAR] << 10;
        tuned->span = values[SPAN] << 10;
        tuned->prefetching_k = values[AHEAD];
        tuned->most_realigned = values[ALIGN] << 10;
    } else {
        tuned->mc = values[MC];
        tuned->kc = values[KC];
        tuned->nc = values[NC];
    }
}

static void look_up(const struct tuning_space *space, enum precision precision, enum tuning_size size)
{
    const struct tuning_query query = {
        .space = space, .device = cpu_tuning_device(), .precision = precision, .size = size};
    struct tuning_choice choice;
    if (!tuning_look_up(&query, &choice))
        abort(); /* The database that is compiled in has lost its global default. */
    set(&kept[precision][size], space, choice.values);
}

static struct tuned *tuned_at(enum precision precision, enum tuning_size size)
{
    if (!is_kept[precision][size]) {
        look_up(&cpu_blocks_space, precision, size);
        look_up(&cpu_planner_space, precision, size);
        look_up(&cpu_threads_space, precision, size);
        is_kept[precision][size] = true;
        if (size == TUNING_SMALL)
            tuned_for_small[precision] = &kept[precision][size];
    }
    return &kept[precision][size];
}

const struct tuned *tuned_for(const struct product *product)
{
    return tuned_at(product->precision, tuning_size_of(&cpu_blocks_space, (size_t)product->m,
                                                       (size_t)product->n, (size_t)product->k));
}

void cpu_force(const struct tuning_space *space, enum precision precision, const int *values)
{
    for (enum tuning_size size = 0; size < TUNING_SIZES; size++) {
        struct tuned *tuned = tuned_at(precision, size);
        if (values)
            set(tuned, space, values);
        else
            look_up(space, precision, size);
    }
}
