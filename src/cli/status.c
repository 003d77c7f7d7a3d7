/* pgboot status */
#include "campaign/status.h"
#include "cli/compare_options.h"
#include "host/notice.h"
#include "host/shell_word.h"
#include "report/comparison_json.h"
#include "report/comparison_text.h"
#include "report/json_values.h"
#include "util/text.h"

#include <stdio.h>

#define STATUS_VERSION 1

static void write_progress(const struct campaign_status *status, const char *folder,
                           struct text_writer *writer)
{
    AUTO_FREE char *word = shell_word(folder);
    const char *state = campaign_state_name(status->state);
    if (status->is_bisection) {
        text_writer_paragraph(writer, "The bisection is %s: %zu runs done, %zu failed.",
                              status->state == CAMPAIGN_RUNNING ? state : "not running",
                              status->runs_done, status->runs_failed);
        text_writer_paragraph(writer, "`pgboot bisect -o %s` resumes it, or prints its answer.",
                              word);
        return;
    }
    text_writer_paragraph(writer, "The campaign is %s: %zu of %zu runs done, %zu failed, %zu left.",
                          state, status->runs_done,
                          status->runs_done + status->runs_failed + status->runs_left,
                          status->runs_failed, status->runs_left);
    text_writer_item(writer, "Planned boots: %zu done, %zu left", status->boots_done,
                     status->boots_left);
    if (status->state != CAMPAIGN_FINISHED) {
        AUTO_FREE char *left = text_from_span((int64_t)fmin(fmax(status->seconds_left, 1), 1e12));
        text_writer_item(writer, "Time left: %s%s%s", status->seconds_left > 0 ? "about " : "",
                         status->seconds_left > 0 ? left : "not known yet",
                         status->adds_rounds ? "; --until-sure may add rounds" : "");
    }
    FOR_EACH (boot, status->under_way.items, status->under_way.count)
        text_writer_item(writer, "Now: boot %s, step %s: %s", fields_get_or(boot, "boot", "?"),
                         fields_get_or(boot, "step", ""), fields_get_or(boot, "settings", ""));
    if (status->state == CAMPAIGN_STOPPED)
        text_writer_item(writer, "`pgboot run -o %s` resumes it%s", word,
                         status->runs_to_retry ? ", and retries the runs of dead boots" : "");
}

static void print_text(const struct campaign_status *status, const char *folder,
                       const struct comparison *comparison)
{
    AUTO(text_writer) writer = {0};
    write_progress(status, folder, &writer);
    if (status->failure_count)
        text_writer_heading(&writer, "Failures");
    FOR_EACH (failure, status->failures, status->failure_count)
        text_writer_item(&writer, "%zu %s%s on %s, %s: %s", failure->count,
                         failure->is_boot ? "boot" : "run", text_plural(failure->count),
                         failure->kernel, failure->status, failure->error);
    if (comparison) {
        text_writer_heading(&writer, "Verdicts%s",
                            status->state == CAMPAIGN_FINISHED ? "" : " so far");
        comparison_text(comparison, &writer);
    }
    fputs(buf_text(&writer.text), stdout);
}

static void print_json(const struct campaign_status *status, const struct comparison *comparison)
{
    /* clang-format off */
    json_auto_t *json = json_pack("{si ss sb sb s{sI sI sI sI} s{sI sI sI} so}",
        "version", STATUS_VERSION,
        "state", campaign_state_name(status->state),
        "bisection", status->is_bisection,
        "until_sure", status->adds_rounds,
        "runs", "done", (json_int_t)status->runs_done, "failed", (json_int_t)status->runs_failed,
                "left", (json_int_t)status->runs_left,
                "to_retry", (json_int_t)status->runs_to_retry,
        "boots", "done", (json_int_t)status->boots_done, "left", (json_int_t)status->boots_left,
                 "interrupted", (json_int_t)status->boots_interrupted,
        "seconds_left", json_finite(round(status->seconds_left)));
    json_t *now = json_add_array(json, "now");
    FOR_EACH (boot, status->under_way.items, status->under_way.count)
        json_array_append_new(now, json_pack("{sI so so}",
            "boot", (json_int_t)fields_get_int(boot, "boot", 0),
            "step", json_text(fields_get(boot, "step")),
            "settings", json_text(fields_get(boot, "settings"))));
    json_t *failures = json_add_array(json, "failures");
    FOR_EACH (failure, status->failures, status->failure_count)
        json_array_append_new(failures, json_pack("{ss sI so so so}",
            "of", failure->is_boot ? "boot" : "run",
            "count", (json_int_t)failure->count,
            "kernel", json_text(failure->kernel),
            "status", json_text(failure->status),
            "error", json_text(failure->error)));
    /* clang-format on */
    json_object_set_new(json, "comparison", comparison ? comparison_json(comparison) : json_null());
    json_print(json);
}

static struct error *run_status(const struct call *call)
{
    size_t json = 0;
    TRY(call_choice(call, "format", "text json", &json));
    const char *folder = call->arguments.items[0];
    AUTO(campaign_status) status = {0};
    TRY(campaign_status_read(folder, &status));

    AUTO(fields) arguments = {0};
    fields_merge(&arguments, &status.until_sure);
    fields_merge(&arguments, &call->options);
    struct compare_options options;
    TRY(compare_options_read(&arguments, &options));
    AUTO(comparison) comparison = {0};
    bool comparable = status.runs_done && !status.is_bisection;
    AUTO_PTR(error) error =
        comparable ? comparison_make(&status.results, &options, &comparison) : NULL;
    /* The baseline or the setting that the options name may just have no results yet. */
    if (error && status.state == CAMPAIGN_FINISHED &&
        (options.by || options.baseline || options.metric))
        return TAKE(error);
    if (error)
        notice("no verdicts yet: %s", error->message);
    const struct comparison *shown = !error && comparison.contrast_count ? &comparison : NULL;
    if (json)
        print_json(&status, shown);
    else
        print_text(&status, folder, shown);
    return NULL;
}

const struct command status_command = {
    .name = "status",
    .summary = "show how far a campaign is, what failed, and the verdicts so far",
    .arguments = "DIR [--format text|json] [OPTION]...",
    .description = "The campaign may be running or stopped; it is not disturbed. The verdicts are\n"
                   "those of `pgboot compare`, with the same options.",
    .example = "pgboot status results\npgboot status results --format json",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"format", 0, "FORMAT", "text (the default) or json"},
            COMPARE_OPTIONS,
            {0},
        },
    .run = run_status,
};
