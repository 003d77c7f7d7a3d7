/* What a bundle says about itself: the head of its list of files, and its README. */
#pragma once

#include "box/box_file.h"
#include "experiment/experiment.h"
#include "preflight/artifacts.h"

#define BUNDLE_LIGHT "light"
/* Repeated, for each name that whoever runs a light bundle has to give a path for. */
#define BUNDLE_NEED "need"
#define BUNDLE_ACCELERATOR "accelerator"

void bundle_describe(bool light, const struct box *box, const struct strings *needs,
                     struct fields *head);
void bundle_readme(const struct fields *head, const struct experiment *experiment,
                   const struct artifacts *artifacts, struct buf *text);
