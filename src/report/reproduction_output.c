#include "report/reproduction_output.h"

#include "analysis/compare/wording.h"
#include "report/comparison_json.h"
#include "report/json_values.h"
#include "util/text.h"

#define REPRODUCTION_VERSION 1

static const char *path_of(const struct comparison *comparison)
{
    return comparison->results->sources[0].path;
}

static void add_head(const struct reproduction *reproduction, struct text_writer *writer)
{
    const struct comparison *sides[] = {reproduction->original, reproduction->repeat};
    size_t counts[REPRODUCED_COUNT] = {0};
    AUTO(strings) parts = {0};
    FOR_EACH (contrast, reproduction->contrasts, reproduction->contrast_count)
        counts[contrast->outcome]++;
    for (enum reproduced i = 0; i < REPRODUCED_COUNT; i++)
        if (counts[i])
            strings_addf(&parts, "%zu %s", counts[i], reproduced_name(i));
    AUTO_FREE char *list = strings_join(&parts, ", ");
    if (reproduction->contrast_count)
        text_writer_paragraph(writer, "%s has %zu verdict%s by %s. In %s: %s.", path_of(sides[0]),
                              reproduction->contrast_count,
                              text_plural(reproduction->contrast_count), sides[0]->by.name,
                              path_of(sides[1]), list);
    else
        text_writer_paragraph(writer,
                              "%s has no verdict to reproduce. `--by source` compares its figures "
                              "with those of %s.",
                              path_of(sides[0]), path_of(sides[1]));
    if (!text_equal(sides[0]->metric->name, sides[1]->metric->name))
        text_writer_paragraph(writer,
                              "The original has %s, and the repeat %s; only their verdicts "
                              "can be compared.",
                              sides[0]->metric->name, sides[1]->metric->name);
    bool alike = sides[0]->counted == sides[1]->counted && sides[0]->emulated == sides[1]->emulated;
    for (size_t i = alike; i < COUNT_OF(sides); i++)
        if (sides[i]->counted || sides[i]->emulated)
            text_writer_paragraph(writer, "%s%s%s", alike ? "" : path_of(sides[i]),
                                  alike ? "" : ": ",
                                  wording_caveat(sides[i]->counted, sides[i]->emulated));
}

static void add_findings(const struct reproduction *reproduction, struct text_writer *writer)
{
    if (reproduction->original->finding_count + reproduction->new_findings.count)
        text_writer_heading(writer, "Findings");
    FOR_EACH (finding, reproduction->findings, reproduction->original->finding_count)
        text_writer_item(writer, "(%s) %s", reproduced_name(finding->outcome),
                         finding->original->text);
    for (size_t i = 0; i < reproduction->new_findings.count; i++)
        text_writer_item(writer, "(only in the repeat) %s", reproduction->new_findings.items[i]);
}

static void add_verdict(const struct comparison *comparison, const struct contrast *contrast,
                        struct strings *row)
{
    strings_add(row, contrast ? wording_change_of(comparison->counted, contrast->change).text : "");
    strings_add(row, contrast ? verdict_name(contrast->verdict) : "");
}

static void add_verdicts(const struct reproduction *reproduction, struct text_writer *writer)
{
    if (!reproduction->contrast_count)
        return;
    text_writer_heading(writer, "Verdicts");
    AUTO(table) table = {0};
    strings_add_all(table_add_row(&table), reproduction->original->by.name, "original", "",
                    "repeat", "", "outcome", NULL);
    FOR_EACH (contrast, reproduction->contrasts, reproduction->contrast_count) {
        struct strings *row = table_add_row(&table);
        strings_add_owned(row,
                          wording_group(reproduction->original, contrast->original->candidate));
        add_verdict(reproduction->original, contrast->original, row);
        add_verdict(reproduction->repeat, contrast->repeat, row);
        strings_add(row, reproduced_name(contrast->outcome));
    }
    if (text_writer_fits(writer, &table)) {
        text_writer_table(writer, &table);
        return;
    }
    FOR_EACH (row, table.rows + 1, table.count - 1)
        text_writer_item(writer, "(%s) %s: %s %s%s%s %s", row->items[5], row->items[0],
                         row->items[1], row->items[2], *row->items[4] ? ", then " : "",
                         row->items[3], row->items[4]);
}

void reproduction_text(const struct reproduction *reproduction, struct text_writer *writer)
{
    add_head(reproduction, writer);
    add_findings(reproduction, writer);
    add_verdicts(reproduction, writer);
    text_writer_heading(writer, "How the machines differ");
    if (reproduction->same_bytes)
        text_writer_paragraph(writer, "Both ran the same image, kernels, builds and scripts.");
    if (!reproduction->difference_count)
        text_writer_paragraph(writer, "No recorded fact that is known to matter differs.");
    FOR_EACH (each, reproduction->differences, reproduction->difference_count)
        text_writer_item(writer, "%s: %s -> %s", each->name,
                         each->values[0] ? each->values[0] : "(none)",
                         each->values[1] ? each->values[1] : "(none)");
}

static json_t *verdict_json(const struct contrast *contrast)
{
    if (!contrast)
        return json_null();
    return json_pack("{ss so so so}", "verdict", verdict_name(contrast->verdict), "change",
                     json_finite(contrast->change), "low", json_finite(contrast->low), "high",
                     json_finite(contrast->high));
}

json_t *reproduction_json(const struct reproduction *reproduction)
{
    const struct comparison *original = reproduction->original;
    /* clang-format off */
    json_t *json = json_pack("{si sb so so so}",
        "version", REPRODUCTION_VERSION,
        "same_bytes", reproduction->same_bytes,
        "new_findings", json_texts(&reproduction->new_findings),
        "original", comparison_json(original),
        "repeat", comparison_json(reproduction->repeat));
    json_t *findings = json_add_array(json, "findings");
    FOR_EACH (each, reproduction->findings, original->finding_count)
        json_array_append_new(findings, json_pack("{ss so ss}",
            "kind", finding_kind_name(each->original->kind),
            "text", json_text(each->original->text),
            "outcome", reproduced_name(each->outcome)));
    json_t *verdicts = json_add_array(json, "verdicts");
    FOR_EACH (each, reproduction->contrasts, reproduction->contrast_count)
        json_array_append_new(verdicts, json_pack("{so so so so so ss}",
            "cell", comparison_json_cell(original, each->original->baseline->cell),
            "baseline", json_text(original->by.values.items[each->original->baseline->side]),
            "candidate", json_text(original->by.values.items[each->original->candidate->side]),
            "original", verdict_json(each->original),
            "repeat", verdict_json(each->repeat),
            "outcome", reproduced_name(each->outcome)));
    json_t *differences = json_add_array(json, "differences");
    FOR_EACH (each, reproduction->differences, reproduction->difference_count)
        json_array_append_new(differences, json_pack("{ss so s[oo]}",
            "topic", each->topic,
            "name", json_text(each->name),
            "values", json_text(each->values[0]), json_text(each->values[1])));
    /* clang-format on */
    return json;
}
