#include "bundle/archive.h"

#include "format/rowfile.h"
#include "preflight/origin.h"
#include "store/campaign_file.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define TOP "pgboot-bundle/"
#define MANIFEST "bundle"
#define TAR_MAGIC "ustar"
#define TAR_MAGIC_AT 257
#define BLOCK_SIZE (1 << 16)
#define MAX_ENTRIES 100000
#define MAX_ENTRY_BYTES (INT64_C(1) << 30)
#define MAX_BYTES (INT64_C(32) << 30)
/* A small file may unpack to this much, and a larger one to so many times its size besides. */
#define FREE_BYTES (INT64_C(64) << 20)
#define MAX_RATIO 100

DEFINE_AUTO_PTR(archive)
DEFINE_AUTO_PTR(archive_entry)

static const char *cause_of(struct archive *archive)
{
    const char *text = archive_error_string(archive);
    return text ? text : "it is damaged or truncated";
}

static struct error *write_piece(void *writer, const void *data, size_t length)
{
    if (interrupted())
        return error_failed("interrupted");
    if (archive_write_data(writer, data, length) < 0)
        return error_failed("%s", cause_of(writer));
    return NULL;
}

/* Without an owner or a time, which would say something about the sender. */
static struct error *write_entry(struct archive *writer, const char *name, const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return error_system("cannot read %s", path);
    if (info.st_size > MAX_ENTRY_BYTES)
        return error_input("%s is larger than the limit of 1GB", path);
    AUTO_PTR(archive_entry) entry = archive_entry_new();
    AUTO_FREE char *inner = xformat(TOP "%s", name);
    archive_entry_set_pathname(entry, inner);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, info.st_size);
    if (archive_write_header(writer, entry) != ARCHIVE_OK)
        return error_failed("%s", cause_of(writer));
    return file_stream(path, write_piece, writer);
}

static struct error *write_entries(const char *path, const char *manifest,
                                   const struct fields *files)
{
    AUTO_PTR(archive) writer = archive_write_new();
    archive_write_set_format_ustar(writer);
    archive_write_add_filter_gzip(writer);
    /* Most of a full bundle is compressed already. */
    archive_write_set_options(writer, "gzip:compression-level=1,gzip:!timestamp");
    if (archive_write_open_filename(writer, path) != ARCHIVE_OK)
        return error_failed("%s", cause_of(writer));
    TRY(write_entry(writer, MANIFEST, manifest));
    FOR_EACH_FIELD (file, files)
        TRY(write_entry(writer, file->name, file->value));
    return archive_write_close(writer) == ARCHIVE_OK ? NULL : error_failed("%s", cause_of(writer));
}

struct error *bundle_archive_write(const char *path, const struct fields *head,
                                   const struct fields *files, const char *work_dir)
{
    if (files->count >= MAX_ENTRIES)
        return error_input("the bundle would have more than the limit of %d files", MAX_ENTRIES);
    AUTO(rows) listed = {0};
    FOR_EACH_FIELD (file, files) {
        struct digest digest;
        TRY(sha256_of_file(file->value, &digest));
        if (text_after(file->name, "objects/") && !text_equal(path_name(file->name), digest.hex))
            return error_input("%s is damaged", file->value);
        struct fields *row = rows_add(&listed);
        fields_set(row, "name", file->name);
        fields_set(row, "sha256", digest.hex);
    }
    AUTO_FREE char *manifest = path_resolve(work_dir, MANIFEST);
    TRY(rowfile_write(manifest, MANIFEST, head, &listed));
    AUTO_FREE char *draft = xformat("%s.%d.tmp", path, (int)getpid());
    struct error *error =
        error_wrap(write_entries(draft, manifest, files), "cannot write %s", path);
    if (!error && rename(draft, path) != 0)
        error = error_system("cannot write %s", path);
    if (error)
        unlink(draft);
    return error;
}

/* By its first block alone, so that a truncated bundle is called one. */
bool bundle_archive_is(const char *path)
{
    AUTO_PTR(error) irregular = file_require_regular(path);
    gzFile file = irregular ? NULL : gzopen(path, "rbe");
    char start[TAR_MAGIC_AT + sizeof(TAR_MAGIC)] = "";
    if (file) {
        gzread(file, start, sizeof(start) - 1);
        gzclose(file);
    }
    return text_equal(start + TAR_MAGIC_AT, TAR_MAGIC) && strlen(start) < TAR_MAGIC_AT;
}

static bool is_bundle_name(const char *name)
{
    const char *object = text_after(name, "objects/");
    const char *log = text_after(name, "logs/");
    if (object)
        return origin_is_hash(object);
    if (log)
        return text_equal(log + strspn(log, "0123456789"), ".log");
    return text_has_word(MANIFEST " " BUNDLE_README " " EXPERIMENT_FILE " " CAMPAIGN_FILE, name);
}

struct bundle_reader {
    struct archive *archive;
    const char *folder;
    int64_t limit;
    int64_t bytes;
    struct fields hashes; /* by name */
};

static void bundle_reader_free(struct bundle_reader *reader)
{
    archive_free(reader->archive);
    fields_free(&reader->hashes);
}

static struct error *unpack_contents(struct bundle_reader *reader, const char *name)
{
    AUTO_FREE char *path = path_resolve(reader->folder, name);
    AUTO_FREE char *parent = path_parent(path);
    TRY(dir_create(parent));
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == EEXIST ? error_input("it has %s twice", name)
                               : error_system("cannot write %s", path);
    struct sha256 hash = sha256_start();
    char block[BLOCK_SIZE];
    for (la_ssize_t length; (length = archive_read_data(reader->archive, block, BLOCK_SIZE));) {
        if (length < 0)
            return error_input("%s", cause_of(reader->archive));
        sha256_add(&hash, block, (size_t)length);
        TRY(fd_write(fd, path, block, (size_t)length));
    }
    fields_add(&reader->hashes, name, sha256_finish(&hash).hex);
    return NULL;
}

static struct error *unpack_entry(struct bundle_reader *reader, struct archive_entry *entry)
{
    const char *whole = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    const char *name = text_after(whole, TOP);
    int64_t size = archive_entry_size(entry);
    bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    if (is_folder && name && !size && (!*name || text_has_word("objects/ logs/", name)))
        return NULL;
    if (!is_folder && (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)))
        return error_input("its entry %.200s is a link, or not a regular file", whole);
    if (is_folder || !name || !is_bundle_name(name))
        return error_input("its entry %.200s does not belong in a bundle", whole);
    /* An entry is never larger than its header says; that size includes a sparse file's holes. */
    if (size < 0 || size > MAX_ENTRY_BYTES)
        return error_input("its entry %s is larger than the limit of 1GB", name);
    reader->bytes += size;
    if (reader->bytes > reader->limit)
        return error_input("it unpacks to more than the limit of %dMB for a file of its size",
                           (int)(reader->limit >> 20));
    return unpack_contents(reader, name);
}

static struct error *unpack_entries(struct bundle_reader *reader)
{
    for (int count = 0; count < MAX_ENTRIES; count++) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(reader->archive, &entry);
        if (status == ARCHIVE_EOF)
            return NULL;
        if (status != ARCHIVE_OK)
            return error_input("%s", cause_of(reader->archive));
        TRY(unpack_entry(reader, entry));
    }
    return error_input("it has more than the limit of %d entries", MAX_ENTRIES);
}

static struct error *check_hashes(struct fields *found, const struct rows *listed)
{
    AUTO(fields) expected = {0};
    FOR_EACH (row, listed->items, listed->count)
        fields_add(&expected, fields_get_or(row, "name", ""), fields_get_or(row, "sha256", ""));
    fields_sort(found);
    fields_sort(&expected);
    for (size_t i = 0; i < MAX_OF(found->count, expected.count); i++) {
        const struct field *has = i < found->count ? &found->items[i] : NULL;
        const struct field *wants = i < expected.count ? &expected.items[i] : NULL;
        if (!has || (wants && strcmp(wants->name, has->name) < 0))
            return error_input("it lacks %.200s", wants ? wants->name : "");
        if (!wants || !text_equal(wants->name, has->name))
            return error_input("%s is not in its list of files", has->name);
        const char *own = text_after(has->name, "objects/");
        if (!text_equal(has->value, wants->value) || (own && !text_equal(own, has->value)))
            return error_input("%s has the wrong SHA-256: it was damaged or changed", has->name);
    }
    return NULL;
}

struct error *bundle_archive_read(const char *path, const char *folder, struct fields *head,
                                  char **id)
{
    struct stat info;
    AUTO(bundle_reader) reader = {.archive = archive_read_new(), .folder = folder};
    /* With other filters, libarchive might start a program. */
    archive_read_support_filter_gzip(reader.archive);
    archive_read_support_format_tar(reader.archive);
    if (stat(path, &info) != 0 ||
        archive_read_open_filename(reader.archive, path, BLOCK_SIZE) != ARCHIVE_OK)
        return error_input("%s", cause_of(reader.archive));
    reader.limit = MIN_OF(FREE_BYTES + MAX_RATIO * MIN_OF(info.st_size, MAX_BYTES), MAX_BYTES);
    TRY(unpack_entries(&reader));
    if (!fields_get(&reader.hashes, MANIFEST))
        return error_input("it lacks its list of files, " TOP MANIFEST);
    *id = xstrdup(fields_get(&reader.hashes, MANIFEST));
    fields_remove(&reader.hashes, MANIFEST);
    AUTO_FREE char *manifest = path_resolve(folder, MANIFEST);
    AUTO(rows) listed = {0};
    TRY(rowfile_read(manifest, MANIFEST, head, &listed));
    return check_hashes(&reader.hashes, &listed);
}
