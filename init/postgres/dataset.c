#include "init/postgres/dataset.h"

#include "format/psql_script.h"
#include "init/base/program.h"
#include "init/base/step.h"
#include "init/postgres/psql.h"
#include "model/mix.h"
#include "model/run_columns.h"
#include "util/text.h"

#include <inttypes.h>
#include <unistd.h>

/*
 * Walks each table along its primary key where it has one: a sequential scan of a large table goes
 * through a small ring of buffers, and would leave the shared buffers and the index cold.
 */
static const char warm_sql[] =
    "SET enable_seqscan = off; SET enable_sort = off; SET enable_bitmapscan = off;"
    "SET enable_indexonlyscan = off; SET statement_timeout = 0;"
    "DO $$ DECLARE t record; BEGIN"
    "  FOR t IN SELECT c.oid::regclass AS name, (SELECT a.attname FROM pg_index i, pg_attribute a"
    "      WHERE i.indrelid = c.oid AND i.indisprimary AND a.attrelid = c.oid"
    "      AND a.attnum = i.indkey[0]) AS key FROM pg_class c"
    "    WHERE c.relkind = 'r' AND c.oid >= 16384 AND c.relpersistence <> 't' ORDER BY c.oid"
    "  LOOP EXECUTE format('SELECT count(*) FROM (SELECT 1 FROM %s%s OFFSET 0) r', t.name,"
    "    coalesce(' ORDER BY ' || quote_ident(t.key), '')); END LOOP;"
    "END $$";

static const char check_sql[] =
    "SET statement_timeout = 0;"
    "SELECT count(*), coalesce(sum(delta), 0), (SELECT sum(abalance) FROM pgbench_accounts),"
    "  (SELECT sum(tbalance) FROM pgbench_tellers), (SELECT sum(bbalance) FROM pgbench_branches)"
    "FROM pgbench_history";

static const struct effect {
    const char *workload;
    bool adds_history;
    bool moves_tellers; /* and branches */
} effects[] = {
    {"select-only", false, false},
    {"tpcb-like", true, true},
    {"simple-update", true, false},
    {"group-clog", false, false},
};

/* The limit for a step that goes over all of the data. */
static int64_t dataset_limit_ms(const struct run_settings *settings)
{
    return settings->load_timeout_ms != SETTING_UNSET ? settings->load_timeout_ms
                                                      : 300000 + 30000 * settings->scale;
}

static struct error *load_pgbench_tables(const struct run_settings *settings)
{
    AUTO(strings) argv = STRINGS("pgboot-bench", "-iq");
    strings_addf(&argv, "--scale=%" PRId64, settings->scale);
    if (settings->unlogged)
        strings_add(&argv, "--unlogged-tables");
    if (settings->fillfactor != SETTING_UNSET)
        strings_addf(&argv, "--fillfactor=%" PRId64, settings->fillfactor);
    if (settings->partitions > 0)
        strings_addf(&argv, "--partitions=%" PRId64, settings->partitions);
    if (settings->partitions > 0 && settings->partition_method)
        strings_addf(&argv, "--partition-method=%s", settings->partition_method);
    strings_add(&argv, PSQL_UNLIMITED);
    return program_run(&argv, NULL);
}

struct error *dataset_load(const struct job *job, const struct run_settings *settings)
{
    step_start_within(STEP_LOAD, dataset_limit_ms(settings));
    /* What scripts write there lasts as long as the data. */
    TRY(psql_make_folder(PSQL_FOLDER));
    TRY(settings->schema ? psql_run(job, settings, "schema") : load_pgbench_tables(settings));
    TRY(psql_run(job, settings, "setup"));
    if (settings->schema || settings->setup)
        TRY(program_query(NULL, PSQL_UNLIMITED, "VACUUM (FREEZE, ANALYZE)", NULL));
    TRY(program_query(NULL, PSQL_UNLIMITED, "CHECKPOINT", NULL));
    /* A checkpoint leaves unlogged tables and the copied cluster to the kernel's writeback. */
    sync();
    return NULL;
}

struct error *dataset_warm(const struct run_settings *settings)
{
    step_start_within(STEP_WARM, dataset_limit_ms(settings));
    return program_query(NULL, "postgres", warm_sql, NULL);
}

struct error *dataset_run_before(const struct job *job, const struct run_settings *settings)
{
    step_start_within(STEP_BEFORE, dataset_limit_ms(settings));
    return psql_run(job, settings, "before");
}

/* What the client's counts say of the tables. */
struct expectation {
    int64_t least_rows; /* of pgbench_history */
    int64_t most_rows;
    bool tellers_move; /* with some of those rows */
    bool tellers_stay; /* with some */
};

static const struct effect *find_effect(const char *script)
{
    FOR_EACH (effect, effects, COUNT_OF(effects))
        if (text_equal(script, effect->workload))
            return effect;
    return NULL;
}

/* False if there is nothing to check, or a script of the user's may have written. */
static bool expect(const struct run_settings *settings, const struct fields *result,
                   struct expectation *expected)
{
    if (settings->schema || settings->setup || settings->before || settings->query ||
        text_equal(settings->workload, "select-only"))
        return false;
    AUTO(mix) mix = mix_parse(settings->workload);
    size_t adding = 0;
    FOR_EACH (script, mix.scripts, mix.count) {
        const struct effect *effect = find_effect(script->name);
        if (!effect)
            return false;
        if (!effect->adds_history)
            continue;
        const char *done = run_column_name(COLUMN_TRANSACTIONS_DONE);
        AUTO_FREE char *own = xformat(SCRIPT_COLUMN_PREFIX "%s.%s", script->name, done);
        expected->least_rows += fields_get_int(result, mix.count > 1 ? own : done, 0);
        *(effect->moves_tellers ? &expected->tellers_move : &expected->tellers_stay) = true;
        adding++;
    }
    /* The warm-up is not counted by script. */
    int64_t warmup = fields_get_int(result, run_column_name(COLUMN_WARMUP_TRANSACTIONS), 0);
    expected->most_rows = expected->least_rows + (adding ? warmup : 0);
    expected->least_rows += adding == mix.count ? warmup : 0;
    return true;
}

struct error *dataset_check(const struct run_settings *settings, struct fields *result)
{
    struct expectation expected = {0};
    if (!expect(settings, result, &expected))
        return NULL;
    step_start_within(STEP_VERIFY, dataset_limit_ms(settings));
    AUTO(buf) row = {0};
    AUTO(strings) sums = {0};
    TRY(program_query(NULL, "postgres", check_sql, &row));
    strings_split(&sums, row.data, "\t\n");
    if (sums.count != 5)
        return error_failed("the tables cannot be checked: %s", row.data);

    const char *deltas = sums.items[1];
    const char *moved = !expected.tellers_move  ? "0"
                        : expected.tellers_stay ? sums.items[3]
                                                : deltas;
    bool balanced = text_equal(sums.items[2], deltas) && text_equal(sums.items[3], moved) &&
                    text_equal(sums.items[4], moved);
    fields_set(result, run_column_name(COLUMN_HISTORY_ROWS), sums.items[0]);
    fields_set(result, run_column_name(COLUMN_BALANCED), balanced ? "yes" : "no");
    if (!balanced)
        return error_failed("the balances do not add up: history %s, accounts %s, tellers %s, "
                            "branches %s",
                            deltas, sums.items[2], sums.items[3], sums.items[4]);
    int64_t rows = fields_get_int(result, run_column_name(COLUMN_HISTORY_ROWS), -1);
    if (rows < expected.least_rows || rows > expected.most_rows)
        return error_failed("the client counted %" PRId64 " transactions, but pgbench_history has "
                            "%s rows",
                            rows < expected.least_rows ? expected.least_rows : expected.most_rows,
                            sums.items[0]);
    return NULL;
}
