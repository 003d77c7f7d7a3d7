/* A campaign's pg_conf when it resumes: what is gone comes from the copy, and a change is noticed.
 */
#include "tests/unit/support.h"

#include "experiment/experiment_file.h"
#include "preflight/user_files.h"
#include "util/file.h"

static void begin(struct resolved_plan *resolved, const char *path)
{
    AUTO(strings) sets = {0};
    strings_addf(&sets, "pg_conf=%s", path);
    resolved->experiment = experiment_defaults();
    experiment_set(&resolved->experiment, &sets, &resolved->diagnostics.problems);
    user_files_resolve(resolved, NULL);
    const struct field *kept = resolved->artifacts.texts.items;
    AUTO_FREE char *object = xformat("objects/%s", kept->name);
    scratch_file(object, kept->value);
}

/* The number of changes and problems. */
static size_t resume(struct resolved_plan *resolved)
{
    user_files_resolve(resolved, scratch_path("objects"));
    return resolved->diagnostics.changes.count + resolved->diagnostics.problems.count;
}

TEST(included_files_may_go)
{
    AUTO(resolved_plan) resolved = {0};
    const char *included =
        scratch_file("a/more.conf", "work_mem = 2MB\nssl_key_file = 'hunter2'\n");
    scratch_file("a/conf.d/1.conf", "TimeZone 'Etc/UTC'\n");
    begin(&resolved, scratch_file("a/p.conf", "work_mem = 1MB\ninclude 'more.conf'\n"
                                              "include_dir 'conf.d'\n"));
    assert_contains(resolved.artifacts.texts.items->value,
                    "\ntimezone = 'UTC'\nwork_mem = '2MB'\n# left out: ssl_key_file\n");
    assert_ok(tree_remove(scratch_path("a/conf.d")));
    assert_int_equal(resume(&resolved), 0);
    assert_ok(tree_remove(included));
    assert_int_equal(resume(&resolved), 0);
}

TEST(an_edit_is_a_change_also_where_a_folder_never_was)
{
    AUTO(resolved_plan) resolved = {0};
    begin(&resolved, scratch_file("b/p.conf", "work_mem = 1MB\ninclude_dir 'conf.d'\n"));
    scratch_file("b/p.conf", "# a comment\r\nWORK_MEM '1MB'\r\ninclude_dir 'conf.d'");
    assert_int_equal(resume(&resolved), 0);
    scratch_file("b/p.conf", "work_mem = 2MB\ninclude_dir 'conf.d'\n");
    assert_int_equal(resume(&resolved), 1);
    scratch_file("b/p.conf", "work_mem = '1MB\ninclude_dir 'conf.d'\n");
    assert_int_equal(resume(&resolved), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(included_files_may_go),
        cmocka_unit_test(an_edit_is_a_change_also_where_a_folder_never_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
