#include "init/worker/survey.h"

#include "format/cmdline.h"
#include "init/base/klog.h"
#include "init/base/modules.h"
#include "init/base/step.h"
#include "init/base/supervisor_link.h"
#include "init/base/system.h"
#include "init/machine/cmdline_check.h"
#include "init/machine/cpu_census.h"
#include "init/machine/machine.h"
#include "init/machine/preemption.h"
#include "init/profiler/profiler.h"
#include "model/settings.h"
#include "util/file.h"
#include "util/text.h"

void survey_take(struct survey *survey, const struct job *job)
{
    step_start(STEP_SURVEY);
    struct fields *facts = &survey->facts;
    AUTO_FREE char *cmdline = file_read_value("/proc/cmdline");
    cmdline_parse(cmdline ? cmdline : "", &survey->parameters);
    system_set_common_sysctls("", &survey->parameters);
    modules_load_drivers(facts);
    machine_read_facts("", facts);
    FOR_EACH_FIELD (field, &job->boot)
        if (text_has_word("pin qemu", field->name))
            fields_set(facts, field->name, field->value);

    AUTO_FREE char *text = klog_peek();
    AUTO_FREE char *preempt =
        preemption_find("", text, fields_get(&job->boot, "configured_preempt"));
    if (preempt)
        fields_set(facts, "kernel.preempt", preempt);
    cpu_census_add_facts("", text, facts);
    cmdline_check_boot(&survey->parameters, &(struct cmdline_evidence){"", &job->boot, facts, text},
                       &survey->problems);

    profiler_prepare(job, facts);
    machine_measure_clock(facts);
    AUTO(klog) log = {0};
    klog_read(&log);
    if (log.warning)
        fields_set(facts, "kernel.boot_warning", log.warning);
    supervisor_link_send_facts(facts);
}

static struct error *check_cmdline(struct survey *survey, const char *asked)
{
    AUTO(fields) wanted = {0};
    cmdline_parse(asked ? asked : "", &wanted);
    FOR_EACH_FIELD (parameter, &wanted)
        if (!cmdline_get(&survey->parameters, parameter->name))
            fields_setf(&survey->problems, parameter->name, "%s did not reach the kernel",
                        parameter->name);
    AUTO_FREE char *text = klog_peek();
    cmdline_check_log(&survey->parameters, text, &survey->problems);

    AUTO(strings) sentences = {0};
    FOR_EACH_FIELD (problem, &survey->problems)
        strings_add(&sentences, problem->value);
    AUTO_FREE char *all = strings_join(&sentences, "; ");
    return *all ? error_failed("%s", all) : NULL;
}

struct error *survey_check(struct survey *survey, const struct run_settings *settings,
                           struct knobs *knobs)
{
    struct error *error = check_cmdline(survey, settings->cmdline);
    /* The parameter may be the box's, so the message does not quote the setting. */
    if (settings_is_optional(settings->text, "cmdline"))
        error = knobs_check(knobs, settings->text, "cmdline", error);
    TRY(error_because(REASON_SETTING_REFUSED, error_wrap(error, "cmdline")));
    return cpu_census_check(&survey->facts, &survey->parameters, settings);
}
