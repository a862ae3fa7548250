/* The wgmma kernel's local memory, which the copy engine fills with boxes.
 *
 *   MC, NC  a work-group's block of C       STAGES  tiles of each operand in the ring
 *
 * A box is 64 lines of 64 halves. It is swizzled: the eight 16-byte chunks of line y lie in the order
 * c ^ (y % 8), so that a column of chunks touches every bank. A tile is one box deep.
 *
 * Each consumer's MC×64 part of C passes through here too. It has OWN_BOXES, as far as the ring leaves room.
 * For the others the consumers borrow a stage of the ring, after the block's last tile. */

#define BOX 64
#define CONSUMERS (NC / BOX) /* warpgroups, of 128 work-items each */
#define PRODUCER (128 * CONSUMERS)
#define MOVER (PRODUCER + 32)
#define ITEMS (MOVER + 32)

#define STAGE_BOXES ((MC + NC) / BOX)
#define SPARE_BOXES ((28 - STAGES * STAGE_BOXES) / CONSUMERS)
#define OWN_BOXES (SPARE_BOXES < MC / BOX ? SPARE_BOXES : MC / BOX)
#define BORROWED_BOXES (MC / BOX - OWN_BOXES)

struct box {
    uint pairs[BOX][BOX / 2];
};

enum { MAP_A, MAP_B, MAP_C, MAPS };

/* What the mover tells the consumers about a block of C. Working it out takes a microsecond, in which their
 * tensor cores would idle. */
struct handling {
    struct block block;
    int index;          /* in the batch */
    bool loads, stores; /* whether the copy engine does these */
};

struct tiles {
    struct box ring[STAGES][STAGE_BOXES]; /* A's, then B's */
    struct box c[CONSUMERS][OWN_BOXES];
    struct tensor_map drafts[MAPS];
    mbarrier full[STAGES], empty[STAGES], c_wanted, c_full, c_done;
    struct handling handling; /* valid from c_full to c_done */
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
INLINE ulong descriptor(local const struct box *boxes, bool along_k, int p)
{
    const uint start = (shared_address(boxes) & 0x3ffff) / 16 + (along_k ? p : p * BOX) / 8;
    const uint leading = along_k ? 1 : sizeof(struct box) / 16;
    return as_ulong((uint2)(start + (leading << 16), 8 * 2 * BOX / 16 | 1 << 30));
}

/* The producer and each consumer go round the ring at their own pace. */
struct cursor {
    uint stage, phase;
};

INLINE void step_on(struct cursor *cursor)
{
    if (++cursor->stage == STAGES)
        *cursor = (struct cursor){0, cursor->phase ^ 1};
}

INLINE int turn_count(int k)
{
    return pieces(k, BOX) * TERMS;
}

/* The turn in which a long task asks for its old C. If all work-groups asked at once, their tiles would queue
 * behind that. A short task gets 0, and asks without waiting. */
INLINE int cue_of(int turns)
{
    return turns < 24 ? 0 : turns - 6 - ((uint)get_group_id(0) & (turns < 48 ? 15 : 31));
}

/* On trial, a driver that loses the copies must fail the self-check, and not hang it. */
INLINE void await(const struct job *job, local mbarrier *barrier, uint phase)
{
    for (uint tries = 0; !has_ended(barrier, phase); tries++)
        if (tries > 1 << 16 && job->first.flags & ON_TRIAL)
            break;
}

/* Every work-group makes maps of its own on every launch, so none can be stale. They follow the sums. */
INLINE global struct tensor_map *own_maps(const struct job *job)
{
    const int sums = job->shared * job->slices * sums_each(job);
    return (global struct tensor_map *)job->scratch +
           pieces(sums, sizeof(struct tensor_map) / sizeof(float)) + get_group_id(0) * MAPS;
}

INLINE void make_own_map(const struct job *job, local struct tiles *tiles, int which)
{
#define PICK(for_a, for_b, for_c) (which == MAP_A ? (for_a) : which == MAP_B ? (for_b) : (for_c))
    const struct product *all = &job->first;
    const long stride = PICK(job->a_stride, job->b_stride, job->c_stride);
    make_map(own_maps(job) + which, tiles->drafts + which, PICK(all->a.data, all->b.data, all->c),
             PICK(A_ALONG_K ? all->k : all->m, B_ALONG_K ? all->k : all->n, all->m),
             PICK(A_ALONG_K ? all->m : all->k, B_ALONG_K ? all->n : all->k, all->n),
             stride ? (job->whole + job->shared) / job->blocks_each : 1,
             2 * PICK(all->a.ld, all->b.ld, all->ldc), 2 * stride);
}

/* The copy engine needs aligned lines that are less than 2⁴⁰ bytes apart. It is given only whole chunks to
 * store, and knows nothing of triangles. */
INLINE struct handling handling_of(const struct job *job, const struct task *task)
{
    const struct product *product = &task->product;
    const struct block block = block_at(product, task->place, MC, NC);
    const ulong steps = product->ldc | job->c_stride;
    const bool able = !product->sums && ((size_t)job->first.c / 2 | steps) % 8 == 0 && steps >> 39 == 0;
    return (struct handling){block, task->index, .loads = able && product->beta != 0,
                             .stores = able && (product->m % 8 == 0 || block.i + MC <= product->m) &&
                                       !crosses_diagonal(product, block, MC, NC)};
}
