#include "format/job.h"

#include "format/record.h"
#include "model/run_columns.h"
#include "util/text.h"

#include <string.h>

static void format_line(const char *kind, const struct fields *fields, struct buf *text)
{
    buf_printf(text, "%s ", kind);
    fields_encode(fields, text);
    buf_add_char(text, '\n');
}

static void format_lines(const char *kind, const struct rows *rows, struct buf *text)
{
    for (size_t i = 0; i < rows->count; i++)
        format_line(kind, &rows->items[i], text);
}

void job_format(const struct job *job, struct buf *text)
{
    buf_printf(text, "pgboot-job %d\n", JOB_VERSION);
    format_line("boot", &job->boot, text);
    format_line("settings", &job->settings, text);
    format_lines("postgres", &job->builds, text);
    format_lines("file", &job->files, text);
    format_lines("run", &job->runs, text);
}

static struct error *parse_line(char *line, struct job *job)
{
    char *rest = line + strcspn(line, " ");
    if (*rest)
        *rest++ = '\0';
    if (text_equal(line, "boot"))
        return fields_decode(&job->boot, rest);
    if (text_equal(line, "settings"))
        return fields_decode(&job->settings, rest);
    if (text_equal(line, "postgres"))
        return fields_decode(rows_add(&job->builds), rest);
    if (text_equal(line, "file"))
        return fields_decode(rows_add(&job->files), rest);
    if (text_equal(line, "run"))
        return fields_decode(rows_add(&job->runs), rest);
    return error_input("unknown line \"%s\"", line);
}

struct error *job_parse(char *text, struct job *job)
{
    const char *first = text_next_line(&text);
    const char *digits = first ? text_after(first, "pgboot-job ") : NULL;
    int64_t version = 0;
    if (!digits || !text_to_int(digits, &version))
        return error_input("line 1: this is not a job");
    if (version > JOB_VERSION)
        return error_input("line 1: the job has format %s, which needs a newer image", digits);
    size_t number = 2;
    for (char *line; (line = text_next_line(&text)); number++)
        TRY(error_wrap(parse_line(line, job), "line %zu", number));
    return NULL;
}

void job_run_settings(const struct job *job, const struct fields *run, struct fields *settings)
{
    fields_merge(settings, &job->settings);
    fields_merge_stripped(settings, RECORD_ASKED, run);
}

static void describe_hashes(const char *kind, const struct rows *rows, struct fields *record)
{
    for (size_t i = 0; i < rows->count; i++) {
        AUTO_FREE char *name = xformat("%s.%s", kind, fields_get_or(&rows->items[i], "name", ""));
        fields_set(record, name, fields_get_or(&rows->items[i], "sha256", ""));
    }
}

void job_describe(const struct job *job, struct fields *record)
{
    fields_merge(record, &job->boot);
    fields_setf(record, "planned", "%zu", job->runs.count);
    describe_hashes("postgres", &job->builds, record);
    describe_hashes("file", &job->files, record);
    fields_merge_prefixed(record, RECORD_ASKED, &job->settings);
}

bool job_is_counted(const struct job *job)
{
    return fields_equal(&job->boot, run_column_name(COLUMN_ACCELERATOR), ACCELERATOR_COUNT);
}

void job_free(struct job *job)
{
    fields_free(&job->boot);
    fields_free(&job->settings);
    rows_free(&job->builds);
    rows_free(&job->files);
    rows_free(&job->runs);
}
