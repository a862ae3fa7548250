/* The tensor-core kernel. It follows ptx.cl, product.cl, one of the patch files, and stream.cl.
 *
 *   MC, NC                a work-group's block of C     MR, NR  a warp's share of it, in 16×16 patches
 *   KC                    the depth of a tile           STAGES  tiles of each operand in local memory
 *   A_ALONG_K, B_ALONG_K  which way each operand runs
 *   CHUNK_BYTES           16; or if an operand's lines are not so aligned, one element, or two halves
 *   TERMS                 term_count, known to the compiler because registers are scarce here
 *   LONE                  defined for one product with no slices: see last_slice.cl
 *
 * MC, NC, MR and NR count real numbers; a complex element is two rows or two columns. The tensor cores
 * must never wait, so data moves through a pipeline, and each turn of the loop advances all of it:
 *
 *     global memory  ──────▶  ring of tiles in local memory  ──────▶  fragments  ──────▶  mma
 *                STAGES-1 tiles ahead                         one step ahead */

#define BLOCK_ROWS (MC / PARTS)
#define BLOCK_COLUMNS (NC / PARTS)
#define STEPS (KC / STEP) /* even, so that every tile starts with the same set of fragments */

struct stage {
    stored a[TILE_SIZE(A_ALONG_K, MC)], b[TILE_SIZE(B_ALONG_K, NC)];
};

/* The sums leave through the same memory, a strip of 16 real columns from each warp at a time. */
#define STRIP_COLUMNS (16 / PARTS)
#define OUT_PITCH (BLOCK_ROWS + (REAL_BYTES == 2 ? 4 : 2))

struct tiles {
    union {
        struct stage ring[STAGES];
        number out[NC / NR * STRIP_COLUMNS][OUT_PITCH];
        uint arrivals; /* for last_slice.cl */
    };
} __attribute__((aligned(128)));

struct fragments {
    fragment a[MR / 16], b[NR / 16];
};

struct pipeline {
    struct stream a, b;
    local struct stage *ring;
    int reading, filling; /* places in the ring */
    struct fragments fragments[2];
};

typedef accumulator warp_sums[NR / 16][MR / 16][8];

/* The warp's corner of the block. */
INLINE int warp_row(void)
{
    return (uint)get_local_id(0) / 32 % (MC / MR) * MR;
}

INLINE int warp_column(void)
{
    return (uint)get_local_id(0) / 32 / (MC / MR) * NR;
}

/* Those of a step of the tile that is being read. */
INLINE void load_fragments(struct pipeline *flow, int step)
{
    struct fragments *fragments = &flow->fragments[step % 2];
    local const struct stage *stage = flow->ring + flow->reading;
    const int p = step * STEP;
    const int lane = get_local_id(0) % 32, row = warp_row(), column = warp_column();
#pragma unroll
    for (int i = 0; i < MR / 16; i++)
        fragments->a[i] = load_fragment(stage->a, PITCH(A_ALONG_K, MC), A_ALONG_K, flow->a.shifts, false,
                                        lane, row + 16 * i, p);
#pragma unroll
    for (int j = 0; j < NR / 16; j++)
        fragments->b[j] = load_fragment(stage->b, PITCH(B_ALONG_K, NC), B_ALONG_K, flow->b.shifts, true, lane,
                                        column + 16 * j, p);
}

INLINE void multiply_fragments(warp_sums sum, const struct fragments *fragments)
{
#pragma unroll
    for (int j = 0; j < NR / 16; j++)
#pragma unroll
        for (int i = 0; i < MR / 16; i++)
            multiply_patch(sum[j][i], fragments->a[i], fragments->b[j]);
}

/* The tile that is to be fetched: it crosses no edge, or it may, or it lies beyond k. */
enum fetch { WHOLE_TILE, EDGE_TILE, NO_TILE };

INLINE void fill_stage(struct pipeline *flow, int portion, int portions, enum fetch fetch)
{
    if (fetch == NO_TILE)
        return;
    copy_portion(&flow->a, A_ALONG_K, MC, flow->ring[flow->filling].a, portion, portions,
                 fetch == WHOLE_TILE);
    copy_portion(&flow->b, B_ALONG_K, NC, flow->ring[flow->filling].b, portion, portions,
                 fetch == WHOLE_TILE);
}

/* An empty group of copies counts too. */
INLINE void close_stage(struct pipeline *flow, enum fetch fetch)
{
    if (fetch != NO_TILE) {
        finish_tile(&flow->a, A_ALONG_K, MC, flow->ring[flow->filling].a);
        finish_tile(&flow->b, B_ALONG_K, NC, flow->ring[flow->filling].b);
    }
    commit_copies();
}

/* Multiplies one tile, with the copies for a later one spread between its steps. */
INLINE void take_turn(warp_sums sum, struct pipeline *flow, enum fetch fetch)
{
#pragma unroll
    for (int step = 0; step < STEPS - 1; step++) {
        load_fragments(flow, step + 1);
        fill_stage(flow, step, STEPS - 1, fetch);
        multiply_fragments(sum, &flow->fragments[step % 2]);
    }
    close_stage(flow, fetch);

    /* This tile's last fragments are in registers: turn the ring before multiplying them. */
    await_copies(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    flow->filling = flow->reading;
    flow->reading = flow->reading == STAGES - 1 ? 0 : flow->reading + 1;
    load_fragments(flow, 0);
    multiply_fragments(sum, &flow->fragments[1]);
}

/* The tiles before depth `whole_k` cross no edge. */
INLINE void accumulate(warp_sums sum, struct pipeline *flow, int whole_k, int k)
{
#pragma unroll 1
    for (flow->filling = 0; flow->filling < STAGES - 1; flow->filling++) {
        const enum fetch fetch = flow->filling * KC < k ? EDGE_TILE : NO_TILE;
        fill_stage(flow, 0, 1, fetch);
        close_stage(flow, fetch);
    }
    await_copies(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    load_fragments(flow, 0);

    int p = 0;
#pragma unroll 1
    for (; p + STAGES * KC <= whole_k; p += KC)
        take_turn(sum, flow, WHOLE_TILE);
#pragma unroll 1
    for (; p + (STAGES - 1) * KC < k; p += KC)
        take_turn(sum, flow, EDGE_TILE);
#pragma unroll 1
    for (; p < k; p += KC)
        take_turn(sum, flow, NO_TILE);
    barrier(CLK_LOCAL_MEM_FENCE); /* The ring is about to be reused. */
}

INLINE void lay_out_strip(const struct product *product, accumulator sum[MR / 16][8],
                          local struct tiles *tiles)
{
    const int g = get_local_id(0) % 32 / 4, t = get_local_id(0) % 4;
    const int x = warp_row() / PARTS, y = warp_column() / NR * STRIP_COLUMNS;
#pragma unroll
    for (int i = 0; i < MR / 16; i++)
#pragma unroll
        for (int s = 0; s < LANE_COLUMNS; s++)
#pragma unroll
            for (int r = 0; r < LANE_ROWS; r++)
                tiles->out[y + patch_column(t, s)][x + i * 16 / PARTS + patch_row(g, r)] =
                    patch_value(product, sum[i], r, s);
}

/* From the strips a work-item takes DOWN elements, RUN apart, of each of ACROSS neighbouring columns. So a
 * warp reads and writes C in long runs. */
#define OUT_SHARE (MR / 16 * LANE_ROWS * LANE_COLUMNS)
#define DOWN (BLOCK_ROWS <= 32 ? 1 : BLOCK_ROWS / 32 < OUT_SHARE ? BLOCK_ROWS / 32 : OUT_SHARE)
#define ACROSS (OUT_SHARE / DOWN)
#define RUN (BLOCK_ROWS / DOWN)
#define OUT_VALUE(values, r, s) (values)[(s)*OUT_PITCH + (r)*RUN]

/* `values` are for C from (i, j) on. Away from a `diagonal`, the compiler can drop the triangle's checks. */
INLINE void update_share(struct product product, int i, int j, local const number *values, bool diagonal)
{
    product.flags = diagonal ? product.flags : 0;
    struct c_column columns[ACROSS];
    fetched old[ACROSS][DOWN];
#pragma unroll
    for (int s = 0; s < ACROSS; s++) {
        columns[s] = column_of_c(&product, i, j + s);
        if (s > 0)
            columns[s].at = columns[s - 1].at + product.ldc * PARTS;
#pragma unroll
        for (int r = 0; r < DOWN; r++)
            old[s][r] = read_c(&product, columns[s], r * RUN);
    }
#pragma unroll
    for (int s = 0; s < ACROSS; s++)
#pragma unroll
        for (int r = 0; r < DOWN; r++)
            write_c(&product, columns[s], r * RUN, OUT_VALUE(values, r, s), old[s][r]);
}

INLINE void keep_share(const struct product *product, int x, int y, local const number *values)
{
#pragma unroll
    for (int s = 0; s < ACROSS; s++)
#pragma unroll
        for (int r = 0; r < DOWN; r++)
            keep_sum(product, BLOCK_ROWS, x + r * RUN, y + s, OUT_VALUE(values, r, s));
}

INLINE void update_c(const struct product *product, struct block block, warp_sums sum,
                     local struct tiles *tiles)
{
    const uint x = (uint)get_local_id(0) % RUN, line = (uint)get_local_id(0) / RUN * ACROSS;
#pragma unroll
    for (int strip = 0; strip < NR / 16; strip++) {
        const int y = (line / STRIP_COLUMNS * (NR / 16) + strip) * STRIP_COLUMNS + line % STRIP_COLUMNS;
        if (strip > 0)
            barrier(CLK_LOCAL_MEM_FENCE);
        lay_out_strip(product, sum[strip], tiles);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (product->sums)
            keep_share(product, x, y, &tiles->out[line][x]);
        else if (crosses_diagonal(product, block, BLOCK_ROWS, BLOCK_COLUMNS))
            update_share(*product, block.i + x, block.j + y, &tiles->out[line][x], true);
        else
            update_share(*product, block.i + x, block.j + y, &tiles->out[line][x], false);
    }
}

INLINE void multiply_block(const struct product *product, local struct tiles *tiles)
{
    const int rows = BLOCK_ROWS, columns = BLOCK_COLUMNS;
    const struct block block = own_block(product, rows, columns);
    const int k = block_depth(product, block, rows, columns);
    if (k == 0)
        return;
    const bool inside = block.i + rows <= product->m && block.j + columns <= product->n;

    warp_sums sum = {{{0}}};
#pragma unroll 1
    for (int term = 0; term < TERMS; term++) {
        struct pipeline flow = {
            .a = open_stream(left_operand(product, term), A_ALONG_K, MC, block.i, product->m, k),
            .b = open_stream(right_operand(product, term), B_ALONG_K, NC, block.j, product->n, k),
            .ring = tiles->ring,
        };
        accumulate(sum, &flow, inside ? k : 0, k);
    }

    update_c(product, block, sum, tiles);
}
