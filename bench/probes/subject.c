/* The program that Valgrind watches: subject STEP.so FLUSH_BYTES m n k [m n k ...]
 *
 * It calls the step once for each shape, from cold caches, and prints where the matrices lie. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef void my_mmult(int, int, int, double *, int, double *, int, double *, int);

/* In a trace, the two stores to this enclose the multiply. */
static volatile long marker;

/* Callgrind counts inside this function alone. */
void measured_call(my_mmult *multiply, int m, int n, int k, double *a, double *b, double *c);
__attribute__((noinline)) void measured_call(my_mmult *multiply, int m, int n, int k, double *a, double *b,
                                             double *c)
{
    marker = 1;
    multiply(m, n, k, a, m, b, k, c, m);
    marker = 0;
}

/* Zeros will do: addresses, not values, are what is watched. */
static void *zeroed_pages(size_t bytes)
{
    char *block = calloc(bytes + 4096, 1);
    if (!block)
        exit(1);
    return block + 4096 - (size_t)block % 4096;
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
    void *step = dlopen(argv[1], RTLD_NOW);
    my_mmult *multiply = step ? dlsym(step, "MY_MMult") : NULL;
    if (!multiply)
        return 1;
    const size_t flush_bytes = (size_t)strtoll(argv[2], NULL, 10);
    volatile char *flush = zeroed_pages(flush_bytes);
    for (int arg = 3; arg + 2 < argc; arg += 3) {
        const int m = number(argv[arg]), n = number(argv[arg + 1]), k = number(argv[arg + 2]);
        const size_t a_size = (size_t)m * (size_t)k, b_size = (size_t)k * (size_t)n,
                     c_size = (size_t)m * (size_t)n;
        /* Each starts on a cache line of its own. */
        double *a = zeroed_pages((a_size + b_size + c_size + 16) * sizeof(double));
        double *b = a + (a_size + 7) / 8 * 8, *c = b + (b_size + 7) / 8 * 8;
        printf("addresses %zx %zx %zx %zx\n", (size_t)a, (size_t)b, (size_t)c, (size_t)&marker);
        for (size_t at = 0; at < flush_bytes; at += 32)
            flush[at] = 0;
        measured_call(multiply, m, n, k, a, b, c);
    }
    return 0;
}
