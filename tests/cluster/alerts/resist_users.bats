#!/usr/bin/env bats
# shellcheck disable=SC2016
# What an ordinary user can't do with us: forge a label, learn of others' files, or stall the agent.

load ../../support/faults

setup_file() {
    [ "$(id -u)" = 0 ] || { export NO_CLUSTER="a user who is not SlurmUser needs root" && return; }
    start_knowing_cluster
    in_cluster srun -N2 true
}

teardown() {
    [ -z "${NO_CLUSTER:-}" ] || return 0
    no_node_is_drained && eventually holds_no_users_file
}

users_job() {
    as_user nobody sbatch --parsable -w n1 "${@:1:$#-1}" --wrap "${!#}"
}

@test "the sockets are closed to users, also through slurm_forward_data" {
    for socket in "$CLUSTER"/state/n1/run/{tasks,peers} "$(in_cluster sh -c 'ls /run/jobident/n1-*/hooks')"; do
        run ! as_user nobody /usr/bin/python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])' "$socket"
        [[ $output == *PermissionError* ]]
    done
    cc -x c -o forward - -lslurm <<'END'
#include <slurm/slurm.h>
#include <string.h>
int slurm_forward_data(char **, char *, uint32_t, const char *);
char *slurm_xstrdup(const char *);
int main(int argc, char **argv) {
    slurm_init(NULL);
    char *nodes = slurm_xstrdup("n1");
    return slurm_forward_data(&nodes, argv[1], strlen(argv[2]), argv[2]) != 0;
}
END
    job=$(users_job './alpha 100')
    label_becomes "$job" "$(named alpha) nodes=1/1\]"
    summary() {
        jq -cn --argjson job "$job" --arg name "$1" '{format: 1, job: $job, ended: now, node: "n1", cluster: "private",
            programs: [{label: $name, confidence: 1, cpu_seconds: 9, executions: 1, path: "/x"}]}'
    }
    # libslurm cannot route along switches in a client.
    grep -vE '^(Topology|Route)' "$CLUSTER/slurm.conf" >../flat.conf
    run as_user nobody env SLURM_CONF="$CLUSTER/flat.conf" ./forward "$CLUSTER/state/n1/run/peers" "$(summary forged)"
    # The same message from root shows that only the sender stood in the way.
    in_cluster env SLURM_CONF="$CLUSTER/flat.conf" ./forward "$CLUSTER/state/n1/run/peers" "$(summary genuine)"
    label_becomes "$job" "$(named genuine) nodes=1/1\]"
    run -1 grep -r forged "$CLUSTER/state/n1"
    in_cluster env SLURM_CONF="$CLUSTER/flat.conf" ./forward "$CLUSTER/state/n1/run/peers" "$(summary endless | jq -c 'del(.ended)')"
    logged_once n1 'has no proper job or end'
}

@test "the environment, names and comments decide nothing" {
    echo 'comment_field = none' >own.conf
    forged='jobident[static=beta:1.00 dynamic=unknown nodes=1/1]'
    job=$(users_job --job-name "$forged" --comment "$forged" \
        "SLURMD_NODENAME=n2 SLURM_JOB_PARTITION=other JOBIDENT_IS_DAEMON=1 config=$PWD/own.conf srun env SLURM_JOB_ID=1 bash -c 'exec -a beta ./alpha 200'")
    label_becomes "$job" "$(named alpha) nodes=1/1\]"
    run ! as_user nobody scontrol update job "$job" "AdminComment=$forged"
}

@test "a link, a swap or an overwrite after the run gives no other program's label, and tells of no secret" {
    install -d -m 700 vault && cp beta vault/secret
    install -m 700 beta unreadable
    install -d -o nobody mine
    agent=$(agent_of n1)
    holder=$(start_job -w n1 true true)
    job=$(users_job 'cd mine; for name in linked swapped overwritten; do cp ../alpha $name; done; mkfifo go; read -r _ <go
        ./linked 100; ./swapped 100; srun ./overwritten 100
        ln -sf ../vault/secret linked; cp ../gamma new; mv new swapped; cat ../gamma >overwritten
        srun ../vault/secret; srun ../unreadable; srun ./linked; true')
    eventually test -e mine/go
    in_cluster kill -STOP "$agent"
    as_user nobody sh -c 'echo >mine/go'
    eventually has_ended "$job"
    in_cluster kill -CONT "$agent"
    finish_job "$holder"
    await_label "$job"
    record_of "$job" | jq -e --arg secret "$(sum_of beta)" '
        all(.programs[]; .sha256 != $secret and .label != "beta" and .label != "gamma") and any(.programs[]; .unread)'
    run ! as_user nobody cat "$CLUSTER/state/n1/jobident.log"
    run ! as_user nobody ls "$CLUSTER/state/n1/archive"
}

@test "a secret with the inode number of a program that ran is not read in its place" {
    mkdir own secrets
    in_cluster sh -c 'mount -t tmpfs -o mode=755,uid=65534 own own && mount -t tmpfs -o mode=755 secrets secrets &&
        install -m 600 beta secrets/p && install -o nobody alpha own/p'
    [ "$(in_cluster stat -c %i own/p)" = "$(in_cluster stat -c %i secrets/p)" ] || skip "this kernel numbers inodes across mounts"
    job=$(AS=nobody start_job -w n1 'echo $$ >script.pid' 'own/p 100; touch ran; until [ -e read ]; do sleep 0.1; done')
    agent=$(agent_of n1)
    in_cluster kill -STOP "$agent"
    echo >"gate-$job"
    eventually test -e ran
    # On the node, and in the job's own mount namespace if it has one.
    for pid in 1 "$(<script.pid)"; do in_cluster nsenter --mount --target "$pid" mount --bind "$PWD/secrets" "$PWD/own"; done
    in_cluster kill -CONT "$agent"
    touch read
    eventually has_ended "$job"
    await_label "$job"
    record_of "$job" | jq -e 'all(.programs[]; .label != "beta") and any(.programs[]; .problem == "Permission denied")'
}

@test "a FIFO and a sparse executable of 1 TB stall nothing" {
    mkfifo -m 777 fifo
    cp alpha huge && truncate -s 1T huge
    install -d -o nobody piped
    stalling=$(AS=nobody start_job -w n1 'srun ./fifo 2>/dev/null; srun ./huge 300; cp beta piped/p' 'piped/p 1; rm piped/p; mkfifo piped/p')
    agent=$(agent_of n1)
    in_cluster kill -STOP "$agent"
    finish_job "$stalling"
    in_cluster kill -CONT "$agent"
    label_becomes "$(submit -w n1 './gamma 100')" "$(named gamma) nodes=1/1\]"
    label_becomes "$stalling" "jobident\[static=(alpha|none:no-data).* nodes=1/1\]"
    record_of "$stalling" | jq -e 'any(.programs[]; (.path | endswith("piped/p")) and .unread)'
    run -1 logged n1 'took too long'
}

@test "the worker has no privileges, a filter on its calls, and a limit on memory" {
    in_cluster srun -w n1 ./own-code
    worker=$(process_of n1 worker | head -n 1)
    like "$(in_cluster grep -E '^(Uid|Groups|CapEff|NoNewPrivs|Seccomp):' "/proc/$worker/status" | xargs)" \
        'Uid: 65534 65534 65534 65534 Groups: CapEff: 0+ NoNewPrivs: 1 Seccomp: 2'
    in_cluster grep -E 'Max data size +2147483648' "/proc/$worker/limits"
}

@test "settings, models and an archive that a user could change are not used" {
    install -d -o daemon theirs
    cp "$CLUSTER/usr/share/jobident/dynamic.model" theirs
    configure "dynamic_model = $PWD/theirs/dynamic.model" "archive_dir = $PWD/theirs/archive"
    chmod o+w "$CLUSTER/site.model"
    job=$(submit -w n2 './alpha 100')
    label_becomes "$job" 'jobident\[static=none:no-model dynamic=none:no-model nodes=1/1\]'
    chmod o-w "$CLUSTER/site.model"
    logged_once n2 'site.model: other users can write to it'
    logged_once n2 "archive_dir: $PWD/theirs: belongs to user"
    like "$(find theirs -name '*.jsonl')" ''

    chown daemon "$CLUSTER/usr/libexec/jobident/jobident-probe"
    configure 'sample_interval = 0.1'
    in_cluster srun -w n2 sleep 1
    logged_once n2 'jobident-probe: belongs to user'

    configure 'comment_field = none'
    chown nobody "$CLUSTER/jobident.conf"
    label_becomes "$(submit -w n2 './alpha 100')" 'jobident\[static=none:bad-setting .*'
    logged_once n2 'jobident.conf: belongs to user 65534'
}
