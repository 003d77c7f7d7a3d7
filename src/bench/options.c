#include "bench/options.h"

#include "common/text.h"
#include "script/source.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

enum use {
    FOR_BOTH,
    FOR_LOAD,
    FOR_RUN,
    NOT_SUPPORTED
};

/* A setter's error says what is wrong with the value; the caller adds the option's name. */
typedef struct error *setter(void *field, const char *value);

struct flag {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what --help calls it, or NULL for a switch */
    enum use use;
    setter *set;
    size_t offset; /* of the field that set is given */
    const char *help;
};

static struct error *set_switch(void *field, const char *value __attribute__((unused)))
{
    *(bool *)field = true;
    return NULL;
}

static struct error *set_text(void *field, const char *value)
{
    *(const char **)field = value;
    return NULL;
}

static struct error *set_count(void *field, const char *value)
{
    int64_t *count = field;
    if (!text_to_int(value, count) || *count < 1 || *count > INT32_MAX)
        return error_input("\"%s\" is not a whole number from 1 to %d", value, INT32_MAX);
    return NULL;
}

static struct error *set_seconds(void *field, const char *value)
{
    double seconds = 0;
    if (!text_to_double(value, &seconds) || seconds < 0 || seconds > 1e9)
        return error_input("\"%s\" is not a number of seconds, such as 10 or 0.5", value);
    *(int64_t *)field = llround(seconds * 1e6) * 1000;
    return NULL;
}

static struct error *set_duration(void *field, const char *value)
{
    TRY(set_seconds(field, value));
    return *(int64_t *)field ? NULL : error_input("the time must be above 0");
}

static struct error *set_rate(void *field, const char *value)
{
    double *rate = field;
    if (!text_to_double(value, rate) || *rate <= 0)
        return error_input("\"%s\" is not a number above 0, such as 100 or 0.5", value);
    return NULL;
}

const char *options_protocol_name(enum protocol protocol)
{
    static const char *const names[] = {"simple", "extended", "prepared"};
    return names[protocol];
}

static struct error *set_protocol(void *field, const char *value)
{
    enum protocol *protocol = field;
    for (*protocol = PROTOCOL_SIMPLE; *protocol <= PROTOCOL_PREPARED; ++*protocol)
        if (strcasecmp(value, options_protocol_name(*protocol)) == 0)
            return NULL;
    return error_input("\"%s\" is not simple, extended or prepared", value);
}

static struct error *set_dialect(void *field, const char *value)
{
    *(bool *)field = text_equal(value, "9.5");
    if (!text_equal(value, "9.5") && strcasecmp(value, "auto") != 0)
        return error_input("\"%s\" is not 9.5 or auto", value);
    return NULL;
}

static struct error *add_file(void *field, const char *value)
{
    fields_add(field, "file", value);
    return NULL;
}

static struct error *add_builtin(void *field, const char *value)
{
    fields_add(field, "builtin", value);
    return NULL;
}

static struct error *add_select_only(void *field, const char *value __attribute__((unused)))
{
    return add_builtin(field, "select-only");
}

static struct error *add_simple_update(void *field, const char *value __attribute__((unused)))
{
    return add_builtin(field, "simple-update");
}

static struct error *add_define(void *field, const char *value)
{
    size_t length = source_name_length(value);
    if (!length || value[length] != '=')
        return error_input("\"%s\" is not NAME=VALUE with a name of letters, digits and _", value);
    AUTO_FREE char *name = xstrndup(value, length);
    fields_set(field, name, value + length + 1);
    return NULL;
}

static struct error *parse_seed(const char *value, uint64_t *seed)
{
    if (text_equal(value, "time")) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        *seed = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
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

static struct error *set_seed(void *field, const char *value)
{
    struct options *options = field;
    options->has_seed = true;
    return parse_seed(value, &options->seed);
}

#define AT(field) offsetof(struct options, field)
/* One of pgbench's, known here so that it is not taken for a typing mistake. */
#define LATER(long_name, short_name)                                                               \
    {                                                                                              \
        .name = long_name, .letter = short_name, .use = NOT_SUPPORTED                              \
    }

static const struct flag flags[] = {
    {"initialize", 'i', NULL, FOR_LOAD, set_switch, AT(initialize),
     "make and fill pgbench's tables, instead of a run"},
    {"unlogged-tables", 0, NULL, FOR_LOAD, set_switch, AT(unlogged), "make them unlogged"},

    {"builtin", 'b', "NAME[@W]", FOR_RUN, add_builtin, AT(scripts),
     "add a built-in, with weight W; \"list\" names them"},
    {"file", 'f', "FILE[@W]", FOR_RUN, add_file, AT(scripts), "add a script; - is standard input"},
    {"select-only", 'S', NULL, FOR_RUN, add_select_only, AT(scripts), "short for -b select-only"},
    {"skip-some-updates", 'N', NULL, FOR_RUN, add_simple_update, AT(scripts),
     "short for -b simple-update"},
    {"define", 'D', "NAME=VALUE", FOR_RUN, add_define, AT(defines), "set a variable"},
    {"dialect", 0, "9.5|auto", FOR_RUN, set_dialect, AT(old_dialect),
     "with 9.5, each line of SQL is a statement"},
    {"check", 0, NULL, FOR_RUN, set_switch, AT(check), "only parse the scripts"},
    {"show-script", 0, "NAME", FOR_RUN, set_text, AT(show_script), "only print a built-in"},
    {"client", 'c', "N", FOR_RUN, set_count, AT(clients), "connections (1)"},
    {"jobs", 'j', "N", FOR_RUN, set_count, AT(threads), "threads (1)"},
    {"time", 'T', "SECONDS", FOR_RUN, set_duration, AT(duration_ns), "measure for this long"},
    {"transactions", 't', "N", FOR_RUN, set_count, AT(transactions),
     "or measure this many for each client (10)"},
    {"warmup", 0, "SECONDS", FOR_RUN, set_seconds, AT(warmup_ns),
     "first run unmeasured for this long (0)"},
    {"rate", 'R', "TPS", FOR_RUN, set_rate, AT(rate), "start transactions on a random schedule"},
    {"protocol", 'M', "MODE", FOR_RUN, set_protocol, AT(protocol),
     "simple, extended or prepared (simple)"},
    {"random-seed", 0, "SEED", FOR_RUN, set_seed, 0, "a number, time or rand (time)"},
    {"report", 0, "FILE", FOR_RUN, set_text, AT(report), "on success, write one line for programs"},

    {"scale", 's', "N", FOR_BOTH, set_count, AT(scale), "the size to load, or :scale for -f (1)"},
    {"no-vacuum", 'n', NULL, FOR_BOTH, set_switch, AT(no_vacuum),
     "no vacuum after a load or before a run"},
    {"host", 'h', "HOST", FOR_BOTH, set_text, AT(host), "the server's name or socket folder"},
    {"port", 'p', "PORT", FOR_BOTH, set_text, AT(port), "its port"},
    {"username", 'U', "NAME", FOR_BOTH, set_text, AT(user), "the user to connect as"},
    {"help", 0, NULL, FOR_BOTH, set_switch, AT(help), "show this help"},

    LATER("aggregate-interval", 0),
    LATER("connect", 'C'),
    LATER("debug", 'd'),
    LATER("failures-detailed", 0),
    LATER("fillfactor", 'F'),
    LATER("foreign-keys", 0),
    LATER("index-tablespace", 0),
    LATER("init-steps", 'I'),
    LATER("latency-limit", 'L'),
    LATER("log", 'l'),
    LATER("log-prefix", 0),
    LATER("max-tries", 0),
    LATER("partition-method", 0),
    LATER("partitions", 0),
    LATER("progress", 'P'),
    LATER("progress-timestamp", 0),
    LATER("quiet", 'q'),
    LATER("report-per-command", 'r'),
    LATER("sampling-rate", 0),
    LATER("tablespace", 0),
    LATER("vacuum-all", 'v'),
    LATER("verbose-errors", 0),
    LATER("version", 'V'),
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

static struct error *blame(const struct flag *flag, struct error *error)
{
    return flag->letter ? error_wrap(error, "-%c, --%s", flag->letter, flag->name)
                        : error_wrap(error, "--%s", flag->name);
}

/* Explains why getopt_long() refused a word. */
static struct error *refuse(const char *word)
{
    const struct flag *flag = flag_with_code(optopt);
    if (flag)
        return blame(flag, error_input(flag->value ? "a value is missing" : "it takes no value"));
    if (optopt)
        return error_input("unknown option -%c; see pgboot-bench --help", optopt);
    AUTO(strings) names = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        strings_addf(&names, "--%s", flags[i].name);
    AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
    AUTO_FREE char *hint = text_suggest(name, &names);
    return error_input("unknown option %s%s", name, *hint ? hint : "; see pgboot-bench --help");
}

/* Notes in last the last flag that was given for each use. */
static struct error *read_flags(struct options *options, int argc, char **argv,
                                const struct flag **last)
{
    struct option known[COUNT_OF(flags) + 1] = {0};
    AUTO(buf) letters = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        int takes = flags[i].use == NOT_SUPPORTED ? optional_argument
                    : flags[i].value              ? required_argument
                                                  : no_argument;
        known[i] = (struct option){flags[i].name, takes, NULL, code_of(&flags[i])};
        if (flags[i].letter)
            buf_printf(&letters, "%c%s", flags[i].letter, flags[i].value ? ":" : "");
    }
    optind = opterr = 0;
    for (int code; (code = getopt_long(argc, argv, buf_text(&letters), known, NULL)) != -1;) {
        const struct flag *flag = flag_with_code(code);
        if (!flag)
            return refuse(argv[optind - 1]);
        if (flag->use == NOT_SUPPORTED)
            return blame(flag, error_input("this option of pgbench's is not supported yet"));
        TRY(blame(flag, flag->set((char *)options + flag->offset, optarg)));
        last[flag->use] = flag;
    }
    if (optind + 1 < argc)
        return error_input("unexpected argument \"%s\" after the database \"%s\"", argv[optind + 1],
                           argv[optind]);
    options->database = optind < argc ? argv[optind] : NULL;
    return NULL;
}

static struct error *fill_defaults(struct options *options)
{
    options->clients = MAX_OF(options->clients, 1);
    options->threads = MIN_OF(MAX_OF(options->threads, 1), options->clients);
    if (!options->transactions && !options->duration_ns)
        options->transactions = 10;
    if (!options->scripts.count)
        fields_add(&options->scripts, "builtin", "tpcb-like");
    if (options->has_seed)
        return NULL;
    const char *seed = getenv("PGBENCH_RANDOM_SEED");
    return error_wrap(parse_seed(seed && *seed ? seed : "time", &options->seed),
                      "PGBENCH_RANDOM_SEED");
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
    const struct flag *last[NOT_SUPPORTED] = {0};
    TRY(read_flags(options, argc, argv, last));
    if (options->help)
        return NULL;
    if (options->initialize && last[FOR_RUN])
        return blame(last[FOR_RUN], error_input("it is for a run, and cannot go with -i"));
    if (!options->initialize && last[FOR_LOAD])
        return blame(last[FOR_LOAD], error_input("it is for a load; add -i"));
    if (options->transactions && options->duration_ns)
        return error_input("give either a time (-T) or a number of transactions (-t)");
    if (options->check && !options->scripts.count)
        return error_input("--check needs a script; add -f FILE");
    return fill_defaults(options);
}

void options_format_help(struct buf *text)
{
    static const char *const headings[] = {"For both", "For a load", "For a run"};
    buf_add_text(text, "pgboot-bench: run pgbench's workloads and scripts against PostgreSQL\n\n"
                       "Usage: pgboot-bench [OPTION]... [DBNAME]\n\n"
                       "DBNAME may be a connection string, and libpq's PG* variables apply.\n"
                       "Without -b or -f, the workload is tpcb-like.\n");
    for (const struct flag *flag = flags; flag->use != NOT_SUPPORTED; flag++) {
        if (flag == flags || flag->use != flag[-1].use)
            buf_printf(text, "\n%s:\n", headings[flag->use]);
        char letter[] = {'-', flag->letter, ',', '\0'};
        AUTO_FREE char *name = xformat("--%s %s", flag->name, flag->value ? flag->value : "");
        buf_printf(text, "  %3s %-22s %s\n", flag->letter ? letter : "", name, flag->help);
    }
    buf_add_text(text, "\nExample:\n"
                       "  pgboot-bench -i -s 10 postgres\n"
                       "  pgboot-bench -S -c 16 -j 2 -M prepared --warmup 2 -T 10 postgres\n");
}

void options_free(struct options *options)
{
    fields_free(&options->scripts);
    fields_free(&options->defines);
}
