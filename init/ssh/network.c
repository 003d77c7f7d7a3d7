#include "init/ssh/network.h"

#include "init/base/modules.h"
#include "init/base/system.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/text.h"

#include <arpa/inet.h>
#include <linux/if_vlan.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <net/route.h>
#include <netinet/ether.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

/* The interface that has the address. */
#define INTERFACE "ssh0"
#define BOND "bond0"
#define IPV6_SETTINGS "/proc/sys/net/ipv6/conf/"

/* in6_ifreq of linux/ipv6.h, which clashes with the C library's headers. */
struct ipv6_request {
    struct in6_addr address;
    uint32_t prefix_length;
    int interface;
};

static bool is_ipv6(const struct fields *config)
{
    return strchr(fields_get_or(config, "address", ""), ':');
}

static struct error *control(int family, int command, void *request, const char *what)
{
    AUTO_CLOSE int fd = socket(family, SOCK_DGRAM, 0);
    return fd >= 0 && ioctl(fd, command, request) == 0 ? NULL : error_system("cannot %s", what);
}

static struct error *change(const char *name, int command, struct ifreq request, const char *what)
{
    snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
    return control(AF_INET, command, &request, what);
}

static struct error *set(const char *path, const char *value)
{
    return file_write(path, value, strlen(value));
}

/* Adds the interfaces that exist now. A card may keep the address that the distribution set. */
static void find_cards(const struct fields *config, struct strings *names)
{
    AUTO(strings) paths = {0};
    system_glob(&paths, "/sys/class/net/*/device");
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *folder = path_parent(paths.items[i]);
        AUTO_FREE char *mac = file_read_value("%s/address", folder);
        if (mac && (text_has_word(fields_get_or(config, "cards", ""), mac) ||
                    fields_equal(config, "mac", mac)))
            strings_add_once(names, path_name(folder));
    }
}

static struct error *create_bond(const char *mode, const struct strings *cards)
{
    modules_load("bonding");
    TRY(set("/sys/class/net/" BOND "/bonding/mode", mode));
    TRY(set("/sys/class/net/" BOND "/bonding/miimon", "100"));
    for (size_t i = 0; i < cards->count; i++) {
        AUTO_FREE char *addition = xformat("+%s", cards->items[i]);
        TRY(set("/sys/class/net/" BOND "/bonding/slaves", addition));
    }
    return NULL;
}

static struct error *bring_up(const char *name, const struct fields *config)
{
    struct ifreq mtu = {.ifr_mtu = (int)fields_get_int(config, "mtu", 1500)};
    error_ignore(change(name, SIOCSIFMTU, mtu, "set the MTU"), "the card keeps its own");
    AUTO_FREE char *current = file_read_value("/sys/class/net/%s/address", name);
    struct ifreq mac = {.ifr_hwaddr.sa_family = ARPHRD_ETHER};
    if (!fields_equal(config, "mac", current) &&
        ether_aton_r(fields_get_or(config, "mac", ""), (struct ether_addr *)mac.ifr_hwaddr.sa_data))
        TRY(change(name, SIOCSIFHWADDR, mac, "set the MAC address"));
    struct ifreq flags = {.ifr_flags = IFF_UP | IFF_MULTICAST};
    return change(name, SIOCSIFFLAGS, flags, "bring the network card up");
}

static struct error *create_vlan(const char *name, int id)
{
    struct vlan_ioctl_args request = {.cmd = ADD_VLAN_CMD, .u.VID = id};
    snprintf(request.device1, sizeof(request.device1), "%s", name);
    modules_load("8021q");
    return control(AF_INET, SIOCSIFVLAN, &request, "create the VLAN");
}

struct error *network_create(const struct fields *config)
{
    AUTO(strings) wanted = strings_of_split(fields_get_or(config, "cards", ""), " ");
    AUTO(strings) cards = {0};
    /* The worker is loading the drivers. */
    for (; cards.count < MAX_OF(wanted.count, 1); clock_sleep_ms(100))
        find_cards(config, &cards);
    if (is_ipv6(config))
        modules_load("ipv6");
    /* Left to itself, IPv6 talks to routers and neighbours. */
    error_ignore(set(IPV6_SETTINGS "all/disable_ipv6", "1"), "the kernel may have no IPv6");
    error_ignore(set(IPV6_SETTINGS "lo/disable_ipv6", "0"), "likewise");

    const char *mode = fields_get(config, "bond");
    AUTO_FREE char *name = xstrdup(mode ? BOND : cards.items[0]);
    if (mode)
        TRY(create_bond(mode, &cards));
    int vlan = (int)fields_get_int(config, "vlan", 0);
    if (vlan) {
        TRY(bring_up(name, config));
        TRY(create_vlan(name, vlan));
        AUTO_FREE char *tagged = xformat("%s.%d", name, vlan);
        replace_string(&name, tagged);
    }
    TRY(change(name, SIOCSIFNAME, (struct ifreq){.ifr_newname = INTERFACE}, "name the interface"));
    return bring_up(INTERFACE, config);
}

static struct sockaddr ipv4(const char *text)
{
    union {
        struct sockaddr_in in;
        struct sockaddr any;
    } address = {.in.sin_family = AF_INET};
    inet_pton(AF_INET, text, &address.in.sin_addr);
    return address.any;
}

static struct error *set_ipv4(const char *address)
{
    return change(INTERFACE, SIOCSIFADDR, (struct ifreq){.ifr_addr = ipv4(address)},
                  "set the address");
}

/* Providers often put the gateway outside the address's subnet, so it gets a route of its own. */
static struct error *add_ipv4(const char *address, const char *gateway)
{
    TRY(set_ipv4(address));
    TRY(change(INTERFACE, SIOCSIFNETMASK, (struct ifreq){.ifr_netmask = ipv4("255.255.255.255")},
               "set the netmask"));
    struct rtentry all = {.rt_dst = ipv4("0.0.0.0"), .rt_flags = RTF_UP, .rt_dev = INTERFACE};
    if (gateway) {
        struct rtentry near = {
            .rt_dst = ipv4(gateway), .rt_flags = RTF_UP | RTF_HOST, .rt_dev = INTERFACE};
        TRY(control(AF_INET, SIOCADDRT, &near, "add a route to the gateway"));
        all.rt_gateway = ipv4(gateway);
        all.rt_flags |= RTF_GATEWAY;
    }
    return control(AF_INET, SIOCADDRT, &all, "add the default route");
}

static struct error *add_ipv6(const char *address, const char *gateway)
{
    TRY(set(IPV6_SETTINGS INTERFACE "/accept_ra", "0"));
    TRY(set(IPV6_SETTINGS INTERFACE "/accept_dad", "0"));
    TRY(set(IPV6_SETTINGS INTERFACE "/disable_ipv6", "0"));
    int interface = (int)if_nametoindex(INTERFACE);
    struct ipv6_request own = {.prefix_length = 128, .interface = interface};
    inet_pton(AF_INET6, address, &own.address);
    TRY(control(AF_INET6, SIOCSIFADDR, &own, "set the address"));
    struct in6_rtmsg all = {.rtmsg_flags = RTF_UP, .rtmsg_ifindex = interface};
    if (gateway) {
        inet_pton(AF_INET6, gateway, &all.rtmsg_gateway);
        struct in6_rtmsg near = {.rtmsg_dst = all.rtmsg_gateway,
                                 .rtmsg_dst_len = 128,
                                 .rtmsg_flags = RTF_UP,
                                 .rtmsg_ifindex = interface};
        TRY(control(AF_INET6, SIOCADDRT, &near, "add a route to the gateway"));
        all.rtmsg_flags |= RTF_GATEWAY;
    }
    return control(AF_INET6, SIOCADDRT, &all, "add the default route");
}

struct error *network_add_address(const struct fields *config)
{
    return (is_ipv6(config) ? add_ipv6 : add_ipv4)(fields_get_or(config, "address", ""),
                                                   fields_get(config, "gateway"));
}

struct error *network_remove_address(const struct fields *config)
{
    return is_ipv6(config) ? set(IPV6_SETTINGS INTERFACE "/disable_ipv6", "1")
                           : set_ipv4("0.0.0.0");
}
