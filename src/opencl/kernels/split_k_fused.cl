/* Split-K with the reduction in the same launch, like stream-K's fix-up. It takes the place of one_task.cl
 * on NVIDIA, after tensor.cl or gemv.cl. A second launch costs 5 to 10 µs, more than a small product does.
 * So the splits of a small block count themselves, and whichever finishes last adds up all the partial
 * sums: in their order, not in that of their finishing. OpenCL cannot promise that one work-group sees
 * another's writes, but PTX can. */

#define ELEMENTS_AT_ONCE 4
#define SPLITS_AT_ONCE 4

INLINE bool is_last_split(const struct schedule *schedule, local struct tiles *tiles)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        tiles->arrivals = count_arrival(
            schedule->arrivals + ((uint)get_group_id(0) - schedule->whole_blocks) % schedule->split_blocks,
            schedule->splits);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return tiles->arrivals == schedule->splits;
}

/* `task` is the block's first split. Many reads are started before the first is needed. */
INLINE void reduce_splits(const struct schedule *schedule, const struct task *task, struct block block)
{
    const uint size = partials_each(schedule), height = min(schedule->rows, schedule->first.m),
               apart = schedule->split_blocks * size;
#pragma unroll 1
    for (uint first = get_local_id(0); first < size; first += ELEMENTS_AT_ONCE * ITEMS) {
        struct c_column columns[ELEMENTS_AT_ONCE];
        fetched old[ELEMENTS_AT_ONCE];
        number total[ELEMENTS_AT_ONCE] = {0};
#define ELEMENT(r) (first + (r)*ITEMS)
#pragma unroll
        for (int r = 0; r < ELEMENTS_AT_ONCE; r++) {
            const int j = ELEMENT(r) < size ? block.j + ELEMENT(r) / height : task->product.n;
            columns[r] = column_of_c(&task->product, block.i + ELEMENT(r) % height, j);
            old[r] = read_c(&task->product, columns[r], 0);
        }
#pragma unroll 1
        for (uint split = 0; split < schedule->splits; split += SPLITS_AT_ONCE) {
            number partials[SPLITS_AT_ONCE][ELEMENTS_AT_ONCE];
#pragma unroll
            for (int s = 0; s < SPLITS_AT_ONCE; s++)
#pragma unroll
                for (int r = 0; r < ELEMENTS_AT_ONCE; r++)
                    partials[s][r] = ((split + s < schedule->splits) & (ELEMENT(r) < size))
                                         ? (task->product.partials + (split + s) * apart + first)[r * ITEMS]
                                         : 0;
#pragma unroll
            for (int s = 0; s < SPLITS_AT_ONCE; s++)
#pragma unroll
                for (int r = 0; r < ELEMENTS_AT_ONCE; r++)
                    total[r] += partials[s][r];
        }
#pragma unroll
        for (int r = 0; r < ELEMENTS_AT_ONCE; r++)
            write_c(&task->product, columns[r], 0, total[r], old[r]);
    }
}

/* A launch with no batch and no split-K has a kernel of its own, which starts sooner and spills less. */
INLINE void run_tasks(const struct schedule *schedule, local struct tiles *tiles)
{
#ifdef DATA_PARALLEL
    multiply_block(&schedule->first, tiles);
#else
    struct task task = task_at(schedule, get_group_id(0));
    task.product.groups_before = get_group_id(0) - task.place;
    multiply_block(&task.product, tiles);
    if (BLOCK_ROWS * BLOCK_COLUMNS * PARTS * PARTS <= LARGEST_FUSED_REDUCTION && task.product.partials &&
        schedule->arrivals && is_last_split(schedule, tiles)) {
        task.product.partials = schedule->scratch + ((uint)get_group_id(0) - schedule->whole_blocks) %
                                                        schedule->split_blocks * partials_each(schedule);
        reduce_splits(schedule, &task, own_block(&task.product, BLOCK_ROWS, BLOCK_COLUMNS));
    }
#endif
}
