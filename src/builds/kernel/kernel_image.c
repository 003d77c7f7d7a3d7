#include "builds/kernel/kernel_image.h"

#include "builds/kernel/image_format.h"
#include "builds/unpack.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CONFIG ((size_t)16 << 20)

static const struct image_format *const formats[] = {&bzimage_format, &arm64_image_format};

static const struct image_format *format_of(const struct buf *data)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->has_header(data))
            return formats[i];
    return NULL;
}

bool kernel_image_has_header(const struct buf *data)
{
    return format_of(data);
}

static struct error *refuse_other_file(const struct buf *data)
{
    static const struct {
        size_t offset;
        const char *magic;
        const char *what;
    } kinds[] = {
        {0, "\177ELF", "an ELF file; the kernel that boots is in arch/*/boot, not vmlinux"},
        {0x24, "\x18\x28\x6f\x01", "a kernel for 32-bit Arm"},
        {0x38, "RSC\x05", "a kernel for RISC-V"},
        {0, "\xed\xab\xee\xdb", "an RPM package; unpack it and import the directory"},
        {0, GZIP_MAGIC, "a gzip file"},
        {0, "\3757zXZ", "an xz file; `pgboot kernel build` takes source tarballs"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (image_has_at(data, kinds[i].offset, kinds[i].magic))
            return error_input("not an x86-64 bzImage or an arm64 Image but %s", kinds[i].what);
    return error_input("not an x86-64 bzImage or an arm64 Image: it has no Linux boot header");
}

/* The ")" that matches open, or with stop_at_comma the first top-level comma before it. */
static const char *group_end(const char *open, bool stop_at_comma)
{
    int depth = 0;
    for (const char *c = open; *c >= ' ' && *c <= '~'; c++) {
        depth += (*c == '(') - (*c == ')');
        if (depth == 0 || (stop_at_comma && depth == 1 && *c == ','))
            return c;
    }
    return NULL;
}

/* The banner is "Linux version RELEASE (USER@HOST) (COMPILER[, LINKER]) #1 ...". */
static char *read_compiler(const struct buf *plain, const char *release)
{
    AUTO_FREE char *start = xformat("Linux version %s (", release);
    const char *banner = image_search(plain, 0, start);
    const char *builder_end = banner ? group_end(banner + strlen(start) - 1, false) : NULL;
    const char *compiler = builder_end ? text_after(builder_end, ") (") : NULL;
    const char *end = compiler ? group_end(compiler - 1, true) : NULL;
    if (!end)
        return NULL;
    AUTO_FREE char *text = xstrndup(compiler, (size_t)(end - compiler));
    return xstrdup(text_trim(text));
}

/*
 * Puts together only what the payload confirms, so that the right kernel is never refused. Builder
 * and compiler come from its banner: the header lacks the compiler, and old Debian kernels name
 * another builder there. The rest, `uname -v`, comes from the header: since Linux 6.1 the payload
 * also has a banner with a provisional one, and Ubuntu appends text that /proc/version lacks.
 */
static char *read_banner(const struct buf *plain, const char *release, const char *header)
{
    AUTO_FREE char *start = xformat("Linux version %s (", release);
    const char *banner = image_search(plain, 0, start);
    const char *end = banner ? strstr(banner, ") #") : NULL;
    if (!end || memchr(banner, '\n', (size_t)(end - banner)))
        return NULL;
    const char *groups = banner + strlen(start) - 1;
    AUTO_FREE char *builder = xstrndup(groups, (size_t)(end + 1 - groups));
    /* Since Linux 2.6.20, /proc/version has a format string of its own. */
    AUTO_FREE char *format = xformat("%%s version %%s %s %%s", builder);
    if (!image_search(plain, 0, format) && image_search(plain, 0, "%s version %s ("))
        return NULL;
    const char *version = strstr(header, ") #");
    AUTO_FREE char *whole =
        xformat("Linux version %s %s%s", release, builder, version ? version + 1 : "");
    if (!image_search(plain, 0, whole))
        whole[end + 1 - banner] = '\0';
    return xstrdup(text_trim(whole));
}

static char *read_config(const struct buf *plain)
{
    const char *mark = image_search(plain, 0, "IKCFG_ST" GZIP_MAGIC);
    if (!mark)
        return NULL;
    size_t start = (size_t)(mark - plain->data) + strlen("IKCFG_ST");
    AUTO(buf) text = {0};
    AUTO_PTR(error) error =
        unpack_data(plain->data + start, plain->length - start, MAX_CONFIG, &text);
    return error ? NULL : buf_take(&text);
}

struct error *kernel_image_unpack(const struct buf *data, struct buf *plain)
{
    const struct image_format *format = format_of(data);
    AUTO(opened_image) opened = {0};
    TRY(format ? format->open(data, &opened) : refuse_other_file(data));
    buf_add(plain, buf_text(&opened.plain), opened.plain.length);
    return NULL;
}

struct error *kernel_image_parse(const struct buf *data, struct kernel_image *image)
{
    const struct image_format *format = format_of(data);
    if (!format)
        return refuse_other_file(data);
    AUTO(opened_image) opened = {0};
    TRY(format->open(data, &opened));
    const struct buf *plain = &opened.plain;
    image->architecture = format->architecture;
    image->release = TAKE(opened.release);
    image->compiler = read_compiler(plain, image->release);
    image->banner = read_banner(plain, image->release, opened.version ? opened.version : "");
    image->build_id = TAKE(opened.build_id);
    image->config = read_config(plain);
    const struct buf *bootable = opened.boots_plain ? plain : data;
    buf_add(&image->bootable, bootable->data, bootable->length);
    return NULL;
}

void kernel_image_free(struct kernel_image *image)
{
    free(image->release);
    free(image->compiler);
    free(image->banner);
    free(image->build_id);
    free(image->config);
    buf_free(&image->bootable);
    *image = (struct kernel_image){0};
}
