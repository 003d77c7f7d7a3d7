#include "host/paths.h"

#include "util/file.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

/* The XDG specification has a relative path ignored. */
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value == '/' ? value : NULL;
}

char *paths_cache(const char *name)
{
    const char *own = getenv("PGBOOT_CACHE");
    if (own && *own) {
        AUTO_FREE char *here = getcwd(NULL, 0);
        AUTO_FREE char *folder = path_resolve(here ? here : ".", own);
        return xformat("%s/%s", folder, name);
    }
    const char *shared = absolute_variable("XDG_CACHE_HOME");
    if (shared)
        return xformat("%s/pgboot/%s", shared, name);
    const char *home = absolute_variable("HOME");
    const struct passwd *user = home ? NULL : getpwuid(getuid());
    return xformat("%s/.cache/pgboot/%s", user ? user->pw_dir : home ? home : "", name);
}

char *paths_program(void)
{
    char path[PATH_MAX] = "";
    return xstrdup(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 ? path : "./pgboot");
}

/* An installation keeps both kinds of file in PREFIX/share/pgboot, beside PREFIX/bin/pgboot. */
static char *find_own(const char *name, bool is_built)
{
    AUTO_FREE char *program = paths_program();
    AUTO_FREE char *folder = path_parent(program);
    AUTO_FREE char *top = path_parent(folder);
    AUTO_FREE char *installed = path_resolve(top, "share/pgboot");
    return path_resolve(dir_exists(installed) ? installed : is_built ? folder : top, name);
}

char *paths_built(const char *name)
{
    return find_own(name, true);
}

char *paths_image(const struct architecture *architecture, const char *name)
{
    AUTO_FREE char *foreign = xformat("%s/%s", architecture->name, name);
    return paths_built(architecture == architecture_host() ? name : foreign);
}

char *paths_source(const char *name)
{
    return find_own(name, false);
}
