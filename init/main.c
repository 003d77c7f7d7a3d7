/* PID 1: brings the system up, has a worker do the job, reports, and shuts down. */
#include "common/deadline.h"
#include "common/file.h"
#include "common/record.h"
#include "common/text.h"
#include "init/console.h"
#include "init/machine.h"
#include "init/modules.h"
#include "init/orders.h"
#include "init/report.h"
#include "init/supervisor.h"
#include "init/system.h"
#include "init/worker.h"

#include <stdio.h>
#include <unistd.h>

struct boot {
    int64_t started_us;
    struct strings cmdline;
    struct job job;
};

static bool work(int fd, void *context)
{
    const struct boot *boot = context;
    report_open(fd, boot->started_us);
    AUTO_FREE char *terminal = console_terminal(&boot->cmdline);
    return worker_run(&boot->job, terminal);
}

/* Returns what to do with the machine afterwards. */
static const char *run_boot(struct boot *boot)
{
    system_mount();
    AUTO_FREE char *cmdline = file_read_value("/proc/cmdline");
    strings_split_quoted(&boot->cmdline, cmdline ? cmdline : "", "\"");
    console_open(&boot->cmdline);
    console_write("\n");

    AUTO_PTR(error) error = orders_read("", &boot->cmdline, &boot->job);
    AUTO_FREE char *id = record_new_boot_id(fields_get(&boot->job.boot, "launch"));
    AUTO(journal) journal = {.boot = id, .send = console_write};
    AUTO(fields) record = {0};
    job_describe(&boot->job, &record);
    machine_identify(&record);
    journal_add(&journal, "boot", &record);

    const char *status = "bad-job";
    if (error) {
        fields_free(&record);
        fields_set(&record, "status", status);
        fields_set(&record, "error", error->message);
        journal_add(&journal, "error", &record);
    } else {
        status = supervisor_run(&journal, work, boot);
    }
    journal_end(&journal, status);
    console_write("pgboot: done; if this machine stays on, it is safe to switch it off\n");
    console_drain();
    return fields_get_or(&boot->job.boot, "after", "poweroff");
}

int main(int argc, char **argv)
{
    static struct boot boot;
    boot.started_us = clock_now_us();
    if (getpid() == 1)
        system_shut_down(run_boot(&boot));

    /* The kernel runs this program as its modprobe: "/init -q -- NAME". */
    if (argc == 4 && text_equal(argv[2], "--"))
        return modules_load(argv[3]) ? 0 : 1;
    fputs("This is pgboot's init; a kernel starts it as PID 1.\n", stderr);
    return ERROR_INPUT;
}
