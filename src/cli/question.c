#include "cli/question.h"

#include "results/load.h"

struct error *question_answer(const struct call *call, const char *records, bool even_empty,
                              struct study *study, struct comparison *comparison)
{
    struct question question;
    TRY(question_read(&call->options, &question));
    question.even_empty = even_empty;
    TRY(load_study(&call->arguments, &(struct load_options){.boots = true, .records = records},
                   study));
    return comparison_make(study, &question, comparison);
}
