#include "builds/kernel/modinfo.h"

#include "util/elf.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ENTRIES_BYTES (4 << 20)

static void read_entries(const char *entries, size_t size, struct modinfo *info)
{
    for (size_t at = 0; at < size; at += strnlen(entries + at, size - at) + 1) {
        AUTO_FREE char *entry = xstrndup(entries + at, strnlen(entries + at, size - at));
        const char *depends = text_after(entry, "depends=");
        const char *softdeps = text_after(entry, "softdep=");
        const char *magic = text_after(entry, "vermagic=");
        if (depends)
            strings_split(&info->depends, depends, ",");
        if (magic && !info->release)
            info->release = xstrndup(magic, strcspn(magic, " "));
        AUTO(strings) words = strings_of_split(softdeps ? softdeps : "", " ");
        for (size_t i = 0; i < words.count; i++)
            if (!text_ends_with(words.items[i], ":"))
                strings_add(&info->softdeps, words.items[i]);
    }
}

static bool is_signed(const struct buf *module)
{
    static const char mark[] = "~Module signature appended~\n";
    return module->length >= strlen(mark) &&
           text_equal(module->data + module->length - strlen(mark), mark);
}

struct error *modinfo_parse(const struct buf *module, struct modinfo *info)
{
    struct elf elf;
    if (!elf_open(&elf, module->data, module->length) ||
        !(info->architecture = architecture_of_elf(elf_machine(&elf))))
        return error_input("not a module for x86-64 or arm64");
    Elf64_Shdr names;
    Elf64_Shdr entries = {0};
    if (!elf_section(&elf, elf.header.e_shstrndx, &names))
        return error_input("the module is damaged or truncated");
    for (size_t i = 0; i < elf.header.e_shnum; i++) {
        Elf64_Shdr section;
        const char *name =
            elf_section(&elf, i, &section) ? elf_string(&elf, &names, section.sh_name) : NULL;
        if (!name)
            return error_input("the module is damaged or truncated");
        if (text_equal(name, ".debug_info"))
            info->strippable = !is_signed(module);
        if (text_equal(name, ".modinfo"))
            entries = section;
    }
    const char *text = elf_bytes(&elf, entries.sh_offset, entries.sh_size);
    if (!text || entries.sh_size > MAX_ENTRIES_BYTES)
        return error_input("the module's .modinfo is damaged, or exceeds the limit of 4MB");
    read_entries(text, entries.sh_size, info);
    return NULL;
}

void modinfo_free(struct modinfo *info)
{
    free(info->release);
    strings_free(&info->depends);
    strings_free(&info->softdeps);
    *info = (struct modinfo){0};
}
