#include "box/qemu.h"

#include "box/kind.h"
#include "box/qemu_count.h"
#include "box/qemu_pins.h"
#include "box/stream.h"
#include "format/diskmark.h"
#include "util/file.h"
#include "util/programs.h"
#include "util/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_WITH_VIRTIO "2.6.25"

struct guest {
    struct stream qemu;
    struct qemu_count count;
};

static void complete_pc(struct box *box, const char *oldest_kernel)
{
    /*
     * From QEMU 7.1 on, the PC reserves a range near 1 TB on which 2.6.9 panics, and 2.6.18 can
     * spin for ever on an emulated HPET.
     */
    bool ancient = kernel_is_before(oldest_kernel, "2.6.32");
    if (ancient)
        box_default(box, "machine", "pc-i440fx-7.0,hpet=off");
    /*
     * On a busy host a guest's timer ticks late, and the kernel's check of it panics. Old kernels
     * treat no_timer_check as a failed check, and skip the check only without the IO-APIC.
     */
    AUTO_FREE char *cmdline = xformat("console=%s %s", box_architecture(box)->console,
                                      ancient ? "noapic" : "no_timer_check");
    box_default(box, "cmdline", cmdline);
    /* A kernel much older than the host's CPU can trip over its features. */
    if (kernel_is_before(oldest_kernel, "3.0"))
        box_default(box, "cpu_model", "qemu64");
}

static void complete(struct box *box, const char *oldest_kernel)
{
    box_default(box, "cpus", "2");
    box_default(box, "boot_timeout", "2min");
    box_default(box, "attempts", "2");
    if (box_architecture(box) == ARCHITECTURE_X86_64)
        complete_pc(box, oldest_kernel);
    box_default(box, "machine", box_architecture(box)->qemu_machine);
    box_default(box, "disk_bus", kernel_is_before(oldest_kernel, "3.0") ? "ide" : "virtio");
    if (box_architecture(box) != architecture_host() &&
        fields_equal(&box->values, "accelerator", "auto"))
        fields_set(&box->values, "accelerator", "tcg");
}

static void check(const struct box *box, const char *oldest_kernel, struct strings *problems)
{
    const struct fields *values = &box->values;
    int64_t per_core =
        fields_get_int(values, "sockets", 1) * fields_get_int(values, "threads_per_core", 1);
    if (box_cpus(box) % per_core || box_cpus(box) % fields_get_int(values, "numa_nodes", 1))
        strings_addf(
            problems,
            "the box's %d CPUs cannot be divided evenly among its sockets, threads and nodes",
            box_cpus(box));
    const struct architecture *architecture = box_architecture(box);
    bool uefi = fields_equal(values, "firmware", "uefi");
    AUTO_FREE char *needs =
        xformat("%s %s", architecture->qemu, uefi ? architecture->qemu_uefi : "");
    programs_check(needs, problems);
    AUTO_FREE char *release = box_counts(box) ? qemu_release(box) : xstrdup("");
    if (*release)
        qemu_count_check(box, release, problems);
    if (architecture != architecture_host() && fields_equal(values, "accelerator", "kvm"))
        strings_addf(problems, "KVM cannot run %s on this %s host", architecture->name,
                     architecture_host()->name);
    if (architecture != ARCHITECTURE_X86_64 && fields_equal(values, "disk_bus", "ide"))
        strings_addf(problems, "QEMU has no IDE for %s; set disk_bus = virtio", architecture->name);
    if (kernel_is_before(oldest_kernel, FIRST_WITH_VIRTIO) &&
        fields_equal(values, "disk_bus", "virtio") &&
        (box_size(box, "disk") || box_size(box, "wal_disk")))
        strings_addf(problems, "Linux %s has no virtio; the box needs disk_bus = ide",
                     oldest_kernel);
}

/* A sparse file with pgboot's mark, new for each boot. */
static struct error *add_disk(const struct box *box, const char *key, const char *role,
                              const char *work_dir, struct strings *argv)
{
    if (!box_size(box, key))
        return NULL;
    AUTO_FREE char *path = xformat("%s/%s.img", work_dir, role);
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0 || ftruncate(fd, box_size(box, key)) != 0)
        return error_system("cannot create %s", path);
    TRY(diskmark_write(fd, path, role));
    /* By default QEMU would pause the guest when the host's disk is full. */
    AUTO_FREE char *limit_key = xformat("%s_iops", key);
    const char *limit = fields_get(&box->values, limit_key);
    strings_add(argv, "-drive");
    strings_addf(argv, "file=%s.img,format=raw,if=%s,werror=report%s%s", role,
                 fields_get(&box->values, "disk_bus"), limit ? ",throttling.iops-total=" : "",
                 limit ? limit : "");
    return NULL;
}

static void add_processors(const struct box *box, struct strings *argv)
{
    const struct fields *values = &box->values;
    bool kvm = fields_equal(values, "accelerator", "kvm");
    int64_t sockets = fields_get_int(values, "sockets", 1);
    int64_t threads = fields_get_int(values, "threads_per_core", 1);
    const char *model = kvm ? "host" : box_architecture(box)->qemu_cpu;
    /* That model is AMD's, on which QEMU shows no threads. */
    if (threads > 1 && text_equal(model, "qemu64"))
        model = "Nehalem";
    /* Without these, which every server has, the WAL's checksums would take 5% of a count. */
    if (box_counts(box) && text_equal(model, "qemu64"))
        model = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt";
    strings_add_all(argv, "-accel", kvm ? "kvm" : "tcg", "-cpu",
                    fields_get_or(values, "cpu_model", model), "-smp", NULL);
    strings_addf(argv, "%d,sockets=%" PRId64 ",cores=%" PRId64 ",threads=%" PRId64, box_cpus(box),
                 sockets, box_cpus(box) / sockets / threads, threads);
}

/* pins may be NULL. */
static void add_memory(const struct box *box, const struct qemu_pins *pins, struct strings *argv)
{
    int64_t nodes = fields_get_int(&box->values, "numa_nodes", 1);
    int64_t mb = (box_size(box, "memory") >> 20) / nodes;
    int64_t cpus = box_cpus(box) / nodes;
    bool binds = pins && pins->binds_memory;
    strings_add(argv, "-m");
    strings_addf(argv, "%" PRId64, mb * nodes);
    for (int64_t node = 0; (nodes > 1 || binds) && node < nodes; node++) {
        AUTO(buf) backend = {0};
        buf_printf(&backend, "memory-backend-ram,id=node%" PRId64 ",size=%" PRId64 "M", node, mb);
        if (binds)
            buf_printf(&backend, ",host-nodes=%d,policy=bind", pins->pinning.nodes[node]);
        strings_add_all(argv, "-object", backend.data, NULL);
        if (nodes == 1) {
            strings_add_all(argv, "-machine", "memory-backend=node0", NULL);
            return;
        }
        strings_add(argv, "-numa");
        strings_addf(argv, "node,memdev=node%" PRId64 ",cpus=%" PRId64 "-%" PRId64, node,
                     node * cpus, (node + 1) * cpus - 1);
    }
}

/* All boots of a campaign run on the same cores. */
static struct error *open_driver(struct driver *driver)
{
    if (!fields_equal(&driver->box->values, "pin", "yes"))
        return NULL;
    driver->state = xcalloc(1, sizeof(struct qemu_pins));
    return qemu_pins_claim(driver->state, driver->box);
}

static struct error *close_driver(struct driver *driver)
{
    if (driver->state)
        qemu_pins_free(driver->state);
    free(driver->state);
    return NULL;
}

/*
 * The accelerator must not be auto by now. QEMU runs in work_dir and gets relative disk names,
 * since a comma in a path would end the -drive option. -kernel accepts any path.
 */
static struct error *start(struct box_session *session, const struct launch *launch)
{
    const struct box *box = session->driver->box;
    struct guest *guest = session->state = xcalloc(1, sizeof(*guest));
    struct stream *stream = &guest->qemu;
    stream->fd = guest->count.console = -1;
    AUTO_FREE char *initramfs = NULL;
    TRY(launch_join(launch, &initramfs));
    AUTO_FREE char *kernel = realpath(launch->kernel, NULL);
    if (!kernel)
        return error_system("cannot open %s", launch->kernel);
    AUTO(strings) argv = STRINGS(box_architecture(box)->qemu, "-nodefaults", "-no-user-config",
                                 "-no-reboot", "-display", "none", "-machine",
                                 fields_get(&box->values, "machine"), "-append", launch->cmdline);
    if (box_counts(box)) {
        AUTO_FREE char *release = qemu_release(box);
        TRY(qemu_count_prepare(&guest->count, release, launch->work_dir, &argv));
    } else {
        strings_add_all(&argv, "-serial", "stdio", NULL);
    }
    if (fields_equal(&box->values, "firmware", "uefi"))
        strings_add_all(&argv, "-bios", box_architecture(box)->qemu_uefi, NULL);
    add_processors(box, &argv);
    const struct qemu_pins *pins = session->driver->state;
    add_memory(box, pins, &argv);
    strings_add_all(&argv, "-kernel", kernel, "-initrd", path_name(initramfs), NULL);
    TRY(add_disk(box, "disk", "data", launch->work_dir, &argv));
    TRY(add_disk(box, "wal_disk", "wal", launch->work_dir, &argv));
    if (pins)
        return qemu_pins_run(pins, stream, &argv, launch->work_dir);
    return stream_run(stream, (struct child_spec){.argv = &argv, .dir = launch->work_dir});
}

static void read_console(struct box_session *session, int wait_ms, struct buf *data)
{
    struct guest *guest = session->state;
    if (!box_counts(session->driver->box)) {
        session->closed = !stream_read(&guest->qemu, wait_ms, data);
        return;
    }
    session->closed = !qemu_count_read(&guest->count, &guest->qemu, wait_ms, data);
    session->starved_us += qemu_count_starved_us(&guest->count, guest->qemu.child.pid);
}

static void write_console(struct box_session *session, const void *data, size_t length)
{
    struct guest *guest = session->state;
    stream_write(&guest->qemu, data, length);
}

static struct error *outcome(struct box_session *session)
{
    struct guest *guest = session->state;
    struct stream *stream = &guest->qemu;
    if (!session->closed)
        return NULL;
    AUTO_FREE char *end = stream_describe_end(stream, "QEMU");
    return stream->child.status == 0 ? NULL : error_failed("%s", end);
}

static void stop(struct box_session *session)
{
    struct guest *guest = session->state;
    stream_close(&guest->qemu, SIGKILL);
    auto_close(&guest->count.console);
    free(guest);
}

const struct box_kind qemu_kind = {
    .name = "qemu",
    .key_groups = KEYS_COMMON | KEYS_QEMU | KEYS_ACCELERATOR,
    .is_virtual = true,
    .is_interactive = true,
    .complete = complete,
    .check = check,
    .open = open_driver,
    .close = close_driver,
    .start = start,
    .read = read_console,
    .write = write_console,
    .outcome = outcome,
    .stop = stop,
};

void qemu_fit_host(struct box *box, struct strings *problems)
{
    bool kvm = fields_equal(&box->values, "accelerator", "kvm");
    if (kvm)
        box_default(box, "pin", "yes");
    bool pinned = fields_equal(&box->values, "pin", "yes");
    if (box->unusable || (!kvm && !pinned))
        return;
    AUTO(host_topology) host = {0};
    struct error *error = host_topology_read("", &host);
    if (!pinned)
        error_ignore(TAKE(error), "only the vendor is needed");
    box_add_problem(problems, error ? error : pinning_fit(&host, box));
}

struct error *qemu_version(const struct architecture *architecture, struct buf *version)
{
    AUTO(strings) argv = STRINGS(architecture->qemu, "--version");
    struct child_spec spec = {.argv = &argv};
    return child_run(&spec, deadline_in_ms(60000), version);
}

/* It prints "QEMU emulator version 7.2.0 (Debian ...)". */
char *qemu_release(const struct box *box)
{
    AUTO(buf) text = {0};
    error_ignore(qemu_version(box_architecture(box), &text), "the box's check reports that");
    const char *number = buf_text(&text) + strcspn(buf_text(&text), "0123456789");
    return xstrndup(number, strspn(number, "0123456789."));
}
