/* What is taken from the JSON that a controller or a lab's server answers with. No I/O. */
#ifndef PGBOOT_BOX_ANSWER_H
#define PGBOOT_BOX_ANSWER_H

#include <jansson.h>

#define ANSWER_NAME_MAX_BYTES 1024

/* A member's text, owned by the object; NULL if either is missing or of another type. */
const char *answer_text(const json_t *object, const char *member);
/* The same for what goes into a request or a result, so NULL too unless it is one short line. */
const char *answer_name(const json_t *object, const char *member);
/* For the end of a message: ": " and the text's start as one line, or "". The caller frees it. */
char *answer_quote(const char *text);

#endif
