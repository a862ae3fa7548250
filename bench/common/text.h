/* Messages, memory and strings for short-lived programs. Strings and lists made here last until exit
 * and are never freed. Running out of memory ends the program. For one thread only. */
#ifndef BENCH_TEXT_H
#define BENCH_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Both print one line on stderr; die then exits with status 1. */
_Noreturn void die(const char *pattern, ...) PRINTF_LIKE(1);
void note(const char *pattern, ...) PRINTF_LIKE(1);

/* Zeroed memory that lasts until exit. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

char *format(const char *pattern, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
bool equal(const char *a, const char *b);
bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);
/* Whether an extended regular expression matches anywhere in the text. */
bool matches(const char *text, const char *pattern);
/* The text with every `from` replaced. */
char *replaced(const char *text, const char *from, const char *to);

/* The text with control characters and bytes that are not UTF-8 turned into '?'. */
char *printable(const char *text);
/* The text as one word of a shell command, for showing to users. */
const char *shell_quoted(const char *text);
/* "32 KiB", "1.5 GiB". */
char *bytes_text(double bytes);

/* A growing list of strings. `items` ends with NULL, so it serves as an argv. Start from {0}. */
struct words {
    const char **items;
    size_t count;
};
void words_add(struct words *list, const char *word);
/* Adds the words of `text`, split at blanks. Quotes keep a word together; nothing is expanded. */
void words_split(struct words *list, const char *text);
struct words words_of(const char *text);
void words_append(struct words *list, struct words more);
char *words_joined(struct words list, const char *separator);

#endif
