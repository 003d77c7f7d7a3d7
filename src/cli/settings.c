/* pgboot settings */
#include "cli/settings.h"

#include "cli/command.h"

#include <stdio.h>

static const char *const scope_titles[] = {
    [SCOPE_CAMPAIGN] = "The campaign",
    [SCOPE_BOOT] = "A change reboots",
    [SCOPE_DATA] = "A change reloads the data",
    [SCOPE_SERVER] = "A change restarts the server",
    [SCOPE_RUN] = "A change applies from the next run",
};

static const char *const type_names[] = {
    [TYPE_TEXT] = "text",
    [TYPE_FILE] = "a path",
    [TYPE_FILE_LIST] = "paths, with commas",
    [TYPE_MIX] = "a path, a mix",
    [TYPE_INITDB] = "options",
    [TYPE_BOOL] = "yes, no",
    [TYPE_CHOICE] = NULL,
    [TYPE_COUNT] = "a count",
    [TYPE_PER_CPU] = "a count, `N*cpus`",
    [TYPE_NUMBER] = "a number",
    [TYPE_DURATION] = "a time",
    [TYPE_SIZE] = "a size",
    [TYPE_CPUS] = "a count, a list",
    [TYPE_CPU_LIST] = "a list of CPUs",
    [TYPE_NUMA] = "`MODE:NODES`",
};

const char settings_introduction[] =
    "A setting has one name: in [experiment files](experiments.md), after `--set`, as\n"
    "`pgboot.NAME=VALUE` on the kernel's command line, and in exported columns. One without a default\n"
    "is left as the system has it. A time is written as `500ms`, `10s`, `5min` or `2h`, a size as\n"
    "`128kB` or `10GB`, a list as `\"0-15,32-47\"`. A name marked with `?` may be made\n"
    "[optional](experiments.md).\n";

const char *settings_heading(const struct setting *setting)
{
    bool is_first = setting == setting_table || setting->scope != setting[-1].scope;
    return is_first ? scope_titles[setting->scope] : NULL;
}

char *settings_describe_name(const struct setting *setting)
{
    return xformat("`%s%s`%s", setting->name, setting_is_family(setting) ? "NAME" : "",
                   setting->knob ? " ?" : "");
}

char *settings_describe_values(const struct setting *setting)
{
    AUTO(strings) forms = strings_of_split(setting->words ? setting->words : "", " ");
    if (type_names[setting->type])
        strings_add(&forms, type_names[setting->type]);
    return strings_join(&forms, ", ");
}

static void print_row(const struct setting *setting)
{
    AUTO_FREE char *name = settings_describe_name(setting);
    AUTO_FREE char *values = settings_describe_values(setting);
    const char *tick = *setting->otherwise ? "`" : "";
    printf("| %s | %s | %s%s%s | ", name, values, tick, setting->otherwise, tick);
    for (const char *c = setting->help; *c; c++)
        printf("%s%c", *c == '|' ? "\\" : "", *c);
    puts(" |");
}

static struct error *run_settings(const struct call *call)
{
    (void)call;
    printf("# Settings\n\nThis page is the output of `pgboot settings`.\n%s",
           settings_introduction);
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (settings_heading(setting))
            printf("\n## %s\n\n| name | values | default | meaning |\n|---|---|---|---|\n",
                   settings_heading(setting));
        print_row(setting);
    }
    return NULL;
}

const struct command settings_command = {
    .name = "settings",
    .summary = "print the reference of all settings, as Markdown",
    .example = "pgboot settings | grep huge_pages",
    .run = run_settings,
};
