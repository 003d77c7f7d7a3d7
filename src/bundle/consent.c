#include "bundle/consent.h"

#include "bundle/readme.h"
#include "host/notice.h"
#include "host/shell_word.h"
#include "util/file.h"
#include "util/printable.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct error *link_need(const char *folder, const char *assignment, struct strings *needs)
{
    for (size_t i = 0; i < needs->count; i++) {
        const char *rest = text_after(assignment, needs->items[i]);
        if (!*needs->items[i] || !rest || *rest != '=')
            continue;
        AUTO_FREE char *target = realpath(rest + 1, NULL);
        AUTO_FREE char *link = path_resolve(folder, needs->items[i]);
        if (!target || symlink(target, link) != 0)
            return error_as_input(error_system("--with %s", assignment));
        *needs->items[i] = '\0';
        return NULL;
    }
    return error_input("--with %s: the bundle needs nothing of that name", assignment);
}

struct error *bundle_link_needs(const char *folder, const struct fields *head,
                                const struct strings *paths)
{
    AUTO(strings) needs = {0};
    FOR_EACH_FIELD (field, head) {
        if (!text_equal(field->name, BUNDLE_NEED))
            continue;
        /* A link inside another would be made in the user's own tree. */
        if (strchr(field->value, '/'))
            return error_input("the bundle needs \"%s\", which is no plain name", field->value);
        strings_add(&needs, field->value);
    }
    for (size_t i = 0; i < paths->count; i++)
        TRY(link_need(folder, paths->items[i], &needs));
    AUTO(buf) missing = {0};
    for (size_t i = 0; i < needs.count; i++) {
        AUTO_FREE char *word = shell_word(needs.items[i]);
        if (*needs.items[i])
            buf_printf(&missing, " --with %s=PATH", word);
    }
    if (!missing.length)
        return NULL;
    return error_input("the sender used files of their own that a light bundle leaves out; name "
                       "your copies with%s",
                       missing.data);
}

static void add_line(struct buf *text, const char *indent, const char *name, const char *value)
{
    AUTO_FREE char *line = xformat("%s = %s", name, value);
    AUTO_FREE char *printable = printable_line(line);
    buf_printf(text, "\n%s%s", indent, printable);
}

static void list_work(const struct experiment *experiment, struct buf *text)
{
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        if (!text_has_word("kernel postgres toolchain", axis->name))
            continue;
        enum section_kind kind =
            text_equal(axis->name, "kernel") ? SECTION_KERNEL : SECTION_POSTGRES;
        for (size_t i = 0; i < axis->values.count; i++) {
            const struct section *recipe =
                experiment_section(experiment, kind, axis->values.items[i]);
            if (*axis->values.items[i])
                add_line(text, "  ", axis->name, axis->values.items[i]);
            for (size_t line = 0; recipe && line < recipe->lines.count; line++)
                add_line(text, "      ", recipe->lines.items[line].name,
                         recipe->lines.items[line].value);
        }
    }
}

struct error *bundle_ask(const char *bundle, const struct experiment *experiment, bool agreed)
{
    AUTO(buf) work = {0};
    list_work(experiment, &work);
    notice("%s has no binaries. These would be taken from the cache, fetched or built:%s\n"
           "A build runs its source, its patches and the commands above on this host, with your "
           "rights.\nRead the patches with: tar -xOf FILE pgboot-bundle/objects/SHA256",
           bundle, buf_text(&work));
    if (agreed)
        return NULL;
    if (!isatty(STDIN_FILENO))
        return error_input("nothing was run; if you trust all of that, add --yes");
    return notice_confirm() ? NULL : error_failed("nothing was run");
}
