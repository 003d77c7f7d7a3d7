#include "watch/news.h"

#include "analysis/compare/wording.h"
#include "bisect/bisect.h"
#include "builds/source_tree.h"
#include "experiment/defaults.h"
#include "experiment/experiment_file.h"
#include "host/notice.h"
#include "report/bisection.h"
#include "report/comparison_text.h"
#include "report/explanation.h"
#include "report/html.h"
#include "results/load.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"
#include "watch/mail.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LISTED 20
#define MAX_BISECTION_BOOTS 200

/* A step's bisection, in the configuration that shows the step most. */
struct step_search {
    const struct check *check;
    struct fields settings; /* of that configuration */
    struct buf good;
    struct text_writer answer;
    char *culprit; /* the one commit that it has confirmed, or NULL */
    bool explained;
};

static void step_search_free(struct step_search *search)
{
    fields_free(&search->settings);
    buf_free(&search->good);
    text_writer_free(&search->answer);
    free(search->culprit);
}

static const char *name_of(const struct check *check, size_t number)
{
    return watch_history_find(&check->dir->history, number)->name;
}

static struct error *narrow_experiment(void *context, struct experiment *experiment)
{
    const struct step_search *search = context;
    AUTO(fields) chosen = {0};
    /* Fewer configurations must not get another scale or duration. */
    defaults_list(&search->check->campaign.resolved.experiment, &chosen);
    defaults_restore(experiment, &chosen);
    FOR_EACH_FIELD (setting, &search->settings) {
        struct axis *axis = experiment_axis(experiment, setting->name);
        if (!axis)
            continue;
        strings_free(&axis->values);
        strings_add(&axis->values, setting->value);
    }
    return check_keep_choices(search->check, experiment);
}

/* For the mail's reader, so without this machine's folders. */
static void list_command(const struct step_search *search, struct strings *words)
{
    const struct check *check = search->check;
    const struct watch_options *options = check->options;
    strings_add_all(words, "pgboot", "bisect", path_name(options->campaign->experiment), "--by",
                    check_axis(check), "--git", "TREE", "--good", search->good.data, "--bad",
                    check->candidate->commit, NULL);
    strings_append(words, options->repeat);
    FOR_EACH_FIELD (setting, &search->settings) {
        AUTO_FREE char *value = experiment_quote(setting->name, setting->value);
        strings_add(words, "--set");
        strings_addf(words, "%s=%s", setting->name, value);
    }
}

static struct error *take_answer(struct step_search *search, const struct bisection_answer *answer,
                                 const char *folder)
{
    AUTO(strings) paths = STRINGS(folder);
    AUTO(result_set) results = {0};
    AUTO(strings) command = {0};
    TRY(load_results(&paths, &(struct result_options){.boots = true, .records = EXPLAIN_RECORDS},
                     &results));
    list_command(search, &command);
    bisection_text(answer, &results, &command, &search->answer);
    const struct search_outcome *outcome = answer->outcome;
    FOR_EACH (culprit, outcome->culprits, outcome->culprit_count) {
        search->explained |= culprit->confirmed;
        if (culprit->confirmed && culprit->node_count == 1 && outcome->culprit_count == 1)
            search->culprit = xstrdup(answer->candidates[culprit->nodes[0]].commit);
    }
    return NULL;
}

static struct error *run_bisection(struct step_search *search, const struct entry *before)
{
    const struct check *check = search->check;
    const char *git = check->options->git;
    const struct compare_options *compare = &check->decision.rules.compare;
    /* That is the last good commit itself, unless the line was rebased or has forked. */
    TRY(error_as_input(source_tree_git(git, &search->good, "merge-base", before->commit,
                                       check->candidate->commit, NULL)));
    struct run_options campaign = *check->options->campaign;
    campaign.adapt = narrow_experiment;
    campaign.context = search;
    AUTO_FREE char *folder = watch_dir_entry_path(check->dir, check->candidate, ENTRY_BISECTION);
    struct bisect_options options = {
        .campaign = &campaign,
        .candidates = {check_watches_kernels(check) ? BISECT_BY_KERNEL : BISECT_BY_POSTGRES,
                       compare->by, search->good.data, check->candidate->commit, git},
        .metric = compare->metric,
        .limits = {compare->threshold, MAX_BISECTION_BOOTS},
        .folder = folder};
    AUTO_PTR(bisect) bisect = NULL;
    TRY(bisect_run(&options, &bisect));
    struct bisection_answer answer = bisect_answer(bisect);
    return take_answer(search, &answer, folder);
}

/* A bisection that stops gets a second call. It must not hold the news back for longer. */
static struct error *bisect_step(struct check *check, const struct point *step,
                                 struct step_search *search)
{
    struct entry *candidate = check->candidate;
    const struct entry *before = watch_history_find(&check->dir->history, step->against);
    notice("the step from %s to %s is confirmed: bisecting", before->name, candidate->name);
    check_describe_cell(check, step->cell, &search->settings);
    AUTO_PTR(error) error = run_bisection(search, before);
    if (!error || interrupted())
        return TAKE(error);
    if (error->kind != ERROR_INPUT && !candidate->setbacks++) {
        TRY(watch_dir_save(check->dir, candidate));
        return TAKE(error);
    }
    strings_addf(&check->troubles, "its bisection failed: %s", error->message);
    text_writer_paragraph(&search->answer,
                          "The bisection failed. The step lies between %.12s and %.12s.",
                          before->commit, candidate->commit);
    return NULL;
}

static struct short_text change_text(const struct check *check, double change)
{
    return wording_change_of(check->decision.rules.counted, change);
}

/* "Linux v6.2". The caller frees it. */
static char *title_of(const struct check *check)
{
    return xformat("%s %s", check_watches_kernels(check) ? "Linux" : "PostgreSQL",
                   check->candidate->name);
}

/* News of a kernel must say what was measured on it. */
static const char *database_named(const struct check *check)
{
    return check_watches_kernels(check) ? "PostgreSQL " : "";
}

/* The caller frees it. */
static char *make_subject(const struct check *check, const struct point *headline,
                          const char *culprit)
{
    static const char *const tags[] = {[NEWS_IMPROVEMENT] = "IMPROVEMENT",
                                       [NEWS_RECOVERY] = "RECOVERY",
                                       [NEWS_REGRESSION] = "REGRESSION"};
    AUTO_FREE char *title = title_of(check);
    struct buf subject = {0};
    buf_printf(&subject, "[%s] %s%s %s with %s", tags[headline->news], database_named(check),
               check->decision.rules.compare.metric, change_text(check, headline->change).text,
               title);
    if (headline->gradual)
        buf_printf(&subject, ", gradually since %s", name_of(check, headline->against));
    else if (culprit)
        buf_printf(&subject, ", bisected to %.12s", culprit);
    return buf_take(&subject);
}

static void add_point(const struct check *check, const struct point *point,
                      struct text_writer *writer)
{
    const struct watch_history *history = &check->dir->history;
    const struct entry *first = watch_history_first_good(history);
    AUTO_FREE char *news = point_describe_news(point);
    AUTO(buf) text = {0};
    buf_printf(&text, "At %s: %s of %s against %s (95%% interval %s to %s).", point->cell, news,
               change_text(check, point->change).text, name_of(check, point->against),
               change_text(check, point->low).text, change_text(check, point->high).text);
    const struct entry *regression = watch_history_find(history, point->recovers);
    if (regression)
        buf_printf(&text, " A regression of %s was reported for %s on %.10s.",
                   change_text(check, entry_point(regression, point->cell)->change).text,
                   regression->name, regression->date);
    if (point->against != first->number)
        buf_printf(&text, " Since the first version, that makes about %s.",
                   change_text(check, point->total).text);
    text_writer_item(writer, "%s", text.data);
}

/* How a gradual change came about, as each version was measured in its day. */
static void add_path(const struct check *check, const struct point *headline,
                     struct text_writer *writer)
{
    const struct watch_history *history = &check->dir->history;
    const struct point *start =
        entry_point(watch_history_find(history, headline->against), headline->cell);
    AUTO(strings) lines = {0};
    FOR_EACH (entry, history->entries, history->count) {
        const struct point *point = entry_point(entry, headline->cell);
        if (point && !isnan(point->value) && entry->number > headline->against)
            strings_addf(
                &lines, "%s: %s", entry->name,
                change_text(check, (1 + point->total) / (1 + (start ? start->total : 0)) - 1).text);
    }
    text_writer_paragraph(writer,
                          "No single step was confirmed, but small ones have added up. At %s, the "
                          "latest versions measured as follows against %s:",
                          headline->cell, name_of(check, headline->against));
    for (size_t i = lines.count - MIN_OF(lines.count, MAX_LISTED); i < lines.count; i++)
        text_writer_item(writer, "%s", lines.items[i]);
}

static void add_news(const struct check *check, const struct point *headline,
                     struct text_writer *writer)
{
    const struct entry *candidate = check->candidate;
    AUTO_FREE char *title = title_of(check);
    text_writer_paragraph(writer,
                          "With %s, a %sbenchmark's %s has changed. The versions ran in turn on "
                          "one machine, and fresh boots confirmed it on %.10s:",
                          title, database_named(check), check->decision.rules.compare.metric,
                          candidate->date);
    size_t count = 0;
    FOR_EACH (point, candidate->points, candidate->point_count)
        if (point->news && (count++ < MAX_LISTED || point == headline))
            add_point(check, point, writer);
    if (count > MAX_LISTED)
        text_writer_item(writer, "In all, %zu configurations have changed.", count);
    if (headline->gradual)
        add_path(check, headline, writer);
}

static void add_explanation(const struct comparison *comparison, const char *cell,
                            struct text_writer *writer)
{
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count) {
        if (!text_equal(cell, dataframe_get(&comparison->results->runs, DECISION_CELL_COLUMN,
                                            contrast->candidate->rows[0])))
            continue;
        AUTO(explanation) explanation = {0};
        explanation_make(comparison, contrast->baseline, contrast->candidate, &explanation);
        explanation_text(&explanation, writer);
    }
}

static struct error *store(const struct check *check, const char *name, const struct buf *text)
{
    AUTO_FREE char *path = watch_dir_entry_path(check->dir, check->candidate, name);
    return file_replace(path, text->data, text->length);
}

static struct error *store_mail(const struct check *check, const struct point *headline,
                                const char *body)
{
    struct entry *candidate = check->candidate;
    /* The same results give the same id, so a mail that is handed over again is recognized. */
    AUTO_FREE char *identity =
        xformat("%s %s", candidate->name, stored_text(&check->results, COLUMN_BOOT, 0));
    free(candidate->message_id);
    candidate->message_id =
        xformat("<%.24s@pgboot.invalid>", sha256_of(identity, strlen(identity)).hex);
    const struct entry *regression = watch_history_find(&check->dir->history, headline->recovers);
    struct mail mail = {.from = check->options->from,
                        .to = check->options->to,
                        .subject = candidate->subject,
                        .id = candidate->message_id,
                        .in_reply_to = regression ? regression->message_id : NULL,
                        .body = body};
    AUTO(buf) text = {0};
    mail_format(&mail, time(NULL), &text);
    return store(check, ENTRY_MAIL, &text);
}

struct error *news_write(struct check *check)
{
    struct entry *candidate = check->candidate;
    const struct point *headline = entry_headline(candidate);
    const struct point *step = entry_main_step(candidate);
    AUTO(step_search) search = {.check = check};
    if (step && candidate->commit)
        TRY(bisect_step(check, step, &search));
    free(candidate->subject);
    candidate->subject = make_subject(check, headline, search.culprit);

    const struct entry *reference = watch_history_find(&check->dir->history, headline->against);
    struct compare_options options = check->decision.rules.compare;
    options.baseline = reference->name;
    AUTO(results_view) fresh = {0};
    AUTO(comparison) comparison = {0};
    decision_select(&check->decision, &check->results, reference, true, &fresh);
    TRY(comparison_make(&fresh.results, &options, &comparison));
    AUTO(buf) page = {0};
    html_format(&comparison, &(struct html_options){.title = candidate->subject}, &page);
    TRY(store(check, ENTRY_REPORT, &page));

    AUTO(text_writer) body = {0};
    add_news(check, headline, &body);
    if (search.answer.text.length)
        buf_printf(&body.text, "\n%s", search.answer.text.data);
    comparison_text(&comparison, &body);
    if (!search.explained || headline != step)
        add_explanation(&comparison, headline->cell, &body);
    return store_mail(check, headline, body.text.data);
}
