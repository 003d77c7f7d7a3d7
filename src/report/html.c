#include "report/html.h"

#include "model/metric.h"
#include "report/comparison_json.h"
#include "report/comparison_text.h"
#include "report/html_data.h"
#include "report/json_values.h"
#include "report/what_ran.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define HTML_VERSION 1

/* page.mk joins the style sheet, the chart library and the page's script into this file. */
__asm__(".pushsection .rodata\n"
        "html_assets: .incbin \"output/build/page/assets.html\"\n"
        ".byte 0\n"
        ".popsection");
extern const char html_assets[] __attribute__((visibility("hidden")));

/* The policy makes the browser itself refuse any request. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

void html_add_escaped(struct buf *page, const char *text)
{
    AUTO_FREE char *valid = text_valid_utf8(text);
    for (const char *c = valid; *c; c++) {
        if (*c == '<' || *c == '&')
            buf_add_text(page, *c == '<' ? "&lt;" : "&amp;");
        else
            buf_add_char(page, *c);
    }
}

void html_add_head(struct buf *page, const char *title)
{
    buf_add_text(page, head);
    buf_add_text(page, "<title>");
    html_add_escaped(page, title);
    buf_add_text(page, "</title>\n<body>\n");
}

/* In JSON, "<" occurs only in strings. Escaping it keeps data from ending the script element. */
static int add_json(const char *text, size_t length, void *page)
{
    for (const char *found; (found = memchr(text, '<', length));) {
        buf_add(page, text, (size_t)(found - text));
        buf_add_text(page, "\\u003c");
        length -= (size_t)(found + 1 - text);
        text = found + 1;
    }
    buf_add(page, text, length);
    return 0;
}

/* The caller frees the result. */
static char *name_quantity(const char *metric)
{
    const char *latency = text_after(metric, "latency_");
    if (latency && text_ends_with(latency, "_ms"))
        return xformat("Latency (%.*s)", (int)strcspn(latency, "_"), latency);
    static const char *const quantities[RUN_KIND_COUNT] = {"Throughput", "Elapsed time",
                                                           "Instructions per transaction"};
    for (enum run_kind kind = 0; kind < RUN_KIND_COUNT; kind++)
        if (text_equal(metric, run_kind_metric(kind)))
            return xstrdup(quantities[kind]);
    return xstrdup(metric);
}

static size_t count_boots(const struct comparison *comparison)
{
    AUTO(intern) boots = {0};
    for (size_t row = 0; row < comparison->results->runs.rows; row++) {
        const char *id = stored_text(comparison->results, COLUMN_BOOT, row);
        if (comparison->group_of[row] != NO_GROUP)
            intern_add(&boots, id, strlen(id));
    }
    return boots.count;
}

static json_t *what_ran_json(const struct comparison *comparison)
{
    AUTO(fields) ran = {0};
    what_ran_list(comparison, NULL, &ran);
    json_t *object = json_object();
    FOR_EACH_FIELD (topic, &ran)
        json_object_set_new(object, topic->name, json_text(topic->value));
    return object;
}

static json_t *findings_json(const struct comparison *comparison)
{
    json_t *findings = comparison_json_findings(comparison);
    for (size_t i = 0; i < comparison->finding_count; i++) {
        json_t *groups = json_add_array(json_array_get(findings, i), "groups");
        FOR_EACH (group, comparison->findings[i].groups, comparison->findings[i].group_count)
            json_array_append_new(groups, json_integer((json_int_t)*group));
    }
    return findings;
}

static json_t *overview_json(const struct comparison *comparison, const char *quantity,
                             const char *title, const char *note)
{
    const char *metric = comparison->metric->name;
    const char *baseline = comparison->previous || !comparison->group_count
                               ? BASELINE_PREVIOUS
                               : comparison->by.values.items[comparison->baseline];
    /* clang-format off */
    return json_pack("{si so so so so so so so so sI so so so so}",
        "version", HTML_VERSION,
        "title", json_text(title),
        "note", json_text(note ? note : ""),
        "metric", json_text(metric),
        "quantity", json_text(quantity),
        "unit", json_text(text_ends_with(metric, "_ms") ? "ms" : comparison->counted ? "instructions" : metric),
        "higher_is_better", comparison->better == BETTER_UNKNOWN ? json_null() : json_boolean(comparison->better == BETTER_HIGHER),
        "baseline", json_text(baseline),
        "threshold", json_finite(comparison->threshold),
        "boots", (json_int_t)count_boots(comparison),
        "summary", json_text(comparison->summary),
        "ran", what_ran_json(comparison),
        "findings", findings_json(comparison),
        "warnings", json_texts(&comparison->warnings));
    /* clang-format on */
}

/* Mail programs and list archives run no scripts. */
static void add_plain_text(const struct comparison *comparison, struct buf *page)
{
    AUTO(text_writer) writer = {0};
    comparison_text(comparison, &writer);
    buf_add_text(page, "<noscript><p>The charts need JavaScript.</p><pre>");
    html_add_escaped(page, buf_text(&writer.text));
    buf_add_text(page, "</pre></noscript>\n");
}

void html_format(const struct comparison *comparison, const struct html_options *options,
                 struct buf *page)
{
    AUTO_FREE char *quantity = name_quantity(comparison->metric->name);
    AUTO_FREE char *usual = xformat("%s by %s", quantity, comparison->by.name);
    const char *title = options->title ? options->title : usual;
    struct html_data data = {.comparison = comparison,
                             .root = overview_json(comparison, quantity, title, options->note)};
    comparison_json_add_method(data.root, comparison->counted, comparison->emulated);
    html_add_groups(&data);
    html_add_explanations(&data);
    html_add_timelines(&data);
    html_add_profiles(&data);
    html_add_details(&data);

    html_add_head(page, title);
    add_plain_text(comparison, page);
    buf_add_text(page, "<script type=\"application/json\" id=\"data\">");
    json_dump_callback(data.root, add_json, page, JSON_COMPACT | JSON_REAL_PRECISION(7));
    buf_add_text(page, "</script>\n");
    buf_add_text(page, html_assets);
    json_decref(data.root);
    free(data.explained);
}
