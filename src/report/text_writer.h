/*
 * Prose and tables, as text that fits an e-mail or as Markdown. Arguments are plain text, and are
 * escaped for Markdown.
 */
#pragma once

#include "util/table.h"

/* Counted in bytes, so that no script or mail program finds a line longer. */
#define TEXT_WRITER_WIDTH 72

/* Start from {0}, or from {.markdown = true}. */
struct text_writer {
    bool markdown;
    struct buf text;
    bool in_list;
};

void text_writer_heading(struct text_writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void text_writer_paragraph(struct text_writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
/* An item of a list. */
void text_writer_item(struct text_writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Quoted for a shell, with a backslash and a line break before an option that does not fit. */
void text_writer_command(struct text_writer *writer, const struct strings *words);

bool text_writer_fits(const struct text_writer *writer, const struct table *table);
/* The lines of a table that is too wide are broken. */
void text_writer_table(struct text_writer *writer, const struct table *table);

void text_writer_free(struct text_writer *writer);
