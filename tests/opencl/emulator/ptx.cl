/* The PTX emulator. Each file here stands in for its namesake in src/opencl/kernels/, from the PTX
 * manual's account of each instruction. Whatever is asynchronous happens at the worst moment, so that a
 * missing wait gives a wrong result.
 *
 * This file runs under Oclgrind, also for the course's kernels, and on the pretended driver. Lanes pass
 * values through a program-scope array, which needs OpenCL C 2.0. Every warp of a group runs the same
 * instructions, so a barrier can stand for a warp's being in step. It fences global memory only: races on
 * the tiles show. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define USES_PTX
#define fence_work_group()

/* OpenCL C 2.0's built-ins take generic pointers, which Oclgrind cannot run. These name 1.2's. */
__attribute__((overloadable)) float half_at(size_t, global const half *) __asm__("_Z10vload_halfmPU3AS1KDh");
__attribute__((overloadable)) float half_at(size_t, private const half *) __asm__("_Z10vload_halfmPKDh");
void put_half(float, size_t, global half *) __asm__("_Z11vstore_halffmPU3AS1Dh");
#define vload_half half_at
#define vstore_half put_half
#define vload2(offset, x) ((number)((x)[0], (x)[1]))
#define vstore2(value, offset, x) ((x)[0] = (value).s0, (x)[1] = (value).s1)

#define MOST_WARPS 64
global ulong exchange[MOST_WARPS][32][3];

#define LANE ((int)(get_local_id(0) % 32))
#define LANES exchange[get_global_id(0) / 32]

INLINE void publish(ulong first, ulong second, ulong third)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
    LANES[LANE][0] = first;
    LANES[LANE][1] = second;
    LANES[LANE][2] = third;
    barrier(CLK_GLOBAL_MEM_FENCE);
}

/* A real cp.async may land at any time until it is waited for. Here it spoils its target at once, and lands
 * at the last moment, so that starting too early and waiting too little both show. */
#define MOST_PENDING 64
struct copies {
    int started, landed, groups;
    struct {
        size_t to, from;
        int size, valid, group;
    } pending[MOST_PENDING];
};
global struct copies all_copies[MOST_WARPS * 32];
#define OWN_COPIES (all_copies + get_global_id(0))
#define OLDEST_COPY OWN_COPIES->pending[OWN_COPIES->landed % MOST_PENDING]

/* A misaligned one, which would fault, brings NaN. */
INLINE void land_oldest_copy(void)
{
    const size_t to = OLDEST_COPY.to, from = OLDEST_COPY.from;
    const int size = OLDEST_COPY.size, valid = OLDEST_COPY.valid;
    for (int h = 0; h < size / 2; h++)
        ((local ushort *)to)[h] = (to | from) % size ? 0xffff
                                  : 2 * h < valid    ? ((global const ushort *)from)[h]
                                                     : 0;
    OWN_COPIES->landed++;
}

INLINE void cp_async(local void *to, global const void *from, int size, int valid)
{
    global struct copies *own = OWN_COPIES;
    if (own->started - own->landed == MOST_PENDING)
        land_oldest_copy();
    for (int h = 0; h < size / 2; h++)
        ((local ushort *)to)[h] = 0xffff; /* NaN */
    const int slot = own->started++ % MOST_PENDING;
    own->pending[slot].to = (size_t)to;
    own->pending[slot].from = (size_t)from;
    own->pending[slot].size = size;
    own->pending[slot].valid = valid;
    own->pending[slot].group = own->groups;
}

#define cp_async_commit() OWN_COPIES->groups++

INLINE void cp_async_wait(int newest)
{
    while (OWN_COPIES->landed < OWN_COPIES->started && OLDEST_COPY.group < OWN_COPIES->groups - newest)
        land_oldest_copy();
}

#define store_streaming store_number

INLINE uint count_arrival(global uint *counter, uint all)
{
    const uint place = *counter + 1;
    *counter = place % all;
    return place;
}

#if REAL_BYTES == 2

INLINE uint4 ldmatrix(local const ushort *row, bool transposed)
{
    publish(((local const ulong *)row)[0], ((local const ulong *)row)[1], 0);
    uint result[4] = {0};
    for (int q = 0; q < 4; q++)
        for (int h = 0; h < 2; h++) {
            const int g = LANE / 4, other = LANE % 4 * 2 + h;
            global const ushort *line = (global const ushort *)LANES[8 * q + (transposed ? other : g)];
            result[q] |= (uint)line[transposed ? g : other] << 16 * h;
        }
    return (uint4)(result[0], result[1], result[2], result[3]);
}

INLINE void mma_f16(float c[4], uint4 a, uint2 b)
{
    publish(as_ulong(a.lo), as_ulong(a.hi), as_ulong(b));
    for (int e = 0; e < 4; e++)
        for (int t = 0; t < 4; t++) {
            global const half *row = (global const half *)LANES[LANE / 4 * 4 + t] + e / 2 * 2;
            global const half *column = (global const half *)&LANES[(LANE % 4 * 2 + e % 2) * 4 + t][2];
            for (int h = 0; h < 4; h++)
                c[e] += half_at(h / 2 * 4 + h % 2, row) * half_at(h, column);
        }
}

#else

INLINE void mma_f64(double c[4], double2 a, double b)
{
    publish(as_ulong(a.s0), as_ulong(a.s1), as_ulong(b));
    for (int e = 0; e < 4; e++)
        for (int p = 0; p < 4; p++)
            c[e] += as_double(LANES[LANE / 4 * 4 + p][e / 2]) *
                    as_double(LANES[(LANE % 4 * 2 + e % 2) * 4 + p][2]);
}

#endif
