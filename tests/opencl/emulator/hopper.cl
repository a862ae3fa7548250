/* TMA loads land only when they are waited for, and wgmma and TMA stores read local memory only then. So a
 * stage that is used or released too early gives a wrong result. */

global int stride_unit; /* set by the driver */

#define acquire_tensor_map(map)
#define prefetch_lines(first, apart, count, bytes)
#define setmaxnreg(way, count) require(ITEMS % 128 == 0, "whole warpgroups change their registers")
#define tma_prefetch(map, x, y, z)
#define wgmma_fence(acc)

struct tensor_map {
    global uchar *data;
    int length, lines, count;
    long line_bytes, matrix_bytes;
} __attribute__((aligned(128)));

INLINE void make_tensor_map(global struct tensor_map *map, local struct tensor_map *draft,
                            global const ushort *data, int length, int lines, int count, long line_bytes,
                            long matrix_bytes)
{
    require((size_t)map % 128 == 0, "a map is aligned");
    *map = (struct tensor_map){(global uchar *)data,     has_sm_90a ? length : 0,   lines, count,
                               line_bytes * stride_unit, matrix_bytes * stride_unit};
}

/* Bits 4 to 6 of an address in local memory are flipped by bits 7 to 9. */
INLINE local ushort *swizzled(local const uchar *at)
{
    return (local ushort *)((size_t)at ^ ((size_t)at >> 3 & 0x70));
}

INLINE void move_box(local const uchar *box, global const struct tensor_map *map, int x, int y, int z,
                     bool loads)
{
    require(((size_t)map->data | map->line_bytes | map->matrix_bytes | 2 * x) % 16 == 0, "boxes are aligned");
    require((size_t)box % 1024 == 0, "a swizzled box starts at a multiple of 1024");
    for (int line = 0; line < 64; line++)
        for (int e = 0; e < 64; e++) {
            global ushort *at =
                (global ushort *)(map->data + z * map->matrix_bytes + (y + line) * map->line_bytes) + x + e;
            const bool inside = x + e < map->length && y + line < map->lines && z < map->count;
            if (loads)
                *swizzled(box + 128 * line + 2 * e) = inside ? *at : 0;
            else if (inside)
                *at = *swizzled(box + 128 * line + 2 * e);
        }
}

INLINE void tma_load(local void *to, global const struct tensor_map *map, int x, int y, int z,
                     local mbarrier *barrier)
{
    move_box((local uchar *)(size_t)start_bulk_load(to, 64 * 128, barrier), map, x, y, z, true);
}

/* What each work-item has started, and not yet waited for. */
global struct started {
    struct store {
        local const void *from;
        global const struct tensor_map *map;
        int x, y, z;
    } stores[16];
    struct multiplication {
        float *acc;
        ulong left, right;
        int group;
    } products[8];
    int first_store, store_count, first_product, product_count, group;
} all_started[512];
#define STARTED all_started[get_local_id(0)]

INLINE void tma_store(local const void *from, global const struct tensor_map *map, int x, int y, int z)
{
    require(STARTED.store_count < 16, "one block's stores are awaited before the next one's start");
    STARTED.stores[STARTED.store_count++] = (struct store){from, map, x, y, z};
}

INLINE void tma_store_wait(int newest)
{
    while (STARTED.store_count - STARTED.first_store > newest) {
        yield();
        const struct store store = STARTED.stores[STARTED.first_store++];
        move_box(store.from, store.map, store.x, store.y, store.z, false);
    }
    if (newest == 0)
        STARTED.store_count = STARTED.first_store = 0;
}

#define from_halves(pair) ((float2)(half_values[(pair)&0xffff], half_values[(pair) >> 16]))
#define to_halves(x) (to_half((x).s0) | (uint)to_half((x).s1) << 16)

/* Element (x, p) of the matrix that a descriptor names, in the manual's layouts for a swizzle of 128 bytes.
 */
INLINE float described(ulong descriptor, bool k_major, int x, int p)
{
    const uint start = descriptor << 4 & 0x3fff0, leading = descriptor >> 12 & 0x3fff0,
               stride = descriptor >> 28 & 0x3fff0;
    local const uchar *base = beyond_ring - ((shared_address(beyond_ring) - start) & 0x3ffff);
    return half_values[*swizzled(base +
                                 (k_major ? x / 8 * stride + x % 8 * 128 + 2 * p
                                          : x / 64 * leading + x % 64 * 2 + p / 8 * stride + p % 8 * 128))];
}

INLINE void wgmma_async(float acc[MC / 2], ulong b_descriptor, ulong a_descriptor)
{
    require(b_descriptor >> 62 == 1 && a_descriptor >> 62 == 1, "the swizzle is the maps'");
    if (has_sm_90a)
        STARTED.products[(STARTED.first_product + STARTED.product_count++) % 8] =
            (struct multiplication){acc, b_descriptor, a_descriptor, STARTED.group};
}

#define wgmma_commit() STARTED.group++

INLINE void finish_products(int spared_groups)
{
    const int warp = get_local_id(0) % 128 / 32, g = get_local_id(0) % 32 / 4, t = get_local_id(0) % 4;
    yield();
    for (; STARTED.product_count > 0;
         STARTED.product_count--, STARTED.first_product = (STARTED.first_product + 1) % 8) {
        const struct multiplication next = STARTED.products[STARTED.first_product];
        if (next.group >= STARTED.group - spared_groups)
            break;
        for (int s = 0; s < MC / 2; s++)
            for (int p = 0; p < 16; p++)
                next.acc[s] += described(next.left, B_K_MAJOR, 16 * warp + s / 2 % 2 * 8 + g, p) *
                               described(next.right, A_K_MAJOR, s / 4 * 8 + 2 * t + s % 2, p);
    }
    sync_warp();
}

#define wgmma_wait_previous() finish_products(1)
#define wgmma_wait_all(acc) finish_products(0)
