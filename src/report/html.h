/*
 * A comparison as one self-contained HTML file. All numbers are computed here and embedded as JSON
 * (page/data.d.ts declares its types); the page's script only draws them.
 */
#pragma once

#include "analysis/explain/explain.h"

/* The types of records that the result set should have been loaded with. */
#define HTML_RECORDS EXPLAIN_RECORDS

/* It owns nothing, and each may be NULL. */
struct html_options {
    const char *title;
    const char *note; /* shown under the title and in every saved chart */
};

/* Appends the page. */
void html_format(const struct comparison *comparison, const struct html_options *options,
                 struct buf *page);

/* For other pages: all up to the start of the body, and text that stays text. */
void html_add_head(struct buf *page, const char *title);
void html_add_escaped(struct buf *page, const char *text);
