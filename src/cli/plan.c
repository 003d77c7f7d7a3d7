/* pgboot plan */
#include "box/qemu_count.h"
#include "cli/run_options.h"
#include "experiment/experiment_file.h"
#include "preflight/accelerator.h"
#include "report/json_values.h"
#include "util/text.h"

#include <stdio.h>

#define PLAN_FORMAT_VERSION 1

static int64_t expected_seconds(const struct resolved_plan *resolved, bool emulated)
{
    double seconds = resource_estimate_seconds(&resolved->plan, box_cpus(&resolved->box), emulated);
    return (int64_t)MIN_OF(seconds, 1e15) + (seconds > 0);
}

static void print_choices(const struct resolved_plan *resolved)
{
    const char *heading = "\nchosen for this box:\n";
    FOR_EACH (axis, resolved->experiment.axes, resolved->experiment.axis_count) {
        if (!axis->reason)
            continue;
        AUTO_FREE char *line = xformat("%s = %s", axis->name, axis->values.items[0]);
        printf("%s  %-28s ; %s\n", heading, line, axis->reason);
        heading = "";
    }
}

static void print_text(const struct resolved_plan *resolved, const struct strings *builds,
                       bool emulated)
{
    const struct plan *plan = &resolved->plan;
    if (!plan->cell_count)
        return;
    const char *always_shown =
        experiment_has_query(&resolved->experiment) ? "kernel query" : "kernel workload clients";
    FOR_EACH (axis, resolved->experiment.axes, resolved->experiment.axis_count) {
        if (!axis->in_matrix && !text_has_word(always_shown, axis->name))
            continue;
        printf("%s = ", axis->name);
        for (size_t v = 0; v < axis->values.count; v++) {
            AUTO_FREE char *value = experiment_quote(axis->name, axis->values.items[v]);
            printf("%s%s", v ? ", " : "", value);
        }
        putchar('\n');
    }
    print_choices(resolved);
    AUTO_FREE char *span = text_from_span(expected_seconds(resolved, emulated));
    printf("\nconfigurations: %zu\nboots: %zu\nruns:  %zu\nloads: %zu\ntime:  about %s%s\n",
           plan->cell_count, plan->boot_count, plan->run_count, plan->load_count, span,
           box_counts(&resolved->box) ? ", counted"
           : emulated                 ? ", emulated"
                                      : "");
    const struct fields *box = &resolved->box.values;
    printf("box:   %s", fields_get(box, "name"));
    if (fields_get(box, "cpus"))
        printf(", %s CPUs", fields_get(box, "cpus"));
    if (fields_get(box, "memory"))
        printf(", %s of memory", fields_get(box, "memory"));
    putchar('\n');
    if (resolved->oldest_kernel)
        printf("oldest kernel: %s\n", resolved->oldest_kernel);
    AUTO_FREE char *list = strings_join(builds, ", ");
    if (builds->count)
        printf("built first, unless cached: %s\n", list);
}

static void print_json(const struct resolved_plan *resolved, const struct strings *builds,
                       bool emulated)
{
    const struct plan *plan = &resolved->plan;
    json_t *axes = json_object();
    json_t *chosen = json_object();
    FOR_EACH (axis, resolved->experiment.axes, resolved->experiment.axis_count) {
        if (axis->in_matrix)
            json_object_set_new(axes, axis->name, json_texts(&axis->values));
        if (axis->reason)
            json_object_set_new(
                chosen, axis->name,
                json_pack("{s:s s:s}", "value", axis->values.items[0], "reason", axis->reason));
    }
    json_auto_t *root = json_pack(
        "{s:i s:o s:I s:I s:I s:I s:I s:b s:o s:o s:o}", "version", PLAN_FORMAT_VERSION, "axes",
        axes, "cells", (json_int_t)plan->cell_count, "boots", (json_int_t)plan->boot_count, "runs",
        (json_int_t)plan->run_count, "loads", (json_int_t)plan->load_count, "seconds",
        (json_int_t)expected_seconds(resolved, emulated), "emulated", emulated, "builds",
        json_texts(builds), "problems", json_texts(&resolved->diagnostics.problems), "warnings",
        json_texts(&resolved->diagnostics.warnings));
    json_object_set_new(root, "counted", json_boolean(box_counts(&resolved->box)));
    json_object_set_new(root, "chosen", chosen);
    json_object_set_new(root, "oldest_kernel", json_text(resolved->oldest_kernel));
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
}

static struct error *run_plan(const struct call *call)
{
    size_t format = 0;
    TRY(call_choice(call, "format", "text json", &format));
    AUTO(run_options) options = {0};
    AUTO(resolved_plan) resolved = {0};
    AUTO(strings) builds = {0};
    run_options_from_call(call, &options);
    preflight_plan(&resolved, &options, NULL);
    accelerator_guess(&resolved.box);
    preflight_fit(&resolved);
    FOR_EACH_ARTIFACT (artifact, &resolved.artifacts)
        if (artifact->has_recipe)
            strings_addf(&builds, "%s %s", artifact_kind_names[artifact->kind], artifact->name);
    (format == 0 ? print_text : print_json)(
        &resolved, &builds, fields_equal(&resolved.box.values, "accelerator", "tcg"));
    fflush(stdout);
    return preflight_report(&resolved);
}

const struct command plan_command = {
    .name = "plan",
    .summary = "show what an experiment would do, and what is wrong with it",
    .arguments = "[EXPERIMENT] [--set NAME=VALUE]... [--box FILE] [--quick] [--format text|json]",
    .description = "EXPERIMENT is a file, or the name of an experiment that comes with pgboot.\n"
                   "Nothing is built or booted. The exit status is 2 if there are problems.",
    .example = "pgboot plan kernel-4.3 --box big.ini",
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            RUN_OPTIONS,
            {"format", 0, "FORMAT", "text (the default) or json"},
            {0},
        },
    .run = run_plan,
};
