/* The lines of a postgresql.conf, read as the server reads them, and which of them pgboot owns. */
#pragma once

#include "util/fields.h"

/* Adds the line's setting, with its name in lower case, unless it is blank or a comment. */
struct error *pg_conf_parse_line(const char *line, struct fields *settings);
/* Sets the settings of a text that includes no other file. Modifies text. */
struct error *pg_conf_parse(char *text, struct fields *settings);
/* Appends a line that reads back as this name and value. */
void pg_conf_format_line(const char *name, const char *value, struct buf *text);

/* Whether one of a run's pg.* settings takes the place of that line. */
bool pg_conf_is_overridden(const struct fields *settings, const char *name);
/* Whether a line of a user's file is left out, since it is about the machine that it came from. */
bool pg_conf_is_left_out(const char *name);
