/* The texts that entries come from, and the messages that name their lines. */
#ifndef MMULT_TUNING_SOURCES_H
#define MMULT_TUNING_SOURCES_H

#include <stdatomic.h>

#include "src/tuning/entry.h"

enum { TUNING_SHIPPED_SOURCES = 2, TUNING_MAX_FILE_BYTES = 1 << 20 };

struct tuning_source {
    const char *name;
    const char *text;
    atomic_bool *reported; /* for each line of the user's file; NULL for shipped text */
};

extern const struct tuning_source tuning_shipped[TUNING_SHIPPED_SOURCES];

/* The user's file as it was at the first call, with no text if it is absent or unreadable. NULL while
 * memory is short. */
const struct tuning_source *tuning_user_source(void);

/* Says that a line is passed over: once for the user's file, and only under MMULT_VERBOSE for shipped
 * text, where an entry too big for this device is nobody's mistake. */
void tuning_pass_over(const struct tuning_source *source, int line, const struct tuning_fault *fault);

/* Writes one line to stderr. */
__attribute__((format(printf, 1, 2))) void tuning_log(const char *format, ...);

#endif
