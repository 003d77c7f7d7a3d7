#include "box/box.h"

#include "util/text.h"

static const struct box_kind *const kinds[] = {&qemu_kind, &pxe_kind, &lava_kind, &ssh_kind,
                                               &manual_kind};

const struct box_kind *box_kind(const struct box *box)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fields_equal(&box->values, "kind", kinds[i]->name))
            return kinds[i];
    return &qemu_kind;
}

void box_complete(struct box *box, const char *oldest_kernel)
{
    const struct box_kind *kind = box_kind(box);
    for (const struct box_key *key = box_keys; key->name; key++)
        if (key->default_value && (kind->key_groups & key->group))
            box_default(box, key->name, key->default_value);
    kind->complete(box, oldest_kernel);
    box_default(box, "name", kind->name);
}

void box_check(const struct box *box, const char *oldest_kernel, struct strings *problems)
{
    if (box->unusable)
        return;
    const struct box_kind *kind = box_kind(box);
    FOR_EACH_FIELD (field, &box->values) {
        const struct box_key *key = box_key_find(field->name);
        if ((kind->key_groups & key->group) || text_equal(key->name, "directory"))
            continue;
        /* Report only the first such key: usually the kind is what is wrong. */
        AUTO_FREE char *label = box_key_label(field->name);
        AUTO(strings) names = {0};
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (kinds[i]->start && (kinds[i]->key_groups & key->group))
                strings_add(&names, kinds[i]->name);
        AUTO_FREE char *list = strings_join(&names, " or ");
        strings_addf(problems, "%s is for a box of the kind %s, but this one has kind = %s", label,
                     list, kind->name);
        return;
    }
    if (fields_equal(&box->values, "firmware", "uefi") && kernel_is_before(oldest_kernel, "3.6"))
        strings_addf(problems, "Linux %s needs firmware = bios", oldest_kernel);
    if (fields_equal(&box->values, "firmware", "bios") && !box_architecture(box)->has_bios)
        strings_addf(problems, "%s has no BIOS; set firmware = uefi", box_architecture(box)->name);
    kind->check(box, oldest_kernel, problems);
}

void box_check_boot(const struct box *box, const char *release, const char *cmdline,
                    struct strings *problems)
{
    if (box_kind(box)->check_boot)
        box_kind(box)->check_boot(box, release, cmdline, problems);
}

bool box_is_virtual(const struct box *box)
{
    return box_kind(box)->is_virtual;
}
