/* The rows of the table of settings. docs/settings.md is made from them. */
#include "model/mix.h"
#include "model/preempt.h"
#include "model/run_settings.h"
#include "model/settings.h"

#define WEEK_MS (INT64_C(7) * 24 * 3600 * 1000)

/* The compiler picks the type, so a row and its member cannot disagree. */
/* clang-format off */
#define MEMBER(name) \
    {_Generic(((struct run_settings *)0)->name, const char *: MEMBER_TEXT, bool: MEMBER_BOOL, \
              int64_t: MEMBER_INTEGER, double: MEMBER_REAL, unsigned: MEMBER_ENUM), \
     offsetof(struct run_settings, name)}
/* clang-format on */

const struct setting setting_table[] = {
    {"boots", TYPE_COUNT, SCOPE_CAMPAIGN, "5",
     .help = "How many times each kernel is booted. Verdicts count boots, not runs.", .min = 1,
     .max = 100000},
    {"runs", TYPE_COUNT, SCOPE_CAMPAIGN, "1",
     .help = "How many times each configuration is measured in a boot.", .min = 1, .max = 10000},
    {"oldest_kernel", TYPE_TEXT, SCOPE_CAMPAIGN, "",
     .help = "Choose system calls, file system features and kernel options that suit this release "
             "too, such as `3.2`. If unset: the experiment's oldest kernel."},
    {"toolchain", TYPE_TEXT, SCOPE_CAMPAIGN, "",
     .help = "The [compiler and binutils](kernels.md#toolchains) for every kernel that is built. "
             "If unset: this host's."},

    {"kernel", TYPE_TEXT, SCOPE_BOOT, "debian", MEMBER(kernel),
     .help =
         "A kernel in the cache, a name that `pgboot kernel fetch` knows, a `[kernel NAME]` section, or a path to import."},
    {"cmdline", TYPE_TEXT, SCOPE_BOOT, "", MEMBER(cmdline),
     .help = "Added to the kernel's command line. A parameter that the kernel rejects or does not "
             "know [fails the runs](knobs.md#the-command-line).",
     .knob = true},

    {"postgres", TYPE_TEXT, SCOPE_DATA, "default", MEMBER(postgres),
     .help =
         "`default` (the image's: [`native` if the oldest kernel allows](postgres-builds.md#native-or-portable), else `portable`), `native` (PostgreSQL's own choice of system calls), `portable` (only those of Linux 2.6.9), a build in the cache, a `[postgres NAME]` section, or the path of an installation to import."},
    {"scale", TYPE_COUNT, SCOPE_DATA, "1", MEMBER(scale),
     .help = "pgbench's scale: each unit is 100,000 accounts and about 15 MB. Scripts see it as "
             "`:scale`. If unset, it [grows with the box](experiments.md#defaults-that-grow-with-"
             "the-box); `auto` leaves that choice to the guest.",
     .words = "auto", .min = 1, .max = 1000000},
    {"unlogged", TYPE_BOOL, SCOPE_DATA, "no", MEMBER(unlogged),
     .help = "Make pgbench's tables unlogged."},
    {"fillfactor", TYPE_COUNT, SCOPE_DATA, "", MEMBER(fillfactor),
     .help = "How full the pages of pgbench's tables are loaded, in percent. If unset: 100.",
     .min = 10, .max = 100},
    {"partitions", TYPE_COUNT, SCOPE_DATA, "", MEMBER(partitions),
     .help = "Split `pgbench_accounts` into this many partitions. If unset: 0, for none.",
     .max = 10000},
    {"partition_method", TYPE_CHOICE, SCOPE_DATA, "", MEMBER(partition_method),
     .help = "How the accounts are split among the partitions. If unset: range.",
     .words = "range hash"},
    {"initdb", TYPE_INITDB, SCOPE_DATA, "", MEMBER(initdb),
     .help = "[Options for `initdb`](workloads.md#the-data): checksums, the size of a WAL segment, "
             "encoding and locale."},
    {"schema", TYPE_FILE, SCOPE_DATA, "", MEMBER(schema),
     .help = "A psql script that creates and fills your own tables instead of pgbench's."},
    {"setup", TYPE_FILE, SCOPE_DATA, "", MEMBER(setup),
     .help = "A psql script that runs after each load."},
    {"files", TYPE_FILE_LIST, SCOPE_DATA, "", MEMBER(files),
     .help = "[Files that psql scripts read](workloads.md#psql-scripts-and-their-files) with "
             "`COPY FROM` or `\\i`."},
    {"load_timeout", TYPE_DURATION, SCOPE_DATA, "", MEMBER(load_timeout_ms),
     .help =
         "The time limit for loading the data. If unset: 5 minutes, and 30 seconds for each unit "
         "of scale.",
     .min = 1, .max = WEEK_MS},
    {"storage", TYPE_CHOICE, SCOPE_DATA, "tmpfs", MEMBER(storage),
     .help = "Where the data directory is.", .words = "tmpfs disk"},
    {"filesystem", TYPE_CHOICE, SCOPE_DATA, "", MEMBER(filesystem),
     .help = "Created anew on the disk each time the data is loaded. If unset: ext4.",
     .words = "ext3 ext4 xfs"},
    {"mount_options", TYPE_TEXT, SCOPE_DATA, "", MEMBER(mount_options),
     .help = "For the data's file system, as for `mount -o`."},
    {"wal_disk", TYPE_BOOL, SCOPE_DATA, "", MEMBER(wal_disk),
     .help = "Put the WAL on a second disk. If unset: no."},
    {"numa", TYPE_NUMA, SCOPE_DATA, "", MEMBER(numa),
     .help = "The server's memory policy: `interleave` over all nodes, or `interleave:NODES`, "
             "`bind:NODES`, `prefer:NODE`, or `local` to the CPU that touches a page first. If "
             "unset: interleaved over the nodes that have CPUs.",
     .words = "interleave local", .knob = true},

    {"cpus", TYPE_CPUS, SCOPE_SERVER, "all", MEMBER(cpus),
     .help =
         "The CPUs left online. A count takes whole sockets first and SMT siblings last. `3` is three CPUs, and `3-3` is CPU 3.",
     .words = "all", .min = 1, .max = 4096, .knob = true},
    {"smt", TYPE_BOOL, SCOPE_SERVER, "", MEMBER(smt),
     .help = "`no` takes all but the first thread of each core offline; `yes` requires siblings.",
     .knob = true},
    {"server_cpus", TYPE_CPU_LIST, SCOPE_SERVER, "", MEMBER(server_cpus),
     .help = "Pin PostgreSQL to these CPUs.", .knob = true},
    {"huge_pages", TYPE_BOOL, SCOPE_SERVER, "no", MEMBER(huge_pages),
     .help = "Reserve huge pages, and put PostgreSQL's shared memory in them.", .knob = true},
    {"transparent_huge_pages", TYPE_CHOICE, SCOPE_SERVER, "", MEMBER(transparent_huge_pages),
     .help = "The kernel's policy for transparent huge pages, for private memory and for shared "
             "buffers.",
     .words = "always madvise never", .knob = true},
    {"preempt", TYPE_CHOICE, SCOPE_SERVER, "", MEMBER(preempt),
     .help = "The kernel's [preemption mode](knobs.md#preemption).", .words = PREEMPT_MODES,
     .knob = true},
    {"governor", TYPE_TEXT, SCOPE_SERVER, "", MEMBER(governor),
     .help = "The cpufreq governor of every CPU.", .knob = true},
    {"energy_performance_preference", TYPE_CHOICE, SCOPE_SERVER, "",
     MEMBER(energy_performance_preference),
     .help = "The hint to every CPU that chooses its own frequency, under `intel_pstate` or "
             "`amd-pstate-epp`.",
     .words = "performance balance_performance balance_power power", .knob = true},
    {"io_scheduler", TYPE_TEXT, SCOPE_SERVER, "", MEMBER(io_scheduler),
     .help = "The disks' I/O scheduler. `deadline|mq-deadline` takes the first that exists.",
     .knob = true},
    {"read_ahead", TYPE_SIZE, SCOPE_SERVER, "", MEMBER(read_ahead_bytes),
     .help = "The disks' read-ahead.", .max = 1 << 30, .knob = true},
    {"connection", TYPE_CHOICE, SCOPE_SERVER, "unix", MEMBER(connection),
     .help = "Unix sockets, or TCP on loopback, for client and pooler.", .words = "unix tcp"},
    {"pg_conf", TYPE_FILE, SCOPE_SERVER, "", MEMBER(pg_conf),
     .help = "[Your own `postgresql.conf`](workloads.md#your-own-postgresqlconf), with the files "
             "that it includes."},
    {"pg.", TYPE_TEXT, SCOPE_SERVER, "",
     .help = "A line of `postgresql.conf`. It overrides `pg_conf`.", .knob = true},
    {"sysctl.", TYPE_TEXT, SCOPE_SERVER, "", .help = "A sysctl, such as `sysctl.vm.swappiness`.",
     .knob = true},
    {"sysfs.", TYPE_TEXT, SCOPE_SERVER, "",
     .help = "A file under `/sys`, by its path there; `*` matches several. debugfs is at "
             "`kernel/debug`.",
     .knob = true},

    {"workload", TYPE_MIX, SCOPE_RUN, "select-only", MEMBER(workload),
     .help = "A built-in workload, the path of a pgbench script, or a "
             "[mix](workloads.md#mixes) of them such as `select-only@9+simple-update@1`.",
     .words = MIX_BUILTINS},
    {"query", TYPE_FILE, SCOPE_RUN, "", MEMBER(query),
     .help = "A psql script that is [run once and timed](workloads.md#timed-statements), instead "
             "of a workload. Its outcome is `elapsed_ms`."},
    {"before", TYPE_FILE, SCOPE_RUN, "", MEMBER(before),
     .help = "A psql script that runs before each run, and is not timed."},
    {"var.", TYPE_TEXT, SCOPE_RUN, "",
     .help = "A variable for the workload, as with pgbench's `-D`, and for `query` and `before`."},
    {"clients", TYPE_PER_CPU, SCOPE_RUN, "2*cpus", MEMBER(clients),
     .help = "Connections that run the workload.", .min = 1, .max = 100000},
    {"threads", TYPE_PER_CPU, SCOPE_RUN, "auto", MEMBER(threads),
     .help = "The client's threads, at most one for each client. `auto` is one for each CPU.",
     .words = "auto", .min = 1, .max = 100000},
    {"duration", TYPE_DURATION, SCOPE_RUN, "10s", MEMBER(duration_ms),
     .help = "How long a run is measured. If unset: 60 seconds on a real box or under KVM.",
     .min = 10, .max = WEEK_MS},
    {"warmup", TYPE_DURATION, SCOPE_RUN, "auto", MEMBER(warmup_ms),
     .help = "Unmeasured work before a run. `auto` is a tenth of the duration, and `long` is half "
             "of it, up to 30 seconds; both are none with `transactions` or a cold cache. If "
             "unset: `long` on a real box or under KVM.",
     .words = "auto long", .max = WEEK_MS},
    {"transactions", TYPE_COUNT, SCOPE_RUN, "", MEMBER(transactions),
     .help = "Run this many transactions for each client. `duration` is then ignored.", .min = 1,
     .max = INT32_MAX},
    {"timeout", TYPE_DURATION, SCOPE_RUN, "", MEMBER(timeout_ms),
     .help =
         "Fail a run that takes longer, warm-up included. If unset: an hour with "
         "`transactions` or `query`, or else a minute and half a second for each client beyond the "
         "planned time.",
     .min = 1, .max = 4 * WEEK_MS},
    {"rate", TYPE_NUMBER, SCOPE_RUN, "", MEMBER(rate),
     .help =
         "The target rate in transactions per second, over all clients; latency counts from the scheduled start. If unset: as many as possible.",
     .max = 1000000000},
    {"protocol", TYPE_CHOICE, SCOPE_RUN, "simple", MEMBER(protocol),
     .help = "How statements are sent.", .words = "simple extended prepared"},
    {"reconnect", TYPE_BOOL, SCOPE_RUN, "", MEMBER(reconnect),
     .help = "Open a new connection for each transaction, as with pgbench's `-C`. If unset: no."},
    {"cache", TYPE_CHOICE, SCOPE_RUN, "warm", MEMBER(cache),
     .help = "`warm` reads the tables first. `cold` restarts the server and empties the disks' "
             "page cache.",
     .words = "warm cold"},
    {"driver", TYPE_CHOICE, SCOPE_RUN, "pgboot-bench", MEMBER(driver),
     .help = "The client program.", .words = "pgboot-bench pgbench"},
    {"client_cpus", TYPE_CPU_LIST, SCOPE_RUN, "", MEMBER(client_cpus),
     .help = "Pin the client to these CPUs.", .knob = true},
    {"pooler", TYPE_CHOICE, SCOPE_RUN, "none", MEMBER(pooler),
     .help = "The connection pooler between client and server.", .words = "none pgbouncer"},
    {"pooler_cpus", TYPE_CPU_LIST, SCOPE_RUN, "", MEMBER(pooler_cpus),
     .help = "Pin the pooler to these CPUs.", .knob = true},
    {"pgbouncer.", TYPE_TEXT, SCOPE_RUN, "", .help = "A line of `pgbouncer.ini`.", .knob = true},
    {"profile", TYPE_BOOL, SCOPE_RUN, "", MEMBER(profile),
     .help = "Add a run under the CPU profiler to each boot. It has the "
             "status `profile`, and is never averaged in. If unset: no."},
    {"seed", TYPE_COUNT, SCOPE_RUN, "1", MEMBER(seed),
     .help =
         "Decides the order of boots and runs, and the workload's random numbers, which still differ from run to run.",
     .max = INT32_MAX},
    {0},
};
