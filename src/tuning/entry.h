/* Reading the database's text: lines, and the entry that each one holds.
 *
 * Nothing here allocates or depends on the locale. Every span points into the text that was read. */
#ifndef MMULT_TUNING_ENTRY_H
#define MMULT_TUNING_ENTRY_H

#include "src/tuning/database.h"

enum { TUNING_VERSION = 1, TUNING_ANY = -1, TUNING_FAULT_SIZE = 200 };

struct tuning_span {
    const char *start;
    int length;
};

/* A place in a text that ends with a NUL. Start from {.rest = text}. */
struct tuning_lines {
    const char *rest;
    struct tuning_span line; /* without its line end */
    int number;
};

struct tuning_setting {
    struct tuning_span name;
    int value;
};

struct tuning_entry {
    struct tuning_span device, architecture, vendor, type; /* empty where not named */
    struct tuning_span kernel;
    int least_l2_kib;    /* 0 where not named */
    int precision, size; /* TUNING_ANY where not named */
    int version;         /* of a version line */
    struct tuning_setting settings[TUNING_MAX_PARAMETERS];
    int setting_count;
};

enum tuning_line_kind { TUNING_BLANK_LINE, TUNING_VERSION_LINE, TUNING_ENTRY_LINE, TUNING_MALFORMED_LINE };

/* Why a line or a file cannot be used. */
struct tuning_fault {
    char text[TUNING_FAULT_SIZE];
};

/* Moves to the next line, whether it ends with LF, CRLF or CR. Returns false after the last. */
bool tuning_next_line(struct tuning_lines *lines);

enum tuning_line_kind tuning_parse_line(struct tuning_span line, struct tuning_entry *entry,
                                        struct tuning_fault *fault);

/* Whether `length` bytes are text in a version that we read; if not, the fault and its line. */
bool tuning_readable(const char *text, size_t length, int *line, struct tuning_fault *fault);

/* Puts the entry's values in the declared order. Fails unless it gives each parameter an allowed value. */
bool tuning_entry_values(const struct tuning_entry *entry, const struct tuning_space *space, int *values,
                         struct tuning_fault *fault);

/* Whatever the entry says of its device must hold; the narrowest thing that it says gives the match. */
enum tuning_match tuning_entry_match(const struct tuning_entry *entry, const struct tuning_device *device);

/* Equality that ignores letter case, blanks and quotation marks. */
bool tuning_same_spans(struct tuning_span a, struct tuning_span b);
bool tuning_span_is(struct tuning_span span, const char *word);

#endif
