/* LAVA's logs and jobs. tests/full/lava.bats gives the jobs to LAVA's own validator. */
#include "tests/unit/support.h"

#include "box/box.h"
#include "box/lava/lava_device.h"
#include "box/lava/lava_job.h"
#include "box/lava/lava_log.h"
#include "format/record.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY(level, message)                                                                      \
    "- {\"dt\": \"2026-01-01T00:00:00.000000\", \"lvl\": \"" level "\", \"msg\": " message "}\n"

TEST(the_console_is_extracted_wherever_the_log_is_split)
{
    static const char text[] = ENTRY("info", "\"start: 1 deploy\"")
        ENTRY("target", "\"caf\\xE9\\t\\e[0m \\\\\\\"a\\\\\\\"\"") "no: [yaml\n" ENTRY(
            "results", "{\"case\": \"download\", \"size\": !!int \"5\"}")
            ENTRY("feedback", "\"pgboot: summary\"") ENTRY(
                "results",
                "{\"case\": \"job\", \"error_msg\": \"no power\", \"error_type\": \"Infrastructure\"}");
    for (size_t cut = 0; cut < sizeof(text); cut++) {
        AUTO(lava_log) log = {0};
        AUTO(buf) console = {0};
        lava_log_feed(&log, text, cut, &console);
        const char *rest = text;
        for (size_t line = 0; line < log.lines; line++)
            rest = strchr(rest, '\n') + 1;
        lava_log_feed(&log, rest, strlen(rest), &console);
        assert_string_equal(buf_text(&console), "caf\xc3\xa9\t\033[0m \"a\"\npgboot: summary\n");
        assert_int_equal(log.lines, 6);
        assert_true(log.has_output && log.ended);
        assert_string_equal(log.error_type, "Infrastructure");
        assert_string_equal(log.error, "no power");
    }
}

TEST(an_endlessly_nested_entry_is_skipped)
{
    AUTO(buf) text = {0};
    AUTO(lava_log) log = {0};
    AUTO(buf) console = {0};
    buf_add_text(&text, "- ");
    while (text.length < 1 << 20)
        buf_add_char(&text, '[');
    buf_add_text(&text, "\n" ENTRY("target", "\"next\""));
    lava_log_feed(&log, text.data, text.length, &console);
    assert_string_equal(buf_text(&console), "next\n");
}

TEST(a_record_survives_dispatchers_that_escape_quotes_and_those_that_do_not)
{
    AUTO(buf) record = {0};
    record_format(&(struct record){"6b2e366d7e98-84cd11b1", false, 1, "facts", "a=\"b\\\"c\""},
                  &record);
    for (int escapes = 0; escapes < 2; escapes++) {
        AUTO(buf) entry = {0};
        buf_add_text(&entry, "- {\"lvl\": \"target\", \"msg\": \"");
        for (const char *c = record.data; *c; c++)
            buf_printf(&entry, "%s%s%c", escapes && *c == '"' ? "\\\\" : "",
                       strchr("\\\"", *c) ? "\\" : "", *c);
        buf_add_text(&entry, "\"}\n");
        AUTO(lava_log) log = {0};
        AUTO(buf) console = {0};
        lava_log_feed(&log, entry.data, entry.length, &console);
        AUTO_FREE char *expected = xformat("%s\n", record.data);
        assert_string_equal(buf_text(&console), expected);
    }
}

TEST(a_command_line_is_quoted_or_refused)
{
    static const char *const cases[][2] = {
        {"qemu", "-append 'a=$b ; #c'"},
        {"ipxe", "{KERNEL} ${pgboot-initrd} a=$b ${pgboot-none}; ${pgboot-none}#c\""},
        {"grub", "{KERNEL} 'a=$b' ';' '#c'\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(box) box = {0};
        assert_ok(box_set(&box, "box", "kind", "lava", "."));
        assert_ok(box_set(&box, "lava", "device_type", "x", "."));
        assert_ok(box_set(&box, "lava", "method", cases[i][0], "."));
        box_complete(&box, NULL);
        struct lava_boot boot = {
            {.url = "http://h/k"}, {.url = "http://h/i"}, "a=$b ; #c", 60, NULL};
        assert_ok(lava_check_cmdline(&box, boot.cmdline, 2047));
        AUTO_FREE char *job = lava_job_format(&box, &boot);
        assert_contains(job, cases[i][1]);
        assert_fails(lava_check_cmdline(&box, "a={SERVER_IP}", 2047), "placeholders");
        assert_fails(lava_check_cmdline(&box, "caf\xe9", 2047), "UTF-8");
        if (!lava_is_qemu(&box))
            assert_fails(lava_check_cmdline(&box, "a\nreboot", 2047), "printable ASCII");
    }
}

TEST(only_the_labs_network_commands_are_taken)
{
    AUTO(buf) dictionary = {0};
    AUTO(buf) commands = {0};
    buf_add_text(
        &dictionary,
        "actions: {boot: {methods: {grub: {ramdisk: {commands: [insmod efinet, clear,\n"
        "  net_bootp efinet3, \"net_x\\nreboot\", 'linux /{KERNEL} ip=dhcp', net_late]}}}}}");
    lava_device_network(&dictionary, "ipxe", &commands);
    assert_int_equal(commands.length, 0);
    lava_device_network(&dictionary, "grub", &commands);
    assert_string_equal(buf_text(&commands), "insmod efinet\nnet_bootp efinet3\n");
}

TEST(an_arm64_job_suits_lavas_device_types)
{
    static const char *const cases[][3] = {
        {"qemu", NULL, "\"cpu\": \"neoverse-n1\""},
        {"qemu-aarch64", "yes", ",accel=kvm\""},
        {"thunderx2", NULL, "\"net_bootp efinet3\",\n          \"linux "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(box) box = {0};
        assert_ok(box_set(&box, "box", "kind", "lava", "."));
        assert_ok(box_set(&box, "box", "architecture", "arm64", "."));
        assert_ok(box_set(&box, "lava", "device_type", cases[i][0], "."));
        if (cases[i][1])
            assert_ok(box_set(&box, "lava", "kvm", cases[i][1], "."));
        box_complete(&box, NULL);
        AUTO_FREE char *cmdline = box_cmdline(&box);
        struct lava_boot boot = {{.url = "k"}, {.url = "i"}, cmdline, 60, "net_bootp efinet3\n"};
        AUTO_FREE char *job = lava_job_format(&box, &boot);
        assert_contains(job, cases[i][2]);
        assert_contains(job, "console=ttyAMA0");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_console_is_extracted_wherever_the_log_is_split),
        cmocka_unit_test(an_endlessly_nested_entry_is_skipped),
        cmocka_unit_test(a_record_survives_dispatchers_that_escape_quotes_and_those_that_do_not),
        cmocka_unit_test(a_command_line_is_quoted_or_refused),
        cmocka_unit_test(only_the_labs_network_commands_are_taken),
        cmocka_unit_test(an_arm64_job_suits_lavas_device_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
