/* What pgboot takes from the configuration of a lab's device. No I/O. */
#pragma once

#include "util/buf.h"

/*
 * Appends the commands with which the lab sets up the network in this device's loader, such as
 * "dhcp net1", each with a line end. dictionary is the device's, as the server renders it.
 */
void lava_device_network(const struct buf *dictionary, const char *method, struct buf *commands);
