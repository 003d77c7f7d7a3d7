/* The parts of init that can run on the host, against a made-up /proc and /sys. */
#include "tests/unit/support.h"

#include "init/base/job_load.h"
#include "init/base/topology.h"
#include "init/machine/machine.h"
#include "init/machine/tuning.h"
#include "init/pid1/record_log.h"
#include "init/worker/health.h"
#include "init/workload/client.h"
#include "util/file.h"
#include "util/sha256.h"
#include "util/text.h"

#include <string.h>
#include <unistd.h>

static void put(const char *text, const char *format, ...) PRINTF_LIKE(2, 3);
static void put(const char *text, const char *format, ...)
{
    AUTO(buf) path = {0};
    va_list args;
    va_start(args, format);
    buf_add_text(&path, "root");
    buf_vprintf(&path, format, args);
    va_end(args);
    scratch_file(path.data, text);
}

static void check_file(const char *path, const char *expected)
{
    AUTO_FREE char *text = file_read_value("%s%s", scratch_path("root"), path);
    assert_string_equal(text, expected);
}

/* Two sockets of two cores with two threads, numbered across the sockets as some firmware does. */
static int make_root(void **state)
{
    (void)state;
    AUTO(buf) stat = {0};
    buf_add_text(&stat, "cpu  1 2 3\n");
    for (int cpu = 0; cpu < 8; cpu++) {
        buf_printf(&stat, "cpu%d 1 2 3\n", cpu);
        put(cpu % 2 ? "1\n" : "0\n", "/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
            cpu);
        put(cpu / 2 % 2 ? "1\n" : "0\n", "/sys/devices/system/cpu/cpu%d/topology/core_id", cpu);
        put("powersave\n", "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu);
    }
    put(stat.data, "/proc/stat");
    put("processor\t: 0\nmodel name\t: Some CPU\nmicrocode\t: 0x71a\n\nmodel name\t: x\n",
        "/proc/cpuinfo");
    put("60\n", "/proc/sys/vm/swappiness");
    put("500000\n", "/proc/sys/kernel/sched_migration_cost");
    put("1 2\t3\n", "/proc/sys/fs/file-nr");
    put("always [madvise] never\n", "/sys/kernel/mm/transparent_hugepage/enabled");
    put("Mitigation: PTI\n", "/sys/devices/system/cpu/vulnerabilities/meltdown");
    return 0;
}

TEST(a_count_of_cpus_takes_whole_sockets_first_and_siblings_last)
{
    static const char *const cases[][2] = {
        {"2", "0,2"}, {"4", "0-3"}, {"6", "0-4,6"}, {"all", "0-7"}, {"1-2,7", "1-2,7"}};
    AUTO(topology) topology = topology_read(scratch_path("root"));
    struct cpulist chosen;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(topology_choose(&topology, cases[i][0], true, &chosen));
        AUTO_FREE char *list = cpulist_format(&chosen);
        assert_string_equal(list, cases[i][1]);
    }
    assert_fails(topology_choose(&topology, "9", true, &chosen), "only the CPUs 0-7");
    assert_fails(topology_choose(&topology, "0-4", false, &chosen), "0-3 without SMT");
}

static struct error *tune(const char *line, struct knobs *knobs)
{
    AUTO(fields) settings = {0};
    assert_ok(fields_decode(&settings, line));
    struct run_settings parsed = run_settings_parse(&settings);
    return tuning_apply(scratch_path("root"), &parsed, &(struct strings){0}, knobs);
}

TEST(knobs_are_written_read_back_and_undone)
{
    AUTO(knobs) knobs = {0};
    assert_ok(tune(
        "governor=performance sysctl.vm.swappiness=10 sysctl.vm.none=1 optional=sysctl.vm.none "
        "sysctl.kernel.sched_migration_cost_ns|kernel.sched_migration_cost=5000000",
        &knobs));
    check_file("/sys/devices/system/cpu/cpu7/cpufreq/scaling_governor", "performance");
    check_file("/proc/sys/kernel/sched_migration_cost", "5000000");
    assert_string_equal(fields_get(&knobs.facts, "knob.sysctl.vm.swappiness"), "10");
    assert_int_equal(knobs.skipped.count, 1);
    assert_string_equal(knobs.skipped.items[0], "sysctl.vm.none");
    assert_ok(knobs_undo(&knobs));
    check_file("/sys/devices/system/cpu/cpu7/cpufreq/scaling_governor", "powersave");
    check_file("/proc/sys/vm/swappiness", "60");
}

TEST(a_knob_that_is_missing_or_reads_back_wrong_fails_by_name)
{
    AUTO(knobs) knobs = {0};
    assert_fails(tune("sysctl.vm.none=1", &knobs),
                 "cannot set sysctl.vm.none = 1: this kernel has no");
    assert_fails(tune("cpus=2", &knobs), "cannot set cpus = 2: CPU 1 does not go offline");
    assert_int_equal(symlink("/dev/null", scratch_path("root/sys/deaf")), 0);
    assert_fails(tune("sysfs.deaf=1", &knobs), "reads back as \"\"");
}

TEST(facts_are_read_and_what_is_missing_is_absent)
{
    AUTO(fields) facts = {0};
    machine_read_facts(scratch_path("root"), &facts);
    assert_string_equal(fields_get(&facts, "cpu.model"), "Some CPU");
    assert_string_equal(fields_get(&facts, "cpu.microcode"), "0x71a");
    assert_string_equal(fields_get(&facts, "cpu.sockets"), "2");
    assert_string_equal(fields_get(&facts, "cpu.cores"), "4");
    assert_string_equal(fields_get(&facts, "thp.enabled"), "madvise");
    assert_string_equal(fields_get(&facts, "mitigation.meltdown"), "Mitigation: PTI");
    assert_string_equal(fields_get(&facts, "sysctl.vm.swappiness"), "60");
    assert_null(fields_get(&facts, "sysctl.fs.file-nr"));
    assert_null(fields_get(&facts, "clock.source"));
}

static struct error *load_job(const char *root, const char *cmdline, struct job *job)
{
    AUTO(strings) words = {0};
    strings_split_quoted(&words, cmdline, "\"");
    job_free(job);
    return job_load(scratch_path(root), &words, job);
}

TEST(the_command_line_overrides_the_job_and_a_wrong_job_is_an_error)
{
    static const char text[] = "pgboot-job 1\nsettings scale=3\nrun key=a set.clients=1\n";
    scratch_file("with" JOB_PATH, text);
    struct digest digest = sha256_of(text, strlen(text));
    AUTO_FREE char *cmdline =
        xformat("quiet pgboot.job=%.16s pgboot.clients=32 pgboot.pg.x=\"a b\"", digest.hex);
    AUTO(job) job = {0};
    AUTO(fields) settings = {0};
    assert_ok(load_job("with", cmdline, &job));
    job_run_settings(&job, &job.runs.items[0], &settings);
    assert_string_equal(fields_get(&settings, "clients"), "32");
    assert_string_equal(fields_get(&settings, "scale"), "3");
    assert_string_equal(fields_get(&settings, "pg.x"), "a b");

    assert_fails(load_job("with", "pgboot.job=0123456789abcdef", &job), "it is stale");
    assert_fails(load_job("without", cmdline, &job), "the job is missing");
    assert_fails(load_job("without", "pgboot.cleints=2", &job), "did you mean \"clients\"?");
    assert_ok(load_job("without", "pgboot.runs=3", &job));
    assert_int_equal(job.runs.count, 3);
    assert_string_equal(fields_get(&job.settings, "workload"), "select-only");
}

static void pass_time(struct health *health, bool running, const char *text, int64_t taint,
                      struct fields *facts)
{
    AUTO(klog) log = {.taint = taint};
    AUTO_FREE char *copy = xstrdup(text);
    klog_scan(&log, copy);
    if (running)
        health_after_run(health, &log);
    else
        health_before_run(health, &log, facts);
}

TEST(a_warning_flags_runs_only_once_they_have_begun)
{
    static const char warning[] =
        "<4>[ 1.0] WARNING: CPU: 0 PID: 1 at fs/x.c:1\n<4>[ 1.0] Call Trace:\n";
    AUTO(health) health = {0};
    AUTO(fields) facts = {0};
    pass_time(&health, false, warning, 512, &facts);
    pass_time(&health, true, "<6>[ 2.0] clocksource: Switched to tsc\n", 512, &facts);
    assert_int_equal(health.status, RUN_OK);
    assert_contains(fields_get(&facts, "kernel.early_warning"), "fs/x.c:1");
    pass_time(&health, true, warning, 512, &facts);
    pass_time(&health, true, "", 512, &facts);
    assert_int_equal(health.status, RUN_KERNEL_WARNING);
    assert_string_equal(health.cause,
                        "the kernel logged: [ 1.0] WARNING: CPU: 0 PID: 1 at fs/x.c:1");
}

static void assert_diagnosis(enum step step, struct error *error, const char *status)
{
    AUTO(fields) outcome = {0};
    health_diagnose(&(struct symptoms){.step = step, .error = error, .server_log = ""}, &outcome);
    assert_string_equal(fields_get(&outcome, "status"), status);
    error_free(error);
}

TEST(a_failure_gets_its_status_from_the_reason_or_else_from_the_step)
{
    AUTO(knobs) knobs = {0};
    assert_diagnosis(STEP_TUNE, tune("sysctl.vm.none=1", &knobs), "setting-refused");
    assert_diagnosis(STEP_TUNE, error_failed("cannot set up a disk"), "setup-failed");
    assert_diagnosis(STEP_WARM, error_failed("psql failed"), "load-failed");
    assert_diagnosis(STEP_FOLD, error_failed("the profiler died"), "failed");
    assert_diagnosis(STEP_RUN, error_failed("ERROR: out of memory"), "out-of-memory");
}

TEST(a_latency_log_that_cannot_be_read_is_an_error)
{
    AUTO(pgbench_sample) sample = {0};
    const char *log = scratch_file("logs/latencies.2", "0 1 250 0 1 1\n");
    assert_ok(client_take_latency_logs(scratch_path("logs/latencies*"), &sample));
    assert_int_equal(histogram_count(sample.scripts[0]), 1);

    scratch_file("logs/latencies.2", "0 1 250 0 1 1\n");
    assert_ok(dir_create(scratch_path("logs/latencies.1")));
    assert_fails(client_take_latency_logs(scratch_path("logs/latencies*"), &sample),
                 "latency samples are incomplete");
    assert_false(file_exists(log));
}

static struct buf sent;

static void keep_sent(const char *text)
{
    buf_add_text(&sent, text);
}

static size_t count_sent(const char *words)
{
    size_t count = 0;
    for (const char *at = sent.data; (at = strstr(at, words)); at++)
        count++;
    return count;
}

TEST(results_are_repeated_after_each_run_and_all_records_at_the_end)
{
    AUTO(record_log) records = {.boot = "b", .send = keep_sent};
    AUTO(fields) none = {0};
    record_log_add(&records, "boot", &none);
    record_log_add(&records, "facts", &none);
    for (int i = 0; i < 3; i++)
        record_log_add(&records, "result", &none);
    record_log_end(&records, GUEST_OK);
    record_log_repeat(&records);
    assert_int_equal(count_sent(" b 1 boot "), 5);
    assert_int_equal(count_sent(" b 2 facts "), 2);
    assert_int_equal(count_sent(" b 3 result "), 5);
    assert_int_equal(count_sent(" b 5 result "), 3);
    assert_int_equal(count_sent(" b 6 end "), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_of_cpus_takes_whole_sockets_first_and_siblings_last),
        cmocka_unit_test(knobs_are_written_read_back_and_undone),
        cmocka_unit_test(a_knob_that_is_missing_or_reads_back_wrong_fails_by_name),
        cmocka_unit_test(facts_are_read_and_what_is_missing_is_absent),
        cmocka_unit_test(the_command_line_overrides_the_job_and_a_wrong_job_is_an_error),
        cmocka_unit_test(a_warning_flags_runs_only_once_they_have_begun),
        cmocka_unit_test(a_failure_gets_its_status_from_the_reason_or_else_from_the_step),
        cmocka_unit_test(a_latency_log_that_cannot_be_read_is_an_error),
        cmocka_unit_test(results_are_repeated_after_each_run_and_all_records_at_the_end),
    };
    return cmocka_run_group_tests(tests, make_root, NULL);
}
