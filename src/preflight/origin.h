/*
 * An experiment.ini that lies in a results folder, or in an unpacked bundle, finds its scripts and
 * patches in that folder's objects/. What came in a bundle is used from there too.
 */
#pragma once

#include "builds/kernel/kernel_entry.h"
#include "preflight/resolved_plan.h"

/* In a bundled kernel's `extra`, this precedes what kernel_hints_add() would say. */
#define ORIGIN_HINT "hint."
/* This precedes the name of each file of its entry in the cache, whose hash is the value. */
#define ORIGIN_ENTRY "entry."
#define ORIGIN_KERNEL_IMAGE "image"
/* The others. A box may look for them beside the image. */
#define ORIGIN_KERNEL_FILES                                                                        \
    KERNEL_CONFIG_FILE " " KERNEL_MODULES_FILE " " KERNEL_MODULES_VIRTUAL_FILE                     \
                       " " KERNEL_MODULES_NETWORK_FILE " " KERNEL_MODULE_NAMES_FILE

/* The folder of such an experiment.ini; NULL for any other path, and for NULL. The caller frees it.
 */
char *origin_of(const char *experiment);
/*
 * After the experiment has been read and set: points its recipes at the origin's patches. A new
 * campaign, whose objects is NULL, also gets its artifacts. A folder is not its own origin.
 */
struct error *origin_borrow(struct resolved_plan *resolved, const char *origin,
                            const char *objects);
/* Once all is built: warns of each kernel or build that differs from the origin's. */
void origin_compare(struct resolved_plan *resolved, const char *origin);
/* Sets the paths of the bundled kernels and builds to their copies in objects. */
void origin_point_into(struct artifacts *artifacts, const char *objects);
/* The same, after it has listed the bundled objects for copying there from the origin. */
void origin_move(struct artifacts *artifacts, const char *origin, const char *objects);

/* Gives each bundled kernel a folder of links in objects, laid out like its entry in the cache. */
struct error *origin_link_kernels(const struct artifacts *artifacts, const char *objects);

/* Whether the text, which may be NULL, is a SHA-256, and so is safe as the name of an object. */
bool origin_is_hash(const char *text);
bool origin_is_same_file(const char *path, const char *other);
/* Reads a folder's file "campaign". */
struct error *origin_read(const char *folder, struct fields *head, struct artifacts *artifacts);
/* The name of the file in an artifact's "input.N:FILE", or NULL for another field. */
const char *origin_input_name(const struct field *extra);
/* The same for ORIGIN_ENTRY and a name that a kernel's file may have. */
const char *origin_entry_name(const struct field *extra);
/* Adds the hash of each object that a bundled artifact needs. */
void origin_list_objects(const struct artifact *artifact, struct strings *hashes);
/* What was built from this recipe, or NULL. */
const struct artifact *origin_artifact_of(const struct artifacts *artifacts,
                                          const struct section *section);
/*
 * Replaces the names of a recipe's patches and configs by those of their copies, "objects/SHA256".
 * If base_dir is not NULL, those that exist there stay.
 */
void origin_name_objects(struct fields *recipe, const struct artifact *built, const char *base_dir);
