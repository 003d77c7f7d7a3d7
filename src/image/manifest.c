#include "image/manifest.h"

#include "model/architecture.h"
#include "util/elf.h"
#include "util/file.h"
#include "util/text.h"

#include <jansson.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define MANIFEST_VERSION 1

static json_t *describe_entry(const struct cpio_entry *entry)
{
    const struct buf *data = &entry->data;
    if (S_ISLNK(entry->mode))
        return json_pack("{ss ss ss}", "path", entry->path, "type", "link", "target",
                         buf_text(data));
    if (S_ISDIR(entry->mode))
        return json_pack("{ss ss}", "path", entry->path, "type", "folder");
    if (S_ISCHR(entry->mode))
        return json_pack("{ss ss si si}", "path", entry->path, "type", "device", "major",
                         (int)major(entry->device), "minor", (int)minor(entry->device));
    struct digest digest = sha256_of(buf_text(data), data->length);
    return json_pack("{ss ss sb sI ss}", "path", entry->path, "type", "file", "executable",
                     (entry->mode & S_IXUSR) != 0, "size", (json_int_t)data->length, "sha256",
                     digest.hex);
}

/* These return NULL if a text is not UTF-8, which json_pack() then passes on. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *describe_files(const struct cpio *cpio)
{
    json_t *files = json_array();
    for (size_t i = 0; i < cpio->count; i++)
        files = append(files, describe_entry(&cpio->entries[i]));
    return files;
}

static json_t *describe_sources(const struct pins *pins)
{
    json_t *sources = json_array();
    FOR_EACH (pin, pins->items, pins->count)
        sources = append(sources,
                         json_pack("{ss ss ss ss ss?}", "name", pin->name, "version", pin->version,
                                   "file", pin->file, "sha256", pin->sha256, "url", pin->url));
    return sources;
}

/* The architecture of the image's programs. */
static const char *target_of(const struct cpio *cpio)
{
    const struct architecture *target = NULL;
    struct elf elf;
    for (size_t i = 0; i < cpio->count && !target; i++)
        if (elf_open(&elf, cpio->entries[i].data.data, cpio->entries[i].data.length))
            target = architecture_of_elf(elf_machine(&elf));
    return (target ? target : architecture_host())->name;
}

struct error *manifest_write(const char *file, const char *image, const struct cpio *cpio,
                             const struct pins *sources, const struct fields *toolchain)
{
    struct digest digest;
    TRY(sha256_of_file(image, &digest));
    struct stat status;
    if (stat(image, &status) != 0)
        return error_system("cannot read %s", image);

    json_t *tools = json_object();
    FOR_EACH_FIELD (tool, toolchain)
        json_object_set_new(tools, tool->name, json_string(tool->value));
    json_auto_t *manifest = json_pack(
        "{si ss s{ss sI} so so so}", "version", MANIFEST_VERSION, "target", target_of(cpio),
        "image", "sha256", digest.hex, "size", (json_int_t)status.st_size, "toolchain", tools,
        "sources", describe_sources(sources), "files", describe_files(cpio));
    AUTO_FREE char *json = manifest ? json_dumps(manifest, JSON_INDENT(1)) : NULL;
    if (!json)
        return error_failed("cannot write %s: a name in the image is not UTF-8", file);
    AUTO(buf) text = {0};
    buf_printf(&text, "%s\n", json);
    return file_replace(file, text.data, text.length);
}

struct error *manifest_digest(const char *file, const char *prefix, struct digest *digest)
{
    if (!file_exists(file))
        return error_failed("%s is missing; run `make`", file);
    json_error_t problem;
    json_auto_t *manifest = json_load_file(file, 0, &problem);
    if (!manifest)
        return error_failed("%s:%d: %s", file, problem.line, problem.text);
    if (json_integer_value(json_object_get(manifest, "version")) != MANIFEST_VERSION)
        return error_failed("%s is not of format %d; run `make`", file, MANIFEST_VERSION);
    struct sha256 hash = sha256_start();
    const json_t *files = json_object_get(manifest, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *entry = json_array_get(files, i);
        const char *path = json_string_value(json_object_get(entry, "path"));
        if (!path || !text_after(path, prefix))
            continue;
        AUTO_FREE char *text = json_dumps(entry, JSON_SORT_KEYS);
        sha256_add_text(&hash, text);
    }
    *digest = sha256_finish(&hash);
    return NULL;
}
