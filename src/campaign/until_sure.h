/* `run --until-sure`: after the planned rounds, further ones for the cells whose verdict is open.
 */
#ifndef PGBOOT_CAMPAIGN_UNTIL_SURE_H
#define PGBOOT_CAMPAIGN_UNTIL_SURE_H

#include "campaign/voyage.h"

/*
 * The options are the command line's: until-sure, max-boots, and those of question_read().
 * Adds what is wrong with them to the problems of a setup that has been planned.
 */
void until_sure_check(const struct fields *options, struct setup *setup);

/* Keeps the options in the folder until the work is done, so that a plain `run` resumes it. */
struct error *until_sure_keep(const struct fields *options, const struct folder *folder);

/*
 * If the folder has such options, adds rounds to the plan and runs them. Each decision rests on the
 * rounds before it alone, so a resumed campaign makes the same ones again.
 */
struct error *until_sure_run(struct voyages *voyages, struct plan *plan);

#endif
