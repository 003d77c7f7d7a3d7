/* pgboot watch */
#include "watch/watch.h"

#include "cli/run_options.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/printable.h"
#include "util/programs.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_KEEP 10

static struct error *read_source(const struct fields *arguments, struct watch_options *options)
{
    options->git = fields_get(arguments, "git");
    options->tags = fields_get(arguments, "tags");
    options->branch = fields_get(arguments, "branch");
    options->since = fields_get(arguments, "since");
    options->packages = fields_get(arguments, "folder");
    if (!!options->tags + !!options->branch + !!options->packages != 1 ||
        !options->git == !options->packages)
        return error_input("watch needs one source: --git TREE with --tags PATTERN or --branch "
                           "NAME, or --folder DIR");
    return options->since && !options->git ? error_input("--since needs --git") : NULL;
}

static struct error *read_measure(const struct fields *arguments, struct watch_options *options)
{
    TRY(compare_options_read(arguments, &options->compare));
    const char *metric = options->compare.metric;
    TRY(metric ? metric_check(metric) : NULL);
    if (metric && metric_better(metric) == BETTER_UNKNOWN)
        return error_input("--metric: neither a higher nor a lower %s is better", metric);
    int64_t keep =
        fields_get(arguments, "keep") ? fields_get_int(arguments, "keep", -1) : DEFAULT_KEEP;
    options->keep = (size_t)keep;
    return keep < 0 ? error_input("--keep must be a whole number from 0") : NULL;
}

static struct error *read_address(const struct fields *arguments, const char *name,
                                  const char **address)
{
    *address = fields_get(arguments, name);
    AUTO_FREE char *line = *address ? printable_line(*address) : NULL;
    if (line && (!text_equal(line, *address) || !strchr(line, '@')))
        return error_input("--%s takes addresses such as list@example.org, on one line", name);
    return NULL;
}

/* A mistake here would show only on the day of the first news. */
static struct error *read_command(const struct fields *arguments, struct strings *command)
{
    const char *text = fields_get(arguments, "notify");
    if (!text)
        return NULL;
    if (!strings_split_quoted(command, text, "\"'") || !command->count)
        return error_input("--notify takes a command, with its quotes closed");
    for (size_t i = 0; i < command->count; i++)
        if (text_after(command->items[i], ">") || text_has_word("| || && ;", command->items[i]))
            return error_input("--notify runs no shell; for \"%s\", write sh -c '...'",
                               command->items[i]);
    const char *program = command->items[0];
    AUTO_FREE char *found = strchr(program, '/') ? xstrdup(program) : programs_find(program);
    if (!found || access(found, X_OK) != 0)
        return error_input("--notify: there is no program \"%s\"", program);
    if (text_equal(path_name(program), "sendmail") && strings_contain(command, "-t") &&
        !fields_get(arguments, "to"))
        return error_input("--notify: `sendmail -t` needs --to, the mail's recipients");
    return NULL;
}

/* The options that change what is measured. */
static void list_repeated(const struct fields *arguments, struct strings *words)
{
    FOR_EACH_FIELD (option, arguments) {
        bool is_switch = text_has_word("count quick", option->name);
        if (!is_switch && !text_has_word("set metric threshold encoding", option->name))
            continue;
        strings_addf(words, "--%s", option->name);
        if (!is_switch)
            strings_add(words, option->value);
    }
}

/* News comes before all else, since no later call tells it again. */
static struct error *choose_status(const struct watch_outcome *outcome, struct error *failure)
{
    AUTO_PTR(error) error = failure;
    if (!error && outcome->failures)
        error = error_failed("%zu candidate%s had no full result", outcome->failures,
                             text_plural(outcome->failures));
    if (!outcome->news)
        return TAKE(error);
    if (error)
        notice_warning("%s", error->message);
    struct error *news = error_failed("there is news: %s", news_names[outcome->news]);
    news->kind = outcome->news == NEWS_REGRESSION ? ERROR_REGRESSION : ERROR_GOOD_NEWS;
    return news;
}

static struct error *run_watch(const struct call *call)
{
    const struct fields *arguments = &call->options;
    AUTO(run_options) campaign = {0};
    AUTO(strings) notify = {0};
    AUTO(strings) repeat = {0};
    struct watch_options options = {.campaign = &campaign,
                                    .output = fields_get_or(arguments, "output", ""),
                                    .notify = &notify,
                                    .repeat = &repeat};
    run_options_from_call(call, &campaign);
    if (!*options.output)
        return error_input("watch needs -o DIR, the folder that keeps its history");
    TRY(read_source(arguments, &options));
    TRY(read_measure(arguments, &options));
    TRY(read_address(arguments, "to", &options.to));
    TRY(read_address(arguments, "from", &options.from));
    TRY(read_command(arguments, &notify));
    list_repeated(arguments, &repeat);

    AUTO(watch_outcome) outcome = {0};
    struct error *error = watch_run(&options, &outcome);
    fputs(buf_text(&outcome.mails), stdout);
    fflush(stdout);
    return choose_status(&outcome, error);
}

const struct command watch_command = {
    .name = "watch",
    .summary = "measure new kernels or PostgreSQL versions, and tell each change once",
    .arguments = "EXPERIMENT -o DIR --git TREE --tags PATTERN|--branch NAME\n"
                 "       pgboot watch EXPERIMENT -o DIR --folder PACKAGES",
    .description =
        "It makes one pass, for cron or a timer: each new candidate runs in turn with\n"
        "the last good one. A step is confirmed, bisected and explained in a mail, which\n"
        "is printed and kept in DIR. DIR/index.html shows the history. The exit status\n"
        "is 0 without news, 3 for a regression, and 4 for a recovery or an improvement.",
    .example = "pgboot watch test.ini -o mainline --git ~/linux --tags 'v*' --box big.ini\n"
               "pgboot watch test.ini -o master --git ~/postgres --branch origin/master --count\n"
               "pgboot watch test.ini -o debs --folder ~/debs --notify 'sendmail -t' --to me@host",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"output", 'o', "DIR", "the folder that keeps the history"},
            {"git", 0, "TREE", "a repository of Linux or PostgreSQL; it is not fetched"},
            {"tags", 0, "PATTERN", "follow its tags that match, such as 'v*'"},
            {"branch", 0, "NAME", "follow the tip of this branch"},
            {"since", 0, "REVISION", "the first version; by default the newest"},
            {"folder", 0, "PACKAGES", "follow a folder of kernel packages"},
            {"notify", 0, "COMMAND", "gets each mail on its stdin, as `sendmail -t` does"},
            {"to", 0, "ADDRESSES", "the mail's recipients"},
            {"from", 0, "ADDRESS", "its sender"},
            {"metric", 0, "COLUMN", "what to watch; by default as for `pgboot compare`"},
            {"threshold", 0, "PERCENT", "the smallest change to tell; likewise"},
            {"keep", 0, "N", "keep the runs of the last N candidates; by default 10"},
            RUN_OPTIONS,
            {0},
        },
    .run = run_watch,
};
