/* A BLAS with an untransposed dgemm alone, which has the fault that $FAULT names. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has(const char *fault)
{
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

/* Each process notes its thread count, and each call whether the other process here is stopped. */
static void watch_rival(void)
{
    static bool introduced;
    FILE *list = fopen(getenv("WATCH_FILE"), "a+");
    if (!introduced)
        fprintf(list, "%d\n", (int)getpid());
    if (!introduced)
        printf("threads=%s\n", getenv("OMP_NUM_THREADS"));
    introduced = true;
    rewind(list);
    for (char line[512]; fgets(line, sizeof line, list);) {
        const long other = strtol(line, NULL, 10);
        snprintf(line, sizeof line, "/proc/%ld/stat", other);
        FILE *status = other != getpid() ? fopen(line, "r") : NULL;
        if (status && fgets(line, sizeof line, status))
            puts(strstr(line, ") T ") ? "rival stopped" : "rival running");
        if (status)
            fclose(status);
    }
    fclose(list);
    fflush(stdout);
}

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc)
{
    (void)transa, (void)transb;
    if (has("crash"))
        raise(SIGKILL);
    if (getenv("WATCH_FILE"))
        watch_rival();
    const bool in_single = has("single");
    for (int j = 0; j < *n; j++)
        for (int i = 0; i < *m - has("edge"); i++) {
            double sum = 0;
            for (int p = 0; p < *k; p++)
                sum += a[i + p * *lda] * b[p + j * *ldb];
            c[i + j * *ldc] = *beta * c[i + j * *ldc] + *alpha * (in_single ? (float)sum : sum);
        }
}
