#include "box/netboot/dnsmasq.h"

#include "box/netboot/netboot.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/programs.h"
#include "util/text.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <linux/capability.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_NAME "dnsmasq.log"
#define VIEW_NAME "tftp"
#define START_TIMEOUT_MS 60000
#define GRUB_MODULES "normal configfile linux tftp http test echo sleep reboot minicmd "
#define C32(name) " /usr/lib/syslinux/modules/bios/" name ".c32"
#define PXELINUX_MODULES C32("ldlinux") C32("chain") C32("libcom32") C32("libutil")

/* The program that the firmware downloads and runs. The first matching row is used. */
static const struct boot_program {
    const char *loader;
    const char *file; /* NULL under UEFI, where it depends on the architecture */
    bool needs_url;
    bool repeats_dhcp;        /* once it runs; it is then sent the menu instead of itself */
    const char *libraries;    /* further files that it downloads, or NULL */
    const char *grub_modules; /* GRUB is built from these, which are in the directory `file` */
} programs[] = {
    {"pxelinux", "/usr/lib/PXELINUX/lpxelinux.0", .needs_url = true, .libraries = PXELINUX_MODULES},
    {"pxelinux", "/usr/lib/PXELINUX/pxelinux.0", .libraries = PXELINUX_MODULES},
    {"ipxe", "/usr/lib/ipxe/undionly.kpxe", .repeats_dhcp = true},
    {"ipxe", .repeats_dhcp = true},
    {"grub", "/usr/lib/grub/i386-pc", .grub_modules = GRUB_MODULES "pxe linux16"},
    {"grub", .grub_modules = GRUB_MODULES "efinet chain regexp part_gpt part_msdos fat"},
};

static const struct boot_program *find_program(const struct box *box)
{
    const struct boot_program *program = programs;
    while (program < programs + COUNT_OF(programs) - 1 &&
           (!text_equal(program->loader, netboot_loader(box)->name) ||
            !program->file != netboot_is_uefi(box) ||
            (program->needs_url && !fields_get(&box->values, "url"))))
        program++;
    return program;
}

/* The caller frees it. */
static char *program_file(const struct box *box)
{
    const struct boot_program *program = find_program(box);
    if (program->file)
        return xstrdup(program->file);
    return program->grub_modules ? xformat("/usr/lib/grub/%s", box_architecture(box)->grub_efi)
                                 : xstrdup(box_architecture(box)->ipxe_efi);
}

/* The name under which it is served. */
static const char *boot_file(const struct box *box)
{
    const struct boot_program *program = find_program(box);
    if (program->grub_modules)
        return program->file ? "grub.0" : "grub.efi";
    return path_name(program->file ? program->file : box_architecture(box)->ipxe_efi);
}

struct network {
    char address[INET_ADDRSTRLEN];
    char mask[INET_ADDRSTRLEN];
};

static void format_address(const struct sockaddr *address, char text[INET_ADDRSTRLEN])
{
    inet_ntop(AF_INET, &((const struct sockaddr_in *)address)->sin_addr, text, INET_ADDRSTRLEN);
}

static struct error *find_network(const char *interface, struct network *network)
{
    struct ifaddrs *list = NULL;
    if (getifaddrs(&list) != 0)
        return error_system("cannot list this host's network interfaces");
    *network = (struct network){0};
    AUTO(strings) names = {0};
    for (const struct ifaddrs *each = list; each; each = each->ifa_next) {
        strings_add_once(&names, each->ifa_name);
        if (*network->address || !text_equal(each->ifa_name, interface) || !each->ifa_addr ||
            each->ifa_addr->sa_family != AF_INET || !(each->ifa_flags & IFF_UP))
            continue;
        format_address(each->ifa_addr, network->address);
        format_address(each->ifa_netmask, network->mask);
    }
    freeifaddrs(list);
    AUTO_FREE char *known = strings_join(&names, ", ");
    if (!strings_contain(&names, interface))
        return error_input("this host has no interface \"%s\", only %s", interface, known);
    /* dnsmasq would read them as a list or a pattern, and listen on further interfaces. */
    if (strpbrk(interface, ",*"))
        return error_input("dnsmasq cannot use the interface \"%s\": its name has , or *",
                           interface);
    if (!*network->address)
        return error_input("the interface %s is down or has no IPv4 address", interface);
    return NULL;
}

void dnsmasq_check(const struct box *box, struct strings *problems)
{
    const char *interface = fields_get(&box->values, "interface");
    if (!interface)
        return;
    struct network network;
    box_add_problem(problems, find_network(interface, &network));
    const struct boot_program *program = find_program(box);
    AUTO_FREE char *file = program_file(box);
    AUTO_FREE char *needed =
        xformat("dnsmasq %s %s %s", file, program->libraries ? program->libraries : "",
                program->grub_modules ? "grub-mkimage" : "");
    programs_check(needed, problems);
}

static struct error *add_link(const char *view, const char *name, const char *target)
{
    AUTO_FREE char *path = xformat("%s/%s", view, name);
    AUTO_FREE char *folder = path_parent(path);
    TRY(dir_create(folder));
    return symlink(target, path) == 0 ? NULL : error_system("cannot create %s", path);
}

/* GRUB ignores proxy DHCP replies, so this host's address is built into it. */
static struct error *build_grub(const struct box *box, const char *view, const char *menu,
                                const char *address)
{
    AUTO_FREE char *start_path = xformat("%s/grub-start.cfg", view);
    AUTO_FREE char *start =
        xformat("set root=tftp,%s\nsource /%s\nsleep 3\nreboot\n", address, menu);
    TRY(file_write(start_path, start, strlen(start)));
    AUTO_FREE char *path = xformat("%s/%s", view, boot_file(box));
    AUTO_FREE char *modules = program_file(box);
    const char *format = netboot_is_uefi(box) ? box_architecture(box)->grub_efi : "i386-pc-pxe";
    AUTO(strings) argv = STRINGS("grub-mkimage", "--format", format, "--directory", modules,
                                 "--config", start_path, "--output", path, "--prefix");
    strings_addf(&argv, "(tftp,%s)/grub", address);
    strings_split(&argv, find_program(box)->grub_modules, " ");
    AUTO(buf) output = {0};
    TRY(child_run(&(struct child_spec){.argv = &argv}, deadline_in_ms(START_TIMEOUT_MS), &output));
    /* As root, dnsmasq serves only world-readable files. */
    return chmod(path, 0644) == 0 ? NULL : error_system("cannot make %s readable", path);
}

/*
 * dnsmasq serves a directory, named after the MAC address, of links to the loader, the menu and the
 * box's files. So nothing is added to the root, and the rest of the root is not served.
 */
static struct error *make_view(const struct box *box, const char *work_dir, const char *address)
{
    const struct boot_program *program = find_program(box);
    struct mac mac = netboot_mac(box);
    AUTO_FREE char *top = xformat("%s/" VIEW_NAME, work_dir);
    AUTO_FREE char *view = xformat("%s/%s", top, mac.hyphens);
    AUTO_FREE char *root = realpath(fields_get(&box->values, "root"), NULL);
    if (!root)
        return error_system("cannot open %s", fields_get(&box->values, "root"));
    TRY(tree_remove(top));
    AUTO_FREE char *menu = netboot_loader(box)->menu_path(&mac);
    AUTO_FREE char *files = xformat(NETBOOT_FOLDER "/%s", mac.plain);
    AUTO_FREE char *real_menu = path_resolve(root, menu);
    AUTO_FREE char *real_files = path_resolve(root, files);
    TRY(add_link(view, menu, real_menu));
    TRY(add_link(view, files, real_files));
    if (program->grub_modules)
        return build_grub(box, view, menu, address);
    AUTO(strings) libraries = strings_of_split(program->libraries ? program->libraries : "", " ");
    FOR_EACH (library, libraries.items, libraries.count)
        TRY(add_link(view, path_name(*library), *library));
    AUTO_FREE char *file = program_file(box);
    return add_link(view, boot_file(box), file);
}

static void add_options(const struct box *box, const struct network *network, struct strings *argv)
{
    const struct boot_program *program = find_program(box);
    struct mac mac = netboot_mac(box);
    /* A daemon changes its user, and would then outlive a pgboot that is killed. */
    strings_add_all(argv, "--no-daemon", "--conf-file=/dev/null", "--log-facility=-", "--port=0",
                    "--leasefile-ro", "--bind-interfaces", "--except-interface=lo", "--enable-tftp",
                    "--tftp-root=/proc/self/cwd/" VIEW_NAME, "--tftp-unique-root=mac",
                    "--dhcp-ignore=tag:!box", "--pxe-prompt=pgboot,0", NULL);
    strings_addf(argv, "--interface=%s", fields_get(&box->values, "interface"));
    strings_addf(argv, "--dhcp-range=%s,proxy,%s", network->address, network->mask);
    strings_addf(argv, "--dhcp-mac=set:box,%s", mac.colons);

    AUTO_FREE char *menu = netboot_loader(box)->menu_path(&mac);
    if (program->repeats_dhcp)
        strings_add(argv, "--dhcp-userclass=set:ipxe,iPXE");
    /* Client architecture 0 is a BIOS. */
    AUTO(strings) systems =
        strings_of_split(netboot_is_uefi(box) ? box_architecture(box)->dhcp_clients : "0", " ");
    for (size_t i = 0; i < systems.count; i++) {
        strings_addf(argv, "--pxe-service=tag:!ipxe,%s,pgboot,%s", systems.items[i],
                     boot_file(box));
        if (program->repeats_dhcp)
            strings_addf(argv, "--pxe-service=tag:ipxe,%s,pgboot,%s", systems.items[i], menu);
    }
}

/* As root, dnsmasq keeps only the capabilities for networking and for reading any directory. */
static bool drop_capabilities(const void *context)
{
    (void)context;
    for (int capability = 0; capability < 64; capability++)
        if (capability != CAP_NET_ADMIN && capability != CAP_NET_RAW &&
            capability != CAP_NET_BIND_SERVICE && capability != CAP_DAC_READ_SEARCH)
            prctl(PR_CAPBSET_DROP, capability);
    return true;
}

struct error *dnsmasq_outcome(const char *work_dir, struct child *child)
{
    if (!child_wait(child, deadline_in_ms(0)))
        return NULL;
    AUTO_FREE char *end = child_describe_end(child);
    AUTO_FREE char *log = file_read_value("%s/" LOG_NAME, work_dir);
    const char *log_text = log ? log : "";
    const char *hint = "";
    if (strstr(log_text, "in use"))
        hint =
            "\nThis host already runs a boot server: omit interface, and use that server's root.";
    else if (text_find_any(log_text,
                           (const char *const[]){"capability", "denied", "permitted", NULL}))
        hint = "\nServing DHCP and TFTP needs root.";
    return error_failed("dnsmasq %s%s%s%s", end, *log_text ? ": " : "",
                        text_last_lines(log_text, 3), hint);
}

struct error *dnsmasq_start(const struct box *box, const char *work_dir, struct child *child)
{
    const char *interface = fields_get(&box->values, "interface");
    if (!interface || !child_wait(child, deadline_in_ms(0)))
        return NULL;
    struct network network;
    TRY(find_network(interface, &network));
    TRY(make_view(box, work_dir, network.address));
    AUTO(strings) argv = {0};
    AUTO(strings) env = {0};
    strings_add(&argv, "dnsmasq");
    add_options(box, &network, &argv);
    strings_add(&env, "LC_ALL=C");

    AUTO_FREE char *log_path = xformat("%s/" LOG_NAME, work_dir);
    AUTO_CLOSE int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return error_system("cannot write %s", log_path);
    /* It runs in work_dir and gets only relative names: a comma in a path would end an option. */
    TRY(child_start(child, &(struct child_spec){.argv = &argv,
                                                .env = &env,
                                                .dir = work_dir,
                                                .out_fd = log,
                                                .err_fd = log,
                                                .prepare = drop_capabilities}));
    /* dnsmasq logs its TFTP root once its sockets are open. */
    for (struct deadline deadline = deadline_in_ms(START_TIMEOUT_MS);; clock_sleep_ms(20)) {
        TRY(dnsmasq_outcome(work_dir, child));
        AUTO_FREE char *log_text = file_read_value("%s", log_path);
        if (log_text && strstr(log_text, "TFTP root is"))
            return NULL;
        if (interrupted() || deadline_passed(deadline)) {
            child_free(child);
            return error_failed(interrupted() ? "interrupted" : "dnsmasq did not start in time");
        }
    }
}
