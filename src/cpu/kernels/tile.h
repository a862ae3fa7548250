/* The micro-kernel: a tile of C in registers. Part of template.h.
 *
 * No lane is ever masked or padded. When the rows do not fill whole vectors, the last vector moves up to
 * end at the last row, and the rows that it shares with the one before are computed twice:
 *
 *     rows      0 1 2 3 4 5 6 7 8 9
 *     vectors   [-----] [-----]
 *                           [-----]
 */

enum { STEPS_AHEAD = 8 }; /* enough to cover the latency of L2 */

/* `vectors`, `columns` and `copying` are constants wherever a tile is inlined. */
struct tile {
    int vectors, columns;
    bool copying;
    ptrdiff_t last; /* bytes from the first row to the last vector */
    const char *a, *b;
    char *copy, *c;
    ptrdiff_t lda, b_down, b_across;
    ptrdiff_t b_ahead; /* bytes from b to this tile's share of the next panel of B */
};

INLINE ptrdiff_t offset(const struct tile *tile, int v)
{
    return v == tile->vectors - 1 ? tile->last : (ptrdiff_t)v * VECTOR;
}

/* The first few tiles of a strip each fetch one column of the next panel of B. */
INLINE void prefetch_a_and_b(const struct tile *tile)
{
    __builtin_prefetch(tile->b + tile->b_ahead, 0, TO_L2);
    UNROLLED_FOR (int line = 0; line < tile->vectors * VECTOR; line += CACHE_LINE) {
        if (tile->copying) /* the same column of the next panel */
            __builtin_prefetch(tile->a + 2 * MV * VECTOR - 1 - line, 0, TO_L2);
        else
            __builtin_prefetch(tile->a + STEPS_AHEAD * tile->lda + line);
    }
}

/* One step of depth: a column of A times a row of B. */
INLINE void step(struct tile *tile, vector sums[NR][MV], bool first)
{
    vector a[MV];
    prefetch_a_and_b(tile);
    UNROLLED_FOR (int v = 0; v < tile->vectors; v++) {
        a[v] = in_register(load(tile->a + offset(tile, v)));
        if (tile->copying)
            store(tile->copy + offset(tile, v), a[v]);
    }
    UNROLLED_FOR (int j = 0; j < tile->columns; j++) {
        const real b = element(tile->b + j * tile->b_across);
        UNROLLED_FOR (int v = 0; v < tile->vectors; v++)
            sums[j][v] = first ? a[v] * b : sums[j][v] + a[v] * b;
    }
    tile->a = advanced(tile->a, tile->lda);
    tile->b = advanced(tile->b, tile->b_down);
    if (tile->copying)
        tile->copy += tile->vectors * VECTOR;
}

INLINE void prefetch_c(const struct tile *tile, ptrdiff_t ldc)
{
    const char *c = tile->c;
    for (int j = 0; j < tile->columns; j++, c += ldc) {
        UNROLLED_FOR (int line = 0; line < tile->vectors * VECTOR; line += CACHE_LINE)
            __builtin_prefetch(c + line);
        __builtin_prefetch(c + tile->last + VECTOR - 1);
    }
}

INLINE void update_c(const struct strip *strip, const struct tile *tile, vector sums[NR][MV], enum update how)
{
    const real alpha = (real)strip->alpha, beta = (real)strip->beta;
    const ptrdiff_t ldc = strip->ldc;
    char *c = tile->c;
    UNROLLED_FOR (int j = 0; j < tile->columns; j++, c += ldc) {
        /* Two vectors may overlap, so the whole column is read before any of it is written. */
        UNROLLED_FOR (int v = 0; v < tile->vectors; v++) {
            if (how == ADD)
                sums[j][v] += load(c + offset(tile, v));
            else if (how == OVERWRITE)
                sums[j][v] *= alpha;
            else
                sums[j][v] = alpha * sums[j][v] + beta * load(c + offset(tile, v));
        }
        UNROLLED_FOR (int v = 0; v < tile->vectors; v++)
            store(c + offset(tile, v), sums[j][v]);
        __asm__("" : "+r"(c)); /* or gcc computes every column's address beforehand, and spills them */
    }
}

/* The tile of `rows` rows that starts at the strip's row i. */
INLINE void multiply_tile(const struct strip *strip, ptrdiff_t i, ptrdiff_t rows, int vectors, int columns,
                          bool copying)
{
    const bool packed = !copying && strip->source == PACKED;
    const ptrdiff_t panel = i * strip->depth * REAL;
    struct tile tile = {
        .vectors = vectors,
        .columns = columns,
        .copying = copying,
        .last = (rows - LANES) * REAL,
        .a = packed ? strip->packed_a + panel : strip->a + i * REAL,
        .b = strip->b.data,
        .copy = copying ? strip->packed_a + panel : NULL,
        .c = strip->c + i * REAL,
        .lda = packed ? vectors * VECTOR : strip->lda,
        .b_down = strip->b.down,
        .b_across = strip->b.across,
        .b_ahead = strip->next_b + min(i / MR, columns - 1) * strip->b.across,
    };
    if (strip->prefetch_c)
        prefetch_c(&tile, strip->ldc);

    vector sums[NR][MV];
    step(&tile, sums, true);
#pragma GCC unroll 4
    for (ptrdiff_t p = strip->depth - 1; p != 0; p--)
        step(&tile, sums, false);

    if (strip->update == ADD)
        update_c(strip, &tile, sums, ADD);
    else if (strip->update == OVERWRITE)
        update_c(strip, &tile, sums, OVERWRITE);
    else
        update_c(strip, &tile, sums, BLEND);
}

/* Each call in these two functions becomes its own code, for a tile whose shape the compiler knows. */
INLINE void multiply_tiles(const struct strip *strip, int columns, bool copying)
{
    for (ptrdiff_t i = 0, rows; i < strip->rows; i += rows) {
        rows = panel_rows(strip->rows - i, MR, LANES);
        if (rows > MR - LANES)
            multiply_tile(strip, i, rows, MV, columns, copying);
        else if (MV > 3 && rows > 2 * LANES)
            multiply_tile(strip, i, rows, 3, columns, copying);
        else if (MV > 2 && rows > LANES)
            multiply_tile(strip, i, rows, 2, columns, copying);
        else
            multiply_tile(strip, i, LANES, 1, columns, copying);
    }
}

static void multiply_strip(const struct strip *strip)
{
    if (strip->source == COPYING)
        multiply_tiles(strip, NR, true);
    else if (strip->columns == NR)
        multiply_tiles(strip, NR, false);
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
