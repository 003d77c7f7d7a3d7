#include "common/workdir.h"

#include "common/file.h"
#include "common/places.h"
#include "common/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

#define PREFIX "scratch."

static struct error *lock_folder(const char *path, int how, int *fd)
{
    *fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*fd >= 0 && flock(*fd, how) == 0)
        return NULL;
    struct error *error = error_system("cannot lock %s", path);
    auto_close(fd);
    return error;
}

struct error *workdir_sweep(void)
{
    AUTO_FREE char *parent = places_cache("work");
    if (!dir_exists(parent))
        return NULL;
    /* While this is held, no folder is between being made and being locked. */
    AUTO_CLOSE int guard = -1;
    AUTO(strings) names = {0};
    TRY(lock_folder(parent, LOCK_EX, &guard));
    TRY(dir_list(parent, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_resolve(parent, names.items[i]);
        AUTO_CLOSE int lock = -1;
        AUTO_PTR(error) alive = lock_folder(path, LOCK_EX | LOCK_NB, &lock);
        if (!alive && text_after(names.items[i], PREFIX))
            TRY(tree_remove(path));
    }
    return NULL;
}

struct error *workdir_open(struct workdir *workdir)
{
    error_free(workdir_sweep());
    AUTO_FREE char *parent = places_cache("work");
    AUTO_CLOSE int guard = -1;
    TRY(dir_create(parent));
    TRY(lock_folder(parent, LOCK_SH, &guard));
    AUTO_FREE char *pattern = xformat("%s/" PREFIX "XXXXXX", parent);
    if (!mkdtemp(pattern))
        return error_system("cannot create a folder in %s", parent);
    workdir->path = TAKE(pattern);
    return lock_folder(workdir->path, LOCK_EX, &workdir->lock);
}

void workdir_free(struct workdir *workdir)
{
    if (!workdir->path)
        return;
    error_free(tree_remove(workdir->path));
    auto_close(&workdir->lock);
    free(TAKE(workdir->path));
}
