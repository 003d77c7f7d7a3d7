/*
 * One box's files in a TFTP or HTTP root: its menu, kernels and archives. The box's keys are mac,
 * root, loader, architecture, firmware, url and interface. Files that are not pgboot's are
 * preserved.
 */
#pragma once

#include "box/box_file.h"
#include "box/launch.h"
#include "box/netboot/menu.h"

/* In the box's directory: the list of its boots, if they were written all at once. */
#define NETBOOT_LIST "boots.txt"

/* Adds any problems with those keys or with the root. Returns whether the keys are usable. */
bool netboot_check(const struct box *box, struct strings *problems);
/* Adds a problem if the loader cannot pass this command line unchanged to such a kernel. */
void netboot_check_boot(const struct box *box, const char *release, const char *cmdline,
                        struct strings *problems);

/* Locks the box against other pgboot processes that use this cache, until *fd is closed. */
struct error *netboot_lock(const struct box *box, int *fd);

/* The longest command line that a kernel accepts, from the header of its image. */
size_t netboot_read_cmdline_max(const char *kernel);

/* Makes this the box's next network boot, and removes the files of earlier boots. */
struct error *netboot_point(const struct box *box, const struct launch *launch);
/* Restores the box's original menu, or else one that boots its disk, and removes the boots. */
struct error *netboot_release(const struct box *box);

/*
 * The steps of netboot_point(), for writing several boots at once. A staged boot is a row with
 * kernel and archives (names in the box's directory), cmdline, and room (the kernel's limit on
 * cmdline). `stored` starts empty, and caches the names of files that boots share.
 */
struct error *netboot_stage(const struct box *box, const struct launch *launch,
                            struct fields *stored, struct fields *staged);
/* Adds the names of its kernel and archives, in order. */
void netboot_list_files(const struct fields *staged, struct strings *names);
/* Makes it the next boot. NULL stands for the boot that netboot_release() leaves. */
struct error *netboot_choose(const struct box *box, const struct fields *staged);
/* Whether the menu points at a boot that pgboot wrote. */
bool netboot_is_pointed(const struct box *box);
/* Removes the files of all other boots, and the list that named them. */
struct error *netboot_keep(const struct box *box, const struct rows *staged);

/* These need a box that has passed netboot_check(). The caller frees the paths. */
struct mac netboot_mac(const struct box *box);
const struct netboot_loader *netboot_loader(const struct box *box);
bool netboot_is_uefi(const struct box *box);
/* Whether its network boot would work if it started by UEFI. */
bool netboot_suits_uefi(const struct box *box);
char *netboot_folder(const struct box *box);
char *netboot_menu_path(const struct box *box);
