#include "step.h"

#include "bench/common/files.h"
#include "bench/common/options.h"
#include "config.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 80 };

static const struct step libraries[] = {
    {OPENBLAS, -1, "OpenBLAS", "OpenBLAS", "OpenBLAS", .source = NULL},
    {LIBMMULT, -1, "libmmult", "libmmult", "libmmult", .binary = "build/libmmult.so"},
    {LIBMMULT_CL, -1, "libmmult_cl", "libmmult_cl", "libmmult_cl", "mmult/parts/library_cl.c",
     .opencl = true},
};

static bool same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* The files being read, innermost first, so that a cycle of includes ends. */
struct inclusion {
    const char *path;
    const struct inclusion *outer;
};

static char *expand(const char *path, const struct inclusion *outer)
{
    for (const struct inclusion *at = outer; at; at = at->outer)
        if (same_file(at->path, path))
            return format("\n");
    const char *text = read_text(path);
    if (!text)
        return NULL;
    const struct words lines = lines_of(text);
    const char *const folders[] = {folder_of(path), "mmult", "."};
    for (size_t i = 0; i < lines.count; i++) {
        char name[256];
        if (sscanf(lines.items[i], " # include \"%255[^\"]\"", name) != 1)
            continue;
        const char *included = NULL;
        for (size_t f = 0; f < COUNT(folders) && !included; f++)
            included = expand(format("%s/%s", folders[f], name), &(struct inclusion){path, outer});
        if (included)
            lines.items[i] = format("%s\n#line %zu", included, i + 2);
    }
    return words_joined(lines, "\n");
}

char *with_includes(const char *path)
{
    return expand(path, NULL);
}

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

static struct step from_file(const char *argument, const char *path)
{
    struct step step = {C_FILE, -1, argument, printable(base_name(path)), safe_name(stem_of(path)),
                        /* The compiler would take these for an option and a list of options. */
                        .source = strchr("-@", *path) ? format("./%s", path) : path};
    for (int number = 0; number < STEP_COUNT; number++)
        if (same_file(path, format("mmult/MMult%d.c", number))) {
            step.number = number;
            step.title = step.name = format("MMult%d", number);
        }
    if (step.number < 0 && is_reserved(step.name))
        step.name = format("user_%s", step.name);

    /* A file that cannot be read is left for the compiler to complain of. */
    const char *text = with_includes(path);
    step.scalar = text && strstr(text, "#define MMULT_SCALAR");
    step.openmp = text && (strstr(text, "pragma omp") || strstr(text, "<omp.h>"));
    step.opencl = text && strstr(text, "int MY_MMult_cl");
    return step;
}

bool step_lookup(const char *text, struct step *step)
{
    for (size_t i = 0; i < COUNT(libraries); i++)
        if (strcasecmp(text, libraries[i].name) == 0) {
            *step = libraries[i];
            return true;
        }
    /* Not every shell expands the ~ in NEW=~/mine.c. */
    const char *home = getenv("HOME");
    const char *const paths[] = {home && starts_with(text, "~/") ? format("%s%s", home, text + 1) : text,
                                 format("mmult/%s.c", text), format("mmult/%s", text)};
    for (size_t i = 0; i < COUNT(paths); i++)
        if (ends_with(paths[i], ".c") && is_file(paths[i])) {
            *step = from_file(text, paths[i]);
            return true;
        }
    return false;
}

struct step step_named(const char *option, const char *text)
{
    struct step step;
    if (!step_lookup(text, &step))
        die("%s=%s: %s. Name a step (MMult0 to MMult%d; `make list` shows them), the path of a .c file, "
            "OpenBLAS, libmmult or libmmult_cl.",
            option, text, ends_with(text, ".c") ? "no such file" : "unknown step", STEP_COUNT - 1);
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
