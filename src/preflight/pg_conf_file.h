/* Reads a user's postgresql.conf with all that it includes, into the one text that a campaign
 * keeps. */
#pragma once

#include "util/fields.h"
#include "util/strings.h"

/* Owns its members. Start from {0}. */
struct pg_conf_file {
    struct fields settings; /* "pg.NAME", with the last value that is given */
    struct fields places;   /* "FILE:LINE" of each, unless it was read from a stored text */
    struct strings left_out;
    struct fields missing_folders; /* "FILE:LINE" of each include_dir in vain, by its value */
};

/* encoding is as for text_decode(), but without one the bytes stay, as the server would take them.
 */
struct error *pg_conf_file_read(struct pg_conf_file *conf, const char *path, const char *encoding);
/* Appends the text for the guest. It has no value of a line that is left out: that may be secret.
 */
void pg_conf_file_format(const struct pg_conf_file *conf, struct buf *text);
/* Whether a folder is missing that was there when such a text was made. */
bool pg_conf_file_lost_folder(const struct pg_conf_file *conf, const char *text);
/* Reads the settings of such a text. */
struct error *pg_conf_file_restore(struct pg_conf_file *conf, const char *text);
void pg_conf_file_free(struct pg_conf_file *conf);
