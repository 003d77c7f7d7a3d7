/* Downloads a kernel from Ubuntu's archive of builds of upstream releases. */
#pragma once

#include "model/architecture.h"

/* version is upstream's: 4.2.8, 4.3 or 4.3.0, 4.6-rc3. */
struct error *kernel_mainline_download(const struct architecture *architecture, const char *version,
                                       bool allow_unsigned, const char *dir);
