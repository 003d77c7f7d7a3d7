/* Gives the guest the address that the machine has in its distribution. */
#pragma once

#include "util/fields.h"

/*
 * Waits for the cards whose MAC addresses are in config's "cards", and makes one interface of them,
 * as "bond", "vlan", "mac" and "mtu" say. It has no address yet.
 */
struct error *network_create(const struct fields *config);
/* Adds config's "address", and a default route through its "gateway", if it has one. */
struct error *network_add_address(const struct fields *config);
/* Without an address the machine answers nothing, while its link and connections stay up. */
struct error *network_remove_address(const struct fields *config);
