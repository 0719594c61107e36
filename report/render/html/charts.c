/* Draws the charts as inline SVG. The outer element has the axes, placed in percent, so that their
 * text keeps its size in a narrow window. The inner one has the data, and is stretched to fit. */
#include <math.h>

#include "report/base/figures.h"
#include "report/render/html/parts.h"
#include "report/render/wording/training.h"

enum {
    HEIGHT = 1000, /* in the data's own coordinates */
    TIME_TICKS = 4,
    MOST_TICKS = 4
};

typedef struct axis {
    double low, high, step; /* exponents of ten, if `is_logarithmic` */
    bool is_logarithmic;
    figure (*label)(int64_t value);
} axis;

static figure bytes_label(int64_t bytes)
{
    return figure_bytes((double)bytes);
}

/* Returns an axis from zero, in steps of 1, 2 or 5 times a power of ten. */
static axis linear_axis(double highest, figure (*label)(int64_t))
{
    double step = 1;
    for (int i = 0; step * MOST_TICKS < highest; i++)
        step *= i % 3 == 1 ? 2.5 : 2;
    return (axis){0, step * fmax(1, ceil(highest / step)), step, false, label};
}

static void find_range(const series_list *list, double *lowest, double *highest)
{
    *lowest = INFINITY;
    *highest = 0;
    each (line, *list)
        for (int i = 0; i < TIMELINE_POINTS; i++)
            if (line->values[i] > 0) {
                *lowest = fmin(*lowest, (double)line->values[i]);
                *highest = fmax(*highest, (double)line->values[i]);
            }
}

static axis duration_axis(double lowest, double highest)
{
    double low = floor(log10(lowest)), decades = fmax(1, ceil(log10(highest)) - low),
           step = ceil(decades / MOST_TICKS);
    return (axis){low, low + step * ceil(decades / step), step, true, figure_duration};
}

static int y_of(const axis *scale, double value)
{
    double share = ((scale->is_logarithmic ? log10(fmax(value, 1)) : value) - scale->low) /
                   (scale->high - scale->low);
    return (int)lround(HEIGHT * (1 - fmin(fmax(share, 0), 1)));
}

static void begin_chart(const html_page *to, const char *id, const char *title, const axis *scale,
                        int width)
{
    fprintf(to->out,
            "<figure id=\"%s\">\n<figcaption>%s</figcaption>\n<svg class=\"chart\" role=\"img\" "
            "aria-label=\"%s\">\n",
            id, title, title);
    for (int i = 0, ticks = (int)lround((scale->high - scale->low) / scale->step); i <= ticks;
         i++) {
        double tick = scale->low + i * scale->step, y = 100 - 100.0 * i / ticks;
        fprintf(to->out,
                "<line class=\"grid\" x1=\"0\" x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/><text "
                "class=\"y\" x=\"-6\" y=\"%.1f%%\">%s</text>\n",
                y, y, y, scale->label(llround(scale->is_logarithmic ? pow(10, tick) : tick)).text);
    }
    fprintf(to->out, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">\n", width, HEIGHT);
}

static void write_x_label(const html_page *to, double share, const char *text)
{
    fprintf(to->out, "<text class=\"x\" x=\"%.1f%%\" y=\"100%%\" dy=\"16\">%s</text>\n",
            100 * share, text);
}

static bool is_empty(const series *line)
{
    for (int i = 0; i < TIMELINE_POINTS; i++)
        if (line->values[i] > 0)
            return false;
    return true;
}

static void write_step_axis(const html_page *to, int64_t steps)
{
    int64_t stride = (int64_t)linear_axis((double)steps, figure_count).step;
    for (int64_t tick = 0; tick <= steps / stride; tick++)
        write_x_label(to, (double)(tick * stride) / (double)steps,
                      tick > 0 ? figure_count(tick * stride).text : "step 0");
}

static void write_time_axis(const html_page *to, bool names_first_run)
{
    const timeline *span = &to->words.result->profile.over_time;
    double length = (double)span->end_ns - (double)span->begin_ns;
    for (int i = 0; i <= TIME_TICKS; i++)
        write_x_label(to, (double)i / TIME_TICKS,
                      i > 0 ? figure_duration((int64_t)(length * i / TIME_TICKS)).text : "0");
    if (span->first_run_ns != UNKNOWN) {
        double x =
            100 * fmin(1, fmax(0, ((double)span->first_run_ns - (double)span->begin_ns) / length));
        fprintf(to->out,
                "<line class=\"first-run\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"0\" y2=\"100%%\"/>\n",
                x, x);
        if (names_first_run)
            fprintf(to->out, "<text x=\"%.1f%%\" y=\"-6\">first %s</text>\n", x,
                    vocabulary_of(to->words.result).run);
    }
}

/* With no `steps`, the chart is over time. */
static void end_chart(html_page *to, const series_list *list, int first_style, bool is_stacked,
                      int64_t steps)
{
    fputs("</svg>\n", to->out);
    if (steps > 0)
        write_step_axis(to, steps);
    else
        write_time_axis(to, is_stacked);
    fputs("</svg>\n<ul class=\"legend\">", to->out);
    each (line, *list) {
        if (is_empty(line))
            continue;
        fprintf(to->out, "<li class=\"s%td\"><svg class=\"key\" aria-hidden=\"true\">%s</svg>",
                line - list->items + first_style,
                is_stacked ? "<rect class=\"area\" width=\"100%\" height=\"100%\"/>"
                           : "<path class=\"curve\" d=\"M0 6H26\"/>");
        write_between(to, "<span>", line->label, NAME_LIMIT,
                      line->label != NULL && line->location != NULL ? " at " : "");
        write_between(to, "",
                      line->location != NULL ? phrase_location(&to->words, line->location) : "",
                      NAME_LIMIT, "</span></li>");
    }
    fputs("</ul>\n</figure>\n", to->out);
}

/* Draws a layer that reaches up to `tops`, and lowers those to its foot. */
static void write_layer(const html_page *to, const series *layer, size_t style, const axis *scale,
                        double tops[TIMELINE_POINTS])
{
    fprintf(to->out, "<polygon class=\"area s%zu\" points=\"0,%d", style, HEIGHT);
    for (int i = 0; i < TIMELINE_POINTS; i++) {
        fprintf(to->out, " %d,%d", i, y_of(scale, tops[i]));
        tops[i] -= (double)layer->values[i];
    }
    fprintf(to->out, " %d,%d\"/>\n", TIMELINE_POINTS - 1, HEIGHT);
}

/* Fills in the sum of the layers at each point, and returns the highest. */
static double stack_up(const series_list *layers, double tops[TIMELINE_POINTS])
{
    double highest = 0;
    each (layer, *layers)
        for (int i = 0; i < TIMELINE_POINTS; i++)
            highest = fmax(highest, tops[i] += (double)layer->values[i]);
    return highest;
}

/* The growing lines come first in the list and go on top, where their slope shows best. */
static void write_live_units(html_page *to, const series_list *layers)
{
    phrase_context *words = &to->words;
    double tops[TIMELINE_POINTS] = {0};
    axis scale = linear_axis(stack_up(layers, tops), figure_count);
    begin_chart(
        to, "live",
        PHRASE("%s that are alive, by the line that made them", vocabulary_of(words->result).units),
        &scale, TIMELINE_POINTS - 1);
    for (size_t drawn = 1; drawn <= layers->count; drawn++)
        write_layer(to, &layers->items[drawn % layers->count], drawn % layers->count, &scale, tops);
    end_chart(to, layers, 0, true, 0);
}

/* A few slow steps, such as the first, are cut off so that the others can be seen. */
static void write_parts(html_page *to, const training_profile *training)
{
    double tops[TIMELINE_POINTS] = {0}, highest = stack_up(&training->parts, tops);
    int64_t sorted[TIMELINE_POINTS];
    for (int i = 0; i < TIMELINE_POINTS; i++)
        sorted[i] = llround(tops[i]);
    qsort(sorted, TIMELINE_POINTS, sizeof *sorted, order_integers);
    int64_t usual = sorted[TIMELINE_POINTS - TIMELINE_POINTS / 10];
    axis scale = linear_axis(fmin(highest, 2 * (double)usual), figure_duration);
    begin_chart(to, "steps", "The time of a step, by part", &scale, TIMELINE_POINTS - 1);
    for (size_t part = STEP_PARTS; part-- > 0;)
        write_layer(to, &training->parts.items[part], part + 1, &scale, tops);
    end_chart(to, &training->parts, 1, true, training->steps_charted);
}

static void write_curve(const html_page *to, const series *line, ptrdiff_t style, const axis *scale)
{
    fprintf(to->out, "<polyline class=\"curve s%td\" points=\"", style);
    for (int i = 0; i < TIMELINE_POINTS; i++)
        if (line->values[i] != UNKNOWN)
            fprintf(to->out, "%d,%d ", i, y_of(scale, (double)line->values[i]));
    /* A line of no length with round caps is a dot, however the chart is stretched. */
    fprintf(to->out, "\"/>\n<path class=\"dots s%td\" d=\"", style);
    for (int i = 0; scale->is_logarithmic && i < TIMELINE_POINTS; i++)
        if (line->values[i] != UNKNOWN && (i == 0 || line->values[i - 1] == UNKNOWN))
            fprintf(to->out, "M%d %dh0", i, y_of(scale, (double)line->values[i]));
    fputs("\"/>\n", to->out);
}

static void write_curves(html_page *to, const char *id, const char *title, const series_list *list,
                         bool are_durations, int64_t steps)
{
    double lowest, highest;
    find_range(list, &lowest, &highest);
    if (highest == 0)
        return;
    axis scale = are_durations ? duration_axis(lowest, highest) : linear_axis(highest, bytes_label);
    begin_chart(to, id, title, &scale, TIMELINE_POINTS - 1);
    each (line, *list)
        write_curve(to, line, line - list->items + 1, &scale);
    end_chart(to, list, 1, false, steps);
}

void write_step_charts(html_page *to)
{
    const training_profile *training = &to->words.result->training;
    if (training->steps_charted > 1)
        write_parts(to, training);
    write_curves(to, "tensors", "Tensor memory", &training->tensor_bytes, false,
                 training->steps_sampled);
}

void write_timeline(html_page *to)
{
    phrase_context *words = &to->words;
    const timeline *span = &to->words.result->profile.over_time;
    fprintf(to->out,
            "<p class=\"aside\">Time runs from the first graph to the last event, in %d slices. "
            "Each shows its highest value.</p>\n",
            TIMELINE_POINTS);
    if (span->subject != NULL)
        write_between(to, "<p class=\"aside\">These charts are of one capture, the worst: ",
                      span->subject, NAME_LIMIT, ".</p>\n");
    /* The charts by step say more about a training job, unless its graph grows. */
    bool has_steps = words->result->training.steps.count > 0;
    const char *run = vocabulary_of(words->result).run;
    if (span->live.count > 0 && (!has_steps || words->result->verdict == VERDICT_BLOAT))
        write_live_units(to, &span->live);
    write_curves(to, "prepare", PHRASE("Preparation of a %s", run), &span->prepare, true, 0);
    if (!has_steps)
        write_curves(to, "execute", PHRASE("Execution of a %s", run), &span->execute, true, 0);
    write_curves(to, "gpu", PHRASE("GPU time of a %s", run), &span->gpu, true, 0);
    write_curves(to, "memory", "Resident memory, of up to four processes", &span->memory, false, 0);
}

void write_histogram(html_page *to)
{
    const int64_t *bins = to->words.result->profile.histogram;
    int first = HISTOGRAM_BINS, last = -1;
    double highest = 0;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        if (bins[bin] > 0) {
            first = bin < first ? bin : first;
            last = bin;
            highest = fmax(highest, (double)bins[bin]);
        }
    if (last < first)
        return;
    int count = last - first + 1;
    axis scale = linear_axis(highest, figure_count);
    begin_chart(
        to, "histogram",
        pool_format(&to->words.memory, "%s by latency", vocabulary_of(to->words.result).runs),
        &scale, count);
    for (int bin = first; bin <= last; bin++) {
        int height =
            bins[bin] > 0 ? (int)fmax(HEIGHT - y_of(&scale, (double)bins[bin]), HEIGHT / 100.0) : 0;
        fprintf(to->out,
                "<rect class=\"bar\" x=\"%d.06\" width=\".88\" y=\"%d\" height=\"%d\"><title>%s "
                "from %s to %s</title></rect>\n",
                bin - first, HEIGHT - height, height, figure_amount((double)bins[bin], "runs").text,
                figure_duration(INT64_C(1) << bin).text, figure_duration(INT64_C(2) << bin).text);
    }
    fputs("</svg>\n", to->out);
    for (int edge = 0; edge <= count; edge += (count + TIME_TICKS - 1) / TIME_TICKS)
        write_x_label(to, (double)edge / count, figure_duration(INT64_C(1) << (first + edge)).text);
    fputs("</svg>\n</figure>\n", to->out);
}
