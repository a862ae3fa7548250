/* The wgmma kernel: halves at Hopper's full rate. It follows hopper.cl, boxes.cl and wgmma_c.cl.
 *
 *   A_ALONG_K, B_ALONG_K  which way each operand runs       TERMS  term_count
 *
 * One work-item, the producer, only starts copies. The consumers only multiply, each 64 columns of the block.
 * Nobody waits at a common barrier: two mbarriers for each stage pass it back and forth.
 *
 *                  ──── full: the bytes have landed ────▶
 *     producer                                               consumers
 *                  ◀─── empty: every warp is done ───────
 *
 * A work-group stays on its multiprocessor and takes task after task, so the next block's tiles arrive while
 * this one's C leaves. */

INLINE void load_tile(local struct box *boxes, int width, global const struct tensor_map *map, bool along_k,
                      int x, int p, int index, local mbarrier *full)
{
#pragma unroll
    for (int b = 0; b < width / BOX; b++)
        load_box(boxes + b, map, along_k ? p : x + b * BOX, along_k ? x + b * BOX : p, index, full);
}

/* Waits for the next stage to be free, and says how many bytes will fill it. */
INLINE uint claim_stage(const struct job *job, local struct tiles *tiles, struct cursor *cursor, int bytes)
{
    const uint stage = cursor->stage;
    await(job, tiles->empty + stage, cursor->phase ^ 1);
    arrive_expecting(tiles->full + stage, bytes);
    step_on(cursor);
    return stage;
}

INLINE void produce(const struct job *job, struct task task, local struct tiles *tiles, struct cursor *cursor)
{
    const struct product *product = &task.product;
    const struct handling handling = handling_of(job, &task);
    const struct block block = handling.block;
    global const struct tensor_map *maps = own_maps(job);
    const int a_index = job->a_stride ? task.index : 0, b_index = job->b_stride ? task.index : 0;

    for (int turn = 0, turns = turn_count(product->k); turn < turns; turn++) {
        const uint stage = claim_stage(job, tiles, cursor, sizeof tiles->ring[0]);
        const int p = task.p + turn / TERMS * BOX, swapped = turn % TERMS;
        load_tile(tiles->ring[stage], MC, maps + (swapped ? MAP_B : MAP_A), A_ALONG_K, block.i, p,
                  swapped ? b_index : a_index, tiles->full + stage);
        load_tile(tiles->ring[stage] + MC / BOX, NC, maps + (swapped ? MAP_A : MAP_B), B_ALONG_K, block.j, p,
                  swapped ? a_index : b_index, tiles->full + stage);
    }
    if (BORROWED_BOXES > 0) {
        const uint stage = claim_stage(job, tiles, cursor,
                                       handling.loads ? BORROWED_BOXES * CONSUMERS * sizeof(struct box) : 0);
        if (handling.loads)
            EACH_C_BOX(block, 0, BORROWED_BOXES,
                       load_box(c_box(tiles, stage, consumer, b), maps + MAP_C, i, j, task.index,
                                tiles->full + stage))
    }
}

INLINE uint take_stage(const struct job *job, local struct tiles *tiles, struct cursor *cursor)
{
    const uint stage = cursor->stage;
    await(job, tiles->full + stage, cursor->phase);
    step_on(cursor);
    return stage;
}

INLINE void arrive_as_warp(local mbarrier *barrier)
{
    if (get_local_id(0) % 32 == 0)
        arrive(barrier);
}

/* A tile's products start before the last one's are waited for, so the tensor cores always have work. */
INLINE void accumulate(const struct job *job, int turns, float sum[MC / 2], local struct tiles *tiles,
                       struct cursor *cursor)
{
    const int cue = get_local_id(0) == 0 ? cue_of(turns) : -1;
    int turn = 0, previous = 0;
#pragma unroll 1
    do { /* If the loop could be skipped, the assembler would make each product wait for the last. */
        const uint stage = take_stage(job, tiles, cursor);
        local const struct box *a = tiles->ring[stage], *b = a + MC / BOX + own_consumer();
        open_products(sum);
#pragma unroll
        for (int p = 0; p < BOX; p += 16)
            start_product(sum, descriptor(b, B_ALONG_K, p), descriptor(a, A_ALONG_K, p));
        commit_products();
        await_older_products();
        if (turn > 0)
            arrive_as_warp(tiles->empty + previous);
        if (turn == cue)
            arrive(&tiles->c_wanted);
        previous = stage;
    } while (++turn < turns);
    await_products(sum);
    arrive_as_warp(tiles->empty + previous);
}

/* `done` counts the work-group's earlier tasks. */
INLINE void consume(const struct job *job, int id, uint done, local struct tiles *tiles,
                    struct cursor *cursor)
{
    const bool whole = id < job->whole;
    float sum[MC / 2] = {0};
    accumulate(job, turn_count(whole ? job->first.k : task_at(job, id).product.k), sum, tiles, cursor);

    const uint stage = BORROWED_BOXES > 0 ? take_stage(job, tiles, cursor) : 0;
    await(job, &tiles->c_full, done % 2);
    if (whole) {
        update_c(job, sum, tiles, stage);
    } else {
        const struct task task = task_at(job, id);
        keep_sums(&task.product, sum);
    }
    fence_for_copies();
    sync_warp();
    arrive_as_warp(&tiles->c_done);
}

/* Three lanes of one warp make the maps at once, while another warp makes the barriers. */
INLINE void set_up(const struct job *job, local struct tiles *tiles)
{
    const int item = get_local_id(0);
    if (item < MAPS)
        make_own_map(job, tiles, item);
    if (item == MOVER) {
        for (int stage = 0; stage < STAGES; stage++) {
            mbarrier_init(tiles->full + stage, 1);
            mbarrier_init(tiles->empty + stage, 4 * CONSUMERS);
        }
        mbarrier_init(&tiles->c_wanted, 1);
        mbarrier_init(&tiles->c_full, 1);
        mbarrier_init(&tiles->c_done, 4 * CONSUMERS);
        fence_for_copies();
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int which = item == PRODUCER ? MAP_A : item == MOVER ? MAP_C : MAPS; which < MAPS; which++)
        acquire_map(own_maps(job) + which);
}

INLINE void do_job(const struct job *job, local struct tiles *tiles)
{
    const uint first = get_group_id(0), groups = get_num_groups(0), tasks = task_count(job);
    struct cursor cursor = {0, 0};
    set_up(job, tiles);
    if (get_local_id(0) < PRODUCER) {
        for (uint id = first, done = 0; id < tasks; id += groups, done++)
            consume(job, id, done, tiles, &cursor);
    } else if (get_local_id(0) == PRODUCER) {
        for (uint id = first; id < tasks; id += groups)
            produce(job, task_at(job, id), tiles, &cursor);
    } else if (get_local_id(0) >= MOVER) {
        for (uint id = first, done = 0; id < tasks; id += groups, done++) {
            const struct task task = task_at(job, id);
            cursor.stage = (cursor.stage + turn_count(task.product.k) + (done > 0)) % STAGES;
            tend_c(job, &task, tiles, done, cursor.stage);
        }
    }
}
