#include "blas.h"

#include "config.h"
#include "files.h"
#include "timing.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

static const char *version_of(void *handle, const char *file)
{
    const char *(*describe)(void) = NULL;
    if ((describe = dlsym(handle, "mmult_get_config")) || (describe = dlsym(handle, "openblas_get_config")))
        return printable(describe());
    if ((describe = dlsym(handle, "bli_info_get_version_str"))) {
        int (*kernel)(void) = dlsym(handle, "bli_arch_query_id");
        const char *(*name)(int) = dlsym(handle, "bli_arch_string");
        return format("BLIS %s %s", describe(), kernel && name ? name(kernel()) : "");
    }
    void (*describe_mkl)(char *, int) = dlsym(handle, "MKL_Get_Version_String");
    if (describe_mkl) {
        char text[200] = "";
        describe_mkl(text, sizeof text - 1);
        return printable(text);
    }
    return base_name(file);
}

struct blas blas_open(const char *file)
{
    shorten_thread_spinning();
    for (char *rest = format("%s", CONFIG_PACKAGE_LIBDIRS); *rest && !strchr(file, '/');) {
        const char *path = format("%s/%s", strsep(&rest, ":"), file);
        if (is_file(path))
            file = path;
    }
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    return (struct blas){handle, handle ? version_of(handle, file) : format("%s", dlerror())};
}

struct blas blas_open_openblas(void)
{
    /* Fedora's threaded build, then everyone else's. */
    static const char *const files[] = {"libopenblasp.so.0", "libopenblas.dylib", "libopenblas.so.0"};
    struct blas blas = {0};
    for (size_t i = 0; i < COUNT(files) && !blas.handle; i++)
        blas = blas_open(files[i]);
    return blas;
}

void blas_set_threads(struct blas blas, int threads)
{
    static const char *const setters[] = {"mmult_set_num_threads", "openblas_set_num_threads",
                                          "MKL_Set_Num_Threads"};
    for (size_t i = 0; i < COUNT(setters); i++) {
        void (*set)(int) = dlsym(blas.handle, setters[i]);
        if (set)
            set(threads);
    }
    void (*set_blis)(int64_t) = dlsym(blas.handle, "bli_thread_set_num_threads");
    if (set_blis)
        set_blis(threads);
}
