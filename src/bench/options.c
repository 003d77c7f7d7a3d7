#include "bench/options.h"

#include "bench/clock.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define MAX_CLIENTS 100000
#define MAX_SCALE 1000000 /* 15 TB */
#define MAX_PARTITIONS 100000
#define MAX_SECONDS 1000000000

const char *const protocol_names[] = {"simple", "extended", "prepared"};
const char *const partition_method_names[] = {NULL, "range", "hash", "list"};
static const char *const dialect_names[] = {"auto", "9.5"};

enum flag_group {
    FOR_BOTH,
    FOR_LOAD,
    FOR_RUN,
    FOR_OUTPUT, /* of a run */
    FLAG_GROUP_COUNT
};

struct flag {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its name in --help, or NULL if the flag takes no value */
    enum flag_group group;
    const char *help; /* NULL for an alias that --help leaves out */
    enum {
        FLAG_SWITCH,
        FLAG_TEXT,
        FLAG_INTEGER,
        FLAG_CHOICE, /* stored as an enum */
        FLAG_RATE,
        FLAG_FRACTION,
        FLAG_SECONDS, /* this and the next are stored as nanoseconds */
        FLAG_MILLISECONDS,
        FLAG_STEPS,
        FLAG_SEED,
        FLAG_DEFINE,
        FLAG_FILE,
        FLAG_BUILTIN,
    } type;
    size_t offset; /* of its field in struct options */
    double min;    /* of a number, or of the index of a choice */
    double max;
    const char *const *choices;
    const char *builtin; /* the script that a flag without a value stands for */
};

static struct error *parse_integer(const struct flag *flag, const char *value, int64_t *number)
{
    if (!text_to_int(value, number) || (double)*number < flag->min || (double)*number > flag->max)
        return error_input("\"%s\" is not a whole number from %.0f to %.0f", value, flag->min,
                           flag->max);
    return NULL;
}

static struct error *parse_choice(const struct flag *flag, const char *value, unsigned *index)
{
    AUTO(buf) list = {0};
    for (*index = (unsigned)flag->min; *index <= flag->max; ++*index) {
        if (strcasecmp(value, flag->choices[*index]) == 0)
            return NULL;
        if (list.length)
            buf_add_text(&list, *index < flag->max ? ", " : " or ");
        buf_add_text(&list, flag->choices[*index]);
    }
    return error_input("\"%s\" is not %s", value, buf_text(&list));
}

static struct error *parse_real(const struct flag *flag, const char *value, const char *unit,
                                double *number)
{
    if (!text_to_double(value, number) || *number < flag->min || *number > flag->max)
        return error_input("\"%s\" is not a number of %s from %.10g to %.10g, such as 10 or 0.5",
                           value, unit, flag->min, flag->max);
    return NULL;
}

static void add_script(struct options *options, bool is_file, const char *name)
{
    *ARRAY_PUSH(options->scripts, options->script_count) = (struct script_option){is_file, name};
}

static struct error *add_define(struct fields *defines, const char *value)
{
    size_t length = lex_name_length(value);
    if (!length || value[length] != '=')
        return error_input("\"%s\" is not NAME=VALUE with a name of letters, digits and _", value);
    AUTO_FREE char *name = xstrndup(value, length);
    fields_add(defines, name, value + length + 1);
    return NULL;
}

static struct error *parse_seed(const char *value, uint64_t *seed)
{
    if (text_equal(value, "time")) {
        *seed = (uint64_t)clock_unix_ns() / 1000;
        return NULL;
    }
    if (text_equal(value, "rand")) {
        AUTO_CLOSE int fd = open("/dev/urandom", O_RDONLY);
        if (fd < 0 || read(fd, seed, sizeof(*seed)) != sizeof(*seed))
            return error_as_input(error_system("cannot read /dev/urandom"));
        return NULL;
    }
    errno = 0;
    *seed = strtoull(value, NULL, 10);
    if (errno || !*value || value[strspn(value, "0123456789")])
        return error_input("\"%s\" is not time, rand or an unsigned 64-bit number", value);
    return NULL;
}

/* An error says what is wrong with the value; the caller adds the flag's name. */
static struct error *set_option(struct options *options, const struct flag *flag, const char *value)
{
    void *field = (char *)options + flag->offset;
    double number = 0;
    switch (flag->type) {
    case FLAG_SWITCH:
        *(bool *)field = true;
        break;
    case FLAG_TEXT:
        *(const char **)field = value;
        break;
    case FLAG_INTEGER:
        return parse_integer(flag, value, field);
    case FLAG_CHOICE:
        return parse_choice(flag, value, field);
    case FLAG_RATE:
        return parse_real(flag, value, "transactions per second", field);
    case FLAG_FRACTION:
        if (!text_to_double(value, &number) || number <= 0 || number > 1)
            return error_input("\"%s\" is not a fraction above 0 and up to 1, such as 0.01", value);
        *(double *)field = number;
        break;
    case FLAG_SECONDS:
        TRY(parse_real(flag, value, "seconds", &number));
        /* Rounded to microseconds, but never down to 0, which means "none". */
        *(int64_t *)field = MAX_OF(llround(number * 1e6), number > 0) * 1000;
        break;
    case FLAG_MILLISECONDS:
        if (!text_to_double(value, &number) || number <= 0)
            return error_input("\"%s\" is not a number above 0, such as 100 or 0.5", value);
        *(int64_t *)field = llround(ceil(MIN_OF(number, MAX_SECONDS * 1e3) * 1e6));
        break;
    case FLAG_STEPS:
        if (!strpbrk(value, "dtgGvpf") || value[strspn(value, "dtgGvpf ")])
            return error_input("\"%s\" is not a list of steps; the steps are d (drop), t (create), "
                               "g (generate in the client), G (generate in the server), "
                               "v (vacuum), p (primary keys) and f (foreign keys)",
                               value);
        options->load.steps = value;
        break;
    case FLAG_SEED:
        options->has_seed = true;
        return parse_seed(value, &options->seed);
    case FLAG_DEFINE:
        return add_define(&options->defines, value);
    case FLAG_FILE:
        add_script(options, true, value);
        break;
    case FLAG_BUILTIN:
        add_script(options, false, flag->builtin ? flag->builtin : value);
        options->list_builtins = !flag->builtin && text_equal(value, "list");
        break;
    }
    return NULL;
}

#define SETS(field, how) .type = FLAG_##how, .offset = offsetof(struct options, field)

static const struct flag flags[] = {
    {"host", 'h', "HOST", FOR_BOTH, "the server's name, address or socket directory (/tmp)",
     SETS(host, TEXT)},
    {"port", 'p', "PORT", FOR_BOTH, "the server's port (5432)", SETS(port, TEXT)},
    {"username", 'U', "NAME", FOR_BOTH, "the user to connect as", SETS(user, TEXT)},
    {"dbname", 'd', "DBNAME", FOR_BOTH, "the database; -d without one is --debug",
     SETS(database, TEXT)},
    {"scale", 's', "N", FOR_BOTH, "with -i, N times 100,000 accounts; with -f, :scale (1)",
     SETS(scale, INTEGER), 1, MAX_SCALE},
    {"jobs", 'j', "N", FOR_BOTH, "threads of a run (1), or server processes of a load (all CPUs)",
     SETS(threads, INTEGER), 1, MAX_CLIENTS},
    {"no-vacuum", 'n', NULL, FOR_BOTH, "do not vacuum after a load or before a run",
     SETS(no_vacuum, SWITCH)},
    {"timeout", 0, "SECONDS", FOR_BOTH,
     "timeout for connecting (30) and for a statement (300); 0 is none", SETS(timeout_ns, SECONDS),
     0, MAX_SECONDS},
    {"debug", 0, NULL, FOR_BOTH, "print each command of a script as it starts",
     SETS(debug, SWITCH)},
    {"version", 'V', NULL, FOR_BOTH, "show the versions of libpq and pgboot",
     SETS(version, SWITCH)},
    {"help", 0, NULL, FOR_BOTH, "show this help; also -?", SETS(help, SWITCH)},

    {"initialize", 'i', NULL, FOR_LOAD, "drop, create and fill pgbench's tables, instead of a run",
     SETS(initialize, SWITCH)},
    {"init-steps", 'I', "STEPS", FOR_LOAD,
     "d drop, t create, g or G fill, v vacuum, p or f keys (dtgvp)", .type = FLAG_STEPS},
    {"fillfactor", 'F', "PERCENT", FOR_LOAD, "how full to make table pages (100)",
     SETS(load.fillfactor, INTEGER), 10, 100},
    {"quiet", 'q', NULL, FOR_LOAD, "show progress only every 5 seconds", SETS(load.quiet, SWITCH)},
    {"unlogged-tables", 0, NULL, FOR_LOAD, "make the tables unlogged", SETS(load.unlogged, SWITCH)},
    {"foreign-keys", 0, NULL, FOR_LOAD, "add foreign keys", SETS(load.foreign_keys, SWITCH)},
    {"partitions", 0, "N", FOR_LOAD, "split pgbench_accounts into N partitions (0)",
     SETS(load.partitions, INTEGER), 0, MAX_PARTITIONS},
    {"partition-method", 0, "HOW", FOR_LOAD, "partition by range or hash (range)",
     SETS(load.partition_method, CHOICE), PARTITION_RANGE, PARTITION_HASH, partition_method_names},
    {"tablespace", 0, "NAME", FOR_LOAD, "tablespace for the tables", SETS(load.tablespace, TEXT)},
    {"index-tablespace", 0, "NAME", FOR_LOAD, "tablespace for the indexes",
     SETS(load.index_tablespace, TEXT)},

    {"builtin", 'b', "NAME[@W]", FOR_RUN,
     "add a built-in script with weight W (1); -b list shows all", .type = FLAG_BUILTIN},
    {"file", 'f', "FILE[@W]", FOR_RUN, "add a script with weight W (1); - is standard input",
     .type = FLAG_FILE},
    {"select-only", 'S', NULL, FOR_RUN, "short for -b select-only", .type = FLAG_BUILTIN,
     .builtin = "select-only"},
    {"skip-some-updates", 'N', NULL, FOR_RUN, "short for -b simple-update", .type = FLAG_BUILTIN,
     .builtin = "simple-update"},
    {"define", 'D', "NAME=VALUE", FOR_RUN, "set a script variable", .type = FLAG_DEFINE},
    {"dialect", 0, "9.5|auto", FOR_RUN, "with 9.5, each line of SQL is a statement (auto)",
     SETS(dialect, CHOICE), 0, DIALECT_LINES, dialect_names},
    {"check", 0, NULL, FOR_RUN, "only parse the scripts, without connecting", SETS(check, SWITCH)},
    {"show-script", 0, "NAME", FOR_RUN, "only print a built-in script", SETS(show_script, TEXT)},
    {"client", 'c', "N", FOR_RUN, "number of clients, each with one connection (1)",
     SETS(clients, INTEGER), 1, MAX_CLIENTS},
    {"connect", 'C', NULL, FOR_RUN, "open a new connection for each transaction",
     SETS(reconnect, SWITCH)},
    {"time", 'T', "SECONDS", FOR_RUN, "measure for this long", SETS(duration_ns, SECONDS), 0.001,
     MAX_SECONDS},
    {"transactions", 't', "N", FOR_RUN, "without -T, measure N transactions per client (10)",
     SETS(transactions, INTEGER), 1, INT32_MAX},
    {"warmup", 0, "SECONDS", FOR_RUN, "run for this long before measuring (0)",
     SETS(warmup_ns, SECONDS), 0, MAX_SECONDS},
    {"warmup-transactions", 0, "N", FOR_RUN, "first run N per client, then wait for all clients",
     SETS(warmup_transactions, INTEGER), 0, INT32_MAX},
    {"rate", 'R', "TPS", FOR_RUN, "total transactions per second to start, at random times",
     SETS(rate, RATE), 0.001, 1e9},
    {"latency-limit", 'L', "MS", FOR_RUN,
     "count slower transactions as late; with -R, skip overdue ones",
     SETS(latency_limit_ns, MILLISECONDS)},
    {"max-tries", 0, "N", FOR_RUN,
     "tries on a deadlock or serialization failure (1); 0 is no limit", SETS(max_tries, INTEGER), 0,
     INT32_MAX},
    {"protocol", 'M', "MODE", FOR_RUN, "send statements as simple, extended or prepared (simple)",
     SETS(protocol, CHOICE), 0, PROTOCOL_PREPARED, protocol_names},
    {"random-seed", 0, "SEED", FOR_RUN, "seed the random numbers: a number, time or rand (time)",
     .type = FLAG_SEED},
    {"vacuum-all", 'v', NULL, FOR_RUN, "also vacuum pgbench_accounts before the run",
     SETS(vacuum_all, SWITCH)},
    {"exit-on-abort", 0, NULL, FOR_RUN, "ignored: a client error always ends the run",
     SETS(exit_on_abort, SWITCH)},

    {"progress", 'P', "SECONDS", FOR_OUTPUT, "print tps and latency this often, on standard error",
     SETS(progress_ns, SECONDS), 0.001, MAX_SECONDS},
    {"progress-timestamp", 0, NULL, FOR_OUTPUT, "show Unix time in progress lines",
     SETS(progress_timestamp, SWITCH)},
    {"report-per-command", 'r', NULL, FOR_OUTPUT, "show each command's mean latency",
     SETS(per_command, SWITCH)},
    {"report-latencies", 0, NULL, FOR_OUTPUT, NULL, SETS(per_command, SWITCH)}, /* pgbench 14 */
    {"failures-detailed", 0, NULL, FOR_OUTPUT,
     "count deadlocks and serialization failures separately", SETS(failures_detailed, SWITCH)},
    {"verbose-errors", 0, NULL, FOR_OUTPUT, "print each deadlock and serialization failure",
     SETS(verbose_errors, SWITCH)},
    {"log", 'l', NULL, FOR_OUTPUT, "log each transaction to PREFIX.PID[.THREAD]",
     SETS(log, SWITCH)},
    {"log-prefix", 0, "PREFIX", FOR_OUTPUT, "prefix of the log files' names (pgbench_log)",
     SETS(log_prefix, TEXT)},
    {"sampling-rate", 0, "FRACTION", FOR_OUTPUT, "log only this fraction of the transactions",
     SETS(sampling_rate, FRACTION)},
    {"aggregate-interval", 0, "SECONDS", FOR_OUTPUT,
     "log totals per interval, instead of each transaction", SETS(aggregate_seconds, INTEGER), 1,
     INT32_MAX},
    {"json", 0, NULL, FOR_OUTPUT, "print all results as JSON, instead of text", SETS(json, SWITCH)},
    {"report", 0, "FILE", FOR_OUTPUT,
     "on success, write NAME=VALUE results: a line, and one per script", SETS(report, TEXT)},
};

/* What getopt_long() returns for a flag. */
static int code_of(const struct flag *flag)
{
    return flag->letter ? flag->letter : 256 + (int)(flag - flags);
}

static const struct flag *flag_with_code(int code)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (code_of(&flags[i]) == code)
            return &flags[i];
    return NULL;
}

static struct error *name_flag(const struct flag *flag, struct error *error)
{
    return flag->letter ? error_wrap(error, "-%c, --%s", flag->letter, flag->name)
                        : error_wrap(error, "--%s", flag->name);
}

/* Explains why getopt_long() rejected an argument. */
static struct error *bad_flag_error(const char *word)
{
    const struct flag *flag = flag_with_code(optopt);
    if (flag)
        return name_flag(flag,
                         error_input(flag->value ? "a value is missing" : "it takes no value"));
    if (optopt)
        return error_input("unknown option -%c; see pgboot-bench --help", optopt);
    AUTO(strings) names = {0};
    AUTO(strings) matches = {0};
    AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        strings_addf(&names, "--%s", flags[i].name);
        if (strlen(name) > 2 && text_after(names.items[i], name))
            strings_add(&matches, names.items[i]);
    }
    AUTO_FREE char *list = strings_join(&matches, " or ");
    if (matches.count > 1)
        return error_input("%s could be %s", name, list);
    AUTO_FREE char *hint = text_suggest(name, &names);
    return error_input("unknown option %s%s", name, *hint ? hint : "; see pgboot-bench --help");
}

/*
 * Up to pgbench 16 -d is --debug, and from 17 on --dbname. A word that follows it names the
 * database either way, so only a -d without one is taken for --debug.
 */
static void parse_flag_d(struct options *options, int argc, char **argv)
{
    if (optarg)
        options->database = optarg;
    else if (optind == argc || *argv[optind] == '-')
        options->debug = true;
}

/* Stores in last[] the last flag that was given from each group. */
static struct error *read_flags(struct options *options, int argc, char **argv,
                                const struct flag **last)
{
    struct option known[COUNT_OF(flags) + 1] = {0};
    AUTO(buf) letters = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const struct flag *flag = &flags[i];
        known[i] = (struct option){flag->name, flag->value ? required_argument : no_argument, NULL,
                                   code_of(flag)};
        const char *colons = flag->letter == 'd' ? "::" : flag->value ? ":" : "";
        if (flag->letter)
            buf_printf(&letters, "%c%s", flag->letter, colons);
    }
    optind = opterr = 0;
    for (int code; (code = getopt_long(argc, argv, buf_text(&letters), known, NULL)) != -1;) {
        const struct flag *flag = flag_with_code(code);
        if (!flag && optopt == '?') {
            options->help = true;
        } else if (!flag) {
            return bad_flag_error(argv[optind - 1]);
        } else if (code == 'd') {
            parse_flag_d(options, argc, argv);
        } else {
            TRY(name_flag(flag, set_option(options, flag, optarg)));
            last[flag->group] = flag;
        }
    }
    if (optind < argc && !options->database)
        options->database = argv[optind++];
    if (optind < argc)
        return error_input("unexpected argument \"%s\" after the database \"%s\"", argv[optind],
                           options->database);
    return NULL;
}

static struct error *check_conflicts(const struct options *options)
{
    const struct {
        bool wrong;
        const char *message;
    } rules[] = {
        {options->transactions && options->duration_ns,
         "give either a time (-T) or a number of transactions (-t)"},
        {options->warmup_ns && options->warmup_transactions >= 0,
         "give either --warmup or --warmup-transactions"},
        {options->load.partition_method && !options->load.partitions,
         "--partition-method needs --partitions"},
        {options->check && !options->script_count, "--check needs a script; add -f FILE"},
        {options->sampling_rate > 0 && !options->log, "--sampling-rate applies to the log; add -l"},
        {options->aggregate_seconds && !options->log,
         "--aggregate-interval applies to the log; add -l"},
        {options->log_prefix && !options->log, "--log-prefix applies to the log; add -l"},
        {options->sampling_rate > 0 && options->aggregate_seconds,
         "give either --sampling-rate or --aggregate-interval"},
        {options->progress_timestamp && !options->progress_ns,
         "--progress-timestamp applies to progress lines; add -P SECONDS"},
        {!options->max_tries && !options->latency_limit_ns && !options->duration_ns,
         "--max-tries=0 might never end; add -L or -T"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].wrong)
            return error_input("%s", rules[i].message);
    return NULL;
}

static struct error *fill_defaults(struct options *options)
{
    struct load_options *load = &options->load;
    load->scale = MAX_OF(options->scale, 1);
    load->jobs = options->threads ? options->threads : MAX_OF(sysconf(_SC_NPROCESSORS_ONLN), 1);
    options->clients = MAX_OF(options->clients, 1);
    options->threads = MIN_OF(MAX_OF(options->threads, 1), options->clients);
    if (!options->transactions && !options->duration_ns)
        options->transactions = 10;
    if (!options->script_count)
        add_script(options, false, "tpcb-like");
    if (options->has_seed)
        return NULL;
    const char *seed = getenv("PGBENCH_RANDOM_SEED");
    return error_wrap(parse_seed(seed && *seed ? seed : "time", &options->seed),
                      "PGBENCH_RANDOM_SEED");
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
    const struct flag *last[FLAG_GROUP_COUNT] = {0};
    options->load.steps = "dtgvp";
    options->load.fillfactor = 100;
    options->max_tries = 1;
    options->timeout_ns = options->warmup_transactions = -1;
    TRY(read_flags(options, argc, argv, last));
    if (options->help || options->version)
        return NULL;
    const struct flag *for_run = last[FOR_RUN] ? last[FOR_RUN] : last[FOR_OUTPUT];
    if (options->initialize && for_run)
        return name_flag(for_run, error_input("it applies to a run, and cannot be used with -i"));
    if (!options->initialize && last[FOR_LOAD])
        return name_flag(last[FOR_LOAD], error_input("it applies to loading the tables; add -i"));
    TRY(check_conflicts(options));
    return fill_defaults(options);
}

void options_format_help(struct buf *text)
{
    static const char *const titles[FLAG_GROUP_COUNT] = {
        "General options", "Options for loading the tables", "Options for a run",
        "Options for a run's output"};
    buf_add_text(text,
                 "pgboot-bench: run pgbench's workloads and scripts against PostgreSQL\n\n"
                 "Usage: pgboot-bench [OPTION]... [DBNAME]\n\n"
                 "With -i it loads pgbench's tables. Otherwise it runs the scripts of -b and -f,\n"
                 "by default tpcb-like, and prints transactions per second and latencies. Unless\n"
                 "-n is given, a run first empties the table pgbench_history.\n\n"
                 "DBNAME may be a connection string. Connections are never encrypted.\n"
                 "Defaults are in parentheses.\n");
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (!flag->help)
            continue;
        if (flag == flags || flag->group != flag[-1].group)
            buf_printf(text, "\n%s:\n", titles[flag->group]);
        char letter[] = {'-', flag->letter, ',', '\0'};
        AUTO_FREE char *name = xformat("--%s %s", flag->name, flag->value ? flag->value : "");
        buf_printf(text, "  %3s %-28s  %s\n", flag->letter ? letter : "", name, flag->help);
    }
    buf_add_text(text, "\nEnvironment:\n"
                       "  PGHOST, PGPASSWORD, ...  libpq's variables for connecting\n"
                       "  PGBENCH_RANDOM_SEED      the default of --random-seed\n"
                       "\nExit status:\n"
                       "  0  success\n"
                       "  1  the load or run failed; no tps is printed\n"
                       "  2  bad usage, or a script that does not parse\n"
                       "\nExample:\n"
                       "  pgboot-bench -i -s 10 postgres\n"
                       "  pgboot-bench -S -c 16 -j 2 -M prepared --warmup 2 -T 10 postgres\n");
}

void options_free(struct options *options)
{
    free(options->scripts);
    fields_free(&options->defines);
}
