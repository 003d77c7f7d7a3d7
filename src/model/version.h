/* The release. The packaging scripts and the man pages read these two lines too. */
#pragma once

#define PGBOOT_VERSION "2.0.0"
#define PGBOOT_RELEASE_DATE "2026-12-31"
