#include "box/ssh/follower.h"

#include "format/ssh_link.h"
#include "util/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* It tells the guest that we live, and us when the machine has reset. */
#define HEARTBEAT_MS 5000
#define PAUSE_MIN_MS 1000
/* Firewalls such as ufw block a host that connects six times in 30 seconds. */
#define PAUSE_MAX_MS 7000

struct follower follower_new(const struct ssh_client *client, const char *token)
{
    return (struct follower){.client = client,
                             .token = xstrdup(token),
                             .stream.fd = -1,
                             .next = deadline_in_ms(PAUSE_MAX_MS),
                             .pause_ms = PAUSE_MAX_MS};
}

static bool is_silent(const struct follower *follower)
{
    return text_equal(buf_text(&follower->tail), SSH_SILENCE);
}

static void acknowledge(struct follower *follower)
{
    AUTO_FREE char *line = xformat(SSH_HAVE " %s %" PRId64 "\n", follower->token, follower->bytes);
    stream_write(&follower->stream, line, strlen(line));
    follower->next = deadline_in_ms(HEARTBEAT_MS);
}

static void disconnect(struct follower *follower)
{
    stream_close(&follower->stream, SIGKILL);
    follower->next = deadline_in_ms(follower->pause_ms);
    follower->pause_ms = MIN_OF(follower->pause_ms * 3, PAUSE_MAX_MS);
}

void follower_reconnect(struct follower *follower)
{
    stream_close(&follower->stream, SIGKILL);
    buf_truncate(&follower->tail, 0);
    AUTO(strings) argv = ssh_client_argv(follower->client, TO_GUEST, SSH_RELAY, true);
    const char *dir = fields_get(&follower->client->box->values, "directory");
    AUTO_PTR(error) error =
        stream_run(&follower->stream, (struct child_spec){.argv = &argv, .dir = dir});
    if (error)
        disconnect(follower);
    else
        acknowledge(follower);
}

static void take(struct follower *follower, const char *text, size_t length)
{
    struct buf *tail = &follower->tail;
    follower->bytes += (int64_t)length;
    follower->pause_ms = PAUSE_MIN_MS;
    buf_add(tail, text, length);
    buf_drop(tail, tail->length - MIN_OF(tail->length, strlen(SSH_SILENCE)));
}

void follower_read(struct follower *follower, int wait_ms, struct buf *data)
{
    if (follower->stream.fd < 0) {
        if (is_silent(follower) || !deadline_passed(follower->next)) {
            clock_sleep_ms(wait_ms);
            return;
        }
        follower_reconnect(follower);
        return;
    }
    size_t before = data->length;
    if (!stream_read(&follower->stream, wait_ms, data)) {
        AUTO_FREE char *complaint = stream_describe_end(&follower->stream, "ssh");
        follower->met_other_server = ssh_client_met_other_key(complaint);
        disconnect(follower);
        return;
    }
    if (data->length > before)
        take(follower, data->data + before, data->length - before);
    if (!is_silent(follower) && (data->length > before || deadline_passed(follower->next)))
        acknowledge(follower);
}

void follower_free(struct follower *follower)
{
    stream_close(&follower->stream, SIGKILL);
    buf_free(&follower->tail);
    free(TAKE(follower->token));
}
