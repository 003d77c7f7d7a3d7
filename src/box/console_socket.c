/* A console on a terminal server such as ser2net: plain TCP, or telnet (RFC 854). */
#include "box/console.h"

#include <arpa/telnet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

#define CONNECT_PATIENCE_S 10
/* With these a peer that has vanished is noticed after about 25 s. */
#define KEEPALIVE_IDLE_S 10
#define KEEPALIVE_INTERVAL_S 5
#define KEEPALIVE_PROBES 3

static void check(const struct box *box, struct strings *problems)
{
    box_require(box, "console.host", "a console over the network", problems);
    box_require(box, "console.port", "a console over the network", problems);
}

static int connect_to(const struct addrinfo *address)
{
    static const int options[][3] = {
        {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S},
        {IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S},
        {IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES},
    };
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (size_t i = 0; fd >= 0 && i < COUNT_OF(options); i++)
        setsockopt(fd, options[i][0], options[i][1], &options[i][2], sizeof(int));
    struct timeval patience = {.tv_sec = CONNECT_PATIENCE_S};
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) != 0 ||
                    connect(fd, address->ai_addr, address->ai_addrlen) != 0)) {
        auto_close(&fd);
        return -1;
    }
    return fd;
}

static struct error *open_socket(struct console_link *link)
{
    const char *host = fields_get(&link->box->values, "console.host");
    const char *port = fields_get(&link->box->values, "console.port");
    struct addrinfo *addresses = NULL;
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code != 0)
        return error_failed("cannot find %s: %s", host, gai_strerror(code));
    for (const struct addrinfo *each = addresses; each && link->stream.fd < 0; each = each->ai_next)
        link->stream.fd = connect_to(each);
    struct error *error =
        link->stream.fd < 0 ? error_system("cannot connect to %s, port %s", host, port) : NULL;
    freeaddrinfo(addresses);
    return error;
}

/* Besides these, the state is the command that awaits its option. */
enum {
    IN_DATA,
    IN_SUBOPTION,
    IN_SUBOPTION_AFTER_IAC,
};

/* Agrees to what makes the line transparent, and refuses all else. */
static void answer(struct console_link *link, int command, unsigned char option)
{
    bool agreed = option == TELOPT_BINARY || option == TELOPT_SGA ||
                  (option == TELOPT_ECHO && command == WILL);
    unsigned char reply[] = {IAC, command == WILL ? (agreed ? DO : DONT) : (agreed ? WILL : WONT),
                             option};
    if (command == WILL || command == DO)
        stream_write(&link->stream, reply, sizeof(reply));
}

/* Whether the byte is the console's own. */
static bool is_data(struct console_link *link, unsigned char c)
{
    int state = link->telnet;
    link->telnet = IN_DATA;
    if (state == IN_DATA && c == IAC)
        link->telnet = IAC;
    else if (state == IN_DATA || (state == IAC && c == IAC))
        return true;
    else if (state == IAC)
        link->telnet = c == SB ? IN_SUBOPTION : c >= WILL ? c : IN_DATA;
    else if (state == IN_SUBOPTION)
        link->telnet = c == IAC ? IN_SUBOPTION_AFTER_IAC : IN_SUBOPTION;
    else if (state == IN_SUBOPTION_AFTER_IAC)
        link->telnet = c == SE ? IN_DATA : IN_SUBOPTION;
    else
        answer(link, state, c);
    return false;
}

static void filter_telnet(struct console_link *link, struct buf *data)
{
    size_t kept = 0;
    for (size_t i = 0; i < data->length; i++)
        if (is_data(link, (unsigned char)data->data[i]))
            data->data[kept++] = data->data[i];
    buf_truncate(data, kept);
}

const struct console_kind tcp_console = {"tcp", check, open_socket, NULL};
const struct console_kind telnet_console = {"telnet", check, open_socket, filter_telnet};
