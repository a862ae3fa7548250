#include "src/opencl/spaces.h"

#include "src/opencl/rules.h"

struct group_shape group_shape_of(enum kind kind, const int *v, enum precision precision)
{
    if (kind == COPY || kind == PAD)
        return (struct group_shape){v[AT_ROWS] * v[AT_COLUMNS], v[AT_ROWS], v[AT_COLUMNS] * v[AT_REPEAT]};
    if (kind == TRANSPOSE || kind == PAD_TRANSPOSE)
        return (struct group_shape){v[AT_SIDE] * v[AT_STRIP], v[AT_SIDE], v[AT_SIDE]};
    if (kind == SPLIT_K_REDUCE)
        return (struct group_shape){v[AT_ITEMS], v[AT_ITEMS], 1};
    if (kind == GEMV)
        return (struct group_shape){v[AT_GEMV_ITEMS], v[AT_MC], 1};
    if (kind == WGMMA) { /* as in kernels/wgmma_tiles.cl */
        const int consumer_warps = v[AT_NC] / 64 * 4, producer_warps = v[AT_MC] * v[AT_NC] > 256 * 64 ? 4 : 2;
        return (struct group_shape){(consumer_warps + producer_warps) * WARP, v[AT_MC], v[AT_NC]};
    }
    const int shares = v[AT_MC] / v[AT_MR] * (v[AT_NC] / v[AT_NR]),
              parts = kind == DIRECT ? 1 : parts_of(precision);
    return (struct group_shape){is_tensor(kind) ? WARP * shares : shares, v[AT_MC] / parts, v[AT_NC] / parts};
}

/* Of a real number in registers or in a tile of the direct and portable kernels. */
static int computed_bytes(enum precision precision)
{
    return real_bytes_of(precision) == 8 ? 8 : 4;
}

RULE(gemm_group_fits)
{
    return items_of(DIRECT, v) <= device->work_group_size;
}

RULE(direct_tiles_fit)
{
    return v[AT_KC] * (v[AT_MC] + v[AT_NC] + 2) * computed_bytes(p) * parts_of(p) <= device->local_bytes;
}

RULE(direct_registers_fit)
{
    const int numbers = v[AT_MR] * v[AT_NR] + v[AT_MR] + v[AT_NR];
    return registers_fit(numbers * computed_bytes(p) * parts_of(p), items_of(DIRECT, v), device);
}

static const struct tuning_space direct = {
    .name = "gemm_direct",
    .precisions = ALL_PRECISIONS,
    .parameters =
        {
            [AT_MC] = {"MC", "rows of a work-group's block of C", TUNING_VALUES(4, 8, 16, 32, 64)},
            [AT_NC] = {"NC", "columns of that block", TUNING_VALUES(4, 8, 16, 32, 64)},
            [AT_KC] = {"KC", "depth of the tiles in local memory", TUNING_VALUES(4, 8, 16, 32)},
            [AT_MR] = {"MR", "rows of a work-item's share", TUNING_VALUES(1, 2, 4, 8)},
            [AT_NR] = {"NR", "columns of that share", TUNING_VALUES(1, 2, 4, 8)},
        },
    .rules =
        {
            {"the shares divide the block", shares_divide_block},
            {"the work-group fits the device", gemm_group_fits},
            {"the tiles fit local memory", direct_tiles_fit},
            {"the share fits the registers", direct_registers_fit},
        },
};

RULE(vectors_divide_share)
{
    return v[AT_MR] % v[AT_A_WIDTH] == 0 && v[AT_NR] % v[AT_B_WIDTH] == 0;
}

RULE(vectors_hold_elements)
{
    return v[AT_A_WIDTH] >= parts_of(p) && v[AT_B_WIDTH] >= parts_of(p);
}

RULE(items_divide_tiles)
{
    const int items = items_of(PORTABLE, v);
    return v[AT_KC] * v[AT_MC] / v[AT_A_WIDTH] % items == 0 &&
           v[AT_KC] * v[AT_NC] / v[AT_B_WIDTH] % items == 0;
}

RULE(portable_tiles_fit)
{
    return 2 * v[AT_KC] * (v[AT_MC] + v[AT_NC]) * computed_bytes(p) <= device->local_bytes;
}

RULE(portable_registers_fit)
{
    const int items = items_of(PORTABLE, v), in_flight = v[AT_KC] * (v[AT_MC] + v[AT_NC]) / items;
    return registers_fit((v[AT_MR] * v[AT_NR] + v[AT_MR] + v[AT_NR] + in_flight) * computed_bytes(p), items,
                         device);
}

static const struct tuning_space portable =
    {
        .name = "gemm_portable",
        .precisions = ALL_PRECISIONS,
        .medium_from = 768,
        .large_from = 2048,
        .parameters =
            {
                [AT_MC] = {"MC", "real rows of a work-group's block of C",
                           TUNING_VALUES(8, 16, 32, 64, 128, 256)},
                [AT_NC] = {"NC", "real columns of that block", TUNING_VALUES(8, 16, 32, 64, 128, 256)},
                [AT_KC] = {"KC", "depth of the tiles in local memory", TUNING_VALUES(4, 8, 16, 32)},
                [AT_MR] = {"MR", "real rows of a work-item's register tile", TUNING_VALUES(2, 4, 8, 16, 32)},
                [AT_NR] = {"NR", "real columns of that tile", TUNING_VALUES(2, 4, 8, 16)},
                [AT_A_WIDTH] = {"A_WIDTH", "numbers in a vector of A", TUNING_VALUES(1, 2, 4, 8, 16)},
                [AT_B_WIDTH] = {"B_WIDTH", "numbers in a vector of B", TUNING_VALUES(1, 2, 4, 8)},
            },
        .rules =
            {
                {"the register tiles divide the block", shares_divide_block},
                {"the vectors divide the register tile", vectors_divide_share},
                {"a vector holds whole complex numbers", vectors_hold_elements},
                {"the work-items share the tiles equally", items_divide_tiles},
                {"the work-group fits the device", gemm_group_fits},
                {"the tiles fit local memory", portable_tiles_fit},
                {"the register tile fits the registers", portable_registers_fit},
            },
};

RULE(skinny_tile_fits)
{
    return v[AT_KC] * v[AT_NC] * computed_bytes(p) <= device->local_bytes;
}

RULE(skinny_registers_fit)
{
    return registers_fit((v[AT_MR] + 1) * v[AT_NR] * computed_bytes(p), items_of(SKINNY, v), device);
}

static const struct tuning_space skinny = {
    .name = "gemm_thin",
    .precisions = ALL_PRECISIONS,
    .parameters =
        {
            [AT_MC] = {"MC", "real length of a work-group's block along C's long side",
                       TUNING_VALUES(16, 32, 64, 128, 256, 512)},
            [AT_NC] = {"NC", "its real width along the short side", TUNING_VALUES(4, 8, 16)},
            [AT_KC] = {"KC", "depth of the tile in local memory", TUNING_VALUES(16, 32, 64, 128, 256, 512)},
            [AT_MR] = {"MR", "real length of a work-item's share", TUNING_VALUES(2, 4, 8, 16)},
            [AT_NR] = {"NR", "its real width, which is one vector", TUNING_VALUES(2, 4, 8, 16)},
        },
    .rules =
        {
            {"the shares divide the block", shares_divide_block},
            {"the work-group fits the device", gemm_group_fits},
            {"the tile fits local memory", skinny_tile_fits},
            {"the share fits the registers", skinny_registers_fit},
        },
};

RULE(gemv_group_fits)
{
    return v[AT_GEMV_ITEMS] <= device->work_group_size;
}

RULE(items_cover_block)
{
    return v[AT_MC] <= v[AT_GEMV_ITEMS];
}

RULE(shares_fit)
{
    return footprint_of(GEMV, v, p).local_bytes <= device->local_bytes;
}

RULE(loads_fit_registers)
{
    return registers_fit(footprint_of(GEMV, v, p).register_bytes, v[AT_GEMV_ITEMS], device);
}

static const struct tuning_space gemv = {
    .name = "gemm_vector",
    .precisions = ALL_PRECISIONS,
    .parameters =
        {
            [AT_MC] = {"MC", "elements in a work-group's block of C", TUNING_VALUES(32, 64, 128, 256)},
            [AT_GEMV_ITEMS] = {"ITEMS", "work-items in a work-group", TUNING_VALUES(32, 64, 128, 256, 512)},
            [AT_KC] = {"KC", "depth that it covers in one iteration", TUNING_VALUES(32, 64, 128, 256)},
        },
    .rules =
        {
            {"the work-group fits the device", gemv_group_fits},
            {"each element has a work-item to finish it", items_cover_block},
            {"the shares fit local memory", shares_fit},
            {"an iteration's loads fit the registers", loads_fit_registers},
        },
};

RULE(reduction_group_fits)
{
    return v[AT_ITEMS] <= device->work_group_size;
}

static const struct tuning_space split_k_reduce = {
    .name = "add_slices",
    .precisions = ALL_PRECISIONS,
    .parameters = {[AT_ITEMS] = {"ITEMS", "work-items in a work-group",
                                 TUNING_VALUES(16, 32, 64, 128, 256, 512)}},
    .rules = {{"the work-group fits the device", reduction_group_fits}},
};

RULE(copy_group_fits)
{
    return items_of(COPY, v) <= device->work_group_size;
}

#define COPY_SPACE(kernel)                                                                                   \
    {                                                                                                        \
        .name = (kernel), .precisions = ALL_PRECISIONS,                                                      \
        .parameters =                                                                                        \
            {                                                                                                \
                [AT_ROWS] = {"ROWS", "work-items down a column", TUNING_VALUES(4, 8, 16, 32, 64, 128, 256)}, \
                [AT_COLUMNS] = {"COLUMNS", "work-items along a row", TUNING_VALUES(1, 2, 4, 8)},             \
                [AT_REPEAT] = {"REPEAT", "columns that a work-item copies", TUNING_VALUES(1, 2, 4, 8)},      \
            },                                                                                               \
        .rules = {                                                                                           \
            {"the work-group fits the device", copy_group_fits}                                              \
        }                                                                                                    \
    }

RULE(strips_divide_square)
{
    return v[AT_SIDE] % v[AT_STRIP] == 0;
}

RULE(transpose_group_fits)
{
    return items_of(TRANSPOSE, v) <= device->work_group_size;
}

RULE(square_fits)
{
    return v[AT_SIDE] * (v[AT_SIDE] + 1) * element_bytes(p) <= device->local_bytes;
}

#define TRANSPOSE_SPACE(kernel)                                                                             \
    {                                                                                                       \
        .name = (kernel), .precisions = ALL_PRECISIONS,                                                     \
        .parameters =                                                                                       \
            {                                                                                               \
                [AT_SIDE] = {"SIDE", "side of the square that a work-group moves",                          \
                             TUNING_VALUES(4, 8, 16, 32, 64)},                                              \
                [AT_STRIP] = {"STRIP", "columns of it that move at a time", TUNING_VALUES(1, 2, 4, 8, 16)}, \
            },                                                                                              \
        .rules = {                                                                                          \
            {"the strips divide the square", strips_divide_square},                                         \
            {"the work-group fits the device", transpose_group_fits},                                       \
            {"the square fits local memory", square_fits},                                                  \
        }                                                                                                   \
    }

static const struct tuning_space copy = COPY_SPACE("copy"), pad = COPY_SPACE("pad");
static const struct tuning_space transpose = TRANSPOSE_SPACE("transpose");
static const struct tuning_space pad_transpose = TRANSPOSE_SPACE("pad_transpose");

static const struct tuning_space paths = {
    .name = "paths",
    .precisions = ALL_PRECISIONS,
    .parameters =
        {
            [AT_PORTABLE_FROM] = {"PORTABLE_FROM",
                                  "edge of the smallest cube for which preparing the operands pays",
                                  TUNING_VALUES(0, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024),
                                  .any_between = true},
            [AT_TENSOR_FROM] = {"TENSOR_FROM",
                                "edge of the smallest cube for the tensor cores; 1000000 is never",
                                TUNING_VALUES(0, 32, 64, 128, 256, 512, 1000000), .any_between = true},
        },
};

static const struct tuning_space ozaki_switch = {
    .name = "ozaki",
    .precisions = 1U << PRECISION_S | 1U << PRECISION_D,
    .parameters =
        {[AT_OZAKI_FROM] = {"OZAKI_FROM",
                            "least harmonic mean of m, n and k for the integer path; 1000000 is never",
                            TUNING_VALUES(0, 256, 512, 1024, 1536, 2048, 3072, 4096, 1000000),
                            .any_between = true}},
};

const struct tuning_space *const opencl_spaces[KINDS + 1] = {
    [DIRECT] = &direct,
    [PORTABLE] = &portable,
    [SKINNY] = &skinny,
    [GEMV] = &gemv,
    [TENSOR] = &tensor_space,
    [TENSOR_HALF] = &tensor_half_space,
    [TENSOR_SKINNY] = &tensor_skinny_space,
    [TENSOR_SMALL_K] = &tensor_small_k_space,
    [WGMMA] = &wgmma_space,
    [SPLIT_K_REDUCE] = &split_k_reduce,
    [COPY] = &copy,
    [PAD] = &pad,
    [TRANSPOSE] = &transpose,
    [PAD_TRANSPOSE] = &pad_transpose,
    [PATHS] = &paths,
    [OZAKI_SWITCH] = &ozaki_switch,
};
