/* What the builders share: the cache, source trees and logs; and the readers of kernels' files. */
#include "tests/unit/support.h"

#include "builds/build_log.h"
#include "builds/cache.h"
#include "builds/kernel/kernel.h"
#include "builds/kernel/kernel_image.h"
#include "builds/kernel/modinfo.h"
#include "builds/source_tree.h"
#include "util/file.h"
#include "util/rng.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static struct digest commit(const char *contents)
{
    AUTO(workdir) draft = {0};
    AUTO(fields) facts = {0};
    struct digest id = sha256_of(contents, strlen(contents));
    assert_ok(cache_draft_start("thing", &draft));
    fields_add(&facts, "contents", contents);
    assert_ok(cache_commit("thing", &draft, &id, &facts));
    return id;
}

TEST(entries_are_found_by_name_id_and_key_until_they_are_removed)
{
    struct digest id = commit("one");
    struct digest key = sha256_of("key", 3);
    struct digest found;
    assert_string_equal(commit("one").hex, id.hex);
    assert_ok(cache_set_name("thing", "first", &id));
    assert_ok(cache_remember("thing", &key, &id));
    AUTO_FREE char *start = xstrndup(id.hex, 8);
    assert_true(cache_find("thing", start, &found) && text_equal(found.hex, id.hex));
    start[7] = '\0';
    assert_false(cache_find("thing", start, &found));
    assert_false(cache_find("other", "first", &found));
    assert_false(cache_find("thing", "../names/first", &found));
    assert_true(cache_recall("thing", &key, &found));
    AUTO(fields) facts = {0};
    assert_ok(cache_read_facts("thing", &found, &facts));
    assert_true(fields_equal(&facts, "contents", "one"));

    AUTO_FREE char *folder = cache_entry_path("thing", &id, "");
    assert_ok(tree_remove(folder));
    assert_false(cache_find("thing", "first", &found));
    assert_false(cache_recall("thing", &key, &found));
}

TEST(a_new_draft_removes_abandoned_ones_but_not_those_in_use)
{
    AUTO(workdir) in_use = {0};
    AUTO(workdir) next = {0};
    assert_ok(cache_draft_start("thing", &in_use));
    AUTO_FREE char *abandoned = cache_path("thing", "drafts/pgboot-killed");
    assert_ok(dir_create(abandoned));
    assert_ok(cache_draft_start("thing", &next));
    assert_true(dir_exists(in_use.path));
    assert_false(dir_exists(abandoned));
}

static struct digest key_of(const char *tree)
{
    AUTO(source_tree) source = {0};
    assert_ok(source_tree_identify(scratch_path(tree), NULL, NULL, &source));
    return source.key;
}

TEST(the_key_of_a_tree_follows_its_contents_and_structure)
{
    scratch_file("a/sub/one", "1");
    scratch_file("a/two", "2");
    scratch_file("b/sub/one", "1");
    scratch_file("b/.git/HEAD", "ignored");
    const char *two = scratch_file("b/two", "2");
    scratch_file("c/sub/one", "1");
    scratch_file("c/sub/two", "2");
    assert_string_equal(key_of("a").hex, key_of("b").hex);
    assert_string_not_equal(key_of("a").hex, key_of("c").hex);
    assert_int_equal(chmod(two, 0755), 0);
    assert_string_not_equal(key_of("a").hex, key_of("b").hex);
}

TEST(a_tree_that_changes_after_its_key_was_taken_is_not_built)
{
    scratch_file("busy/file", "before");
    AUTO(source_tree) source = {0};
    assert_ok(source_tree_identify(scratch_path("busy"), NULL, NULL, &source));
    scratch_file("busy/file", "after");
    assert_fails(source_tree_prepare(&source, scratch_path("copy")), "changed while");
}

TEST(the_first_error_is_picked_from_a_build_s_output)
{
    const char *cases[][2] = {
        {"CC a.o\na.c:1: warning: error: no\nb.c:2:3: error: first\n  2 | x\nc.c:1: error: second",
         "  b.c:2:3: error: first\n    2 | x"},
        {"LD x\nx.c:(.text+0x1): undefined reference to `y'\nmake: *** [x] Error 1",
         "  x.c:(.text+0x1): undefined reference to `y'"},
        {"1\n2\n3\nodd complaint\nmake[1]: *** [x] Error 1\nmake: *** [all] Error 2",
         "  2\n  3\n  odd complaint\n  make[1]: *** [x] Error 1"},
        {"configure: WARNING:\n*** Without Bison\n*** no\nCC a.o\na.c:1: error: real",
         "  a.c:1: error: real"},
        {"only this", "  only this"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *found = build_log_first_error(cases[i][0]);
        assert_string_equal(found, cases[i][1]);
    }
}

/* Runs a script that fails, as a build step or as a tool. */
static enum error_reason reason_of(const char *script, bool as_step)
{
    AUTO(strings) argv = {0};
    AUTO(build_log) log = {0};
    const struct digest key = sha256_of("", 0);
    strings_add_all(&argv, "sh", "-c", script, NULL);
    assert_ok(build_log_open("thing", &key, &log));
    const struct child_spec spec = {.argv = &argv};
    AUTO_PTR(error) error =
        as_step ? build_log_run(&log, "compiling", spec) : build_run_tool(spec, NULL);
    assert_non_null(error);
    return error->reason;
}

TEST(a_build_that_runs_out_of_host_resources_has_that_reason)
{
    static const struct {
        const char *script;
        enum error_reason reason;
    } cases[] = {
        {"LC_ALL=C head -c 1 /dev/zero >/dev/full", REASON_HOST_RESOURCES},
        {"echo 'a.c:1: error: x\nld: Disk quota exceeded' >&2; false", REASON_HOST_RESOURCES},
        {"echo 'fork: Cannot allocate memory' >&2; false", REASON_HOST_RESOURCES},
        {"echo 'a.o: Input/output error' >&2; false", REASON_HOST_RESOURCES},
        {"echo 'gcc: Killed signal terminated program cc1' >&2; false", REASON_HOST_RESOURCES},
        {"echo 'a.c:1: error: x\n 1 | f(\"Cannot allocate memory\")' >&2; false", REASON_OTHER},
        {"false", REASON_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(reason_of(cases[i].script, true), cases[i].reason);
        assert_int_equal(reason_of(cases[i].script, false), cases[i].reason);
    }
}

TEST(a_recipe_names_its_problems_and_lists_the_user_s_files)
{
    AUTO(fields) recipe = {0};
    AUTO(strings) problems = {0};
    AUTO(strings) inputs = {0};
    scratch_file("recipe/base", "CONFIG_A=y\n");
    scratch_file("recipe/my.patch", "text\n");
    assert_ok(fields_decode(&recipe, "source=4.3.0 config=base patch=my.patch patch=lost pach=x"));
    kernel_recipe_check(&recipe, scratch_path("recipe"), &problems, &inputs);
    assert_int_equal(problems.count, 2);
    assert_contains(problems.items[0], "unknown key \"pach\"; did you mean \"patch\"?");
    assert_contains(problems.items[1], "recipe/lost is missing");
    assert_int_equal(inputs.count, 2);
    assert_string_equal(inputs.items[1], scratch_path("recipe/my.patch"));
}

static struct error *parse_image(const struct buf *data)
{
    AUTO(kernel_image) image = {0};
    return kernel_image_parse(data, &image);
}

static struct error *parse_module(const struct buf *data)
{
    AUTO(modinfo) info = {0};
    return modinfo_parse(data, &info);
}

/* Feeds the parser the script's output with seeded random damage, under the sanitizers. */
static void survive_damage(const char *script, struct error *(*parse)(const struct buf *))
{
    AUTO(strings) argv = {0};
    AUTO(buf) whole = {0};
    strings_add_all(&argv, "sh", "-c", script, scratch_path("object"), NULL);
    assert_ok(child_run(&(struct child_spec){.argv = &argv}, DEADLINE_NEVER, &whole));
    assert_ok(parse(&whole));
    struct rng rng = {1};
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
        size_t length = round % 4 ? whole.length : rng_below(&rng, whole.length) + 1;
        AUTO_FREE char *bytes = xcalloc(length + 1, 1);
        memcpy(bytes, whole.data, length);
        for (int i = 0; i < 8; i++)
            bytes[rng_below(&rng, length)] = (char)rng_next(&rng);
        AUTO_PTR(error) error = parse(&(struct buf){.data = bytes, .length = length});
        refused += error != NULL;
    }
    assert_in_range(refused, 400, 1999);
}

static void check_banner(const char *header, const char *payload, const char *expected)
{
    AUTO(strings) argv = {0};
    AUTO(buf) data = {0};
    strings_add(&argv, "env");
    strings_addf(&argv, "HEADER=%s", header);
    strings_addf(&argv, "EXTRA=%s", payload);
    strings_add_all(&argv, "COMPILER=gcc", "tests/e2e/stand-in-bzimage.sh", "6.1", NULL);
    assert_ok(child_run(&(struct child_spec){.argv = &argv}, DEADLINE_NEVER, &data));
    AUTO(kernel_image) image = {0};
    assert_ok(kernel_image_parse(&data, &image));
    assert_string_equal(image.banner ? image.banner : "none", expected);
}

TEST(the_banner_has_only_what_proc_version_will_show)
{
#define BUILDER "(me@here) (gcc, GNU ld (GNU Binutils) 2.40)"
#define START "Linux version 6.1 " BUILDER
    check_banner("(me@here) #1 SMP", "", START " #1 SMP");
    check_banner("(unknown@Debian) #1 SMP", "%s version %s " BUILDER " %s\n", START " #1 SMP");
    /* A provisional banner, then the final one with Ubuntu's signature. */
    check_banner("(me@here) #7-Ubuntu SMP", START " #7-Ubuntu SMP (Ubuntu 6.1-7)\n",
                 START " #7-Ubuntu SMP");
    check_banner("(me@here) #2 stale", "", START);
    check_banner("(me@here) #1 SMP", "%s version %s (other@form) %s\n", "none");
}

TEST(damaged_images_and_modules_are_refused_or_read_within_their_bytes)
{
    survive_damage("tests/e2e/stand-in-bzimage.sh 6.1.0", parse_image);
    survive_damage(
        "printf '.section .modinfo\\n.ascii \"depends=a,b\"\\n' | as -o \"$0\"; cat \"$0\"",
        parse_module);
}

int main(void)
{
    setenv("PGBOOT_CACHE", scratch_path("cache"), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_are_found_by_name_id_and_key_until_they_are_removed),
        cmocka_unit_test(a_new_draft_removes_abandoned_ones_but_not_those_in_use),
        cmocka_unit_test(the_key_of_a_tree_follows_its_contents_and_structure),
        cmocka_unit_test(a_tree_that_changes_after_its_key_was_taken_is_not_built),
        cmocka_unit_test(the_first_error_is_picked_from_a_build_s_output),
        cmocka_unit_test(a_build_that_runs_out_of_host_resources_has_that_reason),
        cmocka_unit_test(a_recipe_names_its_problems_and_lists_the_user_s_files),
        cmocka_unit_test(the_banner_has_only_what_proc_version_will_show),
        cmocka_unit_test(damaged_images_and_modules_are_refused_or_read_within_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
