#include "store.h"

#include "bench/base/files.h"
#include "src/tuning/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROOM_FOR_ENTRIES = 1 << 15 };

/* "" if there is no file yet. */
static const char *current_text(const char *path)
{
    size_t size = 0;
    const char *text = read_file(path, &size);
    if (!text && errno == ENOENT)
        return "";
    if (!text)
        die("Cannot keep results in %s: %s.", path,
            errno == EINVAL ? "it is not a plain file" : strerror(errno));
    int line = 0;
    struct tuning_fault fault;
    if (size > TUNING_MAX_FILE_BYTES - ROOM_FOR_ENTRIES)
        die("Cannot keep results in %s: the libraries read at most 1 MiB.", path);
    if (!tuning_readable(text, size, &line, &fault))
        die("%s:%d: %s. The file is left as it is; mend it, or name another with MMULT_TUNING_FILE.", path,
            line, fault.text);
    return text;
}

const char *store_prepare(void)
{
    char named[PATH_MAX];
    if (!tuning_user_path(named, sizeof named))
        die("There is nowhere to keep the results: set MMULT_TUNING_FILE, XDG_CONFIG_HOME or HOME.");
    /* Replacing a link would cut it loose from the file that it stands for. */
    const char *path = real_path(format("%s", named));
    current_text(path);
    make_folder(folder_of(path));
    return path;
}

static bool same_key(const struct tuning_entry *a, const struct tuning_entry *b)
{
    return tuning_same_spans(a->device, b->device) && tuning_same_spans(a->architecture, b->architecture) &&
           tuning_same_spans(a->vendor, b->vendor) && tuning_same_spans(a->type, b->type) &&
           tuning_same_spans(a->kernel, b->kernel) && a->precision == b->precision && a->size == b->size &&
           a->least_l2_kib == b->least_l2_kib;
}

static void write_merged(FILE *file, const char *text, const char *line)
{
    struct tuning_entry added, entry;
    struct tuning_fault fault;
    if (tuning_parse_line((struct tuning_span){line, (int)strlen(line)}, &added, &fault) != TUNING_ENTRY_LINE)
        die("Cannot store %s: %s.", line, fault.text);
    const char *line_end = strstr(text, "\r\n") ? "\r\n" : "\n";
    bool versioned = false;
    for (struct tuning_lines lines = {.rest = text}; tuning_next_line(&lines);) {
        const enum tuning_line_kind kind = tuning_parse_line(lines.line, &entry, &fault);
        versioned = versioned || kind == TUNING_VERSION_LINE;
        if (kind != TUNING_ENTRY_LINE || !same_key(&entry, &added))
            fprintf(file, "%.*s%s", lines.line.length, lines.line.start, line_end);
    }
    if (!*text)
        fprintf(file, "# MMult's tuned parameters. `make tune` adds to this file, and you may edit it.\n");
    if (!versioned)
        fprintf(file, "version=%d%s", TUNING_VERSION, line_end);
    fprintf(file, "%s%s", line, line_end);
}

void store_entry(const char *path, const char *line)
{
    /* The lock is a file of its own, because the rename replaces the other. */
    const char *lock_path = format("%s.lock", path);
    const int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        die("Cannot lock %s: %s.", lock_path, strerror(errno));
    const char *text = current_text(path);
    const struct output output = output_open(path);
    write_merged(output.file, text, line);
    struct stat old;
    if (stat(path, &old) == 0)
        fchmod(fileno(output.file), old.st_mode & 0777);
    fflush(output.file);
    fsync(fileno(output.file));
    output_close(output);
    close(lock);
}
