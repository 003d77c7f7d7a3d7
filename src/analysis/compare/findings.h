/* The searches for a comparison's findings. Each is in the file named by its prefix. */
#pragma once

#include "analysis/compare/scatter.h"

/* The smallest fall, gap, drift, or step between single values that is worth a finding. */
#define FINDING_MIN 0.10

/*
 * Each search's chance of a finding on pure noise, over the whole comparison. Together they stay
 * below ALPHA, with room for noise that is not normal.
 */
#define STEP_ALPHA 0.015
#define FALL_ALPHA 0.004
#define OUTLIER_ALPHA 0.007
#define CLUSTERS_ALPHA 0.002
#define DRIFT_ALPHA 0.002 /* within runs, and again over the rounds */

/* The least noise between boots that is assumed where each group may be one boot. */
#define SINGLE_BOOT_NOISE 0.04

/* Makes all the findings of a comparison that has its verdicts. */
void findings_make(struct comparison *comparison);

/* Takes ownership of text. change is the largest change that the text mentions. */
void findings_add(struct comparison *comparison, enum finding_kind kind, double change, char *text);
/* Says that the latest finding is about this group. */
void findings_add_group(struct comparison *comparison, const struct group *group);

/* Finds clusters and outliers. Marks groups with clusters as split; other searches skip those. */
void clusters_find(struct comparison *comparison);

/*
 * Finds anti-scaling. Returns, for each group, the client count after which throughput fell; 0 if
 * throughput does not fall as clients are added; otherwise NAN. The caller frees the array.
 */
double *scaling_find(struct comparison *comparison, const struct scatter *scatter);

/* Steps and reversals. knees is what scaling_find() returned. */
void steps_find(struct comparison *comparison, const struct scatter *scatter, const double *knees);

/* Drift within runs, and over the rounds. */
void drift_find(struct comparison *comparison);
