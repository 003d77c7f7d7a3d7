#include "box/netboot/netboot.h"

#include "box/kind.h"
#include "box/netboot/boot_root.h"
#include "host/notice.h"
#include "util/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAVED_SUFFIX ".before-pgboot"
/* Image, modules, one further PostgreSQL build and the job. */
#define USUAL_ARCHIVES 4

struct mac netboot_mac(const struct box *box)
{
    return mac_forms(fields_get_or(&box->values, "mac", ""));
}

bool netboot_is_uefi(const struct box *box)
{
    return fields_equal(&box->values, "firmware", "uefi") || !box_architecture(box)->has_bios;
}

bool netboot_suits_uefi(const struct box *box)
{
    /* A site's own server chooses the loader by the firmware, but pgboot's serves only one. */
    return netboot_loader(box)->features & LOADER_UEFI &&
           (netboot_is_uefi(box) || !fields_get(&box->values, "interface"));
}

const struct netboot_loader *netboot_loader(const struct box *box)
{
    return loader_find(fields_get_or(&box->values, "loader", "pxelinux"));
}

char *netboot_folder(const struct box *box)
{
    return xformat("%s/" NETBOOT_FOLDER "/%s", fields_get(&box->values, "root"),
                   netboot_mac(box).plain);
}

static char *menu_path(const struct box *box, const struct netboot_loader *loader)
{
    struct mac mac = netboot_mac(box);
    AUTO_FREE char *path = loader->menu_path(&mac);
    return xformat("%s/%s", fields_get(&box->values, "root"), path);
}

char *netboot_menu_path(const struct box *box)
{
    return menu_path(box, netboot_loader(box));
}

struct error *netboot_lock(const struct box *box, int *fd)
{
    const char *mac = fields_get(&box->values, "mac");
    return real_lock(mac, fields_get_or(&box->values, "name", mac), fd);
}

static void check_folder_of(const char *path, struct strings *problems)
{
    AUTO_FREE char *folder = path_parent(path);
    if (!file_exists(folder) || (dir_exists(folder) && access(folder, W_OK | X_OK) == 0))
        return;
    box_add_problem(problems, dir_exists(folder) ? error_system("cannot write to %s", folder)
                                                 : error_input("%s is not a directory", folder));
}

bool netboot_check(const struct box *box, struct strings *problems)
{
    const struct netboot_loader *loader = netboot_loader(box);
    const char *root = fields_get(&box->values, "root");
    size_t before = problems->count;
    box_require(box, "mac root", "booting over the network", problems);
    boot_root_check(root, problems);
    if (!(loader->features & LOADER_UEFI) && netboot_is_uefi(box))
        strings_addf(problems, "%s needs loader = ipxe or grub",
                     box_architecture(box)->has_bios ? "firmware = uefi"
                                                     : box_architecture(box)->name);
    box_add_problem(problems, menu_check_url(loader, fields_get(&box->values, "url")));
    if (problems->count > before || !root || !fields_get(&box->values, "mac"))
        return false;
    AUTO_FREE char *menu = netboot_menu_path(box);
    AUTO_FREE char *folder = netboot_folder(box);
    check_folder_of(menu, problems);
    check_folder_of(folder, problems);
    return true;
}

/* Checks a staged boot against the limits of the loader and the kernel, and appends its menu. */
static struct error *format_menu(const struct box *box, const struct fields *staged,
                                 struct buf *text)
{
    struct mac mac = netboot_mac(box);
    AUTO(strings) names = {0};
    AUTO(strings) archives = {0};
    netboot_list_files(staged, &names);
    AUTO_FREE char *kernel = xformat(NETBOOT_FOLDER "/%s/%s", mac.plain, names.items[0]);
    for (size_t i = 1; i < names.count; i++)
        strings_addf(&archives, NETBOOT_FOLDER "/%s/%s", mac.plain, names.items[i]);
    struct menu_entry entry = {fields_get(&box->values, "url"), kernel, &archives,
                               fields_get_or(staged, "cmdline", ""), netboot_is_uefi(box)};
    TRY(menu_check(netboot_loader(box), &entry, (size_t)fields_get_int(staged, "room", 0)));
    menu_format(netboot_loader(box), &mac, &entry, text);
    return NULL;
}

/* The names of the files are not known yet, but their length is. */
static struct error *check_cmdline(const struct box *box, const char *cmdline, size_t archives,
                                   size_t max_length)
{
    AUTO(fields) staged = {0};
    AUTO(buf) names = {0};
    for (size_t i = 0; i < archives; i++)
        buf_printf(&names, "%0*d ", BOOT_ROOT_NAME_LENGTH, 0);
    fields_setf(&staged, "kernel", "%0*d", BOOT_ROOT_NAME_LENGTH, 0);
    fields_set(&staged, "archives", buf_text(&names));
    fields_set(&staged, "cmdline", cmdline);
    fields_setf(&staged, "room", "%zu", max_length);
    AUTO(buf) unused = {0};
    return format_menu(box, &staged, &unused);
}

void netboot_check_boot(const struct box *box, const char *release, const char *cmdline,
                        struct strings *problems)
{
    /* netboot_check() reports a bad URL. */
    AUTO_PTR(error) bad_url = menu_check_url(netboot_loader(box), fields_get(&box->values, "url"));
    if (!bad_url)
        box_add_problem(problems,
                        check_cmdline(box, cmdline, USUAL_ARCHIVES, box_cmdline_max(release)));
}

/* From version 2.06 of the x86 boot protocol on, the header has the limit (cmdline_size). */
size_t netboot_read_cmdline_max(const char *kernel)
{
    unsigned char header[0x23c];
    AUTO_CLOSE int fd = open(kernel, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, header, sizeof(header)) != sizeof(header) ||
        memcmp(header + 0x202, "HdrS", 4) != 0)
        return CMDLINE_MAX;
    if ((header[0x207] << 8 | header[0x206]) < 0x206)
        return OLD_CMDLINE_MAX;
    return (size_t)(header[0x239] << 8 | header[0x238]);
}

static struct error *store_once(const char *folder, const char *file, bool is_archive,
                                struct fields *stored, struct strings *names)
{
    if (fields_get(stored, file)) {
        strings_add(names, fields_get(stored, file));
        return NULL;
    }
    TRY(boot_root_add(folder, file, is_archive, names));
    fields_add(stored, file, names->items[names->count - 1]);
    return NULL;
}

struct error *netboot_stage(const struct box *box, const struct launch *launch,
                            struct fields *stored, struct fields *staged)
{
    size_t max_length = netboot_read_cmdline_max(launch->kernel);
    TRY(check_cmdline(box, launch->cmdline, launch->archives->count, max_length));
    AUTO_FREE char *folder = netboot_folder(box);
    AUTO(strings) kernel = {0};
    AUTO(strings) archives = {0};
    TRY(store_once(folder, launch->kernel, false, stored, &kernel));
    size_t last = launch->archives->count - 1;
    for (size_t i = 0; i < last; i++)
        TRY(store_once(folder, launch->archives->items[i], true, stored, &archives));
    /* The job, which no other boot shares. */
    TRY(boot_root_add(folder, launch->archives->items[last], true, &archives));
    AUTO_FREE char *names = strings_join(&archives, " ");
    fields_set(staged, "kernel", kernel.items[0]);
    fields_set(staged, "archives", names);
    fields_set(staged, "cmdline", launch->cmdline);
    fields_setf(staged, "room", "%zu", max_length);
    return NULL;
}

enum menu_owner {
    OWNER_NONE,
    OWNER_PGBOOT,
    OWNER_OTHER
};

/* A symlink is never pgboot's, even if it points to one of pgboot's menus. */
static enum menu_owner menu_owner(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return OWNER_NONE; /* Or the directory is inaccessible, and cannot be changed anyway. */
    AUTO_FREE char *text = S_ISREG(info.st_mode) ? file_read_value("%s", path) : NULL;
    return text && menu_is_ours(text) ? OWNER_PGBOOT : OWNER_OTHER;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return lstat(one, &a) == 0 && lstat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Backs up the file itself, keeping its owner and mode. An older backup gets a number. */
static struct error *save_menu(const char *path)
{
    AUTO_FREE char *saved = xformat("%s" SAVED_SUFFIX, path);
    if (is_same_file(path, saved))
        return NULL;
    for (int number = 1; menu_owner(saved) != OWNER_NONE; number++) {
        AUTO_FREE char *older = xformat("%s.%d", saved, number);
        if (menu_owner(older) == OWNER_NONE && rename(saved, older) != 0)
            return error_system("cannot move %s aside", saved);
    }
    /* With a hard link there is always a menu, but linking another user's file is not allowed. */
    if (link(path, saved) != 0 && rename(path, saved) != 0)
        return error_system("cannot move %s aside", path);
    notice("the box's own menu is saved as %s, and will be restored", saved);
    return NULL;
}

/* Leaves a menu, since the box would otherwise get the site's default, perhaps an installer. */
static struct error *restore_menu(const struct box *box, const struct netboot_loader *loader)
{
    AUTO_FREE char *path = menu_path(box, loader);
    AUTO_FREE char *saved = xformat("%s" SAVED_SUFFIX, path);
    enum menu_owner owner = menu_owner(path);
    if (owner != OWNER_OTHER && menu_owner(saved) != OWNER_NONE)
        return rename(saved, path) == 0 ? NULL : error_system("cannot restore %s", saved);
    AUTO(buf) text = {0};
    menu_format(loader, NULL, NULL, &text);
    return owner == OWNER_PGBOOT ? boot_root_write(path, text.data, text.length) : NULL;
}

struct error *netboot_choose(const struct box *box, const struct fields *staged)
{
    if (staged) {
        AUTO_FREE char *path = netboot_menu_path(box);
        AUTO(buf) text = {0};
        TRY(format_menu(box, staged, &text));
        if (menu_owner(path) == OWNER_OTHER)
            TRY(save_menu(path));
        TRY(boot_root_write(path, text.data, text.length));
    }
    /* The box may have had another loader before. */
    for (const struct netboot_loader *loader = loaders; loader->name; loader++)
        if (!staged || loader != netboot_loader(box))
            TRY(restore_menu(box, loader));
    return NULL;
}

bool netboot_is_pointed(const struct box *box)
{
    AUTO_FREE char *path = netboot_menu_path(box);
    AUTO_FREE char *text = menu_owner(path) == OWNER_PGBOOT ? file_read_value("%s", path) : NULL;
    return text && strstr(text, netboot_mac(box).plain);
}

void netboot_list_files(const struct fields *staged, struct strings *names)
{
    strings_add(names, fields_get_or(staged, "kernel", ""));
    strings_split(names, fields_get_or(staged, "archives", ""), " ");
}

struct error *netboot_keep(const struct box *box, const struct rows *staged)
{
    AUTO(strings) names = {0};
    for (size_t i = 0; i < staged->count; i++)
        netboot_list_files(&staged->items[i], &names);
    AUTO_FREE char *folder = netboot_folder(box);
    AUTO_FREE char *list = xformat("%s/" NETBOOT_LIST, folder);
    TRY(tree_remove(list));
    return boot_root_prune(folder, &names);
}

struct error *netboot_point(const struct box *box, const struct launch *launch)
{
    AUTO(rows) staged = {0};
    AUTO(fields) stored = {0};
    TRY(netboot_stage(box, launch, &stored, rows_add(&staged)));
    TRY(netboot_choose(box, &staged.items[0]));
    return netboot_keep(box, &staged);
}

struct error *netboot_release(const struct box *box)
{
    TRY(netboot_choose(box, NULL));
    AUTO_FREE char *path = netboot_menu_path(box);
    if (menu_owner(path) == OWNER_PGBOOT)
        notice("%s stays, and boots the box's disk; delete it to get the site's default", path);
    return netboot_keep(box, &(struct rows){0});
}
