#include "init/counter/fixed_state.h"

#include "util/file.h"
#include "util/rng.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define RANDOM_PATH "/dev/urandom"
#define START_OF_2020 1577836800

static int feed_random_bytes(void *fifo, int socket)
{
    (void)socket;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct rng rng = {0};
    uint64_t words[512];
    do {
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = rng_next(&rng);
    } while (write(*(int *)fifo, words, sizeof(words)) > 0);
    return 1;
}

/* The kernel's own bytes depend on its version, its command line and the time of each interrupt. */
static struct error *replace_random_bytes(struct child *feeder)
{
    child_stop(feeder, SIGKILL, 1000);
    unlink(RANDOM_PATH);
    AUTO_CLOSE int fifo = mkfifo(RANDOM_PATH, 0644) ? -1 : open(RANDOM_PATH, O_RDWR | O_CLOEXEC);
    if (fifo < 0)
        return error_system("cannot replace " RANDOM_PATH);
    return child_fork(feeder, feed_random_bytes, &fifo, NULL);
}

struct error *fixed_state_restore(struct child *feeder)
{
    error_ignore(file_write("/proc/sys/kernel/randomize_va_space", "0", 1),
                 "a kernel without it has fixed addresses");
    TRY(replace_random_bytes(feeder));
    fixed_state_settle();
    if (clock_settime(CLOCK_REALTIME, &(struct timespec){START_OF_2020, 0}) != 0)
        return error_system("cannot set the clock");
    return NULL;
}

/* Idle time costs the host nothing. */
void fixed_state_settle(void)
{
    struct timespec end = {.tv_sec = (clock_now_us() / 1000 + FIXED_STATE_SETTLE_MS) / 1000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}
