/*
 * known-load ROUNDS: each round is a new process, which lives for 20 ms of CPU time and spends them
 * in two static functions, in libc and in the kernel. So none is left when its samples are read.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static char block[1 << 18];

static APART void most_of_it(void)
{
    for (volatile int i = 0; i < 50000; i++) {
    }
}

static APART void some_of_it(void)
{
    for (volatile int i = 50000; i > 0; i--) {
    }
}

static APART void in_libc(void)
{
    void *(*volatile fill)(void *, int, size_t) = memset;
    for (int i = 0; i < 8; i++)
        fill(block, i, sizeof(block));
}

static APART void in_kernel(void)
{
    static int fd;
    fd = fd ? fd : open("/dev/urandom", O_RDONLY);
    if (read(fd, block, 1 << 15) < 0)
        exit(1);
}

static APART void spend(void (*work)(void), long ms)
{
    for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        work();
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        spend(most_of_it, 9);
        spend(some_of_it, 5);
        spend(in_libc, 3);
        spend(in_kernel, 3);
        exit(0);
    }
    int status = 0;
    for (long round = strtol(argv[1], NULL, 10); round > 0 && status == 0; round--) {
        if (fork() == 0)
            _exit(execv(argv[0], (char *[]){argv[0], NULL}));
        wait(&status);
    }
    return status != 0;
}
