#include "box/netboot_list.h"

#include "box/dnsmasq.h"
#include "box/netboot_store.h"
#include "common/file.h"
#include "common/interrupt.h"
#include "common/notice.h"
#include "common/text.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define LIST_MAX_BYTES (256 << 20)
#define TICK_MS 250

static const char *const menu_keys[] = {"loader", "firmware", "url"};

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
    if (fields_get_int(header, "version", 0) != NETBOOT_LIST_VERSION)
        return error_input("this is no list of boots that this pgboot can read");
    const struct loader *loader = loader_find(fields_get_or(header, "loader", ""));
    if (!loader)
        return error_input("it names no known loader");
    return fields_get(header, "url") ? menu_check_url(loader, fields_get(header, "url")) : NULL;
}

static struct error *check_boot(const char *folder, const struct fields *boot)
{
    AUTO(strings) names = {0};
    strings_split(&names, fields_get_or(boot, "archives", ""), " ");
    if (!names.count || !fields_get(boot, "kernel") || !fields_get(boot, "cmdline"))
        return error_input("a boot needs a kernel, archives and a cmdline");
    strings_add(&names, fields_get(boot, "kernel"));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", folder, names.items[i]);
        if (!file_exists(path))
            return error_input("%s is gone; write the experiment again", path);
    }
    return NULL;
}

struct error *boot_list_read(const struct box *box, struct boot_list *list)
{
    AUTO_FREE char *folder = netboot_folder(box);
    AUTO_FREE char *path = list_path(box);
    if (!file_exists(path))
        return error_input("%s holds no boots for %s; name an experiment to write them",
                           fields_get(&box->values, "root"), netboot_mac(box).colons);
    AUTO(buf) text = {0};
    TRY(file_read_text(path, LIST_MAX_BYTES, &text));
    char *cursor = text.data;
    size_t number = 1;
    for (const char *line; (line = text_next_line(&cursor)); number++) {
        struct fields *row = number == 1 ? &list->header : rows_add(&list->boots);
        struct error *error = error_as_input(fields_decode(row, line));
        if (!error)
            error = number == 1 ? check_header(row) : check_boot(folder, row);
        TRY(error_wrap(error, "%s:%zu", path, number));
    }
    int64_t next = fields_get_int(&list->header, "next", 0);
    if (next < 1 || (size_t)next > list->boots.count + 1)
        return error_input("%s:1: it does not say which of its boots is next", path);
    list->next = (size_t)next - 1;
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
    return store_write(path, text.data, text.length);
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

/* Adds the names of the stored files that were opened. Our own look at the list is not among them.
 */
static void read_openings(int watch, struct strings *names)
{
    _Alignas(struct inotify_event) char events[4096];
    if (poll(&(struct pollfd){.fd = watch, .events = POLLIN}, 1, TICK_MS) <= 0)
        return;
    ssize_t length = read(watch, events, sizeof(events));
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        if (event->len && strlen(event->name) == STORE_NAME_LENGTH)
            strings_add(names, event->name);
        at += (ssize_t)(sizeof(*event) + event->len);
    }
}

/* The list is read anew, since another `pgboot pxe` may have chosen another boot. */
static struct error *advance(const struct box *box, const struct strings *opened, bool *finished)
{
    AUTO(boot_list) list = {0};
    TRY(boot_list_read(box, &list));
    if (list.next == list.boots.count)
        return NULL;
    /* The job is the last file that a loader fetches, and no other boot has it. */
    const char *archives = fields_get(&list.boots.items[list.next], "archives");
    const char *space = strrchr(archives, ' ');
    if (!strings_contain(opened, space ? space + 1 : archives))
        return NULL;
    TRY(boot_list_choose(box, &list, list.next + 1));
    *finished = list.next == list.boots.count;
    notice("the box has fetched boot %zu of %zu%s", list.next, list.boots.count,
           *finished ? "; after it, the box boots from its own disk" : "");
    return NULL;
}

static struct error *follow(const struct box *box, const char *work_dir)
{
    AUTO_FREE char *folder = netboot_folder(box);
    AUTO_CLOSE int watch = inotify_init1(IN_CLOEXEC);
    if (watch < 0 || inotify_add_watch(watch, folder, IN_OPEN) < 0)
        return error_system("cannot watch %s", folder);
    AUTO(boot_list) list = {0};
    TRY(boot_list_read(box, &list));
    TRY(boot_list_choose(box, &list, list.next));

    const char *interface = fields_get(&box->values, "interface");
    AUTO(child) dnsmasq = {0};
    if (interface)
        TRY(dnsmasq_start(box, work_dir, &dnsmasq));
    notice("waiting for %s%s%s; reset it now, and end this with Ctrl-C", netboot_mac(box).colons,
           interface ? " on " : "", interface ? interface : "");
    for (bool finished = false; !interrupted() && (interface || !finished);) {
        AUTO(strings) opened = {0};
        read_openings(watch, &opened);
        if (opened.count)
            TRY(advance(box, &opened, &finished));
        if (interface)
            TRY(dnsmasq_outcome(work_dir, &dnsmasq));
    }
    return NULL;
}

struct error *boot_list_serve(const struct box *box, const char *work_dir)
{
    /* With nobody to move the menu on, a guest that reboots would repeat one boot for ever. */
    struct error *error = follow(box, work_dir);
    struct error *later = netboot_choose(box, NULL);
    if (error)
        error_free(later);
    return error ? error : later;
}

void boot_list_free(struct boot_list *list)
{
    fields_free(&list->header);
    rows_free(&list->boots);
}
