/* Reads results partitions into a collector: a bare one, or those of a whole disk or its image. */
#ifndef PGBOOT_RESULTS_PARTITIONS_H
#define PGBOOT_RESULTS_PARTITIONS_H

#include "results/collector.h"

/* What results partitions say besides their records. Start with folder set; it owns the rest. */
struct partition_news {
    const char *folder;  /* the results folder, which gets a standalone disk's files */
    struct rows planned; /* a standalone disk's boots: launch, position, kernel, cmdline, runs */
    struct strings problems;
};

/* Whether these first bytes are a disk's, and no log's. */
bool partitions_recognize(const unsigned char *data, size_t length);
/* fd must be seekable. It is an error if there is no results partition. */
struct error *partitions_collect(int fd, const char *name, struct collector *collector,
                                 struct partition_news *news);
/* Adds a problem for each planned boot that the database has nothing of, or not every run. */
struct error *partitions_check_plan(struct database *database, struct partition_news *news);
void partition_news_free(struct partition_news *news);

#endif
