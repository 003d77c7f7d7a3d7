#include "util/programs.h"

#include "util/distribution.h"
#include "util/file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fedora has this file under another name, so installing a package would not help. */
#define ELSEWHERE ""

static const struct supplier {
    const char *patterns; /* with spaces between them */
    const char *debian;   /* also Ubuntu's; NULL if the package has the program's name */
    const char *fedora;   /* likewise */
} suppliers[] = {
    {"qemu-system-x86_64", "qemu-system-x86", "qemu-system-x86-core"},
    {"qemu-system-aarch64", "qemu-system-arm", "qemu-system-aarch64-core"},
    {"qemu-aarch64 qemu-x86_64", "qemu-user", "qemu-user"},
    {"/usr/share/qemu-efi-aarch64/*", "qemu-efi-aarch64", ELSEWHERE},
    {"/usr/share/ovmf/*", "ovmf", ELSEWHERE},
    {"depmod", "kmod", "kmod"},
    {"apt-get apt-cache", "apt", "apt"},
    {"gpg", NULL, "gnupg2"},
    {"/usr/share/keyrings/debian-archive-keyring.gpg", "debian-archive-keyring", "debian-keyring"},

    {"ipmitool socat telnet", NULL, NULL},
    {"ssh ssh-keygen", "openssh-client", "openssh-clients"},
    {"dnsmasq", "dnsmasq-base", NULL},
    {"grub-mkimage", "grub-common", ELSEWHERE},
    {"mformat mcopy mmd", "mtools", "mtools"},
    {"/usr/lib/grub/i386-pc*", "grub-pc-bin", "grub2-pc-modules"},
    {"/usr/lib/grub/x86_64-efi*", "grub-efi-amd64-bin", "grub2-efi-x64-modules"},
    {"/usr/lib/grub/arm64-efi*", "grub-efi-arm64-bin:arm64", "grub2-efi-aa64-modules"},
    {"/usr/lib/PXELINUX/*", "pxelinux", ELSEWHERE},
    {"/usr/lib/syslinux/modules/*", "syslinux-common", ELSEWHERE},
    {"/usr/lib/ipxe/*", "ipxe", ELSEWHERE},

    {"gcc clang ccache make patch git curl perl podman", NULL, NULL},
    {"gcc-[0-9]* clang-[0-9]*", NULL, ELSEWHERE},
    {"flex bison bc bzip2 lzop lz4 zstd openssl cpio", NULL, NULL},
    {"aarch64-linux-gnu-*", "gcc-aarch64-linux-gnu", "gcc-aarch64-linux-gnu"},
    {"x86_64-linux-gnu-*", "gcc-x86-64-linux-gnu", "gcc-x86_64-linux-gnu"},
    {"cc", "gcc", "gcc"},
    {"ar ld nm objcopy strip", "binutils", "binutils"},
    {"xz", "xz-utils", NULL},
    {"lzma", "xz-utils", "xz-lzma-compat"},
    {"pahole", "dwarves", "dwarves"},
    {"docker", "docker.io", "moby-engine"},
    {"/usr/include/stdio.h", "libc6-dev", "glibc-devel"},
    {"/usr/include/linux/*", "linux-libc-dev", "kernel-headers"},
    {"/usr/include/gelf.h", "libelf-dev", "elfutils-libelf-devel"},
    {"/usr/include/openssl/*", "libssl-dev", "openssl-devel"},
};

static const char *const installers[] = {
    [DISTRIBUTION_OTHER] = "; on Debian: apt-get install ",
    [DISTRIBUTION_DEBIAN] = "; on Debian: apt-get install ",
    [DISTRIBUTION_UBUNTU] = "; on Ubuntu: apt-get install ",
    [DISTRIBUTION_FEDORA] = "; on Fedora: dnf install ",
};

/* Empty if none is known. */
static const char *package_of(const char *name, enum distribution distribution)
{
    FOR_EACH (supplier, suppliers, COUNT_OF(suppliers)) {
        AUTO(strings) patterns = strings_of_split(supplier->patterns, " ");
        const char *package =
            distribution == DISTRIBUTION_FEDORA ? supplier->fedora : supplier->debian;
        for (size_t i = 0; i < patterns.count; i++)
            if (fnmatch(patterns.items[i], name, 0) == 0)
                return package ? package : name;
    }
    return "";
}

char *programs_find(const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? xstrdup(name) : NULL;
    AUTO(strings) folders = {0};
    const char *search = getenv("PATH");
    strings_split(&folders, search ? search : "/usr/local/bin:/usr/bin:/bin", ":");
    strings_add_all(&folders, "/usr/local/sbin", "/usr/sbin", "/sbin", NULL);
    AUTO_FREE char *here = getcwd(NULL, 0);
    for (size_t i = 0; i < folders.count; i++) {
        AUTO_FREE char *folder = path_resolve(here ? here : ".", folders.items[i]);
        AUTO_FREE char *path = xformat("%s/%s", folder, name);
        if (access(path, X_OK) == 0 && !dir_exists(path))
            return TAKE(path);
    }
    return NULL;
}

static struct error *describe_missing(const struct strings *names)
{
    enum distribution distribution = distribution_of_host();
    AUTO(strings) packages = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *package = package_of(names->items[i], distribution);
        if (*package)
            strings_add_once(&packages, package);
    }
    AUTO_FREE char *missing = strings_join(names, ", ");
    AUTO_FREE char *remedy = strings_join(&packages, " ");
    return error_failed("%s %s not installed%s%s", missing, names->count > 1 ? "are" : "is",
                        *remedy ? installers[distribution] : "", remedy);
}

struct error *programs_missing(const char *name)
{
    AUTO(strings) names = {0};
    strings_add(&names, name);
    return describe_missing(&names);
}

struct error *programs_require(const char *names)
{
    AUTO(strings) wanted = {0};
    AUTO(strings) missing = {0};
    strings_split(&wanted, names, " ");
    for (size_t i = 0; i < wanted.count; i++) {
        AUTO_FREE char *path = programs_find(wanted.items[i]);
        if (!path && !(*wanted.items[i] == '/' && file_exists(wanted.items[i])))
            strings_add_once(&missing, wanted.items[i]);
    }
    return missing.count ? describe_missing(&missing) : NULL;
}

void programs_check(const char *names, struct strings *problems)
{
    AUTO_PTR(error) error = programs_require(names);
    if (error)
        strings_add_once(problems, error->message);
}
