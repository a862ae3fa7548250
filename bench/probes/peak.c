/* The most that one core can do: independent vector FMAs, on registers alone. */
#include "mmult/parts/vector.h"

/* Enough to hide any FMA's latency, and few enough that none spills. */
enum { CHAINS = REGISTERS * 3 / 4 };

double spin(long rounds, double *sink);

/* Returns the flops done. The sums go to *sink, so that the compiler must compute them. */
double spin(long rounds, double *sink)
{
    const vector zero = {0}, x = zero + *sink, y = zero + 0.5;
    vector sum[CHAINS], total = zero;
#pragma GCC unroll 32
    for (int i = 0; i < CHAINS; i++)
        sum[i] = x + (double)i;
    for (long round = 0; round < rounds; round++) {
#pragma GCC unroll 32
        for (int i = 0; i < CHAINS; i++)
            sum[i] = sum[i] * y + x;
    }
#pragma GCC unroll 32
    for (int i = 0; i < CHAINS; i++)
        total += sum[i];
    for (int lane = 0; lane < LANES; lane++)
        *sink += total[lane];
    return 2.0 * LANES * CHAINS * (double)rounds;
}
