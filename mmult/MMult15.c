/* MMult15: transfers overlapped with the product.
 *
 * A call of MMult14 sends its matrices, multiplies and fetches, one after another, and the link moves
 * ordinary memory at a fraction of its speed. Here threads copy panels of columns into pinned memory, which
 * the link reads by itself, and three queues work on three panels at once:
 *
 *     host      | stage A | stage B0 | stage B1 | stage B2 | stage B3 | C0 += P0 | ...
 *     in           | send A |        | send B0  | send B1  | send B2  | send B3  |
 *     product                                   | P0 = A·B0| P1 = A·B1| P2 = A·B2|
 *     out                                                  | fetch P0 | fetch P1 |
 *
 * C is never sent. The device holds one block of A and a few panels, however large the matrices are. */
#include "parts/offload.h"
#include "parts/tensor.h"

#include <string.h>

/* A block of A is at most MC×KC, and a panel as large as NC columns of it. */
#ifndef MC
#define MC 8192
#endif
#ifndef KC
#define KC 8192
#endif
#ifndef NC
#define NC 512
#endif
#ifndef SLOTS /* the panels that are under way at once: one on the host, and one in each queue */
#define SLOTS 4
#endif
#ifndef PANELS /* for each matrix. With more, the queues fill sooner, but each command has its price. */
#define PANELS 8
#endif
#ifndef LEAST_WIDTH /* A narrower panel leaves most of a GPU idle, and takes as long to multiply. */
#define LEAST_WIDTH 256
#endif
#ifndef LEAST_BYTES /* A smaller panel crosses the link in less time than a command takes to start. */
#define LEAST_BYTES (1 << 20)
#endif
#ifndef THREADED_BYTES /* One thread copies this much before others would have joined in. */
#define THREADED_BYTES (256 << 10)
#endif
#ifndef SMALL_BYTES /* On a CPU, where pinning gains nothing, matrices this small are sent as they are. */
#define SMALL_BYTES (strcmp(offload_device()->facts.type, "cpu") == 0 ? 4 << 20 : 0)
#endif

int MY_MMult_cl(cl_command_queue queue, int m, int n, int k, cl_mem a, int lda, cl_mem b, int ldb, cl_mem c,
                int ldc)
{
    return multiply_on_tensor_cores("MMult15", queue, m, n, k, a, lda, b, ldb, c, ldc);
}

/* Some rows and columns of a matrix in the caller's memory. */
struct panel {
    real *corner;
    int rows, columns, ld;
};

/* What one panel needs on its way. Buffers are kept from call to call, since pinning takes milliseconds. */
struct slot {
    struct kept_buffer pinned, b, product;
    cl_event done;  /* its last transfer, unless we have waited for that */
    struct panel c; /* what that transfer's result is to be added to; empty after a panel of A */
};
static struct slot slots[SLOTS];

struct pipeline {
    cl_command_queue in, product, out;
    int turn;            /* the slot that was used longest ago */
    cl_event multiplied; /* the latest product, if there is one */
};

static int max(int x, int y)
{
    return x > y ? x : y;
}

static size_t bytes_of(int rows, int columns)
{
    return sizeof(real) * (size_t)rows * (size_t)columns;
}

/* One core copies far more slowly than the link. A staged panel has no gaps between its columns. */
static void stage(real *staged, struct panel x)
{
#pragma omp parallel for if (bytes_of(x.rows, x.columns) > THREADED_BYTES)
    for (ptrdiff_t j = 0; j < x.columns; j++)
        memcpy(&staged[j * x.rows], &x.corner[j * x.ld], bytes_of(x.rows, 1));
}

static void add_staged(const real *restrict staged, struct panel c)
{
#pragma omp parallel for if (bytes_of(c.rows, c.columns) > THREADED_BYTES)
    for (ptrdiff_t j = 0; j < c.columns; j++)
        for (int i = 0; i < c.rows; i++)
            c.corner[j * c.ld + i] += staged[j * c.rows + i];
}

/* The only place where the host waits: for the oldest panel, whose slot is then free. */
static struct slot *free_slot(struct pipeline *pipe)
{
    struct slot *slot = &slots[pipe->turn];
    pipe->turn = (pipe->turn + 1) % SLOTS;
    if (slot->done) {
        offload_require(clWaitForEvents(1, &slot->done), "waiting for a panel");
        clReleaseEvent(slot->done);
        add_staged(slot->pinned.mapped, slot->c);
    }
    slot->done = NULL;
    slot->c = (struct panel){0};
    return slot;
}

/* A driver may hold a command back until its queue is flushed. */
static void start(cl_command_queue queue, int status, const char *doing)
{
    offload_require(status == CL_SUCCESS ? clFlush(queue) : status, doing);
}

/* The block that is there already must not be overwritten until the last product has read it. */
static void send_block(struct pipeline *pipe, struct panel a, int width, cl_mem to)
{
    for (int p = 0; p < a.columns; p += width) {
        const struct panel part = {&a.corner[(ptrdiff_t)p * a.ld], a.rows, min(width, a.columns - p), a.ld};
        const size_t bytes = bytes_of(part.rows, part.columns);
        struct slot *slot = free_slot(pipe);
        real *staged = offload_pin(&slot->pinned, bytes);
        stage(staged, part);
        const cl_event *after = pipe->multiplied ? &pipe->multiplied : NULL;
        start(pipe->in,
              clEnqueueWriteBuffer(pipe->in, to, CL_FALSE, bytes_of(a.rows, p), bytes, staged, after ? 1 : 0,
                                   after, &slot->done),
              "sending a panel of A");
    }
}

/* Starts c += a·b. Each queue runs in order, and the events `sent` and `multiplied` join one to the next. */
static void start_panel(struct pipeline *pipe, cl_mem a, struct panel b, struct panel c)
{
    const int m = c.rows, n = c.columns, k = b.rows;
    const size_t b_bytes = bytes_of(k, n), c_bytes = bytes_of(m, n);
    struct slot *slot = free_slot(pipe);
    real *staged = offload_pin(&slot->pinned, b_bytes > c_bytes ? b_bytes : c_bytes);
    cl_mem on_b = offload_reserve(&slot->b, b_bytes), product = offload_reserve(&slot->product, c_bytes);

    cl_event sent;
    stage(staged, b);
    start(pipe->in, clEnqueueWriteBuffer(pipe->in, on_b, CL_FALSE, 0, b_bytes, staged, 0, NULL, &sent),
          "sending a panel of B");

    const cl_int zero = 0;
    offload_require(
        clEnqueueFillBuffer(pipe->product, product, &zero, sizeof zero, 0, c_bytes, 1, &sent, NULL),
        "clearing a panel");
    clReleaseEvent(sent);
    offload_require(MY_MMult_cl(pipe->product, m, n, k, a, m, on_b, k, product, m), "multiplying a panel");
    if (pipe->multiplied)
        clReleaseEvent(pipe->multiplied);
    start(pipe->product, clEnqueueMarkerWithWaitList(pipe->product, 0, NULL, &pipe->multiplied),
          "marking the end of a product");

    slot->c = c;
    start(pipe->out,
          clEnqueueReadBuffer(pipe->out, product, CL_FALSE, 0, c_bytes, staged, 1, &pipe->multiplied,
                              &slot->done),
          "fetching a panel");
}

/* A single panel has nothing to overlap with, and passing it from queue to queue would only take time. */
static struct pipeline open_pipeline(bool single_panel)
{
    static cl_command_queue in, out;
    cl_command_queue product = offload_queue();
    if (single_panel)
        return (struct pipeline){.in = product, .product = product, .out = product};
    if (!in) {
        in = offload_new_queue();
        out = offload_new_queue();
    }
    return (struct pipeline){.in = in, .product = product, .out = out};
}

static void close_pipeline(struct pipeline *pipe)
{
    for (int slot = 0; slot < SLOTS; slot++)
        free_slot(pipe);
    clReleaseEvent(pipe->multiplied);
}

/* The largest block of A, and the bytes of the largest panel. */
struct blocking {
    int mc, kc;
    size_t room;
};

/* MC, KC and NC, halved until all our buffers together are no more than the device allows for one. Beside
 * the block and the slots, that counts MMult13's padded copies of both, and a small product's matrices. */
static struct blocking blocking_for(cl_ulong allowed)
{
    for (int mc = MC, kc = KC, nc = NC;; mc = pieces(mc, 2), kc = pieces(kc, 2), nc = pieces(nc, 2)) {
        const size_t room = bytes_of(max(mc, kc), nc);
        if (2 * bytes_of(mc, kc) + (3 * SLOTS + 4) * room <= allowed || room == sizeof(real))
            return (struct blocking){mc, kc, room};
    }
}

/* The columns in each panel of a matrix. */
static int panel_width(int rows, int columns, size_t room)
{
    const int wanted = max(pieces(columns, PANELS), (int)(LEAST_BYTES / bytes_of(rows, 1)));
    const size_t width = (size_t)pieces(wanted, LEAST_WIDTH) * LEAST_WIDTH, most = room / bytes_of(rows, 1);
    return (int)(width < most ? width : most);
}

/* These are MMult5's loops, with the device's memory for a cache. */
void MY_MMult(int m, int n, int k, real *a, int lda, real *b, int ldb, real *c, int ldc)
{
    if (m == 0 || n == 0 || k == 0)
        return;
    static struct kept_buffer block;
    const struct blocking most = blocking_for(offload_device()->facts.largest_buffer);
    const size_t bytes = bytes_of(m, k) + bytes_of(k, n) + bytes_of(m, n);
    if (bytes <= (size_t)SMALL_BYTES && bytes <= most.room) {
        offload_whole(m, n, k, a, lda, b, ldb, c, ldc);
        return;
    }
    const int mc = min(m, most.mc), kc = min(k, most.kc), nc = panel_width(max(mc, kc), n, most.room);
    cl_mem on_a = offload_reserve(&block, bytes_of(mc, kc));

    struct pipeline pipe = open_pipeline(m == mc && k == kc && n <= nc);
    for (int p = 0, depth; (depth = min(kc, k - p)) > 0; p += depth)
        for (int i = 0, rows; (rows = min(mc, m - i)) > 0; i += rows) {
            send_block(&pipe, (struct panel){&A(i, p), rows, depth, lda}, panel_width(rows, depth, most.room),
                       on_a);
            for (int j = 0, columns; (columns = min(nc, n - j)) > 0; j += columns)
                start_panel(&pipe, on_a, (struct panel){&B(p, j), depth, columns, ldb},
                            (struct panel){&C(i, j), rows, columns, ldc});
        }
    close_pipeline(&pipe);
}
