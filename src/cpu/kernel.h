/* What an instruction set gives the engine, for one real type.
 *
 * Everything here counts real numbers. A complex product is a real one of twice the rows and twice the
 * depth: C and B are read as they lie in memory, and each element of A is packed as a 2×2 block.
 *
 *     | c.re |     | a.re  -a.im |   | b.re |
 *     | c.im |  += | a.im   a.re | · | b.im |
 */
#ifndef MMULT_CPU_KERNEL_H
#define MMULT_CPU_KERNEL_H

#include "src/cpu/product.h"

enum { USUAL_NR = 6, MAX_NR = 8, MAX_TILE_BYTES = 24 * 64, CACHE_LINE = 64 };
enum { MOST_CHAINED = 4 }; /* A tile of so few vectors waits for its own FMAs. */
enum { MOST_SHALLOW = 4 }; /* steps of depth, for which C is written a column at a time */
enum { MOST_TURNING = 4 }; /* columns of C, for which A is turned in registers */
enum { SLICE = 32 };       /* steps of depth that are packed together */

/* Where a strip, which is a column of tiles, finds its block of A. Packed, that is one column-major panel
 * after another, each with its rows rounded up to whole vectors. */
enum source {
    IN_PLACE, /* in the caller's matrix */
    COPYING,  /* likewise for the first strip, which packs it for the others. It needs 2·NR columns. */
    PACKED,
};

/* What is fetched ahead of its use. */
enum fetch {
    FETCH_NOTHING,
    FETCH_B,
    FETCH_A_AND_B,
    FETCH_SHARE_OF_A, /* The tiles of a row all read one panel of A, and each fetches a part of the next. */
};

enum update {
    ADD,       /* alpha = beta = 1 */
    OVERWRITE, /* beta = 0: C is not read */
    BLEND,
};

static inline enum update update_for(double alpha, double beta)
{
    return beta == 0 ? OVERWRITE : beta == 1 && alpha == 1 ? ADD : BLEND;
}

/* C = alpha·A·B + beta·C, with vectors that run down the columns of A and C. */
struct block {
    ptrdiff_t rows, columns, depth;
    enum source source;
    enum update update;
    const char *a; /* column-major */
    ptrdiff_t lda;
    char *packed_a;
    struct matrix b; /* If packed, only its data counts: a row-major panel for each strip. */
    char *c;
    ptrdiff_t ldc;
    double alpha, beta;
    enum fetch fetch;
    int fetch_down; /* If not 0, A is fetched so many bytes down its columns, and not along its rows. */
    bool packed_b, fetch_c;
    bool across;     /* Tiles go row by row. */
    bool chained;    /* It is one small tile, which may keep several sums for each element. */
    bool by_columns; /* for kernels/shallow.h: A and B are in place, and the rows fill a vector */
};

/* C(i, j) = alpha·xᵢ·yⱼ + beta·C(i, j), with vectors that run along the depth. That is at least one vector
 * long. Each y is read once, and the xs are read many times. */
struct dots {
    ptrdiff_t rows, columns, depth;
    const char *x, *y;
    ptrdiff_t ldx, ldy;
    char *c;
    ptrdiff_t c_down, c_across;
    double alpha, beta;
    bool one_x; /* in the whole product, and not only in this block of it */
};

/* What is done to a complex A while it is packed. Conjugating B is a change of sign there too. */
struct complex_factor {
    struct scalar alpha;
    bool conjugate_a, conjugate_b;
};

struct kernel {
    ptrdiff_t real_bytes, lanes, mr, nr;
    void (*multiply)(const struct block *block);
    void (*multiply_dots)(const struct dots *dots);
    /* A real product of up to MOST_TURNING columns. A has contiguous rows, at least `lanes` × 4 numbers. */
    void (*multiply_turning)(const struct product *product);

    /* Each copies `rows` × `depth` elements of x to a column-major panel with `ld` reals in a column. */
    void (*pack)(void *panel, ptrdiff_t ld, const struct matrix *x, ptrdiff_t rows, ptrdiff_t depth);
    void (*pack_complex_a)(void *panel, ptrdiff_t ld, const struct matrix *x, ptrdiff_t rows, ptrdiff_t depth,
                           const struct complex_factor *factor);
    void (*pack_complex_b)(void *panel, ptrdiff_t ld, const struct matrix *x, ptrdiff_t rows,
                           ptrdiff_t depth);

    /* Multiplies `count` reals by beta, as complex pairs unless beta is real. A zero beta reads none. */
    void (*scale)(void *column, ptrdiff_t count, struct scalar beta);
    void (*add)(void *column, const void *sums, ptrdiff_t count);
    /* C = alpha·Sᵀ + beta·C on a region of a real product. The sums S are column-major. */
    void (*add_turned)(const struct product *product, struct region region, const void *sums, ptrdiff_t ld);
};

/* The rows of the next panel, when `left` remain. A tile of one vector has too few sums to hide the
 * latency of an FMA, so the last panel borrows a vector from the one before. */
static inline ptrdiff_t panel_rows(ptrdiff_t left, ptrdiff_t mr, ptrdiff_t lanes)
{
    return left <= mr ? left : left <= mr + lanes ? mr - lanes : mr;
}

/* The columns of the next strip. For the same reason, the last two strips share theirs evenly. */
static inline ptrdiff_t strip_columns(ptrdiff_t left, ptrdiff_t nr)
{
    return left <= nr ? left : left < 2 * nr ? (left + 1) / 2 : nr;
}

extern const struct kernel avx512_single, avx512_double, avx512_narrow_single, avx512_narrow_double,
    avx512_wide_single, avx512_wide_double, avx2_single, avx2_double, neon_single, neon_double,
    generic_single, generic_double, scalar_single, scalar_double;

#endif
