#include "model/architecture.h"

#include "util/text.h"

#include <elf.h>

/* scripts/package/common.sh reads this table too, so each string stays whole on its own line. */
const struct architecture architectures[ARCHITECTURE_COUNT] = {
    {
        .name = "x86-64",
        .machine = "x86_64",
        .debian = "amd64",
        .elf_machine = EM_X86_64,
        .cflags = "-march=x86-64 -mtune=generic",
        .kernel_arch = "x86_64",
        .kernel_folder = "x86",
        .kernel_image = "bzImage",
        .kernel_option = "X86_64",
        .console = "ttyS0,115200",
        .has_bios = true,
        .efi_suffix = "x64",
        .grub_efi = "x86_64-efi",
        .ipxe_efi = "/usr/lib/ipxe/snponly.efi",
        .dhcp_clients = "7 9",
        .qemu = "qemu-system-x86_64",
        .qemu_machine = "pc",
        .qemu_cpu = "qemu64",
        .qemu_uefi = "/usr/share/ovmf/OVMF.fd",
    },
    {
        .name = "arm64",
        .machine = "aarch64",
        .debian = "arm64",
        .elf_machine = EM_AARCH64,
        .cflags = "-march=armv8-a -mtune=generic -mno-omit-leaf-frame-pointer -fno-unwind-tables",
        .kernel_arch = "arm64",
        .kernel_folder = "arm64",
        .kernel_image = "Image",
        .kernel_option = "ARM64",
        .console = "ttyAMA0,115200",
        .efi_suffix = "aa64",
        .grub_efi = "arm64-efi",
        .ipxe_efi = "/usr/lib/ipxe/ipxe-arm64.efi",
        .dhcp_clients = "11",
        .qemu = "qemu-system-aarch64",
        .qemu_machine = "virt,gic-version=max",
        .qemu_cpu = "neoverse-n1",
        .qemu_uefi = "/usr/share/qemu-efi-aarch64/QEMU_EFI.fd",
    },
};

const struct architecture *architecture_find(const char *name)
{
    FOR_EACH (row, architectures, ARCHITECTURE_COUNT)
        if (text_equal(name, row->name) || text_equal(name, row->machine) ||
            text_equal(name, row->debian))
            return row;
    return NULL;
}

struct error *architecture_parse(const char *name, const struct architecture **architecture)
{
    *architecture = name ? architecture_find(name) : ARCHITECTURE_X86_64;
    if (*architecture)
        return NULL;
    AUTO(strings) names = {0};
    FOR_EACH (row, architectures, ARCHITECTURE_COUNT)
        strings_add(&names, row->name);
    AUTO_FREE char *list = strings_join(&names, " or ");
    return error_input("the architecture is %s, not \"%s\"", list, name);
}

const char *architecture_to_store(const struct architecture *architecture)
{
    return architecture == ARCHITECTURE_X86_64 ? NULL : architecture->name;
}

const struct architecture *architecture_of_elf(uint16_t elf_machine)
{
    FOR_EACH (row, architectures, ARCHITECTURE_COUNT)
        if (row->elf_machine == elf_machine)
            return row;
    return NULL;
}

char *architecture_tool_prefix(const struct architecture *architecture)
{
    return architecture == architecture_host() ? xstrdup("")
                                               : xformat("%s-linux-gnu-", architecture->machine);
}

const struct architecture *architecture_host(void)
{
#if defined(__x86_64__)
    return ARCHITECTURE_X86_64;
#elif defined(__aarch64__)
    return ARCHITECTURE_ARM64;
#else
#error "pgboot runs on x86-64 and arm64"
#endif
}
