/* What the host tool tells the user on stderr, without colours: notices, warnings and progress. */
#pragma once

#include "util/mem.h"

#include <stdbool.h>

void notice(const char *format, ...) PRINTF_LIKE(1, 2);
void notice_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* Asks whether to go on, and reads the answer from stdin. Only "y" and "yes" agree. */
bool notice_confirm(void);

/* Whether stderr is a terminal, where the progress line is redrawn in place. */
bool notice_is_live(void);
/* Shows the progress line, cut to the terminal's width; elsewhere it is an ordinary line. */
void notice_progress(const char *text);
/* Takes the progress line off the terminal. Notices and warnings do so by themselves. */
void notice_progress_clear(void);
