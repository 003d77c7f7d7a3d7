/* Prints the table of docs/watch.md. Usage: watch_trials YEARS */
#include "tests/unit/watched_years.h"
#include "util/text.h"

#include <stdio.h>

static const struct watched_year years[] = {
    {"no change", 1, 5, .noise = 0.02},
    {"no change, 6 configurations", 6, 5, .noise = 0.02},
    {"no change, 3 boots", 1, 3, .noise = 0.02},
    {"no change, 5% outliers", 1, 5, .noise = 0.02, .outliers = 0.05},
    {"5% step", 1, 5, .noise = 0.02, .step = -0.05},
    {"5% step in one of 6 configurations", 6, 5, .noise = 0.02, .step = -0.05},
    {"3% step", 1, 5, .noise = 0.02, .step = -0.03},
    {"5% step, 5% outliers", 1, 5, .noise = 0.02, .outliers = 0.05, .step = -0.05},
    {"0.2% lost in every week", 1, 5, .noise = 0.02, .creep = -0.002},
};

int main(int argc, char **argv)
{
    int64_t trials = 0;
    if (argc != 2 || !text_to_int(argv[1], &trials) || trials < 1) {
        fputs("usage: watch_trials YEARS\n", stderr);
        return 2;
    }
    puts("| case | any mail | step told in its week | a further mail | boots a week |");
    puts("|---|--:|--:|--:|--:|");
    FOR_EACH (year, years, COUNT_OF(years)) {
        struct watched_rates rates = watched_years_run(year, (int)trials);
        printf("| %s | %.1f%%", year->name, 100 * rates.any_mail);
        if (year->creep != 0)
            printf(", in week %.0f", rates.first_week);
        if (year->step != 0)
            printf(" | %.1f%% | %.1f%%", 100 * rates.told_at_once, 100 * rates.other_mail);
        else
            printf(" | |");
        printf(" | %.0f |\n", rates.boots);
        fflush(stdout);
    }
    return 0;
}
