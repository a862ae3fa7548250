/* What the three GEMM kernels share: the product, each work-group's block of C, and updating C.
 *
 * A kernel file follows this one. It defines ITEMS, the work-group's size; `struct tiles`, its local
 * memory; and multiply_block(product, tiles), which computes the group's block. */

/* A and B are treated alike. Element (x, p) is A(x, p) or B(p, x), and lies at
 *
 *     data[x + p * ld]   or, if the operand runs along k, at   data[p + x * ld]. */
struct operand {
    global const stored *data;
    long ld;
    bool along_k;
};

struct product {
    int m, n, k;
    number alpha, beta;
    struct operand a, b;
    global stored *c; /* column-major */
    long ldc;
    int flags;
    int batch_groups; /* the work-groups that belong to earlier products of a batch */
};

/* The rows and columns of C from (i, j) on that a work-group computes. */
struct block {
    int i, j;
};

/* Work-groups start in order of their number. Numbering them down a band of BAND block rows, one block
 * column after another, makes those that run together share their A and B in the L2 cache. */
#define BAND 8

INLINE struct block own_block(const struct product *product, int rows, int columns)
{
    const uint down = pieces(product->m, rows), across = pieces(product->n, columns);
    const uint group = get_group_id(0) - product->batch_groups;
    const uint top = group / (BAND * across) * BAND, in_band = group - top * across;
    const uint height = min((uint)BAND, down - top);
    return (struct block){(top + in_band % height) * rows, in_band / height * columns};
}

/* How much of k a block needs: none, if it lies outside the triangle. Returning early would say the same,
 * but PoCL 3.1 miscompiles a return that comes before a barrier. */
INLINE int block_depth(const struct product *product, struct block block, int rows, int columns)
{
    const bool below = block.i >= block.j + columns, above = block.j >= block.i + rows;
    return (product->flags & ONLY_UPPER && below) || (product->flags & ONLY_LOWER && above) ? 0 : product->k;
}

INLINE int term_count(const struct product *product)
{
    return product->flags & ADD_SWAPPED ? 2 : 1;
}

/* The operands of term 0, A B, and of term 1, in which they have changed places. */
INLINE struct operand left_operand(const struct product *product, int term)
{
    return term ? product->b : product->a;
}

INLINE struct operand right_operand(const struct product *product, int term)
{
    return term ? product->a : product->b;
}

/* Part of a column of C. Rows count from `at`; those from `first` up to `end` are to be updated. */
struct c_column {
    global stored *at;
    int first, end;
    int real_row; /* on a Hermitian diagonal */
};

/* Column j from row i on. If the caller knows that it is `clear` of C's edges and of a triangle's
 * diagonal, every check below is constant and the compiler drops it. */
INLINE struct c_column column_of_c(const struct product *product, int i, int j, bool clear)
{
    global stored *at = product->c + (i + j * product->ldc) * PARTS;
    if (clear)
        return (struct c_column){at, 0, INT_MAX, -1};
    const int end = j >= product->n ? 0 : product->flags & ONLY_UPPER ? min(j + 1, product->m) : product->m;
    return (struct c_column){at, product->flags & ONLY_LOWER ? j - i : 0, end - i,
                             product->flags & REAL_DIAGONAL ? j - i : -1};
}

/* C is updated in two halves, so that a kernel can start many reads before it waits for the first.
 * With beta = 0 nothing is read: C may hold NaN. */
INLINE number read_c(const struct product *product, struct c_column column, int row)
{
    const bool wanted = !is_zero(product->beta) & (row >= column.first) & (row < column.end);
    return wanted ? load_number(column.at + row * PARTS) : 0;
}

INLINE void write_c(const struct product *product, struct c_column column, int row, number sum, number old)
{
    /* A Hermitian product's beta is real, so the old diagonal's imaginary part cannot reach the result. */
    const number value = scaled(product->alpha, sum) + scaled(product->beta, old);
    if ((row >= column.first) & (row < column.end))
        store_number(row == column.real_row ? real_part(value) : value, column.at + row * PARTS);
}

#if PARTS == 2
/* A complex product needs no kernel of its own. Read each (re, im) of A as two rows, and each of B as two
 * columns. The real product then holds, for each element of C, a 2×2 square of sums, such as
 * re_im = Σ re(a) im(b), and has done no more multiplications than a complex one would. */
INLINE number from_square(const struct product *product, real re_re, real im_re, real re_im, real im_im)
{
    const real a_sign = product->flags & CONJUGATE_A ? -1 : 1, b_sign = product->flags & CONJUGATE_B ? -1 : 1;
    return (number)(re_re - a_sign * b_sign * im_im, a_sign * im_re + b_sign * re_im);
}
#endif
