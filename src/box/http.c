#include "box/http.h"

#include "common/interrupt.h"
#include "common/text.h"

#include <curl/curl.h>
#include <string.h>

#define BODY_MAX_BYTES ((size_t)256 << 20)
#define CONNECT_PATIENCE_S 20L
#define REPLY_PATIENCE_S 120L

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
    struct buf *body = context;
    buf_add(body, data, size * count);
    return body->length > BODY_MAX_BYTES ? 0 : size * count;
}

static size_t take_header(char *data, size_t size, size_t count, void *context)
{
    AUTO_FREE char *line = xstrndup(data, size * count);
    char *value = line;
    char *name = strsep(&value, ":");
    if (value)
        fields_set(context, text_lower(name), text_trim(value));
    return size * count;
}

static int stop_on_interrupt(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return interrupted();
}

static void set_security(CURL *curl, const struct http_request *request)
{
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http");
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                     text_after(request->url, "https:") ? "https" : "https,http");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, (long)text_equal(request->method, "GET"));
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 5L);
    curl_easy_setopt(curl, CURLOPT_USERNAME, request->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, request->password);
    if (request->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->ca_file);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, request->unverified ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, request->unverified ? 0L : 2L);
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
    CURL *curl = curl_easy_init();
    if (!curl)
        return error_failed("cannot start libcurl");
    char cause[CURL_ERROR_SIZE] = "";
    struct curl_slist *headers = list_headers(request);
    set_security(curl, request);
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (!text_equal(request->method, "GET")) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json ? request->json : "");
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    }
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "pgboot");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_PATIENCE_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT,
                     request->uninterruptible ? CONNECT_PATIENCE_S : REPLY_PATIENCE_S);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply->body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply->headers);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_on_interrupt);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, (long)request->uninterruptible);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (code == CURLE_OK)
        return NULL;
    return error_failed("%s: %s%s", request->url, *cause ? cause : curl_easy_strerror(code),
                        code == CURLE_PEER_FAILED_VERIFICATION
                            ? "; name its certificate with ca_file, or set verify = no"
                            : "");
}

void http_reply_free(struct http_reply *reply)
{
    fields_free(&reply->headers);
    buf_free(&reply->body);
    reply->status = 0;
}
