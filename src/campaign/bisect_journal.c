#include "campaign/bisect_journal.h"

#include "common/file.h"
#include "common/text.h"
#include "experiment/snapshot.h"
#include "results/campaign_file.h"

#include <stdlib.h>

#define HEADER "pgboot-bisect 1"

static struct error *read_journal(struct bisect_journal *journal)
{
    AUTO(buf) text = {0};
    TRY(file_read_text(journal->path, 64 << 20, &text));
    char *cursor = text.data;
    if (!cursor || !text_equal(text_next_line(&cursor), HEADER))
        return error_input("%s:1: this pgboot knows only \"" HEADER "\"", journal->path);
    size_t number = 2;
    for (const char *line; (line = text_next_line(&cursor)); number++) {
        struct fields *row = number == 2 ? &journal->question : rows_add(&journal->steps);
        TRY(error_wrap(fields_decode(row, line), "%s:%zu", journal->path, number));
    }
    return NULL;
}

struct error *bisect_journal_open(struct bisect_journal *journal, const char *folder,
                                  const struct fields *question)
{
    journal->path = path_resolve(folder, BISECT_FILE);
    AUTO_FREE char *campaign = path_resolve(folder, CAMPAIGN_FILE);
    if (!file_exists(campaign)) {
        fields_merge(&journal->question, question);
        return NULL;
    }
    if (!file_exists(journal->path))
        return error_input("%s holds a campaign of `pgboot run`; use a new folder", folder);
    TRY(read_journal(journal));
    AUTO(strings) changes = {0};
    snapshot_compare_fields(&journal->question, question, &changes);
    if (changes.count)
        return error_input("%s holds another bisection (%s); use a new folder", folder,
                           changes.items[0]);
    return NULL;
}

struct error *bisect_journal_save(const struct bisect_journal *journal)
{
    AUTO(buf) text = {0};
    buf_add_text(&text, HEADER "\n");
    fields_encode(&journal->question, &text);
    for (size_t i = 0; i < journal->steps.count; i++) {
        buf_add_char(&text, '\n');
        fields_encode(&journal->steps.items[i], &text);
    }
    buf_add_char(&text, '\n');
    return file_replace(journal->path, text.data, text.length);
}

void bisect_journal_free(struct bisect_journal *journal)
{
    free(journal->path);
    fields_free(&journal->question);
    rows_free(&journal->steps);
}
