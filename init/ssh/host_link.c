#include "init/ssh/host_link.h"

#include "format/ssh_link.h"
#include "init/base/watchdog.h"
#include "init/ssh/dropbear.h"
#include "init/ssh/network.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* For the last packets of an exchange to cross the world, and be acknowledged. */
#define SETTLE_MS 600
#define TICK_MS 1000

static struct {
    struct fields config; /* empty in a boot without SSH */
    int listener;
    int client;
    struct buf requests; /* an incomplete line from the client */
    struct buf text;
    int64_t sent;     /* to this client; -1 until it has said where to begin */
    int64_t received; /* by the host */
    bool silent;
    struct deadline run_limit;
    struct deadline patience;
    bool told_to_end;
    enum shutdown_kind end;
} host = {.listener = -1, .client = -1, .end = SHUTDOWN_REBOOT};

static void renew_patience(int64_t more_ms)
{
    host.patience = deadline_in_ms(more_ms + fields_get_int(&host.config, "return_after_ms", 0));
}

bool host_link_is_open(void)
{
    return host.config.count;
}

void host_link_open(void)
{
    AUTO_FREE char *line = file_read_value(SSH_CONFIG);
    error_ignore(line ? fields_decode(&host.config, line) : NULL, "its version is checked next");
    if (!fields_equal(&host.config, "version", SSH_LINK_VERSION)) {
        fields_free(&host.config);
        return;
    }
    /* An archive has no private files, and this one has the host key. */
    chmod(SSH_DIR, 0700);
    renew_patience(0);
    dropbear_start(&host.config);
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SSH_SOCKET};
    host.listener = socket(AF_UNIX, SOCK_STREAM, 0);
    fcntl(host.listener, F_SETFD, FD_CLOEXEC);
    if (bind(host.listener, (struct sockaddr *)&address, sizeof(address)) != 0 ||
        listen(host.listener, 4) != 0)
        auto_close(&host.listener);
}

void host_link_add_facts(struct fields *facts)
{
    if (host_link_is_open())
        fields_set(facts, "boot.began", fields_get_or(&host.config, "began", ""));
}

static bool has_unsent(void)
{
    return host.client >= 0 && host.sent >= 0 && (size_t)host.sent < host.text.length;
}

static void send_text(void)
{
    if (!has_unsent())
        return;
    ssize_t length = send(host.client, host.text.data + host.sent,
                          host.text.length - (size_t)host.sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (length >= 0)
        host.sent += length;
    else if (errno != EAGAIN && errno != EINTR)
        auto_close(&host.client);
}

static void take_request(const char *line)
{
    AUTO(strings) words = strings_of_split(line, " ");
    int64_t bytes = 0;
    if (text_equal(line, SSH_REBOOT) || text_equal(line, SSH_KEXEC)) {
        host.told_to_end = true;
        host.end = text_equal(line, SSH_KEXEC) ? SHUTDOWN_KEXEC : SHUTDOWN_REBOOT;
    } else if (words.count == 3 && text_equal(words.items[0], SSH_HAVE) &&
               fields_equal(&host.config, "token", words.items[1]) &&
               text_to_int(words.items[2], &bytes)) {
        host.sent = MAX_OF(host.sent, bytes);
        host.received = bytes;
        renew_patience(0);
    } else {
        /* The host is already looking for the next boot. */
        auto_close(&host.client);
    }
}

static void read_requests(void)
{
    char piece[4096];
    ssize_t length = recv(host.client, piece, sizeof(piece), MSG_DONTWAIT);
    if (length > 0)
        buf_add(&host.requests, piece, (size_t)length);
    else if (length == 0 || (errno != EAGAIN && errno != EINTR))
        auto_close(&host.client);
    for (char *end; (end = strchr(buf_text(&host.requests), '\n'));) {
        *end = '\0';
        take_request(host.requests.data);
        buf_drop(&host.requests, (size_t)(end + 1 - host.requests.data));
    }
}

/* A new connection replaces the last one, which may be dead without our knowing. */
static void accept_client(void)
{
    auto_close(&host.client);
    host.client = accept(host.listener, NULL, NULL);
    host.sent = -1;
    buf_truncate(&host.requests, 0);
}

int host_link_poll(struct pollfd *other, int timeout_ms)
{
    if (!host_link_is_open() || host.silent)
        return poll(other, 1, timeout_ms);
    struct pollfd polls[] = {*other,
                             {.fd = host.client, .events = POLLIN | (has_unsent() ? POLLOUT : 0)},
                             {.fd = host.listener, .events = POLLIN}};
    poll(polls, COUNT_OF(polls), MIN_OF(timeout_ms, TICK_MS));
    if (polls[1].revents)
        read_requests();
    else if (polls[2].revents)
        accept_client();
    send_text();
    *other = polls[0];
    return other->revents != 0;
}

static void serve(int timeout_ms)
{
    host_link_poll(&(struct pollfd){.fd = -1}, MIN_OF(timeout_ms, watchdog_feed()));
}

static void settle(void)
{
    for (struct deadline end = deadline_in_ms(SETTLE_MS); !deadline_passed(end);)
        serve(deadline_left_ms(end, SETTLE_MS));
}

void host_link_write(const char *text)
{
    if (!host_link_is_open())
        return;
    if (host.silent) {
        host.silent = false;
        error_ignore(network_add_address(&host.config), "the machine then gives up on the host");
        /* If the connection was lost meanwhile, the host looks again only at the run's limit. */
        renew_patience(deadline_left_ms(host.run_limit, INT32_MAX));
    }
    buf_add_text(&host.text, text);
    serve(0);
}

const char *host_link_stop_cause(void)
{
    if (!host_link_is_open() || host.silent)
        return NULL;
    if (host.told_to_end)
        return "was stopped by the host";
    return deadline_passed(host.patience) ? "has lost the host" : NULL;
}

void host_link_fall_silent(int64_t limit_ms)
{
    if (!host_link_is_open())
        return;
    while ((size_t)host.received < host.text.length && !host_link_stop_cause())
        serve(TICK_MS);
    host_link_write(SSH_SILENCE);
    settle();
    if (host_link_stop_cause())
        return;
    error_ignore(network_remove_address(&host.config), "it was added in the same way");
    host.silent = true;
    host.run_limit = deadline_in_ms(limit_ms);
}

void host_link_offer_kexec(void)
{
    if (host_link_is_open() && file_exists("/sys/kernel/kexec_loaded"))
        mkdir(SSH_NEXT_DIR, 0700);
}

static int64_t uploaded_bytes(void)
{
    AUTO(strings) files = {0};
    system_glob(&files, SSH_NEXT_DIR "/*");
    int64_t bytes = 0;
    struct stat info;
    for (size_t i = 0; i < files.count; i++)
        bytes += stat(files.items[i], &info) == 0 ? info.st_size : 0;
    return bytes;
}

enum shutdown_kind host_link_await_end(void)
{
    for (int64_t before = 0; !host_link_stop_cause();) {
        serve(TICK_MS);
        int64_t now = uploaded_bytes();
        if (now != before)
            renew_patience(0);
        before = now;
    }
    settle();
    return host.end;
}
