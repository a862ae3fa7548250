/* Hopper's TMA and wgmma instructions for halves, each named once. It follows mbarrier.cl. */

/* A tensor map tells the Tensor Memory Accelerator (TMA) about `count` matrices of `lines` lines of `length`
 * halves, to be moved in boxes of 64 lines of 64. It is opaque, but setting its fields one by one needs no
 * CUDA library. Its strides count bytes from PTX 8.6 on; retarget.c refuses older versions. */
struct tensor_map {
    ulong2 opaque[8];
} __attribute__((aligned(128)));

INLINE void make_tensor_map(global struct tensor_map *map, local struct tensor_map *draft,
                            global const ushort *data, int length, int lines, int count, long line_bytes,
                            long matrix_bytes)
{
#pragma unroll
    for (int i = 0; i < 8; i++)
        draft->opaque[i] = 0;
#define SET(field, operands, value)                                                                       \
    __asm__ volatile(                                                                                     \
        SM_90A "tensormap.replace.tile." field " [%0], " operands ";" ::"r"(shared_address(draft)), value \
        : "memory")
#define B32 ".shared::cta.b1024.b32"
#define B64 ".shared::cta.b1024.b64"
    SET("global_address" B64, "%1", "l"(data));
    SET("rank" B32, "%1", "n"(3 - 1));
    SET("box_dim" B32, "0, %1", "r"(64));
    SET("box_dim" B32, "1, %1", "r"(64));
    SET("box_dim" B32, "2, %1", "r"(1));
    SET("global_dim" B32, "0, %1", "r"(length));
    SET("global_dim" B32, "1, %1", "r"(lines));
    SET("global_dim" B32, "2, %1", "r"(count));
    SET("global_stride" B64, "0, %1", "l"(line_bytes));
    SET("global_stride" B64, "1, %1", "l"(matrix_bytes));
    SET("element_stride" B32, "0, %1", "r"(1));
    SET("element_stride" B32, "1, %1", "r"(1));
    SET("element_stride" B32, "2, %1", "r"(1));
    SET("elemtype" B32, "%1", "n"(6));     /* f16 */
    SET("swizzle_mode" B32, "%1", "n"(3)); /* 128 bytes */
#pragma unroll
    for (int i = 0; i < 8; i++)
        map->opaque[i] = draft->opaque[i];
    __asm__ volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
}

/* Makes TMA forget whichever map was at this address before, and fetch this one. After a barrier, the
 * whole work-group may use it. The empty bulk group stands in for a wait that ptxas leaves out, as it does
 * in Triton. */
INLINE void acquire_tensor_map(global const struct tensor_map *map)
{
    __asm__ volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
    __asm__ volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
    __asm__ volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

/* Starts fetching the box at element x of line y of matrix z. Zeros stand for what lies beyond an edge. */
INLINE void tma_load(local void *to, global const struct tensor_map *map, int x, int y, int z,
                     local mbarrier *barrier)
{
    __asm__ volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(to)),
                     "l"(map), "r"(x), "r"(y), "r"(z), "r"(shared_address(barrier))
                     : "memory");
}

INLINE void tma_store(local const void *from, global const struct tensor_map *map, int x, int y, int z)
{
    __asm__ volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];" ::"r"(
                         shared_address(from)),
                     "l"(map), "r"(x), "r"(y), "r"(z)
                     : "memory");
    __asm__ volatile("cp.async.bulk.commit_group;" ::: "memory");
}

/* Waits until all but this work-item's `newest` boxes have left local memory. PTX wants a constant here. */
#define tma_store_wait(newest) __asm__ volatile("cp.async.bulk.wait_group.read %0;" ::"n"(newest) : "memory")

/* Into the L2 cache. */
INLINE void tma_prefetch(global const struct tensor_map *map, int x, int y, int z)
{
    __asm__ volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(map), "r"(x),
                     "r"(y), "r"(z)
                     : "memory");
}

/* A warp asks for `count` lines of `bytes`, which start `apart` bytes apart, to be brought into the L2 cache.
 */
INLINE void prefetch_lines(global const void *first, long apart, int count, int bytes)
{
#pragma unroll 1
    for (int line = (uint)get_local_id(0) % 32 / 4; line < count; line += 8)
#pragma unroll 1
        for (int at = (uint)get_local_id(0) % 4 * 64; at < bytes; at += 4 * 64)
            __asm__ volatile(
                "prefetch.global.L2 [%0];" ::"l"((global const char *)first + line * apart + at));
}

/* A whole warpgroup changes each work-item's registers to `count`. "inc" waits until another's "dec" has
 * freed them. */
#define setmaxnreg(way, count) __asm__ volatile(SM_90A "setmaxnreg." way ".sync.aligned.u32 %0;" ::"n"(count))

INLINE float2 from_halves(uint pair)
{
    float low, high;
    __asm__("{ .reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
            : "=f"(low), "=f"(high)
            : "r"(pair));
    return (float2)(low, high);
}

INLINE uint to_halves(float2 x)
{
    uint pair;
    __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x.s1), "f"(x.s0));
    return pair;
}

/* wgmma names each of a work-item's MC/2 accumulators. */
/* clang-format off */
#define ACC_8(i) "+f"(acc[i]), "+f"(acc[i + 1]), "+f"(acc[i + 2]), "+f"(acc[i + 3]), \
                  "+f"(acc[i + 4]), "+f"(acc[i + 5]), "+f"(acc[i + 6]), "+f"(acc[i + 7])
#define ACC_32(i) ACC_8(i), ACC_8(i + 8), ACC_8(i + 16), ACC_8(i + 24)
#define TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#if MC == 64
#define ACC ACC_32(0)
#define WGMMA "m64n64k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) "%30,%31}, %32, %33, 1, 1, 1, %34, %35;"
#elif MC == 128
#define ACC ACC_32(0), ACC_32(32)
#define WGMMA "m64n128k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) \
              "%60,%61,%62,%63}, %64, %65, 1, 1, 1, %66, %67;"
#elif MC == 192
#define ACC ACC_32(0), ACC_32(32), ACC_32(64)
#define WGMMA "m64n192k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) \
              "%90,%91,%92,%93,%94,%95}, %96, %97, 1, 1, 1, %98, %99;"
#else
#define ACC ACC_32(0), ACC_32(32), ACC_32(64), ACC_32(96)
#define WGMMA "m64n256k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) \
              TEN(10) TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129, 1, 1, 1, %130, %131;"
#endif
/* clang-format on */

/* A warpgroup, which is four warps, starts acc (64×MC) += Bᵀ (64×16) Aᵀ (16×MC), from tiles in local memory.
 * With g and t as in ptx.cl, acc[4 c + 2 h + r] of warp w is column 16 w + 8 h + g and row 8 c + 2 t + r of
 * C. */
INLINE void wgmma_async(float acc[MC / 2], ulong b_descriptor, ulong a_descriptor)
{
    __asm__ volatile(SM_90A "wgmma.mma_async.sync.aligned." WGMMA:ACC
                     : "l"(b_descriptor), "l"(a_descriptor), "n"(!B_K_MAJOR), "n"(!A_K_MAJOR));
}

/* These two enclose a group of products. */
INLINE void wgmma_fence(float acc[MC / 2])
{
    __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;" : ACC : : "memory");
}

INLINE void wgmma_commit(void)
{
    __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Waits for all groups but the newest. */
INLINE void wgmma_wait_previous(void)
{
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

INLINE void wgmma_wait_all(float acc[MC / 2])
{
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" : ACC : : "memory");
}
