/* Prints the table of docs/bisect.md. Arguments: the number of trials, and part of a row name. */
#include "analysis/compare/counts.h"
#include "tests/unit/histories.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RELEASE .commits = 14000
#define LARGE RELEASE, .change = -0.3, .noise = 0.03
#define SMALL RELEASE, .change = -0.05, .noise = 0.02
#define EMULATED .change = -0.9, .noise = 0.4, .skewed = true
#define COUNTED .counted = true, .commits = 1000, .noise = COUNT_NOISE

static const struct search_case specs[] = {
    {"30% drop, 3% noise", LARGE},
    {"5% drop, 2% noise", SMALL},
    {"no change, 3% noise", RELEASE, .noise = 0.03},
    {"no change, 5% outliers", RELEASE, .noise = 0.03, .outliers = 0.05},
    {"30% gain, 3% noise", RELEASE, .change = 0.3, .noise = 0.03},
    {"10% unbuildable", LARGE, .broken = 0.1},
    {"10% unbuildable, 200 in a row", LARGE, .broken = 0.1, .run = 200},
    {"5% outliers", LARGE, .outliers = 0.05},
    {"5% drop, 2% noise, 5% outliers", SMALL, .outliers = 0.05},
    {"builds differ by 2%", LARGE, .build_noise = 0.02},
    {"slow in half of the boots", LARGE, .intermittent = true},
    {"1,000 merges", LARGE, .merges = true},
    {"1,000 merges, 10% unbuildable", LARGE, .merges = true, .broken = 0.1},
    {"1,000 merges, 10% unbuildable, consecutive", LARGE, .merges = true, .broken = 0.1,
     .run = 200},
    {"two drops of 15%, 2% noise", RELEASE, .change = -0.15, .second = -0.15, .noise = 0.02},
    {"two drops of 15%, 2% noise, 1,000 merges", RELEASE, .change = -0.15, .second = -0.15,
     .noise = 0.02, .merges = true},
    {"machine slows 10% every 30 boots", LARGE, .drift = -0.1},
    {"machine slows 15% at once", LARGE, .jump = -0.15},
    {"machine slows 30% at once", LARGE, .jump = -0.3},
    {"no change, machine slows 10% every 30 boots", RELEASE, .noise = 0.03, .drift = -0.1},
    {"1 commit, 90% drop, 40% skewed noise", .commits = 1, EMULATED},
    {"20 commits, 90% drop, 40% skewed noise", .commits = 20, EMULATED},
    {"20 commits, no change, 40% skewed noise", .commits = 20, .noise = 0.4, .skewed = true},
    {"counted: 1,000 commits, 0.5% more", COUNTED, .change = 0.005},
    {"counted: the same, 70 merges", COUNTED, .change = 0.005, .merges = true},
    {"counted: the same, 10% unbuildable", COUNTED, .change = 0.005, .broken = 0.1},
    {"counted: 0.5% and 2% more", COUNTED, .change = 0.005, .second = 0.02},
    {"counted: no change", COUNTED},
};

int main(int argc, char **argv)
{
    int trials = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
    puts(
        "| case | right | wrong | drift seen | boots | builds | plain, 1 boot | plain, median of 3 |\n"
        "|---|--:|--:|--:|--:|--:|--:|--:|");
    for (const struct search_case *spec = specs; spec < specs + COUNT_OF(specs); spec++) {
        if (argc > 2 && !strstr(spec->name, argv[2]))
            continue;
        struct search_rates rates = search_case_run(spec, trials);
        printf("| %s | %.1f%% | %.1f%% | %.1f%% | %.1f | %.1f |", spec->name, 100 * rates.right,
               100 * rates.wrong, 100 * rates.drifted, rates.boots, rates.builds);
        for (size_t boots = 1; boots <= 3; boots += 2)
            if (spec->merges)
                printf(" |");
            else
                printf(" %.1f%% |", 100 * search_case_git_bisect(spec, trials, boots));
        puts("");
        fflush(stdout);
    }
    return 0;
}
