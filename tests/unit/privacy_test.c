/* What a bundle removes from text, what it leaves, and how it renames an experiment's paths. */
#include "tests/unit/support.h"

#include "bundle/portable.h"
#include "experiment/experiment_file.h"
#include "experiment/snapshot.h"

#include <string.h>

TEST(private_text_is_removed_and_the_rest_stays)
{
    static const char *const cases[][2] = {
        {"from 192.168.1.20:5432", "from [removed]:5432"},
        {"fe80::5054:ff:fe12:3456 and 2001:db8:0:1:2:3:4:5", "[removed] and [removed]"},
        {"eth0 52:54:00:AB:cd:56 01-52-54-00-ab-cd-56", "eth0 [removed] [removed]"},
        {"Linux version 6.1 (alice@3f2a) #1", "Linux version 6.1 ([removed]) #1"},
        {"get https://lab.example/a?t=1 failed", "get [removed] failed"},
        {"host=x password=hunter2 user=y", "host=x [removed] user=y"},
        {"/srv/alice/x.log: /home/bob/y", "[removed]: [removed]"},
        {"/srv/alice/a.sql:3: on box7, not box77", "a.sql:3: on [removed], not box77"},
        {"2.6.32.69 on 127.0.0.1 at 19:51:24.7", NULL},
        {"select-only@9 '1'::date 0000:00:1f.2 /data/pg", NULL},
    };
    AUTO(privacy) privacy = {.releases = STRINGS("2.6.32.69-x")};
    privacy_add_word(&privacy, "box7");
    privacy_add_word(&privacy, "/srv/alice");
    privacy_add_rename(&privacy, "/srv/alice/a.sql", "a.sql");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *scrubbed = privacy_scrub(&privacy, cases[i][0]);
        assert_string_equal(scrubbed, cases[i][1] ? cases[i][1] : cases[i][0]);
    }
    AUTO_FREE char *cmdline = privacy_scrub_cmdline("/boot/x quiet key=1234 pti=off a=b", "a=b");
    assert_string_equal(cmdline, "[removed] quiet key=[removed] pti=off a=b");
}

TEST(an_experiment_loses_its_paths)
{
    const char *path = scratch_file(
        "study.ini", "[run]\nworkload = /a/x.sql@1+../b/x.sql@2\ntoolchain = /opt/gcc\n"
                     "[matrix]\nkernel = k, /boot/vmlinuz\nclients = 1, 2\n"
                     "[exclude e]\nkernel = /boot/vmlinuz\nclients = 1\n"
                     "[kernel k]\ngit = /src/linux/\nsource = v6.1\nmirror = http://m\n"
                     "patch = a/x.patch\npatch = b/x.patch\nfragment = qemu\n"
                     "[kernel unused]\nsource = /secret\n");
    AUTO(experiment) experiment = {0};
    AUTO(strings) needs = {0};
    experiment_read(&experiment, path, NULL, &needs);
    assert_int_equal(needs.count, 0);
    AUTO(artifacts) artifacts = {0};
    assert_ok(fields_decode(&artifacts_add(&artifacts, ARTIFACT_KERNEL, "k")->extra,
                            "input.1:x.patch=111 input.2:x.patch=222"));
    artifacts_add(&artifacts, ARTIFACT_KERNEL, "/boot/vmlinuz");
    artifacts_add(&artifacts, ARTIFACT_FILE, "/a/x.sql");
    artifacts_add(&artifacts, ARTIFACT_FILE, "../b/x.sql");
    AUTO(privacy) privacy = {0};
    portable_rewrite(&experiment, &artifacts, &privacy, &needs);

    AUTO(buf) text = {0};
    snapshot_format(&experiment, &text);
    assert_contains(text.data, "workload = x.sql@1+2/x.sql@2\n");
    assert_contains(text.data, "[exclude e]\nkernel = vmlinuz\n");
    assert_contains(text.data, "[kernel k]\ngit = ./linux\nsource = v6.1\npatch = objects/111\n"
                               "patch = objects/222\nfragment = qemu\n");
    assert_null(strstr(text.data, "secret"));
    AUTO_FREE char *list = strings_join(&needs, " ");
    assert_string_equal(list, "vmlinuz gcc linux");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(private_text_is_removed_and_the_rest_stays),
        cmocka_unit_test(an_experiment_loses_its_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
