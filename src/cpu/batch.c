/* Threads share a batch by its products, in runs of equal work. One that is too large for that is left out,
 * and then shared as a single call would be. */

#include <math.h>

#include "src/cpu/perform.h"
#include "src/cpu/threads.h"

/* What a call costs before its first FMA, in multiply-adds. */
enum { CALL_WORK = 1000 };

static inline struct call call_of(const struct batch *x, int group)
{
    const ptrdiff_t scalar = (ptrdiff_t)group * element_bytes(x->precision);
    /* clang-format off */
    return (struct call){CBLAS, x->precision, x->routine, x->layout, 0, x->transa[group], x->transb[group],
                         x->m[group], x->n[group], x->k[group], (const char *)x->alpha + scalar, NULL,
                         x->lda[group], NULL, x->ldb[group], (const char *)x->beta + scalar, NULL, x->ldc[group]};
    /* clang-format on */
}

/* Positions are GEMM's, but that each stride comes after its matrix's leading dimension. */
static int bad_strided_argument(const struct batch *x, const struct call *call, int position)
{
    const int line = call->layout == CblasColMajor ? call->m : call->n;
    const bool c_overlaps = *x->group_size > 1 && call->m > 0 && call->n > 0 && x->stride_c < line;
    if (position >= 0)
        return position + (position > 8) + (position > 10);
    return x->stride_a < 0 ? 9 : x->stride_b < 0 ? 12 : c_overlaps ? 16 : *x->group_size < 0 ? 17 : -1;
}

static bool is_valid(const struct batch *x)
{
    struct call call = {.interface = CBLAS, .precision = x->precision, .routine = x->routine};
    int position = x->group_count < 0 ? 14 : -1;
    for (int group = 0; group < x->group_count && position < 0; group++) {
        call = call_of(x, group);
        position = examine(&call);
        if (x->routine == GEMM_BATCH_STRIDED)
            position = bad_strided_argument(x, &call, position);
        else if (position < 0 && x->group_size[group] < 0)
            position = 15;
    }
    if (position >= 0)
        report_bad_argument((struct call[]){call}, position);
    return position < 0;
}

/* Those of a group's products whose numbers in the whole batch are in `products`. */
static void multiply_products(const struct batch *x, int group, struct range products, enum sharing sharing)
{
    const struct call call = call_of(x, group);
    const ptrdiff_t bytes = element_bytes(x->precision);
    const bool strided = x->routine == GEMM_BATCH_STRIDED, exchanged = x->layout == CblasRowMajor;
    struct product product = product_of(&call);
    for (ptrdiff_t i = products.first; i < products.end; i++) {
        const char *a = strided ? (const char *)*x->a + i * x->stride_a * bytes : x->a[i];
        const char *b = strided ? (const char *)*x->b + i * x->stride_b * bytes : x->b[i];
        product.a.data = exchanged ? b : a;
        product.b.data = exchanged ? a : b;
        product.c = strided ? (char *)*x->c + i * x->stride_c * bytes : x->c[i];
        multiply(&product, sharing);
    }
}

static double work_of_one(const struct batch *x, int group)
{
    return CALL_WORK + work_of(&(struct product){
                           .precision = x->precision, .m = x->m[group], .n = x->n[group], .k = x->k[group]});
}

struct shared_batch {
    const struct batch *batch;
    double largest; /* the work of a product that one thread may have to itself */
    double work;    /* of all such */
    int parts, pieces;
};

/* A product belongs to the piece in whose share of the work it starts. Every piece adds up the work in the
 * same order, so they agree. */
static void multiply_piece(const void *context, int part, int piece)
{
    const struct shared_batch *shared = context;
    const struct batch *x = shared->batch;
    const int number = part * shared->pieces + piece, count = shared->parts * shared->pieces;
    const double start = shared->work * number / count, end = shared->work * (number + 1) / count;
    double before = 0;
    ptrdiff_t first = 0;
    for (int group = 0; group < x->group_count && before < end; first += x->group_size[group++]) {
        const double one = work_of_one(x, group), size = x->group_size[group];
        if (one > shared->largest)
            continue;
        const double low = fmin(size, ceil(fmax(0, start - before) / one)),
                     high = fmin(size, ceil((end - before) / one));
        if (low < high)
            multiply_products(x, group, (struct range){first + (ptrdiff_t)low, first + (ptrdiff_t)high},
                              ALONE);
        before += size * one;
    }
}

void perform_batch(const struct batch *batch)
{
    if (!is_valid(batch))
        return;
    const struct tuned *tuned = tuned_for(&(struct product){.precision = batch->precision});
    double total = 0;
    for (int group = 0; group < batch->group_count; group++)
        total += batch->group_size[group] * work_of_one(batch, group);
    const int threads = threads_for(total, tuned);
    struct shared_batch shared = {batch, fmax(total / threads / 4, 2.0 * tuned->thread_work), 0, 1, 1};
    ptrdiff_t first = 0;
    for (int group = 0; group < batch->group_count; first += batch->group_size[group++]) {
        const double one = work_of_one(batch, group);
        if (one > shared.largest)
            multiply_products(batch, group, (struct range){first, first + batch->group_size[group]}, SHARED);
        else
            shared.work += batch->group_size[group] * one;
    }
    shared.parts = threads_for(shared.work, tuned);
    if (shared.parts == 1) {
        multiply_piece(&shared, 0, 0);
        return;
    }
    enum { MOST_PIECES = 4 }; /* Each goes through the list of groups. */
    shared.pieces = (int)fmin(pieces_for(shared.work / shared.parts, tuned), MOST_PIECES);
    pool_run(multiply_piece, &shared, shared.parts, shared.pieces);
}
