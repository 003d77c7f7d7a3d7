#include "box/box.h"

#include "box/qemu.h"
#include "common/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

static const struct key {
    const char *name;
    enum {
        WORD,
        CHOICE,
        COUNT,
        SIZE,
        DURATION
    } type;
    const char *otherwise;
    const char *choices;
} keys[] = {
    {"kind", CHOICE, "qemu", "qemu"},
    {"name", WORD, NULL, NULL},
    {"cpus", COUNT, "2", NULL},
    {"sockets", COUNT, NULL, NULL},
    {"threads_per_core", COUNT, NULL, NULL},
    {"numa_nodes", COUNT, NULL, NULL},
    {"memory", SIZE, NULL, NULL},
    {"disk", SIZE, NULL, NULL},
    {"wal_disk", SIZE, NULL, NULL},
    {"disk_bus", CHOICE, NULL, "virtio ide"},
    {"accelerator", CHOICE, "auto", "auto kvm tcg"},
    {"firmware", CHOICE, NULL, "bios uefi"},
    {"machine", WORD, NULL, NULL},
    {"cmdline", WORD, NULL, NULL},
    {"cpu_model", WORD, NULL, NULL},
    {"boot_timeout", DURATION, "2min", NULL},
};

static struct error *canonical(const struct key *key, const char *text, char **value)
{
    static const char *const expected[] = {
        [WORD] = "some text",
        [CHOICE] = "one of",
        [COUNT] = "a whole number from 1 to 4096",
        [SIZE] = "a size of 16MB or more, such as 4GB",
        [DURATION] = "a time such as 90s",
    };
    AUTO_FREE char *word = text_lower(xstrdup(text));
    int64_t number = 0;
    if (key->type == WORD && *text)
        *value = xstrdup(text);
    if (key->type == CHOICE && text_has_word(key->choices, word))
        *value = xstrdup(word);
    if (key->type == COUNT && text_to_int(text, &number) && number >= 1 && number <= 4096)
        *value = xformat("%" PRId64, number);
    if (key->type == SIZE && text_to_size(text, &number) && number >= 16 << 20)
        *value = text_from_size(number >> 20 << 20);
    if (key->type == DURATION && text_to_duration(text, &number) && number > 0)
        *value = text_from_duration(number);
    if (*value)
        return NULL;
    return error_input("%s takes %s%s%s, not \"%s\"", key->name, expected[key->type],
                       key->choices ? ": " : "", key->choices ? key->choices : "", text);
}

struct error *box_set(struct box *box, const char *section, const char *name, const char *value)
{
    if (!text_equal(section, "box"))
        return error_input("this line belongs under [box], the only section of a box file");
    AUTO_FREE char *lower = text_lower(xstrdup(name));
    int64_t version = 0;
    if (text_equal(lower, "version")) {
        bool known = text_to_int(value, &version) && version >= 1 && version <= BOX_VERSION;
        return known ? NULL : error_input("this pgboot does not know version %s", value);
    }
    AUTO(strings) names = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        strings_add(&names, keys[i].name);
        if (!text_equal(keys[i].name, lower))
            continue;
        if (fields_get(&box->values, lower))
            return error_input("%s is set twice", lower);
        AUTO_FREE char *text = NULL;
        TRY(canonical(&keys[i], value, &text));
        fields_set(&box->values, lower, text);
        return NULL;
    }
    AUTO_FREE char *hint = text_suggest(lower, &names);
    return error_input("unknown key \"%s\"%s", name, hint);
}

void box_default(struct box *box, const char *name, const char *value)
{
    if (!fields_get(&box->values, name))
        fields_set(&box->values, name, value);
}

void box_complete(struct box *box, const char *oldest_kernel)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].otherwise)
            box_default(box, keys[i].name, keys[i].otherwise);
    box_default(box, "name", fields_get(&box->values, "kind"));
    qemu_complete(box, oldest_kernel);
}

void box_check(const struct box *box, const char *oldest_kernel, struct strings *problems)
{
    qemu_check(box, oldest_kernel, problems);
}

int box_cpus(const struct box *box)
{
    return (int)fields_get_int(&box->values, "cpus", 2);
}

int64_t box_size(const struct box *box, const char *name)
{
    int64_t bytes = 0;
    return text_to_size(fields_get_or(&box->values, name, ""), &bytes) ? bytes : 0;
}

void box_free(struct box *box)
{
    fields_free(&box->values);
}

struct error *box_start(const struct box *box, const struct launch *launch, struct session *session)
{
    return qemu_start(box, launch, session);
}

struct error *box_outcome(struct session *session)
{
    return qemu_outcome(session);
}

const char *box_cmdline(const struct box *box)
{
    return fields_get(&box->values, "cmdline");
}

void session_free(struct session *session)
{
    auto_close(&session->fd);
    child_stop(&session->child, SIGKILL, 0);
    free(TAKE(session->log));
}
