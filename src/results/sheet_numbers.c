/* Decides what "1.234" and "1,234" mean, from the other numbers of the table. */
#include "results/sheet.h"

#include "common/text.h"

#include <string.h>

struct signs {
    bool point; /* a number that only a decimal point explains */
    bool comma;
    bool hundreds;  /* "998", beside which "1.002" could be a thousand and two */
    bool ungrouped; /* "44898" */
};

static void gather(const struct sheet *sheet, size_t column, struct signs *signs)
{
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *cell = sheet_cell(sheet, row, column);
        struct numeral number;
        bool point = cells_read_number(cell, DECIMAL_POINT, &number);
        bool comma = cells_read_number(cell, DECIMAL_COMMA, &number);
        size_t digits = strspn(cell, "0123456789");
        signs->point |= point && !comma;
        signs->comma |= comma && !point;
        signs->hundreds |= digits == 3 && !cell[digits];
        signs->ungrouped |= digits > 3;
    }
}

/* sample is the ambiguous cell. */
static enum decimal find_mark(const struct sheet *sheet, size_t column, const char *sample)
{
    bool dotted = strchr(sample, '.');
    if (sheet->columns[column].heading.whole)
        return dotted ? DECIMAL_COMMA : DECIMAL_POINT;
    if (sheet->file->decimal)
        return sheet->file->decimal;
    struct signs own = {0};
    gather(sheet, column, &own);
    struct signs all = own;
    for (size_t c = 0; c < sheet->shape.width && !own.point && !own.comma; c++)
        if (sheet->columns[c].heading.numeric)
            gather(sheet, c, &all);
    if (all.point || all.comma)
        return all.point == all.comma ? DECIMAL_UNKNOWN : all.point ? DECIMAL_POINT : DECIMAL_COMMA;
    /* Spreadsheets that write decimal commas part their cells with semicolons or tabs. */
    bool local = sheet->shape.dialect == ';' || sheet->shape.dialect == '\t';
    bool plain = all.ungrouped || (sheet->exported && !local) || (!local && !own.hundreds);
    return dotted && plain ? DECIMAL_POINT : DECIMAL_UNKNOWN;
}

struct error *sheet_read_number(struct sheet *sheet, size_t row, size_t column,
                                struct numeral *number)
{
    struct sheet_column *own = &sheet->columns[column];
    const char *cell = sheet_cell(sheet, row, column);
    size_t line = sheet->rows[row].cells->line;
    struct numeral other;
    bool point = cells_read_number(cell, DECIMAL_POINT, number);
    bool comma = cells_read_number(cell, DECIMAL_COMMA, &other);
    if (!point && !comma)
        return error_input("%s:%zu: %s is \"%.60s\", which is not a number", sheet->file->path,
                           line, own->heading.name, cell);
    if (point && comma && !text_equal(number->plain, other.plain)) {
        if (!own->surveyed || own->heading.whole)
            own->mark = find_mark(sheet, column, cell);
        own->surveyed = true;
        if (!own->mark)
            return error_input("%s:%zu: %s is \"%s\", which may be %s or %s; import it with "
                               "--decimal point or --decimal comma",
                               sheet->file->path, line, own->heading.name, cell, number->plain,
                               other.plain);
        point = own->mark == DECIMAL_POINT;
    }
    if (!point)
        *number = other;
    return NULL;
}
