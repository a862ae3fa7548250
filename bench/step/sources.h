/* Looking into source files without compiling them. */
#ifndef BENCH_SOURCES_H
#define BENCH_SOURCES_H

#include "bench/common/text.h"

bool same_file(const char *a, const char *b);
bool among_files(const char *path, struct words paths);

/* A file's text with each `#include "x"` that can be found replaced by that file, or NULL. The paths of
 * the files are added to `read`, which may be NULL. */
char *with_includes(const char *path, struct words *read);

bool defines_function(const char *path, const char *name);

#endif
