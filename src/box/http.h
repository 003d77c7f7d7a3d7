/* One HTTP request to a BMC or a LAVA server, through libcurl. */
#pragma once

#include "box/trust.h"
#include "util/buf.h"
#include "util/error.h"
#include "util/fields.h"
#include "util/strings.h"

#define HTTP_BODY_MAX_BYTES ((size_t)4 << 20)

/* Only the method and the URL are required. Only a GET follows redirects. */
struct http_request {
    const char *method;
    const char *url;
    const char *json;              /* the body */
    const struct strings *headers; /* "Name: value" */
    const char *user;              /* with password, for basic authentication */
    const char *password;
    struct trust trust;
    bool uninterruptible;  /* for cleanup after Ctrl-C */
    bool allow_truncation; /* an oversized body is truncated instead of being an error */
};

/* Start from {0}. */
struct http_reply {
    long status;
    struct fields headers; /* with their names in lower case */
    struct buf body;
    bool truncated;
};

/* Fails only if no reply arrives; an error status is still a reply. Overwrites *reply. */
struct error *http_send(const struct http_request *request, struct http_reply *reply);
void http_reply_free(struct http_reply *reply);
