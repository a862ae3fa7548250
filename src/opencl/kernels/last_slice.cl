/* Takes the place of one_task.cl on NVIDIA, after tensor.cl or vector.cl. A second launch costs more than a
 * small product does, so the slices of a small block may count themselves, and whichever finishes last adds
 * them all up. It adds them in their order, not in that of their finishing. OpenCL cannot promise that one
 * work-group sees another's writes, but PTX can. */

#define ELEMENTS_AT_ONCE 4
#define SLICES_AT_ONCE 4

INLINE bool is_last_slice(const struct job *job, local struct tiles *tiles)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        tiles->arrivals =
            count_arrival(job->arrivals + ((uint)get_group_id(0) - job->whole) % job->shared, job->slices);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return tiles->arrivals == job->slices;
}

/* `task` is the block's first slice. Many reads are started before the first is needed. */
INLINE void add_slices(const struct job *job, const struct task *task, struct block block)
{
    const uint size = sums_each(job), height = min(job->rows, job->first.m), apart = job->shared * size;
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
        for (uint slice = 0; slice < job->slices; slice += SLICES_AT_ONCE) {
            number sums[SLICES_AT_ONCE][ELEMENTS_AT_ONCE];
#pragma unroll
            for (int s = 0; s < SLICES_AT_ONCE; s++)
#pragma unroll
                for (int r = 0; r < ELEMENTS_AT_ONCE; r++)
                    sums[s][r] = ((slice + s < job->slices) & (ELEMENT(r) < size))
                                     ? (task->product.sums + (slice + s) * apart + first)[r * ITEMS]
                                     : 0;
#pragma unroll
            for (int s = 0; s < SLICES_AT_ONCE; s++)
#pragma unroll
                for (int r = 0; r < ELEMENTS_AT_ONCE; r++)
                    total[r] += sums[s][r];
        }
#pragma unroll
        for (int r = 0; r < ELEMENTS_AT_ONCE; r++)
            write_c(&task->product, columns[r], 0, total[r], old[r]);
    }
}

/* A job of one product and no slices has a kernel of its own, which starts sooner and spills less. */
INLINE void do_job(const struct job *job, local struct tiles *tiles)
{
#ifdef LONE
    multiply_block(&job->first, tiles);
#else
    struct task task = task_at(job, get_group_id(0));
    task.product.groups_before = get_group_id(0) - task.place;
    multiply_block(&task.product, tiles);
    if (BLOCK_ROWS * BLOCK_COLUMNS * PARTS * PARTS <= LARGEST_SELF_ADDING_BLOCK && task.product.sums &&
        job->arrivals && is_last_slice(job, tiles)) {
        task.product.sums =
            job->scratch + ((uint)get_group_id(0) - job->whole) % job->shared * sums_each(job);
        add_slices(job, &task, own_block(&task.product, BLOCK_ROWS, BLOCK_COLUMNS));
    }
#endif
}
