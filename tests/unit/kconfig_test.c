/* Reading, checking and comparing kernel configs. */
#include "tests/unit/support.h"

#include "builds/kernel/kernel_config.h"
#include "kconfig/diff.h"
#include "kconfig/needs.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define REQUIRED "kernel-configs/required.config"

static struct kconfig parsed(const char *text)
{
    struct kconfig config = {0};
    assert_ok(kconfig_parse(&config, text, "test"));
    return config;
}

/* All that the checker says, with "!" before each problem. The caller frees it. */
static char *findings(const char *text)
{
    AUTO(kconfig) config = parsed(text);
    AUTO(strings) problems = {0};
    AUTO(strings) warnings = {0};
    kconfig_check(&config, true, NULL, &problems, &warnings);
    AUTO_FREE char *first = strings_join(&problems, "\n!");
    AUTO_FREE char *second = strings_join(&warnings, "\n");
    return xformat("!%s\n%s", first, second);
}

static bool finds(const char *text, const char *words)
{
    AUTO_FREE char *all = findings(text);
    return strstr(all, words);
}

TEST(values_are_read_as_people_type_them_and_later_ones_win)
{
    AUTO(kconfig) config =
        parsed("CONFIG_A=y\n  CONFIG_B = M  # why\n#CONFIG_A is  not set\n"
               "CONFIG_TEXT=\"a # \\\"b\\\"\"\nconfig_hz=250\nCONFIG_DC395x=y\n"
               "# CONFIG_C=y\n# CONFIG_D is fine\nCONFIG_BASE=0xFF\nCONFIG_E=-1");
    AUTO(buf) text = {0};
    kconfig_format(&config, &text);
    assert_string_equal(buf_text(&text),
                        "CONFIG_B=m\n# CONFIG_A is not set\nCONFIG_TEXT=\"a # \\\"b\\\"\"\n"
                        "CONFIG_HZ=250\nCONFIG_DC395x=y\nCONFIG_BASE=0xFF\nCONFIG_E=-1\n");
    assert_true(kconfig_same_value("0xFF", "0x00ff"));
    assert_false(kconfig_same_value("m", "y"));
}

TEST(a_bad_line_is_named)
{
    const char *bad[] = {"SMP=y",        "CONFIG_SMP",   "CONFIG_=y",   "CONFIG_A=yes",
                         "CONFIG_A=\"x", "CONFIG_A=y n", "CONFIG_A=0x", "CONFIG_A=\"\\"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        AUTO(kconfig) config = {0};
        AUTO_FREE char *text = xformat("CONFIG_OK=y\n\n%s\n", bad[i]);
        assert_fails(kconfig_parse(&config, text, "file"), "file:3: ");
    }
}

TEST(the_version_comes_from_either_form_of_header)
{
    AUTO(kconfig) old = parsed("#\n# Linux kernel version: 2.6.9\n");
    AUTO(kconfig) recent = parsed("# Linux/x86_64 4.6.0-rc3 Kernel Configuration\n");
    assert_string_equal(old.version, "2.6.9");
    assert_string_equal(recent.version, "4.6.0-rc3");
}

TEST(an_option_is_reported_missing_only_in_versions_that_have_it)
{
    assert_false(finds("# Linux/x86 4.0.9 Kernel Configuration", "MULTIUSER"));
    assert_true(finds("# Linux/x86 4.1.0-rc1 Kernel Configuration", "!no CONFIG_MULTIUSER"));
    assert_true(finds("# Linux/x86 6.14.0 Kernel Configuration", "\nno CONFIG_SCHED_DEBUG"));
    assert_false(finds("# Linux/x86 6.15.0 Kernel Configuration", "SCHED_DEBUG"));
    assert_false(finds("CONFIG_MMU=y", "MULTIUSER"));
    assert_true(finds("# CONFIG_MULTIUSER is not set", "!no CONFIG_MULTIUSER"));
    assert_false(finds("# Linux kernel version: 2.6.31\nCONFIG_PERF_COUNTERS=y", "PERF"));
}

TEST(only_file_systems_may_be_modules_and_debug_options_are_reported)
{
    assert_true(finds("CONFIG_UNIX=m", "!CONFIG_UNIX is a module, but must be built in"));
    assert_false(finds("CONFIG_XFS_FS=m", "XFS"));
    assert_true(finds("CONFIG_KASAN=y", "\nCONFIG_KASAN is on"));
}

TEST(the_required_fragment_and_the_table_agree)
{
    AUTO(kconfig) fragment = {0};
    assert_ok(kernel_config_read(REQUIRED, &fragment));
    assert_ok(kernel_config_read("kernel-configs/arm64/required.config", &fragment));
    AUTO(strings) known = {0};
    for (const struct kconfig_need *need = kconfig_needs; need->options; need++)
        strings_split(&known, need->options, " ");
    for (const struct kconfig_need *need = kconfig_needs_of_arm64; need->options; need++)
        strings_split(&known, need->options, " ");
    /* 64BIT is how a config selects the architecture. */
    for (size_t i = 0; i < known.count; i++) {
        const char *name = text_has_word("X86_64 ARM64", known.items[i]) ? "64BIT" : known.items[i];
        if (!text_equal(kconfig_get(&fragment, name), "y"))
            fail_msg(REQUIRED " lacks CONFIG_%s", name);
    }
    /* These open menus, or are conveniences whose absence has no consequence to report. */
    strings_split(&known,
                  "64BIT EXPERIMENTAL BLK_DEV BLK_DEV_RAM PM PM_RUNTIME HOTPLUG DEBUG_KERNEL "
                  "PARTITION_ADVANCED INSTRUMENTATION PROFILING MODULES DEVTMPFS IKCONFIG "
                  "IKCONFIG_PROC",
                  " ");
    for (size_t i = 0; i < fragment.count; i++) {
        const char *name = fragment.options[i].name;
        if (kconfig_enabled(&fragment, name) && !strings_contain(&known, name))
            fail_msg("the table in needs.c does not know CONFIG_%s of " REQUIRED, name);
    }
}

TEST(a_renamed_option_differs_only_if_its_value_does)
{
    AUTO(kconfig) a = parsed("CONFIG_RETPOLINE=y\nCONFIG_RETHUNK=y\nCONFIG_AAA=y\nCONFIG_HZ=100\n"
                             "CONFIG_HAVE_STACKPROTECTOR=y\n# CONFIG_GONE is not set");
    AUTO(kconfig) b = parsed("CONFIG_MITIGATION_RETPOLINE=y\nCONFIG_HZ=250\n"
                             "# CONFIG_MITIGATION_RETHUNK is not set");
    for (int side = 0; side < 2; side++) {
        AUTO(kconfig_diff) diff = {0};
        kconfig_compare(side ? &b : &a, side ? &a : &b, &diff);
        assert_int_equal(diff.count, 4);
        assert_int_equal(diff.performance_count, 2);
        assert_string_equal(diff.changes[0].names[0], "HZ");
        assert_string_equal(diff.changes[1].names[side], "RETHUNK");
        assert_string_equal(diff.changes[1].names[!side], "MITIGATION_RETHUNK");
        assert_string_equal(diff.changes[1].values[!side], "n");
        assert_string_equal(diff.changes[2].names[0], "AAA");
        assert_null(diff.changes[2].values[!side]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_people_type_them_and_later_ones_win),
        cmocka_unit_test(a_bad_line_is_named),
        cmocka_unit_test(the_version_comes_from_either_form_of_header),
        cmocka_unit_test(an_option_is_reported_missing_only_in_versions_that_have_it),
        cmocka_unit_test(only_file_systems_may_be_modules_and_debug_options_are_reported),
        cmocka_unit_test(the_required_fragment_and_the_table_agree),
        cmocka_unit_test(a_renamed_option_differs_only_if_its_value_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
