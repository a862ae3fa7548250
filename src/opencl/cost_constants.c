/* Written by `make fit-cost`, from timings on: NVIDIA H100 80GB HBM3, driver 580.178.04.
 * cost.h says what each number means. */
#include "src/opencl/cost.h"

const struct cost_model fitted_model = {
    /* multiply, fragment, copy, update, store, start, iteration */
    .prices[DOUBLES] = {3.84, 17.8, 70.5, 188, 101, 0.92, 0.00247},
    .prices[NARROW_DOUBLES] = {4.23, 32.4, 54.8, 188, 134, 0.715, 0.0369},
    .prices[FLOATS] = {4.06, 24.5, 29.8, 86.7, 33.3, 0.922, 0.017},
    .prices[NARROW_FLOATS] = {4.63, 33, 40, 104, 58.9, 0.824, 0.0738},
    .prices[HALVES] = {0.467, 3.77, 21.3, 125, 77.9, 0.87, 0.00297},
    .prices[HALF_PAIRS] = {0.962, 10.4, 26.9, 123, 75.2, 0.794, 0.0433},
    .prices[NARROW_HALVES] = {1.57, 18.8, 26.4, 103, 64, 1.37, 0.0955},
    .prices[BY_WGMMA] = {0.28, 0, 18.4, 68.9, 43.5, 1.77, 0.00295},
    .prices[BY_GEMV] = {0, 0, 43, 100, 50, 1.04, 0.0424},
    .l2_latency = 0.213,
    .memory_latency = 0.237,
    .single_warp = 0.595,
    .write_only = 0.834,
    .memory_byte = 0.349,
    .l2_byte = 0.0915,
    .l2_run = 8.09,
    .contention = 350,
    .short_run = 9.37,
    .tensor_maps = 0.65,
    .straddling = 1.57,
    .unaligned_c = 1.72,
    .unaligned_wait = 0.664,
    .arrival = 1.64,
    .fused_reads = 0.272,
    .partial_byte = 0.41,
    .partial_latency = 0.00946,
    .reduction_launch = 4.74,
    .issuing = 0.0728,
    .waiting = 0.558,
    .sharing = 0.0761,
    .low_occupancy = 0.157,
    .streaming = 0.258,
};
