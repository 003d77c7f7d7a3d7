#include "box/ssh/kexec.h"

#include "box/ssh/kernel_fit.h"
#include "format/ssh_link.h"
#include "host/paths.h"
#include "host/workdir.h"
#include "image/cpio.h"
#include "util/child.h"
#include "util/file.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define CALLS "kexec_file_load kexec_load"
/* Intel's TCO timer counts to 613 seconds. */
#define WATCHDOG_MAX_S 600

static const struct {
    const char *word;  /* for start.sh */
    const char *began; /* the fact boot.began */
} modes[] = {
    [KEXEC_TRIAL] = {"trial", ""},
    [KEXEC_FROM_DISTRIBUTION] = {"distribution", "distribution"},
    [KEXEC_FROM_GUEST] = {"guest", "previous-boot"},
};

static struct error *write_ssh_archive(const struct kexec_request *request, const char *tools,
                                       const char *path)
{
    const struct ssh_client *client = request->client;
    AUTO(fields) config = {0};
    fields_set(&config, "version", SSH_LINK_VERSION);
    fields_set(&config, "token", request->token);
    fields_set(&config, "began", modes[request->mode].began);
    fields_setf(&config, "return_after_ms", "%" PRId64, box_ms(client->box, "return_after"));
    remote_network(request->facts, &config);
    AUTO(buf) line = {0};
    fields_encode(&config, &line);

    const char *const files[][3] = {
        {SSH_DIR "/dropbearmulti", tools, "dropbear"},
        {SSH_DIR "/agent", tools, "agent"},
        {"/licences", tools, "licences"},
        {SSH_HOST_KEY, client->folder, HOST_KEY_FILE},
        {SSH_AUTHORIZED_KEYS, client->folder, CLIENT_KEY_FILE ".pub"},
    };
    AUTO_PTR(cpio) cpio = cpio_new(SSH_ARCHIVE);
    cpio_add_data(cpio, SSH_CONFIG, line.data, line.length);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_FREE char *from = path_resolve(files[i][1], files[i][2]);
        TRY(cpio_add_tree(cpio, files[i][0], from));
    }
    return cpio_write(cpio, path);
}

/* The job stays last, so that a guest that has its job has all the rest. */
static struct error *write_initramfs(const struct kexec_request *request,
                                     const struct kernel_fit *fit, const char *tools,
                                     const char *folder)
{
    AUTO_FREE char *own = path_resolve(folder, "ssh.cpio.gz");
    TRY(write_ssh_archive(request, tools, own));
    const struct strings *given = request->launch->archives;
    AUTO(strings) archives = {0};
    for (size_t i = 0; i + 1 < given->count; i++)
        if (!fit->network_modules || !text_equal(given->items[i], fit->modules))
            strings_add(&archives, given->items[i]);
    if (fit->network_modules)
        strings_add(&archives, fit->network_modules);
    strings_add_all(&archives, own, given->items[given->count - 1], NULL);
    AUTO_FREE char *joined = NULL;
    return launch_join(&(struct launch){.archives = &archives, .work_dir = folder}, &joined);
}

static struct error *add_text(struct strings *tar, const char *folder, const char *name,
                              const char *text)
{
    AUTO_FREE char *path = path_resolve(folder, name);
    strings_add(tar, name);
    return file_write(path, text, strlen(text));
}

/* start.sh comes last, so that an upload that is cut short starts nothing. */
static struct error *write_tar(const struct kexec_request *request, const char *folder,
                               const char *path)
{
    const struct box *box = request->client->box;
    AUTO(kernel_fit) fit = {0};
    TRY(kernel_fit_check(&fit, request->launch->kernel, request->facts));
    AUTO_FREE char *tools = paths_image(box_architecture(box), "ssh");
    TRY(write_initramfs(request, &fit, tools, folder));
    AUTO_FREE char *kernel = path_resolve(folder, "kernel");
    TRY(file_copy(request->launch->kernel, kernel));
    AUTO(strings) tar =
        STRINGS("tar", "--force-local", "-cf", path, "-C", folder, "kernel", "initramfs");
    AUTO_FREE char *cmdline = xformat("%s" KEXEC_PARAMETERS, request->launch->cmdline);
    TRY(add_text(&tar, folder, "cmdline", cmdline));
    if (fit.watchdog && fields_equal(&box->values, "kexec_watchdog", "yes")) {
        TRY(add_text(&tar, folder, "watchdog", fit.watchdog->identity));
        TRY(add_text(&tar, folder, "watchdog-driver", fit.watchdog->driver));
    }
    strings_add_all(&tar, "-C", tools, "kexec", "agent", "start.sh", NULL);
    AUTO(buf) output = {0};
    return child_run(&(struct child_spec){.argv = &tar}, DEADLINE_NEVER, &output);
}

/* One line without a backslash or an inner single quote, which every login shell reads alike. */
static struct error *make_command(const struct kexec_request *request, int64_t bytes,
                                  char **command)
{
    const struct box *box = request->client->box;
    const char *call = fields_get(&box->values, "kexec_call");
    /* The machine is back from an early hang before pgboot stops waiting for the boot. */
    int64_t watchdog_s = MIN_OF(box_ms(box, "boot_timeout") / 2000 + 1, WATCHDOG_MAX_S);
    AUTO_FREE char *start =
        xformat("tar xof - && sh start.sh %s %" PRId64 " %s", modes[request->mode].word, watchdog_s,
                text_equal(call, "auto") ? CALLS : call);
    if (request->mode == KEXEC_FROM_GUEST) {
        *command = xformat("cd " SSH_NEXT_DIR " && %s", start);
        return NULL;
    }
    const char *parent = NULL;
    TRY(remote_find_room(request->facts, bytes, &parent));
    *command =
        xformat("%ssh -c 'd=$(mktemp -d %s/pgboot.XXXXXX) && cd $d || exit; %s; s=$?; "
                "cd /; rm -rf $d; exit $s'",
                fields_equal(request->facts, "root", "sudo") ? "sudo -n " : "", parent, start);
    return NULL;
}

const char *kexec_call_used(const struct fields *outcome)
{
    FOR_EACH_FIELD (field, outcome)
        if (text_has_word(CALLS, field->name) && text_equal(field->value, "loaded"))
            return field->name;
    return NULL;
}

char *kexec_describe(const struct fields *outcome, const struct fields *facts)
{
    AUTO(strings) lines = {0};
    FOR_EACH_FIELD (field, outcome)
        if (text_has_word(CALLS, field->name))
            strings_addf(&lines, "%s: %s", field->name, field->value);
    size_t calls = lines.count;
    remote_list_restrictions(facts, &lines);
    if (lines.count == calls && !kexec_call_used(outcome))
        strings_add(&lines, "`dmesg` on the machine may say why; \"Address not available\" and "
                            "\"Out of memory\" mean that it has too little memory");
    return strings_join(&lines, "\n");
}

struct error *kexec_run(const struct kexec_request *request, struct fields *outcome)
{
    /* These files have the guest's host key, so they stay out of the results folder. */
    AUTO(workdir) work = {0};
    TRY(workdir_open_in(request->client->folder, &work));
    AUTO_FREE char *tar = path_resolve(work.path, "upload.tar");
    TRY(write_tar(request, work.path, tar));
    struct stat info;
    if (stat(tar, &info) != 0)
        return error_system("cannot read %s", tar);
    AUTO_FREE char *command = NULL;
    TRY(make_command(request, info.st_size, &command));

    AUTO(buf) output = {0};
    AUTO_PTR(error) error = ssh_client_run(
        request->client, request->mode == KEXEC_FROM_GUEST ? TO_GUEST : TO_DISTRIBUTION, command,
        tar, &output);
    remote_parse(output.data, outcome);
    /* The connection may have ended with the system behind it. */
    if (fields_equal(outcome, "started", "yes"))
        return NULL;
    if (error)
        return error_wrap(TAKE(error), "cannot start the kernel");
    if (kexec_call_used(outcome))
        return NULL;
    AUTO_FREE char *causes = kexec_describe(outcome, request->facts);
    return error_input("the machine refuses to load the kernel\n%s", causes);
}
