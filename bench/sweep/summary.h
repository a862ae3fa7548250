/* What `make run` and `make ladder` both read and say. */
#ifndef BENCH_SUMMARY_H
#define BENCH_SUMMARY_H

#include "measure.h"

/* The name with TAG after it. */
const char *tagged(const char *name);
/* Vets the options that are used only later, and notes those that never are. */
void finish_options(void);

/* Writes the result under its name, and adds the file's name to `written`. */
void save_result(const struct result *result, const char *name, struct words *written);

/* The processor or device, and what the result was checked against. */
void print_conditions(const struct result *result);
/* The peak that bounds this result: the tensor cores' if there are any. */
double peak_of(const struct result *result);
/* The files written, and one line on the packages that are missing. */
void print_closing(struct words written, const struct result *result, bool plotted);

#endif
