#include "box/ssh/remote.h"

#include "util/text.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>

/* The temporary folder has the files, the kernel reads them, and then copies them into place. */
#define COPIES_IN_MEMORY 3

const char *const remote_part_names[REMOTE_PART_COUNT] = {"root", "system", "kexec", "network",
                                                          "disks"};

/* Each applies if the fact has one of the values; or, without values, if it is absent. */
static const struct obstacle {
    enum remote_part part;
    const char *fact;
    const char *values;
    const char *text;
} obstacles[] = {
    {REMOTE_SYSTEM, "systemd", NULL,
     "the machine does not run systemd, which pgboot needs to stop its services and unmount its "
     "file systems before a kexec"},
    {REMOTE_KEXEC, "xen", "PV", "a paravirtualised Xen guest has no kexec; rent an HVM guest"},
    {REMOTE_KEXEC, "kexec_loaded", NULL,
     "the distribution's kernel has no kexec; install one with CONFIG_KEXEC or CONFIG_KEXEC_FILE"},
    {REMOTE_KEXEC, "kexec_load_disabled", "1",
     "the sysctl kernel.kexec_load_disabled is 1, which cannot be undone; remove it from "
     "/etc/sysctl.d, and reboot"},
    {REMOTE_KEXEC, "kexec_load_limit_reboot", "0",
     "the sysctl kernel.kexec_load_limit_reboot allows no more loads; remove it from "
     "/etc/sysctl.d, and reboot"},
    {REMOTE_KEXEC, "kexec_loaded", "1",
     "another kernel is loaded for kexec, and pgboot would replace it; unload it with `kexec -u`"},
};

static const struct obstacle restrictions_known[] = {
    {REMOTE_KEXEC, "secure_boot", "1",
     "Secure Boot is on, so only kernels with a trusted signature load; turn it off in the "
     "firmware or in the provider's settings"},
    {REMOTE_KEXEC, "lockdown", "integrity confidentiality",
     "the kernel is locked down, so only kernels with a trusted signature load; turn Secure Boot "
     "off, remove lockdown= from its command line, and reboot"},
    {REMOTE_KEXEC, "ima", "yes",
     "IMA appraises what kexec loads; turn Secure Boot off, add ima_appraise=off to the "
     "distribution's command line, and reboot"},
};

/*
 * A BMC's timer would run on through the firmware's start, and arm64's SBSA watchdog may count only
 * a few seconds, so those are not here.
 */
static const struct remote_watchdog watchdogs[] = {
    {"iTCO_wdt", "iTCO_wdt", "iTCO_wdt", "ITCO_WDT"},
    {"SP5100 TCO timer", "sp5100-tco", "sp5100_tco", "SP5100_TCO"},
    {"wdat_wdt", "wdat_wdt", "wdat_wdt", "WDAT_WDT"},
    {"i6300ESB timer", "i6300ESB timer", "i6300esb", "I6300ESB_WDT"},
};

void remote_parse(char *text, struct fields *facts)
{
    for (char *line; (line = text_next_line(&text));) {
        char *equals = strchr(line, '=');
        if (!equals)
            continue;
        *equals = '\0';
        fields_add(facts, line, text_trim(equals + 1));
    }
}

/* Each value of a name, once. */
static struct strings values_of(const struct fields *facts, const char *name)
{
    struct strings values = {0};
    FOR_EACH_FIELD (fact, facts)
        if (text_equal(fact->name, name))
            strings_add_once(&values, fact->value);
    return values;
}

static bool applies(const struct obstacle *obstacle, const struct fields *facts)
{
    const char *value = fields_get(facts, obstacle->fact);
    return obstacle->values ? value && text_has_word(obstacle->values, value) : !value;
}

static struct error *check_root(const struct fields *facts)
{
    if (fields_get(facts, "root"))
        return NULL;
    return error_input("the user %s is not root, and sudo is missing or asks for a password; log "
                       "in as root, or allow that user `sudo -n sh`",
                       fields_get_or(facts, "user", "?"));
}

static struct error *check_system(const struct fields *facts, const struct box *box)
{
    const char *machine = fields_get_or(facts, "machine", "?");
    const struct architecture *found = architecture_find(machine);
    if (fields_get(facts, "container"))
        return error_input("this is a container (%s), which has no kernel of its own",
                           fields_get(facts, "container"));
    if (!found)
        return error_input("pgboot has no image for this machine's architecture, %s", machine);
    if (found != box_architecture(box))
        return error_input("the machine is %s, but the kernels are for %s; add architecture = %s "
                           "to the box file",
                           found->name, box_architecture(box)->name, found->name);
    if (fields_get(facts, "missing"))
        return error_input("the machine lacks the program %s; install it",
                           fields_get(facts, "missing"));
    return NULL;
}

static struct error *check_network(const struct fields *facts)
{
    const char *address = fields_get_or(facts, "address", "");
    const char *interface = fields_get_or(facts, "interface", "an unknown interface");
    int family = strchr(address, ':') ? AF_INET6 : AF_INET;
    struct in6_addr binary;
    AUTO(strings) cards = values_of(facts, "card");
    AUTO(strings) vlans = values_of(facts, "vlan");
    if (!cards.count || inet_pton(family, address, &binary) != 1)
        return error_input("the connection arrives on %s, which pgboot's guest will not have; use "
                           "an address of the machine's network card, not a tunnel's or a "
                           "link-local one",
                           interface);
    if ((cards.count > 1 && !fields_get(facts, "bond")) || vlans.count > 1)
        return error_input("%s joins several cards or VLANs; pgboot can set up one card or one "
                           "bond, with one VLAN",
                           interface);
    if (inet_pton(family, fields_get_or(facts, "gateway", address), &binary) != 1)
        return error_input("the gateway of this IPv4 address is an IPv6 one; connect over IPv6");
    return NULL;
}

static struct error *check_disks(const struct fields *facts, const struct box *box)
{
    static const char *const keys[] = {"disk_serial", "wal_disk_serial"};
    AUTO(strings) in_use = values_of(facts, "disk_in_use");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *serial = fields_get(&box->values, keys[i]);
        if (serial && strings_contain(&in_use, serial))
            return error_input("%s = %s is a disk that the distribution uses, and is not erased",
                               keys[i], serial);
    }
    return NULL;
}

struct error *remote_check(const struct fields *facts, const struct box *box, enum remote_part part)
{
    TRY(part == REMOTE_ROOT      ? check_root(facts)
        : part == REMOTE_SYSTEM  ? check_system(facts, box)
        : part == REMOTE_NETWORK ? check_network(facts)
        : part == REMOTE_DISKS   ? check_disks(facts, box)
                                 : NULL);
    FOR_EACH (obstacle, obstacles, COUNT_OF(obstacles))
        if (obstacle->part == part && applies(obstacle, facts))
            return error_input("%s", obstacle->text);
    return NULL;
}

char *remote_describe(const struct fields *facts, enum remote_part part)
{
    AUTO(strings) modules = {0};
    remote_network_modules(facts, &modules);
    AUTO_FREE char *drivers = strings_join(&modules, ", ");
    switch (part) {
    case REMOTE_ROOT:
        return xstrdup(fields_equal(facts, "root", "sudo") ? "through sudo" : "logs in as root");
    case REMOTE_SYSTEM:
        return xformat("Linux %s on %s, with systemd", fields_get_or(facts, "release", "?"),
                       fields_get_or(facts, "machine", "?"));
    case REMOTE_NETWORK:
        return xformat("%s on %s, through %s", fields_get_or(facts, "address", "?"),
                       fields_get_or(facts, "interface", "?"), drivers);
    case REMOTE_KEXEC:
        return xstrdup("is enabled");
    default:
        return xstrdup("none that the distribution uses would be erased");
    }
}

void remote_list_restrictions(const struct fields *facts, struct strings *restrictions)
{
    FOR_EACH (restriction, restrictions_known, COUNT_OF(restrictions_known))
        if (applies(restriction, facts))
            strings_add(restrictions, restriction->text);
}

struct error *remote_find_room(const struct fields *facts, int64_t bytes, const char **parent)
{
    /* Those in memory come first, so that usually no disk is written. */
    static const char *const parents[] = {"/dev/shm", "/run", "/tmp", "/var/tmp"};
    int64_t kb = bytes / 1024 + 1;
    int64_t available_kb = fields_get_int(facts, "available_kb", INT64_MAX);
    if (available_kb < kb * COPIES_IN_MEMORY)
        return error_input("loading the kernel takes %" PRId64 "MB of memory, but only %" PRId64
                           "MB are available, and swap does not count; stop a service, or rent "
                           "a larger machine",
                           kb * COPIES_IN_MEMORY / 1024, available_kb / 1024);
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        AUTO_FREE char *name = xformat("free.%s", parents[i]);
        *parent = parents[i];
        if (fields_get_int(facts, name, 0) > bytes)
            return NULL;
    }
    return error_input("none of /dev/shm, /run, /tmp and /var/tmp has %" PRId64
                       "MB free and is mounted without noexec",
                       kb / 1024 + 1);
}

void remote_network(const struct fields *facts, struct fields *config)
{
    FOR_EACH_FIELD (fact, facts)
        if (text_has_word("address port gateway mac mtu bond vlan", fact->name))
            fields_set(config, fact->name, fact->value);
    AUTO(strings) cards = values_of(facts, "card");
    AUTO_FREE char *list = strings_join(&cards, " ");
    fields_set(config, "cards", list);
}

void remote_network_modules(const struct fields *facts, struct strings *modules)
{
    FOR_EACH_FIELD (fact, facts) {
        AUTO_FREE char *value = text_replace_char(xstrdup(fact->value), '-', '_');
        if (text_equal(fact->name, "driver"))
            strings_add_once(modules, value);
    }
    if (fields_get(facts, "bond"))
        strings_add(modules, "bonding");
    if (fields_get(facts, "vlan"))
        strings_add(modules, "8021q");
    if (strchr(fields_get_or(facts, "address", ""), ':'))
        strings_add(modules, "ipv6");
}

const struct remote_watchdog *remote_watchdog(const struct fields *facts)
{
    AUTO(strings) identities = values_of(facts, "watchdog");
    FOR_EACH (watchdog, watchdogs, COUNT_OF(watchdogs))
        if (strings_contain(&identities, watchdog->identity))
            return watchdog;
    return NULL;
}
