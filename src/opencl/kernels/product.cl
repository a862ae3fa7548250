/* What the GEMM kernels share: the product, each work-group's block of C, and updating C.
 *
 * A kernel file follows this one. It defines ITEMS, the work-group's size; `struct tiles`, its local
 * memory; and multiply_block(product, tiles), which computes the group's block. */

/* A and B are treated alike. Element (x, p) is A(x, p) or B(p, x), and lies at
 *
 *     data[x + p * ld]   or, if the operand is K-major, at   data[p + x * ld]. */
struct operand {
    global const stored *data;
    long ld;
    bool k_major;
};

/* Line l of an operand starts (first + l * step) % 8 elements past an aligned address (see tile_loader.cl).
 */
struct shifts {
    uint first, step;
};

struct product {
    int m, n, k;
    number alpha, beta;
    struct operand a, b;
    global stored *c; /* column-major */
    long ldc;
    int flags;
    int groups_before;       /* the work-group's number, less its block's */
    global number *partials; /* unless 0, this is one split of a longer k: see store_partial */
};

/* The rows and columns of C from (i, j) on that a work-group computes. */
struct block {
    int i, j;
};

/* Rasterisation. Work-groups start in order of their number. Numbering them down a band of RASTER_ROWS
 * block rows, one block column after another, makes those that run together share their A and B in the L2
 * cache. */
#define RASTER_ROWS 8

INLINE struct block in_rectangle(uint place, uint down, uint across)
{
    const uint top = place / (RASTER_ROWS * across) * RASTER_ROWS, in_band = place - top * across;
    const uint height = min((uint)RASTER_ROWS, down - top);
    return (struct block){top + in_band % height, in_band / height};
}

/* The row in which a place falls, if row i has i + 1 places. The root is that row or the next. */
INLINE uint triangle_row(uint place)
{
    const uint row = sqrt(2.0f * place);
    return row * (row + 1) / 2 > place ? row - 1 : row;
}

/* A band of a lower triangle is a rectangle, and then a small triangle. */
INLINE struct block in_triangle(uint place, uint side)
{
    const uint top = triangle_row(place) / RASTER_ROWS * RASTER_ROWS, in_band = place - top * (top + 1) / 2;
    const uint height = min((uint)RASTER_ROWS, side - top);
    if (in_band < top * height)
        return (struct block){top + in_band % height, in_band / height};
    const uint in_corner = in_band - top * height, row = triangle_row(in_corner);
    return (struct block){top + row, top + in_corner - row * (row + 1) / 2};
}

/* Blocks outside the triangle of a square C get no number. Oblong ones are first gathered into squares, if
 * one side divides the other. */
INLINE struct block block_at(const struct product *product, uint place, int rows, int columns)
{
    if (!(product->flags & (ONLY_UPPER | ONLY_LOWER)) || product->m != product->n ||
        max(rows, columns) % min(rows, columns)) {
        const struct block at =
            in_rectangle(place, ceil_div(product->m, rows), ceil_div(product->n, columns));
        return (struct block){at.i * rows, at.j * columns};
    }
    const int side = max(rows, columns), in_square = side / min(rows, columns), part = place % in_square;
    const struct block at = in_triangle(place / in_square, ceil_div(product->m, side));
    const bool lower = product->flags & ONLY_LOWER;
    return (struct block){(lower ? at.i : at.j) * side + part * rows % side,
                          (lower ? at.j : at.i) * side + part * columns % side};
}

INLINE struct block own_block(const struct product *product, int rows, int columns)
{
    return block_at(product, get_group_id(0) - product->groups_before, rows, columns);
}

/* Whether the block touches the diagonal, or lies beyond it. Given a test for each triangle instead, NVIDIA's
 * compiler branches around every store of the epilogue. */
INLINE bool leaves_triangle(const struct product *product, struct block block, int rows, int columns)
{
    return product->flags & (ONLY_UPPER | ONLY_LOWER) &&
           (product->flags & ONLY_UPPER ? block.j < block.i + rows : block.i < block.j + columns);
}

/* How much of k a block needs: none, if it lies outside the triangle. Returning early would say the same,
 * but PoCL 3.1 miscompiles a return that comes before a barrier. */
INLINE int block_depth(const struct product *product, struct block block, int rows, int columns)
{
    const bool below = block.i >= block.j + columns, above = block.j >= block.i + rows;
    return product->flags & (SKIPPED | (below ? ONLY_UPPER : 0) | (above ? ONLY_LOWER : 0)) ? 0 : product->k;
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

/* Column j from row i on. */
INLINE struct c_column column_of_c(const struct product *product, int i, int j)
{
    global stored *at = product->c + (i + j * product->ldc) * PARTS;
    const int end = j >= product->n || product->flags & SKIPPED ? 0
                    : product->flags & ONLY_UPPER               ? min(j + 1, product->m)
                                                                : product->m;
    return (struct c_column){at, product->flags & ONLY_LOWER ? j - i : 0, end - i,
                             product->flags & REAL_DIAGONAL ? j - i : -1};
}

/* C is updated in two halves, so that a kernel can start many reads before it waits for the first.
 * With beta = 0 nothing is read: C may hold NaN. */
INLINE fetched read_c(const struct product *product, struct c_column column, int row)
{
    const bool wanted = !is_zero(product->beta) & (row >= column.first) & (row < column.end);
    return wanted ? fetch_number(column.at + row * PARTS) : 0;
}

INLINE void write_c(const struct product *product, struct c_column column, int row, number acc, fetched old)
{
    /* A Hermitian product's beta is real, so the old diagonal's imaginary part cannot reach the result. */
    const number value = scaled(product->alpha, acc) + scaled(product->beta, value_of(old));
    if ((row >= column.first) & (row < column.end))
        store_number(row == column.real_row ? real_part(value) : value, column.at + row * PARTS);
}

/* A split-K task leaves C alone. It stores its partial sums column by column, in a space that is no taller
 * or wider than C. */
INLINE void store_partial(const struct product *product, int rows, int x, int y, number acc)
{
    if ((x < product->m) & (y < product->n))
        product->partials[x + y * min(rows, product->m)] = acc;
}

#if PARTS == 2
/* A complex product needs no kernel of its own (compare the 4m method of BLIS). Read each (re, im) of A as
 * two rows, and each of B as two columns. The real product then holds, for each element of C, a 2×2 square of
 * sums, such as re_im = Σ re(a) im(b), and has done no more multiplications than a complex one would. */
INLINE number from_square(const struct product *product, real re_re, real im_re, real re_im, real im_im)
{
    const real a_sign = product->flags & CONJUGATE_A ? -1 : 1, b_sign = product->flags & CONJUGATE_B ? -1 : 1;
    return (number)(re_re - a_sign * b_sign * im_im, a_sign * im_re + b_sign * re_im);
}
#endif
