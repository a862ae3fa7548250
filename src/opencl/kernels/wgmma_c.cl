/* How the wgmma kernel updates C. One work-item, the mover, has the old values fetched into boxes while the
 * consumers multiply. They put the new values in their place, and go on to the next block while the mover has
 * those stored. Where the copy engine cannot serve, each warp moves its own 16 columns by hand. */

/* Does this for boxes `first` up to `end` of every consumer's part, with (i, j) at each one's corner. */
#define EACH_C_BOX(block, first, end, action)                                   \
    _Pragma("unroll") for (int e = (first)*CONSUMERS; e < (end)*CONSUMERS; e++) \
    {                                                                           \
        const int consumer = e % CONSUMERS, b = e / CONSUMERS;                  \
        const int i = (block).i + b * BOX, j = (block).j + consumer * BOX;      \
        action;                                                                 \
    }

/* `done` counts the work-group's earlier tasks, and `stage` is the one that this task borrows. */
INLINE void move_c(const struct job *job, struct handling handling, local struct tiles *tiles, uint done,
                   int stage)
{
    const struct block block = handling.block;
    global const struct tensor_map *map = own_maps(job) + MAP_C;
    tiles->handling = handling;
    arrive_expecting(&tiles->c_full, handling.loads ? sizeof tiles->c : 0);
    if (handling.loads) { /* The boxes that must wait for a stage are brought as far as L2. */
        EACH_C_BOX(block, BORROWED_BOXES, MC / BOX,
                   load_box(c_box(tiles, stage, consumer, b), map, i, j, handling.index, &tiles->c_full))
        EACH_C_BOX(block, 0, BORROWED_BOXES, prefetch_box(map, i, j, handling.index))
    }

    await(job, &tiles->c_done, done % 2);
    if (handling.stores)
        EACH_C_BOX(block, 0, MC / BOX, store_box(c_box(tiles, stage, consumer, b), map, i, j, handling.index))
    if (BORROWED_BOXES > 0) {
        await_stores(OWN_BOXES * CONSUMERS);
        for (int warp = 0; warp < 4 * CONSUMERS; warp++)
            arrive(tiles->empty + stage);
    }
    await_stores(0);
}

/* At its cue, the mover's whole warp first asks for what the consumers will have to load, so that it comes
 * from L2. */
INLINE void tend_c(const struct job *job, const struct task *task, local struct tiles *tiles, uint done,
                   int stage)
{
    const struct product *product = &task->product;
    const struct handling handling = handling_of(job, task);
    const struct block block = handling.block;
    if (cue_of(turn_count(product->k)) > 0)
        await(job, &tiles->c_wanted, done % 2);
    if (!product->sums && product->beta != 0 && !handling.loads)
        prefetch_lines(product->c + block.i + block.j * product->ldc, 2 * product->ldc,
                       min(NC, product->n - block.j), 2 * min(MC, product->m - block.i));
    if (get_local_id(0) == MOVER)
        move_c(job, handling, tiles, done, stage);
    sync_warp();
}

INLINE int own_consumer(void)
{
    return (uint)get_local_id(0) / 128;
}

/* The warp's first column in the consumer's part. */
INLINE uint warp_column(void)
{
    return (uint)get_local_id(0) % 128 / 32 * 16;
}

/* Where sum[s] and sum[s + 1] belong in that part (see start_product). */
#define SUM_ROW(s) ((s) / 4 * 8 + (uint)get_local_id(0) % 4 * 2)
#define SUM_COLUMN(s) (warp_column() + (s) % 4 * 4 + (uint)get_local_id(0) % 32 / 4)

/* A lane's two rows go together if they can, so that a store fills whole sectors. */
INLINE void keep_sums(const struct product *product, const float sum[MC / 2])
{
    const int y = own_consumer() * BOX;
    if (product->m >= MC && product->n >= NC) {
#pragma unroll
        for (int s = 0; s < MC / 2; s += 2)
            *(global float2 *)(product->sums + SUM_ROW(s) + (y + SUM_COLUMN(s)) * MC) =
                (float2)(sum[s], sum[s + 1]);
        return;
    }
#pragma unroll
    for (int s = 0; s < MC / 2; s++)
        keep_sum(product, MC, SUM_ROW(s) + s % 2, y + SUM_COLUMN(s - s % 2), sum[s]);
}

/* A box's old values are all read before any is replaced. The compiler cannot tell that they lie apart, and
 * would wait for each in turn. */
INLINE void combine(const struct product *product, const float sum[MC / 2], local struct tiles *tiles,
                    int stage, bool with_old)
{
    enum { PAIRS = BOX / 4 }; /* of a work-item, in one box */
#pragma unroll
    for (int b = 0; b < MC / BOX; b++) {
        local struct box *box = c_box(tiles, stage, own_consumer(), b);
        uint old[PAIRS];
#pragma unroll
        for (int s = 0; s < 2 * PAIRS; s += 2)
            old[s / 2] = with_old ? *pair_at(box, SUM_ROW(s), SUM_COLUMN(s)) : 0;
#pragma unroll
        for (int s = 0; s < 2 * PAIRS; s += 2) {
            const float2 value =
                product->alpha * (float2)(sum[2 * PAIRS * b + s], sum[2 * PAIRS * b + s + 1]);
            *pair_at(box, SUM_ROW(s), SUM_COLUMN(s)) =
                to_halves(with_old ? value + product->beta * from_halves(old[s / 2]) : value);
        }
    }
}

/* A lane moves every 32nd row. */
#define LANE_ROW(r) ((uint)get_local_id(0) % 32 + 32 * (r))
#define HALF_AT(r, y)                                                                         \
    ((local ushort *)pair_at(c_box(tiles, stage, own_consumer(), (r) / 2), LANE_ROW((r) % 2), \
                             y))[LANE_ROW(0) % 2]
#define IS_UPDATED(column, row) (((int)(row) >= (column).first) & ((int)(row) < (column).end))

/* Many reads are started before the first is needed, as far as the sums leave registers for them. */
INLINE void load_by_hand(const struct product *product, struct block part, local struct tiles *tiles,
                         int stage)
{
    enum { AT_ONCE = MC == 256 ? 2 : 1024 / MC };
#pragma unroll 1
    for (uint y = warp_column(); y < warp_column() + 16; y += AT_ONCE) {
        ushort old[AT_ONCE][MC / 32];
#pragma unroll
        for (int s = 0; s < AT_ONCE; s++) {
            const struct c_column column = column_of_c(product, part.i, part.j + y + s);
#pragma unroll
            for (int r = 0; r < MC / 32; r++)
                old[s][r] = IS_UPDATED(column, LANE_ROW(r)) ? column.at[LANE_ROW(r)] : 0;
        }
#pragma unroll
        for (int s = 0; s < AT_ONCE; s++)
#pragma unroll
            for (int r = 0; r < MC / 32; r++)
                HALF_AT(r, y + s) = old[s][r];
    }
}

INLINE void store_by_hand(const struct product *product, struct block part, local struct tiles *tiles,
                          int stage)
{
#pragma unroll 2
    for (uint y = warp_column(); y < warp_column() + 16; y++) {
        const struct c_column column = column_of_c(product, part.i, part.j + y);
#pragma unroll
        for (int r = 0; r < MC / 32; r++) {
            const ushort value = HALF_AT(r, y);
            if (IS_UPDATED(column, LANE_ROW(r)))
                column.at[LANE_ROW(r)] = value;
        }
    }
}

INLINE void update_c(const struct job *job, const float sum[MC / 2], local struct tiles *tiles, int stage)
{
    const struct handling handling = tiles->handling;
    const struct block part = {handling.block.i, handling.block.j + own_consumer() * BOX};
    struct product product = job->first;
    product.c += handling.index * job->c_stride;
    if (product.beta == 0) {
        combine(&product, sum, tiles, stage, false);
    } else {
        if (!handling.loads) {
            load_by_hand(&product, part, tiles, stage);
            sync_warp();
        }
        combine(&product, sum, tiles, stage, true);
    }
    if (!handling.stores) {
        sync_warp();
        store_by_hand(&product, part, tiles, stage);
    }
}
