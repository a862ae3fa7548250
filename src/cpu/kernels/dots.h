/* The micro-kernel for vectors along k: a tile of dot products. Part of template.h.
 *
 * Each element of the tile has a vector to itself, whose lanes sum every LANES-th term. No lane is idle
 * however small C is, and in return the lanes must be added up at the end. */

/* A sum's FMAs wait for each other, so with only one x each dot keeps several sums. */
enum { CHAINS = MV };

/* Leaves the total of vector t in lane t % LANES of vector t / LANES. All are added in the same order. */
INLINE void add_lanes(vector sums[], int count)
{
    UNROLLED_FOR (int round = 0; round < __builtin_ctz(LANES); round++) {
        const int left = (count + (1 << round) - 1) >> round;
        const int run = 1 << round < GROUP ? 1 : GROUP, group = 1 << round < GROUP ? GROUP : LANES;
        UNROLLED_FOR (int t = 0; t < MV * NR / 2; t++)
            if (2 * t < left) {
                const vector x = sums[2 * t], y = sums[2 * t + 1 < left ? 2 * t + 1 : 2 * t];
                sums[t] = every_other(x, y, 0, run, group) + every_other(x, y, 1, run, group);
            }
    }
}

/* One vector of depth. Only the lanes in `wanted` count. */
INLINE void dot_step(const struct dots *dots, const char *x, const char *y, vector sums[], int rows,
                     int columns, lane_bits wanted)
{
    vector xs[MV];
    UNROLLED_FOR (int i = 0; i < rows; i++)
        xs[i] = in_register((vector)((lane_bits)load(x + i * dots->ldx) & wanted));
    UNROLLED_FOR (int j = 0; j < columns; j++) {
        const vector loaded = (vector)((lane_bits)load(y + j * dots->ldy) & wanted);
        const vector ys = rows > 1 ? in_register(loaded) : loaded;
        UNROLLED_FOR (int i = 0; i < rows; i++)
            sums[i + j * rows] += xs[i] * ys;
    }
}

INLINE void update_dots(const struct dots *dots, char *c, const vector totals[], int rows, int columns)
{
    const real alpha = (real)dots->alpha, beta = (real)dots->beta;
    const ptrdiff_t down = dots->c_down, across = dots->c_across;
    if (rows == 1 && columns < LANES && across == REAL) {
        vector value = HIDDEN(alpha * totals[0]);
        if (beta != 0)
            value += beta * load_short(c, columns, (vector){0});
        store_short(c, 0, columns, &value, 1);
        return;
    }
    real scaled[MV * NR + LANES];
    UNROLLED_FOR (int t = 0; t * LANES < rows * columns; t++)
        store((char *)&scaled[t * LANES], alpha * totals[t]);
    __asm__("" : "+m"(scaled)); /* Loads are cheaper than the shuffles that a compiler would put there. */
    if (beta == 0)
        UNROLLED_FOR (int j = 0; j < columns; j++, c += across)
            UNROLLED_FOR (int i = 0; i < rows; i++)
                *(real *)(c + i * down) = scaled[i + j * rows];
    else
        UNROLLED_FOR (int j = 0; j < columns; j++, c += across)
            UNROLLED_FOR (int i = 0; i < rows; i++)
                *(real *)(c + i * down) = scaled[i + j * rows] + beta * element(c + i * down);
}

/* The last vector moves back to end at the last term, and leaves out the lanes that have been counted. */
INLINE void multiply_dot_tile(const struct dots *dots, ptrdiff_t i, ptrdiff_t j, int rows, int columns)
{
    const char *x = dots->x + i * dots->ldx, *y = dots->y + j * dots->ldy;
    const lane_bits all = ~(lane_bits){0};
    vector sums[MV * NR];
    UNROLLED_FOR (int t = 0; t < rows * columns; t++)
        sums[t] = (vector){0};
    ptrdiff_t left = dots->depth;
    if (rows == 1 && dots->one_x && left >= 4 * CHAINS * LANES) {
        UNROLLED_FOR (int t = columns; t < CHAINS * columns; t++)
            sums[t] = (vector){0};
        for (; left >= CHAINS * LANES; left -= CHAINS * LANES)
            UNROLLED_FOR (int chain = 0; chain < CHAINS; chain++, x += VECTOR, y += VECTOR)
                dot_step(dots, x, y, &sums[chain * columns], 1, columns, all);
        UNROLLED_FOR (int t = columns; t < CHAINS * columns; t++)
            sums[t % columns] += sums[t];
    }
    for (; left >= LANES; left -= LANES, x = advanced(x, VECTOR), y = advanced(y, VECTOR))
        dot_step(dots, x, y, sums, rows, columns, all);
    if (left > 0)
        dot_step(dots, x - (LANES - left) * REAL, y - (LANES - left) * REAL, sums, rows, columns,
                 ~first_lanes(LANES - left));
    add_lanes(sums, rows * columns);
    update_dots(dots, dots->c + i * dots->c_down + j * dots->c_across, sums, rows, columns);
}

INLINE void multiply_dot_strip(const struct dots *dots, ptrdiff_t j, int columns)
{
    ptrdiff_t i = 0;
    for (; i + MV <= dots->rows; i += MV)
        multiply_dot_tile(dots, i, j, MV, columns);
    if (MV > 3 && dots->rows - i == 3)
        multiply_dot_tile(dots, i, j, 3, columns);
    else if (MV > 2 && dots->rows - i == 2)
        multiply_dot_tile(dots, i, j, 2, columns);
    else if (dots->rows - i == 1)
        multiply_dot_tile(dots, i, j, 1, columns);
}

static void multiply_dots(const struct dots *given)
{
    const struct dots copy = *given, *dots = &copy; /* which no store to C can change */
    for (ptrdiff_t j = 0, columns; j < dots->columns; j += columns) {
        columns = strip_columns(dots->columns - j, NR);
        UNROLLED_FOR (int width = NR; width > 0; width--)
            if (columns == width)
                multiply_dot_strip(dots, j, width);
    }
}
