#include "report/comparison_json.h"

#include "analysis/compare/wording.h"
#include "report/json_values.h"
#include "util/text.h"

#define COMPARISON_VERSION 1

static json_t *side_json(const struct comparison *comparison, size_t side)
{
    return json_text(comparison->by.values.items[side]);
}

json_t *comparison_json_cell(const struct comparison *comparison, size_t cell)
{
    json_t *object = json_object();
    for (size_t i = 0; i < comparison->axis_count; i++) {
        AUTO_FREE char *name = text_valid_utf8(comparison->axes[i].name);
        json_object_set_new(object, name, json_text(comparison_value(comparison, cell, i)));
    }
    return object;
}

/* A side's centre, or those of its two clusters. */
static json_t *centres_json(const struct group *group)
{
    if (!group->split)
        return json_pack("[o]", json_finite(group->centre));
    return json_pack("[oo]", json_finite(group->clusters[0].centre),
                     json_finite(group->clusters[1].centre));
}

json_t *comparison_json_parts(const struct count_part parts[PART_COUNT])
{
    json_t *object = json_object();
    FOR_EACH (part, parts, PART_COUNT)
        json_object_set_new(
            object, part->name,
            json_pack("{so sb}", "values", json_pair(part->values), "changed", part->changed));
    return object;
}

void comparison_json_add_method(json_t *object, bool counted, bool emulated)
{
    json_object_set_new(object, "emulated", json_boolean(emulated && !counted));
    json_object_set_new(object, "counted", json_boolean(counted));
    json_object_set_new(object, "caveat", json_text(wording_caveat(counted, emulated)));
}

static json_t *contrast_json(const struct comparison *comparison, const struct contrast *contrast)
{
    /* clang-format off */
    json_t *object = json_pack("{so so so s[II] so so so ss so sb s[oo] so}",
        "cell", comparison_json_cell(comparison, contrast->baseline->cell),
        "baseline", side_json(comparison, contrast->baseline->side),
        "candidate", side_json(comparison, contrast->candidate->side),
        "n", (json_int_t)contrast->n[0], (json_int_t)contrast->n[1],
        "change", json_finite(contrast->change),
        "low", json_finite(contrast->low),
        "high", json_finite(contrast->high),
        "verdict", verdict_name(contrast->verdict),
        "p", json_finite(contrast->p),
        "paired", contrast->paired,
        "centres", centres_json(contrast->baseline), centres_json(contrast->candidate),
        "more_boots",
        contrast->more_boots ? json_integer((json_int_t)contrast->more_boots) : json_null());
    /* clang-format on */
    if (comparison->counted) {
        struct count_part parts[PART_COUNT];
        counts_split(comparison, (const struct group *[]){contrast->baseline, contrast->candidate},
                     parts);
        json_object_set_new(object, "parts", comparison_json_parts(parts));
    }
    return object;
}

static json_t *difference_json(const struct comparison *comparison,
                               const struct difference *difference)
{
    /* clang-format off */
    return json_pack("{so so ss so s[oo] sb so}",
        "baseline", side_json(comparison, difference->sides[0]),
        "candidate", side_json(comparison, difference->sides[1]),
        "topic", difference->topic,
        "name", json_text(difference->name),
        "values", json_text(difference->values[0]), json_text(difference->values[1]),
        "matters", difference->matters,
        "where", json_text(difference->where));
    /* clang-format on */
}

json_t *comparison_json_findings(const struct comparison *comparison)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < comparison->finding_count; i++)
        json_array_append_new(findings, json_pack("{ss so}", "kind",
                                                  finding_kind_name(comparison->findings[i].kind),
                                                  "text", json_text(comparison->findings[i].text)));
    return findings;
}

json_t *comparison_json_differences(const struct comparison *comparison)
{
    json_t *differences = json_array();
    for (size_t i = 0; i < comparison->difference_count; i++)
        json_array_append_new(differences,
                              difference_json(comparison, &comparison->differences[i]));
    return differences;
}

json_t *comparison_json(const struct comparison *comparison)
{
    json_t *contrasts = json_array();
    for (size_t i = 0; i < comparison->contrast_count; i++)
        json_array_append_new(contrasts, contrast_json(comparison, &comparison->contrasts[i]));
    /* clang-format off */
    json_t *root = json_pack("{si so so sf so so so so so}",
        "version", COMPARISON_VERSION,
        "by", json_text(comparison->by.name),
        "metric", json_text(comparison->metric->name),
        "threshold", comparison->threshold,
        "summary", json_text(comparison->summary),
        "comparisons", contrasts,
        "findings", comparison_json_findings(comparison),
        "differences", comparison_json_differences(comparison),
        "warnings", json_texts(&comparison->warnings));
    /* clang-format on */
    comparison_json_add_method(root, comparison->counted, comparison->emulated);
    return root;
}
