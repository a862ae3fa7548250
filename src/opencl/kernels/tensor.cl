/* The tensor-core kernel. It follows ptx.cl, one of the patch files, and stream.cl.
 *
 *   MC, NC                a work-group's block of C     MR, NR  a warp's share of it, in 16×16 patches
 *   KC                    the depth of a tile           STAGES  tiles of each operand in local memory
 *   A_ALONG_K, B_ALONG_K  which way each operand runs
 *   CHUNK_BYTES           16, or one element if an operand's lines are not aligned to 16 bytes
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
#pragma unroll
    for (int i = 0; i < MR / 16; i++)
        fragments->a[i] =
            load_fragment(stage->a, PITCH(A_ALONG_K, MC), A_ALONG_K, false, warp_row() + 16 * i, p);
#pragma unroll
    for (int j = 0; j < NR / 16; j++)
        fragments->b[j] =
            load_fragment(stage->b, PITCH(B_ALONG_K, NC), B_ALONG_K, true, warp_column() + 16 * j, p);
}

INLINE void multiply_fragments(warp_sums sum, const struct fragments *fragments)
{
#pragma unroll
    for (int j = 0; j < NR / 16; j++)
#pragma unroll
        for (int i = 0; i < MR / 16; i++)
            multiply_patch(sum[j][i], fragments->a[i], fragments->b[j]);
}

INLINE void fill_stage(local struct stage *stage, struct stream *a, struct stream *b, int portion,
                       int portions)
{
    copy_portion(a, A_ALONG_K, MC, stage->a, portion, portions);
    copy_portion(b, B_ALONG_K, NC, stage->b, portion, portions);
    if (portion == portions - 1)
        commit_copies();
}

INLINE void accumulate(warp_sums sum, struct stream a, struct stream b, int k, local struct stage *ring)
{
#pragma unroll
    for (int s = 0; s < STAGES - 1; s++)
        fill_stage(ring + s, &a, &b, 0, 1);
    await_copies(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);

    struct fragments fragments[2];
    int reading = 0, filling = STAGES - 1;
    load_fragments(&fragments[0], ring, 0);
#pragma unroll 1
    for (int p = 0; p < k; p += KC) {
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            if (step == STEPS - 1) {
                /* This tile's last fragments are in registers: turn the ring before multiplying them. */
                await_copies(STAGES - 2);
                barrier(CLK_LOCAL_MEM_FENCE);
                filling = reading;
                reading = reading == STAGES - 1 ? 0 : reading + 1;
            }
            load_fragments(&fragments[(step + 1) % 2], ring + reading, (step + 1) % STEPS * STEP);
            if (step < STEPS - 1)
                fill_stage(ring + filling, &a, &b, step, STEPS - 1);
            multiply_fragments(sum, &fragments[step % 2]);
        }
    }
    /* Tiles of zeros from beyond k are still arriving, and a second term would reuse the ring. */
    await_copies(0);
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void update_c(const struct product *product, struct block block, warp_sums sum)
{
    const int g = get_local_id(0) % 32 / 4, t = get_local_id(0) % 4;
#define ROW(i, e) (block.i + (warp_row() + 16 * (i)) / PARTS + patch_row(g, t, e))
#define COLUMN(j, e) (block.j + (warp_column() + 16 * (j)) / PARTS + patch_column(g, t, e))
#pragma unroll
    for (int j = 0; j < NR / 16; j++) {
        number old[MR / 16][PATCH_SHARE];
#pragma unroll
        for (int i = 0; i < MR / 16; i++)
#pragma unroll
            for (int e = 0; e < PATCH_SHARE; e++)
                old[i][e] = read_c(product, ROW(i, e), COLUMN(j, e));
#pragma unroll
        for (int i = 0; i < MR / 16; i++)
#pragma unroll
            for (int e = 0; e < PATCH_SHARE; e++)
                write_c(product, ROW(i, e), COLUMN(j, e), patch_value(product, sum[j][i], e), old[i][e]);
    }
}

INLINE void multiply_block(const struct product *product, local struct tiles *tiles)
{
    const struct block block = own_block(product, MC / PARTS, NC / PARTS);
    if (!touches_triangle(product, block.i, block.j, MC / PARTS, NC / PARTS))
        return;

    warp_sums sum = {{{0}}};
#pragma unroll 1
    for (int term = 0; term < term_count(product); term++)
        accumulate(sum,
                   open_stream(left_operand(product, term), A_ALONG_K, MC, block.i, product->m, product->k),
                   open_stream(right_operand(product, term), B_ALONG_K, NC, block.j, product->n, product->k),
                   product->k, tiles->ring);
    update_c(product, block, sum);
}
