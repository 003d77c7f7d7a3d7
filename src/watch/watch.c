#include "watch/watch.h"

#include "builds/cache.h"
#include "experiment/experiment_file.h"
#include "host/notice.h"
#include "preflight/box_reader.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "watch/git_source.h"
#include "watch/index_page.h"
#include "watch/mail.h"
#include "watch/news.h"
#include "watch/package_source.h"
#include "watch/pruning.h"

#include <stdlib.h>

#define MAX_MAIL (64 << 20)

struct watch {
    const struct watch_options *options;
    struct watch_outcome *outcome;
    struct watch_dir dir;
    struct error *undelivered; /* why --notify has failed in this call, or NULL */
    struct fields doubts;      /* by name, the failures of candidates before the first good one */
    bool refused;              /* the last of those was bad input */
};

static void watch_free(struct watch *watch)
{
    watch_dir_free(&watch->dir);
    error_free(watch->undelivered);
    fields_free(&watch->doubts);
}

static struct error *tell(struct watch *watch, const struct entry *entry)
{
    const struct strings *command = watch->options->notify;
    AUTO_FREE char *path = watch_dir_entry_path(&watch->dir, entry, ENTRY_MAIL);
    AUTO_FREE char *receipt = watch_dir_entry_path(&watch->dir, entry, ENTRY_TOLD);
    AUTO(buf) mail = {0};
    TRY(file_read(path, MAX_MAIL, &mail));
    TRY(command->count ? error_wrap(mail_hand_over(command, path, receipt),
                                    "--notify did not take %s, so the next call tries again", path)
                       : file_replace(receipt, "", 0));
    struct watch_outcome *outcome = watch->outcome;
    const struct point *headline = entry_headline(entry);
    outcome->news = MAX_OF(outcome->news, headline ? headline->news : NEWS_NONE);
    buf_printf(&outcome->mails, "%s%s", outcome->mails.length ? "\n" : "", buf_text(&mail));
    notice("told: %s; the mail is %s", entry->subject, path);
    return NULL;
}

/*
 * In order. A mail that cannot be handed over holds up later mails, but no measurement. Without a
 * command, the output and the exit status do the telling, so mails stay due until the pass ends.
 */
static void tell_all(struct watch *watch, bool pass_ends)
{
    if (watch->options->notify->count ? interrupted() : !pass_ends)
        return;
    FOR_EACH (entry, watch->dir.history.entries, watch->dir.history.count)
        if (!watch->undelivered && watch_dir_is_untold(&watch->dir, entry))
            watch->undelivered = tell(watch, entry);
}

static struct error *skip(struct watch *watch, struct entry *entry, const char *cause)
{
    notice_warning("%s is skipped: %s", entry->name, cause);
    watch->outcome->failures++;
    entry->state = ENTRY_FAILED;
    replace_string(&entry->note, cause);
    return watch_dir_save(&watch->dir, entry);
}

/* The saved record is what makes it count: before that, the next call repeats all from the logs. */
static struct error *accept(struct watch *watch, struct check *check)
{
    struct entry *candidate = check->candidate;
    FOR_EACH (entry, watch->dir.history.entries, watch->dir.history.count)
        if (entry->state == ENTRY_PENDING && fields_get(&watch->doubts, entry->name))
            TRY(skip(watch, entry, fields_get(&watch->doubts, entry->name)));
    fields_free(&watch->doubts);
    if (entry_headline(candidate))
        TRY(news_write(check));
    else
        notice("%s: %s", candidate->name,
               check->decision.reference_count ? "no news" : "this is the first version");
    if (check->troubles.count) {
        candidate->note = strings_join(&check->troubles, "; ");
        notice_warning("%s: %s", candidate->name, candidate->note);
        watch->outcome->failures++;
    }
    candidate->state = ENTRY_MEASURED;
    return watch_dir_save(&watch->dir, candidate);
}

static struct error *measure(struct watch *watch, struct entry *candidate)
{
    AUTO(check) check = {.options = watch->options,
                         .dir = &watch->dir,
                         .candidate = candidate,
                         .campaign.folder.lock = -1};
    const struct entry *last = watch_history_last_good(&watch->dir.history, candidate->number);
    notice("measuring %s%s%s", candidate->name, last ? " beside " : "", last ? last->name : "");
    TRY(check_run(&check));
    if (!check.failure)
        return accept(watch, &check);
    if (last)
        return skip(watch, candidate, check.failure);
    /* The experiment or the box may be at fault, until another candidate works with them. */
    fields_set(&watch->doubts, candidate->name, check.failure);
    watch->refused = check.refused;
    return NULL;
}

static struct entry *next_pending(const struct watch *watch)
{
    FOR_EACH (entry, watch->dir.history.entries, watch->dir.history.count)
        if (entry->state == ENTRY_PENDING && !fields_get(&watch->doubts, entry->name))
            return entry;
    return NULL;
}

static struct error *measure_all(struct watch *watch)
{
    if (!next_pending(watch))
        notice("there is no new candidate");
    for (struct entry *entry; (entry = next_pending(watch));) {
        TRY(index_page_write(&watch->dir));
        TRY(interrupted() ? error_failed("interrupted") : measure(watch, entry));
        tell_all(watch, false);
        TRY(pruning_run(&watch->dir, watch->options->keep));
    }
    if (!watch->doubts.count)
        return pruning_run(&watch->dir, watch->options->keep);
    const struct field *doubt = &watch->doubts.items[watch->doubts.count - 1];
    struct error *error = error_failed("%s gives no result: %s", doubt->name, doubt->value);
    return watch->refused ? error_as_input(error) : error;
}

static struct error *scan(struct watch *watch)
{
    const struct watch_options *options = watch->options;
    TRY(watch_dir_pin(&watch->dir, "source", options->git ? "git" : "folder"));
    return options->git
               ? git_source_scan(&watch->dir, options)
               : package_source_scan(&watch->dir, options->packages, &watch->outcome->failures);
}

/* A mistake in these files must show at once, and not only when there is a new candidate. */
static struct error *check_inputs(const struct run_options *options)
{
    AUTO(resolved_plan) resolved = {0};
    struct strings *problems = &resolved.diagnostics.problems;
    if (options->box)
        box_read(&resolved.box, options->box, options->encoding, problems);
    experiment_read(&resolved.experiment, options->experiment, options->encoding, problems);
    experiment_set(&resolved.experiment, &options->sets, problems);
    return preflight_report(&resolved);
}

struct error *watch_run(const struct watch_options *options, struct watch_outcome *outcome)
{
    AUTO(watch) watch = {.options = options, .outcome = outcome, .dir.lock = -1};
    interrupt_catch();
    TRY(check_inputs(options->campaign));
    TRY(watch_dir_open(&watch.dir, options->output));
    AUTO_FREE char *journal = watch_dir_path(&watch.dir, WATCH_BUILT);
    cache_set_journal(journal);
    tell_all(&watch, false);
    AUTO_PTR(error) error = scan(&watch);
    if (!error)
        error = measure_all(&watch);
    tell_all(&watch, true);
    AUTO_PTR(error) unwritten = index_page_write(&watch.dir);
    if (error && watch.undelivered)
        notice_warning("%s", watch.undelivered->message);
    return error ? TAKE(error) : unwritten ? TAKE(unwritten) : TAKE(watch.undelivered);
}

void watch_outcome_free(struct watch_outcome *outcome)
{
    buf_free(&outcome->mails);
}
