/* The one way to fail: a function returns NULL, or an error that its caller now owns. */
#pragma once

#include "util/mem.h"

/* The values are the program's exit status. */
enum error_kind {
    ERROR_FAILED = 1,     /* the work failed or is incomplete */
    ERROR_INPUT = 2,      /* bad usage or input */
    ERROR_REGRESSION = 3, /* a verdict is "slower", and the user asked to fail on that */
    ERROR_GOOD_NEWS = 4,  /* `pgboot watch` has told of an improvement, and of no regression */
};

/* What a caller may decide on. No decision depends on the words of a message. */
enum error_reason {
    REASON_OTHER,
    REASON_SETTING_REFUSED, /* the kernel or a server lacks a setting, or refuses its value */
    REASON_UNREACHABLE,     /* a server or a management controller does not answer */
    REASON_HOST_RESOURCES,  /* this host lacks memory, disk space or a toolchain, or its disk failed
                             */
};

struct error {
    enum error_kind kind;
    enum error_reason reason;
    int errnum;    /* errno for error_system(), otherwise 0 */
    char *message; /* names the thing, the cause and the next step */
};

#define ERROR_MAKER PRINTF_LIKE(1, 2) __attribute__((returns_nonnull, warn_unused_result))
struct error *error_failed(const char *format, ...) ERROR_MAKER;
struct error *error_input(const char *format, ...) ERROR_MAKER;
/* Like error_failed(), with ": " and the text of errno added. */
struct error *error_system(const char *format, ...) ERROR_MAKER;

/* Puts "context: " before the message. Returns its argument, which may be NULL. */
struct error *error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Makes it an ERROR_INPUT. Returns its argument, which may be NULL. */
struct error *error_as_input(struct error *error);

/* Sets the reason. Returns its argument, which may be NULL. */
struct error *error_because(enum error_reason reason, struct error *error);

/* Lets a step fail. `why` tells the reader why that is harmless. */
void error_ignore(struct error *error, const char *why);
/* For an error that has been handled. Accepts NULL. */
void error_free(struct error *error);
DEFINE_AUTO_PTR(error)

/* Returns the error of a call, if there is one, from the current function. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        struct error *try_error = (call);                                                          \
        if (try_error)                                                                             \
            return try_error;                                                                      \
    } while (0)
