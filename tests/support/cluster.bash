# shellcheck shell=bash disable=SC2153
# Each file of cluster tests has a private Slurm with two nodes, which share no directory of ours.

load ../support/common
# shellcheck source=scripts/cluster-functions.sh
source "$ROOT/scripts/cluster-functions.sh"

# shellcheck disable=SC2034
SURE='(0\.[5-9][0-9]|1\.00)'

# How many seconds a service stays down in the tests of outages, once that has been logged.
OUTAGE=${OUTAGE:-0}

# start_cluster [SETTING...]
start_cluster() {
    if [ "$(id -u)" != 0 ] && ! unshare --map-current-user --net --mount --pid --fork --mount-proc true 2>/dev/null; then
        export NO_CLUSTER="a private cluster needs root or user namespaces"
        return
    fi
    cluster_up "$BUILD" config=@CLUSTER@/jobident.conf recheck_wait=0 "$@"
    configure ""
    mkdir -m 1777 "$CLUSTER/work"
    make_program 1 1 "$CLUSTER/work/own-code"
    cd "$CLUSTER/work" || return
}

setup() {
    [ -z "${NO_CLUSTER:-}" ] || skip "$NO_CLUSTER"
    cd "$CLUSTER/work" || return
    configure ""
}

teardown_file() {
    cluster_down
}

# configure LINE...: replaces jobident.conf.
configure() {
    printf '%s\n' "$@" >"$CLUSTER/jobident.conf.new"
    mv "$CLUSTER/jobident.conf.new" "$CLUSTER/jobident.conf"
}

needs_root() {
    [ "$(id -u)" = 0 ] || skip "$1 needs root"
}

needs_perf() {
    logged n1 'through perf events' >/dev/null || skip "perf events are not allowed here"
}

# submit [SBATCH-OPTION...] SCRIPT: prints the job's id.
submit() {
    in_cluster sbatch --parsable "${@:1:$#-1}" --wrap "${!#}"
}

newest_job() {
    in_cluster squeue -h -t all -o %A | sort -n | tail -n 1
}

# eventually COMMAND...
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-60} + OUTAGE))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never true: $*" >&2 && return 1; }
        sleep 0.2
    done
}

column_of() {
    in_cluster sacct -n -P -X -j "$1" -o "$2"
}

# set_comment JOB TEXT: as another tool would.
set_comment() {
    in_cluster mariadb --no-defaults -uroot -S "$CLUSTER/run/mariadb" slurm_acct_db \
        -e "update private_job_table set admin_comment = '$2' where id_job = $1"
}

# The job's last record in any node's archive.
record_of() {
    cat "$CLUSTER"/state/*/archive/private/*.jsonl | jq -c "select(.job == $1)" | tail -n 1
}

# logged NODE TEXT: how many lines of the node's log hold the text.
logged() {
    grep -cF "$2" "$CLUSTER/state/$1/jobident.log"
}

# The process of a node's agent, inside the cluster.
agent_of() {
    in_cluster pgrep -P "$(cat "$CLUSTER/state/$1/run/agent.pid")"
}

no_node_is_drained() {
    like "$(in_cluster sinfo -h -t drain,down -o %N)" ''
}

spools_are_empty() {
    [ -z "$(find "$CLUSTER"/state/*/spool -type f)" ]
}

start_is_recorded() {
    [[ $(column_of "$1" State,Partition) == RUNNING\|?* ]]
}

# requeue JOB: once the database has its start. Slurm sends that late, and else never completes the row.
requeue() {
    eventually start_is_recorded "$1" && in_cluster scontrol requeue "$1"
}
