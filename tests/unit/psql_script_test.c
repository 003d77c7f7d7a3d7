/* What is found in a psql script and in psql's log, and how two groups' plans are compared. */
#include "tests/unit/support.h"

#include "analysis/explain/plan_changes.h"
#include "init/postgres/psql.h"
#include "init/workload/query_plans.h"
#include "model/plan_facts.h"
#include "util/file.h"
#include "util/text.h"

#define INDEX_SCAN "Limit\n  ->  Index Scan using t_pkey on t\n        Index Cond: (a < 7)"
#define SEQ_SCAN "Limit\n  ->  Sort\n        ->  Seq Scan on t\n              Filter: (a < 7)"

/* Each as "LINE:TEXT|". */
static void check_selects(const char *text, const char *expected)
{
    AUTO(psql_script) script = psql_script_scan(text);
    AUTO(buf) found = {0};
    FOR_EACH (select, script.selects, script.select_count)
        buf_printf(&found, "%zu:%.*s|", select->line, (int)(select->end - select->start),
                   text + select->start);
    assert_string_equal(buf_text(&found), expected);
}

TEST(selects_are_found_where_psql_sends_them)
{
    check_selects("-- select 0;\n/* a /* select 0; */ ; */ SELECT ';', \";\" ; (select 2)\n\\gset\n"
                  "WITH a AS (SELECT 1) TABLE a -- end",
                  "2:SELECT ';', \";\"|2:(select 2)|4:WITH a AS (SELECT 1) TABLE a|");
    check_selects("SELECT E'\\';', $a$ $$; $a$, a$b$, $1; select 2;",
                  "1:SELECT E'\\';', $a$ $$; $a$, a$b$, $1|1:select 2|");
    check_selects("EXPLAIN (ANALYZE, BUFFERS) SELECT 1; explain analyze select 2;\n"
                  "EXPLAIN INSERT INTO t SELECT 3; EXPLAIN INSERT INTO t (a) SELECT 4;",
                  "1:SELECT 1|1:select 2|");
}

TEST(other_text_has_no_select)
{
    check_selects("CREATE OR REPLACE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1;\n"
                  "SELECT CASE WHEN true THEN 1 END; SELECT 2; END; SELECT 3;",
                  "2:SELECT 3|");
    check_selects(
        "COPY t FROM stdin;\nselect ';\n\\.\n\\copy t from stdin\nselect 1;\n\\.\nSELECT 4;",
        "7:SELECT 4|");
    check_selects("DO $$ BEGIN; SELECT 1; END $$; CREATE TABLE t AS SELECT 1;\n\\echo select 1;\n"
                  "SELECT 1 \\; SELECT 2;\nSELECT 5 \\g | cat\nSELECT\n\\if :a\n1\n\\endif\n;",
                  "");
}

TEST(files_are_listed_unless_a_variable_names_them)
{
    AUTO(psql_script) script = psql_script_scan(
        "\\i a.sql\n\\ir 'b c.sql';\n\\i :name\nCOPY t (a) FROM 'd.csv';\nCOPY t FROM :'name';\n"
        "\\copy (SELECT 1 FROM 'x') to e.csv csv\n\\COPY t from 'f''.csv'\nSELECT 1 FROM 'g' \\g h\n");
    AUTO(buf) found = {0};
    FOR_EACH (file, script.files, script.file_count)
        buf_printf(&found, "%zu %c %s|", file->line, "iRrw"[file->use], file -> path);
    assert_string_equal(found.data, "1 i a.sql|2 R b c.sql|4 r d.csv|6 w e.csv|7 r f'.csv|8 w h|");
    assert_false(script.runs_programs);
}

TEST(a_carried_file_is_at_its_path_and_under_its_last_name)
{
    AUTO(strings) carried = STRINGS("sql/a.sql", "../data/b.csv");
    static const struct {
        struct psql_file file;
        const char *found;
    } cases[] = {
        {{PSQL_INCLUDE, "./sql/a.sql", 1}, "sql/a.sql"},
        {{PSQL_INCLUDE, "a.sql", 1}, "sql/a.sql"},
        {{PSQL_INCLUDE_RELATIVE, "../sql/a.sql", 1}, "sql/a.sql"},
        {{PSQL_INCLUDE_RELATIVE, "sql/a.sql", 1}, "none"},
        {{PSQL_READ, "/files/b.csv", 1}, "../data/b.csv"},
        {{PSQL_READ, "../data/b.csv", 1}, "none"},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        const char *found = psql_script_find(&carried, "sql/q.sql", &each->file);
        assert_string_equal(found ? found : "none", each->found);
    }
}

TEST(taking_plans_moves_no_line)
{
    const char *text = "SELECT 1; SELECT\n2 \\gset\nSELECT 3 -- end\n";
    AUTO(psql_script) script = psql_script_scan(text);
    AUTO(query_plans) plans = {.folder = scratch_path("plans")};
    AUTO(buf) changed = {0};
    assert_ok(dir_create(plans.folder));
    assert_ok(query_plans_add(&plans, "q.sql", text, &script, &changed));
    AUTO_FREE char *expected = xformat(
        "SELECT 1; \\i %s/1 \\\\ SELECT\n2 \\gset \\i %s/2 \\\\\nSELECT 3; \\i %s/3 \\\\ -- end\n",
        plans.folder, plans.folder, plans.folder);
    assert_string_equal(changed.data, expected);
}

TEST(the_first_error_is_told_and_no_notice)
{
    const char *log = scratch_file("log", "psql:q.sql:1: NOTICE:  no ERROR:  here\n"
                                          "psql:/tmp/plans/1:9: ERROR:  exists\nHINT: no\n"
                                          "psql:q.sql:4: ERROR:  first\nDETAIL:  more\n"
                                          "psql:q.sql:5: ERROR:  second\n");
    AUTO_PTR(error) error = psql_find_error(log, "/tmp/plans");
    assert_string_equal(error->message, "q.sql:4: ERROR:  first\nDETAIL:  more");
    assert_ok(psql_find_error(scratch_file("log", "psql:q.sql:1: WARNING:  fine\n"), NULL));
}

/* Each plan is that of one run. The first two are the baseline's. */
static char *describe(const char *const plans[4], size_t limit)
{
    AUTO(result_set) results = {0};
    size_t rows[] = {0, 1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO(fields) run = {0};
        AUTO(fields) facts = {0};
        AUTO(buf) body = {0};
        assert_ok(fields_decode(&run, "query=q.sql facts=1"));
        fields_setf(&run, "boot", "%zu", i);
        dataframe_add_fields(&results.runs, &run);
        plan_facts_add(&facts, 1, "q.sql:3", plans[i], limit);
        fields_encode(&facts, &body);
        result_set_add_record(&results, fields_get(&run, "boot"), "facts", "1", body.data);
    }
    struct group groups[] = {{.rows = rows, .row_count = 2}, {.rows = rows + 2, .row_count = 2}};
    AUTO(plan_changes) changes =
        plan_changes_find(&results, (const struct group *[]){&groups[0], &groups[1]});
    AUTO(strings) sides = STRINGS("on", "off");
    return plan_changes_describe(&changes, &sides);
}

TEST(plans_differ_by_their_shape)
{
    const char *lost[] = {INDEX_SCAN, INDEX_SCAN, SEQ_SCAN, SEQ_SCAN};
    AUTO_FREE char *always = describe(lost, 1000);
    assert_string_equal(always,
                        "The plan of q.sql:3 differs: \"Index Scan using t_pkey on t\" with "
                        "on, and \"Seq Scan on t\" with off.");
    AUTO_FREE char *cut = describe(lost, 10);
    assert_contains(cut, "The plan of q.sql:3 differs");
    AUTO_FREE char *once =
        describe((const char *[]){INDEX_SCAN, INDEX_SCAN, INDEX_SCAN, SEQ_SCAN}, 1000);
    assert_contains(once, "differs in some runs: \"Index Scan");
    assert_null(describe((const char *[]){INDEX_SCAN, SEQ_SCAN, SEQ_SCAN, INDEX_SCAN}, 1000));
    assert_null(describe((const char *[]){SEQ_SCAN, SEQ_SCAN, SEQ_SCAN "0", SEQ_SCAN "1"}, 1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selects_are_found_where_psql_sends_them),
        cmocka_unit_test(other_text_has_no_select),
        cmocka_unit_test(files_are_listed_unless_a_variable_names_them),
        cmocka_unit_test(a_carried_file_is_at_its_path_and_under_its_last_name),
        cmocka_unit_test(taking_plans_moves_no_line),
        cmocka_unit_test(the_first_error_is_told_and_no_notice),
        cmocka_unit_test(plans_differ_by_their_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
