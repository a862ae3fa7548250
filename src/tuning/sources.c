/* The shipped text and the user's file.
 *
 * This runs inside other people's programs, perhaps in a child of fork while another thread was here. So
 * it takes no lock, stdio's included: each thread that finds the file unread reads it, and one copy is kept.
 */
#include "src/tuning/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 4096, MESSAGE_SIZE = 1024 };

extern const char tuning_shipped_cpu[], tuning_shipped_opencl[];

const struct tuning_source tuning_shipped[TUNING_SHIPPED_SOURCES] = {
    {"src/tuning/cpu.tuning", tuning_shipped_cpu, NULL},
    {"src/tuning/opencl.tuning", tuning_shipped_opencl, NULL},
};

struct user_file {
    struct tuning_source source;
    char path[PATH_SIZE];
    char *text;
    int refused_line;            /* 0 if the fault is not in a line */
    struct tuning_fault refusal; /* why the whole file is passed over; empty if it is not */
};

static _Atomic(struct user_file *) kept_file;

bool tuning_verbose(void)
{
    const char *setting = getenv("MMULT_VERBOSE");
    return setting && *setting && strcmp(setting, "0") != 0;
}

void tuning_log(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const size_t length = strlen(message);
    message[length] = '\n';
    while (write(STDERR_FILENO, message, length + 1) < 0 && errno == EINTR)
        continue;
}

void tuning_pass_over(const struct tuning_source *source, int line, const struct tuning_fault *fault)
{
    if (source->reported ? !atomic_exchange(&source->reported[line], true) : tuning_verbose())
        tuning_log("mmult: %s:%d: %s; entry passed over", source->name, line, fault->text);
}

bool tuning_user_path(char *path, size_t size)
{
    static const struct {
        const char *variable, *suffix;
    } places[] = {
        {"MMULT_TUNING_FILE", ""},
        {"XDG_CONFIG_HOME", "/mmult/tuning.txt"},
        {"HOME", "/.config/mmult/tuning.txt"},
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *value = getenv(places[i].variable);
        if (value && *value)
            return (size_t)snprintf(path, size, "%s%s", value, places[i].suffix) < size;
    }
    return false;
}

/* These two return 0 or an errno value. */
static int read_open_file(int descriptor, char **text, size_t *length)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (status.st_size > TUNING_MAX_FILE_BYTES)
        return EFBIG;
    const size_t size = (size_t)status.st_size;
    *text = calloc(size + 1, 1);
    if (!*text)
        return ENOMEM;
    while (*length < size) {
        const ssize_t count = read(descriptor, *text + *length, size - *length);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return errno;
        *length += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

static int read_path(const char *path, char **text, size_t *length)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno;
    const int error = read_open_file(descriptor, text, length);
    close(descriptor);
    return error;
}

static void free_file(struct user_file *file)
{
    if (!file)
        return;
    free(file->source.reported);
    free(file->text);
    free(file);
}

/* Returns false only for want of memory. */
static bool load(struct user_file *file)
{
    file->source = (struct tuning_source){file->path, "", NULL};
    size_t length = 0;
    const bool named = tuning_user_path(file->path, sizeof file->path);
    const int error = named ? read_path(file->path, &file->text, &length) : ENOENT;
    if (error == ENOENT || error == ENOTDIR || error == ENOMEM)
        return error != ENOMEM;
    if (error) {
        snprintf(file->refusal.text, sizeof file->refusal.text, "%s",
                 error == EFBIG ? "it is larger than 1 MiB" : strerror(error));
        return true;
    }
    if (!tuning_readable(file->text, length, &file->refused_line, &file->refusal))
        return true;
    file->refusal.text[0] = '\0';
    file->source.text = file->text;
    file->source.reported = calloc(length + 1, sizeof *file->source.reported);
    return file->source.reported != NULL;
}

/* Every kernel has a shipped default, so each library can tell a misspelling from the other's kernels. */
static bool is_shipped_kernel(struct tuning_span kernel)
{
    for (int i = 0; i < TUNING_SHIPPED_SOURCES; i++)
        for (struct tuning_lines lines = {.rest = tuning_shipped[i].text}; tuning_next_line(&lines);) {
            struct tuning_entry entry;
            struct tuning_fault fault;
            if (tuning_parse_line(lines.line, &entry, &fault) == TUNING_ENTRY_LINE &&
                tuning_same_spans(entry.kernel, kernel))
                return true;
        }
    return false;
}

/* Names the faults that need no kernel's declaration to be seen. */
static void report_faults(const struct user_file *file)
{
    if (file->refusal.text[0] && file->refused_line)
        tuning_log("mmult: %s:%d: %s; file passed over", file->path, file->refused_line, file->refusal.text);
    else if (file->refusal.text[0])
        tuning_log("mmult: %s: %s; file passed over", file->path, file->refusal.text);

    struct tuning_span known = {0};
    for (struct tuning_lines lines = {.rest = file->source.text}; tuning_next_line(&lines);) {
        struct tuning_entry entry;
        struct tuning_fault fault;
        const enum tuning_line_kind kind = tuning_parse_line(lines.line, &entry, &fault);
        if (kind == TUNING_MALFORMED_LINE)
            tuning_pass_over(&file->source, lines.number, &fault);
        if (kind != TUNING_ENTRY_LINE)
            continue;
        if (tuning_same_spans(entry.kernel, known) || is_shipped_kernel(entry.kernel)) {
            known = entry.kernel;
            continue;
        }
        snprintf(fault.text, sizeof fault.text, "there is no kernel %.*s", entry.kernel.length,
                 entry.kernel.start);
        tuning_pass_over(&file->source, lines.number, &fault);
    }
}

const struct tuning_source *tuning_user_source(void)
{
    struct user_file *kept = atomic_load(&kept_file);
    if (kept)
        return &kept->source;
    struct user_file *file = calloc(1, sizeof *file);
    if (file && load(file) && atomic_compare_exchange_strong(&kept_file, &kept, file)) {
        report_faults(file);
        return &file->source;
    }
    free_file(file);
    return kept ? &kept->source : NULL;
}
