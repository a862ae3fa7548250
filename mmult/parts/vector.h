/* One SIMD register of doubles, for the processor that we are compiled for. */
#ifndef MMULT_PARTS_VECTOR_H
#define MMULT_PARTS_VECTOR_H

#include "../mmult.h"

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

/* A load for a value that is used several times. Short of registers, gcc would rather read memory
 * again for each use, which costs a third of the speed; the empty asm rules that out. */
INLINE vector load_once(const double *from)
{
    vector value = load(from);
#if defined(__AVX__)
    __asm__("" : "+v"(value));
#endif
    return value;
}

INLINE void store(double *to, vector value)
{
    *(unaligned_vector *)to = value;
}

#endif
