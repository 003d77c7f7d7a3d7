#include "builds/kernel/kernel_entry.h"

#include "builds/cache.h"
#include "builds/kernel/kernel_image.h"
#include "util/file.h"

#include <stdlib.h>

static char *existing_file(const struct digest *id, const char *name)
{
    AUTO_FREE char *path = cache_entry_path(KERNEL_KIND, id, name);
    return file_exists(path) ? TAKE(path) : NULL;
}

struct error *kernel_load(const struct digest *id, struct kernel *kernel)
{
    AUTO(fields) facts = {0};
    TRY(cache_read_facts(KERNEL_KIND, id, &facts));
    const struct architecture *architecture = NULL;
    TRY(error_wrap(architecture_parse(fields_get(&facts, "architecture"), &architecture),
                   "the cache's kernel %.12s", id->hex));
    *kernel = (struct kernel){
        .id = *id,
        .architecture = architecture,
        .image = existing_file(id, architecture->kernel_image),
        .config = existing_file(id, KERNEL_CONFIG_FILE),
        .modules = existing_file(id, KERNEL_MODULES_FILE),
        .modules_virtual = existing_file(id, KERNEL_MODULES_VIRTUAL_FILE),
    };
    replace_string(&kernel->release, fields_get(&facts, "release"));
    replace_string(&kernel->compiler, fields_get(&facts, "compiler"));
    if (kernel->image && kernel->release)
        return NULL;
    kernel_free(kernel);
    return cache_damaged(KERNEL_KIND, id);
}

/* Unpacking the image takes a second, so the entry remembers the answer. */
struct error *kernel_identify(const struct kernel *kernel, struct fields *identity)
{
    AUTO_FREE char *path = cache_entry_path(KERNEL_KIND, &kernel->id, "identity");
    AUTO_FREE char *known = file_read_value("%s", path);
    if (known && *known)
        return error_wrap(fields_decode(identity, known), "%s", path);
    AUTO(buf) data = {0};
    AUTO(kernel_image) image = {0};
    TRY(file_read(kernel->image, KERNEL_IMAGE_MAX_BYTES, &data));
    TRY(error_wrap(kernel_image_parse(&data, &image), "%s", kernel->image));
    if (image.banner)
        fields_set(identity, "banner", image.banner);
    if (image.build_id)
        fields_set(identity, "build_id", image.build_id);
    AUTO(buf) line = {0};
    fields_encode(identity, &line);
    error_ignore(file_replace(path, buf_text(&line), line.length), "the cache may be read-only");
    return NULL;
}

void kernel_free(struct kernel *kernel)
{
    free(kernel->release);
    free(kernel->compiler);
    free(kernel->image);
    free(kernel->config);
    free(kernel->modules);
    free(kernel->modules_virtual);
    *kernel = (struct kernel){0};
}
