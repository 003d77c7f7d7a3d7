#include "box/keys.h"

#include "model/architecture.h"
#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Limits that keep sums from overflowing. */
#define MAX_DURATION_MS (INT64_C(10000) * 3600 * 1000)
#define MAX_SIZE_BYTES (INT64_C(1) << 50)

const struct box_key box_keys[] = {
    {"kind", KEYS_COMMON, KEY_CHOICE, false, "qemu", "qemu pxe lava ssh"},
    {"name", KEYS_COMMON, KEY_TEXT, false, NULL, NULL},
    {"architecture", KEYS_COMMON, KEY_ARCHITECTURE, false, NULL, NULL},
    {"cpus", KEYS_COMMON, KEY_NUMBER, false, NULL, NULL},
    {"memory", KEYS_COMMON, KEY_SIZE, false, NULL, NULL},
    {"disk", KEYS_COMMON, KEY_SIZE, false, NULL, NULL},
    {"wal_disk", KEYS_COMMON, KEY_SIZE, false, NULL, NULL},
    {"firmware", KEYS_COMMON, KEY_CHOICE, false, NULL, "bios uefi"},
    {"cmdline", KEYS_COMMON, KEY_TEXT, false, NULL, NULL},
    {"boot_timeout", KEYS_COMMON, KEY_DURATION, true, NULL, NULL},
    {"grace", KEYS_COMMON, KEY_DURATION, true, "45s", NULL},
    {"attempts", KEYS_COMMON, KEY_NUMBER, true, NULL, NULL},

    {"sockets", KEYS_QEMU, KEY_NUMBER, false, NULL, NULL},
    {"threads_per_core", KEYS_QEMU, KEY_NUMBER, false, NULL, NULL},
    {"numa_nodes", KEYS_QEMU, KEY_NUMBER, false, NULL, NULL},
    {"pin", KEYS_QEMU, KEY_BOOL, false, NULL, NULL},
    {"disk_bus", KEYS_QEMU, KEY_CHOICE, false, NULL, "virtio ide"},
    {"disk_iops", KEYS_QEMU, KEY_RATE, false, NULL, NULL},
    {"wal_disk_iops", KEYS_QEMU, KEY_RATE, false, NULL, NULL},
    {"accelerator", KEYS_ACCELERATOR, KEY_CHOICE, false, "auto", "auto kvm tcg count"},
    {"machine", KEYS_QEMU, KEY_TEXT, false, NULL, NULL},
    {"cpu_model", KEYS_QEMU, KEY_TEXT, false, NULL, NULL},

    {BOX_ACCESS_FILE, KEYS_REAL, KEY_PATH, true, NULL, NULL},
    {BOX_ACCESS_ENCODING, KEYS_REAL, KEY_TEXT, true, NULL, NULL},
    {"disk_serial", KEYS_REAL, KEY_TEXT, false, NULL, NULL},
    {"wal_disk_serial", KEYS_REAL, KEY_TEXT, false, NULL, NULL},
    {"erase", KEYS_REAL, KEY_BOOL, true, NULL, NULL},
    {"outage_timeout", KEYS_REAL, KEY_DURATION, true, "1h", NULL},
    {"root", KEYS_REAL, KEY_PATH, true, NULL, NULL},
    {"url", KEYS_REAL, KEY_URL, true, NULL, NULL},
    {"console.device", KEYS_REAL, KEY_TTY, false, NULL, NULL},

    {"host", KEYS_SSH, KEY_TEXT, true, NULL, NULL},
    {"ssh_options", KEYS_SSH, KEY_COMMAND, true, NULL, NULL},
    {"stop_services", KEYS_SSH, KEY_BOOL, true, NULL, NULL},
    {"between_boots", KEYS_SSH, KEY_CHOICE, false, "kexec", "kexec reboot"},
    {"kexec_call", KEYS_SSH, KEY_CHOICE, true, "auto", "auto kexec_file_load kexec_load"},
    {"kexec_watchdog", KEYS_SSH, KEY_BOOL, true, "yes", NULL},
    {"return_after", KEYS_SSH, KEY_DURATION, true, "5min", NULL},

    {"mac", KEYS_PXE, KEY_MAC, false, NULL, NULL},
    {"loader", KEYS_PXE, KEY_CHOICE, true, "pxelinux", "pxelinux ipxe grub"},
    {"interface", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"directory", KEYS_PXE, KEY_PATH, true, NULL, NULL},

    {"console.kind", KEYS_PXE, KEY_CHOICE, true, NULL, "serial ipmi tcp telnet command"},
    {"console.path", KEYS_PXE, KEY_PATH, true, NULL, NULL},
    {"console.host", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"console.port", KEYS_PXE, KEY_PORT, true, NULL, NULL},
    {"console.command", KEYS_PXE, KEY_COMMAND, true, NULL, NULL},

    {"power.kind", KEYS_PXE, KEY_CHOICE, true, "none", "ipmi redfish command none"},
    {"power.on", KEYS_PXE, KEY_COMMAND, true, NULL, NULL},
    {"power.off", KEYS_PXE, KEY_COMMAND, true, NULL, NULL},
    {"power.cycle", KEYS_PXE, KEY_COMMAND, true, NULL, NULL},
    {"power.status", KEYS_PXE, KEY_COMMAND, true, NULL, NULL},
    {"power.timeout", KEYS_PXE, KEY_DURATION, true, "2min", NULL},
    {"power.off_time", KEYS_PXE, KEY_DURATION, true, "5s", NULL},
    {"power.network_boot", KEYS_PXE, KEY_BOOL, true, "yes", NULL},
    {"power.end", KEYS_PXE, KEY_CHOICE, true, "reboot", "reboot off"},

    {"ipmi.host", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"ipmi.port", KEYS_PXE, KEY_PORT, true, NULL, NULL},
    {"ipmi.user", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"ipmi.password_file", KEYS_PXE, KEY_PATH, true, NULL, NULL},
    {"ipmi.password_env", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"ipmi.cipher", KEYS_PXE, KEY_NUMBER, true, NULL, NULL},
    {"ipmi.privilege", KEYS_PXE, KEY_CHOICE, true, NULL, "operator administrator"},

    {"redfish.url", KEYS_PXE, KEY_URL, true, NULL, NULL},
    {"redfish.user", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"redfish.password_file", KEYS_PXE, KEY_PATH, true, NULL, NULL},
    {"redfish.password_env", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"redfish.system", KEYS_PXE, KEY_TEXT, true, NULL, NULL},
    {"redfish.ca_file", KEYS_PXE, KEY_PATH, true, NULL, NULL},
    {"redfish.fingerprint", KEYS_PXE, KEY_FINGERPRINT, true, NULL, NULL},
    {"redfish.verify", KEYS_PXE, KEY_BOOL, true, NULL, NULL},

    {"lava.url", KEYS_LAVA, KEY_URL, true, NULL, NULL},
    {"lava.token_file", KEYS_LAVA, KEY_PATH, true, NULL, NULL},
    {"lava.token_env", KEYS_LAVA, KEY_TEXT, true, NULL, NULL},
    {"lava.ca_file", KEYS_LAVA, KEY_PATH, true, NULL, NULL},
    {"lava.fingerprint", KEYS_LAVA, KEY_FINGERPRINT, true, NULL, NULL},
    {"lava.verify", KEYS_LAVA, KEY_BOOL, true, NULL, NULL},
    {"lava.device_type", KEYS_LAVA, KEY_TEXT, false, NULL, NULL},
    {"lava.tags", KEYS_LAVA, KEY_TEXT, false, NULL, NULL},
    {"lava.method", KEYS_LAVA, KEY_CHOICE, true, NULL, "ipxe grub qemu"},
    {"lava.kvm", KEYS_LAVA, KEY_BOOL, false, NULL, NULL},
    {"lava.jobs", KEYS_LAVA, KEY_NUMBER, true, "2", NULL},
    {"lava.priority", KEYS_LAVA, KEY_CHOICE, true, "medium", "low medium high"},
    {"lava.visibility", KEYS_LAVA, KEY_CHOICE, true, "personal", "personal public"},
    {"lava.poll", KEYS_LAVA, KEY_DURATION, true, "5s", NULL},
    {0},
};

const struct box_key *box_key_find(const char *name)
{
    for (const struct box_key *key = box_keys; key->name; key++)
        if (text_equal(key->name, name))
            return key;
    return NULL;
}

bool box_key_is_access(const char *name)
{
    return box_key_find(name)->may_change &&
           !text_has_word(BOX_ACCESS_FILE " " BOX_ACCESS_ENCODING, name);
}

char *box_key_label(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot ? xformat("[%.*s] %s", (int)(dot - name), name, dot + 1) : xstrdup(name);
}

/* Each returns the canonical form of a value, or NULL if it is not valid for the type. */

static char *parse_number(const char *text, int64_t max)
{
    int64_t number = 0;
    bool valid = text_to_int(text, &number) && number >= 1 && number <= max;
    return valid ? xformat("%" PRId64, number) : NULL;
}

/* Made absolute: the box is saved with the results, and a campaign may be resumed from anywhere. */
static char *parse_path(const char *text, const char *folder)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    AUTO_FREE char *base = realpath(folder, NULL);
    const char *home = getenv("HOME");
    if (text_after(text, "~/") && home)
        return path_resolve(home, text + 2);
    return *text && here ? path_resolve(base ? base : here, text) : NULL;
}

static char *parse_command(const char *text)
{
    AUTO(strings) words = {0};
    return strings_split_quoted(&words, text, "\"'") && words.count ? xstrdup(text) : NULL;
}

/* So many bytes in hexadecimal, with any of the separators or nothing between the digits. */
static char *parse_bytes(const char *text, size_t count, const char *separators)
{
    AUTO(buf) pairs = {0};
    for (; isxdigit((unsigned char)*text) || (*text && strchr(separators, *text)); text++) {
        if (!isxdigit((unsigned char)*text))
            continue;
        if (pairs.length % 3 == 2)
            buf_add_char(&pairs, ':');
        buf_add_char(&pairs, (char)tolower((unsigned char)*text));
    }
    return !*text && pairs.length == 3 * count - 1 ? buf_take(&pairs) : NULL;
}

static char *parse_url(const char *text)
{
    const char *host = text_after(text, "https://");
    host = host ? host : text_after(text, "http://");
    size_t length = strlen(text);
    if (!host || !*host || *host == '/' || strpbrk(text, " \t"))
        return NULL;
    while (text[length - 1] == '/')
        length--;
    return xstrndup(text, length);
}

static char *parse_tty(const char *text)
{
    const char *name = text_after(text, "/dev/") ? text_after(text, "/dev/") : text;
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == ',')
        length++;
    if (!isalpha((unsigned char)*name) || name[length])
        return NULL;
    /* Without a speed the kernel would use 9600 baud, which is hardly ever intended. */
    bool is_uart = text_after(name, "ttyS") || text_after(name, "ttyAMA");
    return xformat("%s%s", name, is_uart && !strchr(name, ',') ? ",115200" : "");
}

static char *parse(const struct box_key *key, const char *text, const char *folder)
{
    AUTO_FREE char *word = text_lower(xstrdup(text));
    int64_t number = 0;
    bool on = false;
    switch (key->type) {
    case KEY_TEXT:
        return *text ? xstrdup(text) : NULL;
    case KEY_CHOICE:
        return text_has_word(key->choices, word) ? TAKE(word) : NULL;
    case KEY_BOOL:
        return text_to_bool(word, &on) ? xstrdup(on ? "yes" : "no") : NULL;
    case KEY_NUMBER:
        return parse_number(text, 4096);
    case KEY_RATE:
        return parse_number(text, 1000000000);
    case KEY_PORT:
        return parse_number(text, UINT16_MAX);
    case KEY_SIZE:
        return text_to_size(text, &number) && number >= 16 << 20 && number <= MAX_SIZE_BYTES
                   ? text_from_size(number >> 20 << 20)
                   : NULL;
    case KEY_DURATION:
        return text_to_duration(text, &number) && number > 0 && number <= MAX_DURATION_MS
                   ? text_from_duration(number)
                   : NULL;
    case KEY_PATH:
        return parse_path(text, folder);
    case KEY_COMMAND:
        return parse_command(text);
    case KEY_MAC:
        return parse_bytes(text, 6, ":-.");
    case KEY_FINGERPRINT:
        /* openssl prints it after "sha256 Fingerprint=". */
        return parse_bytes(strchr(text, '=') ? strchr(text, '=') + 1 : text, 32, ": ");
    case KEY_URL:
        return parse_url(text);
    case KEY_TTY:
        return parse_tty(text);
    case KEY_ARCHITECTURE:
        return architecture_find(word) ? xstrdup(architecture_find(word)->name) : NULL;
    }
    return NULL;
}

struct error *box_key_parse(const struct box_key *key, const char *text, const char *folder,
                            char **value)
{
    static const char *const expected[] = {
        [KEY_TEXT] = "a non-empty value",
        [KEY_CHOICE] = "one of",
        [KEY_BOOL] = "yes or no",
        [KEY_NUMBER] = "a whole number from 1 to 4096",
        [KEY_RATE] = "a whole number from 1 to 1000000000",
        [KEY_PORT] = "a port from 1 to 65535",
        [KEY_SIZE] = "a size from 16MB to 1024TB, such as 4GB",
        [KEY_DURATION] = "a time of up to 10000h, such as 90s",
        [KEY_PATH] = "a path",
        [KEY_COMMAND] = "a command with balanced quotes",
        [KEY_MAC] = "a MAC address such as 52:54:00:12:34:56",
        [KEY_FINGERPRINT] = "a certificate's SHA-256, as 64 hexadecimal digits",
        [KEY_URL] = "a URL that starts with https:// or http://",
        [KEY_TTY] = "the guest's name for its console, such as ttyS1,115200",
        [KEY_ARCHITECTURE] = "x86-64 or arm64",
    };
    const char *name = strchr(key->name, '.') ? strchr(key->name, '.') + 1 : key->name;
    if (key->type == KEY_URL && strchr(text, '@'))
        return error_input("%s must not contain a user or password", name);
    *value = parse(key, text, folder);
    if (*value)
        return NULL;
    return error_input("%s takes %s%s%s, not \"%s\"", name, expected[key->type],
                       key->choices ? ": " : "", key->choices ? key->choices : "", text);
}
