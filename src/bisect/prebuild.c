#include "bisect/prebuild.h"

#include "builds/kernel/kernel.h"
#include "builds/postgres/postgres.h"
#include "preflight/architectures.h"
#include "preflight/oldest_kernel.h"
#include "util/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The time that a stopped build gets to remove its tree. */
#define STOP_TIMEOUT_MS 60000
#define TICK_MS 250

struct prebuild_recipe {
    const struct section *section;
    const struct resolved_plan *resolved;
};

static int build(void *context, int socket)
{
    (void)socket;
    const struct prebuild_recipe *recipe = context;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* It must not keep the console, or the locks of the folder and the box, open. */
    closefrom(STDERR_FILENO + 1);
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    const struct fields *lines = &recipe->section->lines;
    const char *base_dir = recipe->resolved->experiment.base_dir;
    AUTO(fields) complete = {0};
    if (recipe->section->kind == SECTION_POSTGRES) {
        architectures_complete_recipe(recipe->resolved, lines, &complete);
        return postgres_recipe_build(&complete, base_dir, &(struct postgres){0}) != NULL;
    }
    oldest_kernel_complete_recipe(recipe->resolved, lines, &complete);
    return kernel_recipe_build(&complete, base_dir, &(struct kernel){0}) != NULL;
}

void prebuild_start(struct prebuild *prebuild, const struct resolved_plan *resolved,
                    enum section_kind kind, const char *name)
{
    struct prebuild_recipe recipe = {experiment_section(&resolved->experiment, kind, name),
                                     resolved};
    if (!recipe.section)
        return;
    error_ignore(child_fork(&prebuild->child, build, &recipe, NULL),
                 "it is built when it is needed");
    prebuild->name = xstrdup(name);
}

void prebuild_finish(struct prebuild *prebuild)
{
    while (!child_wait(&prebuild->child, deadline_in_ms(TICK_MS)) && !interrupted())
        continue;
}

void prebuild_free(struct prebuild *prebuild)
{
    child_stop(&prebuild->child, SIGTERM, STOP_TIMEOUT_MS);
    free(TAKE(prebuild->name));
}
