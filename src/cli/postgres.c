/* pgboot postgres: build, import and list. */
#include "builds/postgres/postgres.h"
#include "builds/cache.h"
#include "cli/listing.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdio.h>

static struct error *check_name_option(const struct call *call)
{
    const char *name = fields_get(&call->options, "name");
    if (name && postgres_is_builtin(name))
        return error_input("the name \"%s\" is reserved for one of pgboot's own builds", name);
    return name ? cache_check_name(name) : NULL;
}

/* Without --name, a build is known by its id: many builds share a version. */
static struct error *name_build(const struct call *call, const struct postgres *build)
{
    const char *name = fields_get(&call->options, "name");
    if (name)
        TRY(cache_set_name(POSTGRES_KIND, name, &build->id));
    AUTO_FREE char *id = xformat("%.12s", build->id.hex);
    printf("%s is PostgreSQL %s on %s, for Linux %s and later\n", name ? name : id, build->version,
           build->libc, build->min_kernel);
    return NULL;
}

static struct error *run_build(const struct call *call)
{
    interrupt_catch();
    TRY(check_name_option(call));
    if (fields_get(&call->options, "native") && fields_get(&call->options, "portable"))
        return error_input("give --native or --portable, or neither for a build with both servers");
    AUTO(fields) recipe = {0};
    fields_add(&recipe, "source", call->arguments.items[0]);
    FOR_EACH_FIELD (option, &call->options) {
        if (text_equal(option->name, "portable"))
            fields_add(&recipe, "native", "no");
        else if (!text_equal(option->name, "name"))
            fields_add(&recipe, option->name, option->value);
    }
    AUTO(postgres) build = {0};
    TRY(postgres_recipe_build(&recipe, ".", &build));
    return name_build(call, &build);
}

static const struct command build_command = {
    .name = "build",
    .summary = "build PostgreSQL against the image's musl, into the cache",
    .arguments = "SOURCE [--git TREE] [--patch FILE]... [--configure OPTIONS]... [--name NAME]",
    .description =
        "SOURCE is `default` (the image's source), a version, a tarball, a source tree,\n"
        "or with --git a revision. The same inputs are built only once. A build has a native\n"
        "and a portable server, and an experiment's oldest kernel decides which one runs.",
    .example = "pgboot postgres build default --patch group-update.patch --name group-update\n"
               "pgboot postgres build REL_16_STABLE --git ~/postgres --name 16",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"git", 0, "TREE", "the repository that has the revision SOURCE"},
            {"patch", 0, "FILE", "a patch for -p1; may be repeated"},
            {"configure", 0, "OPTIONS", "options for configure; may be repeated"},
            {"architecture", 0, "NAME", "x86-64 or arm64; by default the host's"},
            {"native", 0, NULL, "keep only the server with PostgreSQL's own system calls"},
            {"portable", 0, NULL, "keep only the server with the system calls of Linux 2.6.9"},
            {"name", 0, "NAME", "its name in experiments; by default its id"},
            {0},
        },
    .run = run_build,
};

static struct error *run_import(const struct call *call)
{
    TRY(check_name_option(call));
    AUTO(postgres) build = {0};
    TRY(postgres_import(call->arguments.items[0], &build));
    TRY(cache_mark_imported(POSTGRES_KIND, &build.id));
    return name_build(call, &build);
}

static const struct command import_command = {
    .name = "import",
    .summary = "put an installed PostgreSQL into the cache, with its own libc",
    .arguments = "PREFIX [--name NAME]",
    .description = "PREFIX is the directory with bin/postgres, bin/initdb and bin/pg_config.\n"
                   "The installation must run on this host.",
    .example = "pgboot postgres import /usr/lib/postgresql/15 --name debian-15",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"name", 0, "NAME", "its name in experiments; by default its id"},
            {0},
        },
    .run = run_import,
};

static struct error *describe(const char *name, struct strings *row, json_t **object)
{
    AUTO(postgres) build = {0};
    TRY(postgres_find_cached(name, architecture_host(), &build));
    strings_addf(row, "%.12s", build.id.hex);
    strings_add_all(row, build.version, build.libc, build.min_kernel, NULL);
    const char *native = build.native_bindir ? build.native_id.hex : NULL;
    if (text_equal(postgres_variant(build.min_kernel), POSTGRES_NATIVE))
        native = build.id.hex;
    strings_addf(row, "%.12s", native ? native : "-");
    strings_add(row, build.architecture->name);
    *object = json_pack("{s:s, s:s, s:s, s:s, s:s, s:s?, s:s?, s:s}", "id", build.id.hex, "version",
                        build.version, "libc", build.libc, "min_kernel", build.min_kernel, "bindir",
                        build.bindir, "archive", build.object ? build.object : build.archive,
                        "native_id", native, "architecture", build.architecture->name);
    return NULL;
}

static struct error *run_list(const struct call *call)
{
    return listing_run(&(struct listing){POSTGRES_KIND, POSTGRES_DEFAULT,
                                         "version libc min_kernel native_id architecture",
                                         describe},
                       call);
}

static const struct command list_command = {
    .name = "list",
    .summary = "show the image's build and those in the cache",
    .arguments = "[BUILD...] [--format text|json]",
    .example = "pgboot postgres list\npgboot postgres list native --format json",
    .max_arguments = SIZE_MAX,
    .options = listing_options,
    .run = run_list,
};

const struct command postgres_command = {
    .name = "postgres",
    .summary = "build, import and list PostgreSQL builds",
    .example = "pgboot postgres build default --patch my.patch --name mine\npgboot postgres list",
    .subcommands =
        (const struct command *const[]){&build_command, &import_command, &list_command, NULL},
};
