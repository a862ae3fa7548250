/* The driver: mmult COMMAND [NAME=value ...], run from the repository's root. Make calls it. */
#include "bench/commands.h"
#include "bench/common/options.h"

#include <stdio.h>

static const struct {
    const char *name;
    int (*run)(void);
} commands[] = {
    {"build", build_command},       {"list", list_command},     {"check", check_command},
    {"run", run_command},           {"ladder", ladder_command}, {"plot", plot_command},
    {"cache", cache_command},       {"trace", trace_command},   {"blocks", blocks_command},
    {"roofline", roofline_command}, {"asm", asm_command},       {"grade", grade_command},
    {"report", report_command},
};

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argc > 1 && i < COUNT(commands); i++)
        if (equal(argv[1], commands[i].name)) {
            options_init(argc - 2, argv + 2);
            return commands[i].run();
        }
    die("Usage: mmult COMMAND [NAME=value ...]. `make help` lists the commands.");
}
