#include "builds/postgres/postgres_elf.h"

#include "model/architecture.h"
#include "util/elf.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LIBRARIES 1000
/* glibc's note is among the first few. */
#define MAX_NOTES_READ 4096

static uint64_t align_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* glibc's note of the oldest kernel that it starts on. */
static void read_notes(const char *notes, uint64_t size, uint64_t unit, struct postgres_elf *needs)
{
    struct {
        Elf64_Nhdr header;
        char owner[4];
        uint32_t system, major, minor, patch;
    } note;
    for (uint64_t at = 0; at + sizeof(note) <= size;) {
        memcpy(&note, notes + at, sizeof(note));
        if (note.header.n_type == NT_GNU_ABI_TAG && note.header.n_namesz == sizeof(note.owner) &&
            memcmp(note.owner, "GNU", sizeof(note.owner)) == 0 &&
            note.system == ELF_NOTE_OS_LINUX) {
            free(needs->min_kernel);
            needs->min_kernel = xformat("%u.%u.%u", note.major, note.minor, note.patch);
        }
        at += align_up(sizeof(note.header) + note.header.n_namesz, unit) +
              align_up(note.header.n_descsz, unit);
    }
}

struct error *postgres_elf_read(const struct buf *file, struct postgres_elf *needs)
{
    struct elf elf;
    if (!elf_open(&elf, file->data, file->length))
        return error_input("it is not an ELF program");
    if (elf_machine(&elf) != architecture_host()->elf_machine)
        return error_input("it is not for %s", architecture_host()->name);
    for (size_t i = 0; i < elf.header.e_phnum; i++) {
        Elf64_Phdr segment;
        const char *data = elf_segment(&elf, i, &segment)
                               ? elf_bytes(&elf, segment.p_offset, segment.p_filesz)
                               : NULL;
        if (!data)
            return error_input("it is truncated");
        if (segment.p_type == PT_INTERP && !needs->loader)
            needs->loader = xstrndup(data, strnlen(data, segment.p_filesz));
        else if (segment.p_type == PT_NOTE)
            read_notes(data, MIN_OF(segment.p_filesz, MAX_NOTES_READ), segment.p_align == 8 ? 8 : 4,
                       needs);
    }
    return NULL;
}

void postgres_elf_free(struct postgres_elf *needs)
{
    free(needs->loader);
    free(needs->min_kernel);
    *needs = (struct postgres_elf){0};
}

struct error *postgres_elf_parse_libraries(const char *listing, struct fields *libraries)
{
    AUTO(strings) lines = strings_of_split(listing, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *name = text_trim(lines.items[i]);
        char *arrow = strstr(name, " => ");
        if (!arrow)
            continue; /* the loader, or the vDSO */
        *arrow = '\0';
        char *path = arrow + strlen(" => ");
        char *address = strrchr(path, '(');
        if (!address || address == path)
            return error_input("it needs %s, which this host lacks", name);
        address[-1] = '\0';
        /* The name is used as a file name in the build. */
        const char *file = path_name(name);
        if (!file[strspn(file, ".")])
            return error_input("it needs \"%s\", which is not the name of a library", name);
        if (libraries->count >= MAX_LIBRARIES)
            return error_input("it needs more than the limit of %d libraries", MAX_LIBRARIES);
        fields_set(libraries, file, path);
    }
    return NULL;
}

void postgres_elf_move_paths(struct buf *file, const char *from, const char *to)
{
    char *end = file->data + file->length;
    for (char *at = file->data; (at = memmem(at, (size_t)(end - at), from, strlen(from)));) {
        AUTO_FREE char *moved = xformat("%s%s", to, at + strlen(from));
        size_t room = strlen(at);
        while (at + room < end && at[room] == '\0')
            room++;
        bool fits = strlen(moved) < room;
        if (fits)
            strncpy(at, moved, room);
        at += strlen(fits ? to : from);
    }
}
