#include "results/pgbench.h"

#include <string.h>

bool pgbench_recognize(const char *text)
{
    return strstr(text, "tps = ");
}

struct error *pgbench_read(const struct foreign *file, char *text)
{
    (void)text;
    return error_input("%s: pgbench's output cannot be read yet", file->path);
}
