/* Covering a block with tiles. Part of template.h.
 *
 * Each shape of tile is a function of its own, which does a run of them. A block has at most three heights of
 * panel and three widths of strip. Its runs go down each strip, whose panel of B stays in L1; or, in a low
 * block and where tiles share the fetching of A, across each panel of A. */

typedef void run_function(const struct block *block, const struct run *run);

enum { MAY_SHARE = MV * VECTOR > CACHE_LINE }; /* as in shares_fetching */

/* The most vectors in a tile of so many columns. A tall one has a power of two. */
#define TALL(columns) ((columns) > 2 ? MV : (columns) == 1 || MV > 2 ? MOST_VECTORS : MOST_VECTORS / 2)

/* clang-format off */
#define WIDE(DO, variant, vectors) DO(variant, vectors, 3) DO(variant, vectors, 4) DO(variant, vectors, 5) DO(variant, vectors, 6) \
                                   DO(variant, vectors, 7) DO(variant, vectors, 8)
#define ALL(DO, variant, vectors) DO(variant, vectors, 1) DO(variant, vectors, 2) WIDE(DO, variant, vectors)
#define FULL(DO, variant) DO(variant, 2, NR) DO(variant, 3, NR) DO(variant, 4, NR)
#define EACH_TILE(DO)                                                                                  \
    ALL(DO, SHORT, 1)                                                                                  \
    ALL(DO, PLAIN, 1) ALL(DO, PLAIN, 2) ALL(DO, PLAIN, 3) ALL(DO, PLAIN, 4)                            \
    DO(PLAIN, 8, 1) DO(PLAIN, 8, 2)                                                                    \
    WIDE(DO, FETCHING_A_AND_B, 2) WIDE(DO, FETCHING_A_AND_B, 3) WIDE(DO, FETCHING_A_AND_B, 4)          \
    WIDE(DO, FETCHING_SHARE_OF_A, 2) WIDE(DO, FETCHING_SHARE_OF_A, 3) WIDE(DO, FETCHING_SHARE_OF_A, 4) \
    FULL(DO, FETCHING_B) FULL(DO, FETCHING_PACKED_A_AND_B) FULL(DO, COPYING_A) DO(COPYING_A, 1, NR)
/* clang-format on */

/* Those that this family has no registers or no use for are empty, and never called. */
#define DEFINE(variant, vectors, columns)                                                         \
    static void variant##_##vectors##_##columns(const struct block *block, const struct run *run) \
    {                                                                                             \
        if ((columns) <= NR && (vectors) <= TALL(columns) &&                                      \
            ((variant) != FETCHING_SHARE_OF_A || MAY_SHARE))                                      \
            multiply_run(block, run, variant, vectors, columns);                                  \
    }
EACH_TILE(DEFINE)

#define LIST(variant, vectors, columns) [variant][vectors][columns] = variant##_##vectors##_##columns,
static run_function *const runs[VARIANTS][MOST_VECTORS + 1][MAX_NR + 1] = {EACH_TILE(LIST)};

/* A block of a few low tiles would feel even the cost of describing a run, so these do one tile each. */
typedef void tile_function(const struct block *block, const char *b, char *c);

#define EACH_LOW_TILE(DO) ALL(DO, SHORT, 1) ALL(DO, PLAIN, 1) ALL(DO, PLAIN, 2)
#define DEFINE_ONE(variant, vectors, columns)                                                                \
    static void one_##variant##_##vectors##_##columns(const struct block *block, const char *b, char *c)     \
    {                                                                                                        \
        if ((columns) <= NR)                                                                                 \
            multiply_tile(block, (struct tile){vectors, columns, variant, block->rows, block->a, b, NULL, c, \
                                               block->lda, block->b.down, block->b.across, 0, 0});           \
    }
EACH_LOW_TILE(DEFINE_ONE)

#define LIST_ONE(variant, vectors, columns) \
    [(variant) == SHORT ? 0 : (vectors)][columns] = one_##variant##_##vectors##_##columns,
static tile_function *const low_tiles[3][MAX_NR + 1] = {EACH_LOW_TILE(LIST_ONE)};

INLINE tile_function *low_tile(ptrdiff_t rows, ptrdiff_t columns)
{
    return low_tiles[(rows >= LANES) + (rows > LANES)][columns];
}

/* `count` tiles of `rows` × `columns`, from the block's element (i, j) on. With `unpacked`, it is known
 * beforehand that A and B are both in place. */
INLINE void start_run(const struct block *block, ptrdiff_t i, ptrdiff_t j, ptrdiff_t rows, ptrdiff_t columns,
                      ptrdiff_t count, bool across, bool unpacked)
{
    const bool copying = !unpacked && block->source == COPYING && j == 0;
    const bool packed = !unpacked && block->source != IN_PLACE && !copying,
               packed_b = !unpacked && block->packed_b;
    const ptrdiff_t vectors = (ptrdiff_t)((size_t)(rows + LANES - 1) / LANES), depth = block->depth;
    const ptrdiff_t b_column = packed_b ? depth * REAL : block->b.across;
    const ptrdiff_t b_across = packed_b ? REAL : block->b.across;
    const ptrdiff_t lda = packed ? vectors * VECTOR : block->lda;
    const bool sharing = MAY_SHARE && block->fetch == FETCH_SHARE_OF_A;
    const ptrdiff_t share = sharing ? MV * VECTOR / (int)block->columns : 0; /* bytes for each column of C */
    const ptrdiff_t a_ahead = block->fetch_down ? block->fetch_down : STEPS_AHEAD * lda;
    const struct run run = {
        .count = count,
        .rows = rows,
        .a = packed ? block->packed_a + i * depth * REAL : block->a + i * REAL,
        .b = block->b.data + j * b_column,
        .copy = copying ? block->packed_a + i * depth * REAL : NULL,
        .c = block->c + i * REAL + j * block->ldc,
        .lda = lda,
        .b_down = packed_b ? columns * REAL : block->b.down,
        .b_across = b_across,
        .a_ahead = sharing ? MR * REAL + j * share : a_ahead,
        .b_ahead = columns * b_column + (across || unpacked ? 0 : (ptrdiff_t)((size_t)i / MR) * b_across),
        .a_step = across ? 0 : rows * REAL * (packed ? depth : 1),
        .b_step = across ? columns * b_column : 0,
        .c_step = across ? columns * block->ldc : rows * REAL,
        .a_ahead_step = columns * share,
    };
    const enum variant fetching = packed && columns == NR && block->fetch == FETCH_A_AND_B
                                      ? FETCHING_PACKED_A_AND_B
                                      : (enum variant)block->fetch;
    run_function *function = runs[rows < LANES ? SHORT : copying ? COPYING_A : fetching][vectors][columns];
    (function ? function : runs[PLAIN][vectors][columns])(block, &run);
}

INLINE void multiply_strip(const struct block *block, ptrdiff_t j, ptrdiff_t columns, bool unpacked)
{
    ptrdiff_t i = 0;
    if (columns <= 2 && block->source == IN_PLACE && block->rows >= (TALL(columns) + 2) * LANES) {
        const ptrdiff_t rows = TALL(columns) * LANES,
                        count = (block->rows - 2 * LANES) >> __builtin_ctzl((size_t)rows);
        start_run(block, 0, j, rows, columns, count, false, unpacked);
        i = count * rows;
    }
    for (ptrdiff_t rows, count; i < block->rows; i += count * rows) {
        const size_t left = (size_t)(block->rows - i);
        rows = panel_rows((ptrdiff_t)left, MR, LANES);
        count = rows < MR ? 1 : (ptrdiff_t)(left / MR) - (left % MR - 1 < LANES);
        start_run(block, i, j, rows, columns, count, false, unpacked);
    }
}

INLINE void multiply_panel(const struct block *block, ptrdiff_t i, ptrdiff_t rows, bool unpacked)
{
    for (ptrdiff_t j = 0, columns, count; j < block->columns; j += count * columns) {
        const size_t left = (size_t)(block->columns - j);
        columns = strip_columns((ptrdiff_t)left, NR);
        count = !unpacked && block->source == COPYING && j == 0 ? 1
                : left < 2 * NR                                 ? 1 + (left == 2 * (size_t)columns)
                                                                : (ptrdiff_t)(left / NR) - (left % NR > 0);
        start_run(block, i, j, rows, columns, count, true, unpacked);
    }
}

INLINE void cover_block(const struct block *block, bool unpacked)
{
    if (block->rows > MR && !block->across)
        for (ptrdiff_t j = 0, columns; j < block->columns; j += columns) {
            columns = strip_columns(block->columns - j, NR);
            multiply_strip(block, j, columns, unpacked);
        }
    else
        for (ptrdiff_t i = 0, rows; i < block->rows; i += rows) {
            rows = panel_rows(block->rows - i, MR, LANES);
            multiply_panel(block, i, rows, unpacked);
        }
}

__attribute__((noinline)) static void multiply_several_tiles(const struct block *block)
{
    if (block->source == IN_PLACE && !block->packed_b)
        cover_block(block, true);
    else
        cover_block(block, false);
}

__attribute__((noinline)) static void multiply_low_tiles(const struct block *block)
{
    for (ptrdiff_t j = 0, columns; j < block->columns; j += columns) {
        columns = strip_columns(block->columns - j, NR);
        low_tile(block->rows, columns)(block, block->b.data + j * block->b.across, block->c + j * block->ldc);
    }
}

static void multiply_block(const struct block *block)
{
    enum { FEW_TILES = 4 };
    const bool unpacked = block->source == IN_PLACE && !block->packed_b;
    const bool low = unpacked && block->rows <= 2 * LANES;
    if (block->by_columns)
        multiply_shallow(block);
    else if (low && block->columns <= NR)
        low_tile(block->rows, block->columns)(block, block->b.data, block->c);
    else if (low && block->columns <= FEW_TILES * NR)
        multiply_low_tiles(block);
    else if (unpacked && block->rows <= MR && block->columns <= NR)
        start_run(block, 0, 0, block->rows, block->columns, 1, true, true);
    else
        multiply_several_tiles(block);
}
