#include "box/lava/lava_job.h"

#include "box/netboot/menu.h"
#include "format/grub.h"
#include "format/record.h"
#include "util/text.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

/* Time for powering off and cleaning up. */
#define JOB_SLACK_S 300
/* Older iPXE reads 255 characters at its prompt, and the kernel's URL takes the rest. */
#define IPXE_PROMPT_MAX 160
/* A path of about the length that a dispatcher gives the kernel. */
#define TYPICAL_KERNEL "(tftp,192.168.100.100)/1234567/tftp-deploy-12345678/kernel/123456789012"

static json_t *seconds(int64_t count)
{
    return json_pack("{sI}", "seconds", (json_int_t)count);
}

static json_t *list_of(const char *text, const char *separators)
{
    AUTO(strings) pieces = strings_of_split(text, separators);
    json_t *list = json_array();
    for (size_t i = 0; i < pieces.count; i++)
        json_array_append_new(list, json_string(pieces.items[i]));
    return list;
}

static json_t *download(const struct lava_file *file, json_t *more)
{
    json_t *object = json_pack("{ss ss}", "url", file->url, "sha256sum", file->sha256.hex);
    json_object_update_new(object, more);
    return object;
}

static json_t *qemu_deploy(const struct box *box, const struct lava_boot *boot)
{
    AUTO(buf) arguments = {0};
    buf_printf(&arguments, "-no-reboot -smp %d -kernel {kernel} -append ", box_cpus(box));
    /* The dispatcher splits these as a shell would, and a shell quotes as GRUB does. */
    grub_add_word(&arguments, boot->cmdline);
    return json_pack(
        "{ss s{so so}}", "to", "tmpfs", "images", "kernel",
        download(&boot->kernel, json_pack("{ss}", "image_arg", arguments.data)), "ramdisk",
        download(&boot->initramfs, json_pack("{ss}", "image_arg", "-initrd {ramdisk}")));
}

/* With either install option, the dispatcher would unpack and repack the image. */
static json_t *tftp_deploy(const struct lava_boot *boot)
{
    json_t *untouched = json_pack("{sb sb}", "install_modules", false, "install_overlay", false);
    return json_pack("{ss so so}", "to", "tftp", "kernel", download(&boot->kernel, json_object()),
                     "ramdisk", download(&boot->initramfs, untouched));
}

/* Typed at the prompt: LAVA 2023.01 looks for a use_bootscript in the wrong directory. */
static json_t *ipxe_boot(const struct lava_boot *boot)
{
    AUTO(strings) archives = {0};
    AUTO(buf) lines = {0};
    strings_add(&archives, "{RAMDISK}");
    struct menu_entry entry = {"tftp://{SERVER_IP}", "{KERNEL}", &archives, boot->cmdline, true};
    buf_add_text(&lines, boot->network ? boot->network : "dhcp\n");
    menu_add_ipxe_load(&entry, "", &lines);
    buf_add_text(&lines, "boot");
    return json_pack("{ss so}", "method", "ipxe", "commands", list_of(lines.data, "\n"));
}

static json_t *grub_boot(const struct lava_boot *boot)
{
    AUTO(buf) lines = {0};
    buf_add_text(&lines, boot->network ? boot->network : "net_bootp\n");
    buf_add_text(&lines, "linux (tftp,{SERVER_IP})/{KERNEL}");
    error_ignore(grub_add_cmdline(&lines, boot->cmdline), "lava_check_cmdline() has accepted it");
    buf_add_text(&lines, "\ninitrd (tftp,{SERVER_IP})/{RAMDISK}\nboot");
    return json_pack("{ss so}", "method", "grub", "commands", list_of(lines.data, "\n"));
}

static json_t *qemu_boot(const struct lava_boot *boot)
{
    (void)boot;
    return json_pack("{ss ss}", "method", "qemu", "media", "tmpfs");
}

/*
 * The lab's own boot commands would add words such as ip=dhcp, which stalls a kernel that has no
 * driver for the network card. These actions list no prompts, so the lab does not wait for a login.
 */
static const struct lava_method {
    const char *name;
    bool uses_loader; /* the one of the same name; otherwise QEMU loads the kernel itself */
    size_t cmdline_max;
    json_t *(*boot_action)(const struct lava_boot *boot);
} methods[] = {
    {"ipxe", true, IPXE_PROMPT_MAX, ipxe_boot},
    {"grub", true, SIZE_MAX, grub_boot},
    {"qemu", false, SIZE_MAX, qemu_boot},
};

static const struct lava_method *method_of(const struct box *box)
{
    for (size_t i = 1; i < COUNT_OF(methods); i++)
        if (fields_equal(&box->values, "lava.method", methods[i].name))
            return &methods[i];
    return &methods[0];
}

bool lava_is_qemu(const struct box *box)
{
    return !method_of(box)->uses_loader;
}

/* LAVA fills in {KERNEL}, {kernel} and the like, wherever they appear. */
static bool has_placeholder(const char *text)
{
    for (const char *open = text; (open = strchr(open, '{')); open++) {
        const char *end = open + 1;
        while (isalpha((unsigned char)*end) || *end == '_')
            end++;
        if (end > open + 1 && *end == '}')
            return true;
    }
    return false;
}

struct error *lava_check_cmdline(const struct box *box, const char *cmdline, size_t max_length)
{
    if (has_placeholder(cmdline))
        return error_input("cmdline contains {...}, which LAVA would treat as one of its "
                           "placeholders");
    AUTO_FREE char *valid = text_valid_utf8(cmdline);
    if (!text_equal(valid, cmdline))
        return error_input("cmdline must be valid UTF-8 for a LAVA job");
    const struct lava_method *method = method_of(box);
    if (!method->uses_loader)
        return NULL;
    AUTO(strings) archives = {0};
    strings_add(&archives, "initramfs");
    struct menu_entry entry = {
        .kernel = TYPICAL_KERNEL, .archives = &archives, .cmdline = cmdline, .uefi = true};
    return menu_check(loader_find(method->name), &entry, MIN_OF(max_length, method->cmdline_max));
}

/* A monitor only listens, as the guest needs. */
static json_t *test_action(void)
{
    return json_pack("{s[{ss ss ss ss s{ss}}]}", "monitors", "name", "pgboot", "start",
                     RECORD_START, "end", LAVA_END_MARKER, "pattern",
                     " (?P<test_case_id>end) status=(?P<result>ok) ", "fixupdict", "ok", "pass");
}

static json_t *step(const char *kind, json_t *action, int64_t limit_s)
{
    json_object_set_new(action, "timeout", seconds(limit_s));
    return json_pack("{so}", kind, action);
}

/* LAVA's qemu device type uses KVM by default for a PC, and has no switch for it otherwise. */
static json_t *qemu_context(const struct box *box)
{
    const struct architecture *architecture = box_architecture(box);
    json_t *context = json_pack("{ss sI}", "arch", architecture->debian, "memory",
                                (json_int_t)(box_size(box, "memory") >> 20));
    if (fields_equal(&box->values, "lava.kvm", "no"))
        json_object_set_new(context, "no_kvm", json_true());
    if (architecture->has_bios)
        return context;
    bool kvm = fields_equal(&box->values, "lava.kvm", "yes");
    json_object_set_new(context, "cpu", json_string(kvm ? "host" : architecture->qemu_cpu));
    json_object_set_new(context, "machine",
                        json_sprintf("%s%s", architecture->qemu_machine, kvm ? ",accel=kvm" : ""));
    return context;
}

/* Written as JSON, which is valid YAML and has unambiguous quoting. */
char *lava_job_format(const struct box *box, const struct lava_boot *boot)
{
    const struct fields *values = &box->values;
    int64_t start_s = (box_ms(box, "boot_timeout") + 999) / 1000;
    /*
     * These timeouts only free a device that pgboot no longer watches. Older dispatchers let a
     * monitor wait as long as the boot action's limit, and newer ones as long as the connection's.
     */
    int64_t whole_s = start_s + boot->limit_s;
    json_t *deploy = lava_is_qemu(box) ? qemu_deploy(box, boot) : tftp_deploy(boot);
    json_auto_t *job = json_pack(
        "{ss ss ss ss s{so so so} s[ooo]}", "job_name", "pgboot", "device_type",
        fields_get(values, "lava.device_type"), "visibility", fields_get(values, "lava.visibility"),
        "priority", fields_get(values, "lava.priority"), "timeouts", "job",
        seconds(start_s + whole_s + JOB_SLACK_S), "action", seconds(start_s), "connection",
        seconds(whole_s), "actions", step("deploy", deploy, start_s),
        step("boot", method_of(box)->boot_action(boot), whole_s),
        step("test", test_action(), whole_s));
    if (fields_get(values, "lava.tags"))
        json_object_set_new(job, "tags", list_of(fields_get(values, "lava.tags"), ", "));
    if (lava_is_qemu(box))
        json_object_set_new(job, "context", qemu_context(box));
    char *text = json_dumps(job, JSON_INDENT(2));
    return text ? text : xstrdup("");
}
