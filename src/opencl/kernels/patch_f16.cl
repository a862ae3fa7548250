/* A warp's 16×16 patch of C on the fp16 tensor cores, with sums in fp32. It defines the same names as
 * patch_f64.cl.
 *
 * A fragment is four 8×8 matrices, in the order that the instruction wants them in registers:
 *
 *              p   p+8                   p   p+8
 *     A:  x  | 0 | 2 |          B:  x  | 0 | 1 |
 *        x+8 | 1 | 3 |             x+8 | 2 | 3 |                                                        */

#define STEP 16
typedef float accumulator;
typedef uint4 fragment;

#define SPARE_BYTES(along_k) 16

INLINE fragment load_fragment(local const stored *tile, int pitch, bool along_k, bool is_b, int lane, int x,
                              int p)
{
    const int matrix = lane / 8, line = lane % 8;
    x += 8 * (is_b ? matrix / 2 : matrix % 2);
    p += 8 * (is_b ? matrix % 2 : matrix / 2);
    return load_matrices(along_k ? tile + (x + line) * pitch + p : tile + (p + line) * pitch + x, !along_k);
}

INLINE void multiply_patch(accumulator sum[8], fragment a, fragment b)
{
    mma_f16(sum, a, b.lo);     /* columns 0 to 7 */
    mma_f16(sum + 4, a, b.hi); /* columns 8 to 15 */
}

#define LANE_ROWS 2
#define LANE_COLUMNS 4
#define patch_row(g, r) ((g) + 8 * (r))
#define patch_column(t, s) (2 * (t) + (s) % 2 + (s) / 2 * 8)
#define patch_value(product, sum, r, s) (sum[s / 2 * 4 + r * 2 + s % 2])
