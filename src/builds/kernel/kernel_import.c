/* Finds a kernel's image, config and modules in the usual layouts, and creates a cache entry. */
#include "builds/cache.h"
#include "builds/kernel/kernel_config.h"
#include "builds/kernel/kernel_image.h"
#include "builds/kernel/modules.h"
#include "builds/unpack.h"
#include "host/notice.h"
#include "kconfig/needs.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_MODULES_ARCHIVE ((size_t)4 << 30)
#define MAX_MODULE_NAMES ((size_t)32 << 20)

/* Where a directory can have its kernel. Paths are relative to it; "%" is the release. */
static const struct kernel_layout {
    const char *image_dir;
    const char *image_names;
    const char *configs;
    const char *modules;
} layouts[] = {
    /* A built tree; x86_64 had a directory of its own before 2.6.24. */
    {"arch/x86/boot", "bzImage", ".config", "."},
    {"arch/x86_64/boot", "bzImage", ".config", "."},
    {"arch/arm64/boot", "Image", ".config", "."},
    /* An installed system or an unpacked package. */
    {"boot", "vmlinuz-*", "boot/config-%", "lib/modules/% usr/lib/modules/%"},
    /* A directory of its own, or /lib/modules/RELEASE on systems that keep the image there. */
    {".", "bzImage* vmlinuz* Image Image.gz", "config-% config .config",
     "lib/modules/% modules/% ../%/kernel/.."},
};

static const char *const module_dirs[] = {"usr/lib/modules", "lib/modules"};

struct kernel_location {
    char *root;
    const struct kernel_layout *layout;
    char *image;
};

static void kernel_location_free(struct kernel_location *location)
{
    free(location->root);
    free(location->image);
}

static void find_images(const char *root, const struct kernel_layout *layout,
                        struct strings *images)
{
    AUTO_FREE char *dir = xformat("%s/%s", root, layout->image_dir);
    AUTO(strings) names = {0};
    AUTO(strings) patterns = {0};
    error_ignore(dir_list(dir, &names), "most layouts do not apply");
    strings_split(&patterns, layout->image_names, " ");
    for (size_t i = 0; i < names.count; i++)
        for (size_t p = 0; p < patterns.count; p++)
            if (fnmatch(patterns.items[p], names.items[i], 0) == 0)
                strings_add(images, names.items[i]);
}

/* Infers the layout from the image's directory. */
static struct error *locate_around_image(const char *image, struct kernel_location *location)
{
    AUTO_FREE char *real = realpath(image, NULL);
    if (!real)
        return error_as_input(error_system("cannot open it"));
    AUTO_FREE char *dir = path_parent(real);
    const struct kernel_layout *layout = layouts;
    for (; !text_equal(layout->image_dir, "."); layout++) {
        AUTO_FREE char *ending = xformat("/%s", layout->image_dir);
        if (text_ends_with(dir, ending)) {
            dir[strlen(dir) - strlen(ending)] = '\0';
            break;
        }
    }
    *location = (struct kernel_location){TAKE(dir), layout, TAKE(real)};
    return NULL;
}

/* Debian's split packages, Fedora's and Arch's have the image with the modules. */
static void find_images_among_modules(const char *root, const char *modules, struct strings *images)
{
    AUTO_FREE char *dir = xformat("%s/%s", root, modules);
    AUTO(strings) releases = {0};
    error_ignore(dir_list(dir, &releases), "most layouts do not apply");
    for (size_t i = 0; i < releases.count; i++) {
        AUTO_FREE char *image = xformat("%s/%s/vmlinuz", dir, releases.items[i]);
        if (file_exists(image))
            strings_addf(images, "%s/vmlinuz", releases.items[i]);
    }
}

static struct error *locate_only_image(const char *root, const char *dir,
                                       const struct strings *images,
                                       struct kernel_location *location)
{
    AUTO_FREE char *list = strings_join(images, ", ");
    if (images->count > 1)
        return error_input("it contains several kernels (%s); name one of them", list);
    AUTO_FREE char *image = xformat("%s/%s/%s", root, dir, list);
    return locate_around_image(image, location);
}

static struct error *locate_in_dir(const char *root, struct kernel_location *location)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        AUTO(strings) images = {0};
        find_images(root, &layouts[i], &images);
        if (images.count)
            return locate_only_image(root, layouts[i].image_dir, &images, location);
    }
    for (size_t i = 0; i < COUNT_OF(module_dirs); i++) {
        AUTO(strings) images = {0};
        find_images_among_modules(root, module_dirs[i], &images);
        if (images.count)
            return locate_only_image(root, module_dirs[i], &images, location);
    }
    return error_input(
        "it contains no kernel: no arch/x86/boot/bzImage, arch/arm64/boot/Image, "
        "boot/vmlinuz-*, usr/lib/modules/*/vmlinuz, bzImage or Image; is the image in another package?");
}

/* The first of the space-separated paths that exists, or NULL. */
static char *first_existing(const char *root, const char *patterns, const char *release)
{
    AUTO(strings) list = strings_of_split(patterns, " ");
    for (size_t i = 0; i < list.count; i++) {
        const char *pattern = list.items[i];
        const char *mark = strchr(pattern, '%');
        AUTO_FREE char *path =
            mark ? xformat("%s/%.*s%s%s", root, (int)(mark - pattern), pattern, release, mark + 1)
                 : xformat("%s/%s", root, pattern);
        if (file_exists(path))
            return TAKE(path);
    }
    return NULL;
}

/* Only the series can be compared: Debian's 6.1.0-9 has the config of 6.1.27. */
static bool same_series(const char *version, const char *release)
{
    AUTO(strings) first = {0};
    AUTO(strings) second = {0};
    strings_split(&first, version, ".-+");
    strings_split(&second, release, ".-+");
    size_t parts = MIN_OF(first.count, second.count);
    for (size_t i = 0; i < MIN_OF(parts, text_after(release, "2.") ? 3U : 2U); i++)
        if (!text_equal(first.items[i], second.items[i]))
            return false;
    return true;
}

/* Kconfig wrote a tree's or an installed kernel's own config. Any other may be a fragment. */
static struct error *read_config_for(const char *file, bool is_own,
                                     const struct kernel_image *image, struct buf *text)
{
    AUTO(kconfig) config = {0};
    TRY(kernel_config_read_text(file, text));
    TRY(kconfig_parse(&config, buf_text(text), file));
    if (!is_own)
        TRY(kernel_config_require_complete(&config, file));
    const struct architecture *stated = kconfig_architecture(&config);
    if (stated && stated != image->architecture)
        return error_input("%s is a config for %s, but the image is for %s", file, stated->name,
                           image->architecture->name);
    if (config.version && !same_series(config.version, image->release))
        return error_input("%s is the config of Linux %s, but the image is %s", file,
                           config.version, image->release);
    return NULL;
}

/* Whether the image is in a cache entry, or in a copy of one. */
static bool is_in_entry(const struct kernel_location *location, const struct kernel_image *image)
{
    AUTO_FREE char *file = path_resolve(location->root, image->architecture->kernel_image);
    AUTO_FREE char *mark =
        first_existing(location->root, CACHE_FACTS_FILE " " KERNEL_MODULES_FILE, "");
    return mark && text_equal(file, location->image);
}

/* Prefers the embedded config: a file next to the image may be stale or another kernel's. */
static struct error *write_config(const struct kernel_location *location,
                                  const struct kernel_image *image, const char *given,
                                  const char *entry)
{
    AUTO_FREE char *beside =
        first_existing(location->root, location->layout->configs, image->release);
    AUTO(buf) text = {0};
    bool beside_is_own = !text_equal(location->layout->image_dir, ".");
    if (given) {
        AUTO_FREE char *real = realpath(given, NULL);
        bool is_own = beside_is_own && text_equal(real, beside);
        TRY(read_config_for(given, is_own, image, &text));
    } else if (image->config) {
        buf_add_text(&text, image->config);
    } else {
        AUTO_PTR(error) mismatch =
            beside ? read_config_for(beside, beside_is_own, image, &text) : NULL;
        if (mismatch)
            notice_warning("%s; ignoring it", mismatch->message);
        if (mismatch || !beside)
            return NULL;
    }
    AUTO_FREE char *path = xformat("%s/" KERNEL_CONFIG_FILE, entry);
    return file_write(path, buf_text(&text), text.length);
}

static struct error *write_modules(const char *dir, const struct kernel_image *image,
                                   const char *entry)
{
    AUTO_FREE char *all = xformat("%s/" KERNEL_MODULES_FILE, entry);
    AUTO_FREE char *virtual_only = xformat("%s/" KERNEL_MODULES_VIRTUAL_FILE, entry);
    AUTO_FREE char *network = xformat("%s/" KERNEL_MODULES_NETWORK_FILE, entry);
    TRY(modules_pack(dir, image, MODULES_FOR_ANY_BOX, all));
    TRY(modules_pack(dir, image, MODULES_FOR_NETWORK, network));
    return modules_pack(dir, image, MODULES_FOR_VIRTUAL, virtual_only);
}

static struct error *require_modules_of(const char *archive, const char *release)
{
    AUTO(buf) plain = {0};
    AUTO_FREE char *dir = xformat("lib/modules/%s/", release);
    TRY(unpack_file(archive, MAX_MODULES_ARCHIVE, &plain));
    return memmem(buf_text(&plain), plain.length, dir, strlen(dir))
               ? NULL
               : error_input("%s does not have the modules of Linux %s", archive, release);
}

/* An entry's files are taken as they are, which keeps its id. */
static struct error *copy_from_entry(const char *from, const char *name,
                                     const struct kernel_image *image, const char *entry)
{
    AUTO_FREE char *original = xformat("%s/%s", from, name);
    AUTO_FREE char *copy = xformat("%s/%s", entry, name);
    AUTO(buf) config = {0};
    if (!file_exists(original))
        return NULL;
    TRY(error_as_input(file_require_regular(original)));
    TRY(text_equal(name, KERNEL_CONFIG_FILE) ? read_config_for(original, true, image, &config)
                                             : require_modules_of(original, image->release));
    return file_copy(original, copy);
}

static struct error *add_modules(const struct kernel_location *location,
                                 const struct kernel_image *image, const char *given,
                                 const char *entry, struct buf *names)
{
    const char *release = image->release;
    if (!given && is_in_entry(location, image)) {
        AUTO_FREE char *list = xformat("%s/" KERNEL_MODULE_NAMES_FILE, location->root);
        if (file_exists(list))
            TRY(error_as_input(file_read(list, MAX_MODULE_NAMES, names)));
        TRY(copy_from_entry(location->root, KERNEL_MODULES_FILE, image, entry));
        TRY(copy_from_entry(location->root, KERNEL_MODULES_NETWORK_FILE, image, entry));
        return copy_from_entry(location->root, KERNEL_MODULES_VIRTUAL_FILE, image, entry);
    }
    AUTO_FREE char *dir =
        given ? first_existing(given, "lib/modules/% usr/lib/modules/% % .", release)
              : first_existing(location->root, location->layout->modules, release);
    if (dir) {
        TRY(write_modules(dir, image, entry));
        TRY(modules_list_names(dir, names));
    }
    AUTO_FREE char *archive = xformat("%s/" KERNEL_MODULES_FILE, entry);
    if (given && !file_exists(archive))
        notice_warning("%s has none of the modules that pgboot uses", given);
    return NULL;
}

static struct error *hash_files(const char *dir, struct digest *id)
{
    AUTO(strings) names = {0};
    TRY(dir_list(dir, &names));
    struct sha256 hash = sha256_start();
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", dir, names.items[i]);
        struct digest digest;
        TRY(sha256_of_file(path, &digest));
        sha256_add_text(&hash, names.items[i]);
        sha256_add_text(&hash, digest.hex);
    }
    *id = sha256_finish(&hash);
    return NULL;
}

/* The entry may exist, from before pgboot kept network drivers; then it gets them too. */
static struct error *commit_entry(struct workdir *draft, const struct fields *facts,
                                  struct digest *id)
{
    AUTO(workdir) aside = {0};
    TRY(cache_draft_start(KERNEL_KIND, &aside));
    AUTO_FREE char *packed = path_resolve(draft->path, KERNEL_MODULES_NETWORK_FILE);
    AUTO_FREE char *kept = path_resolve(aside.path, KERNEL_MODULES_NETWORK_FILE);
    bool has_drivers = rename(packed, kept) == 0;
    TRY(hash_files(draft->path, id));
    TRY(cache_commit(KERNEL_KIND, draft, id, facts));
    AUTO_FREE char *stored = cache_entry_path(KERNEL_KIND, id, KERNEL_MODULES_NETWORK_FILE);
    return has_drivers && rename(kept, stored) != 0 ? error_system("cannot write %s", stored)
                                                    : NULL;
}

static struct error *make_entry(const struct kernel_location *location, const char *config,
                                const char *modules, struct digest *id)
{
    AUTO(buf) data = {0};
    AUTO(kernel_image) image = {0};
    TRY(error_as_input(file_read(location->image, KERNEL_IMAGE_MAX_BYTES, &data)));
    TRY(kernel_image_parse(&data, &image));
    AUTO(workdir) draft = {0};
    TRY(cache_draft_start(KERNEL_KIND, &draft));
    AUTO_FREE char *copy = path_resolve(draft.path, image.architecture->kernel_image);
    TRY(file_write(copy, image.bootable.data, image.bootable.length));
    TRY(!config && is_in_entry(location, &image)
            ? copy_from_entry(location->root, KERNEL_CONFIG_FILE, &image, draft.path)
            : write_config(location, &image, config, draft.path));
    AUTO(buf) names = {0};
    TRY(add_modules(location, &image, modules, draft.path, &names));

    AUTO(fields) facts = {0};
    fields_add(&facts, "release", image.release);
    if (image.compiler)
        fields_add(&facts, "compiler", image.compiler);
    if (architecture_to_store(image.architecture))
        fields_add(&facts, "architecture", image.architecture->name);
    TRY(commit_entry(&draft, &facts, id));
    AUTO_FREE char *list = cache_entry_path(KERNEL_KIND, id, KERNEL_MODULE_NAMES_FILE);
    return names.length ? file_replace(list, names.data, names.length) : NULL;
}

static struct error *import_path(const char *path, const char *config, const char *modules,
                                 struct digest *id)
{
    AUTO(kernel_location) location = {.layout = layouts};
    TRY(dir_exists(path) ? locate_in_dir(path, &location) : locate_around_image(path, &location));
    return make_entry(&location, config, modules, id);
}

/* Copies the regular files under from/part to to/part, over any that are there. */
static struct error *copy_files(const char *from, const char *part, const char *to)
{
    AUTO_FREE char *original = xformat("%s/%s", from, part);
    AUTO_FREE char *copy = xformat("%s/%s", to, part);
    struct stat info;
    if (lstat(original, &info) != 0)
        return NULL;
    if (S_ISREG(info.st_mode)) {
        TRY(tree_remove(copy));
        return file_copy(original, copy);
    }
    if (!S_ISDIR(info.st_mode))
        return NULL;
    AUTO(strings) names = {0};
    TRY(dir_list(original, &names));
    TRY(dir_create(copy));
    for (size_t i = 0; i < names.count; i++)
        TRY(copy_files(original, names.items[i], copy));
    return NULL;
}

static struct error *add_package(const char *package, const char *root)
{
    if (!dir_exists(package))
        return unpack_package(package, root);
    for (size_t i = 0; i < COUNT_OF(module_dirs); i++)
        TRY(copy_files(package, module_dirs[i], root));
    return copy_files(package, "boot", root);
}

static struct error *unpack_and_import(const struct strings *packages, const char *config,
                                       const char *modules, struct digest *id)
{
    AUTO(workdir) root = {0};
    TRY(cache_draft_start(KERNEL_KIND, &root));
    for (size_t i = 0; i < packages->count; i++)
        TRY(add_package(packages->items[i], root.path));
    AUTO_FREE char *list = strings_join(packages, ", ");
    return error_wrap(import_path(root.path, config, modules, id), "%s", list);
}

/* Unpacking takes many seconds, which `kernel = FILE.deb` should cost only once. */
static struct error *import_packages(const struct strings *packages, const char *config,
                                     const char *modules, struct digest *id)
{
    struct sha256 hash = sha256_start();
    sha256_add_text(&hash, "packages " KERNEL_ENTRY_REVISION " with " KERNEL_MODULES_NETWORK_FILE);
    bool any_unpacked = false;
    for (size_t i = 0; i < packages->count; i++) {
        const char *package = packages->items[i];
        if (dir_exists(package)) {
            any_unpacked = true;
            continue;
        }
        if (file_exists(package) && !unpack_is_package(package))
            return error_input("%s is not a Debian package, an RPM or an Arch package, and only "
                               "packages can be imported together",
                               package);
        struct digest digest;
        TRY(error_as_input(sha256_of_file(package, &digest)));
        sha256_add_text(&hash, digest.hex);
    }
    if (config || modules || any_unpacked)
        return unpack_and_import(packages, config, modules, id);
    struct digest key = sha256_finish(&hash);
    AUTO_CLOSE int lock = -1;
    TRY(cache_lock(KERNEL_KIND, &key, &lock));
    if (cache_recall(KERNEL_KIND, &key, id))
        return NULL;
    TRY(unpack_and_import(packages, NULL, NULL, id));
    return cache_remember(KERNEL_KIND, &key, id);
}

struct error *kernel_import(const struct strings *paths, const char *config, const char *modules,
                            struct kernel *kernel)
{
    if (modules && !dir_exists(modules))
        return error_input("%s is not a directory of modules", modules);
    const char *first = paths->items[0];
    struct digest id;
    if (paths->count > 1 || unpack_is_package(first))
        TRY(import_packages(paths, config, modules, &id));
    else
        TRY(error_wrap(import_path(first, config, modules, &id), "%s", first));
    return kernel_load(&id, kernel);
}

bool kernel_is_importable(const char *path)
{
    char start[1024] = "";
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* pread() leaves a pipe unread, for whoever opens it next. */
    ssize_t length = fd < 0 ? -1 : pread(fd, start, sizeof(start) - 1, 0);
    const struct buf data = {.data = start, .length = (size_t)MAX_OF(length, 0)};
    return dir_exists(path) || unpack_is_package(path) || kernel_image_has_header(&data);
}
