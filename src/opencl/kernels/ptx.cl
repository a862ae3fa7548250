/* The PTX instructions that the tensor-core kernel needs, each named once. NVIDIA's OpenCL compiler
 * passes them through. A warp is 32 work-items, its lanes, which run an mma or ldmatrix together;
 * below, g = lane / 4 and t = lane % 4. */
#define USES_PTX

INLINE uint shared_address(local const void *x)
{
    return (uint)(size_t)x;
}

/* Starts copying `size` bytes (4, 8 or 16) to local memory, without passing through registers. Only the
 * first `valid` of them are read; the rest become zeros. */
INLINE void cp_async(local void *to, global const void *from, int size, int valid)
{
#define CP_ASYNC(form, bytes)                                                                             \
    __asm__ volatile("cp.async." form " [%0], [%1], " bytes ", %2;" ::"r"(shared_address(to)), "l"(from), \
                     "r"(valid)                                                                           \
                     : "memory")
    if (size == 16)
        CP_ASYNC("cg.shared.global", "16");
    else if (size == 8)
        CP_ASYNC("ca.shared.global", "8");
    else
        CP_ASYNC("ca.shared.global", "4");
}

/* Closes a group of copies. */
INLINE void cp_async_commit(void)
{
    __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

/* Waits until all but this work-item's `newest` groups have arrived. PTX wants a constant here. */
#define cp_async_wait(newest) __asm__ volatile("cp.async.wait_group %0;" ::"n"(newest) : "memory")

/* This work-item's earlier loads and stores come before its later ones. OpenCL's mem_fence would order them
 * for the whole device, which takes far longer. */
INLINE void fence_work_group(void)
{
    __asm__ volatile("fence.acq_rel.cta;" ::: "memory");
}

/* Counts up to `all`, and then starts again from 0. Returns the caller's place, from 1. The caller then sees
 * whatever the earlier ones' work-groups wrote before they came. */
INLINE uint count_arrival(global uint *counter, uint all)
{
    uint before;
    __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(counter), "r"(all - 1)
                     : "memory");
    return before + 1;
}

/* A store that the L2 cache evicts first. Other types than float and double get a plain one. */
INLINE void store_streaming(number value, global stored *at)
{
#if PARTS == 1 && REAL_BYTES == 8
    __asm__ volatile("st.global.cs.f64 [%0], %1;" ::"l"(at), "d"(value));
#elif PARTS == 1 && REAL_BYTES == 4
    __asm__ volatile("st.global.cs.f32 [%0], %1;" ::"l"(at), "f"(value));
#else
    store_number(value, at);
#endif
}

#if REAL_BYTES == 2

/* Loads four 8×8 matrices of halves. Lanes 8q to 8q+7 point at the rows of matrix q. Component q of the
 * result holds its elements (g, 2t) and (g, 2t+1), or if `transposed`, (2t, g) and (2t+1, g). */
INLINE uint4 ldmatrix(local const ushort *row, bool transposed)
{
    uint r0, r1, r2, r3;
#define LDMATRIX(form)                                                                          \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                     : "=r"(r0), "=r"(r1), "=r"(r2), "=r"(r3)                                   \
                     : "r"(shared_address(row))                                                 \
                     : "memory")
    if (transposed)
        LDMATRIX(".trans");
    else
        LDMATRIX("");
    return (uint4)(r0, r1, r2, r3);
}

/* C (16×8) += A (16×16) B (16×8). A component of `a` or `b` holds two halves, for p and p+1:
 *
 *     a = A(g, 2t), A(g+8, 2t), A(g, 2t+8), A(g+8, 2t+8)        b = B(2t, g), B(2t+8, g)
 *     c = C(g, 2t), C(g, 2t+1), C(g+8, 2t), C(g+8, 2t+1) */
INLINE void mma_f16(float c[4], uint4 a, uint2 b)
{
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                     : "r"(a.s0), "r"(a.s1), "r"(a.s2), "r"(a.s3), "r"(b.s0), "r"(b.s1));
}

#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* C (16×8) += A (16×4) B (4×8):
 *
 *     a = A(g, t), A(g+8, t)        b = B(t, g)        c = C(g, 2t), C(g, 2t+1), C(g+8, 2t), C(g+8, 2t+1) */
INLINE void mma_f64(double c[4], double2 a, double b)
{
    __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                     "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                     : "d"(a.s0), "d"(a.s1), "d"(b));
}

#endif
