/* Adds up the slices of each shared block (see tasks.cl), and updates C. The order of the additions is fixed,
 * so a repeated call gives the same bits, which atomic additions would not.
 *
 *   ITEMS  the work-group's size
 *   LANES  work-items that share an element, each taking every LANESth slice: for few elements and many
 * slices */

#define WIDTH (ITEMS / LANES) /* elements for each work-group */

struct tiles {
    number totals[LANES][WIDTH];
};

INLINE void do_job(const struct job *job, local struct tiles *tiles)
{
    const uint size = sums_each(job), groups_each = pieces(size, WIDTH);
    const uint x = get_local_id(0) % WIDTH, lane = get_local_id(0) / WIDTH, group = get_group_id(0);
    const uint e = group % groups_each * WIDTH + x, height = min(job->rows, job->first.m);
    const struct task task = task_at(job, job->whole + group / groups_each);
    const struct block block = block_at(&task.product, task.place, job->rows, job->columns);
    const struct c_column column = column_of_c(&task.product, block.i, block.j + e / height);
    const int row = e % height;
    const bool wanted = e < size && row >= column.first && row < column.end;

    const fetched old = wanted && lane == 0 ? read_c(&task.product, column, row) : 0;
    number total = 0;
#pragma unroll 8
    for (uint slice = lane; slice < (wanted ? job->slices : 0); slice += LANES)
        total += task.product.sums[slice * job->shared * size + e];
#if LANES > 1
    tiles->totals[lane][x] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 1; other < LANES && lane == 0; other++)
        total += tiles->totals[other][x];
#endif
    if (wanted && lane == 0)
        write_c(&task.product, column, row, total, old);
}
