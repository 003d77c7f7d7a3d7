/* Turns Ctrl-C, SIGTERM and SIGHUP into a flag, so that long work can stop in good order. */
#ifndef PGBOOT_COMMON_INTERRUPT_H
#define PGBOOT_COMMON_INTERRUPT_H

#include <stdbool.h>

/* From now on these signals set the flag, and blocking calls fail with EINTR. */
void interrupt_catch(void);
bool interrupted(void);

#endif
