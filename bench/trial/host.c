#include "host.h"

#include "bench/common/process.h"
#include "bench/common/text.h"
#include "operands.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

/* Fortran passes everything by address, and then the length of each text. So three types serve all
 * precisions. */
typedef void gemm_function(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                           const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                           const void *beta, void *c, const int *ldc, size_t, size_t);
typedef void rank_k_function(const char *uplo, const char *trans, const int *n, const int *k,
                             const void *alpha, const void *a, const int *lda, const void *beta, void *c,
                             const int *ldc, size_t, size_t);
typedef void rank_2k_function(const char *uplo, const char *trans, const int *n, const int *k,
                              const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                              const void *beta, void *c, const int *ldc, size_t, size_t);

static void *blas, *function;
static struct arguments call;
static char *memory[OPERANDS];
static size_t reserved[OPERANDS];

static const char *reserve(enum operand operand, size_t bytes)
{
    if (bytes > reserved[operand]) {
        if (memory[operand])
            munmap(memory[operand], reserved[operand]);
        memory[operand] = shared_memory(bytes);
        reserved[operand] = bytes;
    }
    return NULL;
}

void host_share_operands(const size_t bytes[OPERANDS])
{
    for (enum operand operand = OPERAND_A; operand < OPERANDS; operand++)
        reserve(operand, bytes[operand]);
}

static const char *write_operand(enum operand operand, size_t offset, const void *data, size_t bytes)
{
    memcpy(memory[operand] + offset, data, bytes);
    return NULL;
}

static const char *read_operand(enum operand operand, size_t offset, void *data, size_t bytes)
{
    memcpy(data, memory[operand] + offset, bytes);
    return NULL;
}

static const char *prepare(const struct problem *problem)
{
    call = arguments_of(problem);
    function = dlsym(blas, format("%s_", problem_routine(problem)));
    return function ? NULL : format("it has no %s_", problem_routine(problem));
}

static const char *run(void)
{
    const struct problem *p = &call.problem;
    char *a = memory[OPERAND_A], *b = memory[OPERAND_B], *c = memory[OPERAND_C];
    if (p->routine == GEMM)
        ((gemm_function *)function)(&p->transa, &p->transb, &p->m, &p->n, &p->k, &call.alpha, a, &call.lda, b,
                                    &call.ldb, &call.beta, c, &call.ldc, 1, 1);
    else if (p->routine == SYRK || p->routine == HERK)
        ((rank_k_function *)function)("L", &p->transa, &p->n, &p->k, &call.alpha, a, &call.lda, &call.beta, c,
                                      &call.ldc, 1, 1);
    else
        ((rank_2k_function *)function)("L", &p->transa, &p->n, &p->k, &call.alpha, a, &call.lda, b, &call.ldb,
                                       &call.beta, c, &call.ldc, 1, 1);
    return NULL;
}

const struct backend *host_backend(void *library)
{
    static const struct backend backend = {reserve, write_operand, read_operand, prepare, run};
    blas = library;
    return &backend;
}
