#include "report/html_data.h"

#include "common/text.h"
#include "report/json_values.h"

#include <stdlib.h>

/* A line takes about 700 bytes, and more than a few of a side only hide each other. */
#define MOST_LINES 2500
#define MOST_LINES_OF_A_GROUP 10

struct ranked_run {
    double value;
    size_t row;
};

static int compare_runs(const void *left, const void *right)
{
    const struct ranked_run *a = left;
    const struct ranked_run *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return a->row < b->row ? -1 : a->row > b->row;
}

/* What is no number is a gap in the line. */
static json_t *slices_json(const char *text)
{
    AUTO(strings) words = {0};
    strings_split(&words, text, " ");
    json_t *values = json_array();
    for (size_t i = 0; i < words.count; i++) {
        double value = 0;
        json_array_append_new(values,
                              json_figure(text_to_double(words.items[i], &value) ? value : NAN));
    }
    return values;
}

/* Takes runs at even steps from the lowest to the highest, so that clusters and outliers show. */
static void add_group(struct html_data *data, size_t index, size_t most)
{
    const struct comparison *comparison = data->comparison;
    const struct group *group = &comparison->groups[index];
    const struct frame_column *timeline = frame_find(&comparison->study->runs, "timeline");
    const struct frame_column *seconds = frame_find(&comparison->study->runs, "seconds");
    AUTO_FREE struct ranked_run *runs = xcalloc(group->row_count, sizeof(*runs));
    size_t count = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        size_t row = group->rows[i];
        if (frame_code(timeline, row) && frame_number(seconds, row) > 0)
            runs[count++] = (struct ranked_run){frame_number(comparison->metric, row), row};
    }
    qsort(runs, count, sizeof(*runs), compare_runs);

    size_t wanted = MIN_OF(count, most);
    for (size_t i = 0; i < wanted; i++) {
        size_t row = runs[wanted > 1 ? i * (count - 1) / (wanted - 1) : count / 2].row;
        json_array_append_new(html_group_list(data, index, "timelines"),
                              json_pack("{si so so}", "kind", 0, "seconds",
                                        json_figure(frame_number(seconds, row)), "values",
                                        slices_json(frame_text(timeline, row))));
    }
}

void html_add_timelines(struct html_data *data)
{
    json_object_set_new(data->root, "timelines",
                        json_pack("[{ss ss}]", "title", "Throughput", "unit", "tps"));
    size_t groups = data->comparison->group_count;
    for (size_t i = 0; i < groups; i++)
        add_group(data, i, MAX_OF(1, MIN_OF(MOST_LINES_OF_A_GROUP, MOST_LINES / groups)));
}
