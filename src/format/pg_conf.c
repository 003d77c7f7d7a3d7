#include "format/pg_conf.h"

#include "util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define BLANKS " \t\r"

static const char *const left_out[] = {
    /* Addresses, and who may connect. */
    "listen_addresses port unix_socket_* bonjour* ssl ssl_* krb_* oauth_* db_user_namespace",
    /* Paths. */
    "data_directory config_file hba_file ident_file external_pid_file stats_temp_directory "
    "dynamic_library_path extension_control_path extension_destdir default_tablespace "
    "temp_tablespaces",
    /* Logging. */
    "log_* logging_collector syslog_* event_source debug_print_*",
    /* Other machines, and commands that reach them. */
    "archive_* restore_command recovery_* primary_* promote_trigger_file "
    "synchronous_standby_names synchronized_standby_slots",
    /* The guest has no locales, and init chooses the rest to suit the kernels. */
    "lc_* huge_pages huge_page_size dynamic_shared_memory_type restart_after_crash",
};

bool pg_conf_is_left_out(const char *name)
{
    FOR_EACH (group, left_out, COUNT_OF(left_out)) {
        AUTO(strings) patterns = strings_of_split(*group, " ");
        for (size_t i = 0; i < patterns.count; i++)
            if (fnmatch(patterns.items[i], name, 0) == 0)
                return true;
    }
    return false;
}

bool pg_conf_is_overridden(const struct fields *settings, const char *name)
{
    FOR_EACH_FIELD (setting, settings) {
        const char *names = text_after(setting->name, "pg.");
        AUTO(strings) alternatives = strings_of_split(names ? names : "", "|");
        if (strings_contain(&alternatives, name))
            return true;
    }
    return false;
}

/* The length of a run of letters, digits and these signs. As in guc-file.l, so is any high byte. */
static size_t word_length(const char *text, const char *signs)
{
    size_t length = 0;
    for (unsigned char c; (c = (unsigned char)text[length]); length++)
        if (!isalnum(c) && c < 0x80 && !strchr(signs, c))
            break;
    return length;
}

/* Reads what follows a backslash, and returns its end. */
static const char *read_escape(const char *text, struct buf *value)
{
    static const char letters[] = "bfnrt";
    size_t digits = MIN_OF(strspn(text, "01234567"), 3);
    const char *letter = strchr(letters, *text);
    int code = digits ? 0 : letter ? "\b\f\n\r\t"[letter - letters] : *text;
    for (size_t i = 0; i < digits; i++)
        code = code * 8 + text[i] - '0';
    buf_add_char(value, (char)code);
    return text + MAX_OF(digits, 1);
}

/* Reads from an opening quote past its closing one. NULL if there is none. */
static const char *read_quoted(const char *text, struct buf *value)
{
    for (text++; *text;) {
        if (*text == '\'' && *++text != '\'')
            return text;
        if (*text == '\\' && text[1])
            text = read_escape(text + 1, value);
        else
            buf_add_char(value, *text++);
    }
    return NULL;
}

/* An error never quotes a value, which may be a password. */
struct error *pg_conf_parse_line(const char *line, struct fields *settings)
{
    line += strspn(line, BLANKS);
    if (!*line || *line == '#')
        return NULL;
    size_t length = isalpha((unsigned char)*line) || *line == '_' ? word_length(line, "_.") : 0;
    if (!length)
        return error_input("expected NAME = VALUE; a comment starts with \"#\"");
    AUTO_FREE char *name = text_lower(xstrndup(line, length));
    line += length + strspn(line + length, BLANKS);
    line += *line == '=';
    line += strspn(line, BLANKS);

    AUTO(buf) value = {0};
    const char *end =
        *line == '\'' ? read_quoted(line, &value) : line + word_length(line, "_.:/+-");
    if (!end)
        return error_input("a single quote is not closed in the value of %.100s", name);
    if (*line != '\'')
        buf_add(&value, line, (size_t)(end - line));
    const char *rest = end + strspn(end, BLANKS);
    if (*rest && *rest != '#')
        return error_input("the value of %.100s must be one word, or be in single quotes", name);
    if (end == line)
        return error_input("%.100s has no value; write '' for an empty one", name);
    fields_add(settings, name, buf_text(&value));
    return NULL;
}

struct error *pg_conf_parse(char *text, struct fields *settings)
{
    AUTO(fields) lines = {0};
    size_t number = 1;
    for (const char *line; (line = text_next_line(&text)); number++)
        TRY(error_wrap(pg_conf_parse_line(line, &lines), "line %zu", number));
    fields_merge(settings, &lines);
    return NULL;
}

void pg_conf_format_line(const char *name, const char *value, struct buf *text)
{
    buf_printf(text, "%s = '", name);
    for (const char *c = value; *c; c++) {
        if (iscntrl((unsigned char)*c))
            buf_printf(text, "\\%03o", *c);
        else
            buf_printf(text, "%s%c", *c == '\'' || *c == '\\' ? "\\" : "", *c);
    }
    buf_add_text(text, "'\n");
}
