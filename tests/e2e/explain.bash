# For the tests of pgboot explain: workloads with planted causes, and its output.
# shellcheck shell=bash disable=SC2154

# The workloads read views, so that pgboot takes them for read-only and loads the tables only once.
write_workloads() {
    cat >views.sql <<'EOF'
CREATE VIEW take_turns AS SELECT pg_advisory_xact_lock(1)::text AS l, pg_sleep(0.05)::text AS s;
CREATE VIEW in_kernel AS SELECT length(pg_read_binary_file('/dev/urandom', 0, 8000000));
CREATE VIEW commits AS SELECT pg_logical_emit_message(true, 'test', 'a commit that is synced');
EOF
    echo 'SELECT abalance FROM (SELECT 1 AS abalance) a;' | tee plain.sql >same.sql
    echo '-- The same again.' >>same.sql
    echo 'SELECT * FROM take_turns' >lock.sql
    echo 'SELECT * FROM in_kernel' >kernel.sql
    echo 'SELECT * FROM commits' >commit.sql
}

# explains RESULTS OPTION...    prints the text, and leaves it in $output and the JSON in out.json
explains() {
    pgboot explain "$@" --format json >out.json
    run -0 pgboot explain "$@"
    echo "$output"
    equals "$(awk 'length > 72' <<<"$output")" ''
}

json() {
    jq -r "$1" out.json
}

first_cause() {
    json '.changes[0] | select(.cause).name'
}
