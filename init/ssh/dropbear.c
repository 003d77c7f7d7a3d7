#include "init/ssh/dropbear.h"

#include "format/ssh_link.h"
#include "init/ssh/network.h"
#include "util/child.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define PROGRAM SSH_DIR "/dropbearmulti"
#define CONVERTED_KEY SSH_HOST_KEY ".dropbear"

static struct error *serve(const struct fields *config)
{
    AUTO(strings) convert =
        STRINGS(PROGRAM, "dropbearconvert", "openssh", "dropbear", SSH_HOST_KEY, CONVERTED_KEY);
    AUTO(buf) output = {0};
    TRY(child_run(&(struct child_spec){.argv = &convert}, DEADLINE_NEVER, &output));
    TRY(network_create(config));
    TRY(network_add_address(config));
    /* It logs each connection, and the console is for records. */
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    /* The default window of 24 kB would slow the next kernel's upload over a long distance. */
    execl(PROGRAM, "dropbear", "-F", "-W", "4194304", "-r", CONVERTED_KEY, "-D", SSH_DIR, "-p",
          fields_get_or(config, "port", "22"), NULL);
    return error_system("cannot start " PROGRAM);
}

static int work(void *config, int socket)
{
    (void)socket;
    AUTO_PTR(error) error = serve(config);
    printf("pgboot: no SSH: %s\n", error->message);
    fflush(stdout);
    return 1;
}

void dropbear_start(struct fields *config)
{
    error_ignore(child_fork(&(struct child){0}, work, config, NULL),
                 "without the host, the machine returns to its distribution");
}
