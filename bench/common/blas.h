/* Loading a BLAS. They all export the same names, so each is opened with local symbols and called
 * only through its own handle. */
#ifndef BENCH_BLAS_H
#define BENCH_BLAS_H

struct blas {
    void *handle;        /* for dlsym; NULL if the library did not load */
    const char *version; /* its name, version and kernel, or else why it did not load */
};

/* Opens a library by path or soname. Soname searches start in conda's and Homebrew's folders. */
struct blas blas_open(const char *file);
struct blas blas_open_openblas(void);

/* Knows the controls of OpenBLAS, BLIS, MKL and libmmult. */
void blas_set_threads(struct blas blas, int threads);

#endif
