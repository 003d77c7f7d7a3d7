/* Chooses and downloads the packages of one of Debian's kernels. */
#pragma once

#include "model/architecture.h"

/* The newest kernel of a suite that has this version, or the suite's default if it is NULL. */
struct error *kernel_debian_download(const struct architecture *architecture, const char *suite,
                                     const char *version, const char *dir);
/* The same from the host's own sources, or from Debian 13 if none of them is Debian's. */
struct error *kernel_debian_download_default(const struct architecture *architecture,
                                             const char *version, const char *dir);
