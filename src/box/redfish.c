/* Power control through a BMC's Redfish service (DMTF DSP0266). */
#include "box/http.h"
#include "box/netboot/netboot.h"
#include "box/power.h"
#include "box/response.h"
#include "box/secret.h"
#include "util/deadline.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define TRIES 4
#define MAX_PAUSE_S 30
#define READ_BACK_PAUSE_MS 500
#define BOOT_ENABLED "BootSourceOverrideEnabled"
#define BOOT_TARGET "BootSourceOverrideTarget"
#define BOOT_MODE "BootSourceOverrideMode"

/* Start from {box}. */
struct redfish {
    const struct box *box;
    struct http_reply reply; /* the latest */
    char *if_match;          /* for the next PATCH, or NULL */
    char *path;              /* of the computer system */
    json_t *system;
};

static void redfish_free(struct redfish *redfish)
{
    http_reply_free(&redfish->reply);
    json_decref(redfish->system);
    free(redfish->path);
    free(redfish->if_match);
}

static void check(const struct box *box, struct strings *problems)
{
    box_require(box, "redfish.url redfish.user", "kind = redfish", problems);
    secret_check(box, "redfish.password", problems);
    trust_check(box, "redfish", problems);
}

static struct error *status_error(const struct redfish *redfish, const char *method,
                                  const char *path)
{
    const struct http_reply *reply = &redfish->reply;
    json_auto_t *body = json_loads(buf_text(&reply->body), 0, NULL);
    const json_t *error = json_object_get(body, "error");
    const json_t *detail = json_array_get(json_object_get(error, "@Message.ExtendedInfo"), 0);
    const char *text = response_string(detail, "Message");
    text = text ? text : response_string(detail, "MessageId");
    text = text ? text : response_string(error, "message");
    /* 401 and 403 are ERROR_INPUT and so are not retried: retries could lock the account. */
    if (reply->status == 401)
        return error_input("%s refuses the user or the password",
                           fields_get(&redfish->box->values, "redfish.url"));
    AUTO_FREE char *quote = response_quote(text);
    struct error *failure =
        error_failed("Redfish answered %s %s with %ld%s", method, path, reply->status, quote);
    return reply->status == 403 ? error_as_input(failure) : failure;
}

static struct error *send_request(struct redfish *redfish, const char *method, const char *path,
                                  const char *json)
{
    const struct fields *values = &redfish->box->values;
    /* Paths come from the service, and must not send the password elsewhere. */
    if (!path || *path != '/')
        return error_failed("the Redfish service lacks a link that the standard requires");
    const char *base = fields_get(values, "redfish.url");
    const char *host = strstr(base, "//") + 2;
    AUTO_FREE char *url = xformat("%.*s%s", (int)(host - base + strcspn(host, "/")), base, path);
    AUTO_FREE char *password = NULL;
    TRY(secret_read(redfish->box, "redfish.password", &password));
    AUTO(strings) headers = STRINGS("Accept: application/json", "OData-Version: 4.0");
    if (text_equal(method, "PATCH") && redfish->if_match)
        strings_addf(&headers, "If-Match: %s", redfish->if_match);
    struct http_request request = {.method = method,
                                   .url = url,
                                   .json = json,
                                   .headers = &headers,
                                   .user = fields_get(values, "redfish.user"),
                                   .password = password,
                                   .trust = trust_of(redfish->box, "redfish")};
    const struct http_reply *reply = &redfish->reply;
    for (int tries = 1;; tries++) {
        TRY(http_send(&request, &redfish->reply));
        if ((reply->status != 429 && reply->status < 500) || tries == TRIES || interrupted())
            break;
        int64_t pause_s = fields_get_int(&reply->headers, "retry-after", tries);
        clock_sleep_ms(1000 * MIN_OF(MAX_OF(pause_s, 0), MAX_PAUSE_S));
    }
    return reply->status / 100 == 2 ? NULL : status_error(redfish, method, path);
}

static struct error *get(struct redfish *redfish, const char *path, json_t **resource)
{
    TRY(send_request(redfish, "GET", path, NULL));
    *resource = json_loads(buf_text(&redfish->reply.body), 0, NULL);
    return json_is_object(*resource)
               ? NULL
               : error_failed("%s is not a Redfish resource: it is not JSON", path);
}

static struct error *find_system(struct redfish *redfish)
{
    json_auto_t *root = NULL;
    json_auto_t *systems = NULL;
    TRY(get(redfish, "/redfish/v1/", &root));
    TRY(get(redfish, response_line(json_object_get(root, "Systems"), "@odata.id"), &systems));
    const json_t *members = json_object_get(systems, "Members");
    const char *wanted = fields_get(&redfish->box->values, "redfish.system");
    AUTO(strings) names = {0};
    for (size_t i = 0; i < json_array_size(members); i++) {
        const char *path = response_line(json_array_get(members, i), "@odata.id");
        AUTO(strings) parts = strings_of_split(path ? path : "", "/");
        strings_add(&names, parts.count ? parts.items[parts.count - 1] : "");
        if (wanted ? text_equal(wanted, names.items[i]) : json_array_size(members) == 1)
            replace_string(&redfish->path, path);
    }
    AUTO_FREE char *list = strings_join(&names, ", ");
    AUTO_FREE char *quote = response_quote(list);
    if (!redfish->path)
        return error_input("[redfish] system must name one of this service's systems%s", quote);
    return NULL;
}

static struct error *read_system(struct redfish *redfish)
{
    if (!redfish->path)
        TRY(find_system(redfish));
    json_decref(TAKE(redfish->system));
    return get(redfish, redfish->path, &redfish->system);
}

static struct error *get_power(const struct box *box, enum power_state *state)
{
    AUTO(redfish) redfish = {.box = box};
    TRY(read_system(&redfish));
    const char *text = response_line(redfish.system, "PowerState");
    if (!text)
        return error_failed("%s has no PowerState", redfish.path);
    *state = text_equal(text, "Off")           ? POWER_OFF
             : text_equal(text, "PoweringOff") ? POWER_GOING_OFF
                                               : POWER_ON;
    return NULL;
}

/* The types are listed in the action, in a separate resource, or not at all. */
static struct error *list_reset_types(struct redfish *redfish, const json_t *action,
                                      struct strings *types)
{
    const json_t *allowed = json_object_get(action, "ResetType@Redfish.AllowableValues");
    json_auto_t *info = NULL;
    if (!allowed && response_line(action, "@Redfish.ActionInfo"))
        TRY(get(redfish, response_line(action, "@Redfish.ActionInfo"), &info));
    const json_t *parameters = json_object_get(info, "Parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++)
        if (text_equal(response_line(json_array_get(parameters, i), "Name"), "ResetType"))
            allowed = json_object_get(json_array_get(parameters, i), "AllowableValues");
    for (size_t i = 0; i < json_array_size(allowed); i++)
        if (json_is_string(json_array_get(allowed, i)))
            strings_add(types, json_string_value(json_array_get(allowed, i)));
    return NULL;
}

/* A 202 reply names a task, which is ignored: the caller polls the power state. */
static struct error *set_power(const struct box *box, bool on)
{
    AUTO(redfish) redfish = {.box = box};
    AUTO(strings) types = {0};
    TRY(read_system(&redfish));
    const json_t *action =
        json_object_get(json_object_get(redfish.system, "Actions"), "#ComputerSystem.Reset");
    TRY(list_reset_types(&redfish, action, &types));
    const char *type = on ? "On" : "ForceOff";
    if (on && !strings_contain(&types, "On") && strings_contain(&types, "ForceOn"))
        type = "ForceOn";
    AUTO_FREE char *body = xformat("{\"ResetType\": \"%s\"}", type);
    return send_request(&redfish, "POST", response_line(action, "target"), body);
}

static const char *boot_value(const json_t *resource, const char *name)
{
    return response_line(json_object_get(resource, "Boot"), name);
}

/*
 * A 412 means that the resource has changed since it was read, or else that the service does not
 * recognize its own ETag: some need a weak one without its "W/", and some need none at all.
 */
static struct error *patch_boot(struct redfish *redfish, const char *path, json_t *boot)
{
    enum {
        AS_READ,
        READ_AGAIN,
        STRONG,
        OMITTED
    };
    json_auto_t *request = json_pack("{sO}", "Boot", boot);
    AUTO_FREE char *body = json_dumps(request, 0);
    AUTO_PTR(error) error = NULL;
    for (int form = AS_READ; form <= OMITTED; form++) {
        json_auto_t *resource = NULL;
        TRY(get(redfish, path, &resource));
        const char *etag =
            fields_get_or(&redfish->reply.headers, "etag", response_line(resource, "@odata.etag"));
        if (form == OMITTED || !etag)
            etag = "";
        else if (form == STRONG && text_after(etag, "W/"))
            etag = text_after(etag, "W/");
        if (error && text_equal(etag, redfish->if_match ? redfish->if_match : ""))
            continue;
        replace_string(&redfish->if_match, *etag ? etag : NULL);
        error_free(error);
        error = send_request(redfish, "PATCH", path, body);
        if (redfish->reply.status != 412)
            break;
    }
    /* The standard lets a service answer 200, and name the properties that it did not change. */
    if (!error && strstr(buf_text(&redfish->reply.body), "PropertyNotWritable"))
        return error_failed("Redfish answered PATCH %s with PropertyNotWritable", path);
    return TAKE(error);
}

/* iDRAC 10 and some AMI firmware take the override only in the system's settings resource. */
static struct error *find_override(struct redfish *redfish, const char **path, json_t **resource)
{
    const json_t *annotation = json_object_get(redfish->system, "@Redfish.Settings");
    *path = response_line(json_object_get(annotation, "SettingsObject"), "@odata.id");
    AUTO_PTR(error) error = *path ? get(redfish, *path, resource) : NULL;
    if (error && redfish->reply.status != 404)
        return TAKE(error);
    if (!json_object_get(json_object_get(*resource, "Boot"), BOOT_TARGET)) {
        json_decref(*resource);
        *resource = json_incref(redfish->system);
        *path = redfish->path;
    }
    return NULL;
}

/* Only the box file changes the mode: on some machines it stays, and their disk needs its own. */
static struct error *choose_mode(const struct box *box, const char **mode)
{
    if (netboot_is_uefi(box))
        *mode = "UEFI";
    else if (fields_get(&box->values, "firmware"))
        *mode = "Legacy";
    else if (text_equal(*mode, "UEFI") && !netboot_suits_uefi(box))
        return error_input("the BMC boots the box by UEFI; set firmware = uefi with loader = ipxe "
                           "or grub, or firmware = bios to change its mode");
    return NULL;
}

/* Some services accept the request and ignore it. */
static struct error *read_back(struct redfish *redfish)
{
    for (int tries = 1; tries <= TRIES; tries++) {
        TRY(read_system(redfish));
        if (text_equal(boot_value(redfish->system, BOOT_TARGET), "Pxe") &&
            !text_equal(boot_value(redfish->system, BOOT_ENABLED), "Disabled"))
            return NULL;
        clock_sleep_ms(READ_BACK_PAUSE_MS);
    }
    return error_failed("Redfish accepted it, but %s does not show it", redfish->path);
}

/*
 * Supermicro and AMI firmware reset whatever the request omits, so it is first sent in full. HPE's
 * may refuse a property even with its present value, and then gets only those that change.
 */
static struct error *boot_from_network(const struct box *box)
{
    AUTO(redfish) redfish = {.box = box};
    json_auto_t *resource = NULL;
    const char *path = NULL;
    TRY(read_system(&redfish));
    TRY(find_override(&redfish, &path, &resource));
    const char *present = boot_value(resource, BOOT_MODE);
    present = present ? present : boot_value(redfish.system, BOOT_MODE);
    const char *mode = present;
    TRY(choose_mode(box, &mode));
    json_auto_t *full =
        json_pack("{ss ss ss*}", BOOT_ENABLED, "Once", BOOT_TARGET, "Pxe", BOOT_MODE, mode);
    json_auto_t *changes = json_copy(full);
    if (!present || text_equal(mode, present))
        json_object_del(changes, BOOT_MODE);
    if (text_equal(boot_value(resource, BOOT_ENABLED), "Once"))
        json_object_del(changes, BOOT_ENABLED);

    struct error *error = patch_boot(&redfish, path, full);
    if (error && redfish.reply.status != 401 && !json_equal(changes, full)) {
        error_free(error);
        error = patch_boot(&redfish, path, changes);
    }
    if (error && json_object_get(changes, BOOT_MODE))
        return error_wrap(error, "its mode is %s, and firmware asks for %s", present, mode);
    /* A settings resource, or a task, takes effect only when the box starts. */
    bool is_pending = path != redfish.path || redfish.reply.status == 202;
    return error || is_pending ? error : read_back(&redfish);
}

const struct power_kind redfish_power = {"redfish", CONTROL_BMC, check,
                                         get_power, set_power,   boot_from_network};
