/* What init and the host make of arm64: its images, its processors and its memcmp(). */
#include "tests/unit/support.h"

#include "builds/kernel/kernel_image.h"
#include "init/machine/cpu_census.h"
#include "init/machine/machine.h"
#include "util/child.h"
#include "util/file.h"
#include "util/rng.h"

#include <string.h>

#define NAMED(function) image_##function
#include "rootfs/support/aarch64/bytes.c" /* NOLINT(bugprone-suspicious-include) */

static void run(struct strings argv, struct buf *output)
{
    assert_ok(child_run(&(struct child_spec){.argv = &argv}, DEADLINE_NEVER, output));
    strings_free(&argv);
}

TEST(the_build_scripts_read_the_same_table)
{
    const char *script = "top=.; . scripts/package/common.sh; architecture $0 cflags; "
                         "architecture $1 machine; architecture $2 name";
    FOR_EACH (row, architectures, ARCHITECTURE_COUNT) {
        AUTO(buf) output = {0};
        run(STRINGS("sh", "-c", script, row->name, row->debian, row->machine), &output);
        AUTO_FREE char *expected = xformat("%s\n%s\n%s\n", row->cflags, row->machine, row->name);
        assert_string_equal(output.data, expected);
    }
}

TEST(an_image_has_the_kernels_build_id_and_not_the_vdsos)
{
    AUTO(buf) data = {0};
    AUTO(kernel_image) image = {0};
    run(STRINGS("tests/e2e/stand-in-arm64-image.py", "6.1.0", "zboot"), &data);
    assert_ok(kernel_image_parse(&data, &image));
    assert_string_equal(image.build_id, "abababababababababababababababababababab");
    assert_string_equal(image.banner,
                        "Linux version 6.1.0 (me@here) (gcc (Stand-in) 1.0, GNU ld 2.40)");
}

static void read_facts(const char *part, struct fields *facts)
{
    AUTO_FREE char *cpuinfo = xformat("processor\t: 0\nBogoMIPS\t: 125.00\nFeatures\t: fp atomics\n"
                                      "CPU implementer\t: 0x41\nCPU architecture: 8\n"
                                      "CPU variant\t: 0x4\nCPU part\t: %s\nCPU revision\t: 1\n\n",
                                      part);
    scratch_file("root/proc/cpuinfo", cpuinfo);
    machine_read_facts(scratch_path("root"), facts);
}

TEST(a_processor_is_named_by_its_numbers)
{
    AUTO(fields) known = {0};
    AUTO(fields) other = {0};
    read_facts("0xd0c", &known);
    read_facts("0xfff", &other);
    assert_string_equal(fields_get(&known, "cpu.model"), "arm64 Neoverse-N1");
    assert_string_equal(fields_get(&known, "cpu.stepping"), "r4p1");
    assert_string_equal(fields_get(&known, "cpu.flags"), "fp atomics");
    assert_string_equal(fields_get(&other, "cpu.model"), "arm64 0x41:0xfff");
}

TEST(the_firmwares_processors_are_counted)
{
    AUTO(buf) table = {0};
    AUTO(fields) facts = {0};
    buf_add(&table, (char[44]){"APIC"}, 44);
    for (int cpu = 0; cpu < 5; cpu++)
        buf_add(&table, (char[80]){11, 80, [12] = (char)(cpu < 3)}, 80);
    assert_ok(file_write(scratch_file("acpi/sys/firmware/acpi/tables/APIC", ""), table.data,
                         table.length));
    cpu_census_add_facts(scratch_path("acpi"), "", &facts);
    assert_string_equal(fields_get(&facts, "cpu.in_firmware"), "3");
    cpu_census_add_facts(scratch_path("device-tree"),
                         "Number of cores (8) exceeds configured maximum of 4 - clipping\n",
                         &facts);
    assert_contains(fields_get(&facts, "cpu.limit_reached"), "maximum of 4");
}

TEST(memcmp_agrees_with_the_c_librarys)
{
    struct rng rng = {1};
    unsigned char a[48];
    unsigned char b[48];
    for (int round = 0; round < 20000; round++) {
        for (size_t i = 0; i < sizeof(a); i++)
            a[i] = b[i] = (unsigned char)rng_next(&rng);
        for (int change = 0; change < 2; change++)
            b[rng_below(&rng, sizeof(b))] = (unsigned char)rng_next(&rng);
        size_t at = rng_below(&rng, 8);
        size_t length = rng_below(&rng, 41);
        int expected = memcmp(a + at, b + at, length);
        int found = image_memcmp(a + at, b + at, length);
        assert_true((found < 0) == (expected < 0) && (found > 0) == (expected > 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_build_scripts_read_the_same_table),
        cmocka_unit_test(an_image_has_the_kernels_build_id_and_not_the_vdsos),
        cmocka_unit_test(a_processor_is_named_by_its_numbers),
        cmocka_unit_test(the_firmwares_processors_are_counted),
        cmocka_unit_test(memcmp_agrees_with_the_c_librarys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
