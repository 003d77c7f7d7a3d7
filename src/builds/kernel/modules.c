#include "builds/kernel/modules.h"

#include "builds/build_log.h"
#include "builds/cache.h"
#include "builds/kernel/kernel_entry.h"
#include "builds/kernel/modinfo.h"
#include "builds/kernel/network_drivers.h"
#include "builds/unpack.h"
#include "host/paths.h"
#include "image/cpio.h"
#include "util/file.h"
#include "util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_MODULE ((size_t)512 << 20)
#define MAX_CHOSEN_BYTES ((size_t)4 << 30)
#define MAX_DEPTH 32
#define MAX_MODULES 100000

/*
 * Patterns for a module's path in the source tree, without ".ko"; "*" also matches "/". Their
 * dependencies are added automatically. Host adapters are listed by name, to keep out Fibre Channel
 * and iSCSI with their network stacks.
 */
static const struct module_patterns {
    enum modules_for boxes;
    const char *dir;
    const char *names;
} useful[] = {
    {MODULES_FOR_VIRTUAL, "fs/", "ext3/ext3 ext4/ext4 xfs/xfs"},
    /* Checksum modules are requested by algorithm at run time, so no dependency names them. */
    {MODULES_FOR_VIRTUAL, "crypto/", "crc32c* crct10dif* crc64*"},
    {MODULES_FOR_VIRTUAL, "arch/x86/crypto/", "crc32c* crct10dif*"},
    {MODULES_FOR_VIRTUAL, "drivers/", "virtio/virtio_pci block/virtio_blk scsi/virtio_scsi"},
    {MODULES_FOR_VIRTUAL, "drivers/", "scsi/sd_mod ata/ahci ata/ata_piix scsi/ahci scsi/ata_piix"},
    {MODULES_FOR_VIRTUAL, "drivers/ide/", "ide-disk ide-gd_mod piix pci/piix"},
    {MODULES_FOR_VIRTUAL, "drivers/", "nvme/host/nvme block/nvme"},
    {MODULES_FOR_VIRTUAL, "drivers/", "*watchdog/i6300esb *watchdog/softdog"},
    {MODULES_FOR_VIRTUAL, "block/", "*iosched bfq"},

    {MODULES_FOR_ANY_BOX, "drivers/", "ata/sata_* scsi/sata_* ata/ata_generic"},
    {MODULES_FOR_ANY_BOX, "drivers/ata/", "pata_amd pata_atiixp pata_jmicron pata_serverworks"},
    {MODULES_FOR_ANY_BOX, "drivers/scsi/", "3w-* aacraid/* aic94xx/* arcmsr/* hpsa ips isci/*"},
    {MODULES_FOR_ANY_BOX, "drivers/scsi/", "megaraid/* mpi3mr/* mpt?sas/* mvsas/* pm8001/*"},
    {MODULES_FOR_ANY_BOX, "drivers/scsi/", "smartpqi/* vmw_pvscsi"},
    {MODULES_FOR_ANY_BOX, "drivers/", "message/fusion/mptsas message/fusion/mptspi"},
    {MODULES_FOR_ANY_BOX, "drivers/block/", "cciss mtip32xx/* xen-blkfront"},
    {MODULES_FOR_ANY_BOX, "drivers/", "pci/*/vmd virtio/virtio_mmio char/virtio_console"},
    {MODULES_FOR_ANY_BOX, "drivers/usb/", "storage/usb-storage storage/uas"},
    {MODULES_FOR_ANY_BOX, "drivers/usb/host/", "[eoux]hci-hcd [eox]hci-pci"},
    {MODULES_FOR_ANY_BOX, "drivers/", "*watchdog/iTCO_wdt *watchdog/sp5100_tco *watchdog/hpwdt"},
    {MODULES_FOR_ANY_BOX, "drivers/", "watchdog/wdat_wdt"},
    /* These two create the device that iTCO_wdt drives. */
    {MODULES_FOR_ANY_BOX, "drivers/", "mfd/lpc_ich i2c/busses/i2c-i801"},
    {MODULES_FOR_ANY_BOX, "drivers/char/ipmi/", "ipmi_si ipmi_watchdog"},
    {MODULES_FOR_ANY_BOX, "drivers/cpufreq/", "cpufreq_* *-cpufreq powernow-k8 amd?pstate"},
    {MODULES_FOR_ANY_BOX, "arch/x86*/cpufreq/", "*-cpufreq powernow-k8"},
    {MODULES_FOR_ANY_BOX, "drivers/", "idle/intel_idle cpuidle/* acpi/processor"},
    {MODULES_FOR_ANY_BOX, "drivers/", "*serial/8250 *serial/*8250_pci *serial/*8250_pnp"},
};

/* Apart, since some are also x86's, where adding one would change the ids of kernels. */
static const struct module_patterns useful_on_arm64[] = {
    {MODULES_FOR_VIRTUAL, "arch/arm64/", "crypto/crc32* crypto/crct10dif*"},
    {MODULES_FOR_VIRTUAL, "drivers/", "pci/*/pci-host-generic"},
    {MODULES_FOR_ANY_BOX, "drivers/", "ata/ahci_platform ata/ahci_xgene scsi/hisi_sas/*"},
    {MODULES_FOR_ANY_BOX, "drivers/", "usb/host/xhci-plat-hcd usb/host/xhci-pci-renesas"},
    {MODULES_FOR_ANY_BOX, "drivers/", "watchdog/sbsa_gwdt watchdog/sp805_wdt cpufreq/cppc_cpufreq"},
};

struct module_file {
    char *file; /* on the host */
    char *stem; /* its path in the source tree, without ".ko" */
    char *name; /* with "_" for "-", as the kernel has it */
    bool chosen;
};

struct module_set {
    const struct kernel_image *image;
    char *target;                /* the lib/modules/RELEASE that is being filled */
    struct module_file *modules; /* by name */
    size_t count;
    size_t *chosen; /* indexes, in the order chosen */
    size_t chosen_count;
    size_t bytes; /* of those that are installed */
};

static void module_set_free(struct module_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->modules[i].file);
        free(set->modules[i].stem);
        free(set->modules[i].name);
    }
    free(set->modules);
    free(set->chosen);
    free(set->target);
}

static char *canonical_name(const char *name)
{
    return text_replace_char(xstrdup(name), '-', '_');
}

/* The stem of an installed or built file, or NULL if it has none of the suffixes. */
static char *stem_of(const char *path, const char *const *suffixes)
{
    const char *inner = text_after(path, "kernel/") ? text_after(path, "kernel/") : path;
    for (; *suffixes; suffixes++)
        if (text_ends_with(inner, *suffixes))
            return xstrndup(inner, strlen(inner) - strlen(*suffixes));
    return NULL;
}

static struct error *find_modules(struct module_set *set, const char *dir, size_t root_length,
                                  int depth)
{
    static const char *const suffixes[] = {".ko", ".ko.gz", ".ko.xz", ".ko.zst", NULL};
    AUTO(strings) names = {0};
    TRY(dir_list(dir, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", dir, names.items[i]);
        struct stat info;
        if (*names.items[i] == '.' || lstat(path, &info) != 0)
            continue;
        if (S_ISDIR(info.st_mode) && depth < MAX_DEPTH)
            TRY(find_modules(set, path, root_length, depth + 1));
        char *stem = stem_of(path + root_length + 1, suffixes);
        if (stem && stat(path, &info) == 0 && S_ISREG(info.st_mode))
            *ARRAY_PUSH(set->modules, set->count) =
                (struct module_file){TAKE(path), stem, canonical_name(path_name(stem)), false};
        else
            free(stem);
        if (set->count > MAX_MODULES)
            return error_input("it has more than the limit of %d modules", MAX_MODULES);
    }
    return NULL;
}

/* For equal names the shortest path is first: a built tree can contain an installed copy. */
static int compare_modules(const void *left, const void *right)
{
    const struct module_file *a = left;
    const struct module_file *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : (int)strlen(a->stem) - (int)strlen(b->stem);
    return order ? order : strcmp(a->file, b->file);
}

/* False if there is no module of that name. */
static bool choose(struct module_set *set, const char *name)
{
    AUTO_FREE char *wanted = canonical_name(name);
    size_t first = 0;
    for (size_t end = set->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(set->modules[middle].name, wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    if (first == set->count || !text_equal(set->modules[first].name, wanted))
        return false;
    if (!set->modules[first].chosen)
        *ARRAY_PUSH(set->chosen, set->chosen_count) = first;
    set->modules[first].chosen = true;
    return true;
}

static struct error *install_module(struct module_set *set, const struct module_file *module,
                                    struct modinfo *info)
{
    AUTO(buf) stored = {0};
    AUTO(buf) plain = {0};
    TRY(file_read(module->file, MAX_MODULE, &stored));
    TRY(error_wrap(unpack_data(stored.data, stored.length, MAX_MODULE, &plain), "%s.ko",
                   module->stem));
    TRY(error_wrap(modinfo_parse(&plain, info), "%s.ko", module->stem));
    if (info->architecture != set->image->architecture)
        return error_input("the module %s is for %s, but the image is for %s", module->name,
                           info->architecture->name, set->image->architecture->name);
    if (info->release && !text_equal(info->release, set->image->release))
        return error_input("the module %s is for Linux %s, but the image is %s", module->name,
                           info->release, set->image->release);
    if ((set->bytes += plain.length) > MAX_CHOSEN_BYTES)
        return error_input("the modules that pgboot needs unpack to more than the limit of %zuGB",
                           MAX_CHOSEN_BYTES >> 30);
    AUTO_FREE char *path = xformat("%s/kernel/%s.ko", set->target, module->stem);
    AUTO_FREE char *dir = path_parent(path);
    TRY(dir_create(dir));
    TRY(file_write(path, plain.data, plain.length));
    if (!info->strippable)
        return NULL;
    AUTO_FREE char *prefix = architecture_tool_prefix(info->architecture);
    AUTO_FREE char *strip = xformat("%sstrip", prefix);
    AUTO(strings) argv = STRINGS(strip, "--strip-debug", path);
    return build_run_tool((struct child_spec){.argv = &argv}, NULL);
}

/* The list of chosen modules grows as each one's dependencies are added. */
static struct error *install_chosen(struct module_set *set)
{
    for (size_t next = 0; next < set->chosen_count; next++) {
        const struct module_file *module = &set->modules[set->chosen[next]];
        AUTO(modinfo) info = {0};
        TRY(install_module(set, module, &info));
        for (size_t i = 0; i < info.depends.count; i++)
            if (!choose(set, info.depends.items[i]))
                return error_input(
                    "the module %s needs %s, which is missing; is it in another package?",
                    module->name, info.depends.items[i]);
        for (size_t i = 0; i < info.softdeps.count; i++)
            choose(set, info.softdeps.items[i]);
    }
    return NULL;
}

static void choose_useful(struct module_set *set, enum modules_for boxes,
                          const struct module_patterns *rows, size_t count)
{
    FOR_EACH (row, rows, count) {
        AUTO(strings) names = {0};
        if (row->boxes <= boxes)
            strings_split(&names, row->names, " ");
        for (size_t n = 0; n < names.count; n++) {
            AUTO_FREE char *pattern = xformat("%s%s", row->dir, names.items[n]);
            for (size_t i = 0; i < set->count; i++)
                if (fnmatch(pattern, set->modules[i].stem, 0) == 0)
                    choose(set, set->modules[i].name);
        }
    }
}

void modules_filter_order(char *original, const char *installed, struct buf *order)
{
    static const char *const suffixes[] = {".ko", ".o", NULL};
    for (const char *line; (line = text_next_line(&original));) {
        AUTO_FREE char *stem = stem_of(line, suffixes);
        AUTO_FREE char *file = xformat("%s/kernel/%s.ko", installed, stem ? stem : "");
        if (stem && !strstr(stem, "..") && file_exists(file))
            buf_printf(order, "kernel/%s.ko\n", stem);
    }
}

static struct error *write_lists(const struct module_set *set, const char *dir)
{
    /* The order decides between drivers for one device: ata_piix must come before ata_generic. */
    AUTO_FREE char *original = file_read_value("%s/modules.order", dir);
    AUTO(buf) order = {0};
    modules_filter_order(original, set->target, &order);
    AUTO_FREE char *path = xformat("%s/modules.order", set->target);
    TRY(file_write(path, buf_text(&order), order.length));

    static const char *const lists[] = {"modules.builtin", "modules.builtin.modinfo"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        AUTO_FREE char *from = xformat("%s/%s", dir, lists[i]);
        AUTO_FREE char *to = xformat("%s/%s", set->target, lists[i]);
        AUTO(buf) list = {0};
        if (file_exists(from))
            TRY(file_read(from, MAX_MODULE, &list));
        TRY(file_write(to, buf_text(&list), list.length));
    }
    return NULL;
}

struct error *modules_index_and_pack(const char *depmod, const char *root, const char *release,
                                     const char *archive)
{
    /* Ignore the host's depmod.d. */
    AUTO(strings) argv = STRINGS(depmod, "--config", "/dev/null", "--basedir", root, release);
    TRY(build_run_tool((struct child_spec){.argv = &argv}, NULL));
    AUTO_FREE char *dir = xformat("%s/lib/modules/%s", root, release);
    AUTO_PTR(cpio) cpio = cpio_new(KERNEL_MODULES_ARCHIVE);
    TRY(cpio_add_tree(cpio, dir + strlen(root), dir));
    return cpio_write(cpio, archive);
}

static struct error *find_sorted(struct module_set *set, const char *dir)
{
    TRY(error_as_input(find_modules(set, dir, strlen(dir), 0)));
    if (set->count)
        qsort(set->modules, set->count, sizeof(struct module_file), compare_modules);
    return NULL;
}

struct error *modules_list_names(const char *dir, struct buf *names)
{
    AUTO(module_set) set = {0};
    TRY(find_sorted(&set, dir));
    for (size_t i = 0; i < set.count; i++)
        if (i == 0 || !text_equal(set.modules[i].name, set.modules[i - 1].name))
            buf_printf(names, "%s\n", set.modules[i].name);
    return NULL;
}

struct error *modules_pack(const char *dir, const struct kernel_image *image,
                           enum modules_for boxes, const char *archive)
{
    AUTO(workdir) root = {0};
    TRY(cache_draft_start(KERNEL_KIND, &root));
    AUTO(module_set) set = {.image = image,
                            .target = xformat("%s/lib/modules/%s", root.path, image->release)};
    TRY(find_sorted(&set, dir));
    choose_useful(&set, boxes, useful, COUNT_OF(useful));
    if (image->architecture == ARCHITECTURE_ARM64)
        choose_useful(&set, boxes, useful_on_arm64, COUNT_OF(useful_on_arm64));
    AUTO(strings) drivers =
        strings_of_split(boxes == MODULES_FOR_NETWORK ? network_drivers_packed : "", " ");
    size_t others = drivers.count ? set.chosen_count : 0;
    for (size_t i = 0; i < drivers.count; i++)
        choose(&set, drivers.items[i]);
    if (set.chosen_count == others)
        return NULL;
    TRY(install_chosen(&set));
    TRY(write_lists(&set, dir));
    /* The indexes are part of the kernel's id, so every host runs the same version of depmod. */
    AUTO_FREE char *depmod = paths_built("depmod");
    if (!file_exists(depmod))
        return error_failed("%s is missing; run `make`", depmod);
    return modules_index_and_pack(depmod, root.path, image->release, archive);
}
