/* What the host and a guest that it reaches over SSH agree on. docs/ssh.md describes it. */
#pragma once

#define SSH_LINK_VERSION "1"
/* The appended archive, and its folder in the guest. */
#define SSH_ARCHIVE "ssh"
#define SSH_DIR "/ssh"
/* One line of fields: version, token, began, return_after_ms, and the network's. */
#define SSH_CONFIG SSH_DIR "/config"
#define SSH_HOST_KEY SSH_DIR "/host_key"
#define SSH_AUTHORIZED_KEYS SSH_DIR "/authorized_keys"
/* Exists once the guest is ready to take the next kernel there. */
#define SSH_NEXT_DIR SSH_DIR "/next"
#define SSH_SOCKET SSH_DIR "/socket"
/* Connects its stdin and stdout to PID 1, through that socket. */
#define SSH_RELAY SSH_DIR "/agent relay"

/*
 * The host sends lines. "have TOKEN BYTES" says how much of the console's text it has, and asks for
 * the rest. The other two end the boot.
 */
#define SSH_HAVE "have"
#define SSH_REBOOT "reboot"
#define SSH_KEXEC "kexec"
/* After this line the host sends nothing until the guest does. */
#define SSH_SILENCE "pgboot: the network is silent during the run\n"
