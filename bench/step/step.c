#include "step.h"

#include "bench/common/files.h"
#include "bench/common/options.h"
#include "config.h"
#include "sources.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 80 };

static const struct step libraries[] = {
    {OPENBLAS, -1, "OpenBLAS", "OpenBLAS", "OpenBLAS", .source = NULL},
    {LIBMMULT, -1, "libmmult", "libmmult", "libmmult", .binary = "build/libmmult.so"},
    {LIBMMULT_CL, -1, "libmmult_cl", "libmmult_cl", "libmmult_cl", "mmult/parts/library_cl.c",
     .opencl = true},
};

char *safe_name(const char *text)
{
    char *name = printable(text);
    for (char *at = name; *at; at++)
        if (isascii(*at) && !isalnum(*at) && !strchr("-+.", *at))
            *at = '_';
    return name;
}

/* Case is ignored, as it is by macOS's and Windows' file systems. */
static bool is_reserved(const char *name)
{
    if (ends_with(name, "_offload"))
        name = format("%.*s", (int)(strlen(name) - strlen("_offload")), name);
    bool reserved = strcasecmp(name, "old") == 0 || strcasecmp(name, "new") == 0;
    for (size_t i = 0; i < COUNT(libraries); i++)
        reserved |= strcasecmp(name, libraries[i].name) == 0;
    for (int number = 0; number < STEP_COUNT; number++)
        reserved |= strcasecmp(name, format("MMult%d", number)) == 0;
    return reserved;
}

/* The compiler would take these for an option and a list of options. */
static const char *as_source(const char *path)
{
    return strchr("-@", *path) ? format("./%s", path) : path;
}

static struct step from_file(const char *argument, const char *path)
{
    struct step step = {C_FILE,
                        -1,
                        argument,
                        printable(base_name(path)),
                        safe_name(stem_of(path)),
                        .source = as_source(path)};
    for (int number = 0; number < STEP_COUNT; number++)
        if (same_file(path, format("mmult/MMult%d.c", number))) {
            step.number = number;
            step.title = step.name = format("MMult%d", number);
        }
    if (step.number < 0 && is_reserved(step.name))
        step.name = format("user_%s", step.name);

    /* A file that cannot be read is left for the compiler to complain of. */
    const char *text = with_includes(path, NULL);
    step.scalar = text && strstr(text, "#define MMULT_SCALAR");
    step.openmp = text && (strstr(text, "pragma omp") || strstr(text, "<omp.h>"));
    step.opencl = text && strstr(text, "int MY_MMult_cl");
    return step;
}

const char *step_in_folder(const char *folder, const char *preferred, struct step *step)
{
    const struct words all = files_below(folder, ".c");
    struct words kernels = {0}, helpers = {0};
    for (size_t i = 0; i < all.count; i++)
        if (defines_function(all.items[i], "MY_MMult") || defines_function(all.items[i], "MY_MMult_cl"))
            words_add(&kernels, all.items[i]);
        else if (!defines_function(all.items[i], "main"))
            words_add(&helpers, all.items[i]);
    for (size_t i = 0; i < kernels.count && kernels.count > 1 && preferred; i++)
        if (equal(base_name(kernels.items[i]), preferred)) {
            *step = from_file(kernels.items[i], kernels.items[i]);
            return NULL;
        }
    if (kernels.count != 1)
        return kernels.count ? format("several files define MY_MMult: %s", words_joined(kernels, ", "))
                             : "no .c file in the folder defines MY_MMult";

    *step = from_file(folder, kernels.items[0]);
    struct words included = {0};
    with_includes(step->source, &included);
    for (size_t i = 0; i < helpers.count; i++)
        if (!among_files(helpers.items[i], included))
            words_add(&step->helpers, as_source(helpers.items[i]));
    return NULL;
}

bool step_lookup(const char *text, struct step *step)
{
    for (size_t i = 0; i < COUNT(libraries); i++)
        if (strcasecmp(text, libraries[i].name) == 0) {
            *step = libraries[i];
            return true;
        }

    const char *const paths[] = {home_expanded(text), format("mmult/%s.c", text), format("mmult/%s", text)};
    for (size_t i = 0; i < COUNT(paths); i++)
        if (ends_with(paths[i], ".c") && is_file(paths[i])) {
            *step = from_file(text, paths[i]);
            return true;
        }
    return is_folder(paths[0]) && !step_in_folder(paths[0], NULL, step);
}

struct step step_named(const char *option, const char *text)
{
    struct step step = {.name = ""};
    if (!step_lookup(text, &step))
        die("%s=%s: %s. Name a step (MMult0 to MMult%d; `make list` shows them), the path of a .c file, "
            "OpenBLAS, libmmult or libmmult_cl.",
            option, text,
            is_folder(text)         ? step_in_folder(text, NULL, &step)
            : ends_with(text, ".c") ? "no such file"
                                    : "unknown step",
            STEP_COUNT - 1);
    if (strlen(step.name) > LONGEST_NAME)
        die("%s=%s: the file's name is longer than %d bytes.", option, text, LONGEST_NAME);
    return step;
}

struct step step_from_option(const char *option)
{
    if (!option_given(option))
        die("Say which step, as in %s=MMult5 or %s=path/to/mine.c. `make list` shows the steps.", option,
            option);
    return step_named(option, option_text(option, ""));
}

struct step step_numbered(int number)
{
    return step_named("NEW", format("MMult%d", number));
}

const char *step_idea(const struct step *step)
{
    char idea[120] = "";
    const char *text = step->source ? read_text(step->source) : NULL;
    if (text && sscanf(text, "/* %*[^:\n]: %119[^\n]", idea) == 1 && ends_with(idea, "."))
        idea[strlen(idea) - 1] = '\0';
    return format("%s", idea);
}

const char *step_lacks(const struct step *step)
{
    if (step->opencl && !*CONFIG_OPENCL_LIBS)
        return format(
            "the OpenCL headers and loader are not installed (`make setup check NEW=%s` installs them)",
            shell_quoted(step->argument));
    if (step->openmp && !*CONFIG_OPENMP_FLAGS)
        return CONFIG_COMPILER " has no OpenMP (install its libomp, or use CC=gcc)";
    return NULL;
}
