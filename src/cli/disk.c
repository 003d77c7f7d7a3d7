/* pgboot disk */
#include "cli/run_options.h"
#include "deploy/standalone.h"
#include "format/partition_log.h"
#include "image/marking.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static struct error *run_format(const struct call *call)
{
    static const char *const roles[] = {PARTITION_LOG_ROLE, "data", "wal", "none"};
    static const char *const meanings[] = {"keeps the records of every boot that finds it",
                                           "is erased by each run with storage = disk",
                                           "is erased by each run with wal_disk = yes",
                                           "is no longer written by pgboot"};
    const char *path = call->arguments.items[0];
    const char *size = fields_get(&call->options, "size");
    size_t role = 0;
    int64_t bytes = 0;
    TRY(call_choice(call, "role", "results data wal none", &role));
    if (size && (!text_to_size(size, &bytes) || bytes < 1))
        return error_input("--size takes a size such as 64MB, not \"%s\"", size);
    TRY(marking_apply(path, roles[role], fields_get(&call->options, "erase"), &bytes));
    printf("%s (%" PRId64 " MB) %s\n", path, bytes >> 20, meanings[role]);
    return NULL;
}

static struct error *run_build(const struct call *call)
{
    const char *path = fields_get_or(&call->options, "output", "");
    struct stat info;
    if (!*path)
        return error_input("disk build needs -o FILE, the image to write");
    bool exists = stat(path, &info) == 0;
    if (exists && !S_ISREG(info.st_mode))
        return error_input("%s is not a regular file; build an image, and copy that to the disk",
                           path);
    if (exists && !fields_get(&call->options, "erase"))
        return error_input("%s exists, and may contain results; to replace it, add --erase", path);
    AUTO(run_options) options = {0};
    AUTO(buf) advice = {0};
    run_options_from_call(call, &options);
    TRY(standalone_build(&options, path, &advice));
    fputs(buf_text(&advice), stdout);
    return NULL;
}

static const struct command format_command = {
    .name = "format",
    .summary = "mark a partition, disk or file for pgboot's results, data or WAL",
    .arguments = "PARTITION|DISK|FILE [--role results|data|wal|none] [--size SIZE] [--erase]",
    .description = "A guest finds it by its mark. A target that is mounted or in use is refused,\n"
                   "and so is one that contains data or results, unless --erase is given.",
    .example = "sudo pgboot disk format /dev/sdb2\n"
               "sudo pgboot disk format /dev/nvme1n1 --role data --erase\n"
               "pgboot disk format results.img --size 64MB",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"role", 0, "ROLE", "results (the default), data or wal; none removes the mark"},
            {"size", 0, "SIZE", "create a file of this size"},
            {"erase", 0, NULL, "destroy any data on it"},
            {0},
        },
    .run = run_format,
};

static const struct command build_command = {
    .name = "build",
    .summary = "make a disk that boots and runs an experiment by itself",
    .arguments = "[EXPERIMENT] [--set NAME=VALUE]... [--box FILE] [--quick] -o FILE",
    .description =
        "The machine needs no network and no serial line. The disk boots under BIOS and\n"
        "UEFI, continues after a kernel panic, and powers the machine off at the\n"
        "end. `pgboot collect` reads the results from it.",
    .example = "pgboot disk build experiments/kernel-4.3.ini -o usb.img",
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            EXPERIMENT_OPTIONS,
            {"output", 'o', "FILE", "the image to write"},
            {"erase", 0, NULL, "replace the file if it exists"},
            {0},
        },
    .run = run_build,
};

const struct command disk_command = {
    .name = "disk",
    .summary = "mark disks for results or storage, or make one that runs an experiment",
    .example = "pgboot disk format results.img --size 64MB\npgboot disk build --quick -o usb.img",
    .subcommands = (const struct command *const[]){&format_command, &build_command, NULL},
};
