/* What marking writes: a spreadsheet, a leaderboard and each student's feedback. */
#ifndef BENCH_SHEETS_H
#define BENCH_SHEETS_H

#include "mark.h"

struct class_marks {
    struct mark *marks;
    const char **feedback; /* each one's file, relative to OUTPUT_DIR */
    size_t count;
    struct exercise exercise;
    const char *conditions;
};

void write_csv(const struct class_marks *class, const char *path);
void write_leaderboard(const struct class_marks *class, const char *path);
const char *feedback_text(const struct class_marks *class, const struct mark *mark);

#endif
