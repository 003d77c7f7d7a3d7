/* Bounds-checked access to a 64-bit ELF file in memory, which may be damaged or truncated. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

/* Borrows data. */
struct elf {
    const char *data;
    size_t length;
    Elf64_Ehdr header;
};

/* False unless the data starts with an ELF header. The caller checks its class and machine. */
bool elf_open(struct elf *elf, const void *data, size_t length);
/* EM_NONE unless the file is 64-bit and little-endian. */
uint16_t elf_machine(const struct elf *elf);

/* These return NULL or false if there is no such item, or it lies outside the file. */
const char *elf_bytes(const struct elf *elf, uint64_t offset, uint64_t size);
const char *elf_string(const struct elf *elf, const Elf64_Shdr *table, uint64_t offset);
bool elf_segment(const struct elf *elf, size_t index, Elf64_Phdr *segment);
bool elf_section(const struct elf *elf, size_t index, Elf64_Shdr *section);
bool elf_symbol(const struct elf *elf, const Elf64_Shdr *table, size_t index, Elf64_Sym *symbol);

/* The GNU build id among these notes, in hex, or NULL. The caller frees it. */
char *elf_build_id(const char *notes, size_t length);
