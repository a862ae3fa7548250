/* The wgmma kernel: halves at Hopper's full rate, warp-specialised and persistent. It follows hopper.cl,
 * wgmma_tiles.cl and wgmma_epilogue.cl.
 *
 *   A_K_MAJOR, B_K_MAJOR  each operand's layout       TERMS  term_count
 *
 * One work-item, the producer, only starts TMA loads. The consumer warpgroups only multiply, each 64
 * columns of the block. Nobody waits at a common barrier: two mbarriers pass each pipeline stage back and
 * forth.
 *
 *                  ──── full: the bytes have landed ────▶
 *     producer                                               consumers
 *                  ◀─── empty: every warp is done ───────
 *
 * A work-group stays on its SM and takes task after task, so the next block's tiles arrive while this
 * one's C leaves. */

#define USES_PTX

INLINE void load_tile(local struct box *boxes, int width, global const struct tensor_map *map, bool k_major,
                      int x, int p, int index, local mbarrier *full)
{
#pragma unroll
    for (int b = 0; b < width / BOX; b++)
        tma_load(boxes + b, map, k_major ? p : x + b * BOX, k_major ? x + b * BOX : p, index, full);
}

/* Waits for the next stage to be free, and says how many bytes will fill it. */
INLINE uint producer_acquire(const struct schedule *schedule, local struct tiles *tiles,
                             struct pipeline_state *state, int bytes)
{
    const uint stage = state->stage;
    mbarrier_wait(schedule, tiles->empty + stage, state->phase ^ 1);
    arrive_expect_tx(tiles->full + stage, bytes);
    next_stage(state);
    return stage;
}

INLINE void produce(const struct schedule *schedule, struct work work, local struct tiles *tiles,
                    struct pipeline_state *state)
{
    const struct block block = work.block;
    global const struct tensor_map *maps = own_maps(schedule);
    const int a_index = schedule->a_stride ? work.index : 0, b_index = schedule->b_stride ? work.index : 0;

    for (int iteration = 0; iteration < work.iterations; iteration++) {
        const uint stage = producer_acquire(schedule, tiles, state, sizeof tiles->ring[0]);
        const int p = work.p + iteration / TERMS * BOX, swapped = iteration % TERMS;
        load_tile(tiles->ring[stage], MC, maps + (swapped ? MAP_B : MAP_A), A_K_MAJOR, block.i, p,
                  swapped ? b_index : a_index, tiles->full + stage);
        load_tile(tiles->ring[stage] + MC / BOX, NC, maps + (swapped ? MAP_A : MAP_B), B_K_MAJOR, block.j, p,
                  swapped ? a_index : b_index, tiles->full + stage);
    }
    if (BORROWED_BOXES > 0) {
        const uint stage = producer_acquire(schedule, tiles, state,
                                            work.loads ? BORROWED_BOXES * CONSUMERS * sizeof(struct box) : 0);
        if (work.loads)
            EACH_C_BOX(block, 0, BORROWED_BOXES,
                       tma_load(c_box(tiles, stage, consumer, b), maps + MAP_C, i, j, work.index,
                                tiles->full + stage))
    }
}

INLINE uint consumer_wait(const struct schedule *schedule, local struct tiles *tiles,
                          struct pipeline_state *state)
{
    const uint stage = state->stage;
    mbarrier_wait(schedule, tiles->full + stage, state->phase);
    next_stage(state);
    return stage;
}

/* A tile's products start before the last one's are waited for, so the tensor cores always have work.
 *
 * Nothing hides the epilogue of a work-group's `last` task, which takes 3000 cycles. So there the second
 * consumer holds back its final HELD iterations. The first then has the tensor cores to itself, and its
 * part of C leaves while the second catches up. */
#define HELD (STAGES - 2) /* More would keep the first from its borrowed stage. */

INLINE void mainloop(const struct schedule *schedule, int iterations, bool last, float acc[MC / 2],
                     local struct tiles *tiles, struct pipeline_state *state)
{
    const bool holds = HELD > 0 && last && own_consumer() > 0;
    const int cue = get_local_id(0) == 0 ? c_fetch_iteration(iterations) : holds ? iterations - HELD - 1 : -1;
    int iteration = 0, previous = 0;
#pragma unroll 1
    do { /* If the loop could be skipped, the assembler would make each product wait for the last. */
        const uint stage = consumer_wait(schedule, tiles, state);
        local const struct box *a = tiles->ring[stage], *b = a + MC / BOX + own_consumer();
        wgmma_fence(acc);
#pragma unroll
        for (int p = 0; p < BOX; p += 16)
            wgmma_async(acc, descriptor(b, B_K_MAJOR, p), descriptor(a, A_K_MAJOR, p));
        wgmma_commit();
        wgmma_wait_previous();
        if (iteration > 0)
            arrive_as_warp(tiles->empty + previous);
        if (iteration == cue) {
            if (own_consumer() == 0)
                arrive(&tiles->c_wanted);
            else
                mbarrier_wait(schedule, &tiles->first_done, 0);
        }
        previous = stage;
    } while (++iteration < iterations);
    if (last && get_local_id(0) == 0)
        arrive(&tiles->first_done);
    wgmma_wait_all(acc);
    arrive_as_warp(tiles->empty + previous);
}

/* `done` counts the work-group's earlier tasks. */
INLINE void consume(const struct schedule *schedule, int id, uint done, local struct tiles *tiles,
                    struct pipeline_state *state)
{
    const bool unsplit = id < schedule->whole_blocks;
    float acc[MC / 2] = {0};
    mainloop(schedule, iteration_count(unsplit ? schedule->first.k : task_at(schedule, id).product.k),
             id + get_num_groups(0) >= task_count(schedule), acc, tiles, state);

    const uint stage = BORROWED_BOXES > 0 ? consumer_wait(schedule, tiles, state) : 0;
    mbarrier_wait(schedule, &tiles->c_full, done % 2);
    if (unsplit) {
        epilogue(schedule, acc, tiles, stage);
    } else {
        const struct task task = task_at(schedule, id);
        store_partials(&task.product, acc);
        release_boxes(tiles, 0, MC / BOX);
    }
}

/* The first TMA load waits for this, so three warps make a map each, while a fourth makes the barriers. */
INLINE void set_up(const struct schedule *schedule, local struct tiles *tiles)
{
    const uint item = get_local_id(0);
    if (item % 32 == 0 && item / 32 < MAPS) {
        make_own_map(schedule, tiles, item / 32);
        acquire_tensor_map(own_maps(schedule) + item / 32);
    }
    if (item == 32 * MAPS) {
        for (int stage = 0; stage < STAGES; stage++) {
            mbarrier_init(tiles->full + stage, 1);
            mbarrier_init(tiles->empty + stage, 4 * CONSUMERS);
        }
        mbarrier_init(&tiles->c_wanted, 1);
        mbarrier_init(&tiles->c_full, 1);
        mbarrier_init(&tiles->first_done, 1);
        for (int consumer = 0; consumer < CONSUMERS; consumer++)
            for (int b = 0; b < MC / BOX; b++)
                mbarrier_init(&tiles->c_done[consumer][b], 4);
        fence_proxy_async();
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

/* `next` is the first task. */
INLINE void produce_c(const struct schedule *schedule, struct work next, local struct tiles *tiles)
{
    const uint groups = get_num_groups(0), tasks = task_count(schedule);
    for (uint id = get_group_id(0), done = 0, stage = 0; id < tasks; done++) {
        const struct work work = next;
        stage = (stage + work.iterations + (done > 0)) % STAGES;
        load_c(schedule, work, tiles, done, stage);
        if ((id += groups) < tasks)
            next = work_at(schedule, id);
        if (get_local_id(0) == C_PRODUCER)
            store_c(schedule, work, tiles, done, stage);
        sync_warp();
    }
}

INLINE void run_tasks(const struct schedule *schedule, local struct tiles *tiles)
{
    const uint first = get_group_id(0), groups = get_num_groups(0), tasks = task_count(schedule);
    struct pipeline_state state = {0, 0};
    struct work work = {0};
    if (get_local_id(0) >= PRODUCER) /* while the first warps make the maps */
        work = work_at(schedule, first);
    set_up(schedule, tiles);
    if (get_local_id(0) < PRODUCER) {
        if (MOVES_REGISTERS)
            setmaxnreg("inc", CONSUMER_REGISTERS);
        for (uint id = first, done = 0; id < tasks; id += groups, done++)
            consume(schedule, id, done, tiles, &state);
        return;
    }
    if (MOVES_REGISTERS)
        setmaxnreg("dec", PRODUCER_REGISTERS);
    if (get_local_id(0) == PRODUCER) {
        for (uint id = first; id < tasks;) {
            produce(schedule, work, tiles, &state);
            if ((id += groups) < tasks)
                work = work_at(schedule, id);
        }
    } else if (get_local_id(0) / 32 == C_PRODUCER / 32) {
        produce_c(schedule, work, tiles);
    }
}
