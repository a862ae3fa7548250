/* One SIMD register of doubles, for the processor that we are compiled for. */
#ifndef MMULT_PARTS_VECTOR_H
#define MMULT_PARTS_VECTOR_H

#include "mmult.h"

#if defined(__AVX512F__)
enum { LANES = 8, REGISTERS = 32 };
#elif defined(__AVX__)
enum { LANES = 4, REGISTERS = 16 };
#elif defined(__aarch64__)
enum { LANES = 2, REGISTERS = 32 };
#else
enum { LANES = 2, REGISTERS = 16 };
#endif

/* + and * work lane by lane, and a plain double is copied to every lane. */
typedef double vector __attribute__((vector_size(LANES * sizeof(double))));
/* The same, at any double's address. */
typedef vector unaligned_vector __attribute__((aligned(sizeof(double)), may_alias));

INLINE vector load(const double *from)
{
    return *(const unaligned_vector *)from;
}

INLINE void store(double *to, vector value)
{
    *(unaligned_vector *)to = value;
}

#endif
