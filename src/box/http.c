#include "box/http.h"

#include "host/curl_setup.h"
#include "util/text.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#define HEADERS_MAX_BYTES (64 << 10)
#define CONNECT_TIMEOUT_S 20L
#define REPLY_TIMEOUT_S 120L

/* A reply that is being received. A callback that returns 0 aborts it. */
struct http_transfer {
    struct http_reply *reply;
    size_t header_bytes;
    CURL *curl;
    const char *pinned; /* the fingerprint that the certificate must have */
    char *fingerprint;  /* of the certificate that was last compared with that; owned */
};

static void http_transfer_free(struct http_transfer *transfer)
{
    curl_easy_cleanup(transfer->curl);
    free(transfer->fingerprint);
}

static size_t receive_body(char *data, size_t size, size_t count, void *context)
{
    struct http_reply *reply = ((struct http_transfer *)context)->reply;
    size_t room = HTTP_BODY_MAX_BYTES - reply->body.length;
    buf_add(&reply->body, data, MIN_OF(size * count, room));
    reply->truncated = size * count > room;
    return reply->truncated ? 0 : size * count;
}

static size_t receive_header(char *data, size_t size, size_t count, void *context)
{
    struct http_transfer *transfer = context;
    transfer->header_bytes += size * count;
    if (transfer->header_bytes > HEADERS_MAX_BYTES)
        return 0;
    AUTO_FREE char *line = xstrndup(data, size * count);
    char *value = line;
    char *name = strsep(&value, ":");
    if (value)
        fields_set(&transfer->reply->headers, text_lower(name), text_trim(value));
    return size * count;
}

/* Runs after each handshake, before anything is sent. The server's own certificate is the first. */
static int check_pin(void *context, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    struct http_transfer *transfer = context;
    struct curl_certinfo *chain = NULL;
    curl_easy_getinfo(transfer->curl, CURLINFO_CERTINFO, &chain);
    free(TAKE(transfer->fingerprint));
    /* Its last field is the whole certificate; the others are text that the server chose. */
    for (const struct curl_slist *field = chain && chain->num_of_certs ? chain->certinfo[0] : NULL;
         field; field = field->next)
        if (!field->next && text_after(field->data, "Cert:"))
            transfer->fingerprint = trust_fingerprint(text_after(field->data, "Cert:"));
    return text_equal(transfer->fingerprint, transfer->pinned) ? CURL_PREREQFUNC_OK
                                                               : CURL_PREREQFUNC_ABORT;
}

static void set_trust(struct http_transfer *transfer, const struct trust *trust)
{
    CURL *curl = transfer->curl;
    bool verifies = !trust->unverified && !trust->fingerprint;
    if (trust->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, trust->ca_file);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, verifies ? 1L : 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, verifies ? 2L : 0L);
    if (!trust->fingerprint)
        return;
    transfer->pinned = trust->fingerprint;
    curl_easy_setopt(curl, CURLOPT_CERTINFO, 1L);
    /* A resumed session shows no certificate. */
    curl_easy_setopt(curl, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, check_pin);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer);
}

/* Connects again with a pin that matches nothing, to show the certificate's fingerprint. */
static struct error *untrusted_error(const struct http_request *request, const char *cause)
{
    AUTO(http_transfer) probe = {.curl = curl_easy_init()};
    char unused[CURL_ERROR_SIZE];
    curl_setup(probe.curl, request->url, unused);
    set_trust(&probe, &(struct trust){.fingerprint = ""});
    curl_easy_setopt(probe.curl, CURLOPT_TIMEOUT, CONNECT_TIMEOUT_S);
    curl_easy_perform(probe.curl);
    return error_failed("%s: %s; if you trust this certificate, %s fingerprint = %s", request->url,
                        cause, request->trust.ca_file ? "replace ca_file with" : "set",
                        probe.fingerprint ? probe.fingerprint : "its SHA-256");
}

static struct curl_slist *list_headers(const struct http_request *request)
{
    struct curl_slist *list = curl_slist_append(NULL, "Expect:");
    if (request->json)
        list = curl_slist_append(list, "Content-Type: application/json");
    for (size_t i = 0; request->headers && i < request->headers->count; i++)
        list = curl_slist_append(list, request->headers->items[i]);
    return list;
}

struct error *http_send(const struct http_request *request, struct http_reply *reply)
{
    http_reply_free(reply);
    AUTO(http_transfer) transfer = {.reply = reply, .curl = curl_easy_init()};
    CURL *curl = transfer.curl;
    if (!curl)
        return error_failed("cannot initialize libcurl");
    char cause[CURL_ERROR_SIZE] = "";
    struct curl_slist *headers = list_headers(request);
    curl_setup(curl, request->url, cause);
    set_trust(&transfer, &request->trust);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, (long)text_equal(request->method, "GET"));
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 5L);
    curl_easy_setopt(curl, CURLOPT_USERNAME, request->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, request->password);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (!text_equal(request->method, "GET")) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json ? request->json : "");
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    }
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "pgboot");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT,
                     request->uninterruptible ? CONNECT_TIMEOUT_S : REPLY_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, (long)request->uninterruptible);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_slist_free_all(headers);
    if (code == CURLE_OK || (reply->truncated && request->allow_truncation))
        return NULL;
    if (reply->truncated)
        return error_failed("%s: the response is larger than the limit of %zuMB", request->url,
                            HTTP_BODY_MAX_BYTES >> 20);
    if (transfer.header_bytes > HEADERS_MAX_BYTES)
        return error_failed("%s: the response's headers are larger than the limit of %dkB",
                            request->url, HEADERS_MAX_BYTES >> 10);
    if (transfer.fingerprint && !text_equal(transfer.fingerprint, transfer.pinned))
        return error_input("%s has another certificate than the box file names; if it was renewed, "
                           "set fingerprint = %s",
                           request->url, transfer.fingerprint);
    const char *why = *cause ? cause : curl_easy_strerror(code);
    return code == CURLE_PEER_FAILED_VERIFICATION ? untrusted_error(request, why)
                                                  : error_failed("%s: %s", request->url, why);
}

void http_reply_free(struct http_reply *reply)
{
    fields_free(&reply->headers);
    buf_free(&reply->body);
    *reply = (struct http_reply){0};
}
