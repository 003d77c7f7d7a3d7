/* A job: what one boot has to do, in a line format. docs/formats.md describes it. */
#pragma once

#include "util/error.h"
#include "util/fields.h"

#define JOB_VERSION 1
#define JOB_ARCHIVE "job"
#define JOB_PATH "/job/job"
/* Scripts are stored here, each under its SHA-256. */
#define JOB_FILES "/job/files"
/* The digits of the job's SHA-256 in pgboot.job=; old command lines end at 255 bytes. */
#define JOB_HASH_DIGITS 16

/* It owns its data. Start from {0}. */
struct job {
    struct fields boot;     /* what only the host knows; the guest echoes it */
    struct fields settings; /* those that all runs share */
    struct rows builds;     /* name, sha256, bindir, archive */
    struct rows files;      /* name, sha256 */
    struct rows runs;       /* key, run, and its other settings prefixed with RECORD_ASKED */
};

void job_format(const struct job *job, struct buf *text);
/* Modifies text. */
struct error *job_parse(char *text, struct job *job);

/* Sets all the settings of one of its runs. */
void job_run_settings(const struct job *job, const struct fields *run, struct fields *settings);
/* Sets the fields of the boot record that come from the job. */
void job_describe(const struct job *job, struct fields *record);
/* Whether QEMU counts the instructions of its runs. */
bool job_is_counted(const struct job *job);

void job_free(struct job *job);
