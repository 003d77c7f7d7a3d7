/* musl has Arm's own memcpy() and memset() here, but its memcmp() goes byte by byte. */
#include <stddef.h>
#include <stdint.h>

/* The unit test gives it another name, so as to compare it with its C library's. */
#ifndef NAMED
#define NAMED(function) function
#endif

int NAMED(memcmp)(const void *left, const void *right, size_t length);

typedef uint64_t loose64 __attribute__((aligned(1), may_alias));

int NAMED(memcmp)(const void *left, const void *right, size_t length)
{
    const unsigned char *a = left;
    const unsigned char *b = right;
    size_t at = 0;
    while (at + 8 <= length && *(const loose64 *)(a + at) == *(const loose64 *)(b + at))
        at += 8;
    for (; at < length; at++)
        if (a[at] != b[at])
            return a[at] - b[at];
    return 0;
}
