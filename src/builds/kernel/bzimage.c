/* x86's bzImage: a setup header, and a compressed ELF file. */
#include "builds/kernel/image_format.h"

#include "builds/unpack.h"
#include "util/elf.h"
#include "util/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Offsets in the setup header; see Documentation/arch/x86/boot.rst in Linux. */
enum {
    SETUP_SECTS = 0x1f1,
    SYSSIZE = 0x1f4, /* 32 bits from protocol 2.04 */
    HEADER_MAGIC = 0x202,
    PROTOCOL = 0x206,
    KERNEL_VERSION = 0x20e,
    XLOADFLAGS = 0x236,     /* from 2.12 */
    PAYLOAD_OFFSET = 0x248, /* from 2.08 */
    PAYLOAD_LENGTH = 0x24c,
    HEADER_END = 0x250,
};

#define SECTOR 512
#define XLF_KERNEL_64 1
#define LZO_MAGIC "\x89LZO"

static bool has_header(const struct buf *data)
{
    return data->length >= HEADER_END && image_has_at(data, HEADER_MAGIC, "HdrS");
}

/* The header's version string: "RELEASE (USER@HOST) #1 ...". */
static const char *header_version(const struct buf *data, size_t setup_size)
{
    size_t offset = image_number_at(data, KERNEL_VERSION, 2) + SECTOR;
    return offset > SECTOR && offset < setup_size ? data->data + offset : "";
}

/* Leaves plain empty if this host cannot decompress the payload. */
static struct error *read_payload(const struct buf *data, size_t setup_size, struct buf *plain)
{
    size_t start = 0;
    size_t length = 0;
    if (image_number_at(data, PROTOCOL, 2) >= 0x208) {
        start = setup_size + image_number_at(data, PAYLOAD_OFFSET, 4);
        length = image_number_at(data, PAYLOAD_LENGTH, 4);
    } else {
        const char *gzip = image_search(data, setup_size, GZIP_MAGIC);
        start = gzip ? (size_t)(gzip - data->data) : data->length;
        length = data->length - start;
    }
    if (length <= 4 || start + length > data->length)
        return error_input("the image is damaged or truncated: its payload is missing");
    if (image_has_at(data, start, LZO_MAGIC) && !unpack_reads_lzo())
        return NULL;
    /* kbuild appends the uncompressed size to every format but gzip, which already ends with it. */
    if (!image_has_at(data, start, GZIP_MAGIC))
        length -= 4;
    return error_wrap(unpack_data(data->data + start, length, IMAGE_MAX_PLAIN, plain),
                      "the image is damaged or truncated");
}

static bool is_64_bit(const struct buf *data, const struct buf *plain)
{
    if (image_number_at(data, PROTOCOL, 2) >= 0x20c)
        return image_number_at(data, XLOADFLAGS, 2) & XLF_KERNEL_64;
    /* Older headers have no such flag, so look for the NUL-padded machine name of uname(). */
    static const char machine[IMAGE_MAX_RELEASE + 1] = "x86_64";
    return !plain->length || memmem(plain->data, plain->length, machine, sizeof(machine));
}

/* The payload is an ELF file since Linux 2.6.26. */
static char *read_build_id(const struct buf *plain)
{
    struct elf elf;
    if (!plain->length || !elf_open(&elf, plain->data, plain->length) ||
        elf_machine(&elf) != EM_X86_64)
        return NULL;
    Elf64_Phdr segment;
    for (size_t i = 0; elf_segment(&elf, i, &segment); i++) {
        const char *notes = elf_bytes(&elf, segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_NOTE && notes)
            return elf_build_id(notes, segment.p_filesz);
    }
    return NULL;
}

static size_t setup_size_of(const struct buf *data)
{
    size_t sectors = image_number_at(data, SETUP_SECTS, 1);
    return ((sectors ? sectors : 4) + 1) * SECTOR;
}

static struct error *open_image(const struct buf *data, struct opened_image *opened)
{
    size_t setup_size = setup_size_of(data);
    /* syssize counts units of 16 bytes, rounded up. */
    size_t units =
        image_number_at(data, PROTOCOL, 2) >= 0x204 ? image_number_at(data, SYSSIZE, 4) : 1;
    if (data->length + 15 < setup_size + 16 * MAX_OF(units, 1))
        return error_input("the image is truncated: it has %zu bytes of %zu", data->length,
                           setup_size + 16 * units);
    opened->version = header_version(data, setup_size);
    opened->release = image_read_release(opened->version);
    if (!opened->release)
        return error_input("its boot header has no valid kernel release");
    TRY(read_payload(data, setup_size, &opened->plain));
    if (!is_64_bit(data, &opened->plain))
        return error_input("Linux %s is built for 32-bit x86, and pgboot needs x86-64",
                           opened->release);
    opened->build_id = read_build_id(&opened->plain);
    return NULL;
}

const struct image_format bzimage_format = {ARCHITECTURE_X86_64, has_header, open_image};
