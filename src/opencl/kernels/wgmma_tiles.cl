/* The wgmma kernel's local memory, which TMA fills with boxes.
 *
 *   MC, NC  a work-group's block of C       STAGES  pipeline stages in the ring
 *
 * A box is 64 lines of 64 halves. It is swizzled: the eight 16-byte chunks of line y lie in the order
 * c ^ (y % 8), so that a column of chunks touches every bank. A tile is one box deep.
 *
 * Each consumer's MC×64 part of C passes through here too. It has OWN_BOXES, as far as the ring leaves room.
 * For the others the consumers borrow a stage of the ring, after the block's last tile. */

#define BOX 64
#define CONSUMERS (NC / BOX) /* warpgroups, of 128 work-items each */
#define PRODUCER (128 * CONSUMERS)
#define C_PRODUCER (PRODUCER + 32)

/* The largest blocks need more than an even share of the SM's registers, so the producers give up some of
 * theirs. Only a whole warpgroup can, and its other two warps then have nothing to do. */
#define MOVES_REGISTERS (MC * NC > 256 * 64)
#define ITEMS (PRODUCER + (MOVES_REGISTERS ? 128 : 64))
enum { CONSUMER_REGISTERS = 216, PRODUCER_REGISTERS = 72 }; /* from 168 each */

#define STAGE_BOXES ((MC + NC) / BOX)
#define SPARE_BOXES ((28 - STAGES * STAGE_BOXES) / CONSUMERS)
#define OWN_BOXES (SPARE_BOXES < MC / BOX ? SPARE_BOXES : MC / BOX)
#define BORROWED_BOXES (MC / BOX - OWN_BOXES)

struct box {
    uint pairs[BOX][BOX / 2];
};

enum { MAP_A, MAP_B, MAP_C, MAPS };

/* A task, as TMA needs it. Working it out takes a microsecond of integer divisions, so the producers do that
 * one task ahead, and the consumers are told. */
struct work {
    struct block block;
    int index;         /* in the batch */
    int p, iterations; /* of the mainloop */
    int reads_c;       /* These three are not bool: padding would put the struct on the stack. */
    int loads, stores; /* whether TMA does these for C */
};

struct tiles {
    struct box ring[STAGES][STAGE_BOXES]; /* A's, then B's */
    struct box c[CONSUMERS][OWN_BOXES];
    struct tensor_map drafts[MAPS];
    mbarrier full[STAGES], empty[STAGES], c_wanted, c_full, c_done[CONSUMERS][MC / BOX];
    mbarrier first_done; /* see mainloop */
    struct work work;    /* valid from c_full to c_done */
} __attribute__((aligned(1024)));

/* Box b of a consumer's part, if that `stage` is borrowed. */
INLINE local struct box *c_box(local struct tiles *tiles, int stage, int consumer, int b)
{
    return b < BORROWED_BOXES ? &tiles->ring[stage][consumer * BORROWED_BOXES + b]
                              : &tiles->c[consumer][b - BORROWED_BOXES];
}

/* The halves at x and x + 1 of line y. */
INLINE local uint *pair_at(local struct box *box, uint x, uint y)
{
    return &box->pairs[y][x / 2 ^ y % 8 * 4];
}

/* How wgmma finds 16 of a tile's depth, from p on: an address, the bytes from box to box and from eight lines
 * to the next eight, all in units of 16, and the kind of swizzle. */
INLINE ulong descriptor(local const struct box *boxes, bool k_major, int p)
{
    const uint start = (shared_address(boxes) & 0x3ffff) / 16 + (k_major ? p : p * BOX) / 8;
    const uint leading = k_major ? 1 : sizeof(struct box) / 16;
    return as_ulong((uint2)(start + (leading << 16), 8 * 2 * BOX / 16 | 1 << 30));
}

/* The producer and each consumer go round the ring at their own pace. */
struct pipeline_state {
    uint stage, phase;
};

INLINE void next_stage(struct pipeline_state *state)
{
    if (++state->stage == STAGES)
        *state = (struct pipeline_state){0, state->phase ^ 1};
}

INLINE int iteration_count(int k)
{
    return ceil_div(k, BOX) * TERMS;
}

/* The mainloop iteration in which a task asks for its old C: at least 6 before the last, and staggered
 * over 16 or 32. If all 132 SMs asked at once, their tiles would queue behind 8 MB of C. A task of under
 * 24 iterations gets 0, and asks without waiting. */
INLINE int c_fetch_iteration(int iterations)
{
    return iterations < 24 ? 0 : iterations - 6 - ((uint)get_group_id(0) & (iterations < 48 ? 15 : 31));
}

/* In the self-check, a driver that loses the copies must give a wrong result, and not hang. */
INLINE void mbarrier_wait(const struct schedule *schedule, local mbarrier *barrier, uint phase)
{
    for (uint tries = 0; !mbarrier_try_wait(barrier, phase); tries++)
        if (tries > 1 << 16 && schedule->first.flags & IN_SELF_CHECK)
            break;
}

INLINE void arrive_as_warp(local mbarrier *barrier)
{
    if (get_local_id(0) % 32 == 0)
        arrive(barrier);
}

/* Every work-group makes maps of its own on every launch, so none can be stale. They follow the partial sums.
 */
INLINE global struct tensor_map *own_maps(const struct schedule *schedule)
{
    const int partials = schedule->split_blocks * schedule->splits * partials_each(schedule);
    return (global struct tensor_map *)schedule->scratch +
           ceil_div(partials, sizeof(struct tensor_map) / sizeof(float)) + get_group_id(0) * MAPS;
}

INLINE void make_own_map(const struct schedule *schedule, local struct tiles *tiles, int which)
{
#define PICK(for_a, for_b, for_c) (which == MAP_A ? (for_a) : which == MAP_B ? (for_b) : (for_c))
    const struct product *all = &schedule->first;
    const long stride = PICK(schedule->a_stride, schedule->b_stride, schedule->c_stride);
    make_tensor_map(own_maps(schedule) + which, tiles->drafts + which, PICK(all->a.data, all->b.data, all->c),
                    PICK(A_K_MAJOR ? all->k : all->m, B_K_MAJOR ? all->k : all->n, all->m),
                    PICK(A_K_MAJOR ? all->m : all->k, B_K_MAJOR ? all->n : all->k, all->n),
                    stride ? (schedule->whole_blocks + schedule->split_blocks) / schedule->blocks_each : 1,
                    2 * PICK(all->a.ld, all->b.ld, all->ldc), 2 * stride);
}

/* TMA needs 16-byte aligned lines that are less than 2⁴⁰ bytes apart. It is given only whole chunks to
 * store, and knows nothing of triangles. */
INLINE struct work work_at(const struct schedule *schedule, int id)
{
    const struct task task = task_at(schedule, id);
    const struct product *product = &task.product;
    const struct block block = block_at(product, task.place, MC, NC);
    const ulong steps = product->ldc | schedule->c_stride;
    const bool able =
        !product->partials && ((size_t)schedule->first.c / 2 | steps) % 8 == 0 && steps >> 39 == 0;
    return (struct work){block,
                         task.index,
                         task.p,
                         iteration_count(product->k),
                         .reads_c = !product->partials && product->beta != 0,
                         .loads = able && product->beta != 0,
                         .stores = able && (product->m % 8 == 0 || block.i + MC <= product->m) &&
                                   !leaves_triangle(product, block, MC, NC)};
}
