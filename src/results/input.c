#include "results/input.h"

#include "common/deadline.h"
#include "common/interrupt.h"
#include "common/notice.h"
#include "common/serial.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>
#include <zlib.h>

#define IDLE_MS 200

struct input {
    const char *name;
    struct collector *collector;
    int fd;
    bool is_terminal;
    struct termios modes; /* to restore */
    enum {
        UNKNOWN,
        PLAIN,
        GZIP
    } kind;
    z_stream gzip;
    int gzip_state;
    unsigned char piece[1 << 16]; /* as it was read */
    unsigned char plain[1 << 16]; /* inflated */
};

static void input_free(struct input *input)
{
    if (input->is_terminal)
        tcsetattr(input->fd, TCSANOW, &input->modes);
    if (input->kind == GZIP)
        inflateEnd(&input->gzip);
    auto_close(&input->fd);
}

static struct error *set_up_terminal(struct input *input, int64_t baud)
{
    input->is_terminal = tcgetattr(input->fd, &input->modes) == 0;
    return input->is_terminal ? serial_make_raw(input->fd, input->name, baud) : NULL;
}

static struct error *take_gzip(struct input *input, size_t length)
{
    z_stream *stream = &input->gzip;
    stream->next_in = input->piece;
    stream->avail_in = (uInt)length;
    while (input->gzip_state != Z_DATA_ERROR && (stream->avail_in > 0 || stream->avail_out == 0)) {
        if (input->gzip_state == Z_STREAM_END && stream->avail_in == 0)
            break;
        if (input->gzip_state == Z_STREAM_END)
            inflateReset(stream);
        stream->next_out = input->plain;
        stream->avail_out = sizeof(input->plain);
        int state = inflate(stream, Z_NO_FLUSH);
        input->gzip_state = state >= Z_OK || state == Z_BUF_ERROR ? state : Z_DATA_ERROR;
        TRY(collector_feed(input->collector, input->name, input->plain,
                           sizeof(input->plain) - stream->avail_out));
    }
    return NULL;
}

static struct error *take(struct input *input, size_t length)
{
    const unsigned char *data = input->piece;
    if (input->kind == UNKNOWN) {
        bool magic = length >= 3 && data[0] == 0x1f && data[1] == 0x8b && data[2] == Z_DEFLATED;
        input->kind = magic && inflateInit2(&input->gzip, 16 + MAX_WBITS) == Z_OK ? GZIP : PLAIN;
    }
    if (input->kind == GZIP)
        return take_gzip(input, length);
    return collector_feed(input->collector, input->name, data, length);
}

/* At the end of a followed file: starts over if it was emptied or replaced. */
static void follow_rotation(struct input *input)
{
    struct stat now;
    struct stat ours;
    if (stat(input->name, &now) != 0 || fstat(input->fd, &ours) != 0 || !S_ISREG(now.st_mode))
        return;
    if (now.st_ino == ours.st_ino && now.st_size >= lseek(input->fd, 0, SEEK_CUR))
        return;
    AUTO_CLOSE int fresh = open(input->name, O_RDONLY | O_CLOEXEC);
    if (fresh >= 0)
        dup3(fresh, input->fd, O_CLOEXEC);
}

static struct error *read_all(struct input *input, const struct input_options *options)
{
    for (int patience_ms = 0; !interrupted();) {
        bool ready = poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, patience_ms) > 0;
        ssize_t length = ready ? read(input->fd, input->piece, sizeof(input->piece)) : -1;
        patience_ms = IDLE_MS;
        if (length > 0) {
            TRY(take(input, (size_t)length));
            continue;
        }
        /* A terminal whose other end has gone fails with EIO. */
        if (ready && (length == 0 ? !options->follow : errno == EIO && input->is_terminal))
            break;
        if (ready && length < 0 && errno != EINTR && errno != EAGAIN)
            return error_as_input(error_system("cannot read %s", input->name));
        TRY(collector_commit(input->collector));
        if (options->enough && options->enough(options->context))
            break;
        if (length == 0) {
            clock_sleep_ms(IDLE_MS);
            follow_rotation(input);
        }
    }
    return NULL;
}

struct error *input_collect(const char *path, const struct input_options *options,
                            struct collector *collector)
{
    bool standard = text_equal(path, "-");
    AUTO(input) input = {.name = standard ? "stdin" : path, .collector = collector};
    /* Not blocking: a serial port would wait for a carrier, and a FIFO for a writer. */
    input.fd =
        standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (input.fd < 0)
        return error_as_input(error_system("cannot open %s", path));
    TRY(set_up_terminal(&input, options->baud));
    TRY(read_all(&input, options));
    if (input.kind == GZIP && input.gzip_state != Z_STREAM_END)
        notice_warning("%s: the gzip data is cut short or damaged; it was read that far",
                       input.name);
    return collector_end_input(collector);
}
