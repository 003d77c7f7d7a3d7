/*
 * A result set compared along one setting: everything that `compare`, `report` and `explain` show.
 * The values of that setting are the sides: a baseline and its candidates. Each combination of the
 * other settings that vary is a configuration, called a `cell` in identifiers and JSON.
 *
 * A comparison owns its contents, but points into its result set, which must outlive it. Values are
 * in the metric's unit, changes are fractions (-0.34), and an unknown number is NAN.
 */
#pragma once

#include "analysis/compare/samples.h"
#include "analysis/stats/statistics.h"
#include "model/measurements.h"
#include "model/run_columns.h"

#define BASELINE_PREVIOUS "previous"
#define DEFAULT_THRESHOLD 0.02
#define COUNTED_THRESHOLD 0.002
/* The chance of any false alarm in a comparison, and that an interval misses the true value. */
#define ALPHA 0.05
/* The part of ALPHA that --until-sure spends on stopping early; see sequential.h. */
#define SEQUENTIAL_ALPHA 0.01

/* Limits that keep the output and the HTML page at a manageable size. */
#define COMPARISON_MAX_SIDES 10000
#define COMPARISON_MAX_AXES 100
#define COMPARISON_MAX_CELLS 100000
#define COMPARISON_MAX_GROUPS 250000

#define NO_GROUP SIZE_MAX

/* What to compare. It owns nothing, and NULL selects the default. */
struct compare_options {
    const char *by;
    const char *baseline; /* a side, or BASELINE_PREVIOUS */
    const char *metric;
    double threshold; /* the smallest change that matters; NAN selects the default */
    bool allow_empty; /* if no run has a value, succeed with no groups */
};

/* A setting with its values in order; "" stands for absent. */
struct dimension {
    char *name;
    struct strings values;
    bool ordered; /* its values are numbers or versions, not just names */
};

struct cluster {
    double centre;
    size_t count;
};

/* The runs of one side in one configuration. */
struct group {
    size_t cell;
    size_t side;
    size_t *rows; /* the runs that count, sorted by boot; at least one */
    size_t row_count;
    struct boot_mean *samples; /* by boot */
    size_t sample_count;
    struct moments logs; /* of the samples' logarithms */
    double centre;       /* their geometric mean */
    double low;          /* its 95% interval; NAN for a single timed sample */
    double high;
    bool flagged;               /* no run is ok, so those with kernel warnings are used */
    bool split;                 /* it has two clusters, which are shown instead of the centre */
    struct cluster clusters[2]; /* the lower first */
};

struct comparison_cell {
    size_t *values;       /* for each of the comparison's axes, an index into its values */
    struct group *groups; /* by side; a side without results here has none */
    size_t group_count;
};

enum verdict {
    VERDICT_UNSURE,
    VERDICT_SAME,
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_LOWER, /* of a metric whose better direction is unknown */
    VERDICT_HIGHER,
};

/* A baseline and a candidate in one configuration: an entry of the JSON's "comparisons". */
struct contrast {
    const struct group *baseline;
    const struct group *candidate;
    size_t n[2];              /* how many samples of each were used */
    bool paired;              /* only the boots that both shared were used */
    bool incomplete;          /* a side lost runs here, so it is never the same */
    struct estimate estimate; /* of the difference in logarithms */
    double change;
    double low; /* its 95% interval; NAN with a single timed sample on a side */
    double high;
    double p; /* adjusted for the number of contrasts, and for --until-sure */
    enum verdict verdict;
    size_t more_boots; /* if unsure, roughly how many more would decide it; 0 if unknown */
};

enum finding_kind {
    FINDING_LOST,
    FINDING_STEP,
    FINDING_REVERSAL,
    FINDING_ANTI_SCALING,
    FINDING_CLUSTERS,
    FINDING_OUTLIER,
    FINDING_DRIFT,
};

struct finding {
    enum finding_kind kind;
    char *text;     /* a sentence or two, on one line */
    double size;    /* of the largest change in it, as an absolute logarithm */
    size_t *groups; /* the indexes of those that it is about; none if it is about all */
    size_t group_count;
};

/* Something other than the compared setting that differs between a baseline and a candidate. */
struct difference {
    size_t sides[2];   /* baseline and candidate */
    const char *topic; /* "hardware", "kernel config", "sysctl" and so on */
    char *name;
    char *values[2]; /* NULL where the side lacks it; several are joined by " | " */
    bool matters;    /* it is known to affect database performance */
    char *where;     /* "clients=8 and 2 more configurations"; NULL if it holds in all */
};

/* Start from {0}. */
struct comparison {
    const struct result_set *results;
    const struct dataframe_column *metric; /* a column of results->runs */
    struct measurements measurements;      /* the status, use and boot of each run */
    enum better better;
    double threshold;
    bool counted;    /* the metric is a count of instructions; see counts.h */
    bool emulated;   /* some runs were timed under emulation, so the output must say so */
    bool partial;    /* the default metric leaves out runs of another kind */
    bool sequential; /* --until-sure has added boots */

    struct dimension by; /* its values are the sides */
    size_t baseline;     /* a side, unless each is compared with the previous one */
    bool previous;
    struct dimension *axes; /* the other settings that vary; clients is last, even if it does not */
    size_t axis_count;
    struct comparison_cell *cells; /* in the order of the axes, the last changing fastest */
    size_t cell_count;
    struct group *groups; /* by configuration, then by side */
    size_t group_count;
    size_t *group_of; /* by row of the runs; NO_GROUP if the run does not count */

    struct contrast *contrasts; /* by configuration, then by candidate */
    size_t contrast_count;
    struct finding *findings; /* by kind, the largest first */
    size_t finding_count;
    const char *loss; /* the text of the first FINDING_LOST that may hide a regression, or NULL */
    char *summary;    /* the count of each verdict, and how many more boots are needed */
    struct difference *differences; /* by pair of sides; in each, those that matter first */
    size_t difference_count;
    bool facts_compared;     /* all sides have facts; an imported table has none */
    struct strings warnings; /* sentences, including the result set's */
};

void comparison_free(struct comparison *comparison);

/* Whether the metric is tps. */
bool comparison_is_throughput(const struct comparison *comparison);
/* The sign of a change for the worse: -1 for tps, +1 for a latency, 0 if unknown. */
int comparison_worse_sign(const struct comparison *comparison);
/* That side's group in that configuration, or NULL. */
const struct group *comparison_group(const struct comparison *comparison, size_t cell, size_t side);
/* A configuration's value on one of the axes. */
const char *comparison_value(const struct comparison *comparison, size_t cell, size_t axis);
/* The index of the axis of that name, or axis_count. */
size_t comparison_axis(const struct comparison *comparison, const char *name);
/* Whether two configurations differ only in clients. Such configurations are adjacent. */
bool comparison_in_line(const struct comparison *comparison, size_t a, size_t b);
/* How many contrasts have this verdict. */
size_t comparison_count(const struct comparison *comparison, enum verdict verdict);

/* Whether it is slower, faster, lower or higher. */
bool verdict_is_change(enum verdict verdict);
/* As in the JSON. */
const char *verdict_name(enum verdict verdict);
const char *finding_kind_name(enum finding_kind kind);
