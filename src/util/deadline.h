/* Deadlines: points in time on the monotonic clock, in microseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct deadline {
    int64_t at_us;
};

#define DEADLINE_NEVER ((struct deadline){INT64_MAX})

int64_t clock_now_us(void);
/* The processor's finest counter, as a source of jitter. */
uint64_t clock_cycles(void);
/* Sleeps, but returns early on a signal. */
void clock_sleep_ms(int64_t ms);

struct deadline deadline_in_ms(int64_t ms);
bool deadline_passed(struct deadline deadline);
/* The time left, rounded up and cut to at_most_ms: a timeout for poll(). */
int deadline_left_ms(struct deadline deadline, int at_most_ms);
