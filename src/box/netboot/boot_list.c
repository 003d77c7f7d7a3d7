#include "box/netboot/boot_list.h"

#include "box/netboot/boot_root.h"
#include "box/netboot/dnsmasq.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define LIST_MAX_BYTES (64 << 20)
#define LINE_MAX_BYTES 16384
#define LINE_MAX_FIELDS 16
#define TICK_MS 250

static const char *const menu_keys[] = {"loader", "architecture", "firmware", "url"};

static char *list_path(const struct box *box)
{
    AUTO_FREE char *folder = netboot_folder(box);
    return path_resolve(folder, NETBOOT_LIST);
}

bool boot_list_exists(const struct box *box)
{
    AUTO_FREE char *path = list_path(box);
    return file_exists(path);
}

static struct error *check_header(const struct fields *header)
{
    int64_t version = fields_get_int(header, "version", 0);
    if (version > NETBOOT_LIST_VERSION)
        return error_input(
            "a newer pgboot wrote this list; use that version, or write the boots again");
    if (version != NETBOOT_LIST_VERSION)
        return error_input("this is not a list of boots");
    const struct netboot_loader *loader = loader_find(fields_get_or(header, "loader", ""));
    if (!loader)
        return error_input("the loader is missing or unknown");
    const struct architecture *architecture = NULL;
    TRY(architecture_parse(fields_get(header, "architecture"), &architecture));
    return menu_check_url(loader, fields_get(header, "url"));
}

static struct error *check_boot(const struct fields *boot)
{
    AUTO(strings) names = {0};
    netboot_list_files(boot, &names);
    if (names.count < 2 || !fields_get(boot, "kernel") || !fields_get(boot, "cmdline"))
        return error_input("a boot needs a kernel, archives and a cmdline");
    for (size_t i = 0; i < names.count; i++)
        if (!boot_root_is_name(names.items[i]))
            return error_input("it names a file that pgboot did not store");
    return NULL;
}

static struct error *parse_line(const char *line, bool is_header, struct boot_list *list)
{
    if (strlen(line) > LINE_MAX_BYTES)
        return error_input("the line is longer than the limit of %d bytes", LINE_MAX_BYTES);
    if (list->boots.count == NETBOOT_LIST_MAX_BOOTS)
        return error_input("more boots than the limit of %d", NETBOOT_LIST_MAX_BOOTS);
    struct fields *row = is_header ? &list->header : rows_add(&list->boots);
    TRY(error_as_input(fields_decode(row, line)));
    TRY(is_header ? check_header(row) : check_boot(row));
    if (row->count > LINE_MAX_FIELDS)
        return error_input("more fields than the limit of %d", LINE_MAX_FIELDS);
    return NULL;
}

struct error *boot_list_parse(char *text, const char *path, struct boot_list *list)
{
    size_t number = 1;
    for (const char *line; (line = text_next_line(&text)); number++)
        TRY(error_wrap(parse_line(line, number == 1, list), "%s:%zu", path, number));
    int64_t next = fields_get_int(&list->header, "next", 0);
    if (next < 1 || (size_t)next > list->boots.count + 1)
        return error_input("%s:1: the list does not say which of its boots is next", path);
    list->next = (size_t)next - 1;
    return NULL;
}

static struct error *check_files(const char *folder, const struct fields *boot)
{
    AUTO(strings) names = {0};
    netboot_list_files(boot, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", folder, names.items[i]);
        if (!file_exists(path))
            return error_input("%s is missing; write the experiment again", path);
    }
    return NULL;
}

struct error *boot_list_read(const struct box *box, struct boot_list *list)
{
    AUTO_FREE char *folder = netboot_folder(box);
    AUTO_FREE char *path = list_path(box);
    if (!file_exists(path))
        return error_input("%s contains no boots for %s; give an experiment to write them",
                           fields_get(&box->values, "root"), netboot_mac(box).colons);
    AUTO(buf) text = {0};
    TRY(file_read_text(path, ENCODING_RAW, LIST_MAX_BYTES, &text));
    TRY(boot_list_parse(text.data, path, list));
    for (size_t i = 0; i < list->boots.count; i++)
        TRY(error_wrap(check_files(folder, &list->boots.items[i]), "%s:%zu", path, i + 2));
    return NULL;
}

void boot_list_complete_box(const struct boot_list *list, struct box *box)
{
    for (size_t i = 0; i < COUNT_OF(menu_keys); i++)
        if (fields_get(&list->header, menu_keys[i]))
            box_default(box, menu_keys[i], fields_get(&list->header, menu_keys[i]));
}

static struct error *write_list(const struct box *box, struct boot_list *list)
{
    fields_setf(&list->header, "version", "%d", NETBOOT_LIST_VERSION);
    fields_setf(&list->header, "next", "%zu", list->next + 1);
    fields_set(&list->header, "loader", netboot_loader(box)->name);
    for (size_t i = 0; i < COUNT_OF(menu_keys); i++)
        if (fields_get(&box->values, menu_keys[i]))
            fields_set(&list->header, menu_keys[i], fields_get(&box->values, menu_keys[i]));
    AUTO(buf) text = {0};
    for (size_t i = 0; i <= list->boots.count; i++) {
        fields_encode(i ? &list->boots.items[i - 1] : &list->header, &text);
        buf_add_char(&text, '\n');
    }
    AUTO_FREE char *path = list_path(box);
    if (text.length > LIST_MAX_BYTES)
        return error_input("%s would be larger than the limit of %dMB; write fewer boots", path,
                           LIST_MAX_BYTES >> 20);
    return boot_root_write(path, text.data, text.length);
}

struct error *boot_list_install(const struct box *box, struct boot_list *list)
{
    list->next = 0;
    TRY(netboot_choose(box, &list->boots.items[0]));
    TRY(netboot_keep(box, &list->boots));
    return write_list(box, list);
}

struct error *boot_list_choose(const struct box *box, struct boot_list *list, size_t next)
{
    list->next = next;
    TRY(netboot_choose(box, next < list->boots.count ? &list->boots.items[next] : NULL));
    return write_list(box, list);
}

/* Adds the names of the stored files that were opened. */
static void read_open_events(int watch, struct strings *names)
{
    _Alignas(struct inotify_event) char events[4096];
    if (poll(&(struct pollfd){.fd = watch, .events = POLLIN}, 1, TICK_MS) <= 0)
        return;
    ssize_t length = read(watch, events, sizeof(events));
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        if (event->len && boot_root_is_name(event->name))
            strings_add(names, event->name);
        at += (ssize_t)(sizeof(*event) + event->len);
    }
}

static struct error *advance(const struct box *box, struct boot_list *list,
                             const struct strings *opened)
{
    if (list->next == list->boots.count)
        return NULL;
    /* The job is the last file that a loader fetches, and no other boot has it. */
    AUTO(strings) names = {0};
    netboot_list_files(&list->boots.items[list->next], &names);
    if (!strings_contain(opened, names.items[names.count - 1]))
        return NULL;
    TRY(boot_list_choose(box, list, list->next + 1));
    notice("the box has fetched boot %zu of %zu%s", list->next, list->boots.count,
           list->next == list->boots.count ? "; after it, the box boots from its own disk" : "");
    return NULL;
}

static struct error *serve_boots(const struct box *box, struct boot_list *list,
                                 const char *work_dir)
{
    AUTO_FREE char *folder = netboot_folder(box);
    AUTO_CLOSE int watch = inotify_init1(IN_CLOEXEC);
    if (watch < 0 || inotify_add_watch(watch, folder, IN_OPEN) < 0)
        return error_system("cannot watch %s", folder);
    TRY(boot_list_choose(box, list, list->next));

    const char *interface = fields_get(&box->values, "interface");
    AUTO(child) dnsmasq = {0};
    TRY(dnsmasq_start(box, work_dir, &dnsmasq));
    notice("waiting for %s%s%s; reset it now; press Ctrl-C to stop", netboot_mac(box).colons,
           interface ? " on " : "", interface ? interface : "");
    while (!interrupted() && (interface || list->next < list->boots.count)) {
        AUTO(strings) opened = {0};
        read_open_events(watch, &opened);
        TRY(advance(box, list, &opened));
        if (interface)
            TRY(dnsmasq_outcome(work_dir, &dnsmasq));
    }
    return NULL;
}

struct error *boot_list_serve(const struct box *box, struct boot_list *list, const char *work_dir)
{
    /* Once nothing advances the menu, a guest that reboots would repeat one boot for ever. */
    struct error *error = serve_boots(box, list, work_dir);
    AUTO_PTR(error) reset_error = netboot_choose(box, NULL);
    if (error && reset_error)
        notice_warning("cannot restore the box's menu: %s", reset_error->message);
    return error ? error : TAKE(reset_error);
}

void boot_list_free(struct boot_list *list)
{
    fields_free(&list->header);
    rows_free(&list->boots);
}
