/* Reads runs from a table: CSV, TSV, aligned columns, or a table of psql or Markdown. */
#ifndef PGBOOT_RESULTS_SHEET_H
#define PGBOOT_RESULTS_SHEET_H

#include "results/foreign.h"
#include "results/heading.h"
#include "results/shape.h"

struct error *sheet_read(struct foreign *file, const char *text);

/* The rest is shared by the files of this reader. */

struct sheet_column {
    struct heading heading;
    enum decimal mark; /* once an ambiguous number has asked for it */
    bool surveyed;
    bool gap_told;
    struct frame_column *target;
    const char *last_cell; /* with its code, since most cells repeat the one above */
    uint32_t last_code;
};

struct sheet {
    struct foreign *file;
    struct shape shape;
    struct grid grid;
    bool exported;                /* it is pgboot's own */
    const struct grid_row *units; /* the row under the header that has them, or NULL */
    struct sheet_column *columns;
    struct sheet_row {
        const struct grid_row *cells;
        size_t shift; /* the cells that an aligned row leaves blank at its start */
    } * rows;         /* those with values */
    size_t row_count;
};

static inline const char *sheet_cell(const struct sheet *sheet, size_t row, size_t column)
{
    const struct sheet_row *at = &sheet->rows[row];
    return column < at->shift ? "" : grid_cell(&sheet->grid, at->cells, column - at->shift);
}

/* Gives each column its heading, and a role other than ROLE_UNKNOWN. */
struct error *sheet_name_columns(struct sheet *sheet);
/* Reads the number in a cell, with the decimal mark that the table shows. */
struct error *sheet_read_number(struct sheet *sheet, size_t row, size_t column,
                                struct numeral *number);

#endif
