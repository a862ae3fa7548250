/* The micro-kernel: a tile of C in registers. Part of template.h.
 *
 * No lane is ever masked or padded. When the rows do not fill whole vectors, the last vector moves up to
 * end at the last row, and the rows that it shares with the one before are computed twice:
 *
 *     rows      0 1 2 3 4 5 6 7 8 9
 *     vectors  [-------][-------]
 *                           [-------]
 */

struct tile {
    const char *a;
    ptrdiff_t lda;
    char *packed_a;
    char *c;
    ptrdiff_t last; /* bytes from the first row to the last vector */
    ptrdiff_t b_ahead;
};

INLINE ptrdiff_t offset(const struct tile *tile, int v, int vectors)
{
    return v == vectors - 1 ? tile->last : (ptrdiff_t)v * VECTOR;
}

enum beta_kind { BETA_ZERO, BETA_ONE, BETA_OTHER };

INLINE void update_c(const struct strip *strip, const struct tile *tile, vector sums[NR][MV], int vectors,
                     int columns, enum beta_kind kind)
{
    const real alpha = (real)strip->alpha, beta = (real)strip->beta;
    const ptrdiff_t ldc = strip->ldc;
    char *c = tile->c;
    UNROLLED for (int j = 0; j < columns; j++, c += ldc) {
        /* Two vectors may overlap, so the whole column is read before any of it is written. */
        UNROLLED for (int v = 0; v < vectors; v++) {
            if (kind == BETA_ZERO)
                sums[j][v] *= alpha;
            else if (kind == BETA_ONE)
                sums[j][v] = alpha * sums[j][v] + load(c + offset(tile, v, vectors));
            else
                sums[j][v] = alpha * sums[j][v] + beta * load(c + offset(tile, v, vectors));
        }
        UNROLLED for (int v = 0; v < vectors; v++)
            store(c + offset(tile, v, vectors), sums[j][v]);
    }
}

#ifndef UNR
#define UNR 4
#endif
#ifndef PFA
#define PFA 0
#endif
#ifndef PFB
#define PFB 1
#endif
#ifndef PFC
#define PFC 1
#endif
#ifndef PFCOPY
#define PFCOPY 1
#endif
INLINE void step(const struct tile *tile, vector sums[NR][MV], const char *a, char *copy, const char *b, ptrdiff_t across, int vectors, int columns, bool copying)
{
        vector column[MV];
        UNROLLED for (int v = 0; v < vectors; v++) {
            column[v] = load(a + offset(tile, v, vectors));
            if (copying)
                store(copy + offset(tile, v, vectors), column[v]);
        }
        if (copying && PFCOPY)
            UNROLLED for (int o = 0; o < MV * VECTOR; o += 64)
                __builtin_prefetch(a + 2 * MV * VECTOR - 8 - o, 0, PFCOPY == 1 ? 2 : 3);
        if (!copying && PFA)
            UNROLLED for (int o = 0; o < vectors * VECTOR; o += 64)
                __builtin_prefetch(a + PFA + o);
        UNROLLED for (int j = 0; j < columns; j++) {
            const real factor = element(b + j * across);
            UNROLLED for (int v = 0; v < vectors; v++)
                sums[j][v] += column[v] * factor;
        }
}

INLINE void multiply_tile(const struct strip *strip, const struct tile *tile, int vectors, int columns,
                          bool copying)
{
    vector sums[NR][MV];
    UNROLLED for (int j = 0; j < columns; j++) {
        UNROLLED for (int v = 0; v < vectors; v++)
            sums[j][v] = (vector){0};
        if (PFC && strip->depth > 48) {
        UNROLLED for (int o = 0; o < vectors * VECTOR; o += 64)
            __builtin_prefetch(tile->c + j * strip->ldc + o);
        __builtin_prefetch(tile->c + j * strip->ldc + vectors * VECTOR - 1);
        }
    }
    const char *a = tile->a, *b = strip->b.data;
    char *copy = tile->packed_a;
    const ptrdiff_t down = strip->b.down, across = strip->b.across;
    ptrdiff_t p = strip->depth;
    if (!copying && UNR > 1)
    for (; p >= UNR; p -= UNR) {
        if (PFB) __builtin_prefetch(b + tile->b_ahead, 0, 2);
        UNROLLED for (int u = 0; u < UNR; u++) {
            step(tile, sums, a, copy, b, across, vectors, columns, copying);
            a += tile->lda, b += down, copy += vectors * VECTOR;
            __asm__("" : "+r"(a), "+r"(b));
        }
    }
    for (; p > 0; p--) {
        if (PFB && UNR == 1) __builtin_prefetch(b + tile->b_ahead, 0, 2);
        step(tile, sums, a, copy, b, across, vectors, columns, copying);
        a += tile->lda, b += down, copy += vectors * VECTOR;
    }

    if (strip->beta == 1)
        update_c(strip, tile, sums, vectors, columns, BETA_ONE);
    else if (strip->beta == 0)
        update_c(strip, tile, sums, vectors, columns, BETA_ZERO);
    else
        update_c(strip, tile, sums, vectors, columns, BETA_OTHER);
}

INLINE void multiply_tiles(const struct strip *strip, int columns, bool copying)
{
    ptrdiff_t ahead = columns;
    for (ptrdiff_t i = 0, rows; i < strip->rows; i += rows) {
        rows = panel_rows(strip->rows - i, MR, LANES);
        const ptrdiff_t vectors = (rows + LANES - 1) / LANES;
        char *panel = strip->packed_a + i * strip->depth * REAL;
        const struct tile tile = {
            .a = strip->source == PACKED ? panel : strip->a + i * REAL,
            .lda = strip->source == PACKED ? vectors * VECTOR : strip->lda,
            .packed_a = panel,
            .c = strip->c + i * REAL,
            .last = (rows - LANES) * REAL,
            .b_ahead = ahead * strip->b.across,
        };
        ahead += ahead < columns + NR - 1;
        if (vectors == MV)
            multiply_tile(strip, &tile, MV, columns, copying);
        else if (MV > 3 && vectors == 3)
            multiply_tile(strip, &tile, 3, columns, copying);
        else if (MV > 2 && vectors == 2)
            multiply_tile(strip, &tile, 2, columns, copying);
        else
            multiply_tile(strip, &tile, 1, columns, copying);
    }
}

/* Each call below becomes its own code, for a width known to the compiler. */
static void multiply_strip(const struct strip *strip)
{
    if (strip->source == COPYING)
        multiply_tiles(strip, NR, true);
    else if (strip->columns == NR)
        multiply_tiles(strip, NR, false);
    else if (NR > 7 && strip->columns == 7)
        multiply_tiles(strip, 7, false);
    else if (NR > 6 && strip->columns == 6)
        multiply_tiles(strip, 6, false);
    else if (NR > 5 && strip->columns == 5)
        multiply_tiles(strip, 5, false);
    else if (NR > 4 && strip->columns == 4)
        multiply_tiles(strip, 4, false);
    else if (strip->columns == 3)
        multiply_tiles(strip, 3, false);
    else if (strip->columns == 2)
        multiply_tiles(strip, 2, false);
    else
        multiply_tiles(strip, 1, false);
}
