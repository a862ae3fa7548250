/* The fastest that one core can read: vector loads, with just enough arithmetic to keep them. */
#include "mmult/parts/vector.h"

enum { CHAINS = 8 };

double read_through(const double *data, size_t count);

/* `count` is a multiple of 64. */
double read_through(const double *data, size_t count)
{
    vector sum[CHAINS] = {{0}};
    for (size_t at = 0; at < count; at += CHAINS * LANES)
        for (size_t i = 0; i < CHAINS; i++)
            sum[i] += load(&data[at + i * LANES]);
    const vector total = ((sum[0] + sum[1]) + (sum[2] + sum[3])) + ((sum[4] + sum[5]) + (sum[6] + sum[7]));
    double result = 0;
    for (int lane = 0; lane < LANES; lane++)
        result += total[lane];
    return result;
}
