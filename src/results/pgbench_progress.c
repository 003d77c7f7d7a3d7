#include "results/pgbench_progress.h"

#include "common/buf.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

char *pgbench_progress_format(const struct pgbench_progress *progress)
{
    const struct pgbench_report *reports = progress->reports;
    struct buf text = {0};
    if (progress->count < 2)
        return progress->count ? xformat("%.1f", reports[0].tps) : xstrdup("");
    /* A stalled pgbench leaves reports out, so the usual step is the shortest. */
    double step = INFINITY;
    for (size_t i = 1; i < progress->count; i++)
        step = fmin(step, reports[i].seconds - reports[i - 1].seconds);
    step = fmax(round(step), 1);
    bool dated = reports[0].seconds > 1e8;
    double start = dated ? reports[0].seconds - step : 0;
    double span = reports[progress->count - 1].seconds - start;
    size_t slices = (size_t)fmax(fmin(round(span / step), PGBENCH_MAX_SLICES), 1);

    double width = span / (double)slices;
    double at = start;
    for (size_t slice = 0, i = 0; slice < slices; slice++) {
        double end = start + width * (double)(slice + 1);
        double transactions = 0;
        while (i < progress->count && at < end) {
            double until = fmin(end, reports[i].seconds);
            transactions += reports[i].tps * (until - at);
            at = until;
            i += until >= reports[i].seconds;
        }
        buf_printf(&text, "%s%.1f", slice ? " " : "", transactions / width);
    }
    return buf_take(&text);
}

void pgbench_progress_free(struct pgbench_progress *progress)
{
    free(progress->reports);
    *progress = (struct pgbench_progress){0};
}
