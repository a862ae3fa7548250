/* What differs between racing on the CPU and on OpenCL. cpu.c and opencl.c each define `field`, and each
 * makes a program of its own, so that the first needs no OpenCL. */
#ifndef BENCH_RACE_FIELD_H
#define BENCH_RACE_FIELD_H

#include "bench/trial/backend.h"

enum { MOST_LIBRARIES = 16 };

/* A row of the race, in the words of the options. */
struct recipe {
    const char *name;
    const char *routines, *transposes, *shapes;
    int threads; /* 0 for every core */
    bool portable_only;
};

struct row {
    const char *name;
    struct problem *problems;
    size_t count;
    int threads;
    bool portable_only;
};

/* A library as its worker found it. */
struct opened {
    const struct backend *backend; /* NULL if it did not open */
    const char *name;              /* short, for a column */
    const char *version;           /* or why it did not open */
    const char *device;
};

struct library {
    const char *file;
    const char *settings; /* "default", unless the same library also runs with others */
    bool optional;        /* nobody asked for it, so it may be absent */
    /* Runs in the library's worker. `device` is the one that ours opened, or NULL for ours. */
    struct opened (*open)(const struct library *library, const struct row *row, const char *device);
    /* If set, the problems that it takes part in. */
    bool (*enters)(const struct problem *problem);
};

struct field {
    const char *name;
    bool on_device;
    const struct recipe *recipes; /* the rows of the docs' table; ends with a NULL name */
    int rounds;
    /* Lists ours, then the peers, and returns their number. */
    size_t (*line_up)(struct library libraries[MOST_LIBRARIES]);
};

extern const struct field field;

/* A word of PEERS as dlopen needs it: that searches for a bare name everywhere but here. */
const char *peer_path(const char *word);

#endif
