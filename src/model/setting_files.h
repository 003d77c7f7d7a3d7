/* The user's files that settings name. The type in the table of settings says how they do. */
#pragma once

#include "util/fields.h"
#include "util/strings.h"

/* Adds each file that a setting's value names, unless the list has it. Most settings name none. */
void setting_files_list(const char *name, const char *value, struct strings *files);
/* The same for all settings of a configuration. */
void settings_list_files(const struct fields *settings, struct strings *files);
/* The value with other names for those of its files that new_names has. The caller frees it. */
char *setting_files_rename(const char *name, const char *value, const struct fields *new_names);
