/* A boot server for one box: dnsmasq as proxy DHCP and TFTP, beside the network's own DHCP. */
#ifndef PGBOOT_BOX_DNSMASQ_H
#define PGBOOT_BOX_DNSMASQ_H

#include "box/box.h"

/*
 * Puts the loader into the box's root, and serves that on the box's interface, to its MAC address
 * only. Returns once it listens. It logs to work_dir/dnsmasq.log; child_free() ends it.
 */
struct error *dnsmasq_start(const struct box *box, const char *work_dir, struct child *child);

#endif
