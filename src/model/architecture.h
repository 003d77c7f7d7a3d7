/* The processor architectures that pgboot boots, and all that differs between them. */
#pragma once

#include "util/error.h"

#include <stdbool.h>
#include <stdint.h>

struct architecture {
    const char *name;    /* as pgboot shows and stores it */
    const char *machine; /* as `uname -m`, gcc, musl and QEMU call it */
    const char *debian;  /* as Debian, Ubuntu and LAVA call it */
    uint16_t elf_machine;
    const char *cflags; /* for all of the image: code that any such processor runs */

    const char *kernel_arch;   /* ARCH= for Linux's make */
    const char *kernel_folder; /* in Linux's arch/ */
    const char *kernel_image;  /* the target of make, and the file in that folder's boot/ */
    const char *kernel_option; /* set in each of its configs, without CONFIG_ */

    const char *console;      /* the usual serial port, as console= takes it */
    bool has_bios;            /* if not, a box boots by UEFI */
    const char *efi_suffix;   /* as in bootx64.efi */
    const char *grub_efi;     /* GRUB's platform under UEFI */
    const char *ipxe_efi;     /* Debian's iPXE under UEFI */
    const char *dhcp_clients; /* the values of DHCP option 93 from UEFI, with spaces between them */

    const char *qemu;
    const char *qemu_machine;
    const char *qemu_cpu; /* under emulation */
    const char *qemu_uefi;
};

enum {
    ARCHITECTURE_COUNT = 2
};
extern const struct architecture architectures[ARCHITECTURE_COUNT];
#define ARCHITECTURE_X86_64 (&architectures[0])
#define ARCHITECTURE_ARM64 (&architectures[1])

/* By its name, its machine or Debian's name. NULL if there is none. */
const struct architecture *architecture_find(const char *name);
/* The same for a user's text or a stored one. What is stored without a name is for x86-64. */
struct error *architecture_parse(const char *name, const struct architecture **architecture);
/* What to store for it: NULL for x86-64. */
const char *architecture_to_store(const struct architecture *architecture);
/* NULL if there is none. */
const struct architecture *architecture_of_elf(uint16_t elf_machine);
/* How the names of its compiler and binutils start on this host. The caller frees it. */
char *architecture_tool_prefix(const struct architecture *architecture);
/* The one that this program was compiled for. */
const struct architecture *architecture_host(void);
