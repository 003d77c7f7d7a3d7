/* Which certificate a box file accepts from a BMC or a LAVA server. */
#pragma once

#include "box/box_file.h"

/* With {0}, a CA of the host must have signed it for the server's name. Borrows its strings. */
struct trust {
    const char *ca_file;     /* the same, with the CAs in this file */
    const char *fingerprint; /* this certificate alone, whatever its issuer, name and dates */
    bool unverified;         /* any certificate */
};

/* From the keys of a section, such as "redfish". */
struct trust trust_of(const struct box *box, const char *section);
/* Adds a problem if those keys contradict each other or the section's url. */
void trust_check(const struct box *box, const char *section, struct strings *problems);
/* The SHA-256 of a PEM certificate, as a box file has it; NULL if it is none. The caller frees it.
 */
char *trust_fingerprint(const char *pem);
