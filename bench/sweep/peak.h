/* This processor's measured peak. */
#ifndef BENCH_PEAK_H
#define BENCH_PEAK_H

/* The best fp64 GFLOPS of a few short tries. `probe` is the built bench/probes/peak.c. */
double measure_peak(const char *probe, int threads, int tries);

#endif
