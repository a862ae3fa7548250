/* The tensor-core kernel. It follows ptx.cl, product.cl, one of the patch files, and stream.cl.
 *
 *   MC, NC                a work-group's block of C     MR, NR  a warp's share of it, in 16×16 patches
 *   KC                    the depth of a tile           STAGES  tiles of each operand in local memory
 *   A_ALONG_K, B_ALONG_K  which way each operand runs
 *   CHUNK_BYTES           16, or one element if an operand's lines are not aligned to 16 bytes
 *   TERMS                 term_count, known to the compiler because registers are scarce here
 *
 * MC, NC, MR and NR count real numbers; a complex element is two rows or two columns. The tensor cores
 * must never wait, so data moves through a pipeline, and each turn of the loop advances all of it:
 *
 *     global memory  ──────▶  ring of tiles in local memory  ──────▶  fragments  ──────▶  mma
 *                STAGES-1 tiles ahead                         one step ahead */

#define STEPS (KC / STEP) /* even, so that every tile starts with the same set of fragments */

struct stage {
    stored a[TILE_SIZE(A_ALONG_K, MC)], b[TILE_SIZE(B_ALONG_K, NC)];
};

struct tiles {
    struct stage ring[STAGES];
} __attribute__((aligned(128)));

struct fragments {
    fragment a[MR / 16], b[NR / 16];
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

INLINE void load_fragments(struct fragments *fragments, local const struct stage *stage, int p)
{
    const int lane = get_local_id(0) % 32, row = warp_row(), column = warp_column();
#pragma unroll
    for (int i = 0; i < MR / 16; i++)
        fragments->a[i] =
            load_fragment(stage->a, PITCH(A_ALONG_K, MC), A_ALONG_K, false, lane, row + 16 * i, p);
#pragma unroll
    for (int j = 0; j < NR / 16; j++)
        fragments->b[j] =
            load_fragment(stage->b, PITCH(B_ALONG_K, NC), B_ALONG_K, true, lane, column + 16 * j, p);
}

INLINE void multiply_fragments(warp_sums sum, const struct fragments *fragments)
{
#pragma unroll
    for (int j = 0; j < NR / 16; j++)
#pragma unroll
        for (int i = 0; i < MR / 16; i++)
            multiply_patch(sum[j][i], fragments->a[i], fragments->b[j]);
}

struct pipeline {
    struct stream a, b;
    local struct stage *ring;
    int reading, filling; /* places in the ring */
    struct fragments fragments[2];
};

INLINE void fill_stage(struct pipeline *flow, int portion, int portions, bool whole)
{
    copy_portion(&flow->a, A_ALONG_K, MC, flow->ring[flow->filling].a, portion, portions, whole);
    copy_portion(&flow->b, B_ALONG_K, NC, flow->ring[flow->filling].b, portion, portions, whole);
    if (portion == portions - 1)
        commit_copies();
}

/* Multiplies one tile, with the copies for a later one spread between its steps. */
INLINE void take_turn(warp_sums sum, struct pipeline *flow, bool whole)
{
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        if (step == STEPS - 1) {
            /* This tile's last fragments are in registers: turn the ring before multiplying them. */
            await_copies(STAGES - 2);
            barrier(CLK_LOCAL_MEM_FENCE);
            flow->filling = flow->reading;
            flow->reading = flow->reading == STAGES - 1 ? 0 : flow->reading + 1;
        }
        load_fragments(&flow->fragments[(step + 1) % 2], flow->ring + flow->reading,
                       (step + 1) % STEPS * STEP);
        if (step < STEPS - 1)
            fill_stage(flow, step, STEPS - 1, whole);
        multiply_fragments(sum, &flow->fragments[step % 2]);
    }
}

/* The tiles before depth `whole_k` cross no edge. */
INLINE void accumulate(warp_sums sum, struct pipeline *flow, int whole_k, int k)
{
#pragma unroll 1
    for (flow->filling = 0; flow->filling < STAGES - 1; flow->filling++)
        fill_stage(flow, 0, 1, false);
    await_copies(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    load_fragments(&flow->fragments[0], flow->ring, 0);

    int p = 0;
#pragma unroll 1
    for (; p + STAGES * KC <= whole_k; p += KC)
        take_turn(sum, flow, true);
#pragma unroll 1
    for (; p < k; p += KC)
        take_turn(sum, flow, false);

    /* Tiles of zeros from beyond k are still arriving, and a second term would reuse the ring. */
    await_copies(0);
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Updates a strip of patches, whose corner is at (i, j). */
INLINE void update_strip(const struct product *product, int i, int j, accumulator sum[MR / 16][8], bool clear)
{
    const int g = get_local_id(0) % 32 / 4, t = get_local_id(0) % 4;
#define STRIP_ROWS (MR / 16 * LANE_ROWS)
#define ROW(r) ((r) / LANE_ROWS * 16 / PARTS + patch_row(0, (r) % LANE_ROWS))
    struct c_column columns[LANE_COLUMNS];
    number old[LANE_COLUMNS][STRIP_ROWS];
#pragma unroll
    for (int s = 0; s < LANE_COLUMNS; s++) {
        columns[s] = column_of_c(product, i + patch_row(g, 0), j + patch_column(t, s), clear);
#pragma unroll
        for (int r = 0; r < STRIP_ROWS; r++)
            old[s][r] = read_c(product, columns[s], ROW(r));
    }
#pragma unroll
    for (int s = 0; s < LANE_COLUMNS; s++)
#pragma unroll
        for (int r = 0; r < STRIP_ROWS; r++)
            write_c(product, columns[s], ROW(r), patch_value(product, sum[r / LANE_ROWS], r % LANE_ROWS, s),
                    old[s][r]);
}

INLINE void update_c(const struct product *product, struct block block, warp_sums sum, bool clear)
{
#pragma unroll
    for (int j = 0; j < NR / 16; j++)
        update_strip(product, block.i + warp_row() / PARTS, block.j + (warp_column() + 16 * j) / PARTS,
                     sum[j], clear);
}

INLINE void multiply_block(const struct product *product, local struct tiles *tiles)
{
    const int rows = MC / PARTS, columns = NC / PARTS;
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

    const bool on_diagonal = block.i < block.j + columns && block.j < block.i + rows;
    if (inside && !(on_diagonal && product->flags & (ONLY_UPPER | ONLY_LOWER)))
        update_c(product, block, sum, true);
    else
        update_c(product, block, sum, false);
}
