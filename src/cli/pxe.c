/* pgboot pxe */
#include "box/netboot/boot_list.h"
#include "box/netboot/boot_root.h"
#include "box/netboot/dnsmasq.h"
#include "cli/run_options.h"
#include "deploy/boot_export.h"
#include "host/notice.h"
#include "host/workdir.h"
#include "preflight/box_reader.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/table.h"
#include "util/text.h"

#include <stdio.h>

static bool has(const struct call *call, const char *option)
{
    return fields_get(&call->options, option);
}

static bool wants_serving(const struct call *call)
{
    return has(call, "serve") || has(call, "interface");
}

static struct error *problems_error(const struct strings *problems)
{
    AUTO_FREE char *text = strings_join(problems, "\n  ");
    return problems->count ? error_input("%s", text) : NULL;
}

/* Reads the box file, if any. Options override its keys. */
static struct error *read_box(const struct call *call, struct box *box)
{
    static const char *const names[] = {"root", "mac",       "loader", "architecture", "firmware",
                                        "url",  "interface", "cpus",   "console"};
    AUTO(strings) problems = {0};
    if (has(call, "box"))
        box_read(box, fields_get(&call->options, "box"), call_encoding(call), &problems);
    TRY(problems_error(&problems));
    AUTO(box) options = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = fields_get(&call->options, names[i]);
        bool console = text_equal(names[i], "console");
        if (value)
            TRY(error_wrap(box_set(&options, console ? "console" : "box",
                                   console ? "device" : names[i], value, "."),
                           "--%s", names[i]));
    }
    fields_merge(&box->values, &options.values);
    if (!wants_serving(call))
        fields_remove(&box->values, "interface");
    if (!fields_get(&box->values, "root"))
        return error_input("give the TFTP or HTTP root directory with --root DIR");
    if (!fields_get(&box->values, "mac"))
        return error_input("give the box's MAC address with --mac ADDRESS");
    return NULL;
}

static struct error *check_box(const struct box *box)
{
    AUTO(strings) problems = {0};
    if (netboot_check(box, &problems))
        dnsmasq_check(box, &problems);
    return problems_error(&problems);
}

static struct error *stage_boots(const struct box *box, const struct boot_export *export,
                                 struct boot_list *list)
{
    const struct plan *plan = &export->resolved.plan;
    if (plan->boot_count > NETBOOT_LIST_MAX_BOOTS)
        return error_input("the experiment has %zu boots, and the limit for one list is %d",
                           plan->boot_count, NETBOOT_LIST_MAX_BOOTS);
    AUTO(fields) stored = {0};
    for (size_t i = 0; i < plan->boot_count; i++) {
        if (interrupted())
            return error_failed("interrupted");
        AUTO(payload) payload = {0};
        TRY(boot_export_pack(export, i, fields_get(&list->header, "after"), &payload));
        struct launch launch = payload_launch(&payload);
        struct fields *row = rows_add(&list->boots);
        TRY(netboot_stage(box, &launch, &stored, row));
        const struct fields *settings = &plan->boots[i].runs[0].cell->settings;
        fields_set(row, "kernel_name", fields_get(settings, "kernel"));
        fields_set(row, "own_cmdline", fields_get_or(settings, "cmdline", ""));
        fields_setf(row, "round", "%d", plan->boots[i].round);
        fields_setf(row, "runs", "%zu", plan->boots[i].run_count);
    }
    return NULL;
}

static struct error *write_boots(const struct call *call, struct box *box)
{
    static const char *const endings[] = {"poweroff", "reboot", "halt"};
    size_t ending = 0;
    TRY(call_choice(call, "after", "poweroff reboot halt", &ending));
    AUTO(boot_list) list = {0};
    fields_set(&list.header, "after",
               wants_serving(call) && !has(call, "after") ? "reboot" : endings[ending]);
    AUTO(run_options) options = {0};
    run_options_from_call(call, &options);
    AUTO(boot_export) export = {0};
    TRY(boot_export_open(&export, &options, box));
    /* It may come from the kernels, and decides which loaders there are. */
    box_default_architecture(box, box_architecture(&export.resolved.box));
    TRY(check_box(box));

    AUTO(strings) before = {0};
    AUTO_FREE char *folder = netboot_folder(box);
    if (dir_exists(folder))
        TRY(dir_list(folder, &before));
    struct error *error = stage_boots(box, &export, &list);
    if (!error)
        return boot_list_install(box, &list);
    error_ignore(boot_root_prune(folder, &before), "--clear removes what is left");
    return error;
}

static struct error *choose_boot(const struct call *call, const struct box *box,
                                 struct boot_list *list)
{
    size_t count = list->boots.count;
    if (has(call, "next"))
        return boot_list_choose(box, list, MIN_OF(list->next + 1, count));
    int64_t number = fields_get_int(&call->options, "boot", 0);
    if (number < 1 || (size_t)number > count)
        return error_input("--boot takes a number from 1 to %zu, not \"%s\"", count,
                           fields_get(&call->options, "boot"));
    return boot_list_choose(box, list, (size_t)number - 1);
}

static void print_list(const struct box *box, const struct boot_list *list)
{
    static const char *const columns[] = {"round", "kernel_name", "runs", "own_cmdline"};
    AUTO(table) table = {0};
    strings_add_all(table_add_row(&table), "", "boot", "round", "kernel", "runs", "cmdline", NULL);
    for (size_t i = 0; i < list->boots.count; i++) {
        struct strings *row = table_add_row(&table);
        strings_add(row, i == list->next ? "next" : "");
        strings_addf(row, "%zu", i + 1);
        for (size_t j = 0; j < COUNT_OF(columns); j++)
            strings_add(row, fields_get_or(&list->boots.items[i], columns[j], ""));
    }
    AUTO(buf) text = {0};
    table_format(&table, &text);
    fputs(buf_text(&text), stdout);
    fflush(stdout);
    AUTO_FREE char *menu = netboot_menu_path(box);
    if (list->next == list->boots.count)
        notice("no boot is left: the box boots as it did before; --clear removes the files");
    else if (netboot_is_pointed(box))
        notice("the box's menu is %s", menu);
    else
        notice("for now the box boots as it did before; continue with --serve or --boot %zu",
               list->next + 1);
}

static struct error *serve(const struct box *box, struct boot_list *list)
{
    if (list->next == list->boots.count)
        return error_input("there is no boot left to serve; start again with --boot 1");
    if (!fields_equal(&list->header, "after", "reboot") && list->boots.count > 1)
        notice_warning("these boots were written without --after reboot, so you have to start the "
                       "box for each");
    AUTO(workdir) work = {0};
    TRY(workdir_open(&work));
    return boot_list_serve(box, list, work.path);
}

static struct error *clear(const struct box *box)
{
    AUTO(strings) problems = {0};
    boot_root_check(fields_get(&box->values, "root"), &problems);
    TRY(problems_error(&problems));
    AUTO_FREE char *folder = netboot_folder(box);
    bool had_boots = dir_exists(folder);
    TRY(netboot_release(box));
    notice(had_boots ? "%s has its own menu back, or else one that boots its disk"
                     : "the root contained no boots for %s",
           netboot_mac(box).colons);
    return NULL;
}

static struct error *check_usage(const struct call *call, bool defines_boots, bool chooses)
{
    if (has(call, "next") && (has(call, "boot") || defines_boots))
        return error_input("--next advances through the boots already written, so it cannot be "
                           "combined with --boot or an experiment");
    if ((has(call, "clear") || has(call, "list")) &&
        (defines_boots || chooses || wants_serving(call) ||
         has(call, "clear") == has(call, "list")))
        return error_input("--%s takes only the options that identify the box",
                           has(call, "clear") ? "clear" : "list");
    return NULL;
}

static struct error *run_pxe(const struct call *call)
{
    bool defines_boots = call->arguments.count || has(call, "set") || has(call, "quick") ||
                         has(call, "after") || has(call, "console") || has(call, "cpus");
    bool chooses = has(call, "next") || has(call, "boot");
    TRY(check_usage(call, defines_boots, chooses));
    AUTO(box) box = {0};
    TRY(read_box(call, &box));
    AUTO_CLOSE int lock = -1;
    if (!has(call, "list"))
        TRY(netboot_lock(&box, &lock));
    interrupt_catch();
    if (has(call, "clear"))
        return clear(&box);
    bool writes = defines_boots || (!chooses && !has(call, "list") && !boot_list_exists(&box));
    if (writes) {
        TRY(check_box(&box));
        TRY(write_boots(call, &box));
    }
    AUTO(boot_list) list = {0};
    TRY(boot_list_read(&box, &list));
    boot_list_complete_box(&list, &box);
    if (chooses || wants_serving(call))
        TRY(check_box(&box));
    if (chooses)
        TRY(choose_boot(call, &box, &list));
    else if (wants_serving(call))
        TRY(boot_list_choose(&box, &list, list.next));
    print_list(&box, &list);
    if (writes && netboot_loader(&box)->hook && !fields_get(&box.values, "interface"))
        notice("your own %s script needs this as its first command:\n  %s",
               netboot_loader(&box)->name, netboot_loader(&box)->hook);
    return wants_serving(call) ? serve(&box, &list) : NULL;
}

const struct command pxe_command = {
    .name = "pxe",
    .summary = "write an experiment's boots into a TFTP or HTTP root, for a box that you reset",
    .arguments = "[EXPERIMENT] --root DIR --mac ADDRESS [OPTION]...",
    .description = "Writes every boot, and points the box's menu at the first. Log the box's\n"
                   "console, and pass it to `pgboot collect`. Without an EXPERIMENT or --set, it\n"
                   "works on the boots that were written before. A box file can replace the\n"
                   "options from --root to --cpus. To have pgboot reset the box, use `pgboot run`.",
    .example = "pgboot pxe study.ini --root /srv/tftp --mac 52:54:00:12:34:56\n"
               "pgboot pxe --root /srv/tftp --mac 52:54:00:12:34:56 --next\n"
               "sudo pgboot pxe --box box7.ini --interface eth1\n"
               "pgboot pxe --box box7.ini --clear",
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"set", 0, "NAME=VALUE", "set or replace a setting; commas make an axis"},
            {"quick", 0, NULL, "shrink the experiment to a smoke test"},
            {"after", 0, "WHAT", "a boot ends with poweroff, halt or (if serving) reboot"},
            {"box", 0, "FILE", "the box file"},
            {"root", 0, "DIR", "the directory that the boot server serves"},
            {"mac", 0, "ADDRESS", "MAC address of the network card that boots"},
            {"loader", 0, "NAME", "pxelinux (the default), ipxe or grub"},
            {"architecture", 0, "NAME", "x86-64 or arm64; by default the kernels'"},
            {"firmware", 0, "KIND", "bios (the default on x86-64) or uefi"},
            {"url", 0, "URL", "the URL of the root, to fetch files over HTTP"},
            {"console", 0, "DEVICE", "the guest's console; by default the first serial port"},
            {"cpus", 0, "N", "how many CPUs the box has"},
            {"list", 0, NULL, "show the boots, and which is next"},
            {"next", 0, NULL, "point the menu at the boot after this one"},
            {"boot", 0, "N", "point the menu at boot N"},
            {"serve", 0, NULL, "keep running; advance when the box has fetched a boot"},
            {"interface", 0, "NAME", "like --serve, and act as boot server on this interface"},
            {"clear", 0, NULL, "remove the boots; the box boots as it did before"},
            ENCODING_OPTION,
            {0},
        },
    .run = run_pxe,
};
