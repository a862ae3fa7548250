/* A program's options are make's command-line variables, handed over as NAME=value words. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "text.h"

void options_init(int count, char *const *arguments);

/* An option that is missing or empty has the fallback value. Bad values end the program. */
bool option_given(const char *name);
const char *option_text(const char *name, const char *fallback);
int option_int(const char *name, int fallback, int least, int most);
struct words option_words(const char *name);
/* The value's index in `choices`, which ends with NULL; the first is the default. Case is ignored. */
size_t option_choice(const char *name, const char *const *choices);

/* Call once all options are read: names those that nothing asked for, which are usually typos. */
void options_note_unused(void);

/* OUTPUT_DIR, created if need be. */
const char *output_folder(void);

#endif
