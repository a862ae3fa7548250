/* The race on the CPU: libmmult against OpenBLAS, BLIS and any other BLAS. */
#include "field.h"

#include "bench/common/blas.h"
#include "bench/common/machine.h"
#include "bench/common/options.h"
#include "bench/trial/host.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const char OPENBLAS[] = "libopenblas";

static const struct recipe recipes[] = {
    {"dgemm-sweep", "dgemm", "NN", "sweep", .threads = 1},
    {"sgemm-sweep", "sgemm", "NN", "sweep", .threads = 1},
    {"dgemm-odd", "dgemm", "NN", "odd", .threads = 1},
    {"sgemm-odd", "sgemm", "NN", "odd", .threads = 1},
    {"dgemm-NT", "dgemm", "NT", "sweep", .threads = 1},
    {"dgemm-TN", "dgemm", "TN", "sweep", .threads = 1},
    {"dgemm-TT", "dgemm", "TT", "sweep", .threads = 1},
    {"sgemm-NT", "sgemm", "NT", "sweep", .threads = 1},
    {"sgemm-TN", "sgemm", "TN", "sweep", .threads = 1},
    {"sgemm-TT", "sgemm", "TT", "sweep", .threads = 1},
    {"large", "dgemm sgemm", "NN", "large", .threads = 1},
    {"dgemm-tiny", "dgemm", "NN", "tiny", .threads = 1},
    {"sgemm-tiny", "sgemm", "NN", "tiny", .threads = 1},
    {"dgemm-thin", "dgemm", "NN", "thin", .threads = 1},
    {"sgemm-thin", "sgemm", "NN", "thin", .threads = 1},
    {"complex", "cgemm zgemm", "NN", "800", .threads = 1},
    {"rank-k", "ssyrk dsyrk csyrk zsyrk ssyr2k dsyr2k csyr2k zsyr2k cherk zherk cher2k zher2k", "N", "800",
     .threads = 1},
    {"dgemm-all-cores", "dgemm", "NN", "sweep", .threads = 0},
    {0},
};

/* Single threads all run on the core where the race began: cores differ, and so do their neighbours. */
static int first_core;

static void set_threads(int threads)
{
    static const char *const variables[] = {"MMULT_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                            "BLIS_NUM_THREADS",  "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"};
    for (size_t i = 0; i < COUNT(variables); i++)
        setenv(variables[i], format("%d", threads), 1);
#ifdef __linux__
    if (threads == 1 && first_core >= 0) {
        cpu_set_t cores;
        CPU_ZERO(&cores);
        CPU_SET((size_t)first_core, &cores);
        sched_setaffinity(0, sizeof cores, &cores);
    }
#endif
}

/* "OpenBLAS 0.3.21" from "OpenBLAS 0.3.21 DYNAMIC_ARCH Zen", and "MKL 2026.1" from a sentence. */
static const char *short_name(const char *version)
{
    const char *number = strstr(version, "Version ");
    if (number && strstr(version, "Math Kernel Library")) {
        number += strlen("Version ");
        return format("MKL %.*s", (int)strspn(number, "0123456789."), number);
    }
    const size_t name = strcspn(version, " ");
    const size_t digits = version[name] ? strspn(version + name + 1, "0123456789.") : 0;
    return format("%.*s", (int)(digits ? name + 1 + digits : name), version);
}

static struct opened open_blas(const struct library *library, const struct row *row, const char *device)
{
    (void)device;
    set_threads(row->threads);
    const struct blas blas = library->file == OPENBLAS ? blas_open_openblas() : blas_open(library->file);
    if (!blas.handle)
        return (struct opened){.version = blas.version};
    if (!dlsym(blas.handle, "dgemm_"))
        return (struct opened){.version = "it is not a BLAS: it has no dgemm_."};
    blas_set_threads(blas, row->threads);
    return (struct opened){host_backend(blas.handle), short_name(blas.version), blas.version,
                           this_machine()->cpu};
}

static size_t line_up(struct library libraries[MOST_LIBRARIES])
{
#ifdef __linux__
    first_core = sched_getcpu();
#endif
    size_t count = 0;
    libraries[count++] =
        (struct library){option_text("LIBRARY", "build/libmmult.so"), "default", false, .open = open_blas};
    libraries[count++] = (struct library){OPENBLAS, "default", true, .open = open_blas};
    libraries[count++] = (struct library){"libblis.so.4", "default", true, .open = open_blas};
    const struct words peers = option_words("PEERS");
    if (count + peers.count > MOST_LIBRARIES)
        die("PEERS names more than %zu libraries.", MOST_LIBRARIES - count);
    for (size_t i = 0; i < peers.count; i++)
        libraries[count++] = (struct library){peer_path(peers.items[i]), "default", false, .open = open_blas};
    return count;
}

const struct field field = {"cpu", .on_device = false, recipes, .rounds = 9, line_up};
