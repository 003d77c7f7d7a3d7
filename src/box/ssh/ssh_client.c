#include "box/ssh/ssh_client.h"

#include "box/kind.h"
#include "box/ssh/remote.h"
#include "host/paths.h"
#include "util/child.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define KNOWN_HOSTS "known_hosts"
#define GUEST_ALIAS "pgboot-guest"
#define COMMAND_TIMEOUT_MS 50000
/* An upload of a large file may take this much longer for each megabyte. */
#define MS_PER_MEGABYTE 60000
#define OUTPUT_MAX_BYTES (1 << 20)

/* The first value of an option wins. A shared connection would outlive the system behind it. */
static const char common_options[] =
    "BatchMode=yes ConnectTimeout=20 ConnectionAttempts=1 RequestTTY=no RemoteCommand=none "
    "ClearAllForwardings=yes ForwardAgent=no ForwardX11=no PermitLocalCommand=no ControlPath=none "
    "LogLevel=ERROR UpdateHostKeys=no";
/* Only the campaign's host key is accepted, and the user's known hosts stay as they are. */
static const char guest_options[] =
    "StrictHostKeyChecking=yes HostKeyAlias=" GUEST_ALIAS " GlobalKnownHostsFile=/dev/null "
    "HostKeyAlgorithms=ssh-ed25519 CheckHostIP=no VerifyHostKeyDNS=no IdentitiesOnly=yes "
    "IdentityAgent=none PubkeyAuthentication=yes PreferredAuthentications=publickey "
    "PubkeyAcceptedKeyTypes=ssh-ed25519";

struct error *ssh_client_open(struct ssh_client *client, const struct box *box)
{
    const char *host = fields_get(&box->values, "host");
    const char *machine = strrchr(host, '@') ? strrchr(host, '@') + 1 : host;
    AUTO_FREE char *way = xformat("%s %s", fields_get_or(&box->values, "ssh_options", ""), machine);
    AUTO_FREE char *name = xformat("ssh-%.16s", sha256_of(way, strlen(way)).hex);
    client->box = box;
    TRY(real_lock(name, machine, &client->lock));
    /* ssh may run in another folder. */
    AUTO_FREE char *boxes = paths_cache("boxes");
    AUTO_FREE char *absolute = realpath(boxes, NULL);
    client->folder = path_resolve(absolute ? absolute : boxes, name);
    return NULL;
}

bool ssh_client_has_keys(const struct ssh_client *client)
{
    AUTO_FREE char *known_hosts = path_resolve(client->folder, KNOWN_HOSTS);
    return file_exists(known_hosts);
}

static struct error *make_key(const struct ssh_client *client, const char *name)
{
    AUTO(strings) argv =
        STRINGS("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "pgboot", "-f", name);
    AUTO(buf) output = {0};
    return child_run(&(struct child_spec){.argv = &argv, .dir = client->folder},
                     deadline_in_ms(COMMAND_TIMEOUT_MS), &output);
}

struct error *ssh_client_make_keys(const struct ssh_client *client)
{
    TRY(ssh_client_remove_keys(client));
    if (mkdir(client->folder, 0700) != 0)
        return error_system("cannot create %s", client->folder);
    TRY(make_key(client, HOST_KEY_FILE));
    TRY(make_key(client, CLIENT_KEY_FILE));
    AUTO_FREE char *key = file_read_value("%s/" HOST_KEY_FILE ".pub", client->folder);
    AUTO_FREE char *line = xformat(GUEST_ALIAS " %s\n", key ? key : "");
    AUTO_FREE char *known_hosts = path_resolve(client->folder, KNOWN_HOSTS);
    return file_replace(known_hosts, line, strlen(line));
}

struct error *ssh_client_remove_keys(const struct ssh_client *client)
{
    return tree_remove(client->folder);
}

void ssh_client_free(struct ssh_client *client)
{
    free(TAKE(client->folder));
    auto_close(&client->lock);
}

static void add_options(struct strings *argv, const char *options)
{
    AUTO(strings) words = strings_of_split(options, " ");
    for (size_t i = 0; i < words.count; i++)
        strings_add_all(argv, "-o", words.items[i], NULL);
}

/* ssh splits an option's value at spaces, and expands % in it. */
static void add_file_option(struct strings *argv, const char *option, const char *folder,
                            const char *name)
{
    AUTO(buf) quoted = {0};
    for (; *folder; folder++)
        buf_printf(&quoted, "%s%c",
                   *folder == '%'            ? "%"
                   : strchr("\"\\", *folder) ? "\\"
                                             : "",
                   *folder);
    strings_add(argv, "-o");
    strings_addf(argv, "%s=\"%s/%s\"", option, buf_text(&quoted), name);
}

struct strings ssh_client_argv(const struct ssh_client *client, enum ssh_client_target target,
                               const char *command, bool idle)
{
    const struct fields *values = &client->box->values;
    struct strings argv = STRINGS("ssh");
    add_options(&argv, common_options);
    add_options(&argv, idle ? "ServerAliveInterval=0 TCPKeepAlive=no"
                            : "ServerAliveInterval=10 ServerAliveCountMax=6");
    if (target == TO_GUEST) {
        strings_add_all(&argv, "-l", "root", NULL);
        add_options(&argv, guest_options);
        add_file_option(&argv, "UserKnownHostsFile", client->folder, KNOWN_HOSTS);
        add_file_option(&argv, "IdentityFile", client->folder, CLIENT_KEY_FILE);
    }
    strings_split_quoted(&argv, fields_get_or(values, "ssh_options", ""), "\"'");
    strings_add_all(&argv, "--", fields_get(values, "host"), command, NULL);
    return argv;
}

struct error *ssh_client_run(const struct ssh_client *client, enum ssh_client_target target,
                             const char *command, const char *input, struct buf *output)
{
    AUTO_CLOSE int fd = open(input ? input : "/dev/null", O_RDONLY | O_CLOEXEC);
    struct stat info;
    if (fd < 0 || fstat(fd, &info) != 0)
        return error_system("cannot read %s", input ? input : "/dev/null");
    AUTO(strings) argv = ssh_client_argv(client, target, command, false);
    struct child_spec spec = {.argv = &argv,
                              .dir = fields_get(&client->box->values, "directory"),
                              .in_fd = fd,
                              .output_limit = OUTPUT_MAX_BYTES};
    int64_t limit_ms = COMMAND_TIMEOUT_MS + (info.st_size >> 20) * MS_PER_MEGABYTE;
    return child_run(&spec, deadline_in_ms(limit_ms), output);
}

/* ssh exits with 255 whatever went wrong, so only its words tell. */
bool ssh_client_met_other_key(const char *complaint)
{
    return strstr(complaint, "Host key verification failed") ||
           strstr(complaint, "no matching host key type");
}

static struct error *explain_refusal(const char *host, const struct error *error)
{
    if (strstr(error->message, "Host key verification failed"))
        return error_input("the host key of %s is not the one that ssh knows, or it knows none; "
                           "connect once with `ssh %s`, which says more",
                           host, host);
    if (strstr(error->message, "Permission denied"))
        return error_input("%s refuses the login; pgboot needs a key that works without a prompt, "
                           "as from ssh-agent (%s)",
                           host, error->message);
    return error_because(REASON_UNREACHABLE,
                         error_failed("cannot reach %s: %s", host, error->message));
}

struct error *ssh_client_inspect(const struct ssh_client *client, struct fields *facts)
{
    const char *host = fields_get(&client->box->values, "host");
    AUTO_FREE char *script = paths_image(box_architecture(client->box), "ssh/inspect.sh");
    AUTO(buf) output = {0};
    AUTO_PTR(error) error = ssh_client_run(client, TO_DISTRIBUTION, "sh -s", script, &output);
    if (error)
        return error->errnum || interrupted() ? TAKE(error) : explain_refusal(host, error);
    fields_free(facts);
    const char *text = buf_text(&output);
    AUTO_FREE char *said = xstrndup(text, MIN_OF(strcspn(text, "\n"), 200));
    remote_parse(output.data, facts);
    if (!fields_get(facts, "complete"))
        return error_input("%s does not run commands for this user; it says \"%s\"", host, said);
    return NULL;
}
