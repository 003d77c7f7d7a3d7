/* PID 1: brings the system up, has a worker do the job, reports, and shuts down. */
#include "format/record.h"
#include "init/base/job_load.h"
#include "init/base/modules.h"
#include "init/base/supervisor_link.h"
#include "init/base/system.h"
#include "init/base/watchdog.h"
#include "init/machine/machine.h"
#include "init/pid1/console.h"
#include "init/pid1/partition_writer.h"
#include "init/pid1/supervisor.h"
#include "init/ssh/host_link.h"
#include "init/worker/early_setup.h"
#include "init/worker/worker.h"
#include "model/run_columns.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/text.h"

#include <stdio.h>
#include <unistd.h>

/* Time to read the error, on a standalone box whose screen is the only place that shows it. */
#define SHOW_ERROR_MS 15000

struct boot {
    int64_t started_us;
    struct strings cmdline;
    struct job job;
    enum guest_status refusal; /* why the job must not run, or GUEST_OK */
};

static int work(void *context, int socket)
{
    struct boot *boot = context;
    supervisor_link_open(socket, boot->started_us);
    /* This runs even if the job was refused, so that the error reaches the results partition. */
    AUTO(results_device) partition = {.wanted = fields_get(&boot->job.boot, "results"),
                                      .log.fd = -1};
    if (!early_setup_run(&boot->job, &partition) || boot->refusal != GUEST_OK)
        return 1;
    AUTO_FREE char *terminal = console_terminal(&boot->cmdline);
    if (!worker_run(&boot->job, terminal))
        return 1;
    early_setup_finish(&boot->job, &partition);
    return 0;
}

/* Sends the boot record, then an error record if the job must not run. Frees error. */
static void send_boot_record(struct boot *boot, struct record_log *records, struct error *error)
{
    AUTO(fields) record = {0};
    job_describe(&boot->job, &record);
    machine_identify(&record);
    record_log_add(records, "boot", &record);

    enum guest_status status = error ? GUEST_BAD_JOB : GUEST_WRONG_KERNEL;
    if (!error)
        error = job_load_check_kernel(
            "", &boot->job, fields_get_or(&record, run_column_name(COLUMN_KERNEL_RELEASE), ""));
    if (!error)
        return;
    boot->refusal = status;
    fields_free(&record);
    guest_status_describe(status, error->message, &record);
    record_log_add(records, "error", &record);
    error_free(error);
}

static void send_text(const char *text)
{
    console_write(text);
    host_link_write(text);
}

/* The command line counts even if the job is lost: a rented machine must not power off. */
static enum shutdown_kind choose_end(const struct boot *boot)
{
    enum shutdown_kind after = SHUTDOWN_POWEROFF;
    system_parse_shutdown(fields_get(&boot->job.boot, "after"), &after);
    for (size_t i = 0; i < boot->cmdline.count; i++)
        system_parse_shutdown(text_after(boot->cmdline.items[i], "pgboot.after="), &after);
    return host_link_is_open() ? host_link_await_end() : after;
}

/* Returns what to do with the machine afterwards. */
static enum shutdown_kind run_boot(struct boot *boot)
{
    system_mount();
    AUTO_FREE char *cmdline = file_read_value("/proc/cmdline");
    strings_split_quoted(&boot->cmdline, cmdline ? cmdline : "", "\"");
    watchdog_reboot_on_panic(&boot->cmdline);
    console_open(&boot->cmdline);
    console_write("\n");
    host_link_open();

    struct error *error = job_load("", &boot->cmdline, &boot->job);
    const struct fields *options = &boot->job.boot;
    AUTO_FREE char *id = record_new_boot_id(fields_get(options, "launch"));
    AUTO(record_log) records = {.boot = id, .send = send_text, .show = console_show};
    send_boot_record(boot, &records, error);
    partition_writer_start(fields_get(options, "results"));
    watchdog_set_limit(job_load_watchdog_ms(&boot->job));
    enum guest_status status = supervisor_run(&records, work, boot);
    status = boot->refusal != GUEST_OK ? boot->refusal : status;
    if (status == GUEST_OK)
        host_link_offer_kexec();

    /* Writing to the partition can add a record of its own, which should precede the end record. */
    partition_writer_sync(&records);
    record_log_end(&records, status);
    partition_writer_sync(&records);
    record_log_repeat(&records);
    console_write("pgboot: done; if this machine stays on, it is safe to switch it off\n");
    console_drain();
    if (fields_get(options, "position") && status != GUEST_OK)
        clock_sleep_ms(SHOW_ERROR_MS);
    enum shutdown_kind after = choose_end(boot);
    watchdog_release(after);
    return after;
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
