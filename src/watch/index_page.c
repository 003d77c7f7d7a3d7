#include "watch/index_page.h"

#include "analysis/compare/wording.h"
#include "report/html.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>

/* A chart is as wide as the page. Its places are percentages across, and pixels down. */
#define CHART_HEIGHT 190
#define PLOT_TOP 28
#define PLOT_BOTTOM 150
#define PLOT_LEFT 5.0
#define PLOT_RIGHT 95.0
/* So that noise does not fill the chart. */
#define MIN_SPAN_TIMED 0.10
#define MIN_SPAN_COUNTED 0.01

static const char style[] =
    "<style>\n"
    ":root { color-scheme: light dark; --bad: #c8372d; --good: #1d8348 }\n"
    "@media (prefers-color-scheme: dark) { :root { --bad: #ff8578; --good: #62d394 } }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 60em; margin: 0 auto; "
    "padding: 0 12px 2em; overflow-wrap: anywhere }\n"
    "h2 { font-size: 1.15em; margin-top: 1.8em }\n"
    "svg { display: block; width: 100%; overflow: visible; fill: currentColor; font-size: 12px }\n"
    "line { stroke: currentColor } .zero { stroke-dasharray: 3 4; opacity: .5 }\n"
    ".regression, .failed { color: var(--bad) } .recovery, .improvement { color: var(--good) }\n"
    "table { border-collapse: collapse } th, td { padding: 2px 12px 2px 0; text-align: left; "
    "vertical-align: top }\n"
    ".figure { white-space: nowrap } summary { cursor: pointer }\n"
    "</style>\n";

struct page {
    const struct watch_dir *dir;
    bool counted;
    struct buf text;
};

static void page_free(struct page *page)
{
    buf_free(&page->text);
}

static struct short_text change_text(const struct page *page, double change)
{
    return isnan(change) ? (struct short_text){""} : wording_change_of(page->counted, change);
}

/* A candidate's name and date need no escaping, but its other texts do. */
static void add_text(struct page *page, const char *before, const char *text, const char *after)
{
    buf_add_text(&page->text, before);
    html_add_escaped(&page->text, text);
    buf_add_text(&page->text, after);
}

static void open_link(struct page *page, const struct entry *entry, const char *file,
                      const char *class)
{
    AUTO_FREE char *link = watch_dir_entry_link(entry, file);
    buf_printf(&page->text, "<a class=\"%s\" href=\"%s\">", class, link);
}

static void add_news(struct page *page)
{
    const struct watch_history *history = &page->dir->history;
    size_t count = 0;
    buf_add_text(&page->text, "<h2>News</h2>\n<ul>\n");
    for (size_t i = history->count; i-- > 0;) {
        const struct entry *entry = &history->entries[i];
        const struct point *headline = entry_headline(entry);
        if (!entry->subject || !headline)
            continue;
        count++;
        buf_printf(&page->text, "<li>%.10s: ", entry->date);
        open_link(page, entry, ENTRY_MAIL, news_names[headline->news]);
        add_text(page, "", entry->subject, "</a> (");
        open_link(page, entry, ENTRY_REPORT, "");
        buf_printf(&page->text, "report</a>%s)</li>\n",
                   watch_dir_is_untold(page->dir, entry) ? "; not handed over yet" : "");
    }
    buf_add_text(&page->text, count ? "</ul>\n" : "<li>None so far.</li></ul>\n");
}

/* The candidates that have a value in one configuration. */
struct series {
    struct mark {
        const struct entry *entry;
        const struct point *point;
        double x;
        double y;
    } * marks;
    size_t count;
    double zero; /* the y of the first version */
};

static void series_free(struct series *series)
{
    free(series->marks);
}

static struct series make_series(const struct page *page, const char *cell)
{
    const struct watch_history *history = &page->dir->history;
    struct series series = {0};
    double low = 0;
    double high = 0;
    FOR_EACH (entry, history->entries, history->count) {
        const struct point *point = entry_point(entry, cell);
        if (entry->state != ENTRY_MEASURED || !point || isnan(point->value))
            continue;
        *ARRAY_PUSH(series.marks, series.count) = (struct mark){.entry = entry, .point = point};
        low = fmin(low, point->total);
        high = fmax(high, point->total);
    }
    double span = fmax(high - low, page->counted ? MIN_SPAN_COUNTED : MIN_SPAN_TIMED);
    double pixels = (PLOT_BOTTOM - PLOT_TOP) / span;
    series.zero = PLOT_TOP + (low + high + span) / 2 * pixels;
    for (size_t i = 0; i < series.count; i++) {
        double share = series.count > 1 ? (double)i / (double)(series.count - 1) : 0;
        series.marks[i].x = PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT);
        series.marks[i].y = series.zero - series.marks[i].point->total * pixels;
    }
    return series;
}

static void add_mark(struct page *page, const struct mark *mark)
{
    const struct point *point = mark->point;
    if (point->news)
        open_link(page, mark->entry, ENTRY_MAIL, news_names[point->news]);
    buf_printf(&page->text,
               "<circle cx=\"%.2f%%\" cy=\"%.1f\" r=\"%d\"><title>%s: %s since the first "
               "version</title></circle>",
               mark->x, mark->y, point->news ? 6 : 2, mark->entry->name,
               change_text(page, point->total).text);
    if (point->news)
        buf_printf(&page->text,
                   "<text x=\"%.2f%%\" y=\"%.1f\" text-anchor=\"middle\">%s</text></a>", mark->x,
                   mark->y + (point->change < 0 ? 20 : -11), change_text(page, point->change).text);
    buf_add_char(&page->text, '\n');
}

static void add_chart(struct page *page, const struct series *series)
{
    const struct mark *last = &series->marks[series->count - 1];
    buf_printf(&page->text,
               "<svg height=\"%d\">\n<line class=\"zero\" x1=\"0\" x2=\"100%%\" y1=\"%.1f\" "
               "y2=\"%.1f\"/>\n<text y=\"%.1f\">0%%</text>\n",
               CHART_HEIGHT, series->zero, series->zero, series->zero - 4);
    for (const struct mark *mark = series->marks; mark < last; mark++)
        buf_printf(&page->text, "<line x1=\"%.2f%%\" y1=\"%.1f\" x2=\"%.2f%%\" y2=\"%.1f\"/>\n",
                   mark[0].x, mark[0].y, mark[1].x, mark[1].y);
    FOR_EACH (mark, series->marks, series->count)
        add_mark(page, mark);
    buf_printf(&page->text, "<text y=\"%d\">%s</text>\n", CHART_HEIGHT - 4,
               series->marks->entry->name);
    if (series->count > 1)
        buf_printf(&page->text, "<text x=\"100%%\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
                   CHART_HEIGHT - 4, last->entry->name);
    buf_add_text(&page->text, "</svg>\n");
}

static void add_rows(struct page *page, const struct series *series)
{
    add_text(page, "<details><summary>Figures</summary><table>\n<tr><th>date<th>version<th>",
             fields_get_or(&page->dir->head, "metric", ""), "<th>total<th>change\n");
    for (size_t i = series->count; i-- > 0;) {
        const struct entry *entry = series->marks[i].entry;
        const struct point *point = series->marks[i].point;
        AUTO_FREE char *news = point_describe_news(point);
        buf_printf(&page->text, "<tr><td class=figure>%.10s", entry->date);
        buf_printf(&page->text,
                   "<td>%s<td class=figure>%s<td class=figure>%s<td><span class=figure>%s</span> ",
                   entry->name, wording_number(point->value).text,
                   change_text(page, point->total).text, change_text(page, point->change).text);
        if (point->news)
            open_link(page, entry, ENTRY_MAIL, news_names[point->news]);
        buf_printf(&page->text, "%s%s\n", news, point->news ? "</a>" : "");
    }
    buf_add_text(&page->text, "</table></details>\n");
}

static void add_cell(struct page *page, const char *cell)
{
    AUTO(series) series = make_series(page, cell);
    add_text(page, "<h2>", cell, "</h2>\n");
    if (!series.count) {
        buf_add_text(&page->text, "<p>No version has a result.</p>\n");
        return;
    }
    const struct mark *last = &series.marks[series.count - 1];
    buf_printf(&page->text, "<p>%s is at %s since the first version.</p>\n", last->entry->name,
               change_text(page, last->point->total).text);
    add_chart(page, &series);
    add_rows(page, &series);
}

/* The candidates that are in no chart, or that lack something. */
static void add_troubles(struct page *page)
{
    static const char *const states[] = {[ENTRY_PENDING] = "not measured yet",
                                         [ENTRY_MEASURED] = "incomplete",
                                         [ENTRY_FAILED] = "skipped",
                                         [ENTRY_IGNORED] = "left out"};
    const struct watch_history *history = &page->dir->history;
    size_t count = 0;
    for (size_t i = history->count; i-- > 0;) {
        const struct entry *entry = &history->entries[i];
        if (entry->state == ENTRY_MEASURED && !entry->note)
            continue;
        buf_add_text(&page->text, count++ ? "" : "<h2>Without a full result</h2>\n<ul>\n");
        buf_printf(&page->text, "<li>%.10s: %s is <span class=failed>%s</span>", entry->date,
                   entry->name, states[entry->state]);
        add_text(page, entry->note ? ": " : "", entry->note ? entry->note : "", "</li>\n");
    }
    buf_add_text(&page->text, count ? "</ul>\n" : "");
}

struct error *index_page_write(const struct watch_dir *dir)
{
    const struct watch_history *history = &dir->history;
    const struct entry *last = watch_history_last_good(history, SIZE_MAX);
    AUTO(page) page = {.dir = dir, .counted = last && last->counted};
    const char *metric = fields_get_or(&dir->head, "metric", "speed");
    AUTO_FREE char *title =
        xformat("PostgreSQL's %s by %s", metric,
                fields_equal(&dir->head, "by", "postgres") ? "version" : "Linux version");
    html_add_head(&page.text, title);
    buf_add_text(&page.text, style);
    add_text(&page, "<h1>", title, "</h1>\n");
    if (last) {
        const char *caveat = wording_caveat(last->counted, last->emulated);
        buf_printf(
            &page.text,
            "<p>Each chart shows the change since the first version, %s; %s is better. "
            "Versions are compared side by side, so the machine's drift is not in it. %s</p>\n",
            watch_history_first_good(history)->name,
            metric_lower_is_better(metric) ? "lower" : "higher", caveat ? caveat : "");
    }
    add_news(&page);
    AUTO(strings) cells = {0};
    for (size_t i = history->count; i-- > 0;)
        FOR_EACH (point, history->entries[i].points, history->entries[i].point_count)
            strings_add_once(&cells, point->cell);
    for (size_t i = 0; i < cells.count; i++)
        add_cell(&page, cells.items[i]);
    add_troubles(&page);
    AUTO_FREE char *path = watch_dir_path(dir, WATCH_INDEX);
    return file_replace(path, page.text.data, page.text.length);
}
