/* Turns a check's news into a bisection, a report and a mail, in the candidate's folder. */
#pragma once

#include "watch/check.h"

/* Also gives the candidate its subject and message_id. It can be repeated, and then boots nothing.
 */
struct error *news_write(struct check *check);
