/* The tensor-core kernels that the database offers for one precision, and picking among them. No tile is best
 * for every shape, so each call goes to the tile and the split that cost.c expects to be fastest. */
#ifndef MMULT_OPENCL_TILINGS_H
#define MMULT_OPENCL_TILINGS_H

#include "src/opencl/kernel.h"
#include "src/opencl/split_k.h"

struct tiling {
    enum kind kind;
    enum tuning_size size;
    int variant; /* SWAP_AB, THREE_QUARTERS or 0 */
    struct group_shape shape;
    struct footprint footprint;
    int warp_rows, warp_columns;      /* in real numbers */
    int resident, resident_if_narrow; /* see `occupancy` */
    int status;                       /* why it turned out to be unusable, or 0 */
};

struct choice {
    struct tiling *tiling; /* NULL if there is none */
    struct split_k split;
    double cost; /* in microseconds */
};

/* Choosing takes as long as a small product does, and programs repeat their shapes. */
struct answer {
    struct question {
        size_t facts[8];
    } question;
    struct choice choice;
};

/* Three square ones, three skinny ones both ways, one for a small k, four for wgmma, and GEMV both ways. */
enum { MOST_TILINGS = 16, REMEMBERED_ANSWERS = 61 };

struct tilings {
    bool known;
    int count;
    struct tiling items[MOST_TILINGS];
    struct answer answers[REMEMBERED_ANSWERS];
};

/* All that the database has for this device. */
struct tilings *tilings_of(struct engine *engine, enum precision precision);

struct tiling tiling_of(enum kind kind, const int *values, enum precision precision, int variant);

/* Which tilings may be used: those of `path`, which is GEMV, TENSOR, WGMMA, or PATHS for all, and that can
 * read the operands. */
struct constraints {
    enum kind path;
    int copies; /* the widest that the operands allow: 0, PAIR_COPIES or NARROW_COPIES */
    size_t sms;
};

/* The variant's flag for the copies that this tiling would make. */
int copies_of(const struct tiling *tiling, struct constraints constraints);

/* The work-groups that fit on an SM together. */
int occupancy(const struct tiling *tiling, struct constraints constraints);

bool is_allowed(const struct tiling *tiling, const struct product *product, struct constraints constraints);

/* By which choices are compared: the model's cost, with a small handicap for a split. */
struct cost_model;
double choice_cost(const struct cost_model *model, const struct tiling *tiling, const struct product *product,
                   struct split_k split, struct constraints constraints);

/* The ways to run one tiling: unsplit, and then each split with a separate and a fused reduction. */
enum { MOST_SPLITS = 10 };
struct choices {
    int count;
    struct choice items[1 + 2 * MOST_SPLITS];
};
void list_splits(struct choices *list, struct tiling *tiling, const struct product *product,
                 struct constraints constraints);

struct choice best_split(struct tiling *tiling, const struct product *product,
                         struct constraints constraints);
struct choice best_choice(struct tilings *tilings, const struct product *product,
                          struct constraints constraints);

#endif
