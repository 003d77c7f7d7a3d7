#include "format/psql_script.h"

#include "util/buf.h"
#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SELECT_WORDS "select with table"
#define SENDING_COMMANDS "g gx gset gexec crosstabview"
#define WORD_MAX 15

/* The statement so far. */
struct statement {
    const char *start;  /* NULL before its first token */
    const char *end;    /* of its last token */
    const char *select; /* where its SELECT starts, if it is one or explains one */
    size_t select_line;
    char first[WORD_MAX + 1]; /* words, in lower case */
    char previous[WORD_MAX + 1];
    int parentheses;
    int blocks;        /* in a function's BEGIN ATOMIC, semicolons end no statement */
    bool past_options; /* of EXPLAIN */
    bool is_routine;
    bool is_broken; /* by a backslash command, so its text is not what the server gets */
    bool has_data;  /* the lines after it are for COPY */
};

struct scanner {
    const char *text;
    const char *at;
    const char *counted; /* the lines up to here */
    size_t line;
    bool data_follows;
    struct statement statement;
    struct psql_script script;
};

static size_t current_line(struct scanner *scanner)
{
    for (; scanner->counted < scanner->at; scanner->counted++)
        scanner->line += *scanner->counted == '\n';
    return scanner->line;
}

static size_t word_length(const char *text, bool dollars)
{
    size_t length = 0;
    for (unsigned char c; (c = (unsigned char)text[length]); length++)
        if (!isalnum(c) && c != '_' && c < 0x80 && !(dollars && c == '$'))
            break;
    return length;
}

static const char *comment_end(const char *at)
{
    int depth = 0;
    do {
        int step = text_after(at, "/*") ? 1 : text_after(at, "*/") ? -1 : 0;
        depth += step;
        at += step ? 2 : 1;
    } while (depth && *at);
    return at;
}

/* The end of the quotation that starts here. value, which may be NULL, gets what is in it. */
static const char *quoted_end(const char *at, bool escapes, struct buf *value)
{
    char quote = *at++;
    for (; *at && (*at != quote || *++at == quote); at++) {
        at += escapes && *at == '\\' && at[1];
        if (value)
            buf_add_char(value, *at);
    }
    return at;
}

/* The end of $tag$...$tag$, or of the dollar sign if it starts no such thing. */
static const char *dollar_end(const char *at)
{
    size_t length = isdigit((unsigned char)at[1]) ? 0 : word_length(at + 1, false);
    if (at[length + 1] != '$')
        return at + 1;
    AUTO_FREE char *tag = xstrndup(at, length + 2);
    const char *close = strstr(at + length + 2, tag);
    return close ? close + length + 2 : at + strlen(at);
}

static void add_file(struct scanner *scanner, enum psql_use use, const char *path)
{
    struct psql_script *script = &scanner->script;
    *ARRAY_PUSH(script->files, script->file_count) =
        (struct psql_file){use, xstrdup(path), current_line(scanner)};
}

static void end_statement(struct scanner *scanner, const char *sent)
{
    const struct statement *statement = &scanner->statement;
    struct psql_script *script = &scanner->script;
    const char *text = scanner->text;
    if (statement->select && !statement->is_broken)
        *ARRAY_PUSH(script->selects, script->select_count) = (struct psql_select){
            (size_t)(statement->select - text), (size_t)(statement->end - text),
            (size_t)(sent - text), statement->select_line};
    scanner->data_follows |= statement->has_data;
    scanner->statement = (struct statement){0};
}

/* Whether the next token is the file of a COPY. */
static bool expects_file(const struct statement *statement)
{
    return text_equal(statement->first, "copy") && !statement->parentheses &&
           text_has_word("from to", statement->previous);
}

static void take_copy_file(struct scanner *scanner, const char *path, bool quoted)
{
    struct statement *statement = &scanner->statement;
    bool reads = text_equal(statement->previous, "from");
    AUTO_FREE char *word = text_lower(xstrdup(quoted ? "" : path));
    statement->has_data |= reads && text_has_word("stdin stdout", word);
    scanner->script.runs_programs |= text_equal(word, "program");
    if (!text_has_word("stdin stdout pstdin pstdout program", word))
        add_file(scanner, reads ? PSQL_READ : PSQL_WRITE, path);
}

static void take_word(struct scanner *scanner, const char *word)
{
    struct statement *statement = &scanner->statement;
    bool is_first = !*statement->first;
    if (is_first)
        snprintf(statement->first, sizeof(statement->first), "%s", word);
    bool explained = !is_first && text_equal(statement->first, "explain") &&
                     !statement->parentheses && !statement->past_options;
    statement->past_options |= explained && !text_has_word("analyze analyse verbose", word);
    if ((is_first || explained) && !statement->select && text_has_word(SELECT_WORDS, word)) {
        statement->select = is_first ? statement->start : scanner->at;
        statement->select_line = current_line(scanner);
    }
    if (text_has_word("create replace", statement->previous))
        statement->is_routine |= text_has_word("function procedure", word);
    if (statement->is_routine && !statement->parentheses)
        statement->blocks +=
            text_equal(word, "begin") || (statement->blocks && text_equal(word, "case"))
                ? 1
                : -(statement->blocks && text_equal(word, "end"));
}

/* Anything but a blank, a comment, a backslash, or a semicolon that ends a statement. */
static void take_token(struct scanner *scanner)
{
    struct statement *statement = &scanner->statement;
    const char *at = scanner->at;
    size_t length = *at == '$' ? 0 : word_length(at, true);
    AUTO_FREE char *word = text_lower(xstrndup(at, MIN_OF(length, WORD_MAX)));
    AUTO(buf) value = {0};
    bool wants_file = expects_file(statement);
    scanner->script.has_commands = true;
    if (!statement->start)
        statement->start = statement->end = at;
    const char *end = at + MAX_OF(length, 1);
    if (text_equal(word, "e") && *end == '\'')
        end = quoted_end(end, true, NULL);
    else if (*at == '\'' || *at == '"')
        end = quoted_end(at, false, wants_file ? &value : NULL);
    else if (*at == '$')
        end = dollar_end(at);
    else if (length)
        take_word(scanner, word);
    if (wants_file && (*at == '\'' || text_has_word("stdin stdout program", word)))
        take_copy_file(scanner, length ? word : buf_text(&value), !length);
    statement->parentheses += *at == '(' ? 1 : -(*at == ')' && statement->parentheses);
    snprintf(statement->previous, sizeof(statement->previous), "%s", word);
    statement->end = scanner->at = end;
}

/* The rest of the line is a COPY statement, whose file needs no quotes. It has no variables. */
static void take_copy_command(struct scanner *scanner)
{
    struct scanner inner = {.statement.first = "copy"};
    AUTO_FREE char *line = xstrndup(scanner->at, strcspn(scanner->at, "\n"));
    for (inner.at = inner.counted = line; *(inner.at += strspn(inner.at, " \t"));) {
        if (expects_file(&inner.statement))
            break;
        take_token(&inner);
    }
    AUTO(buf) path = {0};
    if (*inner.at == '\'')
        quoted_end(inner.at, false, &path);
    else
        buf_add(&path, inner.at, strcspn(inner.at, " \t;"));
    struct statement outer = scanner->statement;
    scanner->statement = inner.statement;
    if (path.length)
        take_copy_file(scanner, path.data, *inner.at == '\'');
    scanner->data_follows |= scanner->statement.has_data;
    scanner->statement = outer;
    scanner->at += strlen(line);
}

/* Reads a command's arguments. first gets the first, or stays empty if that is not literal. */
static void read_arguments(struct scanner *scanner, struct buf *first)
{
    AUTO_FREE char *line = xstrndup(scanner->at, strcspn(scanner->at, "\n"));
    const char *at = line + strspn(line, " \t");
    bool literal = true;
    for (bool in_first = true; *at && *at != '\\';) {
        in_first &= !strchr(" \t", *at);
        literal &= !in_first || !strchr(":`\"", *at);
        scanner->script.runs_programs |= *at == '`' || *at == '|';
        if (strchr("'`\"", *at))
            at = quoted_end(at, *at == '\'', in_first ? first : NULL);
        else
            buf_add(first, at++, in_first);
    }
    /* As psql does for a file's name. */
    while (first->length && (!literal || first->data[first->length - 1] == ';'))
        buf_truncate(first, first->length - 1);
    scanner->at += (at - line) + (text_after(at, "\\\\") ? 2 : 0);
}

static void take_command(struct scanner *scanner)
{
    static const struct {
        const char *commands;
        enum psql_use use;
    } uses[] = {{"i include", PSQL_INCLUDE},
                {"ir include_relative", PSQL_INCLUDE_RELATIVE},
                {"o out g gx w write", PSQL_WRITE}};
    const char *name = scanner->at + 1;
    size_t length = *name == ';' || *name == ':' ? 1 : strcspn(name, " \t\n\\");
    AUTO_FREE char *command = xstrndup(name, length);
    AUTO(buf) argument = {0};
    scanner->at = name + length;
    scanner->script.has_commands = true;
    if (text_equal(command, "!")) {
        scanner->script.runs_programs = true;
        scanner->at += strcspn(scanner->at, "\n");
    } else if (strcasecmp(command, "copy") == 0) {
        take_copy_command(scanner);
    } else if (!text_has_word("; :", command)) {
        read_arguments(scanner, &argument);
    }
    FOR_EACH (use, uses, COUNT_OF(uses))
        if (argument.length && text_has_word(use->commands, command))
            add_file(scanner, use->use, argument.data);
    /* After a pipe, psql takes the rest of the line for the shell. */
    bool sends = text_has_word(SENDING_COMMANDS, command);
    scanner->statement.is_broken |=
        scanner->statement.start && (!sends || memchr(name, '|', (size_t)(scanner->at - name)));
    if (sends || text_has_word("r reset watch gdesc", command))
        end_statement(scanner, scanner->at);
}

/* From the end of a line, past the line "\." that ends the data of a COPY. */
static void skip_data(struct scanner *scanner)
{
    const char *end = strstr(scanner->at, "\n\\.\n");
    scanner->at += end ? (size_t)(end - scanner->at) + strlen("\n\\.") : strlen(scanner->at);
    scanner->data_follows = false;
}

struct psql_script psql_script_scan(const char *text)
{
    struct scanner scanner = {.text = text, .at = text, .counted = text, .line = 1};
    for (const char *at; *(at = scanner.at);) {
        if (*at == '\n' && scanner.data_follows)
            skip_data(&scanner);
        else if (isspace((unsigned char)*at))
            scanner.at++;
        else if (text_after(at, "--"))
            scanner.at += strcspn(at, "\n");
        else if (text_after(at, "/*"))
            scanner.at = comment_end(at);
        else if (*at == '\\')
            take_command(&scanner);
        else if (*at == ';' && !scanner.statement.parentheses && !scanner.statement.blocks)
            end_statement(&scanner, ++scanner.at);
        else
            take_token(&scanner);
    }
    end_statement(&scanner, scanner.statement.end);
    return scanner.script;
}

void psql_script_free(struct psql_script *script)
{
    FOR_EACH (file, script->files, script->file_count)
        free(file->path);
    free(script->files);
    free(script->selects);
}

const char *psql_script_place(const char *name)
{
    bool leads_down = *name != '/' && !text_after(name, "../") && !strstr(name, "/../");
    return leads_down ? name : path_name(name);
}

/* A path without "." and, where it can, "..". The caller frees it. */
static char *simplify(const char *path)
{
    AUTO(strings) parts = strings_of_split(path, "/");
    AUTO_FREE char **kept = xcalloc(parts.count + 1, sizeof(*kept));
    size_t count = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..") && count)
            count--;
        else if (!text_equal(parts.items[i], "."))
            kept[count++] = parts.items[i];
    }
    return strings_join(&(struct strings){kept, count}, "/");
}

const char *psql_script_find(const struct strings *carried, const char *script,
                             const struct psql_file *file)
{
    AUTO_FREE char *own = path_resolve(PSQL_FOLDER, psql_script_place(script));
    AUTO_FREE char *folder = path_parent(own);
    AUTO_FREE char *path =
        path_resolve(file->use == PSQL_INCLUDE_RELATIVE ? folder : PSQL_FOLDER, file->path);
    AUTO_FREE char *wanted = simplify(path);
    for (size_t i = 0; i < 2 * carried->count; i++) {
        const char *name = carried->items[i / 2];
        AUTO_FREE char *place =
            path_resolve(PSQL_FOLDER, i % 2 ? path_name(name) : psql_script_place(name));
        AUTO_FREE char *plain = simplify(place);
        if (text_equal(plain, wanted))
            return name;
    }
    return NULL;
}
