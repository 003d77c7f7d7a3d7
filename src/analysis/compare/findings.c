#include "analysis/compare/findings.h"

#include <stdlib.h>
#include <string.h>

void findings_add(struct comparison *comparison, enum finding_kind kind, double change, char *text)
{
    *ARRAY_PUSH(comparison->findings, comparison->finding_count) =
        (struct finding){.kind = kind, .text = text, .size = fabs(log1p(change))};
}

void findings_add_group(struct comparison *comparison, const struct group *group)
{
    struct finding *finding = &comparison->findings[comparison->finding_count - 1];
    *ARRAY_PUSH(finding->groups, finding->group_count) = (size_t)(group - comparison->groups);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return strcmp(a->text, b->text);
}

void findings_make(struct comparison *comparison)
{
    clusters_find(comparison);
    struct scatter scatter = scatter_measure(comparison);
    AUTO_FREE double *knees = scaling_find(comparison, &scatter);
    steps_find(comparison, &scatter, knees);
    drift_find(comparison);
    if (comparison->finding_count)
        qsort(comparison->findings, comparison->finding_count, sizeof(*comparison->findings),
              compare_findings);
}
