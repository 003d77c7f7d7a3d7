/*
 * arm64's Image (Documentation/arch/arm64/booting.rst in Linux). It cannot decompress itself, so
 * distributions ship it plain, gzipped, or inside a decompressor for UEFI ("zboot").
 */
#include "builds/kernel/image_format.h"

#include "builds/unpack.h"
#include "util/elf.h"

#include <string.h>
#include <zlib.h>

enum {
    FLAGS = 0x18,
    HEADER_MAGIC = 0x38,
    PE_OFFSET = 0x3c,
    HEADER_END = 0x40,

    ZBOOT_TYPE = 4,
    ZBOOT_PAYLOAD_OFFSET = 8,
    ZBOOT_PAYLOAD_LENGTH = 12,

    /* From the start of the PE header, and of each of its sections. */
    PE_MACHINE = 4,
    PE_SECTION_COUNT = 6,
    PE_OPTIONAL_LENGTH = 20,
    PE_OPTIONAL = 24,
    SECTION_DATA_LENGTH = 16,
    SECTION_DATA_OFFSET = 20,
    SECTION_END = 40,
};

#define FLAG_BIG_ENDIAN 1
#define PE_ARM64 0xaa64
#define SMALLEST_PAGE 4096
#define BANNER "Linux version "

static bool is_plain(const struct buf *data)
{
    return data->length >= HEADER_END && image_has_at(data, HEADER_MAGIC, "ARM\x64");
}

/* Where the header for UEFI is, or 0 if there is none. */
static size_t find_pe_header(const struct buf *data)
{
    if (data->length < HEADER_END || !image_has_at(data, 0, "MZ"))
        return 0;
    size_t at = image_number_at(data, PE_OFFSET, 4);
    return at + PE_OPTIONAL <= data->length && image_has_at(data, at, "PE") ? at : 0;
}

static bool is_zboot(const struct buf *data)
{
    size_t pe = find_pe_header(data);
    return pe && image_has_at(data, ZBOOT_TYPE, "zimg") &&
           image_number_at(data, pe + PE_MACHINE, 2) == PE_ARM64;
}

static bool is_gzipped(const struct buf *data)
{
    char start[HEADER_END];
    z_stream stream = {.next_in = (Bytef *)data->data,
                       .avail_in = (uInt)data->length,
                       .next_out = (Bytef *)start,
                       .avail_out = sizeof(start)};
    if (!image_has_at(data, 0, GZIP_MAGIC) || inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK)
        return false;
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return is_plain(&(struct buf){.data = start, .length = sizeof(start) - stream.avail_out});
}

static bool has_header(const struct buf *data)
{
    return is_plain(data) || is_zboot(data) || is_gzipped(data);
}

/* Only the header for UEFI says how long the file is. */
static struct error *check_length(const struct buf *data)
{
    size_t pe = find_pe_header(data);
    if (!pe)
        return NULL;
    size_t at = pe + PE_OPTIONAL + image_number_at(data, pe + PE_OPTIONAL_LENGTH, 2);
    size_t length = at + SECTION_END * image_number_at(data, pe + PE_SECTION_COUNT, 2);
    for (size_t end = MIN_OF(length, data->length); at + SECTION_END <= end; at += SECTION_END)
        length = MAX_OF(length, image_number_at(data, at + SECTION_DATA_OFFSET, 4) +
                                    image_number_at(data, at + SECTION_DATA_LENGTH, 4));
    if (length > data->length)
        return error_input("the image is truncated: it has %zu bytes of %zu", data->length, length);
    return NULL;
}

static struct error *unpack(const struct buf *data, struct buf *plain)
{
    size_t start = is_zboot(data) ? image_number_at(data, ZBOOT_PAYLOAD_OFFSET, 4) : 0;
    size_t length = is_zboot(data) ? image_number_at(data, ZBOOT_PAYLOAD_LENGTH, 4) : data->length;
    if (start + length > data->length)
        return error_input("the image is damaged or truncated: its payload is missing");
    TRY(error_wrap(unpack_data(data->data + start, length, IMAGE_MAX_PLAIN, plain),
                   "the image is damaged or truncated"));
    return is_plain(plain) ? check_length(plain)
                           : error_input("the image is damaged: its payload is not an arm64 Image");
}

static char *read_release(const struct buf *plain)
{
    char *release = NULL;
    for (const char *at = plain->data;
         !release && (at = image_search(plain, (size_t)(at - plain->data) + 1, BANNER));)
        release = image_read_release(at + strlen(BANNER));
    return release;
}

/* Nothing points to the notes. The vDSOs have such a note too, on the page of their ELF header. */
static char *read_build_id(const struct buf *plain)
{
    const struct {
        Elf64_Nhdr header;
        char owner[4];
    } start = {{sizeof(start.owner), 20, NT_GNU_BUILD_ID}, "GNU"};
    const size_t length = sizeof(start) + start.header.n_descsz;
    const char *found = NULL;
    for (size_t at = 0; at + length <= plain->length; at += 4) {
        if (memcmp(plain->data + at, &start, sizeof(start)) != 0 ||
            image_has_at(plain, at - at % SMALLEST_PAGE, ELFMAG))
            continue;
        if (found)
            return NULL;
        found = plain->data + at;
    }
    return found ? elf_build_id(found, length) : NULL;
}

static struct error *open_image(const struct buf *data, struct opened_image *opened)
{
    TRY(unpack(data, &opened->plain));
    opened->boots_plain = true;
    opened->release = read_release(&opened->plain);
    if (!opened->release)
        return error_input("the image is damaged or truncated: it has no valid kernel release");
    if (image_number_at(&opened->plain, FLAGS, 1) & FLAG_BIG_ENDIAN)
        return error_input("Linux %s is big-endian, and pgboot's programs are not",
                           opened->release);
    opened->build_id = read_build_id(&opened->plain);
    return NULL;
}

const struct image_format arm64_image_format = {ARCHITECTURE_ARM64, has_header, open_image};
