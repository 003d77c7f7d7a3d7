#include "util/elf.h"

#include "util/buf.h"

#include <string.h>

const char *elf_bytes(const struct elf *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->length && size <= elf->length - offset ? elf->data + offset : NULL;
}

/* Copies the entry, because a table need not be aligned. */
static bool read_entry(const struct elf *elf, uint64_t table, size_t index, void *entry,
                       size_t size)
{
    const char *start = elf_bytes(elf, table, (index + 1) * size);
    if (start)
        memcpy(entry, start + index * size, size);
    return start;
}

bool elf_open(struct elf *elf, const void *data, size_t length)
{
    *elf = (struct elf){.data = data, .length = length};
    return read_entry(elf, 0, 0, &elf->header, sizeof(elf->header)) &&
           memcmp(elf->header.e_ident, ELFMAG, SELFMAG) == 0;
}

uint16_t elf_machine(const struct elf *elf)
{
    const unsigned char *ident = elf->header.e_ident;
    return ident[EI_CLASS] == ELFCLASS64 && ident[EI_DATA] == ELFDATA2LSB ? elf->header.e_machine
                                                                          : EM_NONE;
}

const char *elf_string(const struct elf *elf, const Elf64_Shdr *table, uint64_t offset)
{
    const char *strings = elf_bytes(elf, table->sh_offset, table->sh_size);
    bool valid = strings && offset < table->sh_size && strings[table->sh_size - 1] == '\0';
    return valid ? strings + offset : NULL;
}

bool elf_segment(const struct elf *elf, size_t index, Elf64_Phdr *segment)
{
    return index < elf->header.e_phnum &&
           read_entry(elf, elf->header.e_phoff, index, segment, sizeof(*segment));
}

bool elf_section(const struct elf *elf, size_t index, Elf64_Shdr *section)
{
    return index < elf->header.e_shnum &&
           read_entry(elf, elf->header.e_shoff, index, section, sizeof(*section));
}

bool elf_symbol(const struct elf *elf, const Elf64_Shdr *table, size_t index, Elf64_Sym *symbol)
{
    return index < table->sh_size / sizeof(*symbol) &&
           read_entry(elf, table->sh_offset, index, symbol, sizeof(*symbol));
}

char *elf_build_id(const char *notes, size_t length)
{
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof(note) <= length;) {
        memcpy(&note, notes + at, sizeof(note));
        size_t name = at + sizeof(note);
        size_t value = name + ((size_t)note.n_namesz + 3) / 4 * 4;
        at = value + ((size_t)note.n_descsz + 3) / 4 * 4;
        if (at > length || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
            memcmp(notes + name, "GNU", sizeof("GNU")) != 0 || !note.n_descsz)
            continue;
        AUTO(buf) hex = {0};
        for (size_t i = 0; i < note.n_descsz; i++)
            buf_printf(&hex, "%02x", (unsigned char)notes[value + i]);
        return buf_take(&hex);
    }
    return NULL;
}
