/* The wgmma kernel's epilogue. One work-item, the C producer, has TMA load the old values into boxes while
 * the consumers multiply. They put the new values in their place, and go on to the next block while it has
 * TMA store those. Where TMA cannot serve, each warp loads and stores its own 16 columns. */

/* Does this for boxes `first` up to `end` of every consumer's part, with (i, j) at each one's corner. */
#define EACH_C_BOX(block, first, end, action)                                   \
    _Pragma("unroll") for (int e = (first)*CONSUMERS; e < (end)*CONSUMERS; e++) \
    {                                                                           \
        const int consumer = e % CONSUMERS, b = e / CONSUMERS;                  \
        const int i = (block).i + b * BOX, j = (block).j + consumer * BOX;      \
        action;                                                                 \
    }

/* In these two, `done` counts the work-group's earlier tasks, and `stage` is the one that this task borrows.
 *
 * The C producer's whole warp runs this one. If TMA cannot load C, the warp prefetches it into L2 for the
 * consumers. */
INLINE void load_c(const struct schedule *schedule, struct work work, local struct tiles *tiles, uint done,
                   int stage)
{
    const struct product *all = &schedule->first;
    const struct block block = work.block;
    global const struct tensor_map *map = own_maps(schedule) + MAP_C;
    if (c_fetch_iteration(work.iterations) > 0)
        mbarrier_wait(schedule, &tiles->c_wanted, done % 2);
    if (work.reads_c && !work.loads)
        prefetch_lines(all->c + work.index * schedule->c_stride + block.i + block.j * all->ldc, 2 * all->ldc,
                       min(NC, all->n - block.j), 2 * min(MC, all->m - block.i));
    if (get_local_id(0) != C_PRODUCER)
        return;
    tiles->work = work;
    arrive_expect_tx(&tiles->c_full, work.loads ? sizeof tiles->c : 0);
    if (work.loads) { /* The boxes that must wait for a stage are brought as far as L2. */
        EACH_C_BOX(block, BORROWED_BOXES, MC / BOX,
                   tma_load(c_box(tiles, stage, consumer, b), map, i, j, work.index, &tiles->c_full))
        EACH_C_BOX(block, 0, BORROWED_BOXES, tma_prefetch(map, i, j, work.index))
    }
}

INLINE void store_c(const struct schedule *schedule, struct work work, local struct tiles *tiles, uint done,
                    int stage)
{
    global const struct tensor_map *map = own_maps(schedule) + MAP_C;
#pragma unroll
    for (int consumer = 0; consumer < CONSUMERS; consumer++)
#pragma unroll
        for (int b = 0; b < MC / BOX; b++) {
            mbarrier_wait(schedule, &tiles->c_done[consumer][b], done % 2);
            if (work.stores)
                tma_store(c_box(tiles, stage, consumer, b), map, work.block.i + b * BOX,
                          work.block.j + consumer * BOX, work.index);
        }
    if (BORROWED_BOXES > 0) {
        tma_store_wait(OWN_BOXES); /* Only the last consumer's own boxes come after the borrowed ones. */
        for (int warp = 0; warp < 4 * CONSUMERS; warp++)
            arrive(tiles->empty + stage);
    }
    tma_store_wait(0);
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

/* Where acc[s] and acc[s + 1] belong in that part (see wgmma_async). */
#define ACC_ROW(s) ((s) / 4 * 8 + (uint)get_local_id(0) % 4 * 2)
#define ACC_COLUMN(s) (warp_column() + (s) % 4 * 4 + (uint)get_local_id(0) % 32 / 4)

/* A lane's two rows go together if they can, so that a store fills whole sectors. */
INLINE void store_partials(const struct product *product, const float acc[MC / 2])
{
    const int y = own_consumer() * BOX;
    if (product->m >= MC && product->n >= NC) {
#pragma unroll
        for (int s = 0; s < MC / 2; s += 2)
            *(global float2 *)(product->partials + ACC_ROW(s) + (y + ACC_COLUMN(s)) * MC) =
                (float2)(acc[s], acc[s + 1]);
        return;
    }
#pragma unroll
    for (int s = 0; s < MC / 2; s++)
        store_partial(product, MC, ACC_ROW(s) + s % 2, y + ACC_COLUMN(s - s % 2), acc[s]);
}

/* Tells the C producer that this warp is done with boxes `first` up to `end`. */
INLINE void release_boxes(local struct tiles *tiles, int first, int end)
{
    fence_proxy_async();
    sync_warp();
#pragma unroll
    for (int b = first; b < end; b++)
        arrive_as_warp(&tiles->c_done[own_consumer()][b]);
}

/* A box's old values are all read before any is replaced. The compiler cannot tell that they lie apart, and
 * would wait for each load before the next. If TMA `stores` the boxes, each leaves while the next is filled.
 */
INLINE void combine(const struct product *product, const float acc[MC / 2], local struct tiles *tiles,
                    int stage, bool with_old, bool stores)
{
    enum { PAIRS = BOX / 4 }; /* of a work-item, in one box */
#pragma unroll
    for (int b = 0; b < MC / BOX; b++) {
        local struct box *box = c_box(tiles, stage, own_consumer(), b);
        uint old[PAIRS];
#pragma unroll
        for (int s = 0; s < 2 * PAIRS; s += 2)
            old[s / 2] = with_old ? *pair_at(box, ACC_ROW(s), ACC_COLUMN(s)) : 0;
#pragma unroll
        for (int s = 0; s < 2 * PAIRS; s += 2) {
            const float2 value =
                product->alpha * (float2)(acc[2 * PAIRS * b + s], acc[2 * PAIRS * b + s + 1]);
            *pair_at(box, ACC_ROW(s), ACC_COLUMN(s)) =
                to_halves(with_old ? value + product->beta * from_halves(old[s / 2]) : value);
        }
        if (stores)
            release_boxes(tiles, b, b + 1);
    }
}

/* A lane moves every 32nd row. */
#define LANE_ROW(r) ((uint)get_local_id(0) % 32 + 32 * (r))
#define HALF_AT(r, y)                                                                         \
    ((local ushort *)pair_at(c_box(tiles, stage, own_consumer(), (r) / 2), LANE_ROW((r) % 2), \
                             y))[LANE_ROW(0) % 2]
#define IS_UPDATED(column, row) (((int)(row) >= (column).first) & ((int)(row) < (column).end))

/* Many reads are started before the first is needed, as far as the accumulators leave registers for them. */
INLINE void load_without_tma(const struct product *product, struct block part, local struct tiles *tiles,
                             int stage)
{
    enum { AT_ONCE = MC >= 192 ? 4 : 1024 / MC };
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

INLINE void store_without_tma(const struct product *product, struct block part, local struct tiles *tiles,
                              int stage)
{
    enum { AT_ONCE = 4 }; /* columns that are read from local memory before the first is stored */
#pragma unroll 1
    for (uint y = warp_column(); y < warp_column() + 16; y += AT_ONCE) {
        ushort values[AT_ONCE][MC / 32];
#pragma unroll
        for (int s = 0; s < AT_ONCE; s++)
#pragma unroll
            for (int r = 0; r < MC / 32; r++)
                values[s][r] = HALF_AT(r, y + s);
#pragma unroll
        for (int s = 0; s < AT_ONCE; s++) {
            const struct c_column column = column_of_c(product, part.i, part.j + y + s);
#pragma unroll
            for (int r = 0; r < MC / 32; r++)
                if (IS_UPDATED(column, LANE_ROW(r)))
                    column.at[LANE_ROW(r)] = values[s][r];
        }
    }
}

INLINE void epilogue(const struct schedule *schedule, const float acc[MC / 2], local struct tiles *tiles,
                     int stage)
{
    const struct work work = tiles->work;
    const struct block part = {work.block.i, work.block.j + own_consumer() * BOX};
    struct product product = schedule->first;
    product.c += work.index * schedule->c_stride;
    if (product.beta == 0) {
        combine(&product, acc, tiles, stage, false, work.stores);
    } else {
        if (!work.loads) {
            load_without_tma(&product, part, tiles, stage);
            sync_warp();
        }
        combine(&product, acc, tiles, stage, true, work.stores);
    }
    if (!work.stores) {
        sync_warp();
        store_without_tma(&product, part, tiles, stage);
        release_boxes(tiles, 0, MC / BOX);
    }
}
