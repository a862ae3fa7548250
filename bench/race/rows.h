/* From the options to the rows that are raced. */
#ifndef BENCH_RACE_ROWS_H
#define BENCH_RACE_ROWS_H

#include "field.h"

struct rows {
    struct row *items;
    size_t count;
};

/* Those that ROWS names; else one for each ROUTINE, PRECISION, TRANS and THREADS, over SHAPES. */
struct rows rows_from_options(void);

/* Reads "dgemm" into the problem. */
bool parse_routine(const char *word, struct problem *problem);

#endif
