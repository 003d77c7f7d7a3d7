#include "common/places.h"

#include "common/file.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

static const char *nonempty_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

char *places_cache(const char *name)
{
    const char *own = nonempty_variable("PGBOOT_CACHE");
    if (own) {
        AUTO_FREE char *here = getcwd(NULL, 0);
        AUTO_FREE char *folder = path_resolve(here ? here : ".", own);
        return xformat("%s/%s", folder, name);
    }
    const char *shared = nonempty_variable("XDG_CACHE_HOME");
    if (shared && *shared == '/')
        return xformat("%s/pgboot/%s", shared, name);
    const char *home = nonempty_variable("HOME");
    const struct passwd *user = home ? NULL : getpwuid(getuid());
    return xformat("%s/.cache/pgboot/%s", user ? user->pw_dir : home ? home : "", name);
}

static char *program_folder(void)
{
    char path[PATH_MAX] = "";
    return path_parent(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 ? path : ".");
}

char *places_built(const char *name)
{
    AUTO_FREE char *folder = program_folder();
    return xformat("%s/%s", folder, name);
}

char *places_source(const char *name)
{
    AUTO_FREE char *folder = program_folder();
    AUTO_FREE char *top = path_parent(folder);
    return xformat("%s/%s", top, name);
}
