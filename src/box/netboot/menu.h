/* The menu languages of PXELINUX, iPXE and GRUB. No I/O. */
#pragma once

#include "util/buf.h"
#include "util/error.h"
#include "util/strings.h"

/* pgboot's own subdirectory of a boot root. */
#define NETBOOT_FOLDER "pgboot"

/* A MAC address in lower case, in the forms that file names need. */
struct mac {
    char plain[13];
    char colons[18];
    char hyphens[18];
};

/* Takes the canonical form of a box file, with colons. */
struct mac mac_forms(const char *colons);

/* One boot in a menu. Paths are relative to the root. Borrows its strings. */
struct menu_entry {
    const char *url; /* of the root; NULL to fetch the files as the menu was fetched */
    const char *kernel;
    const struct strings *archives;
    const char *cmdline;
    bool uefi; /* only for counting characters: each menu works under either firmware */
};

enum loader_feature {
    LOADER_UEFI = 1 << 0,
    LOADER_HTTPS = 1 << 1,
};

struct netboot_loader {
    const char *name;
    unsigned features; /* a mask of enum loader_feature */
    const char *first_line;
    const char *hook; /* the line with which a site's own script finds the menu, or NULL */
    /* Where in the root it looks for a box's menu. The caller frees it. */
    char *(*menu_path)(const struct mac *mac);
    /* Why it cannot pass this word of a command line, or NULL if it can. */
    const char *(*check_word)(const char *word);
    /* The length of the final command line, not counting a tail that the kernel may truncate. */
    size_t (*cmdline_length)(const struct menu_entry *entry);
    /* By how many characters an entry exceeds a limit of the loader itself. May be NULL. */
    size_t (*excess)(const struct menu_entry *entry);
    void (*write_boot)(const struct mac *mac, const struct menu_entry *entry, struct buf *text);
    void (*write_disk)(struct buf *text);
};

/* Ends with a row that has no name. */
extern const struct netboot_loader loaders[];
/* NULL if there is none. */
const struct netboot_loader *loader_find(const char *name);

/* Fails if the loader (NULL for any client) cannot fetch from this URL. A NULL URL passes. */
struct error *menu_check_url(const struct netboot_loader *loader, const char *url);
/* Fails if the loader would alter the command line, or it would exceed the kernel's max_length. */
struct error *menu_check(const struct netboot_loader *loader, const struct menu_entry *entry,
                         size_t max_length);
/* Appends the menu for an entry that has passed menu_check(); for NULL, one that boots the disk. */
void menu_format(const struct netboot_loader *loader, const struct mac *mac,
                 const struct menu_entry *entry, struct buf *text);
/* Appends the iPXE commands that load an entry. suffix ends each line that fetches a file. */
void menu_add_ipxe_load(const struct menu_entry *entry, const char *suffix, struct buf *text);
/* Whether menu_format() wrote this text. */
bool menu_is_ours(const char *text);
