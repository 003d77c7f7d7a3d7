#include "cli/compare_options.h"

#include "bundle/open.h"

struct error *compare_options_load(const struct call *call, const struct strings *paths,
                                   const char *records, struct result_set *results)
{
    struct result_options options = {
        .boots = true, .records = records, .encoding = call_encoding(call)};
    return bundle_load_results(paths, &options, results);
}

struct error *compare_options_apply(const struct call *call, const char *records, bool allow_empty,
                                    struct result_set *results, struct comparison *comparison)
{
    struct compare_options options;
    TRY(compare_options_read(&call->options, &options));
    options.allow_empty = allow_empty;
    TRY(compare_options_load(call, &call->arguments, records, results));
    return comparison_make(results, &options, comparison);
}
