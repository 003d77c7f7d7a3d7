#include "builds/kernel/kernel_reindex.h"

#include "builds/cache.h"
#include "builds/kernel/kernel.h"
#include "builds/kernel/modules.h"
#include "builds/unpack.h"
#include "util/file.h"
#include "util/programs.h"
#include "util/text.h"

static struct error *copy_file(const struct kernel *kernel, const char *from, const char *to)
{
    if (!text_equal(from, kernel->modules) && !text_equal(from, kernel->modules_virtual))
        return file_copy(from, to);
    AUTO(workdir) root = {0};
    TRY(cache_draft_start(KERNEL_KIND, &root));
    TRY(unpack_cpio(from, root.path));
    return modules_index_and_pack("depmod", root.path, kernel->release, to);
}

struct error *kernel_reindex_as(const char *id, struct kernel *kernel)
{
    AUTO_FREE char *depmod = programs_find("depmod");
    if (!depmod || !kernel->modules || text_equal(id, kernel->id.hex))
        return NULL;
    AUTO(workdir) copy = {0};
    AUTO(strings) names = {0};
    AUTO_FREE char *entry = path_parent(kernel->image);
    TRY(cache_draft_start(KERNEL_KIND, &copy));
    TRY(dir_list(entry, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *from = cache_entry_path(KERNEL_KIND, &kernel->id, names.items[i]);
        AUTO_FREE char *to = path_resolve(copy.path, names.items[i]);
        TRY(copy_file(kernel, from, to));
    }
    AUTO(strings) paths = STRINGS(copy.path);
    AUTO(kernel) former = {0};
    TRY(kernel_import(&paths, NULL, NULL, &former));
    if (text_equal(id, former.id.hex)) {
        kernel_free(kernel);
        *kernel = former;
        former = (struct kernel){0};
    }
    return NULL;
}
