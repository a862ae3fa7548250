/* The race on the CPU: libmmult against OpenBLAS, BLIS and any other BLAS. */
#include "platform.h"

#include "bench/candidate/blas.h"
#include "bench/console/options.h"
#include "bench/host/installation.h"
#include "bench/host/machine.h"

#include <sched.h>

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
    {"large-all-cores", "dgemm", "NN", "2000 6000", .threads = 0},
    {"random", "dgemm sgemm", "NN NT TN TT", "random", .threads = 1},
    {"random-all-cores", "dgemm sgemm", "NN NT TN TT", "random", .threads = 0},
    {"extreme-all-cores", "dgemm", "NN", "32x32x1000000 1x4000x2000", .threads = 0},
    {"batch-all-cores", "dgemm sgemm", "NN",
     "2x2x2x10000 4x4x4x10000 8x8x8x4000 13x13x13x1000 16x16x16x1000 32x32x32x200 64x64x64x50", .threads = 0},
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

static struct finding open_alone(struct candidate *blas)
{
    set_threads(blas->threads);
    SET_TEXT(blas->identity.device, this_machine()->cpu);
    return blas_open(blas);
}

static void list(struct libraries *libraries)
{
    static const struct candidate_kind kind = {open_alone, blas_prepare, blas_set_threads, .call = blas_call};
    this_machine(); /* before any worker is confined to one core */
#ifdef __linux__
    first_core = sched_getcpu();
#endif
    add_library(libraries, (struct library){&kind, .file = option_text("LIBRARY", library_file("libmmult"))});
    add_library(libraries, (struct library){&kind, "libopenblas", .found_by_kind = true, .optional = true});
    add_library(libraries, (struct library){&kind, "libblis.so.4", .optional = true});
    const struct words peers = option_words("PEERS");
    for (size_t i = 0; i < peers.count; i++)
        add_library(libraries, (struct library){&kind, .file = peer_path(peers.items[i])});
}

const struct platform platform = {"cpu", .on_device = false,         recipes, .rounds = 9,
                                  list,  .largest_random_side = 4096};
