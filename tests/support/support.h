/* What every test includes: cmocka, and running commands as a user would. Tests run from the
 * repository's root, and may use bench/common/. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "bench/common/files.h"
#include "bench/common/process.h"
#include "bench/common/text.h"

/* Runs a shell command, with stdout and stderr captured together. */
struct outcome shell(const char *pattern, ...) PRINTF_LIKE(1);

/* These fail the test, showing the command's output, or else return that output. */
const char *expect_success(struct outcome outcome);
const char *expect_failure(struct outcome outcome);

void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);

/* Skips the test, saying why, unless the program is installed. */
void need_program(const char *name);

/* A new empty folder, removed at exit. */
const char *fresh_folder(void);

#endif
