/* A results folder's small files, git's list of commits, and a console on its way to a log. */
#include "bisect/bisect_state.h"
#include "bisect/candidates.h"
#include "campaign/boot_filter.h"
#include "campaign/until_sure.h"
#include "format/rowfile.h"
#include "tests/fuzz/support.h"
#include "util/file.h"
#include "util/text.h"
#include "watch/git_source.h"
#include "watch/package_source.h"
#include "watch/watch_dir.h"

#include <stdlib.h>
#include <string.h>

/* An error must be ERROR_INPUT, and must name the file. */
static bool accepts(struct error *error, const char *folder)
{
    FUZZ_CHECK(!error || (error->kind == ERROR_INPUT && strstr(error->message, folder)));
    return fuzz_accepts(error);
}

static void check_same(const struct fields *a, const struct fields *b)
{
    FUZZ_CHECK(a->count == b->count);
    for (size_t i = 0; i < a->count; i++)
        FUZZ_CHECK(text_equal(a->items[i].name, b->items[i].name) &&
                   text_equal(a->items[i].value, b->items[i].value));
}

static void try_campaign(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file("run/" CAMPAIGN_FILE, data, size);
    AUTO(fields) head = {0};
    AUTO(rows) rows = {0};
    AUTO(artifacts) artifacts = {0};
    if (!accepts(campaign_file_read(path, &head, &rows), path) ||
        !accepts(artifacts_decode(&artifacts, &rows, path), path))
        return;
    FUZZ_CHECK(artifacts_are_built(&artifacts));
    artifacts_oldest_kernel(&artifacts);

    AUTO(rows) encoded = {0};
    AUTO(fields) head_again = {0};
    AUTO(rows) again = {0};
    artifacts_encode(&artifacts, &encoded);
    FUZZ_CHECK(fuzz_accepts(rowfile_write(path, CAMPAIGN_FILE, &head, &encoded)));
    FUZZ_CHECK(fuzz_accepts(campaign_file_read(path, &head_again, &again)));
    check_same(&head, &head_again);
    FUZZ_CHECK(again.count == rows.count);
    for (size_t i = 0; i < again.count; i++) {
        check_same(&again.items[i], &encoded.items[i]);
        /* Nothing is lost, but the flag may be spelt anew. */
        FOR_EACH_FIELD (field, &rows.items[i])
            FUZZ_CHECK(text_equal(field->name, "recipe") ||
                       fields_equal(&again.items[i], field->name,
                                    fields_get(&rows.items[i], field->name)));
    }
}

static void try_bisect(const uint8_t *data, size_t size)
{
    fuzz_file("bisect/" CAMPAIGN_FILE, "", 0);
    AUTO_FREE char *folder = path_parent(fuzz_file("bisect/" BISECT_FILE, data, size));
    AUTO(fields) options = {0};
    AUTO(bisect_state) state = {0};
    fields_set(&options, "by", "kernel");
    accepts(bisect_state_open(&state, folder, &options), folder);
}

static void try_until_sure(const uint8_t *data, size_t size)
{
    AUTO_FREE char *folder = path_parent(fuzz_file("sure/" UNTIL_SURE_FILE, data, size));
    AUTO(until_sure) request = {0};
    if (accepts(until_sure_open(&request, folder, NULL), folder))
        FUZZ_CHECK(request.wanted && fields_get_int(&request.arguments, "max-boots", 1) >= 1);
}

/* What the search relies on: each but the first has parents, and they come before it. */
static void try_commits(const uint8_t *data, size_t size)
{
    AUTO_FREE char *listing = fuzz_text(data, size);
    AUTO(candidates) candidates = {0};
    candidates_read_commits(&candidates, listing);
    for (size_t i = 0; i < candidates.count; i++) {
        FUZZ_CHECK((candidates.items[i].parent_count > 0) == (i > 0));
        for (size_t p = 0; p < candidates.items[i].parent_count; p++)
            FUZZ_CHECK(candidates.items[i].parents[p] < i);
    }
}

static void try_candidate(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file("watch/" ENTRY_FILE, data, size);
    AUTO(entry) entry = {0};
    if (!accepts(watch_dir_read_entry(path, &entry), path))
        return;
    FUZZ_CHECK(!strpbrk(entry.name, "/<\"&") && !strpbrk(entry.date, "<&"));
    entry_headline(&entry);
}

/* The names of tags, packages and releases. */
static void try_names(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = fuzz_text(data, size);
    AUTO(watch_history) history = {0};
    package_source_group(name);
    FUZZ_CHECK(!git_source_compare_tags(name, name) &&
               !package_source_compare_releases(name, name));
    FUZZ_CHECK(!*name || entry_is_valid_name(watch_history_add(&history, name)->name));
}

static struct error *expect_ours(void *filter, const struct record *record)
{
    FUZZ_CHECK(text_equal(record->boot, ((struct boot_filter *)filter)->boot));
    return NULL;
}

static struct error *ignore_text(void *context, const char *line)
{
    (void)context;
    (void)line;
    return NULL;
}

/* No other boot's record may reach the log with a valid checksum. */
static void try_boot_filter(const uint8_t *data, size_t size)
{
    AUTO(boot_filter) filter = {
        .launch = "6b2e366d7e98", .previous = "000000000001-00000001", .tolerated = 1};
    AUTO(buf) passed = {0};
    AUTO(scanner) reader = {.on_record = expect_ours, .on_text = ignore_text, .context = &filter};
    if (fuzz_accepts(boot_filter_feed(&filter, (const char *)data, size, &passed)))
        FUZZ_CHECK(fuzz_accepts(scanner_feed(&reader, buf_text(&passed), passed.length)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const parsers[])(const uint8_t *, size_t) = {
        try_campaign,    try_bisect,    try_until_sure, try_commits,
        try_boot_filter, try_candidate, try_names};
    if (size)
        parsers[(data[0] - (unsigned)'0') % COUNT_OF(parsers)](data + 1, size - 1);
    return 0;
}
