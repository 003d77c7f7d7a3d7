#include "box/lava/lava_api.h"

#include "box/http.h"
#include "box/lava/lava_device.h"
#include "box/response.h"
#include "box/secret.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define API "/api/v0.2"
#define DEVICES_MAX 1000

static const char *address(const struct lava_server *server)
{
    return fields_get(&server->box->values, "lava.url");
}

/* Fills in the request's URL, headers and TLS options, and sends it. */
static struct error *send_request(const struct lava_server *server, const char *path,
                                  struct http_request request, struct http_reply *reply)
{
    AUTO_FREE char *url = xformat("%s" API "/%s", address(server), path);
    request.url = url;
    request.headers = &server->headers;
    request.trust = trust_of(server->box, "lava");
    struct error *error = http_send(&request, reply);
    if (!error || !interrupted() || request.uninterruptible)
        return error;
    error_free(error);
    return error_failed("interrupted");
}

/* Errors that only the user can fix are ERROR_INPUT, and so are not retried. */
static struct error *check_status(const struct lava_server *server, const char *what,
                                  const struct http_reply *reply)
{
    if (reply->status / 100 == 2)
        return NULL;
    json_auto_t *body = json_loads(buf_text(&reply->body), 0, NULL);
    const char *message =
        response_string(body, response_string(body, "message") ? "message" : "detail");
    bool moved = reply->status / 100 == 3;
    AUTO_FREE char *quote =
        response_quote(moved ? fields_get(&reply->headers, "location") : message);
    if (moved)
        return error_input("%s has moved%s; correct [lava] url", address(server), quote);
    struct error *error =
        error_failed("%s answered %s with %ld%s", address(server), what, reply->status, quote);
    bool refused = reply->status == 400 || reply->status == 401 || reply->status == 403;
    bool temporary = message && text_after(message, "Devices unavailable");
    return refused && !temporary ? error_as_input(error) : error;
}

static struct error *read_json(const struct lava_server *server, const char *what,
                               const struct http_reply *reply, json_t **object)
{
    TRY(check_status(server, what, reply));
    *object = json_loads(buf_text(&reply->body), 0, NULL);
    if (json_is_object(*object))
        return NULL;
    return error_failed("%s answered %s without a JSON object; is it a LAVA server?",
                        address(server), what);
}

static struct error *authorize(struct lava_server *server)
{
    AUTO_FREE char *secret = NULL;
    TRY(secret_read(server->box, "lava.token", &secret));
    const char *token = text_trim(secret);
    const char *end = token;
    while (isgraph((unsigned char)*end))
        end++;
    if (end == token || *end)
        return error_input("the LAVA token must be one word of printable ASCII");
    strings_addf(&server->headers, "Authorization: Token %s", token);
    return NULL;
}

/* The caller frees it. */
static char *percent_encode(const char *name)
{
    struct buf text = {0};
    for (const char *c = name; *c; c++)
        buf_printf(&text, isalnum((unsigned char)*c) ? "%c" : "%%%02X", (unsigned char)*c);
    return buf_take(&text);
}

/* Appends its id, if it has one, to ids, which may be NULL. */
static struct error *look_up(const struct lava_server *server, const char *collection,
                             const char *noun, const char *name, json_t *ids)
{
    AUTO_FREE char *encoded = percent_encode(name);
    AUTO_FREE char *path = xformat("%s/?name=%s", collection, encoded);
    AUTO(http_reply) reply = {0};
    json_auto_t *list = NULL;
    TRY(send_request(server, path, (struct http_request){.method = "GET"}, &reply));
    if (reply.status == 404)
        return error_input("there is no LAVA server at %s: it has no " API "/", address(server));
    AUTO_FREE char *what = xformat("a query for a %s", noun);
    TRY(read_json(server, what, &reply, &list));
    const json_t *found = json_array_get(json_object_get(list, "results"), 0);
    if (!found)
        return error_input("%s has no %s \"%s\" that is visible to you", address(server), noun,
                           name);
    json_array_append(ids, json_object_get(found, "id"));
    return NULL;
}

struct error *lava_connect(struct lava_server *server, const struct box *box)
{
    const struct fields *values = &box->values;
    server->box = box;
    TRY(authorize(server));
    TRY(look_up(server, "devicetypes", "device type", fields_get(values, "lava.device_type"),
                NULL));
    /* Checked now, since a job with an unknown tag only gets status 500, with no reason. */
    AUTO(strings) tags = strings_of_split(fields_get_or(values, "lava.tags", ""), ", ");
    server->tags = json_array();
    for (size_t i = 0; i < tags.count; i++)
        TRY(look_up(server, "tags", "tag", tags.items[i], server->tags));
    return NULL;
}

static bool has_all(const json_t *list, const json_t *wanted)
{
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(wanted); i++)
        for (size_t j = 0; j < json_array_size(list); j++)
            found += json_equal(json_array_get(wanted, i), json_array_get(list, j));
    return found >= json_array_size(wanted);
}

/* Adds the names of those that may get the box's jobs. The server leaves out retired ones. */
static struct error *list_devices(const struct lava_server *server, struct strings *names)
{
    AUTO_FREE char *type = percent_encode(fields_get(&server->box->values, "lava.device_type"));
    AUTO_FREE char *path = xformat("devices/?device_type=%s&limit=%d", type, DEVICES_MAX);
    AUTO(http_reply) reply = {0};
    json_auto_t *list = NULL;
    TRY(send_request(server, path, (struct http_request){.method = "GET"}, &reply));
    TRY(read_json(server, "a query for devices", &reply, &list));
    const json_t *devices = json_object_get(list, "results");
    for (size_t i = 0; i < MIN_OF(json_array_size(devices), DEVICES_MAX); i++) {
        const json_t *device = json_array_get(devices, i);
        const char *name = response_line(device, "hostname");
        if (name && has_all(json_object_get(device, "tags"), server->tags))
            strings_add(names, name);
    }
    return NULL;
}

struct error *lava_learn_network(struct lava_server *server)
{
    AUTO(strings) names = {0};
    TRY(list_devices(server, &names));
    AUTO_FREE char *agreed = NULL;
    const char *first = NULL;
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *encoded = percent_encode(*name);
        AUTO_FREE char *path = xformat("devices/%s/dictionary/?render=true", encoded);
        AUTO(http_reply) reply = {0};
        TRY(send_request(server, path, (struct http_request){.method = "GET"}, &reply));
        /* A device without a configuration gets no jobs. */
        if (reply.status == 400)
            continue;
        TRY(check_status(server, "a request for a device's configuration", &reply));
        AUTO(buf) commands = {0};
        lava_device_network(&reply.body, fields_get(&server->box->values, "lava.method"),
                            &commands);
        if (first && !text_equal(agreed, buf_text(&commands)))
            return error_failed(
                "the lab sets up the network of %.100s and %.100s differently, and a "
                "job may get either; choose with [lava] tags",
                first, *name);
        first = first ? first : *name;
        replace_string(&agreed, buf_text(&commands));
    }
    replace_string(&server->network, agreed && *agreed ? agreed : NULL);
    return NULL;
}

void lava_server_free(struct lava_server *server)
{
    strings_free(&server->headers);
    json_decref(server->tags);
    free(server->network);
}

struct error *lava_submit(const struct lava_server *server, const char *definition, int64_t *job)
{
    json_auto_t *request = json_pack("{ss}", "definition", definition);
    AUTO_FREE char *body = json_dumps(request, 0);
    AUTO(http_reply) reply = {0};
    json_auto_t *response = NULL;
    /* Uninterruptible, since a job cannot be cancelled without the id from the reply. */
    TRY(send_request(server, "jobs/",
                     (struct http_request){.method = "POST", .json = body, .uninterruptible = true},
                     &reply));
    TRY(read_json(server, "a new job", &reply, &response));
    *job = json_integer_value(json_array_get(json_object_get(response, "job_ids"), 0));
    return *job > 0 ? NULL : error_failed("%s returned no id for the new job", address(server));
}

struct error *lava_get_status(const struct lava_server *server, int64_t job,
                              struct lava_status *status)
{
    AUTO_FREE char *path = xformat("jobs/%" PRId64 "/", job);
    AUTO(http_reply) reply = {0};
    json_auto_t *response = NULL;
    TRY(send_request(server, path, (struct http_request){.method = "GET"}, &reply));
    TRY(read_json(server, "a query for a job's state", &reply, &response));
    const char *state = response_line(response, "state");
    if (!state || !response_line(response, "health"))
        return error_failed("%s did not report the state of a job", address(server));
    status->state = text_has_word("Submitted Scheduling Scheduled", state) ? LAVA_QUEUED
                    : text_equal(state, "Finished")                        ? LAVA_FINISHED
                                                                           : LAVA_RUNNING;
    replace_string(&status->health, response_line(response, "health"));
    if (response_line(response, "actual_device"))
        replace_string(&status->device, response_line(response, "actual_device"));
    return NULL;
}

struct error *lava_get_log(const struct lava_server *server, int64_t job, size_t line,
                           struct buf *text, bool *more)
{
    AUTO_FREE char *path = xformat("jobs/%" PRId64 "/logs/?start=%zu", job, line);
    AUTO(http_reply) reply = {0};
    buf_truncate(text, 0);
    *more = false;
    TRY(send_request(server, path, (struct http_request){.method = "GET", .allow_truncation = true},
                     &reply));
    /* 404 means that there are no new lines. */
    if (reply.status == 404)
        return NULL;
    TRY(check_status(server, "a request for a job's log", &reply));
    if (reply.truncated && !memchr(reply.body.data, '\n', reply.body.length))
        return error_failed("line %zu of the log of LAVA job %" PRId64
                            " is longer than the limit of %zuMB",
                            line + 1, job, HTTP_BODY_MAX_BYTES >> 20);
    buf_add(text, buf_text(&reply.body), reply.body.length);
    *more = reply.truncated;
    return NULL;
}

struct error *lava_cancel(const struct lava_server *server, int64_t job)
{
    AUTO_FREE char *path = xformat("jobs/%" PRId64 "/cancel/", job);
    AUTO(http_reply) reply = {0};
    struct http_request request = {.method = "POST", .uninterruptible = true};
    TRY(send_request(server, path, request, &reply));
    /* Before 2026.10, LAVA takes only GET here. */
    request.method = "GET";
    if (reply.status == 405)
        TRY(send_request(server, path, request, &reply));
    return check_status(server, "a request to cancel a job", &reply);
}
