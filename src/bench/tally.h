/* What one thread has counted, or all threads together. */
#ifndef PGBOOT_BENCH_TALLY_H
#define PGBOOT_BENCH_TALLY_H

#include "common/histogram.h"

/* Times are in nanoseconds. */
struct tally {
    struct histogram **latencies; /* of the measured transactions, for each script */
    size_t scripts;
    int64_t warmup_transactions;
    double total_lag; /* behind the schedule, of the measured transactions */
    int64_t most_lag;
    int64_t first_start; /* of any transaction; INT64_MAX before that */
    int64_t last_end;
    int64_t notices; /* that the server sent */
    char *first_notice;
};

void tally_init(struct tally *tally, size_t scripts);
void tally_merge(struct tally *tally, const struct tally *from);
/* The latencies of all scripts. The caller frees the histogram. */
struct histogram *tally_latencies(const struct tally *tally);
void tally_free(struct tally *tally);

#endif
