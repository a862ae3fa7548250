/* Showing traces side by side, as a web page and as a GIF. */
#ifndef BENCH_ANIMATION_H
#define BENCH_ANIMATION_H

#include "accesses.h"

/* Where a region is drawn, in cells from the pane's top left. Its cells run down its columns. */
struct place {
    int x, y, rows;
};

struct pane {
    struct trace trace;
    const int *fates;
    struct place places[MOST_REGIONS];
};

struct animation {
    struct pane panes[2];
    size_t pane_count;
    int width, height; /* of a pane, in cells */
    int cache_lines;
    const char *build;
};

void write_trace_page(const struct animation *animation, const char *path);
void write_trace_gif(const struct animation *animation, const char *path);

#endif
