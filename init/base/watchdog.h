/* Restarts a box whose kernel has stopped, through a watchdog that PID 1 feeds and panic=. */
#pragma once

#include "init/base/system.h"
#include "util/fields.h"
#include "util/strings.h"

/* Makes a panic reboot the box, unless the kernel's command line has panic=. */
void watchdog_reboot_on_panic(const struct strings *cmdline);
/* If no device has a watchdog driver, loads ipmi_watchdog or softdog, which have no modalias. */
void watchdog_load_fallback(void);

/* The timeout that watchdog_arm() requests; 0 for no watchdog. */
void watchdog_set_limit(int64_t ms);
/* Arms it, unless it is armed, and adds its facts. A child forked later would keep it open. */
void watchdog_arm(struct fields *facts);
/* Feeds it if that is due. Returns the milliseconds until the next feeding. */
int watchdog_feed(void);
/* Disarms it, except before a reboot. That and a kexec get its timeout; then a reboot is forced. */
void watchdog_release(enum shutdown_kind after);
