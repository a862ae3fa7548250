/* A step is anything that NEW or OLD can name: a C file, ours or a user's, or a library. */
#ifndef BENCH_STEP_H
#define BENCH_STEP_H

#include "bench/common/text.h"

enum { STEP_COUNT = 15, BLOCKING_STEP = 5, THREADS_STEP = 9 };

enum step_kind { C_FILE, OPENBLAS, LIBMMULT, LIBMMULT_CL };

struct step {
    enum step_kind kind;
    int number;           /* of a numbered step, else -1 */
    const char *argument; /* what to type for NEW */
    const char *title;    /* in messages: MMult5, mine.c */
    const char *name;     /* in the names of result files */
    const char *source;   /* NULL for a BLAS */
    struct words helpers; /* a folder's other C files */
    bool scalar, openmp, opencl;
    bool inspected; /* by the cache lab, which wants the real code even under BUILD=debug */
    int blocks[2];  /* MC and KC, for a binary built with bench/probes/variable_blocks.h */

    /* Set by step_build. */
    const char *binary, *flags;
};

/* Returns false if `text` names nothing. */
bool step_lookup(const char *text, struct step *step);
/* The step that an option such as NEW names. Ends the program if it names none. */
struct step step_from_option(const char *option);
struct step step_named(const char *option, const char *text);
struct step step_numbered(int number);

/* The first sentence of the file's opening comment. */
const char *step_idea(const struct step *step);
/* Why this compiler and its packages cannot build the step, or NULL. */
const char *step_lacks(const struct step *step);

/* The step in a student's folder: its one file that defines MY_MMult, or else the one named `preferred`,
 * with the files that define neither that nor main. Returns NULL, or what is wrong. */
const char *step_in_folder(const char *folder, const char *preferred, struct step *step);
/* The text with all that is awkward in a file's name turned into '_'. */
char *safe_name(const char *text);

#endif
