/* Packing and scaling: all the code besides the tile that knows the type. Part of template.h. */

typedef real quad __attribute__((vector_size(4 * REAL)));

#ifdef __clang__
#define SHUFFLE(x, y, ...) __builtin_shufflevector(x, y, __VA_ARGS__)
#else
typedef __typeof__(((quad){0} < 0)[0]) quad_order __attribute__((vector_size(sizeof(quad))));
#define SHUFFLE(x, y, ...) __builtin_shuffle(x, y, (quad_order){__VA_ARGS__})
#endif

/* Four rows of four become four columns, in eight shuffles. */
INLINE void transpose_4x4(real *to, ptrdiff_t ld, const char *first_row, ptrdiff_t down)
{
    quad row[4];
    UNROLLED for (int i = 0; i < 4; i++)
        memcpy(&row[i], first_row + i * down, sizeof(quad));
#ifdef SINGLE
    const quad t0 = SHUFFLE(row[0], row[1], 0, 4, 1, 5), t1 = SHUFFLE(row[0], row[1], 2, 6, 3, 7);
    const quad t2 = SHUFFLE(row[2], row[3], 0, 4, 1, 5), t3 = SHUFFLE(row[2], row[3], 2, 6, 3, 7);
    const quad column[4] = {SHUFFLE(t0, t2, 0, 1, 4, 5), SHUFFLE(t0, t2, 2, 3, 6, 7),
                            SHUFFLE(t1, t3, 0, 1, 4, 5), SHUFFLE(t1, t3, 2, 3, 6, 7)};
#else
    const quad t0 = SHUFFLE(row[0], row[1], 0, 4, 2, 6), t1 = SHUFFLE(row[0], row[1], 1, 5, 3, 7);
    const quad t2 = SHUFFLE(row[2], row[3], 0, 4, 2, 6), t3 = SHUFFLE(row[2], row[3], 1, 5, 3, 7);
    const quad column[4] = {SHUFFLE(t0, t2, 0, 1, 4, 5), SHUFFLE(t1, t3, 0, 1, 4, 5),
                            SHUFFLE(t0, t2, 2, 3, 6, 7), SHUFFLE(t1, t3, 2, 3, 6, 7)};
#endif
    UNROLLED for (int p = 0; p < 4; p++)
        memcpy(to + p * ld, &column[p], sizeof(quad));
}

/* Like a tile, the vector loops move their last step back so that it ends at the edge. */
static void pack(void *panel, ptrdiff_t ld, const struct matrix *matrix, ptrdiff_t rows, ptrdiff_t depth)
{
    const struct matrix x = *matrix;
    real *to = panel;
    if (x.down == REAL && rows >= 4) {
        for (ptrdiff_t p = 0; p < depth; p++)
            for (ptrdiff_t i = 0; i < rows; i += 4)
                memcpy(to + p * ld + min(i, rows - 4), from(x, min(i, rows - 4), p).data, sizeof(quad));
    } else if (x.across == REAL && rows >= 4 && depth >= 4) {
        for (ptrdiff_t i = 0; i < rows; i += 4)
            for (ptrdiff_t p = 0; p < depth; p += 4) {
                const ptrdiff_t top = min(i, rows - 4), left = min(p, depth - 4);
                transpose_4x4(to + left * ld + top, ld, x.data + top * x.down + left * REAL, x.down);
            }
    } else {
        for (ptrdiff_t p = 0; p < depth; p++)
            for (ptrdiff_t i = 0; i < rows; i++)
                to[p * ld + i] = element(from(x, i, p).data);
    }
}

static void pack_complex_a(void *panel, ptrdiff_t ld, const struct matrix *matrix, ptrdiff_t rows,
                           ptrdiff_t depth, const struct complex_factor *factor)
{
    const struct matrix x = *matrix;
    const real alpha_re = (real)factor->alpha.re, alpha_im = (real)factor->alpha.im;
    const real sign_a = factor->conjugate_a ? -1 : 1, sign_b = factor->conjugate_b ? -1 : 1;
    const bool scaled = !equals(factor->alpha, 1);
    for (ptrdiff_t p = 0; p < depth; p++) {
        real *for_re = (real *)panel + 2 * p * ld, *for_im = for_re + ld;
        for (ptrdiff_t i = 0; i < rows; i++) {
            const real *a = (const real *)from(x, i, p).data;
            real re = a[0], im = sign_a * a[1];
            if (scaled) {
                const real old_re = re;
                re = alpha_re * re - alpha_im * im;
                im = alpha_re * im + alpha_im * old_re;
            }
            for_re[2 * i] = re;
            for_re[2 * i + 1] = im;
            for_im[2 * i] = -sign_b * im;
            for_im[2 * i + 1] = sign_b * re;
        }
    }
}

static void pack_complex_b(void *panel, ptrdiff_t ld, const struct matrix *matrix, ptrdiff_t rows,
                           ptrdiff_t depth)
{
    const struct matrix x = *matrix;
    for (ptrdiff_t p = 0; p < depth; p++) {
        real *re = (real *)panel + 2 * p * ld, *im = re + ld;
        for (ptrdiff_t i = 0; i < rows; i++) {
            re[i] = element(from(x, i, p).data);
            im[i] = element(from(x, i, p).data + REAL);
        }
    }
}

static void scale(void *column, ptrdiff_t count, struct scalar beta)
{
    const real re = (real)beta.re, im = (real)beta.im;
    real *c = column;
    if (equals(beta, 0)) {
        memset(c, 0, (size_t)count * REAL);
    } else if (im == 0) {
        for (ptrdiff_t i = 0; i < count; i++)
            c[i] *= re;
    } else {
        for (ptrdiff_t i = 0; i < count; i += 2) {
            const real old_re = c[i];
            c[i] = re * old_re - im * c[i + 1];
            c[i + 1] = re * c[i + 1] + im * old_re;
        }
    }
}
