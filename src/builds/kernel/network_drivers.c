#include "builds/kernel/network_drivers.h"

#include "util/text.h"

#include <ctype.h>

const char network_drivers_packed[] =
    /* Virtual machines. */
    "virtio_net ena gve hv_netvsc xen_netfront vmxnet3 "
    /* Cards, and the PHYs of those on main boards. */
    "e1000 e1000e igb igbvf igc ixgbe ixgbevf i40e iavf ice idpf mlx4_core mlx4_en mlx5_core "
    "bnxt_en tg3 r8169 atlantic be2net enic hns3 hclge realtek broadcom "
    /* What the address may need on top. */
    "bonding 8021q ipv6";

/* The others are their module's name in capitals. */
static const char *const options[][2] = {
    {"8021q", "VLAN_8021Q"},     {"atlantic", "AQTION"}, {"bnxt_en", "BNXT"},
    {"ena", "ENA_ETHERNET"},     {"tg3", "TIGON3"},      {"xen_netfront", "XEN_NETDEV_FRONTEND"},
    {"hv_netvsc", "HYPERV_NET"},
};

bool network_drivers_are_packed(const char *module)
{
    return text_has_word(network_drivers_packed, module);
}

char *network_drivers_option(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_equal(options[i][0], module))
            return xstrdup(options[i][1]);
    char *option = xstrdup(module);
    for (char *letter = option; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return option;
}
