/* A machine that is reached over SSH: its box file, what rules it out, and which kernels fit it. */
#include "box/box.h"
#include "box/ssh/kernel_fit.h"
#include "box/ssh/ssh_client.h"
#include "preflight/box_reader.h"
#include "tests/unit/support.h"
#include "util/child.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

static const char healthy[] = "Welcome!\nuser=root\nroot=yes\nmachine=x86_64\nsystemd=running\n"
                              "available_kb=1000000\naddress=192.0.2.7\nport=22\n"
                              "gateway=192.0.2.1\ninterface=eno1\ncard=52:54:00:00:00:01\n"
                              "driver=e1000e\nkexec_loaded=0\nkexec_load_limit_reboot=-1\n"
                              "lockdown=none\nfree./tmp=500000000\ndisk_in_use=S1\n";

/* The healthy machine, with more lines and without one fact. */
static struct fields machine(const char *lines, const char *without)
{
    struct fields facts = {0};
    AUTO_FREE char *text = xformat("%s%s", healthy, lines);
    remote_parse(text, &facts);
    fields_remove(&facts, without);
    return facts;
}

/* Returns the problems, which the caller frees. */
static char *read_box(struct box *box, const char *lines)
{
    AUTO(strings) problems = {0};
    AUTO_FREE char *text = xformat("[box]\narchitecture = x86-64\n%s", lines);
    box_read(box, scratch_file("box.ini", text), NULL, &problems);
    box_complete(box, NULL);
    box_check(box, NULL, &problems);
    return strings_join(&problems, "\n");
}

static struct error *check_all(const struct fields *facts, const char *box_lines)
{
    AUTO(box) box = {0};
    free(read_box(&box, box_lines));
    for (enum remote_part part = 0; part < REMOTE_PART_COUNT; part++)
        TRY(remote_check(facts, &box, part));
    return NULL;
}

TEST(a_host_is_enough_and_stays_out_of_the_results)
{
    AUTO(box) box = {0};
    AUTO_FREE char *problems = read_box(&box, "host = root@box7\n");
    assert_string_equal(problems, "");
    assert_ptr_equal(box_kind(&box), &ssh_kind);
    AUTO(fields) stored = {0};
    box_identity(&box, &stored);
    FOR_EACH_FIELD (field, &stored)
        assert_null(strstr(field->value, "box7"));
    assert_true(box_may_hold_secret(&box));
}

TEST(a_box_file_that_cannot_work_is_refused)
{
    static const char *const cases[][2] = {
        {"kind = ssh\n", "lacks host"},
        {"host = -oProxyCommand=x\n", "host takes one name"},
        {"host = box7 -p 2222\n", "host takes one name"},
        {"host = box7\nurl = http://x\n", "url has no effect"},
        {"host = box7\ndisk_serial = S2\n", "confirm with erase = yes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(box) box = {0};
        AUTO_FREE char *problems = read_box(&box, cases[i][0]);
        assert_contains(problems, cases[i][1]);
    }
}

TEST(a_command_line_must_let_the_machine_come_back)
{
    static const char *const cmdlines[] = {"panic=1", "panic=1 panic=0", "panic=1 panic=never",
                                           "panic=1 pgboot.watchdog=no"};
    AUTO(box) box = {0};
    free(read_box(&box, "host = box7\n"));
    for (size_t i = 0; i < COUNT_OF(cmdlines); i++) {
        AUTO(strings) problems = {0};
        box_check_boot(&box, "6.1", cmdlines[i], &problems);
        assert_int_equal(problems.count, i > 0);
    }
}

TEST(each_obstacle_is_named)
{
    static const char *const cases[][3] = {
        {"", "root", "the user root is not root"},
        {"", "systemd", "does not run systemd"},
        {"container=lxc\n", "", "a container (lxc)"},
        {"machine=aarch64\n", "", "the machine is arm64"},
        {"machine=s390x\n", "", "no image for this machine's architecture, s390x"},
        {"missing=tar\n", "", "lacks the program tar"},
        {"xen=PV\n", "", "Xen"},
        {"", "kexec_loaded", "has no kexec"},
        {"kexec_loaded=1\n", "", "kexec -u"},
        {"kexec_load_disabled=1\n", "", "kexec_load_disabled is 1"},
        {"kexec_load_limit_reboot=0\n", "", "allows no more loads"},
        {"interface=wg0\n", "card", "arrives on wg0"},
        {"address=fe80::1%eno1\n", "", "link-local"},
        {"card=52:54:00:00:00:02\n", "", "joins several cards"},
        {"vlan=1\nvlan=2\n", "", "several cards or VLANs"},
        {"gateway=inet6\n", "", "connect over IPv6"},
    };
    AUTO(fields) good = machine("", "");
    assert_ok(check_all(&good, "host = box7\ndisk_serial = S2\n"));
    assert_fails(check_all(&good, "host = box7\nwal_disk_serial = S1\n"), "the distribution uses");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(fields) facts = machine(cases[i][0], cases[i][1]);
        assert_fails(check_all(&facts, "host = box7\n"), cases[i][2]);
    }
}

TEST(restrictions_explain_a_refusal_but_rule_nothing_out)
{
    static const char *const cases[][2] = {{"secure_boot=1\n", "Secure Boot is on"},
                                           {"lockdown=integrity\n", "locked down"},
                                           {"ima=yes\n", "ima_appraise=off"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(fields) facts = machine(cases[i][0], "");
        AUTO(strings) found = {0};
        remote_list_restrictions(&facts, &found);
        assert_int_equal(found.count, 1);
        assert_contains(found.items[0], cases[i][1]);
        assert_ok(check_all(&facts, "host = box7\n"));
    }
}

TEST(the_upload_goes_into_memory_if_it_can)
{
    const char *parent = NULL;
    AUTO(fields) facts = machine("free./dev/shm=50000000\n", "");
    assert_ok(remote_find_room(&facts, 40 << 20, &parent));
    assert_string_equal(parent, "/dev/shm");
    assert_ok(remote_find_room(&facts, 60 << 20, &parent));
    assert_string_equal(parent, "/tmp");
    assert_fails(remote_find_room(&facts, 400 << 20, &parent), "takes 1200MB of memory");
    fields_remove(&facts, "free./tmp");
    assert_fails(remote_find_room(&facts, 60 << 20, &parent), "without noexec");
}

TEST(a_kernel_needs_the_network_driver_and_a_watchdog)
{
    /* The machine, the config, the modules, and the error if there is one. */
    static const char *const cases[][4] = {
        {"", "CONFIG_E1000E=y\nCONFIG_SOFT_WATCHDOG=y\n", "", NULL},
        {"", "CONFIG_E1000E=m\n", "e1000e\nsoftdog\n", NULL},
        {"watchdog=iTCO_wdt\n", "CONFIG_E1000E=y\nCONFIG_ITCO_WDT=y\n", "", NULL},
        {"", "CONFIG_E1000E=y\nCONFIG_ITCO_WDT=y\n", "", "no watchdog"},
        {"driver=tg3\n", "CONFIG_E1000E=y\n", "", "build it with CONFIG_TIGON3=y"},
        {"vlan=7\n", "CONFIG_E1000E=y\n", "", "CONFIG_VLAN_8021Q=y"},
        {"", "CONFIG_E1000E=m\n", "softdog\n", "fetch --update"},
        {"driver=bnx2x\n", "CONFIG_E1000E=y\nCONFIG_BNX2X=m\n", "bnx2x\n", "does not pack"},
    };
    const char *image = scratch_file("entry/bzImage", "");
    scratch_file("entry/modules-network.cpio.gz", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(fields) facts = machine(cases[i][0], "");
        scratch_file("entry/config", cases[i][1]);
        scratch_file("entry/module-names", cases[i][2]);
        AUTO(kernel_fit) fit = {0};
        assert_fails(kernel_fit_check(&fit, image, &facts), cases[i][3]);
        assert_int_equal(fit.watchdog != NULL, fields_get(&facts, "watchdog") != NULL);
    }
}

TEST(no_option_of_the_user_weakens_the_check_of_the_guest)
{
    AUTO(box) box = {0};
    free(read_box(&box, "host = me@box7\nssh_options = -o StrictHostKeyChecking=no -l you\n"));
    char folder[] = "/a b/100%";
    struct ssh_client client = {.box = &box, .folder = folder};
    AUTO(strings) argv = STRINGS("ssh", "-G", "-F", "/dev/null");
    AUTO(strings) ours = ssh_client_argv(&client, TO_GUEST, "true", true);
    for (size_t i = 1; i < ours.count - 1; i++)
        strings_add(&argv, ours.items[i]);
    AUTO(buf) config = {0};
    assert_ok(child_run(&(struct child_spec){.argv = &argv}, DEADLINE_NEVER, &config));
    assert_contains(config.data, "\nstricthostkeychecking true\n");
    assert_contains(config.data, "\nuserknownhostsfile /a b/100%/known_hosts\n");
    assert_contains(config.data, "user root\n");
    assert_contains(config.data, "\ntcpkeepalive no\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_is_enough_and_stays_out_of_the_results),
        cmocka_unit_test(a_box_file_that_cannot_work_is_refused),
        cmocka_unit_test(a_command_line_must_let_the_machine_come_back),
        cmocka_unit_test(each_obstacle_is_named),
        cmocka_unit_test(restrictions_explain_a_refusal_but_rule_nothing_out),
        cmocka_unit_test(the_upload_goes_into_memory_if_it_can),
        cmocka_unit_test(a_kernel_needs_the_network_driver_and_a_watchdog),
        cmocka_unit_test(no_option_of_the_user_weakens_the_check_of_the_guest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
