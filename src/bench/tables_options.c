#include "bench/tables_options.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

struct error *tables_options_check(const struct tables_options *options)
{
    const char *steps = options->steps;
    if (steps && (!strpbrk(steps, "dtgGvpf") || steps[strspn(steps, "dtgGvpf ")]))
        return error_input("-I %s: the steps are d (drop), t (create), g (generate here), G "
                           "(generate in the server), v (vacuum), p (primary keys) and f (foreign "
                           "keys)",
                           steps);
    /* A teller's number is an int at any scale. */
    if (options->scale > INT32_MAX / 10)
        return error_input("-s must be at most %d", INT32_MAX / 10);
    if (options->fillfactor && (options->fillfactor < 10 || options->fillfactor > 100))
        return error_input("-F must be from 10 to 100, not %" PRId64, options->fillfactor);
    if (options->partitions < 0 || options->partitions > INT32_MAX)
        return error_input("--partitions must be from 0 to %d", INT32_MAX);
    const char *method = options->partition_method;
    if (method && strcasecmp(method, "range") != 0 && strcasecmp(method, "hash") != 0)
        return error_input("--partition-method must be range or hash, not \"%s\"", method);
    if (method && !options->partitions)
        return error_input("--partition-method needs --partitions");
    return NULL;
}
