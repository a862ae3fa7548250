/* The micro-kernel: a tile of C in registers. Part of template.h.
 *
 * No lane is ever padded. When the rows do not fill whole vectors, the last vector moves up to end at the
 * last row, and the rows that it shares with the one before are computed twice:
 *
 *     rows      0 1 2 3 4 5 6 7 8 9
 *     vectors   [-----] [-----]
 *                           [-----]
 *
 * Only a block with fewer rows than one vector needs a mask: see short.h. */

enum { STEPS_AHEAD = 8 };  /* enough to cover the latency of L2 */
enum { MOST_VECTORS = 8 }; /* A strip of one or two columns has registers to spare for a taller tile. */

/* What a tile does besides its FMAs. Prefetches take the same ports as loads, so they are not always a gain.
 */
enum variant {
    PLAIN = FETCH_NOTHING,
    FETCHING_B = FETCH_B,
    FETCHING_A_AND_B = FETCH_A_AND_B,
    FETCHING_SHARE_OF_A = FETCH_SHARE_OF_A,
    FETCHING_PACKED_A_AND_B, /* Its strides in A are constants, which saves two additions in each step. */
    COPYING_A,
    SHORT,
    VARIANTS
};

/* Equal tiles in a line, down C or across it. The steps are the bytes from one tile to the next. */
struct run {
    ptrdiff_t count, rows;
    const char *a, *b;
    char *copy, *c;
    ptrdiff_t lda, b_down, b_across;
    ptrdiff_t a_ahead; /* from a to what the first tile fetches of A */
    ptrdiff_t b_ahead; /* from b to the first tile's share of the next panel of B */
    ptrdiff_t a_step, b_step, c_step, a_ahead_step;
};

/* `vectors`, `columns` and `variant` are constants wherever a tile is inlined. */
struct tile {
    int vectors, columns;
    enum variant variant;
    ptrdiff_t rows;
    const char *a, *b;
    char *copy, *c;
    ptrdiff_t lda, b_down, b_across, a_ahead, b_ahead;
};

INLINE ptrdiff_t offset(const struct tile *tile, int v)
{
    const bool may_overlap = tile->vectors > 1 && tile->vectors <= MV;
    return may_overlap && v == tile->vectors - 1 ? (tile->rows - LANES) * REAL : (ptrdiff_t)v * VECTOR;
}

INLINE vector load_rows(const struct tile *tile, const char *column, int v, vector spare)
{
    return tile->variant == SHORT ? load_short(column, tile->rows, spare) : load(column + offset(tile, v));
}

/* Each tile of a strip fetches one column of the panels of B that come next. */
INLINE void prefetch_a_and_b(const struct tile *tile)
{
    /* Keeps A's prefetches in their own step. gcc would gather those of an unrolled loop at its top, where
     * they outnumber the misses that L1 can track, and hold up the loads. */
    if (tile->variant != FETCHING_B)
        __asm__ volatile("");
    __builtin_prefetch(tile->b + tile->b_ahead, 0, TO_L2);
    UNROLLED_FOR (int line = 0; line < tile->vectors * VECTOR; line += CACHE_LINE) {
        if (tile->variant == COPYING_A) /* the same column of the next panel */
            __builtin_prefetch(tile->a + 2 * MV * VECTOR - 1 - line, 0, TO_L2);
        else if (tile->variant != FETCHING_B)
            __builtin_prefetch(tile->a + tile->a_ahead + line);
    }
}

/* A row has two tiles or more, so half a panel each covers the next one. */
INLINE void prefetch_share_of_a(const struct tile *tile)
{
    __asm__ volatile(""); /* as above */
    UNROLLED_FOR (int line = 0; line < MV * VECTOR / 2; line += CACHE_LINE)
        __builtin_prefetch(tile->a + tile->a_ahead + line);
}

/* It is done on the spot, or gcc loads the whole row of B beforehand, and spills A. */
INLINE vector first_product(vector a, real b)
{
    vector product = a * b;
    __asm__ volatile("" : HIDING_PLACE(product) : : "memory");
    return product;
}

/* One step of depth: a column of A times a row of B. */
INLINE void step(struct tile *tile, vector sums[NR][MOST_VECTORS], bool first)
{
    vector a[MOST_VECTORS];
    if (tile->variant == FETCHING_SHARE_OF_A)
        prefetch_share_of_a(tile);
    else if (tile->variant != PLAIN && tile->variant != SHORT)
        prefetch_a_and_b(tile);
    UNROLLED_FOR (int v = 0; v < tile->vectors; v++) {
        a[v] = load_rows(tile, tile->a, v, splat(NAN));
        a[v] = tile->columns > 1 ? in_register(a[v]) : a[v];
        if (tile->variant == COPYING_A)
            store(tile->copy + offset(tile, v), a[v]);
    }
    UNROLLED_FOR (int j = 0; j < tile->columns; j++) {
        const real b = element(tile->b + j * tile->b_across);
        UNROLLED_FOR (int v = 0; v < tile->vectors; v++)
            sums[j][v] = first ? first_product(a[v], b) : sums[j][v] + a[v] * b;
    }
    tile->a = advanced(tile->a, tile->lda);
    tile->b = advanced(tile->b, tile->b_down);
    if (tile->variant == COPYING_A)
        tile->copy += tile->vectors * VECTOR;
}

INLINE void prefetch_c(const struct tile *tile, ptrdiff_t ldc)
{
    const char *c = tile->c;
    for (int j = 0; j < tile->columns; j++, c += ldc) {
        UNROLLED_FOR (int line = 0; line < tile->vectors * VECTOR; line += CACHE_LINE)
            __builtin_prefetch(c + line);
        __builtin_prefetch(c + tile->rows * REAL - 1);
    }
}

INLINE void update_c(const struct block *block, const struct tile *tile, vector sums[NR][MOST_VECTORS],
                     enum update how)
{
    const real alpha = (real)block->alpha, beta = (real)block->beta;
    const ptrdiff_t ldc = block->ldc;
    char *c = tile->c;
    UNROLLED_FOR (int j = 0; j < tile->columns; j++, c += ldc) {
        /* Two vectors may overlap, so the whole column is read before any of it is written. */
        UNROLLED_FOR (int v = 0; v < tile->vectors; v++)
            sums[j][v] = UPDATED(how, alpha, sums[j][v], beta, load_rows(tile, c, v, (vector){0}));
        if (tile->variant != SHORT)
            UNROLLED_FOR (int v = 0; v < tile->vectors; v++) {
                store(c + offset(tile, v), sums[j][v]);
                __asm__ volatile(""
                                 :
                                 :
                                 : "memory"); /* Stores to one line merge only if they come in order. */
            }
        __asm__("" : "+r"(c)); /* or gcc computes every column's address beforehand, and spills them */
    }
}

INLINE void clear(const struct tile *tile, vector sums[NR][MOST_VECTORS])
{
    UNROLLED_FOR (int j = 0; j < tile->columns; j++)
        UNROLLED_FOR (int v = 0; v < tile->vectors; v++)
            sums[j][v] = (vector){0};
}

/* Takes the steps of depth that remain, or nearly all, in turns among several sums. Returns those left. */
INLINE ptrdiff_t step_in_chains(struct tile *tile, vector sums[NR][MOST_VECTORS], ptrdiff_t steps)
{
    enum { MOST_CHAINS = 4 };
    const int chains = tile->vectors * tile->columns <= 2 ? MOST_CHAINS : 2;
    vector others[MOST_CHAINS - 1][NR][MOST_VECTORS];
    UNROLLED_FOR (int chain = 1; chain < chains; chain++)
        clear(tile, others[chain - 1]);
    for (; steps >= chains; steps -= chains) {
        UNROLLED_FOR (int v = 0; v < tile->vectors;
                      v++) /* A load that straddles two lines waits long for L2. */
            __builtin_prefetch(tile->a + 4 * STEPS_AHEAD * tile->lda + v * VECTOR);
        step(tile, sums, false);
        UNROLLED_FOR (int chain = 1; chain < chains; chain++)
            step(tile, others[chain - 1], false);
    }
    UNROLLED_FOR (int chain = 1; chain < chains; chain++)
        UNROLLED_FOR (int t = 0; t < tile->vectors * tile->columns; t++)
            sums[t / tile->vectors][t % tile->vectors] +=
                others[chain - 1][t / tile->vectors][t % tile->vectors];
    return steps;
}

INLINE void multiply_tile(const struct block *block, struct tile tile)
{
    if (block->fetch_c && tile.variant != SHORT)
        prefetch_c(&tile, block->ldc);

    if (block->depth < 1)
        __builtin_unreachable();
    vector sums[NR][MOST_VECTORS];
    if (STARTS_BY_MULTIPLYING)
        step(&tile, sums, true);
    else
        clear(&tile, sums);
    ptrdiff_t steps = block->depth - STARTS_BY_MULTIPLYING;
    if (tile.vectors * tile.columns <= MOST_CHAINED && block->chained)
        steps = step_in_chains(&tile, sums, steps);
    /* Unrolling costs a shallow tile more than it saves, unless its steps are short. */
    /* NOLINTNEXTLINE(bugprone-branch-clone): the pragma is the difference */
    if (tile.columns == NR && tile.variant != SHORT &&
        (tile.variant != PLAIN || (MV == 2 && tile.vectors == MV))) {
#pragma GCC unroll 4
        for (; steps != 0; steps--)
            step(&tile, sums, false);
    } else {
        for (; steps != 0; steps--)
            step(&tile, sums, false);
    }

    if (block->update == ADD)
        update_c(block, &tile, sums, ADD);
    else if (block->update == OVERWRITE)
        update_c(block, &tile, sums, OVERWRITE);
    else
        update_c(block, &tile, sums, BLEND);
    if (tile.variant == SHORT) {
        vector values[NR];
        UNROLLED_FOR (int j = 0; j < tile.columns; j++)
            values[j] = sums[j][0];
        store_short(tile.c, block->ldc, tile.rows, values, tile.columns);
    }
}

INLINE void multiply_run(const struct block *block, const struct run *run, enum variant variant, int vectors,
                         int columns)
{
    struct tile tile = {vectors, columns,  variant,     run->rows,     run->a,       run->b,      run->copy,
                        run->c,  run->lda, run->b_down, run->b_across, run->a_ahead, run->b_ahead};
    if (variant == FETCHING_PACKED_A_AND_B) {
        tile.lda = (ptrdiff_t)vectors * VECTOR;
        tile.a_ahead = STEPS_AHEAD * tile.lda;
    }
    for (ptrdiff_t left = run->count; left > 0; left--) {
        multiply_tile(block, tile);
        tile.a += run->a_step;
        tile.b += run->b_step;
        tile.c += run->c_step;
        tile.b_ahead += run->b_step ? 0 : tile.b_across;
        if (variant == FETCHING_SHARE_OF_A)
            tile.a_ahead += run->a_ahead_step;
        if (variant == COPYING_A)
            tile.copy += MR * REAL * block->depth;
    }
}
