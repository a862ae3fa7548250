#include "src/opencl/tilings.h"

#include "src/opencl/cost.h"
#include "src/opencl/engine.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Of an SM. Each work-group takes one more KiB than it asks for. */
enum { LOCAL_BYTES = 228 * 1024, REGISTERS = 1 << 16, ADDRESS_REGISTERS = 56 };

/* Halves that arrive shifted take more registers: so many for each chunk that a work-item copies of a tile.
 * The largest shares of C would spill. */
enum { SHIFT_REGISTERS = 14, MOST_REGISTERS = 256, MOST_BYTES_WITH_SHIFTS = 4 * 128 };

static int resident_with(const struct tiling *tiling, int more_registers)
{
    const int each = tiling->footprint.register_bytes / 4 + ADDRESS_REGISTERS + more_registers;
    const size_t by_registers =
        REGISTERS / ((size_t)tiling->shape.items * smaller((size_t)each, MOST_REGISTERS));
    const size_t by_memory = LOCAL_BYTES / ((size_t)tiling->footprint.local_bytes + 1024);
    return (int)larger(1, smaller(by_memory, by_registers));
}

struct tiling tiling_of(enum kind kind, const int *values, enum precision precision, int variant)
{
    int v[TUNING_MAX_PARAMETERS];
    memcpy(v, values, sizeof v);
    struct tiling tiling = {kind, .variant = variant, .shape = vary(kind, variant, v, precision)};
    tiling.footprint = footprint_of(kind, v, precision);
    tiling.warp_rows = v[AT_MR];
    tiling.warp_columns = v[AT_NR];
    const int chunks = (tiling.shape.rows + tiling.shape.columns) * tiling.footprint.depth / 8;
    const bool may_shift = is_tensor(kind) && precision == PRECISION_H;
    tiling.resident = resident_with(&tiling, 0);
    tiling.resident_if_narrow =
        resident_with(&tiling, may_shift ? SHIFT_REGISTERS * chunks / tiling.shape.items : 0);
    return tiling;
}

static void add_tiling(struct engine *engine, enum precision precision, enum kind kind, enum tuning_size size,
                       int variant)
{
    if (!(opencl_spaces[kind]->precisions >> precision & 1))
        return;
    const int *values = likely_values(engine, kind, precision, size);
    if (!values[0] || (variant == SWAP_AB && kind != GEMV && values[AT_MC] == values[AT_NC]) ||
        (variant == THREE_QUARTERS && values[AT_MC] != 256))
        return;
    struct tilings *tilings = &engine->tilings[precision];
    struct tiling *tiling = &tilings->items[tilings->count++];
    *tiling = tiling_of(kind, values, precision, variant);
    tiling->size = size;
}

struct tilings *tilings_of(struct engine *engine, enum precision precision)
{
    struct tilings *tilings = &engine->tilings[precision];
    if (tilings->known)
        return tilings;
    for (enum tuning_size size = 0; size < TUNING_SIZES; size++) {
        add_tiling(engine, precision, tensor_kind(precision), size, 0);
        add_tiling(engine, precision, TENSOR_SKINNY, size, 0);
        add_tiling(engine, precision, TENSOR_SKINNY, size, SWAP_AB);
        add_tiling(engine, precision, WGMMA, size, 0);
    }
    add_tiling(engine, precision, WGMMA, TUNING_LARGE, THREE_QUARTERS);
    add_tiling(engine, precision, TENSOR_SMALL_K, TUNING_LARGE, 0);
    if (has_ptx(&engine->facts)) {
        add_tiling(engine, precision, GEMV, TUNING_LARGE, 0);
        add_tiling(engine, precision, GEMV, TUNING_LARGE, SWAP_AB);
    }
    tilings->known = true;
    return tilings;
}

/* Pairs serve only if the work-items can share out every line of a tile that way. */
int copies_of(const struct tiling *tiling, struct constraints constraints)
{
    const size_t longest = larger(larger((size_t)tiling->shape.rows, (size_t)tiling->shape.columns),
                                  (size_t)tiling->footprint.depth);
    return constraints.copies == PAIR_COPIES && longest / 2 > (size_t)tiling->shape.items
               ? NARROW_COPIES
               : constraints.copies;
}

int occupancy(const struct tiling *tiling, struct constraints constraints)
{
    return copies_of(tiling, constraints) == NARROW_COPIES ? tiling->resident_if_narrow : tiling->resident;
}

/* The model cannot tell a gain of a percent or two, and a split surely adds traffic. */
static const double SPLIT_HANDICAP = 1.02;

double choice_cost(const struct cost_model *model, const struct tiling *tiling, const struct product *product,
                   struct split_k split, struct constraints constraints)
{
    return gemm_cost(model, tiling, product, split, constraints) * (split.split_blocks ? SPLIT_HANDICAP : 1);
}

static void add_choice(struct choices *list, struct tiling *tiling, const struct product *product,
                       struct split_k split, struct constraints constraints)
{
    list->items[list->count++] =
        (struct choice){tiling, split, choice_cost(&fitted_model, tiling, product, split, constraints)};
}

/* Stream-K: the blocks of the last wave are split so that each SM gets 8, 4, 3, 2 or 1 tasks, and then so
 * that 1/2, 1/4, ... of the SMs get one. */
void list_splits(struct choices *list, struct tiling *tiling, const struct product *product,
                 struct constraints constraints)
{
    static const size_t loads[MOST_SPLITS] = {256, 128, 96, 64, 32, 16, 8, 4, 2, 1}; /* in 32nds */
    const struct split_k none = no_split(product, tiling->shape);
    list->count = 0;
    add_choice(list, tiling, product, none, constraints);
    const size_t blocks = none.whole_blocks,
                 split_blocks = blocks % (constraints.sms * (size_t)occupancy(tiling, constraints));
    const bool fused_reduction = can_fuse_reduction(tiling->kind, tiling->shape, product->precision);
    size_t tried = SIZE_MAX;
    for (size_t i = 0; i < MOST_SPLITS && split_blocks > 0 && tried > 1; i++) {
        struct split_k split =
            split_k_of(product, tiling->shape, (size_t)tiling->footprint.depth, blocks, blocks - split_blocks,
                       loads[i] * constraints.sms / (32 * split_blocks));
        if (split.split_blocks && split.splits < tried) {
            add_choice(list, tiling, product, split, constraints);
            split.fused_reduction = fused_reduction;
            if (fused_reduction)
                add_choice(list, tiling, product, split, constraints);
        }
        tried = split.splits;
    }
}

struct choice best_split(struct tiling *tiling, const struct product *product, struct constraints constraints)
{
    struct choices list;
    list_splits(&list, tiling, product, constraints);
    struct choice best = list.items[0];
    for (int i = 1; i < list.count; i++)
        if (list.items[i].cost < best.cost)
            best = list.items[i];
    return best;
}

/* The small-k kernel's tiles are shallow. Over a longer k their short runs can cost half as much again as the
 * model expects. */
enum { LONGEST_SMALL_K = 128 };

bool is_allowed(const struct tiling *tiling, const struct product *product, struct constraints constraints)
{
    if (tiling->kind == GEMV)
        return (constraints.path == PATHS || constraints.path == GEMV) && is_gemv(product) &&
               (tiling->variant == SWAP_AB) == (product->m < product->n);
    if (is_tensor(tiling->kind) && product->precision == PRECISION_H &&
        copies_of(tiling, constraints) == NARROW_COPIES &&
        tiling->footprint.register_bytes > MOST_BYTES_WITH_SHIFTS)
        return false;
    if (tiling->kind == TENSOR_SMALL_K && constraints.path == PATHS && product->k > LONGEST_SMALL_K)
        return false;
    return tiling->kind == WGMMA
               ? (constraints.path == PATHS || constraints.path == WGMMA) && !constraints.copies
               : constraints.path == PATHS || constraints.path == TENSOR;
}

/* Everything that the choice depends on, so that remembering it changes no result. */
static struct question question_of(const struct product *product, struct constraints constraints)
{
    const int traits =
        product->flags << 3 | reads_c(product) << 2 | product->a.k_major << 1 | product->b.k_major;
    return (struct question){
        {product->m, product->n, product->k, product->count, product->a.ld, product->b.ld, product->c.ld,
         (size_t)((traits * KINDS + (int)constraints.path) * VARIANTS + constraints.copies)}};
}

struct choice best_choice(struct tilings *tilings, const struct product *product,
                          struct constraints constraints)
{
    const struct question question = question_of(product, constraints);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof question.facts / sizeof *question.facts; i++)
        hash = (hash + question.facts[i]) * 0x9e3779b97f4a7c15;
    struct answer *answer = &tilings->answers[(hash >> 32) % REMEMBERED_ANSWERS];
    if (memcmp(&answer->question, &question, sizeof question) == 0 &&
        (!answer->choice.tiling || answer->choice.tiling->status == MMULT_CL_SUCCESS))
        return answer->choice;

    *answer = (struct answer){question, {.cost = INFINITY}};
    for (struct tiling *tiling = tilings->items; tiling < tilings->items + tilings->count; tiling++)
        if (tiling->status == MMULT_CL_SUCCESS && is_allowed(tiling, product, constraints)) {
            const struct choice choice = best_split(tiling, product, constraints);
            if (choice.cost < answer->choice.cost)
                answer->choice = choice;
        }
    return answer->choice;
}
