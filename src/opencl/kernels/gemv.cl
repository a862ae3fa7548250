/* The GEMV kernel (MMULT_CL_PATH=vector), for a GPU and a C of one column, or if SWAP_AB, of one row. Each
 * element of the matrix is used once, so tiles in local memory would only delay it. Every work-item
 * accumulates a share of a dot product straight from global memory, and the shares are reduced at the end.
 *
 *   MC       elements in a work-group's block of C       ITEMS  the work-group's size
 *   KC       the depth that it covers in one iteration
 *   K_MAJOR  the matrix's layout: 32 neighbouring work-items follow it, so that their loads coalesce */

#define BLOCK_ROWS (SWAP_AB ? 1 : MC)
#define BLOCK_COLUMNS (SWAP_AB ? MC : 1)
#define ITEMS_P (K_MAJOR ? 32 : ITEMS / 32)
#define ITEMS_X (ITEMS / ITEMS_P)
#define SHARE_X (MC / ITEMS_X)
#define SHARE_P (KC / ITEMS_P)

struct tiles {
    number shares[ITEMS_P][MC + 1];
    uint arrivals; /* for split_k_fused.cl */
};

/* A work-item's next elements, and how far it is from there to the edges. */
struct reader {
    global const stored *matrix, *vector;
    long x_step, p_step, vector_step; /* in real numbers, from one of its own to the next */
    int x_left, p_left;
    bool conjugate_matrix, conjugate_vector;
};

/* All the loads are started before the first is needed. */
INLINE void mainloop_iteration(number acc[SHARE_X], struct reader *from, bool whole)
{
    fetched factors[SHARE_P], values[SHARE_P][SHARE_X];
#pragma unroll
    for (int s = 0; s < SHARE_P; s++) {
        const bool within = whole || s * ITEMS_P < from->p_left;
        factors[s] = within ? fetch_number(from->vector + s * from->vector_step) : 0;
#pragma unroll
        for (int r = 0; r < SHARE_X; r++)
            values[s][r] = (within & (whole || r * ITEMS_X < from->x_left))
                               ? fetch_number(from->matrix + s * from->p_step + r * from->x_step)
                               : 0;
    }
#ifdef USES_PTX
    fence_work_group(); /* or the assembler saves registers by waiting for them in several batches */
#endif
#pragma unroll
    for (int s = 0; s < SHARE_P; s++)
#pragma unroll
        for (int r = 0; r < SHARE_X; r++) {
            const fetched own = values[s][r], common = factors[s];
            const number value = value_of(own), factor = value_of(common);
            acc[r] += times(from->conjugate_matrix ? conjugate(value) : value,
                            from->conjugate_vector ? conjugate(factor) : factor);
        }
    from->matrix += SHARE_P * from->p_step;
    from->vector += SHARE_P * from->vector_step;
    from->p_left -= KC;
}

/* From element (x, p) of the matrix on, and line y of the other operand. */
INLINE struct reader open_reader(const struct product *product, int term, int x, int y, int p, int k)
{
    const struct operand a = left_operand(product, term), b = right_operand(product, term);
    const struct operand matrix = SWAP_AB ? b : a, vector = SWAP_AB ? a : b;
    const long x_step = (K_MAJOR ? matrix.ld : 1) * PARTS, p_step = (K_MAJOR ? 1 : matrix.ld) * PARTS;
    const long vector_step = (vector.k_major ? 1 : vector.ld) * PARTS;
    return (struct reader){
        .matrix = matrix.data + x * x_step + p * p_step,
        .vector = vector.data + y * (vector.k_major ? vector.ld : 1) * PARTS + p * vector_step,
        .x_step = ITEMS_X * x_step,
        .p_step = ITEMS_P * p_step,
        .vector_step = ITEMS_P * vector_step,
        .x_left = (SWAP_AB ? product->n : product->m) - x,
        .p_left = y < (SWAP_AB ? product->m : product->n) ? k - p : 0,
        .conjugate_matrix = product->flags & (SWAP_AB ? CONJUGATE_B : CONJUGATE_A),
        .conjugate_vector = product->flags & (SWAP_AB ? CONJUGATE_A : CONJUGATE_B),
    };
}

INLINE void multiply_block(const struct product *product, local struct tiles *tiles)
{
    const struct block block = own_block(product, BLOCK_ROWS, BLOCK_COLUMNS);
    const int k = block_depth(product, block, BLOCK_ROWS, BLOCK_COLUMNS);
    const uint item = get_local_id(0), x = K_MAJOR ? item / 32 : item % 32,
               p = K_MAJOR ? item % 32 : item / 32;

    number acc[SHARE_X] = {0};
#pragma unroll 1
    for (int term = 0; term < term_count(product); term++) {
        struct reader from =
            open_reader(product, term, (SWAP_AB ? block.j : block.i) + x, SWAP_AB ? block.i : block.j, p, k);
#pragma unroll 1
        while (from.x_left > MC - ITEMS_X && from.p_left > KC - ITEMS_P)
            mainloop_iteration(acc, &from, true);
#pragma unroll 1
        while (from.x_left > 0 && from.p_left > 0)
            mainloop_iteration(acc, &from, false);
    }
#pragma unroll
    for (int r = 0; r < SHARE_X; r++)
        tiles->shares[p][x + r * ITEMS_X] = acc[r];

    const int i = SWAP_AB ? 0 : item, j = SWAP_AB ? item : 0;
    const struct c_column column = column_of_c(product, block.i, block.j + j);
    const fetched old = item < MC && !product->partials ? read_c(product, column, i) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < MC) {
        number total = 0;
#pragma unroll
        for (int share = 0; share < ITEMS_P; share++)
            total += tiles->shares[share][item];
        if (product->partials)
            store_partial(product, BLOCK_ROWS, i, j, total);
        else
            write_c(product, column, i, total, old);
    }
}
