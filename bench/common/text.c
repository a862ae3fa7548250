#include "text.h"

#include <ctype.h>
#include <locale.h>
#include <regex.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

__attribute__((format(printf, 1, 0))) static void say(const char *pattern, va_list arguments)
{
    fflush(stdout);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
}

void die(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    say(pattern, arguments);
    va_end(arguments);
    exit(1);
}

void note(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    say(pattern, arguments);
    va_end(arguments);
}

/* Blocks stay chained to `newest`, which tells a leak checker that they are kept on purpose. */
static struct block {
    struct block *older;
    max_align_t bytes[];
} *volatile newest;

void *allocate(size_t count, size_t size)
{
    struct block *block = NULL;
    if (size == 0 || count < SIZE_MAX / 2 / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block)
        die("Out of memory: cannot allocate %zu items of %zu bytes.", count, size);
    block->older = newest;
    newest = block;
    return block->bytes;
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size, 1);
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && equal(text + strlen(text) - strlen(end), end);
}

bool matches(const char *text, const char *pattern)
{
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        die("Bad regular expression: %s", pattern);
    const bool found = regexec(&expression, text, 0, NULL, 0) == 0;
    regfree(&expression);
    return found;
}

char *replaced(const char *text, const char *from, const char *to)
{
    struct words parts = {0};
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from))
        words_add(&parts, format("%.*s", (int)(found - text), text));
    words_add(&parts, text);
    return words_joined(parts, to);
}

char *printable(const char *text)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(utf8);
    char *clean = format("%s", text);
    for (size_t at = 0, end = strlen(clean); at < end;) {
        const size_t length = mbrlen(clean + at, end - at, &(mbstate_t){0});
        if (length > end - at || (unsigned char)clean[at] < ' ' || clean[at] == '\x7f')
            clean[at++] = '?';
        else
            at += length;
    }
    uselocale(before);
    return clean;
}

const char *shell_quoted(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,";
    if (*text && !text[strspn(text, plain)])
        return text;
    return format("'%s'", replaced(text, "'", "'\\''"));
}

char *bytes_text(double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT(units); unit++)
        bytes /= 1024;
    return format(bytes < 100 ? "%.3g %s" : "%.0f %s", bytes, units[unit]);
}

void words_add(struct words *list, const char *word)
{
    /* The array doubles whenever the count reaches a power of two. */
    if ((list->count & (list->count - 1)) == 0) {
        const char **items = allocate(2 * list->count + 2, sizeof *items);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = word;
}

void words_split(struct words *list, const char *text)
{
    char *out = allocate(strlen(text) + 1, 1);
    for (const char *in = text; *(in += strspn(in, " \t\r\n")); out++) {
        words_add(list, out);
        while (*in && !isspace((unsigned char)*in)) {
            /* A quote with no partner is an apostrophe. */
            const char *closing = *in == '\'' || *in == '"' ? strchr(in + 1, *in) : NULL;
            if (closing) {
                out = stpncpy(out, in + 1, (size_t)(closing - in - 1));
                in = closing + 1;
            } else {
                *out++ = *in++;
            }
        }
        in += *in != '\0';
    }
}

struct words words_of(const char *text)
{
    struct words list = {0};
    words_split(&list, text);
    return list;
}

void words_append(struct words *list, struct words more)
{
    for (size_t i = 0; i < more.count; i++)
        words_add(list, more.items[i]);
}

char *words_joined(struct words list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list.count; i++)
        size += strlen(list.items[i]) + strlen(separator);
    char *text = allocate(size, 1), *end = text;
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list.items[i]);
    return text;
}
