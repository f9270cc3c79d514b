#include "common/hooks/agent_unit.h"

#include "common/base/scope.h"

/* Some usual hardening is missing on purpose:
 *
 * - ProtectSystem, ProtectHome, PrivateTmp and the like would give the agent other mounts than the
 *   jobs have, and it must read their programs wherever they lie.
 * - NoNewPrivileges can keep SELinux from moving the agent out of systemd's own domain. The agent
 *   sets that flag itself.
 * - RestrictRealtime would slow an opener down when it must close a job's file at once.
 * - The capabilities here are only those that no release will need, since an upgraded agent stays
 *   in its unit. Each program gives up the others itself.
 */
static const struct unit_option {
    const char *text;
    int attempts; /* It is part of this many of the first attempts. */
} OPTIONS[] = {
    {"--collect", 3},
    {"--service-type=forking", 3},
    {"--property=Restart=on-abnormal", 3},

    /* These need systemd 239, which Enterprise Linux 8 has. */
    {"--property=MemoryMax=12G", 2}, /* four workers of 2 GiB, their copies, and a large merge */
    {"--property=TasksMax=4096", 2},
    {"--property=LimitNOFILE=65536", 2}, /* three for each CPU, and three for each busy process */
    {"--property=LimitCORE=0",
     2}, /* a core dump could hold users' programs and the site's tokens */
    {"--property=CapabilityBoundingSet=~CAP_AUDIT_CONTROL CAP_AUDIT_READ CAP_AUDIT_WRITE "
     "CAP_BLOCK_SUSPEND CAP_LINUX_IMMUTABLE CAP_MAC_ADMIN CAP_MAC_OVERRIDE CAP_NET_ADMIN "
     "CAP_NET_BIND_SERVICE CAP_NET_BROADCAST CAP_NET_RAW CAP_SETFCAP CAP_SYS_BOOT CAP_SYS_MODULE "
     "CAP_SYS_PACCT CAP_SYS_RAWIO CAP_SYS_TIME CAP_SYS_TTY_CONFIG CAP_SYSLOG CAP_WAKE_ALARM",
     2},
    {"--property=SystemCallFilter=~@clock @cpu-emulation @module @mount @obsolete @raw-io @reboot "
     "@swap bpf process_vm_writev ptrace",
     2},
    {"--property=SystemCallErrorNumber=EPERM", 2},
    {"--property=SystemCallArchitectures=native", 2},
    {"--property=RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK", 2},
    {"--property=RestrictNamespaces=user", 2}, /* an opener joins a job's, to read from FUSE */
    {"--property=LockPersonality=yes", 2},

    /* From 243 on, systemd would stop the whole unit when one worker runs out of memory. */
    {"--property=OOMPolicy=continue", 1},
};
_Static_assert(COUNT(OPTIONS) + 7 <= MAX_UNIT_ARGUMENTS, "the command must fit");

void agent_unit_command(struct unit_command *command, int attempt, char *const agent[3],
                        const char *variable)
{
    char **next = command->argv;
    *next++ = "/usr/bin/systemd-run";
    command->unit_option = path_of("--unit=jobident-agent-%s", agent[2]);
    *next++ = command->unit_option.text;
    if (variable) {
        command->setenv_option = path_of("--setenv=%s", variable);
        *next++ = command->setenv_option.text;
    }
    for (size_t i = 0; i < COUNT(OPTIONS); i++)
        if (attempt < OPTIONS[i].attempts)
            *next++ = (char *)OPTIONS[i].text;
    for (int i = 0; i < 3; i++)
        *next++ = agent[i];
    *next = NULL;
}
