#include "chart.h"

#include "files.h"
#include "options.h"
#include "process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void chart_add(struct chart *chart, struct series series)
{
    if (chart->series_count == MOST_SERIES)
        die("A plot holds at most %d curves.", MOST_SERIES);
    chart->series[chart->series_count++] = series;
}

void chart_add_vertical(struct chart *chart, double x, const char *label)
{
    if (chart->vertical_count < MOST_GUIDES)
        chart->verticals[chart->vertical_count++] = (struct guide){label, x};
}

void chart_add_horizontal(struct chart *chart, double y, const char *label)
{
    if (chart->horizontal_count < MOST_GUIDES)
        chart->horizontals[chart->horizontal_count++] = (struct guide){label, y};
}

const char *plot_quoted(const char *text)
{
    /* gnuplot misreads runs of doubled quotes, so a typographic apostrophe stands in. */
    return format("'%s'", replaced(printable(text ? text : ""), "'", "’"));
}

const char *chart_plotter(void)
{
    static const char *const plotters[] = {"gnuplot", "octave", NULL};
    const char *chosen = plotters[option_choice("PLOTTER", plotters)];
    if (have_program(chosen))
        return chosen;
    if (option_given("PLOTTER"))
        die("PLOTTER=%s is not installed. `make setup plot PLOTTER=%s` installs it.", chosen, chosen);
    return have_program("octave") ? "octave" : NULL;
}

/* Plotters hand file names to the shell, so they draw in the scratch folder and we move the pictures. */
static void run_plotter(const char *const *argv, const char *base)
{
    const struct outcome outcome = run_program(argv, (struct limits){.seconds = 120});
    if (!succeeded(outcome))
        die("%s%s could not draw %s.png: it %s.", outcome.output, argv[0], base, outcome_text(outcome));
    copy_file(format("%s/picture.png", scratch_folder()), format("%s.png", base));
    copy_file(format("%s/picture.svg", scratch_folder()), format("%s.svg", base));
}

void gnuplot_draw(const char *script, const char *base)
{
    const char *folder = scratch_folder(), *path = format("%s/picture.gp", folder);
    write_text(path, format("set encoding utf8\n"
                            "set terminal pngcairo size 1400,800 noenhanced font 'DejaVu Sans,15'\n"
                            "set output %s\n%s\nreset\n"
                            "set terminal svg size 1400,800 dynamic noenhanced font 'DejaVu Sans,20' "
                            "background 'white'\n"
                            "set output %s\n%s\nunset output\n",
                            plot_quoted(format("%s/picture.png", folder)), script,
                            plot_quoted(format("%s/picture.svg", folder)), script));
    run_plotter((const char *[]){"gnuplot", "-d", path, NULL}, base);
}

struct range {
    double least, most;
};

static void widen(struct range *range, double value, bool logarithmic)
{
    if (isfinite(value) && (value > 0 || !logarithmic))
        *range = (struct range){fmin(range->least, value), fmax(range->most, value)};
}

/* Both plotters get the same axes: [x from, x to, y from, y to]. */
static const char *axes_of(const struct chart *chart)
{
    struct range x = {INFINITY, -INFINITY}, y = x;
    for (const struct series *s = chart->series; s < chart->series + chart->series_count; s++)
        for (size_t i = 0; i < s->count; i++) {
            widen(&x, s->x[i], chart->log_x);
            widen(&y, s->y[i], chart->log_y);
        }
    for (size_t i = 0; i < chart->horizontal_count; i++)
        widen(&y, chart->horizontals[i].at, chart->log_y);
    if (x.least > x.most)
        x = (struct range){1, 1};
    if (y.least > y.most || y.most <= 0)
        y = (struct range){1, 1};
    if (chart->log_x || x.least == x.most)
        x = (struct range){x.least / 1.1, x.most > 0 ? x.most * 1.1 : 1};
    else
        x = (struct range){x.least < x.most / 4 ? fmin(x.least, 0) : x.least - (x.most - x.least) / 50,
                           x.most + (x.most - x.least) / 50};
    y = chart->log_y ? (struct range){y.least / 1.5, y.most * 2} : (struct range){0, y.most * 1.1};
    return format("[%g, %g, %g, %g]", x.least, x.most, y.least, y.most);
}

static void write_points(FILE *out, const struct series *series)
{
    for (size_t i = 0; i < series->count; i++)
        fprintf(out, "%.9g %s\n", series->x[i],
                isfinite(series->y[i]) ? format("%.9g", series->y[i]) : "NaN");
}

static void write_gnuplot_guides(FILE *out, const char *name, const struct guide *guides, size_t count)
{
    fprintf(out, "%ss = %zu; array %s_at[%zu]; array %s_label[%zu]\n", name, count, name, count + 1, name,
            count + 1);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s_at[%zu] = %.9e; %s_label[%zu] = %s\n", name, i + 1, guides[i].at, name, i + 1,
                plot_quoted(guides[i].label));
}

static void write_gnuplot(FILE *out, const struct chart *chart)
{
    fprintf(out, "heading = %s; subheading = %s; x_label = %s; y_label = %s\n", plot_quoted(chart->title),
            plot_quoted(chart->subtitle), plot_quoted(chart->x_label), plot_quoted(chart->y_label));
    fprintf(out, "log_x = %d; log_y = %d; array limits[4] = %s\n", chart->log_x, chart->log_y,
            axes_of(chart));
    write_gnuplot_guides(out, "vertical", chart->verticals, chart->vertical_count);
    write_gnuplot_guides(out, "horizontal", chart->horizontals, chart->horizontal_count);
    fprintf(out,
            "curves = %zu; array names[curves]; array styles[curves]; array colours[curves]\n"
            "array lengths[curves]\n",
            chart->series_count);
    for (size_t i = 0; i < chart->series_count; i++) {
        const struct series *series = &chart->series[i];
        fprintf(
            out,
            "i = %zu; names[i] = %s; styles[i] = %d; colours[i] = %d; lengths[i] = %zu\n$curve%zu << END\n",
            i + 1, plot_quoted(series->label), series->style, series->colour, series->count, i + 1);
        write_points(out, series);
        fputs("END\n", out);
    }
    fputs("load 'plot/chart.gp'\n", out);
}

static void write_octave_guides(FILE *out, const char *name, const struct guide *guides, size_t count)
{
    fprintf(out, "chart.%s = {};\n", name);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "chart.%s(end + 1, :) = {%.9g, %s};\n", name, guides[i].at,
                plot_quoted(guides[i].label));
}

static void write_octave(FILE *out, const struct chart *chart)
{
    fprintf(out, "chart = struct('title', %s, 'subtitle', %s, 'x_label', %s, 'y_label', %s);\n",
            plot_quoted(chart->title), plot_quoted(chart->subtitle), plot_quoted(chart->x_label),
            plot_quoted(chart->y_label));
    fprintf(out, "chart.log_x = %d; chart.log_y = %d; chart.limits = %s;\n", chart->log_x, chart->log_y,
            axes_of(chart));
    write_octave_guides(out, "verticals", chart->verticals, chart->vertical_count);
    write_octave_guides(out, "horizontals", chart->horizontals, chart->horizontal_count);
    for (size_t i = 0; i < chart->series_count; i++) {
        const struct series *series = &chart->series[i];
        fprintf(out, "chart.series(%zu) = struct('label', %s, 'style', %d, 'colour', %d, 'points', [\n",
                i + 1, plot_quoted(series->label), series->style, series->colour);
        write_points(out, series);
        fputs("]);\n", out);
    }
    fprintf(out, "addpath('plot');\ndraw_chart(chart, %s);\n",
            plot_quoted(format("%s/picture", scratch_folder())));
}

bool chart_draw(const struct chart *chart, const char *base)
{
    const char *plotter = chart_plotter();
    if (!plotter)
        return false;
    const bool gnuplot = equal(plotter, "gnuplot");
    const struct output script = output_open(format("%s/chart.%s", scratch_folder(), gnuplot ? "gp" : "m"));
    (gnuplot ? write_gnuplot : write_octave)(script.file, chart);
    output_close(script);
    if (gnuplot)
        gnuplot_draw(format("load %s", plot_quoted(script.path)), base);
    else
        run_plotter((const char *[]){"octave", "--no-window-system", "--no-init-file", "--no-history",
                                     "--quiet", script.path, NULL},
                    base);
    return true;
}
