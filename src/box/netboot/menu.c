#include "box/netboot/menu.h"

#include "format/grub.h"
#include "model/architecture.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

#define MARK "# pgboot menu, version "
#define BOOT_IMAGE "BOOT_IMAGE="
#define IPXE_KERNEL "vmlinuz"
/* PXELINUX refuses a longer line of kernel, arguments and archives, whatever the kernel's limit. */
#define PXELINUX_LINE_MAX 2047

struct mac mac_forms(const char *colons)
{
    struct mac mac = {0};
    for (size_t i = 0; i < sizeof(mac.colons) - 1 && colons[i]; i++) {
        mac.colons[i] = colons[i];
        mac.hyphens[i] = (char)(colons[i] == ':' ? '-' : colons[i]);
        if (colons[i] != ':' && i % 3 != 2)
            mac.plain[i - i / 3] = colons[i];
    }
    return mac;
}

/* Splits as the kernel does, at spaces outside double quotes, but leaves the quotes in. */
static bool split_words(const char *cmdline, struct strings *words)
{
    bool quoted = false;
    for (const char *start = cmdline, *c = cmdline;; c++) {
        quoted ^= *c == '"';
        if (*c && (*c != ' ' || quoted))
            continue;
        if (c > start)
            strings_add_owned(words, xstrndup(start, (size_t)(c - start)));
        if (!*c)
            return !quoted;
        start = c + 1;
    }
}

/* A file's address: at the entry's URL, or else after the prefix. The caller frees it. */
static char *locate(const struct menu_entry *entry, const char *prefix, const char *path)
{
    if (!entry->url)
        return xformat("%s%s", prefix, path);
    return xformat("%s%s%s", entry->url, text_ends_with(entry->url, "/") ? "" : "/", path);
}

static char *pxelinux_path(const struct mac *mac)
{
    return xformat("pxelinux.cfg/01-%s", mac->hyphens);
}

static char *pxelinux_archives(const struct menu_entry *entry)
{
    AUTO(strings) addresses = {0};
    for (size_t i = 0; i < entry->archives->count; i++)
        strings_add_owned(&addresses, locate(entry, "", entry->archives->items[i]));
    return strings_join(&addresses, ",");
}

/* PXELINUX appends initrd=, which the kernel does not need and may truncate. */
static size_t pxelinux_length(const struct menu_entry *entry)
{
    AUTO_FREE char *kernel = locate(entry, "", entry->kernel);
    return strlen(BOOT_IMAGE) + strlen(kernel) + 1 + strlen(entry->cmdline);
}

static size_t pxelinux_excess(const struct menu_entry *entry)
{
    AUTO_FREE char *archives = pxelinux_archives(entry);
    size_t length = pxelinux_length(entry) - strlen(BOOT_IMAGE) + strlen(".linux ") +
                    strlen(" initrd=") + strlen(archives);
    return length > PXELINUX_LINE_MAX ? length - PXELINUX_LINE_MAX : 0;
}

/* After a failure it prompts. No key can stop TOTALTIMEOUT, so line noise cannot keep it there. */
static void pxelinux_write(const struct mac *mac, const struct menu_entry *entry, struct buf *text)
{
    AUTO_FREE char *kernel = locate(entry, "", entry->kernel);
    AUTO_FREE char *archives = pxelinux_archives(entry);
    AUTO_FREE char *self = pxelinux_path(mac);
    buf_printf(text,
               "DEFAULT pgboot\nPROMPT 0\nTIMEOUT 30\nTOTALTIMEOUT 30\nONTIMEOUT again\n"
               "LABEL pgboot\n  LINUX %s\n  INITRD %s\n  APPEND %s\n"
               "LABEL again\n  CONFIG %s\n",
               kernel, archives, entry->cmdline, self);
}

static char *ipxe_path(const struct mac *mac)
{
    return xformat(NETBOOT_FOLDER "/%s.ipxe", mac->hyphens);
}

static const char *ipxe_check_word(const char *word)
{
    if (strstr(word, "${"))
        return "it would expand ${...} as one of its settings";
    return strstr(word, "  ") ? "it would turn several spaces into one" : NULL;
}

/* Under UEFI the kernel loads the archives, and before 5.7 only those that initrd= names. */
static char *ipxe_initrd_words(const struct menu_entry *entry)
{
    struct buf words = {0};
    for (size_t i = 0; i < entry->archives->count; i++)
        buf_printf(&words, "initrd=%zu ", i + 1);
    return buf_take(&words);
}

static size_t ipxe_length(const struct menu_entry *entry)
{
    AUTO_FREE char *words = ipxe_initrd_words(entry);
    return (entry->uefi ? strlen(IPXE_KERNEL " ") + strlen(words) : 0) + strlen(entry->cmdline);
}

void menu_add_ipxe_load(const struct menu_entry *entry, const char *suffix, struct buf *text)
{
    AUTO_FREE char *words = ipxe_initrd_words(entry);
    /* Relative to the script, which is one directory below the root. */
    AUTO_FREE char *kernel = locate(entry, "../", entry->kernel);
    buf_printf(text,
               "imgfree\nclear pgboot-none\nclear pgboot-initrd\n"
               "iseq ${platform} efi && set pgboot-initrd %s||\n"
               "kernel --name " IPXE_KERNEL " %s",
               words, kernel);
    /* iPXE has no quoting, but looks for operators and comments before it expands settings. */
    AUTO(strings) pieces = strings_of_split(entry->cmdline, " ");
    buf_add_text(text, " ${pgboot-initrd}");
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i];
        bool special = *piece == '#' || text_has_word("|| && ;", piece);
        buf_printf(text, " %s%s", special ? "${pgboot-none}" : "", piece);
    }
    buf_printf(text, "%s\n", suffix);
    for (size_t i = 0; i < entry->archives->count; i++) {
        AUTO_FREE char *archive = locate(entry, "../", entry->archives->items[i]);
        buf_printf(text, "initrd --name %zu %s%s\n", i + 1, archive, suffix);
    }
}

static void ipxe_write(const struct mac *mac, const struct menu_entry *entry, struct buf *text)
{
    (void)mac;
    menu_add_ipxe_load(entry, " || goto failed", text);
    buf_add_text(text, "boot ||\n:failed\necho pgboot: cannot load this boot, rebooting\n"
                       "sleep 3 ||\nreboot\n");
}

/* GRUB's $net_default_mac has the address only with colons. */
static char *grub_path(const struct mac *mac)
{
    return xformat(NETBOOT_FOLDER "/%s.grub", mac->colons);
}

/*
 * GRUB puts a backslash before each quote and backslash, which the kernel does not remove.
 * But it quotes a word with spaces by itself, and the kernel reads "a=b c" as it reads a="b c".
 */
static const char *grub_check_word(const char *word)
{
    const char *open = strchr(word, '"');
    bool encloses = open && (open == word || open - 1 == strchr(word, '=')) &&
                    strchr(open + 1, '"') == word + strlen(word) - 1;
    bool altered = strpbrk(word, "\\'") || (open && !encloses);
    return altered ? "it would put a backslash before the quote or backslash" : NULL;
}

/* "(http,host:port)/path" for "http://host:port/path". */
static char *grub_locate(const struct menu_entry *entry, const char *path)
{
    AUTO_FREE char *address = locate(entry, "/", path);
    if (!entry->url)
        return TAKE(address);
    const char *host = address + strlen("http://");
    int length = (int)strcspn(host, "/");
    return xformat("(http,%.*s)%s", length, host, host + length);
}

static size_t grub_length(const struct menu_entry *entry)
{
    AUTO_FREE char *kernel = grub_locate(entry, entry->kernel);
    return strlen(BOOT_IMAGE) + strlen(kernel) + 1 + strlen(entry->cmdline);
}

/* Under BIOS the 16-bit entry suits every kernel, and is the one that the other loaders use. */
static void grub_write(const struct mac *mac, const struct menu_entry *entry, struct buf *text)
{
    (void)mac;
    AUTO_FREE char *kernel = grub_locate(entry, entry->kernel);
    buf_add_text(text,
                 "set pgboot_bits=\nif [ \"$grub_platform\" = pc ]; then set pgboot_bits=16; fi\n"
                 "if linux$pgboot_bits ");
    grub_add_word(text, kernel);
    error_ignore(grub_add_cmdline(text, entry->cmdline), "menu_check() has accepted it");
    buf_add_text(text, "; then\n  if initrd$pgboot_bits");
    for (size_t i = 0; i < entry->archives->count; i++) {
        AUTO_FREE char *archive = grub_locate(entry, entry->archives->items[i]);
        buf_add_char(text, ' ');
        grub_add_word(text, archive);
    }
    buf_add_text(text, "; then boot; fi\nfi\n"
                       "echo pgboot: cannot load this boot, rebooting\nsleep 3\nreboot\n");
}

/*
 * LOCALBOOT 0 returns to the network card's ROM, and some hang there. chain.c32 starts the first
 * disk itself; if the root lacks it, or that disk does not boot, the BIOS tries its next device.
 */
static void pxelinux_write_disk(struct buf *text)
{
    buf_add_text(text, "DEFAULT disk\nPROMPT 0\nTIMEOUT 1\nTOTALTIMEOUT 1\nONTIMEOUT next\n"
                       "LABEL disk\n  COM32 chain.c32\n  APPEND hd0\n"
                       "LABEL next\n  LOCALBOOT -1\n");
}

/* UEFI firmware tries its next boot option only after a failure, and otherwise opens its menu. */
static void ipxe_write_disk(struct buf *text)
{
    buf_add_text(text,
                 "iseq ${platform} pcbios && sanboot --no-describe --drive 0x80 ||\nexit 1\n");
}

/* GRUB cannot exit with a failure, so under UEFI it starts the disk's loader itself. */
static void grub_write_disk(struct buf *text)
{
    FOR_EACH (architecture, architectures, ARCHITECTURE_COUNT)
        buf_printf(text, "if [ \"$grub_cpu-$grub_platform\" = %s ]; then set efi=%s; fi\n",
                   architecture->grub_efi, architecture->efi_suffix);
    buf_add_text(text, "if [ \"$grub_platform\" = efi ]; then\n"
                       "  insmod regexp; insmod part_gpt; insmod part_msdos; insmod fat\n"
                       "  for file in (hd*)/efi/*/shim$efi.efi (hd*)/efi/*/grub$efi.efi "
                       "(hd*)/efi/boot/boot$efi.efi; do\n"
                       "    if [ -f \"$file\" ]; then\n"
                       "      regexp --set=root '^\\(([^)]*)' \"$file\"\n"
                       "      if chainloader \"$file\"; then boot; fi\n"
                       "    fi\n"
                       "  done\n"
                       "fi\nexit\n");
}

const struct netboot_loader loaders[] = {
    {"pxelinux", 0, "", NULL, pxelinux_path, NULL, pxelinux_length, pxelinux_excess, pxelinux_write,
     pxelinux_write_disk},
    {"ipxe", LOADER_UEFI | LOADER_HTTPS, "#!ipxe\n",
     "chain --replace /" NETBOOT_FOLDER "/${mac:hexhyp}.ipxe ||", ipxe_path, ipxe_check_word,
     ipxe_length, NULL, ipxe_write, ipxe_write_disk},
    {"grub", LOADER_UEFI, "", "source /" NETBOOT_FOLDER "/$net_default_mac.grub", grub_path,
     grub_check_word, grub_length, NULL, grub_write, grub_write_disk},
    {0},
};

const struct netboot_loader *loader_find(const char *name)
{
    for (const struct netboot_loader *loader = loaders; loader->name; loader++)
        if (text_equal(loader->name, name))
            return loader;
    return NULL;
}

struct error *menu_check_url(const struct netboot_loader *loader, const char *url)
{
    if (!url)
        return NULL;
    const char *secure = text_after(url, "https://");
    const char *rest = secure ? secure : text_after(url, "http://");
    if (!rest || !*rest || *rest == '/' || *rest == ':')
        return error_input("url takes a URL such as http://192.0.2.1/boot");
    if (secure && loader && !(loader->features & LOADER_HTTPS))
        return error_input("the loader %s cannot fetch over https; give an http url", loader->name);
    for (const char *c = rest; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._~%/:+-[]", *c))
            return error_input("url cannot contain \"%c\"; write it as %%%02X", *c,
                               (unsigned char)*c);
    return NULL;
}

static const char *check_word(const char *word)
{
    for (const char *c = word; *c; c++)
        if (*c < ' ' || *c > '~')
            return "only printable ASCII is allowed";
    /* PXELINUX and the kernel's UEFI stub look for it anywhere, also inside a word. */
    return strstr(word, "initrd=") ? "initrd= would replace pgboot's archives" : NULL;
}

struct error *menu_check(const struct netboot_loader *loader, const struct menu_entry *entry,
                         size_t max_length)
{
    AUTO(strings) words = {0};
    if (!split_words(entry->cmdline, &words))
        return error_input("cmdline has a quote that is not closed: %s",
                           words.items[words.count - 1]);
    for (size_t i = 0; i < words.count; i++) {
        const char *why = check_word(words.items[i]);
        if (!why && loader->check_word)
            why = loader->check_word(words.items[i]);
        if (why)
            return error_input("the loader %s cannot pass on %s of cmdline: %s", loader->name,
                               words.items[i], why);
    }
    /* Some loaders count the final NUL against the kernel's limit. */
    size_t length = loader->cmdline_length(entry) + 1;
    if (length > max_length)
        return error_input("with what the loader %s adds, cmdline is %zu characters too long",
                           loader->name, length - max_length);
    if (loader->excess && loader->excess(entry))
        return error_input("cmdline is %zu characters too long for the loader %s",
                           loader->excess(entry), loader->name);
    return NULL;
}

void menu_format(const struct netboot_loader *loader, const struct mac *mac,
                 const struct menu_entry *entry, struct buf *text)
{
    buf_printf(text, "%s" MARK "1. pgboot overwrites a file that has this line.\n",
               loader->first_line);
    if (entry)
        loader->write_boot(mac, entry, text);
    else
        loader->write_disk(text);
}

bool menu_is_ours(const char *text)
{
    for (const struct netboot_loader *loader = loaders; loader->name; loader++) {
        const char *rest = text_after(text, loader->first_line);
        if (rest && text_after(rest, MARK))
            return true;
    }
    return false;
}
