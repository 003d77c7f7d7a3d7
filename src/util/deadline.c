#include "util/deadline.h"

#include <time.h>

int64_t clock_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void clock_sleep_ms(int64_t ms)
{
    nanosleep(&(struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000}, NULL);
}

struct deadline deadline_in_ms(int64_t ms)
{
    return ms < INT64_MAX / 2000 ? (struct deadline){clock_now_us() + ms * 1000} : DEADLINE_NEVER;
}

bool deadline_passed(struct deadline deadline)
{
    return clock_now_us() >= deadline.at_us;
}

int deadline_left_ms(struct deadline deadline, int at_most_ms)
{
    int64_t left_us = deadline.at_us - clock_now_us();
    if (left_us <= 0)
        return 0;
    return left_us / 1000 < at_most_ms ? (int)((left_us + 999) / 1000) : at_most_ms;
}

uint64_t clock_cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}
