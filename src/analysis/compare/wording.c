#include "analysis/compare/wording.h"

#include "util/text.h"

#include <stdio.h>
#include <string.h>

struct short_text wording_number(double value)
{
    struct short_text result;
    if (value >= 1e10 || value < 1e-3)
        snprintf(result.text, sizeof(result.text), "%.3g", value);
    else
        snprintf(result.text, sizeof(result.text), "%.*f",
                 (int)fmax(0, 3 - floor(log10(value * 1.00005))), value);
    return result;
}

struct short_text wording_change(double change)
{
    struct short_text result;
    double percent = 100 * change;
    if (percent >= 1e5)
        snprintf(result.text, sizeof(result.text), "%+.0e%%", percent);
    else
        snprintf(result.text, sizeof(result.text), "%+.*f%%", fabs(percent) < 9.95,
                 fabs(percent) < 0.05 ? 0 : percent);
    return result;
}

struct short_text wording_change_of(bool counted, double change)
{
    struct short_text result = wording_change(change);
    if (counted && fabs(change) < 10)
        snprintf(result.text, sizeof(result.text), "%+.2f%%",
                 fabs(change) < 5e-5 ? 0 : 100 * change);
    return result;
}

const char *wording_caveat(bool counted, bool emulated)
{
    return counted ? WORDING_COUNTED : emulated ? WORDING_EMULATED : NULL;
}

char *wording_cut(const char *text, int room)
{
    if ((int)strlen(text) <= room)
        return xstrdup(text);
    int cut = room - 1;
    while (cut > 0 && (text[cut] & 0xc0) == 0x80)
        cut--;
    return xformat("%.*s~", cut, text);
}

char *wording_list(const struct strings *items, size_t max)
{
    struct buf text = {0};
    for (size_t i = 0; i < MIN_OF(items->count, max); i++)
        buf_printf(&text, "%s%s",
                   i == 0                 ? ""
                   : i + 1 < items->count ? ", "
                                          : " and ",
                   items->items[i]);
    if (items->count > max)
        buf_printf(&text, " and %zu more", items->count - max);
    return buf_take(&text);
}

const char *wording_value(const char *value)
{
    return value && *value ? value : "(none)";
}

const char *wording_side(const struct comparison *comparison, size_t side)
{
    return wording_value(comparison->by.values.items[side]);
}

char *wording_cell(const struct comparison *comparison, size_t cell, size_t except)
{
    struct buf text = {0};
    for (size_t i = 0; i < comparison->axis_count; i++) {
        const char *name = comparison->axes[i].name;
        const char *value = wording_value(comparison_value(comparison, cell, i));
        if (i != except)
            buf_printf(&text, "%s%s=%.*s", text.length ? ", " : "", name,
                       text_ends_with(name, "_sha256") ? 12 : INT32_MAX, value);
    }
    return buf_take(&text);
}

char *wording_named_side(const struct comparison *comparison, size_t side)
{
    if (text_has_word("kernel postgres " RESULT_SET_SOURCE, comparison->by.name))
        return xstrdup(wording_side(comparison, side));
    return xformat("%s=%s", comparison->by.name, wording_side(comparison, side));
}

char *wording_side_in(const struct comparison *comparison, const struct group *group, size_t except)
{
    AUTO_FREE char *cell = wording_cell(comparison, group->cell, except);
    if (!*comparison->by.values.items[group->side] && comparison->by.values.count == 1)
        return xformat("The benchmark%s%s", *cell ? " with " : "", cell);
    AUTO_FREE char *side = wording_named_side(comparison, group->side);
    return *cell ? xformat("%s (%s)", side, cell) : xstrdup(side);
}

char *wording_group(const struct comparison *comparison, const struct group *group)
{
    return wording_side_in(comparison, group, SIZE_MAX);
}
