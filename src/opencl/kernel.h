/* Choosing a kernel's parameters, and building it once. */
#ifndef MMULT_OPENCL_KERNEL_H
#define MMULT_OPENCL_KERNEL_H

#include "src/opencl/product.h"
#include "src/opencl/spaces.h"

struct engine;

/* The tensor-core kernels are compiled for their operands' layout, and for SYR2K. Their copies are of 16
 * bytes, or NARROW, of one element, or for halves also of PAIRS. A thin kernel's rows and columns may be
 * MIRRORED. A LONE kernel does one product, and no slices. */
enum {
    A_ALONG_K = 1,
    B_ALONG_K = 2,
    NARROW_COPIES = 4,
    TWO_TERMS = 8,
    MIRRORED = 16,
    PAIR_COPIES = 32,
    LONE = 64,
    VARIANTS = 128
};
/* Of add_slices, in which so many work-items then share an element; and of pad, which is then align.cl. */
enum { MANY_SLICES = 1, SLICE_LANES = 16, IN_CHUNKS = 1 };

/* All that decides a kernel's code. */
struct recipe {
    enum kind kind;
    enum precision precision;
    int variant;
    int values[TUNING_MAX_PARAMETERS]; /* 0 after the last */
};

struct kernel {
    struct kernel *next;
    struct recipe recipe;
    struct group_shape shape;
    cl_kernel handle;
    int status; /* why it cannot be used, or 0 */
    char *log;  /* the compiler's messages, if it refused */
};

/* The vector kernel is compiled for its matrix's layout alone. */
static inline int vector_variant(const struct product *product)
{
    const bool mirrored = product->m < product->n;
    return (mirrored ? MIRRORED : 0) | ((mirrored ? product->b : product->a).along_k ? A_ALONG_K : 0);
}

/* Of a GEMM kernel: how far along k it goes at a time. */
static inline size_t tile_depth(const struct kernel *kernel)
{
    return kernel->recipe.kind == WGMMA ? WGMMA_DEPTH : (size_t)kernel->recipe.values[AT_KC];
}

/* Gives the kernel of the database's best entry that builds, fits the device and passes its self-check. */
int kernel_choose(struct engine *engine, enum kind kind, enum precision precision, enum tuning_size size,
                  int variant, const struct kernel **result);

/* The values of the best entry, without building it. All 0 if there is none. */
const int *likely_values(struct engine *engine, enum kind kind, enum precision precision,
                         enum tuning_size size);

/* The shape of the best entry, without building it. 0 items if there is none. */
struct group_shape likely_shape(struct engine *engine, enum kind kind, enum precision precision,
                                enum tuning_size size);

/* Whether the status condemns a kernel. Any other failure, such as a lack of memory, may pass. */
bool is_unusable(int status);

/* The sizes at which the paths switch: the values of the PATHS space. */
const int *switch_sizes(struct engine *engine, enum precision precision);

/* Values that replace the database's, with no fallback; NULL undoes that. Not for use beside other threads.
 */
void force_values(enum kind kind, enum precision precision, const int *values);
bool is_forced(enum kind kind, enum precision precision);

void kernels_release(struct kernel *kernels);

#endif
