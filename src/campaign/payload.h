/* What one boot is given: its job, and the initramfs of image, modules, builds and job. */
#ifndef PGBOOT_CAMPAIGN_PAYLOAD_H
#define PGBOOT_CAMPAIGN_PAYLOAD_H

#include "campaign/preflight.h"
#include "common/job.h"

/* Owns all that it holds. Start from {0}. */
struct payload {
    struct job job;
    struct strings archives; /* the paths of those between image and job */
    const char *kernel;      /* the path of its image; belongs to the setup */
    char *initramfs;
    char *cmdline;
};

/* A run's key, the same in every attempt at it. The caller frees it. */
char *payload_run_key(const char *campaign_id, int round, const struct planned_run *run);

/* Makes the job for some runs of one planned boot. */
void payload_plan(struct payload *payload, const struct setup *setup, const char *campaign_id,
                  const struct planned_boot *boot);
/* Writes the initramfs into work_dir. image is the path of the image. */
struct error *payload_pack(struct payload *payload, const struct setup *setup, const char *image,
                           const char *work_dir);
/* Boots what was packed. */
struct error *payload_start(const struct payload *payload, const struct box *box,
                            const char *work_dir, struct session *session);
void payload_free(struct payload *payload);

#endif
